"""How well a model classifies: the confusion matrix, the ROC curve and calibration."""

import numpy as np
import plotly.graph_objects as go

from logreg_core.analysis.metrics import Confusion, evaluate
from logreg_core.figures.style import GUIDE_LINE, Shown, axis, dots, figure, line, lines_for, plain

UNIT = {"range": [-0.03, 1.03]}
HEIGHT = 330


def confusion_figure(shown: Shown, counts: Confusion) -> go.Figure:
    data = shown.run.data
    cells = [[counts.true_negatives, counts.false_positives], [counts.false_negatives, counts.true_positives]]
    trace = {
        "type": "heatmap",
        "z": cells,
        "zmin": 0,
        "texttemplate": "%{z:,}",
        "textfont": {"size": 22, "color": "#111"},
        "xgap": 3,
        "ygap": 3,
        "colorscale": [[0, "#EEF0F2"], [1, shown.colour]],
        "showscale": False,
        "hoverinfo": "skip",
    }
    ticks = {
        "tickvals": [0, 1],
        "ticktext": [plain(data.negative, 16), plain(data.positive, 16)],
        "showgrid": False,
    }
    return figure(
        [trace],
        xaxis=axis("Predicted", **ticks),
        yaxis=axis("Actual", autorange="reversed", **ticks),
        height=HEIGHT,
    )


def roc_figure(shown: Shown, counts: Confusion) -> go.Figure:
    judged = evaluate(shown.run)
    traces = [
        line([0, 1], [0, 1], GUIDE_LINE),
        line(*judged.roc(), lines_for([shown.colour])[0], f"AUC {judged.auc:.3f}"),
        dots([counts.false_alarms], [counts.recall], {"color": shown.colour, "size": 12}, "this threshold"),
    ]
    return figure(
        traces, xaxis=axis("False positive rate", **UNIT), yaxis=axis("Recall", **UNIT), height=HEIGHT
    )


def calibration_figure(shown: Shown) -> go.Figure:
    said, seen, counts = evaluate(shown.run).calibration()
    marker = {"color": shown.colour, "size": 6 + 14 * np.sqrt(counts / counts.max())}
    hover = "predicted %{x:.2f}, observed %{y:.2f} in %{customdata:,} rows<extra></extra>"
    traces = [
        line([0, 1], [0, 1], GUIDE_LINE, "perfect"),
        dots(said, seen, marker, "rows, in ten bins", customdata=counts, hovertemplate=hover),
    ]
    xaxis, yaxis = axis("Predicted probability", **UNIT), axis("Share that is positive", **UNIT)
    return figure(traces, xaxis=xaxis, yaxis=yaxis, height=HEIGHT)
