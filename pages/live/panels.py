"""Train's three charts for one scene, each with its key, its caption and what can be dragged on it."""

import html
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from logreg_core.analysis.checking import Check
from logreg_core.analysis.geometry.landscape import cost_surface
from logreg_core.analysis.theory.replay import would_stop
from logreg_core.analysis.theory.theory import theory
from logreg_core.analysis.verdict.verdict import stop_sentence
from logreg_core.descent.running.run import Run
from logreg_core.descent.running.settings import STOPS
from logreg_core.figures import boundary, curves, surface
from logreg_core.figures.curves import CurveView
from logreg_core.figures.describing import text_alternative
from logreg_core.figures.style import Chart, Shown, Trace, plain, shared_optimum
from pages.live.framing import Framing
from pages.live.scene import Scene
from pages.parts.state.tab import Tab
from pages.parts.state.train_view import TrainView
from pages.parts.train import points
from pages.parts.work import background

BUCKETS = 96  # a chart is about four times as many pixels wide
SIGNS = {"diamond": "◆", "circle": "●", "square": "■", "triangle-up": "▲", "cross": "✚", "triangle-down": "▼"}
SIGNS |= {"star": "★", "x": "✖", "dot": "┅", "dash": "╍", "dashdot": "╸·"}


class Panel(NamedTuple):
    chart: Chart
    caption: str
    handles: list[tuple[float, float, str]] | None = None  # what a press can take hold of; none: anywhere
    cursor: str = ""  # over a handle; empty where a press only zooms
    unfinished: bool = False
    once: bool = False  # a double click counts as one press


def _stop_marks(run: Run, view: TrainView) -> dict[str, tuple[int, float] | None]:
    limits = {stop: getattr(view, f"mark_{stop}") for stop in STOPS}
    return background.ask(
        (run, *limits.values()),
        lambda cancel: {
            f"{STOPS[stop].lower()} {'=' if stop == 'iterations' else '<'} {limit:,g}": would_stop(
                run, stop, limit, cancel
            )
            for stop, limit in limits.items()
        },
        0.01,
    )


def cost_panel(
    scene: Scene, view: TrainView, axes: CurveView, framing: Framing, check: Check | None, moving: bool
) -> Panel:
    first, more, sentences, unfinished = scene.shown[0], [], [], False
    axes = curves.with_start(
        replace(axes, start_at=framing.start_at, replay=scene.ended and not moving), scene.shown
    )
    framing.start_at = axes.start_at
    bounded = bool(view.bound and scene.ended and first.solved)
    if bounded and view.measure == "gap":
        sentences = [theory(first.run).pace, theory(first.run).about_bound]
    elif scene.ended:
        sentences = [stop_sentence(first.run)]
    if view.measure == "gap" and first.solved and not first.best:
        sentences = ["No optimum could be certified, so there is no gap to draw."]
    if scene.ended and view.marks and (first.solved or view.measure == "cost"):
        unfinished = True
        with suppress(background.NotReady):
            marks, unfinished = _stop_marks(first.run, view), False
            more += curves.mark_traces(first.run, axes, {name: at for name, at in marks.items() if at})
            sentences += [f"Never reached: {name}." for name, at in marks.items() if not at]
        if unfinished:
            sentences.append("Finding the stop marks…")
    if check and (first.solved or view.measure == "cost"):
        more += curves.own_traces(first.run, axes, check.curve, check.spread)
    chart = curves.cost_chart(scene.shown, replace(axes, bound=bounded), more, BUCKETS)
    framing.hold(chart)
    for trace in chart["data"]:  # the script can move a line, but not add markers to it
        if moving and trace["mode"] == "lines+markers":
            trace["mode"] = "lines"
    return Panel(chart, " ".join(sentences), unfinished=unfinished)


