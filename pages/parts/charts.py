"""Charts, and the controls that several pages put above them."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from logreg_core.analysis.slices import by_strength, number_features
from logreg_core.descent.run import Run
from logreg_core.figures.boundary import natural_axes
from logreg_core.figures.curves import MEASURES, X_AXES, CurveView
from logreg_core.figures.style import CONFIG

KEPT: dict[str, Any] = {"persist_state": "session"}  # a widget with this keeps its value across pages


def draw(figure: go.Figure, key: str, still: bool = False) -> None:
    st.plotly_chart(figure, key=f"chart.{key}", config=CONFIG | {"staticPlot": still})


def clicked(figure: go.Figure, key: str) -> tuple[float, float] | None:
    """Draw a chart, and return the point that has just been clicked on it."""
    clicks = st.session_state.setdefault(f"clicks.{key}", 0)
    event = st.plotly_chart(
        figure, key=f"chart.{key}.{clicks}", config=CONFIG, on_select="rerun", selection_mode="points"
    )
    for point in event["selection"]["points"]:
        st.session_state[f"clicks.{key}"] += 1  # a new key forgets the selection
        return float(point["x"]), float(point["y"])
    return None


def curve_controls(key: str, natural: CurveView, smoothing: bool = False) -> CurveView:
    """Call this inside a horizontal container."""
    measure = st.selectbox(
        "Show",
        MEASURES,
        format_func=MEASURES.__getitem__,
        key=f"{key}.measure",
        label_visibility="collapsed",
        width=180,
        **KEPT,
    )
    with st.popover("Axes"):
        x_axis = st.radio(
            "Along the x axis",
            X_AXES,
            list(X_AXES).index(natural.x_axis),
            X_AXES.__getitem__,
            key=f"{key}.x.{natural.x_axis}",
            **KEPT,
        )
        log_x = st.toggle("Log x axis", natural.log_x, key=f"{key}.log_x.{natural.log_x}", **KEPT)
        log_y = st.toggle(
            "Log y axis", key=f"{key}.log_y", help="The gap and the gradient always have one.", **KEPT
        )
        smooth = (
            st.slider("Smoothing", 0.0, 1.0, 0.0, 0.1, key=f"{key}.smoothing", **KEPT) if smoothing else 0.0
        )
    return CurveView(measure, x_axis, log_x, log_y, smooth)


def axes_controls(
    run: Run, key: str, numbers: Sequence[str] | None = None, score_first: bool = True
) -> tuple[str, ...]:
    """Which features a boundary chart shows. Call this inside a horizontal container."""
    numbers = number_features(run.data) if numbers is None else numbers
    natural = natural_axes(run.data)
    if not numbers or (natural and list(natural) == list(numbers)):
        return natural if numbers else ()
    views = ["Along the score", "Two features" if len(numbers) > 1 else "One feature"][
        :: 1 if score_first else -1
    ]
    if (
        st.selectbox("View", views, key=f"{key}.view", label_visibility="collapsed", width=170, **KEPT)
        == "Along the score"
    ):
        return ()
    if len(numbers) <= 2:
        return tuple(numbers)
    first, second = by_strength(run, numbers)[:2]
    with st.popover("Features"):
        x = st.selectbox("Across", numbers, numbers.index(first), key=f"{key}.across", **KEPT)
        others = [name for name in numbers if name != x]
        y = st.selectbox(
            "Up", others, others.index(second if second != x else first), key=f"{key}.up", **KEPT
        )
    return x, y


def heading(title: str) -> Any:
    """A row with a title on the left, to which controls can be added."""
    row = st.container(horizontal=True, vertical_alignment="center", height=40, border=False, wrap=False)
    row.markdown(f"**{title}**", width="stretch")
    return row


def gap_control(key: str, **look: Any) -> float:
    gaps = [float(f"1e-{power}") for power in range(1, 7)]
    return st.selectbox(
        "Count the work needed to get", gaps, 2, "Within {:g} of the optimum".format, key=key, **look, **KEPT
    )
