"""Reads one sheet of an Excel or ODS workbook."""

from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import IO, Any

import numpy as np

from logreg_core.data.cells import PADDING, Grid, spell
from logreg_core.data.frames import cells_of_objects
from logreg_core.data.labels import find_name, match_name
from logreg_core.data.layout import HEAD_ROWS, find_layout
from logreg_core.data.limits import check_table
from logreg_core.data.options import ReadOptions
from logreg_core.data.records import Record
from logreg_core.data.wording import listing, quote
from logreg_core.errors import InputError


def read_workbook(file: IO[bytes], options: ReadOptions, known: Collection[str]) -> Grid:
    sheets, chosen, rows = _load(file, options.sheet)
    first = (options.header_row or 1) - 1
    records = (Record(line, list(map(_shown, row))) for line, row in enumerate(rows[first:], first + 1))
    head = list(islice((record for record in records if record.reach), HEAD_ROWS))
    if not head and not options.header_row:
        raise InputError(f"The sheet {quote(chosen)} is empty. Choose a sheet that holds a table.")
    layout = find_layout(head, options.header_row, known)
    start = layout.body[0].line - 1 if layout.body else len(rows)
    columns = [cells_of_objects(column) for column in zip(*rows[start:], strict=True)]
    header = layout.header and layout.header + [""] * (len(columns) - len(layout.header))
    notes = [f"Read the sheet {quote(chosen)}, out of {listing(sheets)}."] if len(sheets) > 1 else []
    detected = options.but(sheet=chosen, header_row=layout.header_line)
    return Grid(header, columns, detected, np.arange(start, len(rows)) + 1, notes + layout.notes, sheets)


def _shown(cell: object) -> str:
    if isinstance(cell, timedelta):
        return spell(cell / timedelta(days=1))
    return spell(cell) if isinstance(cell, float) else str(cell).strip(PADDING).removesuffix(" 00:00:00")


def _load(file: IO[bytes], wanted: str | None) -> tuple[tuple[str, ...], str, Sequence[Sequence[Any]]]:
    """The names of the sheets, the chosen one, and its rows from A1 on."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(file)
        open_sheet = partial(book.get_sheet_by_name, load_merged_cells=False)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        if wanted is None:
            visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            sheet = _first_table(map(open_sheet, visible or names))
        elif match_name(wanted, names) is None and wanted in map(str, range(1, len(names) + 1)):
            sheet = open_sheet(names[int(wanted) - 1])
        else:
            sheet = open_sheet(find_name(wanted, names, "sheet"))
        check_table(sheet.height, sheet.width)
        return names, sheet.name, sheet.to_python(skip_empty_area=False)
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust library is not an Exception
        raise InputError(
            "The file is not a readable workbook: it is damaged, protected by a password, or another kind "
            "of document. Open it in a spreadsheet program, and save it again as .xlsx or CSV."
        ) from error


def _first_table(sheets: Iterable[Any]) -> Any:
    """Passes over cover sheets and notes, which are small or hold hardly any numbers."""
    largest = None
    for sheet in sheets:
        if sheet.width > 1 and sheet.height > 5:
            top = sheet.to_python(nrows=50)
            if 2 * sum(any(isinstance(cell, int | float) for cell in row) for row in top) > len(top):
                return sheet
        if largest is None or sheet.width * sheet.height > largest.width * largest.height:
            largest = sheet
    return largest