def boundary_panel(scene: Scene, tab: Tab, framing: Framing, check: Check | None, moving: bool) -> Panel:
    data, tool = scene.data, points.tool(tab, scene.data)
    axes = tab.view(TrainView).axes(data)
    if tab.edits and framing.boundary is None:
        framing.boundary = boundary.window_while_edited(points.unedited(tab), data, axes)
    window = boundary.View(data, axes, framing.boundary)
    framing.boundary = window.window
    chart = boundary.boundary_chart(
        window, scene.shown, check.theta if check else None, sketch=moving and not tool
    )
    caption = boundary.caption(data, axes)
    if not tool:
        return Panel(chart, caption)
    if tool.startswith("add"):
        return Panel(chart, caption, None, "copy")
    handles = [(point.x, point.y, name) for name, point in points.of(tab).points.items()]
    return Panel(chart, caption, handles, "grab" if tool == "move" else "pointer", once=tool == "remove")


def _same_parameters(first: Shown, other: Shown) -> bool:
    mine, theirs = first.run.data, other.run.data
    return mine.terms == theirs.terms and mine.options.scale == theirs.options.scale


def third_panel(scene: Scene, view: TrainView, axes: CurveView, framing: Framing) -> Panel:
    first = scene.shown[0]
    data, shown = first.run.data, [entry for entry in scene.shown if _same_parameters(first, entry)]
    left_out = " Runs with other terms or scaling are left out." if len(shown) < len(scene.shown) else ""
    if view.third == "parameters":
        chart = curves.parameters_chart(shown, view.parameters_for(data), bool(view.file_units), axes)
        dotted = "Dotted lines are the values at the optimum." if shared_optimum([first]) else ""
        return Panel(chart, dotted + left_out)
    ground = cost_surface(
        [entry.run for entry in shown], view.pair_for(data), framing.landscape, first.solved
    )
    caption = surface.caption(ground) + left_out
    if view.third == "surface":
        return Panel(surface.surface_chart(ground, shown), f"Drag to turn it. {caption}")
    framing.landscape = ground.window
    if first.faint:
        return Panel(surface.contour_chart(ground, shown), caption)
    x, y = surface.path_across(ground, first)[0].tolist()
    return Panel(
        surface.contour_chart(ground, shown),
        f"Drag the ring to move the start. {caption}",
        [(x, y, "start")],
        "grab",
    )


def _lean(layout: dict[str, Any]) -> dict[str, Any]:
    """Plotly spends most of a redraw measuring labels, unless it is told where they go."""
    fixed = {"automargin": False, "tickangle": 0, "nticks": 6}
    flat = {name: layout[name] for name in ("xaxis", "yaxis") if name in layout}
    return layout | {
        name: axis | fixed | {"title": {"text": axis["title"]["text"]}} for name, axis in flat.items()
    }


def parts_of(name: str, panel: Panel | None, scene: Scene, moving: bool) -> dict[str, Any]:
    """A part for each trace, so that only those that change are sent. The runs have one key for all charts."""
    if panel is None:
        return {name: None}
    traces = panel.chart["data"]
    runs = {plain(entry.name) for entry in scene.shown} | {"boundary"}
    keys = [_key(trace) for trace in traces if trace.get("showlegend") and trace["name"] not in runs]
    about = {
        "traces": len(traces),
        "keys": keys,
        "caption": panel.caption,
        "cursor": panel.cursor,
        "once": panel.once,
    }
    parts: dict[str, Any] = {
        name: about,
        f"{name}.layout": _lean(panel.chart["layout"]),
        f"{name}.handles": panel.handles,
    }
    if not moving:
        parts[f"{name}.alternative"] = text_alternative(panel.chart)
    return parts | {f"{name}.{place}": trace for place, trace in enumerate(traces)}


def _key(trace: Trace) -> list[str]:
    """A name, a colour and a sign. The optimum's dark marker has the colour of the page's text."""
    look = trace.get("marker") or trace["line"]
    colour = (
        ""
        if look.get("color") == surface.OPTIMUM_MARKER["color"]
        else trace.get("fillcolor") or look["color"]
    )
    return [html.unescape(trace["name"]), colour, sign_of(look)]


def sign_of(look: dict[str, Any]) -> str:
    """The character that stands for a marker or a line in a key."""
    return SIGNS.get(look.get("symbol") or look.get("dash", ""), "━")
