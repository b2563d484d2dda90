"""A finished sweep on the page: its remarks, its two charts and its table."""

import math
from dataclasses import dataclass

import streamlit as st

from logreg_core.analysis.experiments.naming import in_a_sentence, label_of, value_label
from logreg_core.analysis.experiments.sweep import Cell, Sweep
from logreg_core.figures import sweeps
from logreg_core.options import option
from pages.parts.state import session
from pages.parts.widgets import charts, grid, tables, text

ROWS_AT_ONCE = 150


@dataclass(frozen=True)
class Look(session.View):
    prefix = "sweep."

    measure: str = option("", str, "Measure", "What the heat map shows.")
    curves: int = option(0, int, "Curves for", "The place of the second setting's value.", at_least=0)


def remarks(swept: Sweep) -> None:
    if not swept.complete:
        text.note(
            f"This sweep was stopped after {len(swept.cells):,} of its {swept.planned:,} runs.", "caution"
        )
    for name in swept.idle:
        text.note(
            f"The {in_a_sentence(name)} has no effect with the settings that are held fixed, so it changes "
            "none of these runs. Change those settings, or vary another.",
            "caution",
        )
    if reasons := list(dict.fromkeys(swept.refused.values())):
        more = " Hover over a refused cell for its reason." * (len(reasons) > 1)
        text.note(f"{len(swept.refused):,} of the combinations cannot be trained. {reasons[0]}{more}")
    if any(math.isnan(it.score("gap")) for it in swept.cells):
        text.note("Some of these runs have no certified optimum, and so no gap.", "caution")
    if swept.on_holdout:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.note(
                f"Each penalty and degree has its own optimum, so only converged runs get a holdout cost, from one "
                f"split with {len(swept.data.y_holdout):,} rows held out. To choose a value, cross-validate."
            )
            if st.button("Go to Model"):
                session.go_to("model")


def plots(swept: Sweep) -> Cell | None:
    """Returns the run whose cell has just been clicked."""
    look, measures, names = session.view(Look), sweeps.measures(swept), list(swept.vary)
    measure = look.measure if look.measure in measures else next(iter(measures))
    left, right = st.container(key="wide-pair").columns(2, gap="medium")
    with left:
        second = None
        with charts.heading("Curves"):
            if names[1:]:
                values, words = zip(*sweeps.phrases(swept, names[1]).items(), strict=True)
                place = min(look.curves, len(values) - 1)
                second = values[place]
                st.selectbox(
                    "Curves for", range(len(values)), format_func=words.__getitem__, width=220,
                    label_visibility="collapsed",
                    **session.widget("sweep.curves", place, lambda new: session.change_view(Look, curves=new)),
                )  # fmt: skip
        charts.draw(sweeps.family_chart(swept, second, measure), "sweep.curves")
        if len(swept.seeds) > 1:
            text.say(f"The middle one of {len(swept.seeds)} seeds, in a band over them all.", quiet=True)
    with right:
        with charts.heading("Heat map"):
            st.selectbox(
                "Measure", measures, format_func=measures.__getitem__, label_visibility="collapsed", width=230,
                **session.widget("sweep.measure", measure, lambda new: session.change_view(Look, measure=new)),
            )  # fmt: skip
        click = charts.clicked(sweeps.heat_chart(swept, measure), "sweep.heat")
        text.say("A stronger blue is lower. Click a cell to open its run in Train.", quiet=True)
    point = sweeps.point_at(swept, *click) if click else None
    return swept.typical(point, measure) if point and point in swept.by_point else None


def listing(swept: Sweep) -> Cell | None:
    """Returns the run whose button has just been pressed."""
    if len(swept.cells) > ROWS_AT_ONCE and not st.toggle(f"List all {len(swept.cells):,} runs"):
        return None
    words = {name: dict(zip(it, sweeps.spelt(swept, name), strict=True)) for name, it in swept.vary.items()}
    held = swept.data.options.holdout
    rows: dict[str, grid.Row] = {}
    for place, cell in enumerate(swept.cells):
        choice = {name: value_label(name, it[cell.choice[name]]) for name, it in words.items()}
        automatic = cell.choice.get("learning_rate", swept.settings.learning_rate) is None
        trained = swept.data_for(cell.choice) if cell.choice.get("holdout", held) != held else swept.data
        rows[str(place)] = (
            {
                name: grid.Cell(it, order=swept.vary[name].index(cell.choice[name]))
                for name, it in choice.items()
            }
            | {"seed": grid.Cell(str(cell.choice["seed"])), "open": tables.opener(", ".join(choice.values()))}
            | tables.figure_cells(cell.figures, len(trained.y), automatic)
        )
    varied = [grid.Column(name, label_of(name)) for name in [*words, *["seed"] * (len(swept.seeds) > 1)]]
    figures = tables.figure_columns(swept.within, any("holdout_cost" in it.figures for it in swept.cells))
    if all(
        it["rate"].value == it.get("learning_rate", grid.Cell()).value and not it["rate"].below
        for it in rows.values()
    ):
        figures = [it for it in figures if it.key != "rate"]  # it would repeat the first column
    pressed = grid.draw("sweep", [*varied, *figures, tables.OPEN], rows, height="32rem")
    return swept.cells[int(pressed)] if pressed else None


def draw(swept: Sweep) -> None:
    remarks(swept)
    if cell := plots(swept) or listing(swept):
        session.open_settings(swept.data_for(cell.choice), swept.settings_for(cell.choice), measure="gap")
