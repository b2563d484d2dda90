"""Reads Stata and SPSS files. A column whose values all have labels becomes those labels."""

from dataclasses import replace
from functools import partial
from typing import IO, Any

import pyreadstat

from logreg_core.data.cells import Cells, Grid, spell
from logreg_core.data.columns.missing import labelled_codes
from logreg_core.data.labels import likelier_positive
from logreg_core.data.limits import MAX_FILE_BYTES, MAX_SURVEY_CELLS, check_bytes, check_table
from logreg_core.data.read.frames import cells_of_objects


def _read(reader: Any, file: IO[bytes], grid: Grid) -> None:
    read = partial(reader, file, output_format="dict", encoding=grid.detected.encoding)
    _, about = read(metadataonly=True)
    check_table(about.number_rows or 0, about.number_columns, MAX_SURVEY_CELLS)
    row_bytes = max(1, sum(about.variable_storage_width.values()))
    most_rows = min(MAX_SURVEY_CELLS // about.number_columns, MAX_FILE_BYTES // row_bytes)
    file.seek(0)
    columns, about = read(row_limit=most_rows + 1)  # a file need not state how many it has
    check_table(about.number_rows, about.number_columns, MAX_SURVEY_CELLS)
    check_bytes(about.number_rows * row_bytes, MAX_FILE_BYTES, "The unpacked file")
    grid.header = [name or "" for name in columns]
    for name, values in columns.items():
        grid.columns.append(_cells(values, about.variable_value_labels.get(name, {})))


def _cells(values: list[Any], labels: dict[Any, str]) -> Cells:
    cells = cells_of_objects(values)
    if not labels:
        return cells
    used = {value for value in set(values) if value not in (None, "") and value == value}
    numbered = {float(code): label for code, label in labels.items() if not isinstance(code, str)}
    no_answer = labelled_codes(cells.numbers, numbered)
    if not used <= set(labels) or used <= set(no_answer):
        return replace(cells, value_labels=numbered, no_answer=tuple(map(spell, no_answer)))
    named = replace(cells_of_objects([labels.get(value) for value in values]), nominal=True)
    codes = sorted(used.difference(no_answer))
    if len(codes) == 2:
        pair = [labels[code].strip() for code in codes]
        named = replace(named, positive=pair[1 if codes[0] == 0 else likelier_positive(pair)])
    return replace(named, no_answer=tuple(labels[code] for code in no_answer))


def _read_within_memory(reader: Any, file: IO[bytes], grid: Grid) -> None:
    try:
        _read(reader, file, grid)
    except pyreadstat.ReadstatError as error:
        if "allocate memory" in str(error):  # the library has one class for all its errors
            raise MemoryError from error
        raise


read_stata = partial(_read_within_memory, pyreadstat.read_dta)
read_spss = partial(_read_within_memory, pyreadstat.read_sav)
