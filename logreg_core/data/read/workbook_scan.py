"""Goes through a zipped workbook before it is opened, because a tiny file can unfold to fill any memory.

On the way it finds what the library does not report: formulas without a result, and merged cells in ODS.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, TypeAlias
from xml.parsers import expat

from logreg_core.data.limits import MAX_WORKBOOK_BYTES, check_bytes, check_workbook_cells

Span: TypeAlias = tuple[tuple[int, int], tuple[int, int]]  # the first and the last (row, column), from 0

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,12})["'][^<>]*(?<!/)>""")
_FILLED_ROW = re.compile(rb"""[<:]row\s[^<>]*?\br=["'](\d{1,12})["'][^<>]*>\s*<(?:\w+:)?c\b[^<>]*(?<!/)>""")
_SHARED_STRING = re.compile(rb"""\bt=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,12})""")
_FORMULA = rb"""<c r="([A-Z]{1,3})(\d{1,7})"(?![^<>]*t="str")[^<>]*>"""
_FORMULA += rb"""<f\b[^<>]*(?:/>|>[^<>]*</f>)(?:<v ?/>|<v>%s</v>)?</c>"""


class Scan:
    def __init__(self, archive: zipfile.ZipFile | None) -> None:
        self.uncalculated: dict[int, list[tuple[int, int]]] = defaultdict(list)  # by sheet, from 1
        self.merges: dict[int, list[Span]] = defaultdict(list)
        self.is_ods = archive is not None and "content.xml" in archive.namelist()
        self.sheet = self.earlier_cells = self.height = self.width = self.row = self.column = self.text = 0
        self.row_repeats = self.cell_repeats = 1
        if archive is not None:
            self._add_text(sum(member.file_size for member in archive.infolist()))
            self.text = 0
            self._scan_xlsx(archive)
        if archive is not None and self.is_ods:
            parser = expat.ParserCreate()
            parser.StartElementHandler = self._start_ods_element
            parser.CharacterDataHandler = lambda text: self._add_ods_text(len(text))
            parser.ParseFile(archive.open("content.xml"))

    def _add_text(self, length: int) -> None:
        self.text += max(0, length)
        check_bytes(self.text, MAX_WORKBOOK_BYTES, "The unpacked workbook")

    def _scan_xlsx(self, archive: zipfile.ZipFile) -> None:
        def whole(ending: str) -> bytes:
            parts = [member for member in archive.infolist() if member.filename.lower().endswith(ending)]
            return b"".join(archive.open(part).read(part.file_size) for part in parts)

        lengths = list(map(len, re.split(rb"</(?:\w+:)?si>", whole("sharedstrings.xml"))))
        # Some libraries write 0 for every formula, and ask for the workbook to be calculated when opened.
        formula = re.compile(_FORMULA % (b"0?" if b'fullCalcOnLoad="1"' in whole("workbook.xml") else b""))
        for entry in archive.infolist():
            rows, columns, sheet = 1, 1, re.search(r"sheet(\d{1,4})\.xml$", entry.filename)
            for piece in _pieces(archive.open(entry)):
                cells = _FILLED_CELL.findall(piece)
                rows = max([rows, *map(int, {*_FILLED_ROW.findall(piece), *(row for _, row in cells)})])
                columns = max([columns, *map(_column_number, {letters for letters, _ in cells})])
                check_workbook_cells(rows * columns)
                self._add_text(
                    sum(lengths[at] for at in map(int, _SHARED_STRING.findall(piece)) if at < len(lengths))
                )
                if sheet and b"<f" in piece:
                    found = [
                        (int(row) - 1, _column_number(letters) - 1) for letters, row in formula.findall(piece)
                    ]
                    self.uncalculated[int(sheet[1])] += found

    def _start_ods_element(self, tag: str, attributes: dict[str, str]) -> None:
        """Follows the repeat counts. Empty repeats, which pad most sheets, cost nothing."""

        def times(what: str) -> int:
            return max(1, int(attributes.get(f"table:number-{what}", 1)))

        if tag == "table:table":
            self.sheet, self.earlier_cells = self.sheet + 1, self.earlier_cells + self.height * self.width
            self.height = self.width = self.row = 0
        elif tag == "table:table-row":
            self.row_repeats = times("rows-repeated")
            self.row, self.column = self.row + self.row_repeats, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            top, left, self.cell_repeats = self.row - 1, self.column, times("columns-repeated")
            self.column += self.cell_repeats
            if any("value" in name or "formula" in name for name in attributes):
                self.height, self.width = self.row, max(self.width, self.column)
                check_workbook_cells(self.earlier_cells + self.height * self.width)
                self._add_ods_text(len(attributes.get("office:string-value", "")))
            if (end := (top + times("rows-spanned") - 1, left + times("columns-spanned") - 1)) != (top, left):
                self.merges[self.sheet].append(((top, left), end))
        elif tag == "text:s":
            self._add_ods_text(int(attributes.get("text:c", 1)))

    def _add_ods_text(self, length: int) -> None:
        if self.height == self.row:
            self._add_text(length * self.row_repeats * self.cell_repeats)


def _pieces(part: IO[bytes]) -> Iterator[bytes]:
    """The XML in pieces that end with a row, where there is one, so that no cell is cut in two."""
    rest = b""
    while piece := part.read(1 << 22):
        whole, end, rest = (rest + piece).rpartition(b"row>")
        if not end:
            whole, rest = rest, rest[-1000:]
        yield whole + end
    yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
