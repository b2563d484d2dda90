"""Newton's method: the fast, exact way down that gradient descent is measured against."""

from typing import NamedTuple

import numpy as np

from logreg_core.descent.kernels import Floats
from logreg_core.descent.objective import Objective

SAMPLE_STRIDE = 11
SAMPLE_ROWS_PER_TERM = 30
MOST_STEPS = 300


class Minimum(NamedTuple):
    theta: Floats
    cost: float
    hessian: Floats  # near theta; from a sample of the rows when the table is large
    firm: bool  # the cost clearly curves upwards in every direction, so this is a true minimum


def unit_eigen(hessian: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues and directions with each parameter in its own natural unit, where rounding is least."""
    units = 1 / np.sqrt(np.maximum(np.diag(hessian), 1e-300))
    values, vectors = np.linalg.eigh(hessian * units[:, None] * units)
    return values, vectors * units[:, None]


def inverse(hessian: Floats) -> Floats:
    values, vectors = unit_eigen(hessian)
    return (vectors / np.maximum(values, 1e-15 * values[-1])) @ vectors.T


def minimise(objective: Objective, ridge: Floats, tolerance: float = 1e-22) -> Minimum:
    """Minimise mean log loss + theta' ridge theta / 2, until about `tolerance` is left to gain.

    A large table starts from the answer for a sample of its rows, and corrects that sample's
    curvature as it goes (BFGS), which is far cheaper than measuring the curvature on every row.
    """

    def evaluate(theta: Floats) -> tuple[float, Floats]:
        loss, gradient = objective.evaluate(theta)
        pull = ridge @ theta
        return loss + float(theta @ pull) / 2, gradient + pull

    theta, hessian, borrowed_steps = np.zeros(objective.width + 1), ridge, 0
    if objective.n >= SAMPLE_STRIDE * max(500, SAMPLE_ROWS_PER_TERM * objective.width):
        sample = minimise(objective.every(SAMPLE_STRIDE), ridge, 1e-7)
        if sample.firm:
            theta, hessian, borrowed_steps = sample.theta, sample.hessian, 40

    cost, gradient = evaluate(theta)
    steps_taken, gain = 0, np.inf
    while steps_taken < MOST_STEPS:
        if steps_taken >= borrowed_steps:
            hessian = objective.hessian(theta) + ridge
        if steps_taken >= borrowed_steps or steps_taken == 0:
            flatness = inverse(hessian)
        step = -flatness @ gradient
        last_gain, gain = gain, -float(gradient @ step) / 2
        if gain < tolerance * cost or last_gain / 3 < gain < 1e-16 * cost:  # done, or only rounding is left
            break
        for _ in range(40):
            new_cost, new_gradient = evaluate(theta + step)
            if new_cost <= cost * (1 + 1e-13):
                break
            step /= 2
        else:
            break
        if steps_taken < borrowed_steps:
            flatness = _bfgs(flatness, step, new_gradient - gradient)
        theta, cost, gradient = theta + step, new_cost, new_gradient
        steps_taken += 1
        if not ridge.any() and cost * objective.n < np.log(2) / 2:
            return Minimum(theta, cost, hessian, False)  # every row is on its own side: there is no bottom
    if steps_taken < borrowed_steps:
        return Minimum(theta, cost, inverse(flatness), True)
    # Where rows separate, Newton's step keeps moving some score by 1 or more, however little it gains.
    reach = float(np.abs(objective.X @ step[1:] + step[0]).max())
    return Minimum(theta, cost, hessian, reach < 0.1 and unit_eigen(hessian)[0][0] > 1e-11)


def _bfgs(flatness: Floats, step: Floats, change: Floats) -> Floats:
    """Correct an inverse Hessian so that it explains the gradient's change over the last step."""
    bend = float(step @ change)
    if bend <= 0:
        return flatness
    moved = flatness @ change / bend
    cross = np.outer(step, (1 + change @ moved) / (2 * bend) * step - moved)
    return flatness + cross + cross.T


def ridge_matrix(width: int, strength: float) -> Floats:
    """The L2 penalty's curvature: `strength` for each weight, none for the intercept."""
    return np.diag(np.r_[0.0, np.full(width, strength)])
