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
        for stale in [other for other, task in _under_way.items() if other != key and task.is_set()]:
            del _under_way[stale]
        if key not in _under_way or _under_way[key].given_up:
            _under_way[key] = _Task(work)
        task: _Task[Value] = _under_way[key]
        task.wanted_until = time.monotonic() + seconds + PATIENCE
    if not wait([task.outcome], seconds).done:
        raise NotReady
    return task.outcome.result()
