"""The primer: the five ideas behind the lab, each beside its picture."""

from functools import cache
from pathlib import Path

import streamlit as st

from logreg_core.analysis.geometry.landscape import cost_surface
from logreg_core.figures.boundary import View, boundary_chart, natural_axes
from logreg_core.figures.ideas import loss_chart, sigmoid_chart
from logreg_core.figures.style import Chart, Shown, colour_of
from logreg_core.figures.surface import contour_chart
from pages.parts.state import runs
from pages.parts.widgets import charts


@cache
def _sections() -> list[str]:
    return Path(__file__).with_suffix(".md").read_text(encoding="utf-8").split("\n---\n")


@cache
def _pictures() -> dict[str, Chart]:
    run = runs.sample_run()
    shown = [Shown(run, "the sample run", colour_of(0))]
    pictures = {
        "sigmoid": sigmoid_chart(),
        "loss": loss_chart(),
        "landscape": contour_chart(cost_surface([run], (1, 2)), shown),
        "boundary": boundary_chart(View(run.data, natural_axes(run.data)), shown),
    }
    return {
        name: picture | {"layout": picture["layout"] | {"height": 300}} for name, picture in pictures.items()
    }


def draw() -> None:
    pictures = iter(_pictures().items())
    for section in _sections():
        words, beside = st.columns([3, 2], gap="large")
        words.markdown(section, anchors=False)
        if named := next(pictures, None):
            with beside:
                charts.draw(named[1], f"primer.{named[0]}")
