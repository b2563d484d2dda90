"""A model's coefficients as a table and a chart, with the choices that give them their meaning."""

import math
from functools import partial

import numpy as np
import streamlit as st

from logreg_core.analysis.quality.coefficients import coefficient_table, how_to_read, log_odds_ratios
from logreg_core.data.dataset import Dataset
from logreg_core.descent.running.run import Run
from logreg_core.export.readable import equation, odds_ratios
from logreg_core.figures.coefficients import coefficient_figure
from logreg_core.figures.style import Shown
from logreg_core.optimum import optimum_of
from pages.parts.source import loading, targets
from pages.parts.state import session
from pages.parts.widgets import charts, grid, text
from pages.parts.widgets.grid import Cell, Column

MOST_ROWS = 2000
MOST_TERMS_IN_EQUATION = 12
MOST_REFERENCES = 40
NOTHING = Cell("–", order=math.nan)
COLUMNS = [
    Column("term", "Term", "fill"),
    Column("this run", "This run", "right", "In the file's own units."),
    Column("optimum", "Optimum", "right", "The exact answer, in the same units."),
    Column("standard error", "Std. error", "right"),
    Column("odds ratio", "Odds ratio", "right", "One more unit of the term multiplies the odds by this."),
    Column("interval", "95% interval", "right", "Of the odds ratio."),
    Column("p-value", "p", "right", "How often a term with no effect would seem to have one this large."),
]


def section(shown: Shown) -> None:
    run = shown.run
    st.subheader("Coefficients", anchor=False)
    with st.container(horizontal=True, vertical_alignment="center", key="model-meaning"):
        loading.positive_class(run.data)
        _reference_levels(run.data)
    if run.data.outputs == 1 and len(run.data.terms) <= MOST_TERMS_IN_EQUATION:
        text.say(equation(run))
    figure = coefficient_figure(shown)
    left, right = (
        st.container(key="model-terms").columns([3, 2], gap="medium") if figure else [st.container()] * 2
    )
    with left:
        _table(run)
        text.say(how_to_read(run), quiet=True)
    if figure:
        with right:
            charts.draw(figure, "coefficients")
    for note in optimum_of(run).notes:
        text.note(note, "caution")


def _reference_levels(data: Dataset) -> None:
    categories = [feature for feature in data.encoder.features if len(feature.levels) > 1][:MOST_REFERENCES]

    def choose(name: str, level: str) -> None:
        others = [chosen for chosen in data.options.reference if not chosen.startswith(f"{name}=")]
        targets.choose(data.target, reference=[*others, f"{name}={level}"])

    if categories:
        with st.popover("Reference levels"):
            st.caption("Each other level's coefficient is its difference from this one.")
            for feature in categories:
                bound = session.widget(
                    f"reference.{feature.name}", feature.levels[0], partial(choose, feature.name)
                )
                st.selectbox(text.label(feature.name), sorted(feature.levels), **bound)


def _table(run: Run) -> None:
    table, logs = coefficient_table(run), log_odds_ratios(run)
    ratios = odds_ratios(run)
    intervals = map("{} to {}".format, ratios["95% from"], ratios["95% to"])
    cells = {
        "term": [Cell(str(term)) for term in table["term"]],
        **{
            name: [_cell(f"{value:.6g}", float(value)) for value in table[name]]
            for name in ("this run", "optimum")
        },
        "standard error": [_cell(f"{error:.4g}", float(error)) for error in table["standard error"]],
        "odds ratio": list(map(_cell, ratios["odds ratio"], logs["odds ratio"])),
        "interval": list(map(_cell, intervals, logs["95% from"])),
        "p-value": [_cell("< 0.0001" if p < 1e-4 else f"{p:.2g}", p) for p in np.asarray(table["p-value"])],
    }
    columns = [column for column in COLUMNS if any(cell is not NOTHING for cell in cells[column.key])]
    count = len(cells["term"])
    rows = {
        str(at): {column.key: cells[column.key][at] for column in columns}
        for at in range(min(count, MOST_ROWS))
    }
    grid.draw("coefficients", columns, rows, height="26rem")
    if count > MOST_ROWS:
        text.say(f"The first {MOST_ROWS:,} of {count:,}; the report has all.", quiet=True)


def _cell(shown: str, value: float) -> Cell:
    return NOTHING if math.isnan(value) else Cell(shown, order=float(value))
