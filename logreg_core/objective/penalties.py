"""The penalty on the size of the weights."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from logreg_core.arrays import Floats, Mask, new_vector


class Penalty(NamedTuple):
    """l2/2 * |w|^2 + l1 * |w|_1, added to the summed loss. Both strengths are scikit-learn's 1/C."""

    l2: float = 0.0
    l1: float = 0.0


NO_PENALTY = Penalty()


@dataclass
class PenaltyTerm:
    """The penalty's share of J. Each parameter has its own two strengths, which are 0 for an intercept."""

    l2: Floats
    l1: Floats
    has_l2: bool
    has_l1: bool
    scratch: Floats

    @classmethod
    def of(cls, penalty: Penalty, penalised: Mask, total_weight: float) -> Self:
        l2, l1, scratch = (new_vector(len(penalised)) for _ in range(3))
        l2[penalised], l1[penalised] = penalty.l2 / total_weight, penalty.l1 / total_weight
        return cls(l2, l1, penalty.l2 > 0, penalty.l1 > 0, scratch)

    def l2_cost(self, theta: Floats) -> float:
        if not self.has_l2:
            return 0.0
        self.scratch[:] = self.l2 * theta
        return float(self.scratch @ theta) / 2

    def l1_cost(self, theta: Floats) -> float:
        if not self.has_l1:
            return 0.0
        self.scratch[:] = np.abs(theta)
        return float(self.scratch @ self.l1)

    def shrink(self, theta: Floats, rate: float) -> None:
        """L1's proximal step. |w| has no gradient at 0, so instead each weight moves towards 0 and stops there."""
        if self.has_l1:
            theta[:] = theta - np.minimum(np.maximum(theta, -rate * self.l1), rate * self.l1)

    def steepness(self, theta: Floats, gradient: Floats) -> float:
        """The length of J's gradient, given that of its smooth part. With L1, of its smallest subgradient."""
        if not self.has_l1:
            return math.sqrt(gradient @ gradient)
        # At 0, L1 holds a weight back with any force up to its strength.
        self.scratch[:] = np.where(
            theta == 0, np.maximum(np.abs(gradient) - self.l1, 0.0), gradient + self.l1 * np.sign(theta)
        )
        return math.sqrt(self.scratch @ self.scratch)
