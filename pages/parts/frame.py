"""What every page has around it."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st

from logreg_core.errors import InputError
from logreg_core.store.store import Store, home
from pages.parts import startup, text

HERE = Path(__file__).parent


@cache
def _store_in(folder: Path) -> Store:
    return Store(folder, forgiving=True)


def store() -> Store:
    return _store_in(home())


@cache
def _asset(name: str) -> str:
    return (HERE / name).read_text(encoding="utf-8")


def run(title: str, page: Callable[[], None]) -> None:
    st.set_page_config(f"{title} · Logreg Lab", _asset("icon.svg"), layout="wide", initial_sidebar_state=320)
    st.logo(_asset("logo.svg"), icon_image=_asset("logo.svg"), size="large")
    st.html(f"<style>{_asset('style.css')}</style>")
    top = st.empty()
    startup.begin()
    if not startup.ready.wait(0.8):
        with (
            top,
            st.spinner("Compiling the trainer for this computer. Only the first start takes this long."),
        ):
            startup.ready.wait()
    try:
        page()
    except InputError as problem:
        text.error(problem)
    if trouble := store().problem:
        with top:
            text.note(
                f"{trouble} You can still train, but what cannot be saved lasts only until the lab is closed.",
                "caution",
            )


def go_to(page: str, **link: str) -> None:
    st.switch_page(HERE.parent / f"{page}.py", query_params=link)


def set_link(**values: str | None) -> None:
    """Keep the address in step with the view, so that a refresh or a link restores it."""
    wanted = {name: value for name, value in values.items() if value}
    if wanted != st.query_params.to_dict():
        st.query_params.from_dict(wanted)
