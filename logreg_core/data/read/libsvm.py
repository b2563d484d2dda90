"""Reads LIBSVM's sparse rows: a label, then index:value for each feature that is not 0."""

import re
from array import array
from collections.abc import Iterable

import numpy as np

from logreg_core.data.cells import Grid
from logreg_core.data.limits import check_table
from logreg_core.data.messages import quote
from logreg_core.data.read.frames import read_arrays
from logreg_core.errors import InputError


def read_libsvm(lines: Iterable[str], grid: Grid) -> None:
    labels, rows, columns, values = array("d"), array("q"), array("I"), array("d")
    for number, line in enumerate(lines, 1):
        words = [word for word in line.partition("#")[0].split() if not word.startswith("qid:")]
        if words and "," in words[0]:
            raise InputError(
                f"Line {number} of the LIBSVM file has several labels, {quote(words[0])}, but a model predicts "
                "one class for each row. Write one label on each line: 1 if it has the label of interest, else 0."
            )
        try:
            for index, value in (word.split(":") for word in words[1:]):
                rows.append(len(labels))
                columns.append(int(index))
                values.append(float(value))
            labels.extend(map(float, words[:1]))
        except (ValueError, OverflowError):
            raise InputError(f"Line {number} is not LIBSVM's label and index:value pairs.") from None
    # Rows to be scored need not mention the model's last features, nor its feature 0.
    known = [int(name[1:]) for name in grid.known if re.fullmatch("x[0-9]{1,4}", name)]
    first, last = min({1, *known, *columns}), max({1, *known, *columns})
    check_table(len(labels), last - first + 2)
    features = np.zeros((last - first + 1, len(labels)))
    features[np.asarray(columns, np.intp) - first, np.asarray(rows)] = values
    read_arrays(grid, features.T, np.asarray(labels))
    grid.header, grid.has_names = [*(f"x{at}" for at in range(first, last + 1)), "y"], True
