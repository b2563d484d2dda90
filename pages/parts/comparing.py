"""Several runs side by side: their curves, their boundaries and their downloads."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from logreg_core.export.report import report_of
from logreg_core.export.script import script, script_with_data
from logreg_core.export.tables import history_frame, to_csv
from logreg_core.figures.boundary import boundary_figure, caption
from logreg_core.figures.curves import CurveView, cost_figure, natural_view
from logreg_core.figures.panels import common_features, panels_figure, shared_view
from logreg_core.figures.style import Shown
from logreg_core.store.database import Entry
from logreg_core.store.experiment import export_experiment
from pages.parts import charts, text, training


def plots(shown: Sequence[Shown], key: str, view: CurveView | None = None, panels: bool = True) -> None:
    """Without a `view`, the user chooses one."""
    together, _ = shared_view(shown)
    left, right = st.container(key="wide-pair").columns(2, gap="medium")
    with left:
        with charts.heading("Cost curves"):
            view = view or charts.curve_controls(key, natural_view([it.run for it in shown]), smoothing=True)
        charts.draw(cost_figure(shown, view), f"{key}.cost")
    with right:
        with charts.heading("Decision boundaries"):
            axes = charts.axes_controls(together[0].run, key, common_features(together), score_first=False)
        # Each run has its own score, so views along it cannot be overlaid.
        charts.draw(
            boundary_figure(together, axes) if axes else panels_figure(together, axes, 2), f"{key}.boundary"
        )
        apart = "Runs on other data or with another target are not drawn. " * (len(together) < len(shown))
        text.say(apart + caption(together[0].run.data, axes), quiet=True)
    if panels and axes and len(together) > 1:
        fold = st.expander("Boundaries side by side", key=f"{key}.fold", on_change="rerun")
        if fold.open:
            with fold:
                charts.draw(panels_figure(together, axes), f"{key}.panels")


def downloads(shown: Sequence[Shown], entries: Sequence[Entry], table: pd.DataFrame, within: float) -> None:
    runs, names = [it.run for it in shown], [it.name for it in entries]
    with st.container(horizontal=True):
        st.download_button(
            "Report (HTML)", lambda: report_of(shown, within), "logreg-report.html", on_click="ignore"
        )
        st.download_button("Table (CSV)", lambda: to_csv(table), "comparison.csv", on_click="ignore")
        st.download_button(
            "Experiment file",
            lambda: export_experiment(runs, names),
            "experiment.logreg.zip",
            on_click="ignore",
            help="These runs with their data. Another installation can import it on its History page.",
        )


def one_run(shown: Sequence[Shown], entries: Sequence[Entry]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        place = st.selectbox("One run", range(len(shown)), format_func=lambda it: shown[it].name, width=380)
        run, entry = shown[place].run, entries[place]
        if st.button("Open in Train", help="Load this run and its settings."):
            training.open_in_train(entry)
        st.download_button(
            "History (CSV)", lambda: to_csv(history_frame(run)), "history.csv", on_click="ignore"
        )
        st.download_button("Python script", lambda: script(run), "reproduce.py", on_click="ignore")
        st.download_button(
            "Script with its data",
            lambda: script_with_data(run),
            "reproduce.zip",
            on_click="ignore",
            help="For when the original file is not at hand.",
        )
