"""Train the run of the controls to its end, and save it."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from logreg_core.analysis.verdict.verdict import verdict
from logreg_core.descent.running.run import Run
from logreg_core.descent.running.trainer import Progress, is_compiled
from logreg_core.errors import InputError
from pages.parts.state import runs, session
from pages.parts.state.saved import store
from pages.parts.state.train_view import MOST_KEPT, TrainView
from pages.parts.widgets import text
from pages.parts.work import background, jobs, previews

SLOT = "train"


def _begun(attempt: previews.Attempt, job: jobs.Job) -> Run | None:
    """Compiling, and choosing what is on auto, cannot be interrupted. So Stop leaves them behind instead."""
    if not (attempt.run or is_compiled(attempt.data, attempt.settings)):
        job.progress = "Compiling this method for this computer. That is done only once."
    while not (attempt.run or job.is_set()):
        with suppress(background.NotReady):
            background.ask((_begun, attempt), lambda _: attempt.advance(0), 0.05)
    return attempt.run


def start() -> None:
    tab, saved = session.tab(), store()
    try:
        attempt = previews.attempt(tab.dataset(), tab.settings)
    except InputError:
        return  # the page is showing it, with the control that answers it
    if attempt.jobs and jobs.running(SLOT):
        return  # a second click

    def work(job: jobs.Job) -> str | None:
        with attempt.driven():
            run = _begun(attempt, job)
            while not (attempt.done or job.is_set()):
                job.progress = attempt.progress
                run = attempt.advance(0.25, job)
            job.progress = "Solving for the exact optimum, to judge the run by."
            return saved.save_once(run, cancel=job) if run else None

    jobs.start(SLOT, tab.data_id, work)


def _draw(progress: Progress | str) -> None:
    if isinstance(progress, str):
        st.progress(0.0, progress)
    else:
        updates, last = progress.updates, progress.last_update
        st.progress(
            min(updates / last, 1.0),
            f"{updates:,} of at most {last:,} updates, cost {text.cost(progress.cost)}",
        )


def follow() -> None:
    """Show a run that is under way. One that has ended stays on the charts."""
    if run_id := jobs.collect(SLOT):
        tab = session.tab()
        kept = [it for it in dict.fromkeys([*tab.view(TrainView).kept, tab.run_id]) if it not in ("", run_id)]
        session.put(replace(tab, run_id=run_id).with_view(TrainView, kept=[*kept, run_id][-MOST_KEPT:]))
    if job := jobs.running(SLOT):
        jobs.watch(job, _draw)


def act(label: str) -> None:
    """The button beside the verdict: apply what it says, if anything, and train."""
    shown = runs.current()
    if shown and (action := verdict(shown.run).action):
        if action.label != label:
            return  # a second click, which was meant for the run before
        session.put(replace(session.tab(), options=action.options, settings=action.settings))
    start()
