"""Lessons: one click trains a few runs, and says what they show."""

from dataclasses import replace

import streamlit as st

from logreg_core.analysis.lessons import LESSONS
from logreg_core.analysis.teaching import Lesson
from logreg_core.data.samples import SAMPLES
from logreg_core.descent.trainer import train
from logreg_core.figures.curves import natural_view
from logreg_core.store.database import Entry
from pages.parts import charts, comparing, datasets, frame, jobs, runs, tables, text

SLOT = "lesson"


def start(key: str, data_id: str) -> None:
    lesson, store = LESSONS[key], frame.store()
    own = data_id != datasets.sample_id(lesson.sample)
    options = datasets.choices(data_id) if own else datasets.default_choices(data_id)
    data = store.dataset(datasets.table(data_id), options)

    def work(job: jobs.Job) -> tuple[str, list[str]] | None:
        ids = []
        for done, trial in enumerate(lesson.trials.values()):
            job.progress = done, len(lesson.trials)
            ids.append(store.save(train(*trial.problem(data), cancel=job), trial.label))
            if job.is_set():
                return None
        return key, ids

    jobs.start(SLOT, data_id, work)


def show(lesson: Lesson, entries: list[Entry]) -> None:
    shown = runs.shown(entries)
    text.note("\n".join(lesson.findings({key: it.run for key, it in zip(lesson.trials, shown, strict=True)})))
    view = replace(natural_view([it.run for it in shown]), measure=lesson.measure, log_x=lesson.log_x)
    comparing.plots(shown, "lesson", view, panels=False)
    tables.comparison(shown, 1e-3)
    if st.button("Open in Compare"):
        frame.go_to("compare", runs=",".join(it.id for it in entries))


def page() -> frame.Link:
    if "lesson" not in st.session_state and st.query_params.get("lesson") in LESSONS:
        st.session_state.lesson = linked = st.query_params["lesson"]
        st.session_state.lesson_runs = {linked: st.query_params.get("runs", "").split(",")}
    key = st.sidebar.radio(
        "Lessons", LESSONS, format_func=lambda it: LESSONS[it].title, key="lesson", **charts.KEPT
    )
    lesson, own = LESSONS[key], datasets.current_id()
    st.subheader(lesson.title, anchor=False)
    st.markdown(lesson.question)
    with st.container(horizontal=True):
        if st.button("Run the lesson", type="primary"):
            start(key, datasets.sample_id(lesson.sample))
        if own not in datasets.samples() and st.button(
            "Run it on my data", help=text.label(datasets.titles()[own])
        ):
            start(key, own)
    results: dict[str, list[str]] = st.session_state.setdefault("lesson_runs", {})
    if finished := jobs.collect(SLOT):
        results.update([finished])
    entries = list(filter(None, map(runs.entry, results.get(key, []))))
    if job := jobs.running(SLOT):
        jobs.watch(job, jobs.count_bar)
    elif [it.name for it in entries] == [trial.label for trial in lesson.trials.values()]:
        show(lesson, entries)
    else:
        text.say(
            "It trains these runs: " + "; ".join(trial.label for trial in lesson.trials.values()) + ".",
            quiet=True,
        )
        text.say(
            f"Sample: {SAMPLES[lesson.sample].description} To use your own table, upload it on the Train page.",
            quiet=True,
        )
    return {"lesson": key, "runs": ",".join(results.get(key, []))}


frame.run("Lessons", page)
