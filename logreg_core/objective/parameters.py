"""What the numbers in theta mean.

theta is one flat vector: the intercept, then a weight for each term. With three or more classes, each
class has such a block, one after the other.
"""

from typing import Any

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.data.dataset import Dataset

INTERCEPT = "(intercept)"


def scores_of(X: Floats, theta: Floats) -> Floats:
    """A score for each row, or with three or more classes a row of scores."""
    blocks = theta if len(theta) == X.shape[1] + 1 else theta.reshape(-1, X.shape[1] + 1).T
    with np.errstate(over="ignore", invalid="ignore"):  # a diverged run has huge parameters
        return X @ blocks[1:] + blocks[0]


def sigmoid(scores: Floats) -> Floats:
    tails = np.exp(-np.abs(scores))
    return np.where(scores < 0, tails, 1.0) / (1 + tails)


def probabilities_of(scores: Floats) -> Floats:
    """Of the positive class, or with three or more classes of each one (softmax)."""
    if scores.ndim == 1:
        return sigmoid(scores)
    with np.errstate(over="ignore", invalid="ignore"):
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def classes_from(scores: Floats) -> Floats:
    """The likeliest class of each row, numbered as in `Dataset.y`."""
    return np.asarray(scores >= 0 if scores.ndim == 1 else scores.argmax(axis=1), np.float64)


def accuracy_of(scores: Floats, y: Floats, weights: Floats | None) -> float:
    """The share of the rows whose likeliest class is their own."""
    return float(np.average(classes_from(scores) == y, weights=weights))


def in_file_units(data: Dataset, theta: Floats) -> Floats:
    """Undo the scaling of one set of parameters, or of one in each row."""
    blocks = theta.reshape(-1, len(data.terms) + 1)
    with np.errstate(over="ignore", invalid="ignore"):
        weights = blocks[:, 1:] / data.encoder.spread
        return np.column_stack([blocks[:, 0] - weights @ data.encoder.center, weights]).reshape(theta.shape)


def parameter_names(data: Dataset) -> list[str]:
    names = [INTERCEPT, *data.terms]
    return names if data.outputs == 1 else [f"{label}: {name}" for label in data.classes for name in names]


def intercepts(data: Dataset, theta: Floats) -> Any:
    """The intercept, or with three or more classes each one's by its name."""
    return _by_class(data, theta[:: len(data.terms) + 1].tolist())


def by_term(data: Dataset, theta: Floats) -> dict[str, Any]:
    """Every weight by its term's name; with three or more classes, by class first."""
    blocks = theta.reshape(data.outputs, -1)[:, 1:].tolist()
    return _by_class(data, [dict(zip(data.terms, block, strict=True)) for block in blocks])


def _by_class(data: Dataset, values: list[Any]) -> Any:
    return values[0] if data.outputs == 1 else dict(zip(data.classes, values, strict=True))
