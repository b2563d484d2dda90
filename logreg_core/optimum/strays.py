"""Find cells that lie far from the rest of their column."""

import math
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Mask
from logreg_core.data.dataset import Dataset
from logreg_core.data.design import Split
from logreg_core.errors import InputError
from logreg_core.memo import per_object

FAR = 20  # times the range of the middle 80% of a column
LEAST_INFLATION = 100
MOST_SUSPECTS = 3  # testing one takes a fit


class Stray(NamedTuple):
    column: str
    value: float
    row: int  # in the table, from 0


class Suspect(NamedTuple):
    """A column that owes most of its variance to a few far values. They may still be harmless."""

    farthest: Stray
    far: Mask  # over the training rows
    inflation: float  # of the variance of the column's highest power


def suspects(data: Dataset, condition_number: float = 1.0) -> list[Suspect]:
    """Those large enough to explain this condition number, the largest first.

    Values that multiply a column's variance by v squeeze the other rows' curvature along it by v. A cell
    that accounts for less than half the digits of the condition number is not its main cause.
    """
    least = math.sqrt(condition_number) if math.isfinite(condition_number) else 0
    return [suspect for suspect in _all_suspects(data) if suspect.inflation > least][:MOST_SUSPECTS]


def without(data: Dataset, suspect: Suspect) -> Dataset | None:
    """The training rows but for the far ones, scaled afresh. None if no model can be fitted to them."""
    kept = ~suspect.far
    if len(np.unique(data.y[kept])) < len(data.classes):
        return None
    counts = None if data.counts is None else data.counts[kept]
    try:
        return data.fold(Split.of(data.training_rows[kept], counts, np.zeros(kept.sum())))
    except InputError:
        return None


@per_object
def _all_suspects(data: Dataset) -> list[Suspect]:
    found = []
    for feature in data.encoder.features:
        if feature.kind != "number":
            continue
        values = feature.column.values[data.training_rows]
        known = values[~np.isnan(values)]
        sample = known[:: max(1, len(known) // 5000)]
        low, middle, high = np.quantile(sample, [0.1, 0.5, 0.9], method="nearest")
        with np.errstate(all="ignore"):
            distances = np.abs(values - middle)
            far = distances > FAR * (high - low)
            if low == high or not far.any():
                continue
            inflation = (known.var() / np.nanvar(values[~far])) ** data.options.degree
        if inflation > LEAST_INFLATION:
            at = int(np.nanargmax(distances))
            farthest = Stray(feature.name, float(values[at]), int(data.training_rows[at]))
            found.append(Suspect(farthest, far, float(inflation)))
    return sorted(found, key=lambda suspect: -suspect.inflation)
