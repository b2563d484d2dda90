"""Check my numbers: hold a user's own parameters or costs against the run of the controls."""

import streamlit as st

from logreg_core.analysis.checking import Check, check_pasted
from logreg_core.data.dataset import Dataset
from logreg_core.errors import InputError
from pages.live.mount import mount
from pages.parts.source import reading
from pages.parts.state import runs, session
from pages.parts.state.train_view import TrainView
from pages.parts.train import checks, worked_step
from pages.parts.widgets import text
from pages.parts.work import jobs

SLOT = "check"
BOX = "Your final parameters, or your list of costs"


def _give(numbers: str | bytes) -> None:
    session.change_view(TrainView, pasted=checks.keep(numbers))


def _start() -> None:
    pasted, shown, tab = checks.pasted(session.view(TrainView)), runs.current(), session.tab()
    if shown is None:
        raise InputError("These settings are too costly to preview. Press Train, then check your numbers.")
    data = tab.dataset()

    def work(job: jobs.Job) -> None:
        found = check_pasted(
            shown.run, pasted.numbers, progress=lambda *counts: setattr(job, "progress", counts), cancel=job
        )
        pasted.data, pasted.settings, pasted.check = data, tab.settings, found

    pasted.check = None
    jobs.start(SLOT, tab.data_id, work)


def _draw(progress: tuple[int, int]) -> None:
    done, total = progress
    st.progress(done / total, f"Replayed {done:,} of {total:,} slips. Each is compiled the first time.")


def _explain(found: Check) -> None:
    text.note(found.explanation, found.tone, found.title)
    for slip in found.slips:
        text.say(slip.title)
        for column, title, formula in zip(
            st.columns(2), ("Yours", "Corrected"), (slip.wrong, slip.right), strict=True
        ):
            column.caption(title)
            column.latex(formula, width="content")


def panel(data: Dataset) -> None:
    pasted = checks.pasted(session.view(TrainView))
    left, right = st.columns([2, 3], gap="large")
    with left:
        st.text_area(
            BOX,
            height=110,
            placeholder="[ 1.58  3.68  3.41 ]",
            help="As NumPy, Octave or a spreadsheet prints them. Set the controls to what your code was meant to do.",
            **session.widget("pasted", pasted.numbers if isinstance(pasted.numbers, str) else "", _give),
        )
        with st.container(horizontal=True, vertical_alignment="center", key="check-buttons"):
            st.button("Check", type="primary", on_click=session.later, args=[_start])
            if file := reading.files("A file of numbers", "own numbers", label_visibility="collapsed"):
                _give(file[1])
                session.later(_start)
                st.rerun()
        mount("reveal", SLOT)
    with right:
        jobs.collect(SLOT)
        if job := jobs.running(SLOT):
            jobs.watch(job, _draw)
        elif pasted.check is None or pasted.data is not data:
            text.say(
                "The lab draws your curve or your boundary over its own run, and looks for known slips that "
                "give your numbers. Parameters go intercept first, on the columns as trained.",
                quiet=True,
            )
        else:
            if pasted.settings != session.tab().settings:
                text.note("The controls have changed since this check. Press Check again.", "caution")
            _explain(pasted.check)
    found = checks.latest(data, session.view(TrainView))
    if (
        found
        and found.worked_update
        and pasted.settings == session.tab().settings
        and (shown := runs.current())
    ):
        worked_step.both(shown.run, found.worked_update)
