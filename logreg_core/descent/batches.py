"""Which rows each update's gradient comes from.

`gradient` returns the summed loss of those rows, and the gradient. It counts the rows that it visits.
"""

from typing import NamedTuple

from logreg_core.arrays import Floats
from logreg_core.descent.state import State
from logreg_core.fast.shuffling import draw_with_replacement, shuffle
from logreg_core.fast.stages import stage
from logreg_core.objective.evaluator import Evaluator


@stage
class FullBatch(NamedTuple):
    """Batch descent: the exact gradient, on all rows."""

    g: Floats

    def gradient(self, objective: Evaluator, theta: Floats, state: State) -> tuple[float, Floats]:
        state.rows_visited += objective.n
        state.recent_rows += objective.n
        return objective.full_gradient(theta, self.g), self.g


@stage
class Epochs(NamedTuple):
    """Deals the rows out in batches, in a new order for each epoch."""

    batch_size: int
    seed: int
    shuffled: bool
    replaced: bool  # with neither, the rows stay in file order

    def next_batch(self, objective: Evaluator, state: State) -> tuple[int, int]:
        """Its first place in this epoch's order of the rows, and its length. The last may be short."""
        if state.batch_number == 0:
            if self.shuffled:
                shuffle(objective.rows.epoch.order, self.seed, state.epochs)
            elif self.replaced:
                draw_with_replacement(objective.rows.epoch.order, self.seed, state.epochs)
        first = state.batch_number * self.batch_size
        count = min(self.batch_size, objective.n - first)
        state.rows_visited += count
        state.recent_rows += count
        return first, count


@stage
class SmallBatches(NamedTuple):
    """Stochastic and mini-batch descent: the gradient on the next few rows. It is cheap, and noisy."""

    g: Floats
    epochs: Epochs

    def gradient(self, objective: Evaluator, theta: Floats, state: State) -> tuple[float, Floats]:
        first, count = self.epochs.next_batch(objective, state)
        return objective.batch_gradient(theta, first, count, self.g), self.g


@stage
class OldGradients(NamedTuple):
    """Takes the noise out of a batch's gradient, with the help of an older gradient for every row:

        g = the batch's gradient now - the batch's old gradient + the mean old gradient of all rows

    Near the optimum the first two cancel, so the rate need not fall. A row's gradient is its error times
    (1, x), so only the errors need remembering.
    """

    old_errors: Floats  # a line for each row
    mean: Floats  # their mean gradient, without the penalty
    new_errors: Floats  # a line for each row of the batch
    change: Floats

    def take_snapshot(self, objective: Evaluator, theta: Floats, state: State) -> None:
        for row in range(objective.n):
            objective.rows.measure_row(theta, row, self.old_errors[row])
        objective.full_gradient(theta, self.mean)
        for j in range(len(theta)):
            self.mean[j] -= objective.penalty.l2[j] * theta[j]
        state.rows_visited += objective.n

    def correct(self, objective: Evaluator, theta: Floats, first: int, count: int, g: Floats) -> float:
        """Set g for this batch, and return the batch's loss."""
        for j in range(len(theta)):
            g[j] = self.mean[j] + objective.penalty.l2[j] * theta[j]
        loss = 0.0
        for i in range(count):
            row = objective.rows.row_at(first + i)
            objective.rows.fetch_ahead(first + i, self.old_errors)
            loss += objective.rows.measure_row(theta, row, self.new_errors[i])
            for k in range(objective.rows.loss.outputs):
                self.change[k] = (self.new_errors[i, k] - self.old_errors[row, k]) * (1 / count)
            objective.rows.add_row(row, self.change, g)
        return loss

    def renew(self, objective: Evaluator, first: int, count: int) -> None:
        """The batch's new gradients become its old ones."""
        for i in range(count):
            row = objective.rows.epoch.order[first + i]
            for k in range(objective.rows.loss.outputs):
                self.change[k] = (self.new_errors[i, k] - self.old_errors[row, k]) * (1 / objective.n)
                self.old_errors[row, k] = self.new_errors[i, k]
            objective.rows.add_row(row, self.change, self.mean)


@stage
class SvrgBatches(NamedTuple):
    """The old gradients come from a snapshot, taken on all rows at the start of each epoch."""

    g: Floats
    epochs: Epochs
    old: OldGradients

    def gradient(self, objective: Evaluator, theta: Floats, state: State) -> tuple[float, Floats]:
        if state.batch_number == 0:
            self.old.take_snapshot(objective, theta, state)
        first, count = self.epochs.next_batch(objective, state)
        return self.old.correct(objective, theta, first, count, self.g), self.g


@stage
class SagaBatches(NamedTuple):
    """A row's old gradient is the one from its last visit."""

    g: Floats
    epochs: Epochs
    old: OldGradients

    def gradient(self, objective: Evaluator, theta: Floats, state: State) -> tuple[float, Floats]:
        if state.updates == 0:
            self.old.take_snapshot(objective, theta, state)
        first, count = self.epochs.next_batch(objective, state)
        loss = self.old.correct(objective, theta, first, count, self.g)
        self.old.renew(objective, first, count)
        return loss, self.g


Gradients = FullBatch | SmallBatches | SvrgBatches | SagaBatches
