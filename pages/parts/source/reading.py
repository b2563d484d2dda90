"""Take a file in as a data set, or hold it back with the reason, and overrule how a file is read."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from logreg_core.data.messages import Question
from logreg_core.data.options import ReadOptions
from logreg_core.data.read import read_table
from logreg_core.data.table import Table
from logreg_core.errors import InputError
from logreg_core.store.store import data_id_of
from pages.parts.state import datasets, session
from pages.parts.state.saved import store
from pages.parts.widgets import controls, text
from pages.parts.work import jobs

DECLARED = ReadOptions.options()
REFUSED = "refused upload"  # its bytes cannot go into the address
Changed = Callable[[str, Any], object]


class Upload(NamedTuple):
    name: str
    contents: bytes
    options: ReadOptions = ReadOptions()
    from_file: bool = True  # if not, a script cannot read it again, and has to hold it
    problem: InputError | None = None
    table: Table | None = None  # if it could be read, but not trained on


def files(label: str, key: str, **look: Any) -> tuple[str, bytes] | None:
    """An uploader that gives each file once. After acting on one, rerun the page, which empties it."""
    turn = st.session_state.get(f"{key}.turn", 0)
    if file := st.file_uploader(label, key=f"{key}.{turn}", **look):
        st.session_state[f"{key}.turn"] = turn + 1
        return file.name, file.getvalue()
    return None


def take(upload: Upload) -> None:
    """Make the file the tab's data set. If it is refused, it waits in the tab, and the data set stays."""
    table = None
    try:
        with st.spinner("Reading the file…"):
            table = read_table(upload.contents, upload.options, upload.name)
            table = replace(table, from_file=upload.from_file)
            if not datasets.exists(data_id_of(table)):
                store().dataset(table, datasets.default_choices(""))
    except InputError as problem:
        # A question about the columns is asked once the table is there to answer it from.
        answerable = isinstance(problem, Question) and (problem.answers or problem.setting not in DECLARED)
        if table is None or not answerable:
            st.session_state[REFUSED] = upload._replace(problem=problem.with_traceback(None), table=table)
            return
    _accept(table, upload.contents)


def _accept(table: Table, contents: bytes) -> None:
    tab, is_new = session.tab(), not datasets.exists(data_id_of(table))
    data_id, before = store().add_table(table, contents), datasets.table(tab.data_id)
    # Another reading, or a newer copy, of the tab's file keeps the columns that were chosen for it.
    again = is_new and (before.name, *before.columns) == (table.name, *table.columns)
    switch_to(data_id)
    if again:
        options = tab.options
        with suppress(InputError):  # a target that was guessed is not guessed again
            options = options.but(target=tab.dataset().target)
        session.choose_columns(options)


def switch_to(data_id: str) -> None:
    dismiss()
    jobs.stop("train")
    session.use_data(data_id)


def dismiss() -> None:
    st.session_state.pop(REFUSED, None)


def _with(options: ReadOptions, name: str, value: Any) -> ReadOptions:
    # What was said of one sheet or separator, or of one header's names, does not hold for another.
    if name in ("sheet", "separator"):
        options = ReadOptions(encoding=options.encoding)
    return options.but(**{name: value} | ({"names": ()} if name in ("header_row", "encoding") else {}))


def given_options(table: Table) -> ReadOptions:
    """How the user asked for it to be read, with its present column names."""
    return ReadOptions.pick({name: getattr(table.detected, name) for name in (*table.given, "names")})


def reread(name: str, value: Any) -> None:
    """Read the file of the tab's data set with one option changed."""
    data_id = session.tab().data_id
    table = datasets.table(data_id)
    given = given_options(table)
    take(Upload(table.name, datasets.file(data_id), _with(given, name, value), table.from_file))


def option_control(
    key: str, name: str, options: ReadOptions, changed: Changed, candidates: Sequence[str] = (), **look: Any
) -> None:
    declared, value = DECLARED[name], getattr(options, name)
    if candidates and not declared.choices:
        shown = declared.show(value)
        bound = session.widget(
            f"{key}.{name}", shown if shown in candidates else None, partial(changed, name)
        )
        st.selectbox(
            declared.label,
            candidates,
            0 if shown in candidates else None,
            help=declared.help,
            **bound,
            **look,
        )
    else:
        blank = {} if declared.choices else {"placeholder": "Detect"}
        controls.control(declared, f"{key}.{name}", value, partial(changed, name), **look | blank)


def every_control(key: str, options: ReadOptions, table: Table | None, changed: Changed) -> None:
    """The options that the table's format has; without a table, all of them."""
    sheets = table.sheets if table else ()
    with st.container(horizontal=True):
        for name in table.settings if table else (declared for declared in DECLARED if declared != "names"):
            option_control(key, name, options, changed, sheets if name == "sheet" else (), width=150)


def decoded_words(key: str, table: Table, changed: Changed) -> None:
    """No guess at an encoding is safe, so the reader of the language gets to see what came of it."""
    if table.decoded:
        with st.container(horizontal=True, vertical_alignment="center"):
            look: dict[str, Any] = {"width": 110, "label_visibility": "collapsed"}
            option_control(f"{key}.words", "encoding", table.detected, changed, **look)
            words = ", ".join(f"“{word}”" for word in table.decoded)
            text.say(
                f"In this encoding the file reads {words}. If that is garbled, type another.", quiet=True
            )


def refusal() -> None:
    """The file that is being held back, with its reason and the controls that may settle it."""
    upload: Upload | None = st.session_state.get(REFUSED)
    if upload is None:
        return
    problem, table = upload.problem, upload.table

    def changed(name: str, value: Any) -> None:
        take(upload._replace(options=_with(upload.options, name, value)))

    asked = problem if isinstance(problem, Question) and problem.setting in DECLARED else None
    with st.container(border=True):
        text.note(f"{upload.name}: {problem}", "info" if asked else "bad")
        if table:
            decoded_words("retry", table, changed)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if asked:
                option_control("asked", asked.setting, upload.options, changed, asked.candidates, width=260)
            with st.popover("Read it another way"):
                every_control("retry", upload.options, table, changed)
            if table:
                about = "Keep the table as it was read, and choose its target and features yourself."
                st.button("Open it anyway", help=about, on_click=_accept, args=[table, upload.contents])
            st.button("Dismiss", type="tertiary", on_click=dismiss)
