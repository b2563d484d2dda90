"""Measures a zipped workbook before it is opened, because a tiny file can unfold to fill any memory."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO
from xml.parsers import expat

from logreg_core.data.formats import SAVE_AS
from logreg_core.data.limits import MAX_WORKBOOK_BYTES, check_bytes, check_workbook_cells
from logreg_core.errors import InputError

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,12})["'][^<>]*(?<!/)>""")
_FILLED_ROW = re.compile(rb"""[<:]row\s[^<>]*?\br=["'](\d{1,12})["'][^<>]*>\s*<(?:\w+:)?c\b[^<>]*(?<!/)>""")
_SHARED_STRING = re.compile(rb"""\bt=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,12})""")
_OTHER_ZIPS = {
    "xl/workbook.bin": "a binary Excel workbook (.xlsb)",
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "Index/Document.iwa": "an Apple Numbers document",
}
_UNPACKED = "The unpacked workbook"


def check_zipped_workbook(file: IO[bytes]) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            names = archive.namelist()
            for name, what in _OTHER_ZIPS.items():
                if name in names:
                    raise InputError(f"The file is {what}, which cannot be read as a table. {SAVE_AS}")
            if "content.xml" not in names and "[Content_Types].xml" not in names:
                raise InputError("The file is a zip archive. Unpack it, and load the table inside.")
            check_bytes(sum(it.file_size for it in archive.infolist()), MAX_WORKBOOK_BYTES, _UNPACKED)
            if "content.xml" in names:
                _OdsGauge().measure(archive.open("content.xml"))
            _measure_xlsx(archive)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, expat.ExpatError, *_BAD_ENTRY) as error:
        raise InputError("The workbook is damaged or incomplete. Save or download it again.") from error
    file.seek(0)


_BAD_ENTRY = (EOFError, LookupError, OSError, RuntimeError, ValueError)


def _pieces(part: IO[bytes]) -> Iterator[bytes]:
    """The XML in pieces that end with a row, where there is one, so that no cell is cut in two."""
    rest = b""
    while piece := part.read(1 << 22):
        whole, end, rest = (rest + piece).rpartition(b"row>")
        if not end:
            whole, rest = rest, rest[-1000:]
        yield whole + end
    yield rest


def _measure_xlsx(archive: zipfile.ZipFile) -> None:
    shared = [name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")]
    lengths = [len(item) for name in shared for item in re.split(rb"</(?:\w+:)?si>", archive.read(name))]
    text = 0
    for entry in archive.infolist():
        rows = columns = 1
        for piece in _pieces(archive.open(entry)):
            cells = _FILLED_CELL.findall(piece)
            numbers = {*_FILLED_ROW.findall(piece), *(row for _, row in cells)}
            rows = max([rows, *map(int, numbers)])
            columns = max([columns, *map(_column_number, {letters for letters, _ in cells})])
            check_workbook_cells(rows * columns)
            text += sum(lengths[at] for at in map(int, _SHARED_STRING.findall(piece)) if at < len(lengths))
            check_bytes(text, MAX_WORKBOOK_BYTES, _UNPACKED)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


class _OdsGauge:
    """Follows the repeat counts of an ODS file. Empty repeats, which pad most sheets, cost nothing."""

    def __init__(self) -> None:
        self.earlier_cells = self.height = self.width = 0
        self.row = self.column = self.text = 0
        self.row_repeats = self.cell_repeats = 1

    def measure(self, content: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.CharacterDataHandler = lambda text: self._add_text(len(text))
        parser.ParseFile(content)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.earlier_cells += self.height * self.width
            self.height = self.width = self.row = 0
        elif tag == "table:table-row":
            self.row_repeats = max(1, int(attributes.get("table:number-rows-repeated", 1)))
            self.row, self.column = self.row + self.row_repeats, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.cell_repeats = max(1, int(attributes.get("table:number-columns-repeated", 1)))
            self.column += self.cell_repeats
            if any("value" in name or "formula" in name for name in attributes):
                self.height, self.width = self.row, max(self.width, self.column)
                check_workbook_cells(self.earlier_cells + self.height * self.width)
                self._add_text(len(attributes.get("office:string-value", "")))
        elif tag == "text:s":
            self._add_text(int(attributes.get("text:c", 1)))

    def _add_text(self, length: int) -> None:
        if self.height == self.row:
            self.text += max(0, length) * self.row_repeats * self.cell_repeats
            check_bytes(self.text, MAX_WORKBOOK_BYTES, _UNPACKED)
