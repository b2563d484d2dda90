"""Work that a view needs but must not wait for. It goes on only while someone keeps asking for it."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from typing import Any, Generic, TypeVar

from logreg_core.optimum import Cancel

Value = TypeVar("Value")
PATIENCE = 1.0  # seconds without being asked for, after which work is given up

_lock = threading.Lock()
_under_way: dict[Hashable, "_Task[Any]"] = {}


class NotReady(Exception):
    """Ask again in a moment."""


class _Task(Generic[Value]):
    def __init__(self, work: Callable[[Cancel], Value]) -> None:
        self.wanted_until, self.given_up = time.monotonic() + PATIENCE, False
        self.outcome = Future[Value]()
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def is_set(self) -> bool:
        self.given_up = self.given_up or time.monotonic() > self.wanted_until
        return self.given_up

    def _run(self, work: Callable[[Cancel], Value]) -> None:
        try:
            self.outcome.set_result(work(self))
        except Exception as problem:
            self.outcome.set_exception(problem)


def ask(key: Hashable, work: Callable[[Cancel], Value], seconds: float) -> Value:
    """The result of `work(cancel)`, or NotReady after that many seconds. Equal keys share one piece of work."""
    with _lock:
        # Work that was given up may be unable to stop, and a second copy would only slow it down.
        for other, held in list(_under_way.items()):
            unwanted = held.given_up if other == key else held.is_set()
            if unwanted and held.outcome.done():
                del _under_way[other]
        if key not in _under_way:
            _under_way[key] = _Task(work)
        task: _Task[Value] = _under_way[key]
        task.wanted_until = time.monotonic() + seconds + PATIENCE
    if not wait([task.outcome], seconds).done or task.given_up:
        raise NotReady
    return task.outcome.result()
