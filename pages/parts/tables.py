"""The tables of results that several pages show."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from logreg_core.analysis.comparison import compare, differing, label_of, value_label
from logreg_core.analysis.metrics import coefficient_table
from logreg_core.analysis.verdict import TITLES
from logreg_core.descent.run import Run
from logreg_core.figures.style import Shown

OUTCOMES = {  # title and format
    "cost": ("Cost", "%.6f"),
    "gap": ("Gap", "%.1e"),
    "accuracy": ("Accuracy", "percent"),
    "holdout_cost": ("Holdout cost", "%.4f"),
    "holdout_accuracy": ("Holdout accuracy", "percent"),
    "updates": ("Updates", "localized"),
    "rows_visited": ("Rows visited", "localized"),
    "seconds": ("Seconds", "%.3g"),
    "updates_to_gap": ("Updates to gap", "localized"),
    "epochs_to_gap": ("Epochs to gap", "%.1f"),
}


def numbers(frame: pd.DataFrame, **more: Any) -> None:
    """A table whose numbers show six digits, however large or small they are."""
    formats = {
        str(name): st.column_config.NumberColumn(format="%.6g") for name in frame.select_dtypes("float")
    }
    st.dataframe(frame, hide_index=True, column_config=formats, placeholder="–", **more)


def coefficients(run: Run, odds: bool) -> None:
    frame = pd.DataFrame(coefficient_table(run))
    numbers((frame if odds else frame.iloc[:, :4]).dropna(axis="columns", how="all"))


def outcomes(frame: pd.DataFrame, settings: Sequence[str], **more: Any) -> Any:
    config: dict[str, Any] = {
        name: st.column_config.NumberColumn(it[0], format=it[1]) for name, it in OUTCOMES.items()
    }
    config |= {name: label_of(name) for name in settings} | {"verdict": "Verdict", "stop_reason": None}
    config["run"] = st.column_config.TextColumn("Run", pinned=True)
    frame = frame.assign(
        verdict=frame["verdict"].map(TITLES),
        **{name: frame[name].map(partial(value_label, name)) for name in settings},
    )
    return st.dataframe(frame, hide_index=True, column_config=config, placeholder="never", **more)


def comparison(shown: Sequence[Shown], within: float) -> pd.DataFrame:
    runs = [it.run for it in shown]
    frame = compare(runs, within, [it.name for it in shown])
    outcomes(frame, differing(runs), height="content")
    return frame
