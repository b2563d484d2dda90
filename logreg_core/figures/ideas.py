"""The primer's pictures of the sigmoid and of the log loss."""

import numpy as np

from logreg_core.figures.style import BLUE, CLASS_COLOURS, Chart, axis, chart, heading, line, lines_for
from logreg_core.objective.links import sigmoid

SCORES = np.linspace(-6, 6, 121)


def sigmoid_chart() -> Chart:
    trace = line(SCORES, sigmoid(SCORES), lines_for([BLUE])[0], "sigmoid", showlegend=False)
    return chart([trace], xaxis=axis("Score z"), yaxis=axis("Probability p"), meta=heading("The sigmoid"))


def loss_chart() -> Chart:
    p, styles = sigmoid(SCORES), lines_for(CLASS_COLOURS)
    traces = [
        line(p, -np.log(1 - p), styles[0], "true class 0"),
        line(p, -np.log(p), styles[1], "true class 1"),
    ]
    return chart(traces, xaxis=axis("Probability p"), yaxis=axis("Loss"), meta=heading("The log loss"))
