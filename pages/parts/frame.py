"""What every page has around it."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

import streamlit as st

from logreg_core.errors import InputError
from logreg_core.store.store import Store, home
from pages.parts import jobs, startup, text

Link = Mapping[str, str | None]
HERE = Path(__file__).parent


@cache
def _store_in(folder: Path) -> Store:
    return Store(folder, forgiving=True)


def store() -> Store:
    return _store_in(home())


@cache
def _asset(name: str) -> str:
    return (HERE / name).read_text(encoding="utf-8")


def run(title: str, page: Callable[[], Link | None]) -> None:
    """Draw a page. It returns what its address should hold, for a refresh or a link to restore the view."""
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
    _pick_up_from_the_address()
    try:
        _set_address(page() or {})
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


def _pick_up_from_the_address() -> None:
    """A refresh or a link starts a new session, which takes up the data set, the run and any work under way."""
    if "data_id" not in st.session_state:
        st.session_state.update(data_id=st.query_params.get("data"), run_id=st.query_params.get("run"))
        jobs.adopt(st.query_params.get("jobs", ""))


def _set_address(view: Link) -> None:
    state = st.session_state
    values = {"data": state.data_id, "run": state.run_id, **view, "jobs": jobs.link()}
    wanted = {name: value for name, value in values.items() if value}
    if wanted != st.query_params.to_dict():
        st.query_params.from_dict(wanted)
