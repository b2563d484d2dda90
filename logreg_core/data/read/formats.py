"""Tells formats apart by their content, unpacks archives, and names the formats that are not read."""

import gzip
import io
import re
import zipfile
from pkgutil import resolve_name
from typing import IO

from logreg_core.data.cells import Grid
from logreg_core.data.limits import MAX_FILE_BYTES, check_bytes
from logreg_core.data.messages import listing, validating
from logreg_core.data.read.isolated import read_isolated
from logreg_core.errors import InputError

SAVE_AS = "Save the table as CSV, Excel, ODS or Parquet."

# By how the file starts. Each reader is imported only when it is needed.
_READERS = {
    rb"\x1f\x8b": "formats:read_gzip",
    rb"PK(\x03\x04|\x05\x06)": "formats:read_zip",
    rb"\xd0\xcf\x11": "workbook:read_workbook",
    rb"PAR1\x15": "parquet:read_parquet",
}
_FRAGILE_READERS = {
    rb"MATLAB 5\.0 MAT": ("matlab:read_matlab", "MATLAB"),
    rb"\$FL[23]@": ("surveys:read_spss", "SPSS"),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": ("surveys:read_stata", "Stata"),
}
_OTHERS = {
    rb"%PDF-|\{\\rtf": "a PDF or RTF document",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar(\x00|  \x00)": "an unusual archive",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|RIFF....WEBP": "an image",
    rb"SQLite format 3": "an SQLite database",
    rb"\x93NUMPY|\x80[\x02-\x05]|ARROW1|FEA1|RD[XA][23]\n": "a saved NumPy, Python, Arrow or R object",
    rb"\x89HDF|MATLAB 7\.3 MAT": "in HDF5 format (in MATLAB, save with -v7)",
    rb'\s*(\{\s*("[^"\n]*"\s*:|\})|\[\s*([\[{\]]|(-?[\d.]+|"[^"\n]*")\s*,))': "JSON",
    rb"(?i)\s*(<!--[^>]*>\s*)?<(!doctype html|html|head|body|table|div|meta|style)[\s>]": "an HTML page",
    rb"\s*<(\?xml|\w+( [^<>\n]*)?>\s*<)": "XML",
}
_OTHER_ZIPS = {
    "xl/workbook.bin": "a binary Excel workbook (.xlsb)",
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "Index/Document.iwa": "an Apple Numbers document",
}
_NO_TABLE = re.compile(r"(?i)(^|/)(\.[^./]|__MACOSX|~\$)|(/|\.(md|names|pdf|docx?|html?))$").search
_PAPERWORK = re.compile(r"(?i)(^|/)(readme|licen[cs]e|index$)[^/]*$").search
_TABLE_ENDING = re.compile(r"(?i)\.(csv|tsv|xlsx?|ods|parquet|arff|mat|sav|dta|data)$").search
_DAMAGED = "The archive is damaged, incomplete or protected by a password. Save or download it again."


def read_file(file: IO[bytes], grid: Grid, unpacked: bool = False) -> None:
    check_bytes(file.seek(0, io.SEEK_END), MAX_FILE_BYTES, "The file")
    file.seek(0)
    start = file.read(4096).removeprefix(b"\xef\xbb\xbf")
    file.seek(0)
    for pattern, (name, program) in _FRAGILE_READERS.items():
        if re.match(pattern, start):
            return read_isolated(f"{__package__}.{name}", program, file, grid)
    reader = next((name for pattern, name in _READERS.items() if re.match(pattern, start)), None)
    for pattern, what in _OTHERS.items():
        if not reader and re.match(pattern, start, re.DOTALL):
            raise InputError(f"The file is {what}, which cannot be read as a table. {SAVE_AS}")
    inner = resolve_name(f"{__package__}.{reader or 'delimited:read_text'}")(file, grid)
    if inner is not None:  # it was an archive
        if unpacked:
            raise InputError("The archive holds another archive. Unpack it, and load the table inside.")
        read_file(io.BytesIO(inner), grid, unpacked=True)
    return None


def read_gzip(file: IO[bytes], grid: Grid) -> bytes:
    with validating(_DAMAGED), gzip.open(file) as inner:
        # Seeking unpacks without keeping anything, so the size is known before the memory is taken.
        check_bytes(inner.seek(MAX_FILE_BYTES + 1), MAX_FILE_BYTES, "The unpacked file")
        inner.seek(0)
        return inner.read()


def read_zip(file: IO[bytes], grid: Grid) -> bytes | None:
    """The one table inside, unless the archive is itself a workbook."""
    from logreg_core.data.read.workbook import read_workbook

    with validating(_DAMAGED), zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        if other := next((what for name, what in _OTHER_ZIPS.items() if name in names), None):
            raise InputError(f"The file is {other}, which cannot be read as a table. {SAVE_AS}")
        if {member.compress_type for member in archive.infolist()} - {
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        }:
            raise InputError("The zip archive has an unusual compression. Unpack it, and load the table.")
        if "content.xml" in names or "[Content_Types].xml" in names:
            read_workbook(file, grid, archive)
            return None
        files = [name for name in names if not _NO_TABLE(name)]
        tables = [name for name in files if _TABLE_ENDING(name) or not _PAPERWORK(name)] or files
        if len(tables) != 1:
            raise InputError(f"The zip holds {listing(tables) or 'no table'}. Unpack it, and load one table.")
        size = archive.getinfo(tables[0]).file_size
        check_bytes(size, MAX_FILE_BYTES, "The unpacked file")
        return archive.open(tables[0]).read(size)
