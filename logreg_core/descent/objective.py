"""The cost J of one table, and its derivatives, at any parameters. Large tables use every core."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from logreg_core.data.dataset import Dataset
from logreg_core.descent import kernels, machine
from logreg_core.descent.kernels import Floats
from logreg_core.memo import per_object

NARROW = 12  # up to this many terms, a column-wise copy of the table pays for itself
SEGMENT_WORK = 600_000  # values that are worth handing to another thread
MOST_SEGMENTS = 16


def _frozen(array: Floats) -> Floats:
    """One array type for the kernels, so that each is compiled once."""
    view = np.ascontiguousarray(array, dtype=np.float64).view()
    view.flags.writeable = False
    return view


def sigmoid(scores: Floats) -> Floats:
    tails = np.exp(-np.abs(scores))
    return np.where(scores < 0, tails, 1.0) / (1 + tails)


def scores_of(X: Floats, theta: Floats) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):  # a diverged run has huge parameters
        return X @ theta[1:] + float(theta[0])


class Objective:
    """J on the rows `X`, `y`. Parameters are the intercept, then one weight for each column."""

    def __init__(self, X: Floats, y: Floats) -> None:
        self.X, self.y = _frozen(X), _frozen(y)
        self.n, self.width = X.shape
        # The segments depend on the shape alone, so that the number of cores never changes a sum.
        count = min(MOST_SEGMENTS, self.n * (self.width + 8) // SEGMENT_WORK // 2 * 2) or 1
        self.segments = list(pairwise(self.n * i // count for i in range(count + 1)))

    @cached_property
    def arrays(self) -> tuple[Floats, Floats, Floats, kernels.Rows]:
        """The table as the kernels take it."""
        narrow = 0 < self.width <= NARROW
        columns = _frozen(self.X.T if narrow else np.empty((0, 0)))
        return self.X, columns, self.y, np.arange(self.n, dtype=np.uint32)

    def sums(self, theta: Floats) -> Floats:
        arrays = self.arrays

        def add(segment: tuple[int, int]) -> Floats:
            sums = np.empty(self.width + 2)
            kernels.sum_segment(*arrays, *segment, theta, np.empty((2, kernels.BLOCK)), sums)
            return sums

        with np.errstate(all="ignore"):
            return np.sum(machine.share(add, self.segments), axis=0)

    def evaluate(self, theta: Floats, l2: float = 0.0) -> tuple[float, Floats]:
        """The cost and its gradient."""
        theta, gradient = np.array(theta, dtype=np.float64), np.empty(self.width + 1)
        cost, _ = kernels.average(self.sums(theta), self.n, theta, l2 / self.n, gradient)
        return float(cost), gradient

    def cost(self, theta: Floats, l2: float = 0.0) -> float:
        return self.evaluate(theta, l2)[0]

    def hessian(self, theta: Floats, l2: float = 0.0) -> Floats:
        """The curvature: the mean of p(1 - p) * x x', with the penalty's share on the diagonal."""
        total = np.zeros((self.width + 1, self.width + 1))
        step = max(2048, 50_000 // (self.width + 1))
        for first in range(0, self.n, step):
            block = self.X[first : first + step]
            half_tails = np.exp(-0.5 * np.abs(scores_of(block, theta)))
            roots = half_tails / (1 + half_tails**2)
            weighted = block * roots[:, None]
            total[0, 0] += roots @ roots
            total[0, 1:] += roots @ weighted
            total[1:, 1:] += weighted.T @ weighted
        total[1:, 0] = total[0, 1:]
        total[1:, 1:] += l2 * np.eye(self.width)
        return total / self.n

    def every(self, stride: int) -> "Objective":
        return Objective(self.X[::stride], self.y[::stride])


@per_object
def objective_of(data: Dataset) -> Objective:
    return Objective(data.X, data.y)
