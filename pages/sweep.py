"""Sweep: train a grid of runs, and see which settings work."""

import streamlit as st

from logreg_core.analysis.comparison import label_of
from logreg_core.analysis.sweep import Sweep, run_sweep
from logreg_core.errors import InputError
from logreg_core.export.tables import to_csv
from logreg_core.figures.sweeps import MEASURES, by_choice, family_figure, heat_figure, short
from logreg_core.store.store import table_id
from pages.parts import charts, controls, datasets, frame, jobs, loading, sweep_plan, tables, text, training

SLOT = "sweep"


def start(data_id: str, plan: sweep_plan.Plan) -> None:
    store, table, settings = frame.store(), datasets.table(data_id), controls.settings()
    options = datasets.choices(data_id).but(**controls.shape())

    def work(job: jobs.Job) -> str | None:
        swept = run_sweep(
            store.dataset(table, options),
            plan.vary,
            settings,
            seeds=plan.seeds,
            within=plan.within,
            epochs=plan.epochs,
            cancel=job,
            progress=lambda *counts: setattr(job, "progress", counts),
        )
        return store.save_sweep(swept) if swept.cells else None

    jobs.start(SLOT, data_id, work)


def open_as_run(swept: Sweep, choice: dict[str, object]) -> None:
    options = swept.data.options.but(degree=choice.get("degree", swept.data.options.degree))
    loading.switch_to(table_id(swept.data.table))
    datasets.choose(datasets.current_id(), options)
    controls.fill(swept.settings_for(choice), datasets.shape_of(options))
    training.request()
    frame.go_to("train")


def show(swept: Sweep) -> None:
    names, sides = list(swept.vary), list(swept.vary.values())
    if len(swept.cells) < swept.planned:
        text.note(
            f"This sweep was stopped after {len(swept.cells):,} of its {swept.planned:,} runs.", "caution"
        )
    if swept.on_holdout:
        text.note(
            f"The penalty and the degree change the cost itself, so they are judged "
            f"on a holdout of {len(swept.data.y_holdout):,} rows."
        )
    left, right = st.container(key="wide-pair").columns(2, gap="medium")
    with left:
        with charts.heading("Curves"):
            second = None
            if len(names) == 2:
                second = st.selectbox(
                    "Curves for",
                    range(len(sides[1])),
                    label_visibility="collapsed",
                    width=220,
                    format_func=lambda it: f"{label_of(names[1])} {short(names[1], sides[1][it])}",
                )
        charts.draw(family_figure(swept, None if second is None else sides[1][second]), "family")
        text.say(
            f"The median of {len(swept.seeds)} seeds, in a band from the best to the worst."
            * (len(swept.seeds) > 1),
            quiet=True,
        )
    with right:
        with charts.heading("Heat map"):
            measures = ["holdout_cost"] if swept.on_holdout else ["gap", "epochs_to_gap"]
            measure = st.selectbox(
                "Measure", measures, format_func=MEASURES.__getitem__, label_visibility="collapsed", width=220
            )
        point = charts.clicked(heat_figure(swept, measure), "heat")
        text.say(
            "A stronger blue is better. Click a cell, or tick a row below, to open it as a run.", quiet=True
        )
    if point and (
        cells := by_choice(swept).get(tuple(side[round(at)] for side, at in zip(sides, point, strict=False)))
    ):
        open_as_run(swept, cells[0].choice)
    listed = swept.frame.astype({name: str for name in names if swept.frame[name].dtype == object})
    for row in tables.outcomes(listed, [*names, "seed"], on_select="rerun", selection_mode="single-row")[
        "selection"
    ]["rows"]:
        open_as_run(swept, swept.cells[row].choice)
    st.download_button("Table (CSV)", lambda: to_csv(swept.frame), "sweep.csv", on_click="ignore")


def page() -> frame.Link:
    data_id = datasets.current_id()
    with st.sidebar:
        clicked = st.button("Run the sweep", type="primary", width="stretch")
        plan = sweep_plan.plan(controls.form()["scale"] == "none")
        text.say(
            f"Data: {datasets.titles()[data_id]}. All other settings come from the Train page.", quiet=True
        )
    try:
        if clicked:
            start(data_id, plan)
    except InputError as problem:
        text.error(problem)
    sweep_id = jobs.collect(SLOT) or st.query_params.get("sweep") or st.session_state.get("sweep_id")
    entry = frame.store().entry(sweep_id) if sweep_id else None
    st.session_state.sweep_id = entry.id if entry else None
    if job := jobs.running(SLOT):
        jobs.watch(job, jobs.count_bar)
    elif entry:
        swept = frame.store().sweep(entry.id)
        text.say(f"#{entry.number}: {entry.name or entry.summary}, on {datasets.titles()[entry.data_id]}")
        text.say(f"Held fixed: {swept.fixed}.", quiet=True)
        show(swept)
    else:
        text.note(
            "A sweep trains many runs at once, to show which settings work. "
            "Choose what to vary, and press Run the sweep."
        )
    return {"sweep": st.session_state.sweep_id}


frame.run("Sweep", page)
