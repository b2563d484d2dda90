"""Bring a table in, switch between tables, and ask for whatever cannot be detected."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from logreg_core.data.dataset import PositiveNeeded, TargetNeeded, classes_of
from logreg_core.data.options import DataOptions, ReadOptions
from logreg_core.data.read import read_table
from logreg_core.data.table import Table
from logreg_core.errors import InputError
from pages.parts import controls, datasets, jobs, text
from pages.parts.frame import store

MOST_CLASSES = 200


class Upload(NamedTuple):
    name: str
    contents: bytes
    options: ReadOptions
    problem: str = ""


def switch_to(data_id: str) -> None:
    st.session_state.update(data_id=data_id, run_id=None, upload=None, tried=None)
    jobs.stop("train")
    controls.reset("start", "budget")  # these only make sense for the table that they were chosen for


def choose(data_id: str, options: DataOptions) -> None:
    datasets.choose(data_id, options)
    st.session_state.run_id = None
    controls.reset("start")


def take(upload: Upload) -> str:
    """Read a file, save it, and make it the current data set."""
    with st.spinner("Reading the file…"):
        data_id = store().add_table(read_table(upload.contents, upload.options, upload.name), upload.contents)
    switch_to(data_id)
    return data_id


def _uploaded(key: str) -> None:
    if file := st.session_state[key]:
        st.session_state.upload = Upload(file.name, file.getvalue(), ReadOptions())
        st.session_state.uploads = st.session_state.get("uploads", 0) + 1  # a new key empties the uploader


def picker() -> str:
    """The menu of data sets with the uploader beside it. Returns the current data set's id."""
    upload: Upload | None = st.session_state.get("upload")
    if upload and not upload.problem:
        try:
            take(upload)
        except InputError as problem:  # it stays in the tab, to be tried with other options
            st.session_state.upload = upload._replace(problem=str(problem))
    data_id, titles = datasets.current_id(), datasets.titles()
    menu, uploader = st.columns(2, vertical_alignment="center")
    st.session_state["pick.data"] = data_id
    menu.selectbox(
        "Data set",
        titles,
        format_func=titles.__getitem__,
        key="pick.data",
        label_visibility="collapsed",
        on_change=lambda: switch_to(st.session_state["pick.data"]),
    )
    key = f"uploader.{st.session_state.get('uploads', 0)}"
    uploader.file_uploader(
        "Upload a table", key=key, label_visibility="collapsed", on_change=_uploaded, args=[key]
    )
    if failed := st.session_state.get("upload"):
        text.error(f"{failed.name}: {failed.problem}")
        with st.expander("Read it another way"):
            reading_controls(
                "retry",
                failed.options,
                (),
                lambda new: st.session_state.update(upload=Upload(failed.name, failed.contents, new)),
            )
        st.button("Dismiss", type="tertiary", on_click=lambda: st.session_state.update(upload=None))
    return data_id


def reading_controls(
    key: str, options: ReadOptions, sheets: tuple[str, ...], changed: Callable[[ReadOptions], Any]
) -> None:
    def change(name: str, value: Any) -> None:
        # What was detected for one sheet or separator says nothing about another.
        kept = ReadOptions(encoding=options.encoding) if name in ("sheet", "separator") else options
        try:
            changed(kept.but(**{name: value}))
        except InputError as problem:
            text.error(problem)

    with st.container(horizontal=True):
        if sheets:
            st.session_state[f"{key}.sheet"] = options.sheet if options.sheet in sheets else sheets[0]
            st.selectbox(
                "Sheet",
                sheets,
                key=f"{key}.sheet",
                on_change=lambda: change("sheet", st.session_state[f"{key}.sheet"]),
            )
        text_only = ("separator", "encoding") if sheets else ("sheet",) if key != "retry" else ()
        for name, declared in ReadOptions.options().items():
            if name not in ("names", *text_only) and not (sheets and name == "sheet"):
                controls.control(declared, f"{key}.{name}", getattr(options, name), partial(change, name))


def target_controls(
    data_id: str, table: Table, target: str | None, positive: str | None, first: tuple[str, ...] = ()
) -> None:
    """Menus for the target and its positive class. `first` are the likeliest targets."""

    def retarget() -> None:
        chosen, new = datasets.choices(data_id), st.session_state["pick.target"]
        choose(
            data_id,
            chosen.but(target=new, positive=None, features=[it for it in chosen.features if it != new]),
        )

    def reclass() -> None:
        choose(
            data_id, datasets.choices(data_id).but(target=target, positive=st.session_state["pick.positive"])
        )

    left, right = st.columns(2)
    declared, every = DataOptions.options(), classes_of(table.columns[target]) if target else ()
    classes = list(dict.fromkeys([*every[:MOST_CLASSES], *(it for it in every if it == positive)]))
    st.session_state.update(
        {"pick.target": target, "pick.positive": positive if positive in classes else None}
    )
    names = dict.fromkeys([*first, *table.columns])
    left.selectbox(
        "Target",
        names,
        None,
        key="pick.target",
        help=declared["target"].help,
        on_change=retarget,
        placeholder="The column to predict",
    )
    right.selectbox(
        "Positive class",
        classes,
        None,
        key="pick.positive",
        help=declared["positive"].help,
        on_change=reclass,
        disabled=not target,
    )


def ask(data_id: str, problem: InputError) -> None:
    """Say why a table cannot be trained on yet, with the menus that usually settle it."""
    table, chosen = datasets.table(data_id), datasets.choices(data_id)
    text.note(str(problem), "info" if isinstance(problem, TargetNeeded | PositiveNeeded) else "bad")
    target = problem.target if isinstance(problem, PositiveNeeded) else chosen.target
    first = problem.candidates if isinstance(problem, TargetNeeded) else ()
    target_controls(data_id, table, target, chosen.positive, first)
