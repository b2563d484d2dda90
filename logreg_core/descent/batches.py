"""Which rows each update's gradient comes from."""

from dataclasses import dataclass

from logreg_core.arrays import Floats
from logreg_core.descent.state import State
from logreg_core.fast.shuffling import draw_with_replacement, shuffle
from logreg_core.objective.evaluator import Evaluator


@dataclass
class FullBatch:
    """Batch descent: the exact gradient, on all rows."""

    g: Floats

    def gradient(self, objective: Evaluator, state: State) -> Floats:
        state.rows_visited += objective.n
        self.g[:] = state.gradient  # it came with the cost that the history has just recorded
        return self.g


@dataclass
class Batches:
    """Stochastic and mini-batch descent: the gradient on the next few rows. It is cheap, and noisy."""

    g: Floats
    size: int
    seed: int
    shuffled: bool
    replaced: bool  # with neither, the rows stay in file order
    epoch: int

    def gradient(self, objective: Evaluator, state: State) -> Floats:
        first, count = self.next_batch(objective, state)
        state.recent_loss += objective.measure_batch(state.theta, first, count, self.g)
        return self.g

    def next_batch(self, objective: Evaluator, state: State) -> tuple[int, int]:
        """Its first place in this epoch's order of the rows, and its length. The last may be short."""
        if state.batch_number == 0:
            if self.shuffled:
                shuffle(objective.adder.order, self.seed, self.epoch)
            elif self.replaced:
                draw_with_replacement(objective.adder.order, self.seed, self.epoch)
            self.epoch += 1
        first = state.batch_number * self.size
        count = min(self.size, objective.n - first)
        state.rows_visited += count
        state.recent_rows += count
        return first, count


@dataclass
class CorrectedBatches(Batches):
    """Takes the noise out of a batch's gradient, with the help of an older gradient for every row:

        g = the batch's gradient now - the batch's old gradient + the mean old gradient of all rows

    Near the optimum the first two cancel, so the rate need not fall. A row's gradient is its error times
    (1, x), so only the errors need remembering.
    """

    old_errors: Floats  # a line for each row
    old_gradient: Floats  # their mean gradient, without the penalty
    new_errors: Floats  # a line for each row of the batch
    change: Floats

    def take_snapshot(self, objective: Evaluator, state: State) -> None:
        objective.adder.errors_of_table(state.theta, self.old_errors)
        self.old_gradient[:] = state.gradient - objective.penalty.l2 * state.theta
        state.rows_visited += objective.n

    def correct(self, objective: Evaluator, state: State, first: int, count: int) -> None:
        self.g[:] = self.old_gradient + objective.penalty.l2 * state.theta
        for i in range(count):
            objective.adder.fetch_ahead(first + i, self.old_errors)
            loss, errors = objective.adder.errors_of(state.theta, first + i)
            state.recent_loss += loss
            self.new_errors[i][:] = errors
            self.change[:] = (errors - self.old_errors[objective.adder.order[first + i]]) * (1 / count)
            objective.adder.add_row(first + i, self.change, self.g)


@dataclass
class SvrgBatches(CorrectedBatches):
    """The old gradients come from a snapshot, taken on all rows at the start of each epoch."""

    def gradient(self, objective: Evaluator, state: State) -> Floats:
        if state.batch_number == 0:
            self.take_snapshot(objective, state)
        first, count = self.next_batch(objective, state)
        self.correct(objective, state, first, count)
        return self.g


@dataclass
class SagaBatches(CorrectedBatches):
    """A row's old gradient is the one from its last visit."""

    def gradient(self, objective: Evaluator, state: State) -> Floats:
        if state.updates == 0:
            self.take_snapshot(objective, state)
        first, count = self.next_batch(objective, state)
        self.correct(objective, state, first, count)
        for i in range(count):
            old, new = self.old_errors[objective.adder.order[first + i]], self.new_errors[i]
            self.change[:] = (new - old) * (1 / objective.n)
            old[:] = new
            objective.adder.add_row(first + i, self.change, self.old_gradient)
        return self.g


Gradients = FullBatch | Batches
