"""From scores to probabilities. This file loads no compiler, so that scoring with a model file starts quickly."""

import numpy as np

from logreg_core.arrays import Floats


def sigmoid(scores: Floats) -> Floats:
    tails = np.exp(-np.abs(scores))
    return np.where(scores < 0, tails, 1.0) / (1 + tails)


def softmax(scores: Floats) -> Floats:
    """`scores` has a column for each class."""
    with np.errstate(over="ignore", invalid="ignore"):
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
