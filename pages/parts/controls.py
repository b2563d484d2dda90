"""Controls made from the declarations of the settings, and the form that holds their values between pages."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any

import streamlit as st

from logreg_core.analysis.comparison import phrase
from logreg_core.data.options import DataOptions
from logreg_core.descent.settings import DEFAULT_THRESHOLDS, OPTIMIZERS, SCHEDULES, Settings
from logreg_core.errors import InputError
from logreg_core.options import Option
from pages.parts import text
from pages.parts.datasets import SHAPE, shape_of

DECLARED = Settings.options() | {name: DataOptions.options()[name] for name in SHAPE}
FOLDED = {
    "Optimiser and schedule": ("optimizer", "momentum", "square_decay", "epsilon", "schedule", "half_life"),
    "Penalty, terms and holdout": ("l2", "degree", "holdout", "split_seed"),
    "Start and stopping": ("start", "check", "patience", "budget"),
}
EQUATIONS = {"optimizer": OPTIMIZERS, "schedule": SCHEDULES}
VARIANTS = {"Batch": None, "Stochastic": 1, "Mini-batch": 16}


def control(
    declared: Option, key: str, value: Any, changed: Callable[[Any], None], shown_as: Any = None
) -> None:
    """One setting's widget. `changed` gets the valid value, or else what was typed, to be refused later."""

    def report() -> None:
        typed = st.session_state[key]
        with suppress(InputError):
            typed = declared.clean(typed if str(typed).strip() else declared.default)
        changed(typed)

    common: dict[str, Any] = {"key": key, "help": declared.help, "on_change": report}
    st.session_state[key] = (
        declared.show(shown_as if value is None else value) if not isinstance(value, str) else value
    )
    if declared.choices:
        labels = ({declared.none_word: "Auto"} if declared.none_word else {}) | dict(declared.choices)
        st.selectbox(declared.label, labels, format_func=labels.__getitem__, **common)
    else:
        st.text_input(declared.label, **common)  # a number box can show neither "auto" nor 1e-6


def form() -> dict[str, Any]:
    """The Train page's settings. A new tab starts from those in its address."""
    if "form" not in st.session_state:
        values = {name: declared.default for name, declared in DECLARED.items()}
        for name in DECLARED.keys() & st.query_params.keys():
            with suppress(InputError):
                values[name] = DECLARED[name].clean(st.query_params[name])
        st.session_state.form = values
    found: dict[str, Any] = st.session_state.form
    return found


def _in_use() -> dict[str, Any]:
    values = SimpleNamespace(**form())
    return {name: value for name, value in vars(values).items() if DECLARED[name].applies(values)}


def settings() -> Settings:
    return Settings.pick(_in_use())


def shape() -> dict[str, Any]:
    return shape_of(DataOptions.pick(_in_use()))


def link() -> dict[str, str]:
    changed = {name: value for name, value in _in_use().items() if value != DECLARED[name].default}
    return {
        name: value if isinstance(value, str) else DECLARED[name].show(value)
        for name, value in changed.items()
    }


def fill(chosen: Settings, shape: dict[str, Any]) -> None:
    form().update(chosen.to_dict() | shape)


def reset(*names: str) -> None:
    form().update({name: DECLARED[name].default for name in names})


def _set(name: str, value: Any) -> None:
    form()[name] = value
    if name == "stop":
        reset("threshold")  # a count of updates is no use as a gradient norm
    if name in ("degree", "scale"):
        reset("start")  # it was a point among other terms


def _show(*names: str) -> None:
    for name in filter(_in_use().__contains__, names):
        default = DEFAULT_THRESHOLDS[form()["stop"]] if name == "threshold" else None
        control(DECLARED[name], f"set.{name}", form()[name], partial(_set, name), default)
        if name in EQUATIONS and form()[name]:
            st.latex(rf"\small\begin{{gathered}} {EQUATIONS[name][form()[name]].equation} \end{{gathered}}")


def _variant() -> None:
    size = form()["batch_size"]
    st.session_state["set.variant"] = "Batch" if size is None else "Stochastic" if size == 1 else "Mini-batch"
    st.segmented_control(
        "Variant",
        VARIANTS,
        key="set.variant",
        required=True,
        help=DECLARED["batch_size"].help,
        width="stretch",
        on_change=lambda: _set("batch_size", VARIANTS[st.session_state["set.variant"]]),
    )
    if size is not None:
        for column, name in zip(st.columns(2), ("batch_size", "seed"), strict=True):
            with column:
                _show(name)


def panel(rate_hint: Callable[[], str]) -> None:
    """The few settings that everyone needs, then the rest, folded away."""
    _variant()
    _show("learning_rate")
    st.caption(rate_hint())
    _show("stop", "threshold", "scale")
    for title, names in FOLDED.items():
        fold = st.expander(title, key=f"fold.{title}", on_change="rerun")
        if fold.open:  # drawn only while open, which keeps every other click quick
            with fold:
                _show(*names)
        else:
            text.say(
                ", ".join(phrase(name, value) for name, value in link().items() if name in names), quiet=True
            )
