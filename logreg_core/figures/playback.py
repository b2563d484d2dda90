"""One slider that moves the boundary, the cost and the point on the surface together, in the browser."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from logreg_core.analysis.slices import Surface
from logreg_core.figures.boundary import View
from logreg_core.figures.curves import thinned_curve
from logreg_core.figures.style import (
    GREY,
    GUIDE_LINE,
    Shown,
    Trace,
    axis,
    dots,
    faded,
    figure,
    line,
    lines_for,
)
from logreg_core.figures.surface import contour_axes, contour_traces, path_across

FRAMES = 70
SECOND, THIRD = {"xaxis": "x2", "yaxis": "y2"}, {"xaxis": "x3", "yaxis": "y3"}


def _jump(frames: list[str] | list[None] | None, milliseconds: int) -> dict[str, Any]:
    timing = {"frame": {"duration": milliseconds, "redraw": False}, "transition": {"duration": 0}}
    return {"method": "animate", "args": [frames, timing | {"mode": "immediate", "fromcurrent": True}]}


def playback_figure(shown: Shown, axes: Sequence[str], surface: Surface) -> go.Figure:
    run, history = shown.run, shown.run.history
    view, style = View(run.data, axes), lines_for([shown.colour])[0]
    updates, costs = thinned_curve(run, "cost", 128)
    exact = history.exact
    # The path's marks already thin out as the run goes on, so even steps through them feel even.
    marks = np.unique((np.linspace(0, 1, FRAMES) ** 1.5 * (len(history.path) - 1)).round().astype(int))
    marker = {"color": shown.colour, "size": 12, "line": {"color": "white", "width": 1.5}}

    def moving(mark: int) -> list[Trace]:
        theta, update = history.path[mark], history.path_updates[mark]
        model = [line(*view.boundary(run.data, theta), style)] if axes else view.points(theta, most=400)
        cost = np.interp(update, history.updates[exact], history.costs[exact])
        x, y = theta[list(surface.pair), None]
        return [*model, dots([update], [cost], marker, **SECOND), dots(x, y, marker, **THIRD)]

    still = view.points(run.theta, most=400) if axes else [line([0, 0], [-0.08, 1.08], GUIDE_LINE)]
    still.append(line(updates, costs, style | {"width": 1.5}, **SECOND))
    still += [trace | THIRD for trace in contour_traces(surface)]
    x, y = path_across(surface, shown).T
    still.append(line(x, y, style | {"width": 1.5}, **THIRD))
    first = moving(0)
    moved = list(range(len(still), len(still) + len(first)))
    frames = [{"name": str(mark), "data": moving(mark), "traces": moved} for mark in marks]

    steps = [{"label": f"{history.path_updates[mark]:,.0f}", **_jump([str(mark)], 0)} for mark in marks]
    buttons = [{"label": "Play", **_jump(None, 90)}, {"label": "Pause", **_jump([None], 0)}]
    (xaxis, yaxis), (xaxis3, yaxis3) = view.layout(), contour_axes(surface, run.data)
    if not axes:
        reach = max(float(np.abs(trace["x"]).max()) for trace in view.points(run.theta)) * 1.05 + 1e-9
        xaxis["range"] = [-reach, reach]
    return figure(
        still + first,
        frames,
        height=500,
        xaxis=xaxis | {"domain": [0, 0.28]},
        yaxis=yaxis,
        xaxis2=axis("Iterations", domain=[0.36, 0.64], anchor="y2"),
        yaxis2=axis("Cost", bool(costs.max() > 1000), anchor="x2"),
        xaxis3=xaxis3 | {"domain": [0.72, 1], "anchor": "y3"},
        yaxis3=yaxis3 | {"anchor": "x3"},
        sliders=[
            {
                "steps": steps,
                "x": 0.14,
                "len": 0.86,
                "pad": {"t": 50},
                "currentvalue": {"prefix": "After update "},
                "bgcolor": faded(GREY, 0.35),
                "bordercolor": GREY,
                "minorticklen": 0,
            }
        ],
        updatemenus=[
            {
                "type": "buttons",
                "direction": "left",
                "buttons": buttons,
                "showactive": False,
                "bordercolor": GREY,
                "x": 0,
                "y": 0,
                "xanchor": "left",
                "yanchor": "top",
                "pad": {"t": 72},
                "font": {"color": shown.colour},
            }
        ],
    )
