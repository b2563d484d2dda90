"""What a lesson that was opened in Train suggests trying there."""

import streamlit as st

from pages.parts.state import session
from pages.parts.state.train_view import TrainView
from pages.parts.widgets import text


def _dismiss() -> None:
    session.change_view(TrainView, hint="")


def show(view: TrainView) -> None:
    if view.hint:
        with st.container(horizontal=True, vertical_alignment="center", key="hint", wrap=False):
            text.note(view.hint, title="Try it")
            st.button("Dismiss", type="tertiary", on_click=_dismiss)
