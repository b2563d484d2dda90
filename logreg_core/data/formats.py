"""Tells formats apart by their content, and names those that are not read."""

import re
from typing import IO, Any

import pyarrow as pa

from logreg_core.data.limits import MAX_PARQUET_BYTES, check_bytes, check_table
from logreg_core.data.wording import quote
from logreg_core.errors import InputError

SAVE_AS = "Save the table as CSV, Excel, ODS or Parquet."
_UNPACK = "Unpack it, and load the table inside."
_BINARY = {
    rb"%PDF-": ("a PDF document", SAVE_AS),
    rb"\x1f\x8b": ("a gzip archive", _UNPACK),
    rb"BZh\d1AY": ("a bzip2 archive", _UNPACK),
    rb"\xfd7zXZ": ("an xz archive", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("a Zstandard archive", _UNPACK),
    rb"7z\xbc\xaf": ("a 7z archive", _UNPACK),
    rb"Rar!\x1a": ("a RAR archive", _UNPACK),
    rb".{257}ustar(\x00|  \x00)": ("a tar archive", _UNPACK),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|RIFF....WEBP": ("an image", SAVE_AS),
    rb"SQLite format 3": ("an SQLite database", SAVE_AS),
    rb"\x93NUMPY": ("a NumPy array", SAVE_AS),
    rb"\x80[\x02-\x05]": ("a Python pickle", SAVE_AS),
    rb"\x89HDF": ("an HDF5 file", SAVE_AS),
    rb"MATLAB \d\.\d MAT": ("a MATLAB file", SAVE_AS),
    rb"ARROW1|FEA1": ("an Arrow (Feather) file", SAVE_AS),
    rb"\$FL[23]@": ("an SPSS file", SAVE_AS),
    rb"<stata_dta>": ("a Stata file", SAVE_AS),
    rb"RD[XA][23]\n": ("an R data file", SAVE_AS),
    rb"\{\\rtf": ("an RTF document", SAVE_AS),
}
_TEXT = {
    r"(?im)^@(relation|attribute)[ \t]": "in ARFF format",
    r"\A\s*(#.*\n)*[-+]?[\d.]+( +qid:\d+)?( +\d+:[-+\d.eE]+)+ *(#.*)?(\n[-+]?[\d.]+ +(qid|\d+):|\s*\Z)": (
        "in LIBSVM format"
    ),
    r'\A\s*(\{\s*("[^"\n]*"\s*:|\})|\[\s*([\[{\]]|(-?[\d.]+|"[^"\n]*")\s*,))': "JSON",
    r"(?i)\A\s*(<!--[^>]*>\s*)?<(!doctype html|html|head|body|table|div|meta|style)[\s>]": "an HTML page",
    r"\A\s*<(\?xml|\w+( [^<>\n]*)?>\s*<)": "XML",
}


def binary_format(start: bytes) -> str | None:
    """ "parquet", "zip" or "xls" for a file that starts so; None if it may be text."""
    for pattern, (what, remedy) in _BINARY.items():
        if re.match(pattern, start, re.DOTALL):
            raise InputError(f"The file is {what}, which cannot be read as a table. {remedy}")
    signatures = {b"PAR1\x15": "parquet", b"PK\x03\x04": "zip", b"PK\x05\x06": "zip", b"\xd0\xcf\x11": "xls"}
    return next((name for signature, name in signatures.items() if start.startswith(signature)), None)


def refuse_other_text(start: str) -> None:
    for pattern, what in _TEXT.items():
        if re.search(pattern, start[:50_000]):
            raise InputError(f"The file is {what}, which cannot be read as a table. {SAVE_AS}")


def read_parquet(file: IO[bytes], arrays_per_column: int = 1) -> tuple[Any, dict[bytes, bytes]]:
    """The Arrow table and the file's metadata, if its stated size is within the limits."""
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(file)
        groups = [about.row_group(group) for group in range(about.num_row_groups)]
        rows = max(about.num_rows, sum(group.num_rows for group in groups))
        check_table(rows, about.num_columns // arrays_per_column)
        # Sizes come from the row groups: Arrow aborts the process if asked about a damaged column chunk.
        unpacked = sum(max(0, group.total_byte_size) for group in groups)
        check_bytes(unpacked, MAX_PARQUET_BYTES, "The unpacked Parquet file")
        columns = [about.schema.column(at) for at in range(about.num_columns)]
        if lists := [column.path.split(".")[0] for column in columns if column.max_repetition_level]:
            raise InputError(f"The column {quote(lists[0])} holds lists. Drop it, or spread it over columns.")
        # As dictionaries, a long string that fills a column is held once.
        text = [column.path for column in columns if column.physical_type == "BYTE_ARRAY"]
        table = pq.ParquetFile(file, metadata=about, read_dictionary=text).read()
        table.validate(full=True)
        return table, about.metadata or {}
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError("The Parquet file is damaged or incomplete. Export it again.") from error
