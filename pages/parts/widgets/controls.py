"""Controls made from the declarations of the settings."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from logreg_core.options import Option
from pages.parts.state import session
from pages.parts.state.tab import DECLARED


def control(declared: Option, key: str, value: Any, changed: Callable[[Any], object], **look: Any) -> None:
    """One setting's widget. `changed` gets the new value if it is valid; if not, the page says why."""
    bound = session.widget(
        key,
        declared.show(value),
        lambda typed: changed(declared.clean(typed if typed.strip() else declared.default)),
    )
    look = {"help": declared.help or None} | bound | look
    if declared.choices:
        labels = ({declared.none_word: "Auto"} if declared.none_word else {}) | dict(declared.choices)
        st.selectbox(declared.label, labels, format_func=labels.__getitem__, **look)
    else:
        st.text_input(declared.label, **look)  # a number box can show neither "auto" nor 1e-6


def setting(name: str, place: str = "set", **look: Any) -> None:
    """The control of one of the tab's settings or data options."""
    control(
        DECLARED[name],
        f"{place}.{name}",
        session.tab().value(name),
        lambda new: session.change(**{name: new}),
        **look,
    )


def of_view(kind: type[session.View], name: str, **look: Any) -> None:
    declared = kind.options()[name]
    if session.is_switch(declared):
        st.toggle(declared.label, help=declared.help or None, **session.bind(kind, name) | look)
    else:
        value, key = getattr(session.view(kind), name), f"view.{kind.prefix}{name}"
        control(declared, key, value, lambda new: session.change_view(kind, **{name: new}), **look)


def pair(
    key: str, labels: Mapping[Any, str], chosen: Sequence[Any], choose: Callable[[Any, Any], object]
) -> None:
    """Menus for a chart's two axes. Choosing the other's swaps them."""
    x, y = chosen
    across = session.widget(f"{key}across", x, lambda new: choose(new, x if new == y else y))
    up = session.widget(f"{key}up", y, lambda new: choose(y if new == x else x, new))
    for label, bound in (("Across", across), ("Up", up)):
        st.selectbox(label, labels, format_func=labels.__getitem__, **bound)
