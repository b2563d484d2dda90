"""Which rows are trained on and held out, and how much each of them counts."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Floats, Indices
from logreg_core.data.messages import count, quote
from logreg_core.data.options import DataOptions
from logreg_core.errors import InputError

MOST_CASES = 10**9  # that NumPy can draw from


def balanced(y: Floats, counts: Floats | None) -> Floats:
    """Weights that give each class the same total, and leave the sum over all rows as it was."""
    totals = np.bincount(y.astype(np.intp), counts)
    factors = totals.sum() / np.count_nonzero(totals) / totals[y.astype(np.intp)]
    return factors if counts is None else factors * counts


class Split(NamedTuple):
    """Rows to train on and to hold out, with their counts. A row that counts several cases can be in both."""

    training: Indices
    holdout: Indices
    training_counts: Floats | None
    holdout_counts: Floats | None

    @classmethod
    def of(cls, rows: Indices, counts: Floats | None, held: NDArray[Any]) -> Self:
        """`held` is the share of each row that is held out."""
        kept, out = held < 1, held > 0
        if counts is None:
            return cls(rows[kept], rows[out], None, None)
        taken = np.where(kept, np.round(counts * held), counts)
        return cls(rows[kept], rows[out], (counts - taken)[kept], taken[out])


def cases_in(counts: Floats | None) -> NDArray[np.int64] | None:
    """Whole-number weights are that many rows, so they are split case by case. Others keep their rows whole."""
    if counts is None or counts.sum() >= MOST_CASES or (counts % 1).any() or counts.max() == 1:
        return None
    return counts.astype(np.int64)


def split_rows(
    rows: Indices, y: Floats, counts: Floats | None, classes: Sequence[str], options: DataOptions
) -> Split:
    """With the same share of each class held out. `y` and `counts` cover the whole table."""
    counts = None if counts is None else counts[rows]
    if not options.holdout:
        return Split(rows, rows[:0], counts, None if counts is None else counts[:0])
    random, held = np.random.default_rng(options.split_seed), np.zeros(len(rows))
    cases = cases_in(counts) if options.weight_kind == "counts" else None
    for number, label in enumerate(classes):
        positions = np.flatnonzero(y[rows] == number)
        total = len(positions) if cases is None else int(cases[positions].sum())
        size = int(options.holdout * total + 0.5)
        if size in (0, total):
            side, change = ("training rows", "Lower") if size else ("holdout", "Raise")
            raise InputError(
                f"The class {quote(label)} has {count(total, 'row')}, so a holdout of "
                f"{options.holdout:g} leaves none of them in the {side}. {change} it, or set it to 0."
            )
        if cases is None:
            held[random.permutation(positions)[:size]] = 1
        else:
            held[positions] = random.multivariate_hypergeometric(cases[positions], size) / cases[positions]
    return Split.of(rows, counts, held)
