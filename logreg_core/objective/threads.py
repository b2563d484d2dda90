"""Share a large sum among the cores.

A sum is cut into segments that depend on its shape alone and are added up in a fixed order, so neither the
number of cores nor who summed which changes a single bit. The caller never waits for a helper that has not begun.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from queue import SimpleQueue
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from logreg_core.fast.atomics import peek, raise_to
from logreg_core.fast.machine import CORES
from logreg_core.fast.native import bound, call
from logreg_core.objective.layout import count_segments, segment_start

if TYPE_CHECKING:
    from logreg_core.objective.sums import Adder

MOST_CORES = 8  # more than this only queue for memory
LINE = 16  # numbers that different cores write are kept this far apart, on their own cache lines
# A board has a line about the round, then one for each segment: the rounds claimed and finished.
ROUND, HELP_WANTED, CORES_AT_WORK, FIRST, COUNT = range(5)
_at_work: set[int] = set()  # the threads that are inside a sum


def new_board(segments: int) -> NDArray[np.int64]:
    board = np.zeros((segments + 1) * LINE, np.int64)
    board[CORES_AT_WORK] = min(CORES, MOST_CORES, segments)
    return board


def add_segments(adder: Adder, first: int, count: int) -> None:
    """Sum `count` rows from place `first` of the order, or the whole table if that is negative."""
    board, last = adder.board, len(adder.sums) - 1
    segments = count_segments(count, adder.X.shape[1] * adder.loss.outputs)
    if segments == 1:
        call(adder.table_segment if first < 0 else adder.batch_segment, adder, first, 0, count, 0, last)
        return
    board[FIRST], board[COUNT] = first, count
    turn = (board[ROUND] // 64 + 1) * 64 + segments  # one number, so that a late helper cannot mix two rounds
    raise_to(board, ROUND, turn)
    adder.take_segments(0, turn)
    sums = adder.sums[last][: len(adder.theta) + 1]
    sums[:] = 0.0
    for segment in range(segments):
        while peek(board, (segment + 1) * LINE + 1, 0) < turn:
            pass
        sums[:] = sums + adder.sums[segment][: len(sums)]


def take_segments(adder: Adder, core: int, turn: int) -> None:
    """Sum every segment that no other core has claimed in this round, beginning with this core's share."""
    board, segments, backwards = adder.board, turn % 64, turn // 64 % 2
    share = segments // board[CORES_AT_WORK]
    for k in range(segments):
        # Every other round runs backwards, to begin with the rows that are still in the cache.
        segment = (core * share + (share - 1 - k if backwards and k < share else k)) % segments
        place = (segment + 1) * LINE
        if peek(board, place, 0) < turn and raise_to(board, place, turn) < turn:
            first, count = board[FIRST], board[COUNT]
            start, end = segment_start(segment, segments, count), segment_start(segment + 1, segments, count)
            call(
                adder.table_segment if first < 0 else adder.batch_segment,
                adder,
                first,
                start,
                end,
                segment,
                segment,
            )
            raise_to(board, place + 1, turn)


def help_out(adder: Adder, core: int) -> None:
    """What the other cores run: join each round, until sent home or left idle for a moment."""
    turn, idle, board = 0, 0, adder.board
    while idle < 2_000_000 and peek(board, HELP_WANTED, 0):
        idle += 1
        if peek(board, ROUND, 0) > turn:
            turn, idle = peek(board, ROUND, 0), 0
            adder.take_segments(core, turn)


@cache
def _requests(process: int) -> SimpleQueue[tuple[Adder, int]]:
    """Helpers for each process, because threads do not survive a fork. An executor would end with the main thread."""
    requests: SimpleQueue[tuple[Adder, int]] = SimpleQueue()

    def serve() -> None:
        while True:
            call(help_out, *requests.get())

    for _ in range(min(CORES, MOST_CORES) - 1):
        threading.Thread(target=serve, name="logreg-helper", daemon=True).start()
    return requests


def helped(adder: Adder, wanted: bool) -> AbstractContextManager[None]:
    return _helped(adder) if wanted else nullcontext()


@contextmanager
def _helped(adder: Adder) -> Iterator[None]:
    """Helpers come only if the cores are free: while other runs train, each keeps to its own thread."""
    if not _at_work and adder.board[CORES_AT_WORK] > 1:
        # Bound here, because a daemon thread must not be compiling when Python closes.
        bound(help_out, adder)
        adder.board[HELP_WANTED] = 1
        with suppress(RuntimeError):  # Python is closing, and starts no more threads
            for core in range(1, adder.board[CORES_AT_WORK]):
                _requests(os.getpid()).put((adder, core))
    _at_work.add(threading.get_ident())
    try:
        yield
    finally:
        _at_work.discard(threading.get_ident())
        adder.board[HELP_WANTED] = 0
