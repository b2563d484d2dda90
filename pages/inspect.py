"""Inspect: look inside a run."""

import streamlit as st

from logreg_core.analysis.slices import cost_surface
from logreg_core.figures import boundary
from logreg_core.figures.curves import parameters_figure
from logreg_core.figures.playback import playback_figure
from logreg_core.figures.style import Shown
from logreg_core.figures.surface import parameter_names
from pages.parts import charts, frame, landscape, runs, text, worked_step


def playback(shown: Shown) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pair, axes = landscape.pair_controls(shown.run), charts.axes_controls(shown.run, "playback")
    surface = cost_surface([shown.run], pair)
    charts.draw(playback_figure(shown, axes, surface), "playback")
    text.say(
        f"{boundary.caption(shown.run.data, axes)} {landscape.caption(shown.run, surface)}".strip(),
        quiet=True,
    )


def parameters(shown: Shown) -> None:
    names = parameter_names(shown.run.data)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        places = range(len(names))
        chosen = st.multiselect("Parameters", places, list(places[:8]), names.__getitem__, max_selections=20)
        file_units, log_x = st.toggle("In the file's units"), st.toggle("Log x axis")
    charts.draw(parameters_figure(shown.run, chosen, file_units, log_x), "parameters")
    text.say("Dotted lines are the values at the optimum.", quiet=True)


VIEWS = {
    "Cost contours": landscape.contours,
    "Cost in 3D": landscape.in_3d,
    "Playback": playback,
    "One update": lambda shown: worked_step.show(shown.run),
    "Parameters": parameters,
}


def page() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = runs.pick_one()
        view = st.segmented_control(
            "View", VIEWS, default="Cost contours", required=True, key="inspect.view", **charts.KEPT
        )
    VIEWS[view](shown)


frame.run("Inspect", page)
