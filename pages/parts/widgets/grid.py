"""A table whose cells can be ticked, typed in and pressed.

Streamlit's own editor reports changes by position and keeps them apart from the data, so they go astray when
another tab adds a row. This one reports the row's id, and always shows what the page gives it.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import streamlit as st

from logreg_core.errors import InputError
from pages.parts.state import session

_HERE = Path(__file__).parent
_mount = st.components.v2.component(
    "grid",
    js=(_HERE / "grid.js").read_text(encoding="utf-8"),
    css=(_HERE / "grid.css").read_text(encoding="utf-8"),
)


class Cell(NamedTuple):
    value: str | bool = ""
    kind: Literal["text", "badge", "tick", "star", "edit", "menu", "button"] = "text"
    order: float | None = None  # what it is sorted by, if not its text
    below: str = ""  # a quiet second line
    colour: str = ""  # of a badge, or of a dot before the text
    label: str = ""  # what a control is called
    hint: str = ""  # stands in for an empty edit; the tooltip of anything else
    options: tuple[str, ...] = ()
    locked: bool = False


class Column(NamedTuple):
    key: str
    title: str = ""  # without any titles, the table has no head
    align: Literal["left", "right", "fill"] = "left"
    help: str = ""


Row = Mapping[str, Cell]
Edited = Callable[[str, str, Any], object]  # the row's id, the column's key and the new value


def _sent(cell: Cell) -> dict[str, Any]:
    given = {name: value for name, value in cell._asdict().items() if value != Cell._field_defaults[name]}
    if cell.order is not None and not math.isfinite(cell.order):
        given["order"] = None  # JSON has no such numbers; they sort last
    return given


def draw(
    key: str,
    columns: Sequence[Column],
    rows: Mapping[str, Row],
    edited: Edited | None = None,
    height: str = "none",
) -> str | None:
    """Returns the id of the row whose button has just been pressed. `height` is the most, in CSS's units.

    A row's id must name the thing, never its place: the rows may have changed since the user saw them.
    """
    key, done = f"grid.{key}", f"grid.{key}.done"

    def deliver(edits: Sequence[Mapping[str, Any]]) -> bool:
        """The browser sends each edit until it is told that it has arrived, so quick clicks lose none."""
        new = [sent for sent in edits if sent["number"] > st.session_state.get(done, 0)]
        for edit in new:
            try:
                if edited:
                    edited(edit["row"], edit["column"], edit["value"])
            except InputError as problem:
                session.complain(problem)
            st.session_state[done] = edit["number"]  # last, since the next click can cut this run short
        return bool(new)

    def called_back() -> None:
        deliver(st.session_state.get(key, {}).get("edits") or [])  # it is gone if the page has changed

    data = {
        "columns": [column._asdict() for column in columns],
        "rows": [
            [name, [_sent(row.get(column.key, Cell())) for column in columns]] for name, row in rows.items()
        ],
        "height": height,
        "done": st.session_state.get(done, 0),
    }
    result = _mount(key=key, data=data, on_edits_change=called_back, on_pressed_change=lambda: None)
    if result["edits"] and deliver(result["edits"]):  # after a restart, there was no callback to call yet
        st.rerun()
    return result["pressed"] if result["pressed"] in rows else None
