"""What cross-validation found: the held-out loss at each value, and the coefficients' path."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from logreg_core.analysis.quality.coefficients import term_deviations
from logreg_core.analysis.quality.crossvalidation import CHOICES, CrossValidation
from logreg_core.arrays import Floats
from logreg_core.data.dataset import Dataset
from logreg_core.figures.coefficients import PER_DEVIATION
from logreg_core.figures.style import (
    GREY,
    GUIDE_LINE,
    PALETTE,
    axis,
    dots,
    faded,
    figure,
    heading,
    line,
    lines_for,
)
from logreg_core.objective.parameters import in_file_units, parameter_names

HEIGHT = 340
MOST_NAMED, MOST_DRAWN = 6, 200


def _values_axis(found: CrossValidation) -> dict[str, Any]:
    if found.vary == "degree":
        return axis(CHOICES[found.vary], dtick=1)
    return axis(CHOICES[found.vary], bool(found.values[0] > 0), exponentformat="none")


def loss_figure(found: CrossValidation, colour: str) -> go.Figure:
    spread = {"array": np.nan_to_num(found.spread), "width": 3, "thickness": 1.2, "color": colour}
    hover = "%{x:g}: log loss %{y:.4f}, accuracy %{customdata:.1%}<extra></extra>"
    traces = [
        line(
            found.values,
            found.log_loss,
            lines_for([colour])[0],
            "mean ± standard error over the folds",
            mode="lines+markers",
            error_y=spread,
            customdata=found.accuracy,
            hovertemplate=hover,
        ),
        dots(
            [found.best],
            [found.log_loss[found.place]],
            {"color": colour, "size": 18, "symbol": "circle-open", "line": {"width": 2.5}},
            "best",
            hoverinfo="skip",
        ),
    ]
    return figure(
        traces,
        xaxis=_values_axis(found),
        yaxis=axis("Log loss on unseen rows"),
        height=HEIGHT,
        meta=heading("Cross-validation"),
    )


def path_figure(found: CrossValidation, path: Floats, data: Dataset) -> go.Figure:
    """The strongest at the chosen value are named; others share one grey trace."""
    blocks = in_file_units(data, path).reshape(len(path), data.outputs, -1)
    sizes = (blocks[..., 1:] * term_deviations(data)).reshape(len(path), -1).T
    names = np.array(parameter_names(data), object).reshape(data.outputs, -1)[:, 1:].ravel()
    order = np.argsort(-np.abs(np.nan_to_num(sizes[:, found.place])), kind="stable")
    others = np.column_stack([sizes, np.full(len(sizes), np.nan)])[order[MOST_NAMED:MOST_DRAWN]]
    grey = {"color": faded(GREY, 0.45), "width": 1}
    traces = [line(np.tile(np.r_[found.values, np.nan], len(others)), others.ravel(), grey)]
    for term, style in zip(order[:MOST_NAMED], lines_for(PALETTE), strict=False):
        traces.append(line(found.values, sizes[term], style, names[term]))
    chosen = {"type": "line", "x0": found.best, "x1": found.best, "y0": 0, "y1": 1, "yref": "paper"}
    return figure(
        traces,
        xaxis=_values_axis(found),
        yaxis=axis(PER_DEVIATION, zeroline=True),
        shapes=[chosen | {"line": GUIDE_LINE}],
        meta=heading(f"The coefficients' path on {data.table.name}", "The dotted line is the chosen value."),
        height=HEIGHT,
    )
