"""The careful way to the optimum: Newton's method on the margins, in coordinates that keep every digit.

A margin is a row's score for its own class less its score for one rival class, so it is linear in the
parameters, and a row's loss is log(1 + sum of exp(-margin)). This one form covers two classes and softmax,
and lets a separated margin be left out.
"""

import math
from collections.abc import Iterator

import numpy as np

from logreg_core.arrays import Floats, Mask
from logreg_core.cancelling import Cancel, check
from logreg_core.optimum.algebra import inner, inverse_root, orthogonalise, pieces, typical_sizes
from logreg_core.optimum.certificates import SAFE_MOVE

MOST_STEPS = 700  # a stray value of 1e100 alone needs 230
SURE_MARGIN = 12.0


class Descent:
    """`matrix` has a line for each row and rival, then lines whose squares add up to twice the L2 penalty.

    Its columns are `recipes` of the parameters. Only the margins that are `counted` enter the cost.
    """

    def __init__(
        self, matrix: Floats, recipes: Floats, counted: Mask, shares: Floats, cancel: Cancel | None
    ) -> None:
        self._matrix, self._recipes, self._shares, self._cancel = matrix, recipes, shares, cancel
        self._counted, self._lines = counted, counted.size
        self._values = np.zeros(len(matrix))
        self.theta = np.zeros(len(recipes))
        self.cost, self.errors, self._own_probability = self._loss(self._values)
        self.gap = math.inf
        self.root = recipes  # root root' is the inverse Hessian, once there is a certificate

    @property
    def margins(self) -> Floats:
        return self._margins(self._values)

    def run(self) -> Iterator[Mask]:
        """Descend to a certificate. Whenever it seems that some margins grow for ever, yield the suspects."""
        suspects, gain = np.zeros_like(self._counted), math.inf
        for _ in range(MOST_STEPS):
            if self.margins.min() > 0.5 and len(self._matrix) == self._lines:
                yield self._counted
            root = inverse_root(self._hessian(), 1e11)
            if root is None or gain < 1e-9 * self._shares.min():
                sure = self._counted & (self.margins > SURE_MARGIN)
                if (sure != suspects).any():
                    yield (suspects := sure)
            if root is None and (root := self._change_coordinates()) is None:
                return
            whitened = self._negative_gradient(self._values, self.errors) @ self._matrix @ root
            step = root @ whitened
            moves, last_gain, gain = self._matrix @ step, gain, float(whitened @ whitened)
            safe = self._is_safe(moves)
            if safe and (gain < 1e-20 * self.cost or last_gain / 2 < gain < 1e-13 * self.cost):
                self.gap, self.root = gain, self._recipes @ root
                return
            if not (length := self._search(moves, safe)):
                return
            self.theta = self.theta + self._recipes @ (length * step)

    def _margins(self, values: Floats) -> Floats:
        return np.where(self._counted, values[: self._lines].reshape(self._counted.shape), np.inf)

    def _loss(self, values: Floats) -> tuple[float, Floats, Floats]:
        """The cost, each rival's probability, and that of the row's own class."""
        check(self._cancel)
        margins, ridge = self._margins(values), values[self._lines :]
        lowest = np.minimum(margins.min(axis=1), 0)
        odds, own = np.exp(lowest[:, None] - margins), np.exp(lowest)
        rivals = odds.sum(axis=1)
        cost = self._shares @ (np.log1p(rivals + (own - 1)) - lowest) + ridge @ ridge / 2
        return float(cost), odds / (own + rivals)[:, None], own / (own + rivals)

    def _negative_gradient(self, values: Floats, errors: Floats) -> Floats:
        """Minus the cost's derivative by each line's value."""
        return np.concatenate([(self._shares[:, None] * errors).ravel(), -values[self._lines :]])

    def _hessian(self) -> Floats:
        (rows, rivals), width = self._counted.shape, self._matrix.shape[1]
        lines, ridge = self._matrix[: self._lines], self._matrix[self._lines :]
        weighted = self._shares[:, None] * self.errors
        if rivals == 1:
            return inner(lines, lines, weighted[:, 0] * self._own_probability, self._cancel) + ridge.T @ ridge
        total = ridge.T @ ridge
        for part in pieces(rows, width * math.isqrt(rivals), self._cancel):
            # A variance over the classes, taken about its mean so that nothing cancels.
            block = lines.reshape(rows, rivals, width)[part]
            mean = np.einsum("ik,ikj->ij", self.errors[part], block)
            centred = (block - mean[:, None])[weighted[part] > 0]
            total += inner(centred, centred, weighted[part][weighted[part] > 0], self._cancel)
            total += inner(mean, mean, (self._shares * self._own_probability)[part], self._cancel)
        return total

    def _change_coordinates(self) -> Floats | None:
        """To those in which the present Hessian is far from singular."""
        curvatures = (
            self._shares[:, None] * self.errors * np.maximum(1 - self.errors, self._own_probability[:, None])
        )
        weights = np.r_[curvatures.ravel(), np.ones(len(self._matrix) - self._lines)]
        units = typical_sizes(self._matrix)  # so that no column's usual rows drown in those of another
        basis = orthogonalise(self._matrix / units, weights, 0.0, self._cancel)
        if len(basis.null):
            return None
        self._matrix, self._recipes = basis.columns, self._recipes / units @ basis.recipes
        return inverse_root(self._hessian(), 1e13)

    def _is_safe(self, moves: Floats) -> bool:
        """Whether the probabilities, extrapolated along Newton's step, stay positive (see certificates.py)."""
        moves = np.where(self.errors > 0, moves[: self._lines].reshape(self.errors.shape), 0)
        mean = (self.errors * moves).sum(axis=1)
        falls = np.where(self.errors > 0, moves - mean[:, None], 0)
        return bool(falls.max() <= SAFE_MOVE and mean.min() >= -SAFE_MOVE)

    def _search(self, moves: Floats, safe: bool) -> float:
        """Move along a step, and return how far. Slopes guide it where the cost has no digits left to."""
        length, allowed = 1.0, self.cost * (1 + 1e-13)
        for tries in range(60):
            found = self._loss(values := self._values + length * moves)
            if found[0] <= allowed:
                break
            length = min(length / 2, self._room(moves) if tries == 1 else 1.0)
        else:
            return 0.0
        while not safe and 1 <= length < 8:
            further = self._loss(beyond := values + length * moves)
            if not (further[0] <= allowed and self._negative_gradient(beyond, further[1]) @ moves > 0):
                break
            length, values, found = 2 * length, beyond, further
        self._values, (self.cost, self.errors, self._own_probability) = values, found
        return length

    def _room(self, moves: Floats) -> float:
        """How far until a row that is too far out to have any curvature comes back into sight."""
        margins, moves = self.margins.ravel(), moves[: self._lines]
        returning = (margins > 100) & (margins + moves < 0)
        spare = margins[returning] - np.maximum(30, 1e-12 * margins[returning])
        return float((spare / -moves[returning]).min(initial=1.0))
