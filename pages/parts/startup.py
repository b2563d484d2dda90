"""Get the trainer ready while the browser is still opening."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

ready = threading.Event()
_begun = threading.Lock()


def _prepare() -> None:
    try:
        from pages.parts.runs import sample_run

        sample_run()
        gc.freeze()  # or every collection after a click walks all that the imports have made
    finally:
        ready.set()


def begin() -> None:
    if _begun.acquire(blocking=False):
        threading.Thread(target=_prepare, daemon=True).start()


@asynccontextmanager
async def warm_up(app: object) -> AsyncIterator[None]:
    begin()
    yield
