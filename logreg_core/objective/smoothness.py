"""How sharply the cost curves, which decides what rates are safe."""

import math
from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.data.dataset import Dataset
from logreg_core.errors import InputError
from logreg_core.memo import per_object
from logreg_core.objective.curvature import hessian
from logreg_core.objective.objective import objective_of

TOO_LARGE = "These columns hold numbers too large to train on as they are; standardise them."


def _most_bend(data: Dataset) -> float:
    """The most that a row's loss curves along its scores."""
    return 0.25 if data.outputs == 1 else 0.5


@per_object
def _second_moments(data: Dataset) -> Floats:
    """X'X / n, with the intercept's column of ones."""
    objective = objective_of(data)
    with np.errstate(over="ignore", invalid="ignore"):
        moments = (
            4 * hessian(objective.X, np.zeros(objective.width + 1), data.weights) / objective.total_weight
        )
    if not np.isfinite(moments).all():
        raise InputError(TOO_LARGE)
    return moments


@per_object
def _steepest(data: Dataset) -> float:
    return _most_bend(data) * float(np.linalg.eigvalsh(_second_moments(data))[-1])


def smoothness(data: Dataset, l2: float) -> float:
    """L: no point of the cost curves more, so plain batch descent goes downhill at every rate below 2/L."""
    return _steepest(data) + l2 / objective_of(data).total_weight


@per_object
def _row_bends(data: Dataset) -> Floats:
    """The most that each row's own weighted loss can curve."""
    shares = 1 if data.weights is None else data.weights / data.weights.mean()
    return _most_bend(data) * shares * (1 + np.einsum("ij,ij->i", data.X, data.X))


def row_smoothness(data: Dataset, l2: float) -> float:
    """L_max: as L, for the cost of any one row."""
    return float(_row_bends(data).max()) + l2 / objective_of(data).total_weight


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
    def smoothness(self) -> float:
        return smoothness(self.data, self.l2)

    @property
    def batch_smoothness(self) -> float:
        """A small batch can curve as much as a single row does: the trace, on average."""
        typical = _most_bend(self.data) * float(np.trace(_second_moments(self.data)))
        if self.noisy and self.data.weights is not None:  # a heavy row counts for more, and pulls harder
            typical = float(np.average(_row_bends(self.data), weights=self.data.weights))
        return self.smoothness + 2 * self._single_share * typical

    @property
    def worst_batch_smoothness(self) -> float:
        """From L_max for one row down to L for all of them."""
        share = self._single_share
        return (1 - share) * self.smoothness + share * row_smoothness(self.data, self.l2)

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
