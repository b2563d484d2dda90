"""Primer: the five ideas behind the lab."""

import streamlit as st

from logreg_core.analysis.slices import cost_surface
from logreg_core.figures.boundary import boundary_figure, natural_axes
from logreg_core.figures.ideas import loss_figure, sigmoid_figure
from logreg_core.figures.style import Shown, colour_of
from logreg_core.figures.surface import contour_figure
from pages.parts import charts, frame, runs


def page() -> None:
    run = runs.sample_run()
    shown = [Shown(run, "the sample run", colour_of(0))]
    pictures = [
        sigmoid_figure(),
        loss_figure(),
        contour_figure(cost_surface([run], (1, 2)), shown, clickable=False),
        boundary_figure(shown, natural_axes(run.data)),
    ]
    *illustrated, last = (frame.HERE / "primer.md").read_text(encoding="utf-8").split("\n---\n")
    for place, (section, picture) in enumerate(zip(illustrated, pictures, strict=True)):
        words, chart = st.columns([3, 2], gap="large")
        words.markdown(section, anchors=False)
        with chart:
            charts.draw(
                picture.update_layout(height=300, margin={"autoexpand": False}), f"primer.{place}", still=True
            )
    st.columns([3, 2], gap="large")[0].markdown(last, anchors=False)


frame.run("Primer", page)
