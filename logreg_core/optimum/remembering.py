"""Work each answer out once, even if several threads ask for it at the same time."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from logreg_core.cancelling import Cancel, check

Value = TypeVar("Value")


class Once(Generic[Value]):
    def __init__(self) -> None:
        self.value: Value | None = None
        self._lock = threading.Lock()

    def get(self, make: Callable[[], Value], cancel: Cancel | None) -> Value:
        """Others wait for the first thread, and take over if it is cancelled."""
        while self.value is None:
            check(cancel)
            if self._lock.acquire(timeout=0.05):
                try:
                    self.value = make() if self.value is None else self.value
                finally:
                    self._lock.release()
        return self.value
