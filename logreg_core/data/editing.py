"""Add, move, relabel and remove the points of a small table with two features, on a copy.

An edit is a few words, so that a list of them fits in an address: "add X Y CLASS", "move POINT X Y",
"relabel POINT" (to the next class) and "remove POINT". Points and classes are numbered from 0.
"""

import math

import numpy as np

from logreg_core.data.dataset import Dataset
from logreg_core.data.limits import DRAWN_ROWS
from logreg_core.data.read import table_from
from logreg_core.data.table import Table
from logreg_core.errors import InputError
from logreg_core.memo import per_object

MOST_EDITS = 2000
SUFFIX = " (edited)"


def is_editable(data: Dataset) -> bool:
    kinds = [feature.kind for feature in data.encoder.features]
    return kinds == ["number", "number"] and data.table.rows <= DRAWN_ROWS and data.counts is None


@per_object
def edited(data: Dataset, edits: tuple[str, ...]) -> Table:
    """The two features and the target of the rows in use, after these edits."""
    if not is_editable(data) or len(edits) > MOST_EDITS:
        raise InputError(
            f"Only two number features on up to {DRAWN_ROWS:,} rows can take {MOST_EDITS:,} edits."
        )
    rows, order = np.unique(np.r_[data.training_rows, data.holdout_rows], return_index=True)
    target, classes = (
        data.table.columns[data.target],
        np.r_[data.y, data.y_holdout][order].astype(int).tolist(),
    )
    labels = [target.levels[it] if target.levels else it for it in target.values[rows].tolist()]
    label_of = dict(zip(classes, labels, strict=True))
    values = data.encoder.values(data.table, rows)
    points = list(zip(*values.values(), classes, labels, strict=True))

    for edit in edits:
        try:
            match edit.split():
                case ["add", x, y, number]:
                    points.append((_finite(x), _finite(y), int(number), label_of[int(number)]))
                case ["move", point, x, y]:
                    points[int(point)] = (_finite(x), _finite(y), *points[int(point)][2:])
                case ["relabel", point]:
                    following = (points[int(point)][2] + 1) % len(data.classes)
                    points[int(point)] = (*points[int(point)][:2], following, label_of[following])
                case ["remove", point] if len(points) > 2:
                    del points[int(point)]
                case _:
                    raise ValueError
        except (ValueError, LookupError):
            raise InputError(f'The edit "{edit}" cannot be made to these points. Undo it.') from None
    across, up, _, written = map(list, zip(*points, strict=True))
    columns = dict(zip([*values, data.target], (across, up, written), strict=True))
    return table_from(columns, data.table.name.removesuffix(SUFFIX) + SUFFIX)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError
    return number
