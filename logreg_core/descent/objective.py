"""The cost J of one table, and its derivatives, at any parameters. Large tables use every core."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from logreg_core.data.arrays import Floats, new_matrix
from logreg_core.data.dataset import Dataset
from logreg_core.descent.crew import Crew
from logreg_core.descent.kernels.gradient import measure
from logreg_core.descent.kernels.sums import Matrix, count_segments, segment_start
from logreg_core.memo import per_object


def _frozen(array: Floats) -> Floats:
    """One array type for the kernels, so that each is compiled once."""
    view = array.view()
    if not array.flags.c_contiguous:
        view = new_matrix(len(array), array[0].size).reshape(array.shape)
        for first in range(0, array.shape[-1], 4096):  # a piece at a time, to transpose within the cache
            view[..., first : first + 4096] = array[..., first : first + 4096]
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

    @cached_property
    def table(self) -> Matrix:
        """The rows, laid out for the fastest pass that their shape allows."""
        n, width = self.n, self.width
        if width <= 12 or (width * 4 <= n and n * width <= (4_000_000 if width <= 32 else 200_000)):
            return Matrix(self.X, self.y, _frozen(self.X.T), np.arange(width, dtype=np.uint32))
        # Memory serves four distant streams faster than one, so each segment is read by quarters.
        lines, segments = np.arange(n, dtype=np.uint32), count_segments(n, width)
        for start, end in pairwise(segment_start(k, segments, n) for k in range(segments + 1)):
            part = lines[start : end - (end - start) % 4]
            part[:] = part.reshape(4, -1).T.ravel()
        return Matrix(self.X, self.y, _frozen(np.empty((0, 0))), lines)

    @property
    def large(self) -> bool:
        """A single pass takes long enough to repay waking the other cores."""
        return self.n * (self.width + 8) > 1_000_000

    def evaluate(self, theta: Floats, l2: float = 0.0) -> tuple[float, Floats]:
        """The cost and its gradient."""
        crew = Crew(self.table, np.array(theta, np.float64))
        gradient, sums = np.empty(self.width + 1), np.empty(self.width + 2)
        with crew.helping(self.large):
            return measure(self.table, crew.team, l2 / self.n, sums, gradient), gradient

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

    def sample(self) -> "Objective":
        """A few thousand rows, enough to see the curvature; itself, if it is not much larger."""
        stride = self.n // max(2000, 10 * self.width)
        return self.every(stride | 1) if stride > 1 else self


@per_object
def objective_of(data: Dataset) -> Objective:
    return Objective(data.X, data.y)
