"""The Hessian of the loss, added up over blocks of rows that fit the cache."""

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.objective.losses import Loss
from logreg_core.objective.rows import Rows

BLOCK_VALUES = 60_000
FEWEST_BLOCK_ROWS = 1024


def hessian(loss: Loss, rows: Rows, theta: Floats, weights: Floats | None) -> Floats:
    """Summed over the rows, and without any penalty."""
    step = max(FEWEST_BLOCK_ROWS, BLOCK_VALUES // len(theta))
    if rows.length <= step:
        return loss.curvature(rows, theta, weights)
    total = np.zeros((len(theta), len(theta)))
    for first in range(0, rows.length, step):
        block = slice(first, first + step)
        total += loss.curvature(rows.take(block), theta, None if weights is None else weights[block])
    return total
