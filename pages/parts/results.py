"""One finished run, as the Train page shows it."""

import streamlit as st

from logreg_core.analysis.metrics import evaluate
from logreg_core.analysis.optimum import optimum
from logreg_core.analysis.replay import would_stop
from logreg_core.analysis.verdict import stop_sentence, verdict
from logreg_core.descent.run import Run
from logreg_core.descent.settings import STOPS
from logreg_core.export.summary import equation, notes_of
from logreg_core.figures.boundary import boundary_figure, caption
from logreg_core.figures.curves import cost_figure, natural_view
from logreg_core.figures.style import Shown
from pages.parts import charts, tables, text, training

TONES = {"converged": "good", "unstable": "bad", "separable": "info"}
MARKED_THRESHOLDS = {"iterations": 5000.0, "cost": 1e-6, "gradient": 0.05}


def _verdict(run: Run) -> None:
    judged = verdict(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        text.note(judged.explanation, TONES.get(judged.name, "caution"), judged.title)
        if judged.remedy:
            st.button(
                judged.remedy.label,
                key="remedy",
                on_click=training.apply_remedy,
                args=[run],
                help="Change this and train again.",
            )


def _figures(run: Run) -> None:
    best = optimum(run.data, run.settings.l2)
    values = {
        "Final cost": text.cost(run.cost),
        "Optimum": "none" if best.separable else text.cost(best.cost),
        "Accuracy": text.percent(run.accuracy),
    }
    if len(run.data.y_holdout):
        values["Holdout accuracy"] = text.percent(evaluate(run).confusion().accuracy)
    schedule = "" if run.resolved.schedule == "constant" else f", {run.resolved.schedule}"
    values |= {"Updates": f"{run.iterations:,}", f"Rate{schedule}": f"{run.rate:.3g}"}
    text.figures(values | {"Time": text.duration(run.seconds)})


def _stop_marks(run: Run) -> dict[str, tuple[int, float]]:
    marks = {}
    with st.popover("Stops"):
        if st.toggle("Mark where each stop policy would have fired", key="marks", **charts.KEPT):
            for stop, label in STOPS.items():
                whole = stop == "iterations"
                threshold = st.number_input(
                    label,
                    1.0 if whole else 1e-300,
                    1e13,
                    MARKED_THRESHOLDS[stop],
                    format="%g",
                    key=f"marks.{stop}",
                    **charts.KEPT,
                )
                if fired := would_stop(run, stop, round(threshold) if whole else threshold):
                    marks[f"{label.lower()} {'=' if whole else '<'} {threshold:g}"] = fired
                else:
                    st.caption("It would not have fired in this run.")
    return marks


def show(shown: Shown) -> None:
    run = shown.run
    _verdict(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        _figures(run)
        if not training.matches_controls(run):
            st.badge("The controls have changed since this run: press Train", color="orange")
    left, right = st.container(key="wide-pair").columns(2, gap="medium")
    with left:
        with charts.heading("Cost"):
            view, marks = charts.curve_controls("train", natural_view([run])), _stop_marks(run)
        charts.draw(cost_figure([shown], view, marks), "cost")
        text.say(stop_sentence(run), quiet=True)
    with right:
        with charts.heading("Decision boundary"):
            axes = charts.axes_controls(run, "train")
        charts.draw(boundary_figure([shown], axes), "boundary")
        text.say(caption(run.data, axes), quiet=True)
    text.say(equation(run))
    notes = notes_of(run)
    title = "Coefficients" + f", and {len(notes)} note{'s' * (len(notes) > 1)} on the data" * bool(notes)
    details = st.expander(title, key="details", on_change="rerun")
    if details.open:
        with details:
            text.say("\n".join(notes))
            tables.coefficients(run, odds=False)
