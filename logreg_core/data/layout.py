"""Finds the header and the first row of data among titles, comments and units."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from logreg_core.data.labels import fold
from logreg_core.data.limits import check_table
from logreg_core.data.records import Record, usual_width
from logreg_core.data.witness import Witness, is_value
from logreg_core.data.wording import count, listing, quote
from logreg_core.errors import InputError

HEAD_ROWS = 200
COMMENT = re.compile(r"(#+|//|%)(\s|$)|#[A-Za-z]+[ :]").match

_MAX_PREAMBLE = 60
_UNIT = re.compile(
    r"[(\[].*[)\]]|in .+|\W+|\w+/\w+|(?i:[kmcµ]?[gml]|s|h|min|usd|eur|°[cf]|pts|n/a"
    r"|(year|day|hour|point|euro|dollar|metre|meter|unit)s?|text|string|number|numeric|int|float)"
).fullmatch
_SENTENCE = re.compile(r"[A-Z][a-z]+( [a-z]+)+|.*:.*").fullmatch


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    header_line: int  # 0 without a header
    body: list[Record]  # the head's records from the first row of data on
    width: int
    notes: list[str]


def find_layout(records: list[Record], header_row: int | None, known: Collection[str] = ()) -> Layout:
    """`records` start at the header row if one is given. A row with a `known` name is the header."""
    if header_row and (not records or records[0].line != header_row):
        raise InputError(f"Line {header_row} is empty, so it is no header. Choose another header row.")
    if not records:
        raise InputError("The file is empty. Choose one that holds a table.")
    check_table(0, usual_width([record.reach for record in records])[0])
    records = [_uncommented(record, records[-1]) for record in records]
    witness = Witness(records)
    at = 0 if header_row else None if header_row == 0 else _find_header(records, witness, known)
    if at is None:
        return _without_header(records, witness)
    header, body = records[at], records[at + 1 :]
    notes = [f"Skipped {count(header.line - 1, 'line')} above the header."] if header.line > 1 else []
    if all(map(is_value, header.filled)):
        notes.append(f"Took the numbers on line {header.line} as names. If they are data, set header row 0.")
    for _ in range(2):
        if len(body) > 1 and _is_units(body[0], witness, surely=bool(known)):
            notes.append(f"Left out line {body[0].line}, which holds units: {listing(body[0].filled, 3)}.")
            body = body[1:]
    names = _fitted(header, body, notes)
    return Layout(names, header.line, body, len(names), notes)


def _uncommented(record: Record, last: Record) -> Record:
    """NumPy writes its header as a comment; between spaces, the mark would count as a name."""
    if record.cells[0] == "#" and record.reach > 1 and len(record.cells) == len(last.cells) + 1:
        return Record(record.line, record.cells[1:])
    return record


def _is_units(record: Record, witness: Witness, surely: bool) -> bool:
    """Words over numbers. Among rows to be scored, which must all be kept, they have to look like units."""
    names, data = witness.votes(record)
    if surely and not all(map(_UNIT, record.filled)):
        return False
    broken_data = len(record.cells) != witness.width and any(cell[0].isdigit() for cell in record.filled)
    return names > 0 and not data and not broken_data and not any(map(is_value, record.filled))


def _find_header(records: list[Record], witness: Witness, known: Collection[str]) -> int | None:
    top = records[:_MAX_PREAMBLE]
    hits = [sum(fold(cell) in known and not is_value(cell) for cell in it.cells) for it in top if known]
    if any(hits):
        return hits.index(max(hits))
    start = _after_details(top, witness, len(records))
    candidates: list[int] = []
    lines = {record.line for record in records}
    for at, record in enumerate(top[start:], start):
        is_comment = COMMENT(record.cells[0])
        # A header may share a word with its column, as "spam" does; but so does the row "absent, yes".
        outvoted = not candidates and not any(map(is_value, record.filled)) and witness.votes(record)[0]
        if not witness.is_names(record) and not outvoted:
            if witness.is_full(record) and len(record.cells) >= witness.width and not is_comment:
                break
        elif witness.is_full(record) or (len(record.cells) == witness.width and record.reach > 1):
            candidates.append(at)
            if not any(witness.votes(record)):  # a table of words: the rows below look the same
                break
        elif 1 < len(record.cells) < witness.width and record.line + 1 in lines and not is_comment:
            candidates.append(at)  # too short, but taking it for a title would lose the names

    def merit(at: int) -> tuple[bool, bool, int, int, bool, int]:
        """A title or a row of units can be as wide as the header."""
        record = records[at]
        fits = record.reach <= witness.width <= len(record.cells) + 1
        over_index = not record.cells[0] and len(record.filled) + 1 == witness.width
        units = sum(bool(_UNIT(cell)) for cell in record.filled)
        prose = bool(COMMENT(record.cells[0]) or _SENTENCE(" ".join(record.filled)[:200]))
        distinct = len(set(record.filled)) + over_index
        is_title = prose and not units and at < candidates[-1]
        return fits, units < len(record.filled), distinct, -units, not is_title, -at

    return max(candidates, key=merit, default=None)


def _after_details(top: list[Record], witness: Witness, rows: int) -> int:
    """Where the table starts, if lines such as "Rows, 30" could be mistaken for its data."""
    start = 0
    for at, (above, record) in enumerate(pairwise(top), 1):
        word_votes, number_votes = witness.votes(above)
        if is_value(above.filled[0]) or (len(above.filled) > 2 and number_votes) or 2 * at > rows:
            break
        names, data = witness.votes(record)
        set_apart = record.line > above.line + 1 or (word_votes and any(map(is_value, above.filled)))
        is_header = names > 1 and not data and witness.is_full(record) and not all(map(_UNIT, record.filled))
        if set_apart and is_header and record.cells != top[start].cells:
            start = at
    return start


def _without_header(records: list[Record], witness: Witness) -> Layout:
    def is_title(record: Record) -> bool:
        short = len(record.cells) != witness.width or len(record.filled) < min(2, witness.usually_filled)
        if len(record.cells) == witness.width and witness.votes(record)[1] and len(record.filled) == 1:
            return False
        return bool(COMMENT(record.cells[0])) or (short and not is_value(record.filled[0]))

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
    names = [name[1:-1] if len(name) > 2 and name[0] == name[-1] == "'" else name for name in names]
    width = usual_width([len(record.cells) for record in body])[0]
    rows = [record for record in body if len(record.cells) == width]
    if 2 * sum(row.reach > len(names) for row in rows) <= len(body):
        return names[: max([header.reach, *(row.reach for row in rows)])]
    row_names = [row.cells[0] for row in rows]
    distinct = len(set(row_names)) == len(rows) and all(n.isdecimal() or not is_value(n) for n in row_names)
    if width == len(names) + 1 and distinct and fold(first) not in ("id", "index", "name", ""):
        notes.append("The header is one name short, so the first column is taken to hold row names.")
        return ["", *names]
    raise InputError(
        f"The header on line {header.line}, starting {quote(first)}, has {count(len(names), 'name')}, but "
        f"line {rows[0].line} has {width:,} cells. Complete the header, check the separator, or set the "
        "header row to 0 to skip it."
    )
