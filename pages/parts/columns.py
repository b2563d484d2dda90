"""The Data page's editor: each column's name, whether it is a feature, and its kind."""

from typing import Any

import pandas as pd
import streamlit as st

from logreg_core.data.dataset import Dataset
from logreg_core.data.options import DataOptions, ReadOptions
from logreg_core.data.table import Table
from pages.parts import datasets, loading
from pages.parts.frame import store

NAME_LISTS = ("features", "exclude", "categorical", "numeric")


def reread(data_id: str, options: ReadOptions) -> None:
    """Read a data set's file another way. The earlier reading stays only if it has runs."""
    before, chosen = datasets.table(data_id), datasets.choices(data_id)
    new_id = loading.take(loading.Upload(before.name, datasets.file(data_id), options))
    if new_id in (None, data_id):
        return
    after = datasets.table(new_id)
    if options.names or list(after.columns) == list(before.columns):
        renamed = dict(zip(before.columns, after.columns, strict=False))
        lists = {name: [renamed[it] for it in getattr(chosen, name) if it in renamed] for name in NAME_LISTS}
        datasets.choose(new_id, chosen.but(target=renamed.get(chosen.target or ""), **lists))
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
                "Remark": remark or ("dates, as days" if column.kind == "date" else ""),
            }
        )
    return rows


def editor(data_id: str, table: Table, data: Dataset | None) -> None:
    chosen = datasets.choices(data_id)
    rows, key = _rows(table, data, chosen), f"columns.{st.session_state.get('edits', 0)}"

    def apply() -> None:
        edited = [row | st.session_state[key]["edited_rows"].get(place, {}) for place, row in enumerate(rows)]
        st.session_state.edits = st.session_state.get("edits", 0) + 1  # a new key starts the editor afresh
        names = [
            str(row["Name"] or "").strip() or old for row, old in zip(edited, table.columns, strict=True)
        ]
        if names != list(table.columns):
            reread(data_id, table.detected.but(names=names))
            return
        target = data.target if data else chosen.target
        used = [row for row in edited if row["Feature"] and row["Name"] != target]
        if not used:
            st.toast("Keep at least one feature.")
            return
        retyped = [row for row in edited if row in used or row not in rows]
        kinds = {
            kind: [row["Name"] for row in retyped if row["Kind"] == kind] for kind in ("category", "number")
        }
        features = [row["Name"] for row in used]
        datasets.choose(
            data_id,
            chosen.but(
                target=target, features=features, categorical=kinds["category"], numeric=kinds["number"]
            ),
        )
        st.session_state.run_id = None

    fixed = ["Missing", "Remark", *([] if datasets.has_file(data_id) else ["Name"])]
    kinds = st.column_config.SelectboxColumn(options=["number", "category"], required=True)
    st.data_editor(
        pd.DataFrame(rows),
        key=key,
        on_change=apply,
        hide_index=True,
        disabled=fixed,
        column_config={"Kind": kinds},
    )
    st.caption("Double-click a name or a kind to change it.")
