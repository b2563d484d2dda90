"""Reads a column as a category."""

import numpy as np

from logreg_core.data.arrays import look_up
from logreg_core.data.cells import Cells
from logreg_core.data.draft import Draft
from logreg_core.data.labels import label_key
from logreg_core.data.table import Column

_MAX_MERGED_LEVELS = 10_000  # beyond this it is free text, which never becomes a feature


def categories(draft: Draft) -> tuple[Column, list[str]]:
    """The column with sorted levels, each in its commonest spelling; and the other spellings."""
    codes, text = draft.cells.as_words()
    words: list[str] = text.to_pylist()
    counts = np.bincount(codes + 1, minlength=len(words) + 1)[1:]
    told = np.flatnonzero(~np.append(draft.blank, np.zeros(len(words) - len(draft.blank), bool))).tolist()
    told.sort(key=counts.tolist().__getitem__, reverse=True)
    key = label_key if len(told) <= _MAX_MERGED_LEVELS else lambda word: (True, word)
    keys = [key(words[at]) for at in told]
    spelling = {found: words[at] for found, at in zip(reversed(keys), reversed(told), strict=True)}
    level_of = {found: level for level, found in enumerate(sorted(spelling))}
    recoded = np.full(len(words), -1, np.int32)
    recoded[told] = [level_of[found] for found in keys]
    values = look_up(recoded, codes, -1)
    levels = tuple(spelling[found] for found in level_of)
    merged = [words[at] for at, found in zip(told, keys, strict=True) if words[at] != spelling[found]]
    return Column(draft.name, "category", values, levels, int((values < 0).sum())), merged


def as_category(column: Column) -> Column:
    """Each distinct number or date is a level; so is a stray word, which was no number."""
    if column.kind == "category":
        return column
    cells = Cells(column.values, dated=column.kind == "date")
    if column.written is not None:
        cells = Cells.of(column.written)
    return categories(Draft(column.name, cells, "category"))[0]
