"""Reads Weka's ARFF, dense or sparse. SciPy's reader lacks sparse rows, strings and letters beyond ASCII."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from logreg_core.data.arrow import look_up, to_text
from logreg_core.data.cells import Cells, Grid
from logreg_core.data.columns import IS_MISSING
from logreg_core.data.limits import MAX_SURVEY_CELLS, check_table
from logreg_core.data.messages import quote
from logreg_core.errors import InputError

WEIGHTS = "instance weight"

_QUOTED = r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\""""
_VALUE = re.compile(rf"{_QUOTED}|([^\s,{{}}]+)")
_QUOTED_OR_COMMENT = re.compile(rf"(?<![^\s,{{])(?:{_QUOTED})|(?P<comment>(?<![^\s,}}'\"])%.*)")
_WEIGHT = re.compile(r"[,\s]\s*\{\s*([^\s,{}]+)\s*\}$")
_NOMINAL = re.compile(r"\{.*\}$").search
# Java's date patterns, as strptime writes them.
_DATE_PARTS = {
    **{"yyyy": "%Y", "yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"},
    **{"dd": "%d", "d": "%d", "DDD": "%j", "D": "%j", "EEEE": "%A", "EEE": "%a", "E": "%a"},
    **{"HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "m": "%M", "ss": "%S", "s": "%S"},
    **{"SSS": "%f", "a": "%p", "z": "%Z", "zzz": "%Z", "Z": "%z", "X": "%z", "XX": "%z", "XXX": "%z"},
}


class Attribute(NamedTuple):
    name: str
    levels: Sequence[str]  # if it is nominal
    date_format: str

    @property
    def omitted(self) -> str:
        """What a sparse row leaves out."""
        return self.levels[0] if self.levels else "0"


def read_arff(lines: Iterable[str], grid: Grid) -> None:
    attributes: list[Attribute] = []
    rows: list[list[str]] = []
    weights: dict[int, str] = {}
    for number, written in enumerate(lines, 1):
        line = _without_comment(written).strip()
        if line.lower().startswith("@attribute") and not rows:
            attributes.append(_attribute(line, number))
        elif line and not line.startswith("@"):
            if line.endswith("}") and (weight := _WEIGHT.search(line)):
                line, weights[len(rows)] = line[: weight.start()], weight[1]
            rows.append(_row(line, attributes, number))
        check_table(len(rows), len(attributes), MAX_SURVEY_CELLS)
    grid.header, grid.marks = [attribute.name for attribute in attributes], {"point"}
    grid.columns = list(map(_cells, attributes, zip(*rows, strict=True)))
    if weights:  # they stand first, so that the class stays last
        column = Cells.of(to_text([weights.get(row, "1") for row in range(len(rows))]))
        grid.header.insert(0, WEIGHTS)
        grid.columns.insert(0, replace(column, holds_weights=True))
        grid.notes.append(f"The file's instance weights are the column {quote(WEIGHTS)}.")


def _without_comment(line: str) -> str:
    found = _QUOTED_OR_COMMENT.finditer(line) if "%" in line else ()
    return next((line[: part.start()] for part in found if part["comment"]), line)


def _values(text: str) -> list[str]:
    """A bare ? is the one way to write a missing value."""
    parts = _VALUE.findall(text)
    return ["" if bare == "?" else bare or re.sub(r"\\(.)", r"\1", one or two) for one, two, bare in parts]


def _attribute(line: str, number: int) -> Attribute:
    if len(values := _values(line)) < 3:
        raise InputError(f"Line {number} of the ARFF file must give an attribute's name and its type.")
    _, name, kind, *rest = values
    if _NOMINAL(line):
        return Attribute(name, [kind, *rest], "")
    if kind.lower() == "relational":
        raise InputError(f"The attribute {quote(name)} holds a table in each row. Flatten it in Weka first.")
    return Attribute(name, [], " ".join(rest) if kind.lower() == "date" else "")


def _row(line: str, attributes: Sequence[Attribute], number: int) -> list[str]:
    values = _values(line)
    if line.startswith("{"):
        given = dict(zip(values[::2], values[1::2], strict=False))
        values = [given.pop(str(at), attribute.omitted) for at, attribute in enumerate(attributes)]
        values += given
    if len(values) != len(attributes):
        raise InputError(f"Line {number} of the ARFF file must have one value for each attribute.")
    return values


def _cells(attribute: Attribute, values: Sequence[str]) -> Cells:
    if attribute.levels:
        undeclared = set(filter(IS_MISSING, set(values).difference(attribute.levels)))
        values = ["" if value in undeclared else value for value in values]
    cells = Cells.of(to_text(values))
    if attribute.date_format and cells.codes is not None:
        # Where the format does not fit, the dates are read like those of any other file.
        with suppress(ValueError, re.error):
            days = _days(cells.words.to_pylist(), attribute.date_format)
            return Cells(look_up(np.array(days), cells.codes, np.nan), dated=True)
    return replace(cells, nominal=bool(attribute.levels))


def _days(dates: Sequence[str], date_format: str) -> list[float]:
    def translated(part: re.Match[str]) -> str:
        return part[0].strip("'") if part[0].startswith("'") else _DATE_PARTS.get(part[0], part[0])

    pattern = re.sub(r"'[^']*'|([A-Za-z])\1*", translated, date_format)
    moments = (datetime.strptime(date, pattern) for date in dates)
    return [moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86_400 for moment in moments]
