"""J and its derivatives, on all rows, on a batch or on one row.

A row's share of the gradient is its error times (1, x). So

    gradient = mean of error * (1, x)  +  l2 * theta
"""

from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.objective.curvature import hessian
from logreg_core.objective.penalties import PenaltyTerm
from logreg_core.objective.sums import Adder


@dataclass(frozen=True)
class Evaluator:
    """An `Objective` as the loop holds it: with room to work in, so that no update allocates memory."""

    n: int
    adder: Adder  # adds up the rows' losses and gradients
    penalty: PenaltyTerm

    def measure(self, theta: Floats, gradient: Floats) -> float:
        """Return J on all rows, and set the gradient of all but its L1 term."""
        loss, slopes = self.adder.add_table(theta)
        gradient[:] = slopes * (1 / self.n) + self.penalty.l2 * theta
        return loss / self.n + self.penalty.l2_cost(theta) + self.penalty.l1_cost(theta)

    def measure_batch(self, theta: Floats, first: int, count: int, gradient: Floats) -> float:
        """Return the summed loss of `count` rows of this epoch's order, and set their gradient."""
        if count == 1:  # nothing to add up
            loss, errors = self.adder.errors_of(theta, first)
            gradient[:] = self.penalty.l2 * theta
            self.adder.add_row(first, errors, gradient)
        else:
            loss, slopes = self.adder.add_batch(theta, first, count)
            gradient[:] = slopes * (1 / count) + self.penalty.l2 * theta
        return loss

    def hessian(self, theta: Floats) -> Floats:
        """The curvature: the mean of p(1 - p) * (1, x)(1, x)', with the penalty's share on the diagonal."""
        weights = self.adder.weights if self.adder.loss.weighted else None
        return hessian(self.adder.X, theta, weights) / self.n + np.diag(self.penalty.l2)

    def without_common_shift(self, move: Floats) -> Floats:
        """Softmax does not notice a change made to every class alike. Drop that, where no penalty does either."""
        blocks = move.reshape(self.adder.loss.outputs, -1)
        if len(blocks) == 1:
            return move
        return (blocks - blocks.mean(axis=0) * (self.penalty.l2[: blocks.shape[1]] == 0)).ravel()
