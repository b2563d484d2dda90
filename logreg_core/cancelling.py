"""Giving up a long calculation between two of its short pieces."""

from typing import Protocol


class Cancel(Protocol):
    """A threading.Event, or anything like it."""

    def is_set(self) -> bool: ...


class Cancelled(Exception):
    """The caller's `cancel` was set before the answer was known."""


def check(cancel: Cancel | None) -> None:
    if cancel is not None and cancel.is_set():
        raise Cancelled
