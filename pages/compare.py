"""Compare: chosen runs side by side."""

import streamlit as st

from logreg_core.analysis.comparison import why_unlike
from pages.parts import charts, comparing, datasets, frame, runs, tables, text

MOST_RUNS = 20


def page() -> frame.Link:
    # Arriving here drops an earlier choice, unless the address carries one.
    linked = st.query_params.get("runs")
    ids = st.session_state.pop("compared", linked.split(",") if linked else None)
    chosen = (
        runs.latest_together()
        if ids is None
        else list(filter(None, map(runs.entry, list(dict.fromkeys(ids))[:MOST_RUNS])))
    )
    runs.pick_many("Runs to compare (older ones are on the History page)", "compared", chosen, MOST_RUNS)
    link = {"runs": ",".join(it.id for it in chosen) or "none"}
    if len(chosen) < 2:
        text.note(
            "Choose two or more runs above. To make another, change a setting on the Train page and press Train."
        )
    if not chosen:
        return link

    shown, titles = runs.shown(chosen), datasets.titles()
    if unlike := why_unlike([it.run for it in shown]):
        text.note(unlike, "caution")
    with st.container(horizontal=True, vertical_alignment="center"):
        text.say("Data: " + ", ".join(dict.fromkeys(titles[it.data_id] for it in chosen)))
        st.caption("“To gap” counts the work needed to get", width="content")
        within = charts.gap_control("within", label_visibility="collapsed", width=250)
    table = tables.comparison(shown, within)
    comparing.plots(shown, "compare")
    st.subheader("Take it with you", anchor=False)
    comparing.downloads(shown, chosen, table, within)
    comparing.one_run(shown, chosen)
    return link


frame.run("Compare", page)
