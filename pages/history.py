"""History: name, star, open and delete saved work, and import someone else's."""

from datetime import datetime

import pandas as pd
import streamlit as st

from logreg_core.analysis.verdict import TITLES
from logreg_core.errors import InputError
from logreg_core.store.database import Entry
from logreg_core.store.experiment import import_experiment
from pages.parts import datasets, frame, runs, text, training


def importer() -> None:
    key = f"import.{st.session_state.get('imports', 0)}"
    file = st.file_uploader("Import an experiment file, as exported on the Compare page", key=key)
    if file is None:
        return
    st.session_state.imports = st.session_state.get("imports", 0) + 1  # a new key empties the uploader
    try:
        ids = [frame.store().save(*imported) for imported in import_experiment(file.getvalue())]
    except InputError as problem:
        text.error(problem)
    else:
        frame.go_to("compare", runs=",".join(ids))


def listing(entries: list[Entry]) -> list[Entry]:
    """The table of entries. Returns the ticked ones."""
    titles, key = datasets.titles(), f"history.{hash(tuple(it.id for it in entries))}"
    rows = [
        {
            "Pick": False,
            "Star": bool(it.starred),
            "No.": runs.number(it),
            "Name": it.name,
            "Settings": it.summary,
            "Data": titles.get(it.data_id),
            "Verdict": TITLES.get(it.verdict),
            "Cost": it.cost,
            "Saved": datetime.fromtimestamp(it.created).strftime("%Y-%m-%d %H:%M"),
        }
        for it in entries
    ]

    def relabel() -> None:
        for place, change in st.session_state[key]["edited_rows"].items():
            if change.keys() & {"Name", "Star"}:
                row = rows[place] | change
                frame.store().label(entries[place].id, (row["Name"] or "").strip(), row["Star"])

    config = {
        "Cost": st.column_config.NumberColumn(format="%.6f"),
        "Name": st.column_config.TextColumn(max_chars=80, width="medium"),
    }
    edited = st.data_editor(
        pd.DataFrame(rows),
        key=key,
        on_change=relabel,
        hide_index=True,
        column_config=config,
        placeholder="",
        disabled=["No.", "Settings", "Data", "Verdict", "Cost", "Saved"],
        height=min(500, 36 + 33 * len(rows)),
    )
    return [entry for entry, picked in zip(entries, edited["Pick"], strict=True) if picked]


def delete(entries: list[Entry]) -> None:
    for entry in entries:
        frame.store().delete(entry.id)


def actions(picked: list[Entry]) -> None:
    run_ids = [it.id for it in picked if it.kind == "run"]
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Compare", disabled=not 2 <= len(run_ids) <= 20):
            frame.go_to("compare", runs=",".join(run_ids))
        if st.button("Open", disabled=len(picked) != 1):
            if picked[0].kind == "sweep":
                frame.go_to("sweep", sweep=picked[0].id)
            training.open_in_train(picked[0])
        with st.popover("Delete", disabled=not picked, key=f"delete.{len(picked)}"):
            st.button(f"Delete {len(picked)} for good", type="primary", on_click=delete, args=[picked])
        st.caption("Tick rows to act on them. Double-click a name to change it.")


def page() -> None:
    store = frame.store()
    with st.container(horizontal=True, vertical_alignment="center"):
        text.say(
            f"Runs, sweeps and data sets are kept on this computer, in {store.path}. "
            "Data sets are deleted on the Data page.",
            quiet=True,
        )
        starred = st.toggle("Starred only")
    if entries := store.entries(starred=True) if starred else store.entries():
        actions(listing(entries))
    else:
        text.note(
            "Nothing is starred yet."
            if starred
            else "Nothing is saved yet. Every run that you train appears here."
        )
    importer()


frame.run("History", page)
