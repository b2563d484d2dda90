"""A stage for the loop that gives the gradient of a program with a slip."""

from typing import NamedTuple

from logreg_core.arrays import Floats
from logreg_core.descent.batches import Gradients
from logreg_core.descent.rates import Schedule
from logreg_core.descent.state import State
from logreg_core.fast.products import copy
from logreg_core.fast.stages import stage
from logreg_core.objective.evaluator import Evaluator


@stage
class WrongGradients(NamedTuple):
    """The right gradient g, spoilt: g = kept * (scale * (g - removed * theta) + added * theta).

    Every slip of the gradient is a choice of these numbers, so that one compiled loop replays them all.
    """

    right: Gradients
    batch_size: int
    factor: float
    summed: bool
    removed: Floats
    added: Floats
    kept: Floats
    sequential: bool  # each weight's gradient is taken after the earlier ones have moved
    schedule: Schedule
    g: Floats
    moved: Floats
    slope: Floats

    def gradient(self, objective: Evaluator, theta: Floats, state: State) -> tuple[float, Floats]:
        first = state.batch_number * self.batch_size
        count = min(self.batch_size, objective.n - first)
        scale = self.factor * count if self.summed else self.factor
        loss, right = self.right.gradient(objective, theta, state)
        for j in range(len(theta)):
            self.g[j] = self.spoilt(j, right[j], theta[j], scale)
        if self.sequential:
            copy(theta, self.moved)
            for j in range(1, len(theta)):
                self.moved[j - 1] -= self.schedule.after(state.updates) * self.g[j - 1]
                if count == objective.n:
                    objective.full_gradient(self.moved, self.slope)
                else:
                    objective.batch_gradient(self.moved, first, count, self.slope)
                self.g[j] = self.spoilt(j, self.slope[j], self.moved[j], scale)
        return loss, self.g

    def spoilt(self, j: int, right: float, value: float, scale: float) -> float:
        return self.kept[j] * (scale * (right - self.removed[j] * value) + self.added[j] * value)
