"""What a user's numbers may stand for: which parameter each one is, or after which update each cost came."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logreg_core.analysis.checking.printed import Printed
from logreg_core.analysis.checking.replaying import LAST_COSTS, Replayer
from logreg_core.analysis.checking.slips import Program
from logreg_core.arrays import Floats, Indices
from logreg_core.descent.running.run import Run
from logreg_core.errors import InputError

FURTHEST = 1_000_000  # updates past the run's end that a list is followed for


class Order(NamedTuple):
    """Where each number belongs in theta."""

    places: Indices
    note: str = ""


class Timing(NamedTuple):
    """After how many updates each cost was printed."""

    from_start: Indices
    from_end: Indices = np.empty(0, np.intp)  # 0 or less, for those that follow

    def updates(self, end: int) -> Indices:
        return np.concatenate([self.from_start, end + self.from_end])


def orders(run: Run, theta: Printed) -> list[Order]:
    """The usual order first."""
    table = np.arange(run.objective.size).reshape(run.data.outputs, -1)
    if not np.isfinite(theta.values).all():
        raise InputError(
            "Your parameters hold nan or inf, so your run overflowed; give its list of costs instead."
        )
    if theta.skipped_after is not None:
        raise InputError('Your parameters have "..." in place of some; print them all, as list(theta) does.')
    if len(theta) == table.size:
        grids = [(table, ""), (np.roll(table, -1, axis=1), "Your intercept comes last.")]
    elif len(theta) == table[:, 1:].size:
        grids = [(table[:, 1:], "You gave no intercept.")]
    else:
        each = " for each class" if len(table) > 1 else ""
        raise InputError(
            f"This run has {table.size:,} parameters (the intercept, then one for each term{each}), "
            f"but you gave {len(theta):,}."
        )
    found = [Order(grid.ravel(), note) for grid, note in grids]
    if len(table) > 1:  # a matrix may also have a column for each class
        columns = [Order(grid.T.ravel(), note) for grid, note in grids]
        return columns + found if theta.row_length == len(table) != grids[0][0].shape[1] else found + columns
    return found


def timings(run: Run, costs: Printed) -> list[Timing]:
    """The likeliest first. Right code may print its cost before or after the update, and only now and then."""
    count, end = len(costs), run.iterations
    epoch = run.settings.updates_per_epoch(len(run.data.y))
    if costs.labels is not None:
        starts = [(costs.labels + shift) * stride for stride in sorted({1, epoch}) for shift in (0, 1, -1)]
        found = [Timing(start) for start in starts if start[0] >= 0]
    elif costs.skipped_after is not None:
        head, tail = np.arange(costs.skipped_after), np.arange(costs.skipped_after - count, 0) + 1
        shifts = [(0, 0), (1, 0), (0, -1)]
        found = [
            Timing((head + a) * stride, (tail + b) * stride)
            for stride in sorted({1, epoch})
            for a, b in shifts
        ]
    else:
        spread_out = {end // steps for steps in (count, count - 1) if 1 < steps <= end and end % steps == 0}
        strides = sorted({1, epoch, *spread_out}, key=lambda stride: abs(stride * count - end) > stride)
        found = [
            Timing(first + stride * np.arange(count))
            for stride in strides
            for first in sorted({0, 1, stride})
        ]
        if count <= min(LAST_COSTS, end):
            last = [Timing(np.arange(0), np.arange(-count, 0) + shift) for shift in (1, 0)]
            found = last + found if count == 1 else found + last
    if not (found := [timing for timing in found if timing.from_start.max(initial=0) <= 2 * end + FURTHEST]):
        raise InputError(
            f"Your costs go far past this run's {end:,} updates; give the settings that you used."
        )
    return found


class Reading(NamedTuple):
    """How the numbers must be read for a program to give them."""

    order: Order | None
    updates: Indices | None


@dataclass(frozen=True)
class Evidence:
    """A user's numbers, to be held against programs."""

    replayer: Replayer
    theta: Printed | None
    costs: Printed | None
    orders: list[Order]
    timings: list[Timing]

    @classmethod
    def of(cls, replayer: Replayer, theta: Printed | None, costs: Printed | None) -> "Evidence":
        run = replayer.run
        if costs and not np.isfinite(costs.values).any():
            raise InputError(
                "Every one of your costs is nan or inf; take the logarithm of numbers above 0 only."
            )
        return cls(
            replayer, theta, costs, orders(run, theta) if theta else [], timings(run, costs) if costs else []
        )

    @property
    def digits(self) -> int:
        return int(sum(given.digits.sum() for given in (self.theta, self.costs) if given))

    def reading(self, program: Program) -> Reading | None:
        """None if the program does not give these numbers. The costs come first, as they rule one out sooner."""
        updates = order = None
        if self.costs and (updates := self._timing(program)) is None:
            return None
        if self.theta and (order := self.order_of(self.replayer.end(program).theta)) is None:
            return None
        return Reading(order, updates)

    def order_of(self, theta: Floats) -> Order | None:
        mine, size = self.theta, float(np.abs(theta).max())
        return next(
            (
                order
                for order in self.orders
                if mine and size < np.inf and mine.agree(theta[order.places], size).all()
            ),
            None,
        )

    def _timing(self, program: Program) -> Indices | None:
        for timing in self.timings:
            heads = [timing.from_start[:count] for count in (1, 3) if len(timing.from_start) > count]
            if any(self.agreeing(self.replayer.costs(program, head)) < len(head) for head in heads):
                continue
            updates = timing.updates(self.replayer.end(program).updates if len(timing.from_end) else 0)
            rising = program.solved or (updates[0] >= 0 and (np.diff(updates) > 0).all())
            if rising and self.agreeing(self.replayer.costs(program, updates)) == len(updates):
                return updates
        return None

    def agreeing(self, ours: Floats) -> int:
        """How many of the user's costs agree with these before one does not. A nan says nothing either way."""
        assert self.costs
        theirs = self.costs.take(slice(len(ours)))
        agree = (theirs.agree(ours, np.abs(ours)) & np.isfinite(ours)) | ~np.isfinite(theirs.values)
        return len(ours) if agree.all() else int(agree.argmin())
