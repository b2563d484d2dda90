"""Finds the header and the first row of data among titles, comments and units."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from logreg_core.data.dates import looks_like_date
from logreg_core.data.labels import fold
from logreg_core.data.limits import check_table
from logreg_core.data.numerals import IS_MISSING, LOOKS_NUMERIC
from logreg_core.data.records import Record, usual_width
from logreg_core.data.wording import count, listing, quote
from logreg_core.errors import InputError

HEAD_ROWS = 200
COMMENT = re.compile(r"(#+|//|%)(\s|$)|#[A-Za-z]+[ :]").match

_MAX_PREAMBLE = 60
_VOTING_COLUMNS = 40
_UNIT = re.compile(r"[(\[].*[)\]]|in .+|\W+|(?i:[kmcµ]?[gml]|s|h|min|years?|days?|usd|eur|°[cf])").fullmatch
_YEAR = re.compile(r"(19|20)\d\d").fullmatch


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    header_line: int  # 0 without a header
    body: list[Record]  # the head's records from the first row of data on
    width: int
    notes: list[str]


def _is_value(cell: str) -> bool:
    return bool(LOOKS_NUMERIC(cell)) or looks_like_date(cell)


class _Witness:
    """Knows what the columns usually hold, and so whether a row is data or names."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.width, share = usual_width([len(record.cells) for record in records])
        if share < 0.2:
            self.width = 1
        rows = [record.cells for record in records if len(record.cells) == self.width]
        filled = sorted(sum(map(bool, row)) for row in rows) or [1]
        self.usually_filled = filled[len(filled) * 2 // 3]
        self.positions = sorted({*range(min(self.width, _VOTING_COLUMNS)), self.width - 1})
        self.rows = [self._sampled(row) for row in rows]
        self.repeats = Counter(self.rows)
        self.columns = [
            Counter(cell for cell in column if cell and not IS_MISSING(cell))
            for column in zip(*self.rows, strict=True)
        ]
        self.numeric = [
            2 * sum(map(_is_value, cells)) >= len(cells) > 0
            for column in zip(*self.rows[len(self.rows) // 2 :][:20], strict=True)
            for cells in [[cell for cell in column if cell and not IS_MISSING(cell)]]
        ]

    def _sampled(self, cells: Sequence[str]) -> tuple[str, ...]:
        return tuple(fold(cells[at]) if at < len(cells) else "" for at in self.positions)

    def votes(self, record: Record) -> tuple[int, int]:
        """How many of its cells speak for a row of names, and how many for a row of data."""
        row = self._sampled(record.cells)
        values = [cell for cell in record.filled[:_VOTING_COLUMNS] if _is_value(cell)]
        counting = len(values) > 1 and values in ([str(n + s) for n in range(len(values))] for s in (0, 1))
        may_be_names = counting or _are_headings(values)
        recurring = [it for it, seen in zip(row, self.columns, strict=False) if seen[it] > self.repeats[row]]
        if not all(map(_is_value, recurring)):  # a label, as the rows below have
            counting = may_be_names = False
        names = data = 0
        for cell, column, numeric in zip(row, self.columns, self.numeric, strict=False):
            if not cell or IS_MISSING(cell):
                continue
            others = column - Counter({cell: self.repeats[row]})
            enough = others.total() >= max(4, 2 * len(others))
            if not _is_value(cell):
                names += numeric or (enough and cell not in others)
                data += not numeric and cell in others
            elif may_be_names and _is_alien(cell, others):
                names += 1
            elif not counting and (not may_be_names or (enough and cell in others)):
                data += 1
        return names, data

    def is_names(self, record: Record) -> bool:
        names, data = self.votes(record)
        words_only = not any(_is_value(cell) or IS_MISSING(cell) for cell in record.filled[:_VOTING_COLUMNS])
        return names > data or (words_only and (names > 0 or not data))

    def is_full(self, record: Record) -> bool:
        """Not a title or a line of export details."""
        filled = len(record.filled)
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


def find_layout(records: list[Record], header_row: int | None, known: Collection[str] = ()) -> Layout:
    """`records` start at the header row if one is given. A row with a `known` name is the header."""
    if header_row and (not records or records[0].line != header_row):
        raise InputError(f"Line {header_row} is empty, so it is no header. Choose another header row.")
    if not records:
        raise InputError("The file is empty. Choose one that holds a table.")
    check_table(0, usual_width([record.reach for record in records])[0])
    records = [_uncommented(record, records[-1]) for record in records]
    witness = _Witness(records)
    at = 0 if header_row else None if header_row == 0 else _find_header(records, witness, known)
    if at is None:
        return _without_header(records, witness)
    header, body = records[at], records[at + 1 :]
    notes = [f"Skipped {count(header.line - 1, 'line')} above the header."] if header.line > 1 else []
    for _ in range(2):
        if len(body) > 1 and _is_units(body[0], witness, surely=bool(known)):
            notes.append(f"Left out line {body[0].line}, which holds units: {listing(body[0].filled, 3)}.")
            body = body[1:]
    names = _fitted(header, body, notes)
    return Layout(names, header.line, body, len(names), notes)


def _uncommented(record: Record, last: Record) -> Record:
    """NumPy writes its header as a comment; between spaces, the mark would count as a name."""
    if record.cells[0] == "#" and len(record.cells) == len(last.cells) + 1:
        return Record(record.line, record.cells[1:])
    return record


def _is_units(record: Record, witness: _Witness, surely: bool) -> bool:
    """Words over numbers. Among rows to be scored, which must all be kept, they have to look like units."""
    names, data = witness.votes(record)
    if surely and not all(map(_UNIT, record.filled)):
        return False
    return names > 0 and not data and not any(map(_is_value, record.filled))


def _find_header(records: list[Record], witness: _Witness, known: Collection[str]) -> int | None:
    top = records[:_MAX_PREAMBLE]
    hits = [sum(fold(cell) in known and not _is_value(cell) for cell in it.cells) for it in top if known]
    if any(hits):
        return hits.index(max(hits))
    start = _after_details(top, witness, len(records))
    candidates, lines = [], {record.line for record in records}
    for at, record in enumerate(top[start:], start):
        is_comment = COMMENT(record.cells[0])
        if not witness.is_names(record):
            if witness.is_full(record) and len(record.cells) >= witness.width and not is_comment:
                break
        elif witness.is_full(record) or (len(record.cells) == witness.width and record.reach > 1):
            candidates.append(at)
            if not any(witness.votes(record)):  # a table of words: the rows below look the same
                break
        elif 1 < len(record.cells) < witness.width and record.line + 1 in lines and not is_comment:
            candidates.append(at)  # too short, but taking it for a title would lose the names

    def merit(at: int) -> tuple[bool, bool, int, int]:
        record = records[at]
        fits = record.reach <= witness.width <= len(record.cells) + 1
        distinct = len(set(record.filled)) + (not record.cells[0] and len(record.filled) + 1 == witness.width)
        # Above a narrow table a title can be as wide as the header; under a wide one, a row of units can.
        later_first = witness.width <= 2 or bool(COMMENT(record.cells[0]))
        return fits, not all(map(_UNIT, record.filled)), distinct, at - len(top) if later_first else -at

    return max(candidates, key=merit, default=None)


def _after_details(top: list[Record], witness: _Witness, rows: int) -> int:
    """Where the table starts, if an empty line sets it apart from pairs such as "Rows, 30"."""
    start = 0
    for at, (above, record) in enumerate(pairwise(top), 1):
        if (len(above.filled) > 2 and not witness.is_names(above)) or 2 * at > rows:
            break
        names, data = witness.votes(record)
        if record.line > above.line + 1 and names > 1 and not data and record.cells != top[start].cells:
            start = at if witness.is_full(record) and not all(map(_UNIT, record.filled)) else start
    return start


def _without_header(records: list[Record], witness: _Witness) -> Layout:
    def is_title(record: Record) -> bool:
        short = len(record.cells) != witness.width or len(record.filled) < min(2, witness.usually_filled)
        if len(record.cells) == witness.width and witness.votes(record)[1] and len(record.filled) == 1:
            return False
        return bool(COMMENT(record.cells[0])) or (short and not _is_value(record.filled[0]))

    start = next((at for at, record in enumerate(records) if not is_title(record)), 0)
    body = records[start:]
    notes = [f"Skipped {count(body[0].line - 1, 'line')} above the table."] if start else []
    width = max((it.reach for it in body if len(it.cells) == witness.width), default=witness.width)
    return Layout(None, 0, body, width, notes)


def _fitted(header: Record, body: list[Record], notes: list[str]) -> list[str]:
    """The names, one for each column."""
    first = header.cells[0]
    names = [
        first[2:] if first.startswith("# ") and not first.startswith("# of") else first,
        *header.cells[1:],
    ]
    width = usual_width([len(record.cells) for record in body])[0]
    rows = [record for record in body if len(record.cells) == width]
    if 2 * sum(row.reach > len(names) for row in rows) <= len(body):
        return names[: max([header.reach, *(row.reach for row in rows)])]
    row_names = [row.cells[0] for row in rows]
    distinct = len(set(row_names)) == len(rows) and all(n.isdecimal() or not _is_value(n) for n in row_names)
    if width == len(names) + 1 and distinct and fold(first) not in ("id", "index", "name", ""):
        notes.append("The header is one name short, so the first column is taken to hold row names.")
        return ["", *names]
    raise InputError(
        f"The header on line {header.line}, starting {quote(first)}, has {count(len(names), 'name')}, but "
        f"line {rows[0].line} has {width:,} cells. Complete the header, check the separator, or set the "
        "header row to 0 to skip it."
    )
