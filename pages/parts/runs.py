"""Find runs by id, with the name and the colour that each has on every page."""

from collections.abc import Sequence
from functools import cache

import streamlit as st

from logreg_core.analysis.comparison import describe, names
from logreg_core.analysis.verdict import TITLES, verdict
from logreg_core.data.dataset import prepare
from logreg_core.data.samples import SAMPLES
from logreg_core.descent.run import Run
from logreg_core.descent.trainer import train
from logreg_core.figures.style import Shown, colour_of
from logreg_core.store.database import Entry
from logreg_core.store.store import FIRST_UNSAVED_NUMBER
from pages.parts import datasets
from pages.parts.frame import store

SAMPLE = "sample"  # the run that the home page opens with; it is never saved
LISTED = 40


@cache
def sample_run() -> Run:
    run = train(prepare(datasets.table(datasets.sample_id("exams")), SAMPLES["exams"].options))
    verdict(run)
    return run


def entry(run_id: str | None) -> Entry | None:
    if run_id == SAMPLE:
        run = sample_run()
        return Entry(
            0, SAMPLE, "run", datasets.sample_id("exams"), 0, describe(run), verdict(run).name, run.cost
        )
    found = store().entry(run_id) if run_id else None
    return found if found and found.kind == "run" else None


def number(it: Entry) -> str:
    if it.id == SAMPLE:
        return "Sample run"
    unsaved = it.number - FIRST_UNSAVED_NUMBER
    return f"#{it.number}" if unsaved < 0 else f"Unsaved {unsaved + 1}"


def shown(entries: Sequence[Entry]) -> list[Shown]:
    runs = [sample_run() if it.id == SAMPLE else store().run(it.id) for it in entries]
    return [
        Shown(run, f"{number(it)}: {it.name or name}", colour_of(it.number))
        for it, run, name in zip(entries, runs, names(runs), strict=True)
    ]


def current() -> Entry:
    """The run that this tab last trained or picked; else the newest on its data set, or at all; else the sample's."""
    same_data = store().entries(1, kind="run", data_id=st.session_state.data_id or "")
    newest = (it.id for it in same_data or store().entries(1, kind="run"))
    return next(filter(None, map(entry, [st.session_state.run_id, *newest, SAMPLE])))


def latest_together() -> list[Entry]:
    """The newest few runs on the newest run's data set."""
    newest = store().entries(1, kind="run")
    found = store().entries(4, kind="run", data_id=newest[0].data_id) if newest else []
    sample = entry(SAMPLE)
    if sample and (not found or (len(found) == 1 and found[0].data_id == sample.data_id)):
        found.append(sample)
    return found[::-1]


def _options(chosen: Sequence[Entry]) -> dict[str, Entry]:
    listed = [
        *store().entries(LISTED, kind="run"),
        *store().entries(LISTED, kind="run", starred=True),
        *chosen,
    ]
    ordered = sorted(filter(None, [*listed, entry(SAMPLE)]), key=lambda it: -it.number)
    return {it.id: it for it in ordered}


def _titles(options: dict[str, Entry]) -> dict[str, str]:
    data = {key: title.split(" · ")[0] for key, title in datasets.titles().items()}
    return {
        it.id: f"{'★ ' * it.starred}{number(it)}: {it.name or it.summary} · "
        f"{TITLES[it.verdict].lower()} · {data.get(it.data_id)}"
        for it in options.values()
    }


def pick_one() -> Shown:
    """A menu of runs. The choice follows the user from page to page."""
    chosen = current()
    titles = _titles(_options([chosen]))
    st.session_state["pick.run"] = chosen.id
    st.selectbox(
        "Run",
        titles,
        format_func=titles.__getitem__,
        key="pick.run",
        on_change=lambda: st.session_state.update(run_id=st.session_state["pick.run"]),
    )
    return shown([chosen])[0]


def pick_many(label: str, key: str, chosen: Sequence[Entry], most: int, data_id: str | None = None) -> None:
    """A menu of several runs. A change lands, as a list of ids, in the session state under `key`."""
    options = {it.id: it for it in _options(chosen).values() if data_id in (None, it.data_id)}
    titles = _titles(options)
    st.session_state[f"pick.{key}"] = [it.id for it in chosen]
    st.multiselect(
        label,
        titles,
        format_func=titles.__getitem__,
        key=f"pick.{key}",
        max_selections=most,
        on_change=lambda: st.session_state.update({key: st.session_state[f"pick.{key}"]}),
    )
