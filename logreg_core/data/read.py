"""Reads a table from a path, bytes, a file object or a DataFrame."""

import io
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from logreg_core.data.cells import PADDING, Grid
from logreg_core.data.columns import Interpreter
from logreg_core.data.delimited import read_delimited
from logreg_core.data.draft import Draft
from logreg_core.data.formats import binary_format
from logreg_core.data.frames import read_frame, read_parquet_file
from logreg_core.data.labels import made_unique
from logreg_core.data.limits import MAX_FILE_BYTES, check_bytes
from logreg_core.data.options import ReadOptions
from logreg_core.data.table import Table
from logreg_core.data.tidy import tidy
from logreg_core.data.wording import count, listing, quote
from logreg_core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | bytes | IO[bytes] | IO[str] | pd.DataFrame"

UNNAMED_FIRST_COLUMN = "unnamed"
_DETECT = ReadOptions()


def read_table(source: Source, options: ReadOptions = _DETECT, name: str | None = None) -> Table:
    """Read delimited text, a workbook, Parquet or a DataFrame. Whatever `options` leave open is detected."""
    grid = read_grid(source, options)
    header, names = column_names(grid)
    drafts = [Draft(name, cells) for name, cells in zip(names, grid.columns, strict=True)]
    interpreter = Interpreter(grid, drafts)
    columns = {draft.name: interpreter.column(draft) for draft in drafts}
    detected = interpreter.detected
    if detected.decimal == "comma":
        grid.notes.append("Read commas in numbers as decimal marks.")
    notes = (*grid.notes, *interpreter.notes)
    return Table(name or name_of(source), columns, grid.rows, notes, detected, grid.sheets, header)


def name_of(source: Source) -> str:
    if _is_frame(source):
        return "DataFrame"
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return Path(path).name if isinstance(path, str | os.PathLike) else "table"


def read_grid(source: Source, options: ReadOptions, known: Collection[str] = ()) -> Grid:
    """The cells of the table. Rows to be scored come with the `known` names of a model's columns."""
    if _is_frame(source):
        grid = read_frame(source, options)  # type: ignore[arg-type]
    else:
        with _opened(source) as (file, was_text):
            grid = _read_file(file, options.but(encoding="utf-8") if was_text else options, known)
    if grid.lines is not None:
        tidy(grid, keep_sparse_rows=bool(known))
    if not grid.rows:
        raise InputError("The table has no rows of data. Add rows below the column names.")
    return grid


def _is_frame(source: object) -> bool:
    return isinstance(source, getattr(sys.modules.get("pandas"), "DataFrame", ()))


@contextmanager
def _opened(source: Any) -> Iterator[tuple[IO[bytes], bool]]:
    """A seekable binary file, and whether the source was text already."""
    try:
        if isinstance(source, str | os.PathLike):
            with _open_path(source) as file:
                yield (file if file.seekable() else io.BytesIO(file.read(MAX_FILE_BYTES + 1))), False
            return
        content = _content(source)
        is_text = isinstance(content, str)
        yield io.BytesIO(content.encode(errors="replace") if isinstance(content, str) else content), is_text
    except OSError as error:
        reason = (error.strerror or "it is not open for reading").lower()
        raise InputError(
            f"The file {quote(name_of(source))} cannot be read: {reason}. Check the path and its permissions."
        ) from error


def _open_path(source: str | os.PathLike[str]) -> IO[bytes]:
    text = os.fspath(source)
    if "\n" in text or "\0" in text:
        raise InputError("A path was expected, not the table's text. Pass the text as io.StringIO(text).")
    if "://" in text:
        raise InputError("Web addresses are not fetched. Download the file, and load it from disk.")
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises for Excel's "~$" files)
    shown = quote(text if len(text) <= 60 else "..." + text[-57:])
    if path.is_dir():
        raise InputError(f"{shown} is a folder. Choose a file inside it.")
    if not path.exists():
        raise InputError(f"There is no file {shown}. Check the name and the folder.")
    return path.open("rb")


def _content(source: Any) -> bytes | str:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if not hasattr(source, "read"):
        raise InputError(
            f"A {type(source).__name__} cannot be read as a table. Pass a path, a file object or a DataFrame."
        )
    try:
        # An upload is read again at every rerun, so a buffer is taken whole, wherever its position is.
        content: bytes | str = (
            source.getvalue() if hasattr(source, "getvalue") else source.read(MAX_FILE_BYTES + 1)
        )
    except UnicodeError:
        raise InputError("The file was opened with the wrong encoding. Pass its path instead.") from None
    except ValueError:
        raise InputError("The file object is closed. Pass an open file, or its path.") from None
    return content


def _read_file(file: IO[bytes], options: ReadOptions, known: Collection[str]) -> Grid:
    check_bytes(file.seek(0, os.SEEK_END), MAX_FILE_BYTES, "The file")
    file.seek(0)
    form = binary_format(file.read(512))
    file.seek(0)
    if form is None:
        return read_delimited(file, options, known)
    if form == "parquet":
        return read_parquet_file(file, options)
    from logreg_core.data.workbook import read_workbook
    from logreg_core.data.workbook_size import check_zipped_workbook

    if form == "zip":
        check_zipped_workbook(file)
    return read_workbook(file, options, known)


def column_names(grid: Grid) -> tuple[tuple[str, ...], list[str]]:
    """The file's own names, if it has any, and the names to use. Both are unique and never blank."""
    given = [name.strip(PADDING) for name in grid.detected.names]
    own = [f"col{at + 1}" for at in range(len(grid.columns))]
    if grid.header is not None:
        own[0] = UNNAMED_FIRST_COLUMN  # nearly always an index that was saved with the table
        own = [name or default for name, default in zip(grid.header, own, strict=True)]
    elif not given:
        grid.notes.append("The table has no header, so its columns are called col1, col2 and so on.")
    unique = made_unique(own)
    header = () if grid.header is None else tuple(unique)
    if not given:
        if renamed := [new for new, old in zip(unique, own, strict=True) if new != old]:
            grid.notes.append(
                f"Renamed {count(len(renamed), 'column')} with a repeated name: {listing(renamed)}."
            )
        return header, unique
    if len(given) != len(own):
        raise InputError(
            f"The table has {count(len(own), 'column')}, but the list of column names has {len(given):,}. "
            "Give one name for each column."
        )
    if not all(given) or len(set(given)) < len(given):
        raise InputError("A column name is blank or repeated. Give each column a name of its own.")
    return header, given
