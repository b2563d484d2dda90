"""Add up the loss and the gradient of many rows, a block at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Floats, RowNumbers, new_vector
from logreg_core.fast.atomics import prefetch
from logreg_core.fast.machine import vectorised
from logreg_core.fast.native import call
from logreg_core.fast.products import add_dots, add_mix, total
from logreg_core.objective.layout import Rows, count_segments
from logreg_core.objective.losses import Loss, SoftmaxLoss
from logreg_core.objective.threads import add_segments, new_board, take_segments

BLOCK = 128  # rows handled together: few enough to stay in the fastest cache
WHOLE_TABLE = -1  # in place of a batch's first place
ZERO: Any = np.int64(0)  # as an argument, a plain 0 would make numba compile the function again
LOOKAHEAD = 12  # single rows are fetched this many updates early


@dataclass(frozen=True)
class Adder:
    """The rows, and one caller's room to add them up in. A batch is a stretch of `order`."""

    X: Floats
    y: Floats
    weights: Floats  # with a mean of 1
    loss: Loss
    columns: Floats
    lines: RowNumbers
    order: RowNumbers  # this epoch's

    theta: Floats
    sums: Floats  # for each segment, and last for all of them: the gradient, then the loss
    scratch: Floats  # for each segment: lines of scores, then of labels and weights
    errors: Floats  # of one row
    board: NDArray[np.int64]  # where the cores share out the segments

    add_up: Callable[..., None]
    table_segment: Callable[..., None]
    batch_segment: Callable[..., None]

    @classmethod
    def of(cls, rows: Rows, loss: Loss, batches: bool) -> Self:
        (n, width), outputs = rows.X.shape, loss.outputs
        size, segments = outputs * (width + 1), count_segments(n, width * outputs)
        padded, lines = size // 8 * 8 + 24, outputs + SoftmaxLoss.spare_lines + 2  # cores share no cache line
        by_table = sum_columns if rows.columns.shape[1] else sum_rows
        return cls(
            X=rows.X,
            y=rows.y,
            weights=rows.shares if loss.weighted else rows.y,  # never read without weights
            loss=loss,
            columns=rows.columns,
            lines=rows.lines,
            order=np.arange(n * batches, dtype=np.uint32),
            theta=new_vector(size),
            sums=new_vector((segments + 1) * padded).reshape(-1, padded),
            scratch=new_vector(segments * lines * BLOCK + 1)[1:].reshape(segments, lines, BLOCK),
            errors=np.zeros(outputs),
            board=new_board(segments),
            add_up=add_segments,
            table_segment=by_table,
            batch_segment=sum_rows if batches else by_table,
        )

    def add_table(self, theta: Floats) -> tuple[float, Floats]:
        """The summed loss and gradient of all rows."""
        return self.add_batch(theta, WHOLE_TABLE, len(self.y))

    def add_batch(self, theta: Floats, first: int, count: int) -> tuple[float, Floats]:
        self.theta[:] = theta
        call(self.add_up, self, first, count)
        sums = self.sums[len(self.sums) - 1]
        return float(sums[len(theta)]), sums[: len(theta)]

    def shares(self, count: int) -> bool:
        """A sum of this many rows is shared among the cores."""
        return count_segments(count, self.X.shape[1] * self.loss.outputs) > 1

    take_segments = take_segments

    # ---- One row

    def errors_of(self, theta: Floats, place: int) -> tuple[float, Floats]:
        """The loss and the errors of the row at this place of the order."""
        if place + LOOKAHEAD < len(self.order):
            self.fetch(self.order[place + LOOKAHEAD])
        return self.row_errors(theta, int(self.order[place]), self.errors), self.errors

    def errors_of_table(self, theta: Floats, errors: Floats) -> None:
        for row in range(len(self.y)):
            self.row_errors(theta, row, errors[row])

    def row_errors(self, theta: Floats, row: int, errors: Floats) -> float:
        x, scores = self.X[row], self.scratch[0]
        for k in range(self.loss.outputs):
            block = theta[k * (len(x) + 1) :]
            scores[k, 0] = block[0] + block[1:] @ x
        loss = self.loss.of_row(scores, self.y[row:][:1], self.weights[row:])
        for k in range(self.loss.outputs):
            errors[k] = scores[k, 0]
        return loss

    def add_row(self, place: int, errors: Floats, gradient: Floats) -> None:
        """gradient += errors * (1, x)"""
        x = self.X[self.order[place]]
        for k in range(self.loss.outputs):
            block, error = gradient[k * (len(x) + 1) :], errors[k]
            block[0] += error
            slopes = block[1:]
            for j in range(len(x)):
                slopes[j] += error * x[j]

    def fetch_ahead(self, place: int, lines: Floats) -> None:
        """As `fetch`, for a caller's own array with a line for each row."""
        if place + LOOKAHEAD < len(self.order):
            prefetch(lines, self.order[place + LOOKAHEAD] * lines.shape[1], 0)

    def fetch(self, row: np.uint32) -> None:
        """Start loading a shuffled row that will be needed soon, so that nothing waits for memory."""
        X, width = self.X, self.X.shape[1]
        prefetch(self.y, row, 0)
        if self.loss.weighted:
            prefetch(self.weights, row, 0)
        for j in range(0, width + 7, 8):
            prefetch(X, row * width + j, 0)


