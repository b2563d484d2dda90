"""How sharply the cost curves, which decides what rates are safe."""

import math
from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.data.dataset import Dataset
from logreg_core.errors import InputError
from logreg_core.memo import per_object
from logreg_core.objective.curvature import hessian
from logreg_core.objective.losses import LogLoss, loss_of
from logreg_core.objective.objective import objective_of

TOO_LARGE = "These columns hold numbers too large to train on as they are; standardise them."


@per_object
def _second_moments(data: Dataset) -> Floats:
    """X'X / n, with the intercept's column of ones."""
    objective = objective_of(data)
    with np.errstate(over="ignore", invalid="ignore"):
        # At theta = 0, every row of a two-class loss has the largest curvature that it can.
        loss, zero = LogLoss(), np.zeros(objective.width + 1)
        moments = (
            hessian(loss, objective.rows, zero, data.weights) / loss.curvature_bound / objective.total_weight
        )
    if not np.isfinite(moments).all():
        raise InputError(TOO_LARGE)
    return moments


@per_object
def _largest_curvature(data: Dataset) -> float:
    return loss_of(data).curvature_bound * float(np.linalg.eigvalsh(_second_moments(data))[-1])


def smoothness(data: Dataset, l2: float) -> float:
    """L: no point of the cost curves more, so plain batch descent goes downhill at every rate below 2/L."""
    return _largest_curvature(data) + l2 / objective_of(data).total_weight


@per_object
def _row_curvatures(data: Dataset) -> Floats:
    """The most that each row's own weighted loss can curve."""
    shares = 1 if data.weights is None else data.weights / data.weights.mean()
    return loss_of(data).curvature_bound * shares * objective_of(data).rows.squared_lengths()


def row_smoothness(data: Dataset, l2: float) -> float:
    """L_max: as L, for the cost of any one row."""
    return float(_row_curvatures(data).max()) + l2 / objective_of(data).total_weight


@dataclass(frozen=True)
class Smoothness:
    """The cost as batches of one size see it. Nothing is measured until a rule asks."""

    data: Dataset
    l2: float
    batch: int

    @property
    def noisy(self) -> bool:
        return self.batch < len(self.data.y)

    @property
    def of_all_rows(self) -> float:
        return smoothness(self.data, self.l2)

    @property
    def of_batch(self) -> float:
        """A small batch can curve as much as a single row does: the trace, on average."""
        typical = loss_of(self.data).curvature_bound * float(np.trace(_second_moments(self.data)))
        if (
            self.noisy and self.data.weights is not None
        ):  # a heavy row counts for more, and has a larger gradient
            typical = float(np.average(_row_curvatures(self.data), weights=self.data.weights))
        return self.of_all_rows + 2 * self._single_share * typical

    @property
    def of_worst_batch(self) -> float:
        """From L_max for one row down to L for all of them."""
        share = self._single_share
        return (1 - share) * self.of_all_rows + share * row_smoothness(self.data, self.l2)

    @property
    def column_size(self) -> float:
        """The largest column's root mean square."""
        return math.sqrt(float(np.diag(_second_moments(self.data)).max()))

    @property
    def noise(self) -> float:
        """About how far one entry of a batch's gradient is from the true one."""
        return self.column_size / (2 * math.sqrt(self.batch))

    @property
    def _single_share(self) -> float:
        """The share of one row's noise that is left in a batch."""
        n = len(self.data.y)
        return (n - self.batch) / (self.batch * (n - 1))
