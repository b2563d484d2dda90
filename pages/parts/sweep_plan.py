"""The controls that plan a sweep. What is typed here is checked when the sweep starts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from logreg_core.analysis.comparison import DECLARED, label_of
from logreg_core.descent.settings import OPTIMIZERS
from pages.parts.charts import KEPT, gap_control

TYPED = {"batch_size": "1, 4, 16, full", "l2": "0, 0.01, 0.1, 1, 10, 100", "degree": "1, 2, 3, 4, 6"}
VARIED = ["learning_rate", "batch_size", "optimizer", "l2", "degree"]
A_RATE = replace(DECLARED["learning_rate"], none_word=None)


class Plan(NamedTuple):
    vary: dict[str, Iterable[Any]]
    seeds: int
    epochs: int | None  # the work that each run may do; None leaves that to the Train page's stop policy
    within: float


def _log_grid(ends: list[str], count: int) -> Iterator[float]:
    low, high = sorted(map(A_RATE.clean, ends))
    yield from (float(f"{rate:.3g}") for rate in np.geomspace(low, high, count))


def _values(name: str, raw: bool) -> Iterable[Any]:
    key = f"sweep.{name}"
    if name == "optimizer":
        return st.multiselect(
            "Optimisers", OPTIMIZERS, list(OPTIMIZERS), lambda it: OPTIMIZERS[it].label, key=key, **KEPT
        )
    if name in TYPED:
        typed = st.text_input("Values, with commas between", TYPED[name], key=key, **KEPT)
        return [value for value in typed.split(",") if value.strip()]
    low, high, steps = st.columns(3)
    ends = [
        low.text_input("From", "1e-6" if raw else "0.01", key=f"{key}.low.{raw}", **KEPT),
        high.text_input("To", "0.01" if raw else "100", key=f"{key}.high.{raw}", **KEPT),
    ]
    return _log_grid(ends, steps.number_input("Steps", 2, 200, 9, key=f"{key}.steps", **KEPT))


def plan(raw: bool) -> Plan:
    first = st.selectbox("Vary", VARIED, format_func=label_of, key="sweep.first", **KEPT)
    vary = {first: _values(first, raw)}
    others = ["", *(name for name in VARIED if name != first)]
    if second := st.selectbox(
        "And vary",
        others,
        format_func=lambda it: label_of(it) if it else "Nothing else",
        key="sweep.second",
        **KEPT,
    ):
        vary[second] = _values(second, raw)
    left, right = st.columns(2)
    seeds = left.number_input(
        "Seeds", 1, 50, 1, key="sweep.seeds", help="Repeat each run with this many shuffles.", **KEPT
    )
    epochs = right.number_input(
        "Epochs",
        0,
        10**7,
        500,
        key="sweep.epochs",
        **KEPT,
        help="The budget of each run, unless it stops on iterations. With 0, the Train page's budget holds.",
    )
    return Plan(vary, seeds, epochs or None, gap_control("sweep.within"))
