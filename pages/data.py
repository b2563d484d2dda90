"""Data: what was read, and what the model learns from."""

import streamlit as st

from logreg_core.analysis.slices import drawn_rows
from logreg_core.data.dataset import Dataset
from logreg_core.data.options import ReadOptions
from logreg_core.data.samples import SAMPLES
from logreg_core.errors import InputError
from logreg_core.figures.features import features_figure
from pages.parts import charts, columns, datasets, frame, jobs, loading, text

PREVIEW_ROWS, PICTURES = 100, 12


def paste() -> None:
    def use() -> None:
        contents = st.session_state.pasted.encode(errors="replace")
        st.session_state.upload = loading.Upload("pasted table.txt", contents, ReadOptions(encoding="utf-8"))

    with st.popover("Paste a table"), st.form("paste", clear_on_submit=True, border=False, width=420):
        st.text_area("Cells copied from a spreadsheet, or delimited text", key="pasted", height=200)
        st.form_submit_button("Use this table", on_click=use, type="primary")


def erase(data_id: str) -> None:
    known = frame.store().data_sets()
    if data_id in known:
        # First, or a run that ends later would save the data set again.
        jobs.end_all([it.id for it in known.values() if it.file_id == known[data_id].file_id])
        frame.store().delete_data_set(data_id)
    loading.switch_to(datasets.sample_id("exams"))


def delete(data_id: str) -> None:
    with st.popover("Delete this data set", key=f"delete.{data_id}"):
        st.write("This erases the file, each way that it was read, and all their runs and sweeps.")
        st.button("Delete for good", type="primary", on_click=erase, args=[data_id])


def summary(data_id: str, data: Dataset) -> None:
    loading.target_controls(data_id, data.table, data.target, data.positive)
    rows, positives = len(data.y), int(data.y.sum())
    text.figures(
        {
            "Rows": f"{rows:,}",
            "Features": f"{len(data.options.features):,}",
            f"Positive: {data.positive}": f"{positives:,} ({positives / rows:.0%})",
            f"Negative: {data.negative}": f"{rows - positives:,} ({1 - positives / rows:.0%})",
        }
    )
    text.say(
        "\n".join(f"• {note}" for note in data.notes) or "Nothing was dropped, filled or guessed.", quiet=True
    )


def pictures(data: Dataset) -> None:
    names = data.options.features
    with charts.heading("Each feature, by class"):
        first = 0
        if len(names) > PICTURES:
            first = st.selectbox(
                "Features",
                range(0, len(names), PICTURES),
                label_visibility="collapsed",
                width=200,
                format_func=lambda it: f"Features {it + 1} to {min(it + PICTURES, len(names))}",
            )
    charts.draw(features_figure(data, names[first : first + PICTURES]), "features")
    text.say(drawn_rows(data).note, quiet=True)


def page() -> None:
    if again := st.session_state.pop("reread", None):
        try:
            columns.reread(*again)
        except InputError as problem:
            text.error(problem)
    data_id = loading.picker()
    table, data = datasets.table(data_id), None
    with st.container(horizontal=True, vertical_alignment="center"):
        sample = datasets.samples().get(data_id)
        text.say(
            SAMPLES[sample[0]].description if sample else f"Kept on this computer, in {frame.store().path}",
            quiet=True,
        )
        paste()
        if datasets.choices(data_id) != (original := datasets.default_choices(data_id)):
            st.button("Reset the choices", on_click=loading.choose, args=[data_id, original])
        if not sample:
            delete(data_id)

    left, right = st.columns([2, 3], gap="large")
    with left:
        try:
            data = datasets.dataset(data_id)
            summary(data_id, data)
        except InputError as problem:
            loading.ask(data_id, problem)
    with right:
        columns.editor(data_id, table, data)
    st.markdown(f"**The table**, as it was read ({min(table.rows, PREVIEW_ROWS):,} of {table.rows:,} rows)")
    if datasets.has_file(data_id):
        loading.reading_controls(
            "read", table.detected, table.sheets, lambda new: st.session_state.update(reread=(data_id, new))
        )
    st.dataframe(table.to_frame(PREVIEW_ROWS).iloc[:, :300], hide_index=True, height=250, placeholder="")
    if data:
        pictures(data)


frame.run("Data", page)
