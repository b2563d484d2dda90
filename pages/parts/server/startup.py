"""Open the browser, get the trainer ready meanwhile, and end all work when the lab closes."""

import gc
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from pages.parts.server.precompiling import Precompiler

ready = threading.Event()
_begun = threading.Lock()


def _prepare(precompiler: Precompiler | None) -> None:
    try:
        from pages.parts.state.runs import sample_run

        if precompiler:
            precompiler.share_first_start()
        sample_run()
    finally:
        ready.set()


def begin(precompiler: Precompiler | None = None) -> None:
    if _begun.acquire(blocking=False):
        threading.Thread(target=_prepare, args=[precompiler], daemon=True).start()


def _once_ready(precompiler: Precompiler) -> None:
    ready.wait()
    gc.freeze()  # or every collection after a click walks all that the imports have made
    precompiler.run()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    precompiler = Precompiler()
    begin(precompiler)
    threading.Thread(target=_once_ready, args=[precompiler], daemon=True).start()
    address = f"http://127.0.0.1:{st.get_option('server.port')}"
    print(f"Logreg Lab is at {address} (Ctrl+C closes it)", flush=True)
    if not st.get_option("server.headless"):  # Streamlit opens no browser for an st.App
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    yield
    precompiler.close()
    from pages.parts.work import jobs

    jobs.end_all()
