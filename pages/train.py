"""Train: choose data and settings, and see where descent ends."""

import streamlit as st

from logreg_core.errors import InputError
from logreg_core.store.database import Entry
from pages.parts import controls, datasets, frame, jobs, loading, results, runs, text, training


def _run_for(data_id: str) -> Entry | None:
    """The run that this tab is showing, if it is on this data set."""
    entry = runs.entry(st.session_state.run_id)
    if entry and entry.data_id == data_id:
        return entry
    if jobs.running(training.SLOT) or data_id not in (
        datasets.sample_id("exams"),
        *frame.store().data_sets(),
    ):
        return None
    # Coming back to a data set shows a run that the controls match, rather than training it again.
    known = [runs.entry(runs.SAMPLE), *frame.store().entries(3, kind="run", data_id=data_id)]
    known_here = (it for it in known if it and it.data_id == data_id)
    return next((it for it in known_here if training.matches_controls(runs.shown([it])[0].run)), None)


def _train_if_due(data_id: str, clicked: bool, nothing_shown: bool) -> bool:
    """A data set with no run to show is trained at once, but only once. Returns whether it was refused."""
    if nothing_shown:
        try:
            datasets.dataset(data_id)
        except InputError as problem:
            loading.ask(data_id, problem)
            return True
    question = data_id, datasets.choices(data_id)
    if clicked or (nothing_shown and st.session_state.get("tried") != question):
        st.session_state.tried = question
        try:
            training.start()
        except InputError as problem:
            text.error(problem)
            return True
    return False


def page() -> frame.Link:
    if (
        "form" not in st.session_state
        and not st.query_params
        and (last := runs.entry(st.session_state.run_id))
    ):
        training.load(runs.shown([last])[0].run)  # this tab was refreshed on another page
    controls.form()
    data_id = loading.picker()
    # A click can be cut short by the rerun that committing a typed value causes, so it is noted first.
    st.sidebar.button("Train", type="primary", width="stretch", on_click=training.request)
    entry = _run_for(data_id)
    with st.container():
        refused = _train_if_due(
            data_id, st.session_state.pop("train_now", False), not (entry or jobs.running(training.SLOT))
        )
        if finished := jobs.collect(training.SLOT):
            st.session_state.run_id = finished
            entry = _run_for(data_id)
    shown = runs.shown([entry])[0] if entry else None
    if entry:
        st.session_state.run_id = entry.id
    with st.sidebar:
        controls.panel(lambda: training.rate_hint(shown.run if shown else None))

    if job := jobs.running(training.SLOT):
        jobs.watch(job, training.draw)
    elif shown:
        results.show(shown)
    elif not refused:
        text.note("There is no run to show for this data set. Press Train to make one.")
    sample = entry is not None and entry.id == runs.SAMPLE
    return {**dict.fromkeys(["data", "run"] if sample else []), **controls.link()}


frame.run("Train", page)
