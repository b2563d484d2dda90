"""The Data page's editor: each column's name, whether it is a feature, and its kind."""

from typing import Any

import pandas as pd
import streamlit as st

from logreg_core.data.dataset import Dataset
from logreg_core.data.options import DataOptions, ReadOptions
from logreg_core.data.table import Table
from logreg_core.errors import InputError
from pages.parts import datasets, loading, text
from pages.parts.frame import store

AS_DAYS = "dates, as days"
NAME_LISTS = ("features", "exclude", "categorical", "numeric")


def reread(data_id: str, options: ReadOptions) -> None:
    """Read a data set's file another way. The earlier reading goes, unless it has runs or edits to lose."""
    before, chosen = datasets.table(data_id), datasets.choices(data_id)
    new_id = loading.take(loading.Upload(before.name, datasets.file(data_id), options))
    if new_id == data_id:
        return
    after = datasets.table(new_id)
    same_columns = bool(options.names) or list(after.columns) == list(before.columns)
    if same_columns:
        renamed = dict(zip(before.columns, after.columns, strict=True))
        lists = {name: [renamed[it] for it in getattr(chosen, name) if it in renamed] for name in NAME_LISTS}
        datasets.choose(new_id, chosen.but(target=renamed.get(chosen.target or ""), **lists))
    if same_columns or not (before.detected.names or chosen.changed()):
        store().delete_if_unused(data_id)


def _rows(table: Table, data: Dataset | None, chosen: DataOptions) -> list[dict[str, Any]]:
    options = data.options if data else chosen
    rows = []
    for name, column in table.columns.items():
        category = name in options.categorical or (column.kind == "category" and name not in options.numeric)
        remark = "the target" if name == options.target else data.left_out.get(name, "") if data else ""
        rows.append(
            {
                "Name": name,
                "Feature": name in options.features,
                "Kind": "category" if category else "number",
                "Missing": column.missing,
                "Remark": remark or (AS_DAYS if column.kind == "date" else ""),
            }
        )
    return rows


def _apply(data_id: str, table: Table, data: Dataset | None, edited: pd.DataFrame) -> None:
    chosen = datasets.choices(data_id)
    target = data.target if data else chosen.target
    rows = edited.set_axis(list(table.columns))
    names = [
        new.strip() if isinstance(new, str) and new.strip() else old for old, new in rows["Name"].items()
    ]
    rows = rows[rows.index != target]
    if data and not rows["Feature"].any():
        raise InputError("No feature is left to learn from; tick at least one.")
    if rows["Feature"].any():
        # A column that the lab left out by itself stays unnamed, and so keeps its note.
        rows = rows[rows["Feature"] | rows["Remark"].isin(["", "excluded", "not chosen", AS_DAYS])]
        lists = {
            "exclude": ~rows["Feature"],
            "categorical": rows["Kind"] == "category",
            "numeric": rows["Kind"] == "number",
        }
        loading.choose(
            data_id,
            chosen.but(target=target, features=(), **{name: rows.index[it] for name, it in lists.items()}),
        )
    if names != list(table.columns):
        reread(data_id, table.detected.but(names=names))


def editor(data_id: str, table: Table, data: Dataset | None) -> None:
    chosen = datasets.choices(data_id)
    config = {
        "Name": st.column_config.TextColumn(width="large" if max(map(len, table.columns)) > 25 else None),
        "Kind": st.column_config.SelectboxColumn(options=["number", "category"], required=True),
    }
    with st.form("columns", border=False):
        st.markdown("**Columns.** Tick the features. Double-click a name or a kind to change it.")
        edited = st.data_editor(
            pd.DataFrame(_rows(table, data, chosen)),
            key=f"columns.{data_id}.{hash(chosen)}",
            hide_index=True,
            disabled=["Missing", "Remark", *([] if datasets.has_file(data_id) else ["Name"])],
            column_config=config,
        )
        submitted = st.form_submit_button("Apply changes")
    if submitted:
        try:
            _apply(data_id, table, data, edited)
        except InputError as problem:
            text.error(problem)
        else:
            st.rerun()
