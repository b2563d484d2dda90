"""The cost surface, with the paths of chosen runs. A click on it chooses the next starting point."""

import streamlit as st

from logreg_core.analysis.comparison import why_unlike
from logreg_core.analysis.slices import Surface, cost_surface
from logreg_core.descent.run import Run
from logreg_core.figures.style import Shown
from logreg_core.figures.surface import contour_figure, parameter_names, surface_figure
from pages.parts import charts, controls, runs, text, training
from pages.parts.frame import go_to


def pair_controls(run: Run) -> tuple[int, int]:
    names = parameter_names(run.data)
    first, second = (1, 2) if len(names) > 2 else (0, 1)
    x = st.selectbox("Parameter across", range(len(names)), first, names.__getitem__, width=200)
    others = [place for place in range(len(names)) if place != x]
    y = st.selectbox(
        "Parameter up", others, others.index(second if second != x else first), names.__getitem__, width=200
    )
    return x, y


def caption(run: Run, surface: Surface) -> str:
    names = parameter_names(run.data)
    held = [
        f"{name} = {surface.anchor[place]:.4g}"
        for place, name in enumerate(names)
        if place not in surface.pair
    ]
    where = "their optimum" if surface.at_optimum else "this run's last values"
    sentences = ["Parameters are on the columns as trained."]
    if held:
        sentences.append(
            f"The rest are held at {where} ({', '.join(held[:5])}{', …' * (len(held) > 5)}), "
            "so a path is the shadow that it casts on this slice."
        )
    if surface.sampled_rows:
        sentences.append(f"The surface is drawn from a sample of {surface.sampled_rows:,} rows.")
    return " ".join(sentences)


def _same_surface(first: Run, second: Run) -> bool:
    return first.data.options.scale == second.data.options.scale and why_unlike([first, second]) is None


def _chosen(shown: Shown) -> tuple[Surface, list[Shown]]:
    run, entry = shown.run, runs.current()
    others = [
        it for it in map(runs.entry, st.session_state.get("paths", [])) if it and it.data_id == entry.data_id
    ]
    with st.container(horizontal=True):
        pair = pair_controls(run)
        runs.pick_many("Add the paths of other runs", "paths", others, 7, entry.data_id)
    everything = runs.shown([entry, *(it for it in others if it.id != entry.id)])
    drawn = [it for it in everything if _same_surface(run, it.run)]
    if len(drawn) < len(everything):
        text.note(
            "Runs with other scaling, terms, rows or penalty move on another surface, and are left out.",
            "caution",
        )
    return cost_surface([it.run for it in drawn], pair), drawn


def in_3d(shown: Shown) -> None:
    surface, drawn = _chosen(shown)
    charts.draw(surface_figure(surface, drawn), "surface")
    text.say(f"Drag to turn it. {caption(shown.run, surface)}", quiet=True)


def contours(shown: Shown) -> None:
    run, (surface, drawn) = shown.run, _chosen(shown)
    start = st.session_state.get("start_for", {}).get(run.id)
    point = charts.clicked(contour_figure(surface, drawn, start), "contours")
    if point:
        chosen = surface.anchor.copy()
        chosen[list(surface.pair)] = point
        st.session_state.start_for = {run.id: tuple(float(f"{value:.6g}") for value in chosen)}
        training.load(run)
        controls.form()["start"] = st.session_state.start_for[run.id]
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        text.say(
            "The cross is the next run's starting point."
            if start
            else "Click the contours to choose the next run's starting point."
        )
        if start and st.button("Train from there", type="primary"):
            training.load(run)
            controls.form()["start"] = start
            training.request()
            go_to("train")
    text.say(caption(run, surface), quiet=True)
