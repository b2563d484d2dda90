"""Splits lines of text into cells, and finds the separator that does so best."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logreg_core.data.cells import PADDING
from logreg_core.data.limits import MAX_LINE_CHARACTERS
from logreg_core.data.numerals import LOOKS_NUMERIC
from logreg_core.errors import InputError

# In order of preference: tabs and semicolons are seldom in a file by chance.
SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "spaces": " "}

_WORDS = re.compile(r'"((?:[^"]|"")*)"(?!\S)|([^ \t\n]+)')
_WIDE_GAP = re.compile(r"[ \t]{2,}|\t")
_RULE = re.compile(r"[-=+:|_ ]*[-=_]{3}[-=+:|_ ]*")
_TWO_HALVES = re.compile(r"\d+ +-?\d+$")  # what cutting "1,5 2,5" at its commas leaves
_ANY_SEPARATOR = re.compile(r"[,;\t|]")

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def reach(self) -> int:
        """The number of cells without the empty ones at the end."""
        return next((at for at in range(len(self.cells), 0, -1) if self.cells[at - 1]), 0)


def is_rule(cells: Sequence[str]) -> bool:
    """A drawn line, as under the header of a Markdown table."""
    return all(len(cell) < 1000 and _RULE.fullmatch(cell) for cell in cells if cell)


def split(lines: Sequence[str], separator: str, first_line: int, width: int = 0) -> Iterator[Record]:
    """The records that hold something. With a width, the lines are complete and their quotes are checked."""
    if separator == "spaces":
        records = _split_at_spaces(lines, first_line, width)
    else:
        records = _split_at(SEPARATORS[separator], lines, first_line, width)
    return (record for record in records if not is_rule(record.cells))


def _split_at(mark: str, lines: Sequence[str], first_line: int, width: int) -> Iterator[Record]:
    reader, done = csv.reader(lines, delimiter=mark, skipinitialspace=True), 0
    try:
        for cells in reader:
            spanned = lines[done : reader.line_num]
            if width and (len(spanned) > 1 or (cells and cells[-1].endswith("\n"))):
                next(csv.reader(spanned, delimiter=mark, skipinitialspace=True, strict=True))
                if width > 1 and all(line.count(mark) == width - 1 for line in spanned):
                    raise csv.Error  # two stray quotes have swallowed the whole rows between them
            yield Record(first_line + done, [cell.strip(PADDING) for cell in cells])
            done = reader.line_num
    except csv.Error:
        raise InputError(
            f"Line {first_line + done} opens a quote that is not closed where its cell ends. "
            "Close or remove the quote."
        ) from None


def _split_at_spaces(lines: Sequence[str], first_line: int, width: int) -> Iterator[Record]:
    """Any gap separates cells, unless only wide gaps give the right count, as with "New York  12"."""
    lines = [line.strip(PADDING) for line in lines]
    if not width:
        wide, wide_share = usual_width([len(_WIDE_GAP.split(line)) for line in lines if line])
        narrow, narrow_share = usual_width([len(_WORDS.findall(line)) for line in lines if line])
        width = wide if wide_share > narrow_share else narrow
    for number, line in enumerate(lines, first_line):
        cells = [bare or quoted.replace('""', '"') for quoted, bare in _WORDS.findall(line)]
        if len(cells) > width and len(aligned := _WIDE_GAP.split(line)) == width:
            cells = aligned
        yield Record(number, cells)


def usual_width(widths: Sequence[int]) -> tuple[int, float]:
    """The commonest width above one, and its share. In a tie the lower rows win: titles come first."""
    common = Counter(width for width in reversed(widths) if width > 1).most_common(1)
    return (common[0][0], common[0][1] / len(widths)) if common else (1, 0.0)


def find_separator(lines: Sequence[str]) -> str:
    text = "".join(lines)
    scores = {name: _score(lines, name) for name, mark in SEPARATORS.items() if mark in text}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] > 0 else next((it for it in SEPARATORS if it not in scores), "tab")


def _score(lines: Sequence[str], separator: str) -> float:
    """High when the rows come out equally wide, and their cells are numbers rather than fragments."""
    records = [it for it in split(lines, separator, 1) if not it.cells[0].startswith("# ")]
    width, share = usual_width([len(record.cells) for record in records])
    if share < 0.2:
        return 0
    cells = [cell for it in records[-20:] if len(it.cells) == width for cell in it.filled[:50]] or [""]
    cleanness = sum(_cleanness(cell, separator) for cell in cells) / len(cells)
    starts_well = len(records[0].cells) == width
    return max(0.01, 2 * share + cleanness + 0.25 * starts_well - 0.4 * (separator == "spaces"))


def _cleanness(cell: str, separator: str) -> int:
    if separator == "comma" and _TWO_HALVES.match(cell):
        return -1
    return 1 if LOOKS_NUMERIC(cell) else -1 if _ANY_SEPARATOR.search(cell) else 0
