"""Judges whether a row holds names or data, by what its columns usually hold."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from logreg_core.data.cells import Row, usual_width
from logreg_core.data.columns import IS_MISSING, is_value, looks_like_date
from logreg_core.data.labels import fold

_VOTING_COLUMNS = 40
_YEAR = re.compile(r"(19|20)\d\d").fullmatch


class Profile:
    """Knows what the columns usually hold, and so whether a row is data or names."""

    def __init__(self, head: Sequence[Row]) -> None:
        self.width, share = usual_width([len(row.cells) for row in head])
        if share < 0.2:
            self.width = 1
        rows = [row.cells for row in head if len(row.cells) == self.width]
        filled = sorted(sum(map(bool, cells)) for cells in rows) or [1]
        self.usually_filled = filled[len(filled) * 2 // 3]
        self.positions = sorted({*range(min(self.width, _VOTING_COLUMNS)), self.width - 1})
        self.rows = [self._sampled(cells) for cells in rows]
        self.repeats = Counter(self.rows)
        self.columns = [
            Counter(cell for cell in column if cell and not IS_MISSING(cell))
            for column in zip(*self.rows, strict=True)
        ]
        self.numeric = [
            2 * sum(map(is_value, cells)) >= len(cells) > 0
            for column in zip(*self.rows[len(self.rows) // 2 :][:20], strict=True)
            for cells in [[cell for cell in column if cell and not IS_MISSING(cell)]]
        ]

    def _sampled(self, cells: Sequence[str]) -> tuple[str, ...]:
        return tuple(fold(cells[at]) if at < len(cells) else "" for at in self.positions)

    def votes(self, row: Row) -> tuple[int, int]:
        """How many of its cells speak for a row of names, and how many for a row of data."""
        sampled = self._sampled(row.cells)
        values = [cell for cell in row.filled[:_VOTING_COLUMNS] if is_value(cell)]
        counting = len(values) > 1 and values in ([str(n + s) for n in range(len(values))] for s in (0, 1))
        may_be_names = counting or _are_headings(values)
        recurring = [
            cell
            for cell, seen in zip(sampled, self.columns, strict=False)
            if seen[cell] > self.repeats[sampled]
        ]
        if not all(map(is_value, recurring)):  # a label, as the rows below have
            counting = may_be_names = False
        from_pandas = counting and values[:3] == ["0", "1", "2"] and len(self.rows) > 20
        names = data = 0
        for cell, column, numeric in zip(sampled, self.columns, self.numeric, strict=False):
            if not cell or IS_MISSING(cell):
                continue
            others = column - Counter({cell: self.repeats[sampled]})
            enough = others.total() >= max(4, 2 * len(others))
            if not is_value(cell):
                names += numeric or (enough and cell not in others)
                data += not numeric and cell in others
            elif may_be_names and (_is_alien(cell, others) or (from_pandas and cell not in others)):
                names += 1
            elif not counting and (not may_be_names or (enough and cell in others)):
                data += 1
        return names, data

    def is_names(self, row: Row) -> bool:
        names, data = self.votes(row)
        words_only = not any(is_value(cell) or IS_MISSING(cell) for cell in row.filled[:_VOTING_COLUMNS])
        return names > data or (words_only and not data)

    def is_full(self, row: Row) -> bool:
        """Not a title or a line of export details."""
        filled = len(row.filled)
        return filled >= min(2, self.usually_filled) and 2 * filled > self.usually_filled


def _are_headings(values: Sequence[str]) -> bool:
    """Numbers that often head columns: years, dates, or a rising scale such as wavelengths."""
    if all(_YEAR(value) or looks_like_date(value) for value in values):
        return len(set(values)) == len(values)
    try:
        return len(values) > 3 and all(float(a) < float(b) for a, b in pairwise(values))
    except ValueError:
        return False


def _is_alien(value: str, others: Counter[str]) -> bool:
    """A whole number or a date, over a column that holds nothing like it."""
    if value in others or others.total() < 6:
        return False
    if looks_like_date(value):
        return not any(map(looks_like_date, others))
    if _YEAR(value):
        return not any(len(other) >= 4 and other[:4].isdecimal() for other in others)
    return value.isdecimal() and (
        len(others) <= 2 or not any(other.lstrip("-").isdecimal() for other in others)
    )
