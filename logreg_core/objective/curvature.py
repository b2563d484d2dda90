"""The Hessian of the log loss, as matrix products over blocks of rows that fit the cache."""

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.objective.parameters import probabilities_of, scores_of

BLOCK_VALUES = 60_000
FEWEST_BLOCK_ROWS = 1024


def hessian(X: Floats, theta: Floats, weights: Floats | None) -> Floats:
    """Summed over the rows, and without any penalty. Two classes or softmax, by the length of theta."""
    of_block = _two_classes if len(theta) == X.shape[1] + 1 else _softmax
    step = max(FEWEST_BLOCK_ROWS, BLOCK_VALUES // len(theta))
    if len(X) <= step:
        return of_block(X, theta, weights)
    total = np.zeros((len(theta), len(theta)))
    for first in range(0, len(X), step):
        rows = slice(first, first + step)
        total += of_block(X[rows], theta, None if weights is None else weights[rows])
    return total


def weighted_gram(X: Floats, roots: Floats) -> Floats:
    """The sum of root² * x x', where x is a row with a 1 in front."""
    scaled = np.empty((len(X), X.shape[1] + 1))
    scaled[:, 0] = roots
    np.multiply(X, roots[:, None], out=scaled[:, 1:])
    return scaled.T @ scaled


def _two_classes(X: Floats, theta: Floats, weights: Floats | None) -> Floats:
    """The sum of p(1 - p) * x x'."""
    half_tails = np.exp(-0.5 * np.abs(X @ theta[1:] + theta[0]))
    roots = half_tails / (1 + half_tails * half_tails)
    return weighted_gram(X, roots if weights is None else roots * np.sqrt(weights))


def _softmax(X: Floats, theta: Floats, weights: Floats | None) -> Floats:
    """The block of classes j and k is the sum of (p_j [j = k] - p_j p_k) * x x'."""
    roots = probabilities_of(scores_of(X, theta))
    if weights is not None:
        roots *= np.sqrt(weights)[:, None]
    classes, block = roots.shape[1], X.shape[1] + 1
    scaled = (roots[:, :, None] * np.column_stack([np.ones(len(X)), X])[:, None, :]).reshape(len(X), -1)
    blocks = -(scaled.T @ scaled).reshape(classes, block, classes, block)
    # A class's own block is minus the sum of its others. Unlike p - p², that keeps its digits as p nears 1.
    own = np.arange(classes)
    blocks[own, :, own, :] = 0
    blocks[own, :, own, :] = -blocks.sum(axis=2)
    return blocks.reshape(len(theta), len(theta))
