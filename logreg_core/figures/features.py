"""A picture of each feature, by class."""

import math
from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from logreg_core.analysis.slices import drawn_rows
from logreg_core.data.dataset import Dataset
from logreg_core.figures.style import CLASS_COLOURS, axis, figure, plain

MOST_LEVELS = 12


def features_figure(data: Dataset, names: Sequence[str]) -> go.Figure:
    """Histograms for numbers and bars for categories, as each class's share, so that a rare class shows."""
    drawn, features = drawn_rows(data), {feature.name: feature for feature in data.encoder.features}
    across = min(len(names), 4)
    down, traces, layout = math.ceil(len(names) / across), [], {}
    for place, name in enumerate(names):
        values, feature, number = drawn.values[name], features[name], str(place + 1) if place else ""
        if feature.kind == "category":
            codes = np.sort(np.argsort(-np.bincount(values, minlength=len(feature.levels)))[:MOST_LEVELS])
            counts = [
                np.bincount(values[drawn.y == it], minlength=len(feature.levels))[codes] for it in (0, 1)
            ]
            x = np.arange(len(codes), dtype=np.float64)
            ticks = {"tickvals": x, "ticktext": [plain(feature.levels[code], 12) for code in codes]}
        else:
            low, high = values.min(), values.max()
            edges = np.linspace(low, high, 19) if high > low else np.array([low - 0.5, high + 0.5])
            counts = [np.histogram(values[drawn.y == it], edges)[0] for it in (0, 1)]
            x, ticks = (edges[1:] + edges[:-1]) / 2, {}
        for label, title in enumerate((data.negative, data.positive)):
            traces.append(
                {
                    "type": "bar",
                    "x": x,
                    "y": counts[label] / np.sum(drawn.y == label),
                    "name": plain(title),
                    "marker": {"color": CLASS_COLOURS[label]},
                    "legendgroup": str(label),
                    "showlegend": not place,
                    "xaxis": f"x{number}",
                    "yaxis": f"y{number}",
                    "hovertemplate": "%{y:.0%}",
                }
            )
        layout[f"xaxis{number}"] = axis(name, **ticks) | {
            "title": {"text": plain(name, 120 // across), "standoff": 6}
        }
        layout[f"yaxis{number}"] = {"tickformat": ".0%", "nticks": 4, "automargin": True}
    grid = {"rows": down, "columns": across, "pattern": "independent", "xgap": 0.2, "ygap": 0.5}
    return figure(traces, grid=grid, bargap=0.15, height=50 + 210 * down, **layout)