@vectorised
def sum_columns(adder: Adder, first: int, start: int, end: int, segment: int, into: int) -> None:
    """Sum rows `start` to `end` of the table, from its transposed copy."""
    theta, columns, lines, loss = adder.theta, adder.columns, adder.lines, adder.loss
    scores, sums, stride = adder.scratch[segment], adder.sums[into][: len(theta) + 1], len(lines) + 1
    step = stride if loss.outputs == 1 else 8  # all classes use a few columns before the cache lets them go
    sums[:] = 0.0
    for done in range(start, end, BLOCK):
        count = min(BLOCK, end - done)
        for k in range(loss.outputs):
            line = scores[k][:count]
            for i in range(count):
                line[i] = theta[k * stride]
        for j in range(0, len(lines), step):
            for k in range(loss.outputs):
                weights = theta[k * stride + 1 + j : k * stride + min(1 + j + step, stride)]
                add_mix(columns, lines[j:], done, weights, scores[k][:count])
        sums[len(theta)] += loss.of_block(scores, adder.y[done : done + count], adder.weights[done:])
        for k in range(loss.outputs):
            sums[k * stride] += total(scores[k][:count])
        for j in range(0, len(lines), step):
            for k in range(loss.outputs):
                slopes = sums[k * stride + 1 + j : k * stride + min(1 + j + step, stride)]
                add_dots(columns, lines[j:], done, scores[k][:count], slopes)


@vectorised
def sum_rows(adder: Adder, first: int, start: int, end: int, segment: int, into: int) -> None:
    """The same three steps with rows and columns swapped, on the table or on the batch that begins at `first`."""
    theta, X, loss, whole = adder.theta, adder.X, adder.loss, first == WHOLE_TABLE
    scores, sums, stride = adder.scratch[segment], adder.sums[into][: len(theta) + 1], X.shape[1] + 1
    labels, weights = scores[len(scores) - 2], scores[len(scores) - 1]
    rows = adder.lines if whole else adder.order[first:]
    size = 64 if whole and stride > 33 else 32
    sums[:] = 0.0
    for done in range(start, end, size):
        block = rows[done : min(done + size, end)]
        for k in range(loss.outputs):
            line = scores[k][: len(block)]
            for i in range(len(block)):
                line[i] = theta[k * stride]
            add_dots(X, block, ZERO, theta[k * stride + 1 : (k + 1) * stride], line)
        for i in range(len(block)):
            labels[i] = adder.y[block[i]]
            if loss.weighted:
                weights[i] = adder.weights[block[i]]
        if not whole:
            for row in rows[done + size : done + size + len(block)]:
                adder.fetch(row)
        sums[len(theta)] += loss.of_block(scores, labels[: len(block)], weights)
        for k in range(loss.outputs):
            line = scores[k][: len(block)]
            sums[k * stride] += total(line)
            add_mix(X, block, ZERO, line, sums[k * stride + 1 : (k + 1) * stride])
