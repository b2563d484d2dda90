"""Reads each column as its kind, settling decimal marks and date order across the table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logreg_core.arrays import Floats, Mask
from logreg_core.data.arrow import look_up, matches, to_arrow, to_text
from logreg_core.data.cells import Cells, Grid, spell
from logreg_core.data.columns.no_answer import find_codes, without_codes
from logreg_core.data.columns.numerals import LOSES_DIGITS
from logreg_core.data.columns.raw import RawColumn
from logreg_core.data.messages import count, listing, quote
from logreg_core.data.options import ReadOptions
from logreg_core.data.table import Column, Kind, Table


class ColumnReader:
    """Reads the columns of one grid. What one column proves about marks and date order helps the rest."""

    def __init__(
        self, grid: Grid, names: Sequence[str], kinds: Sequence[Kind | None], strict: bool = False
    ) -> None:
        self.grid, self.options, self.habits = grid, grid.detected, grid.habits
        self.declared = [code for code in self.options.missing if code.lower() != "none"]
        cells = [without_codes(it, self.declared) if self.declared else it for it in grid.columns]
        self.raws = [RawColumn(*column, strict) for column in zip(names, cells, kinds, strict=True)]
        self.marks = grid.marks.union(*(raw.marks for raw in self.raws))
        self.orders = set[str]().union(*(raw.orders for raw in self.raws))
        self.used_marks, self.used_orders = set(grid.marks), set[str]()
        self.notes: list[str] = []  # on the column that is being read

    @property
    def detected(self) -> ReadOptions:
        """The options, with the decimal mark and date order filled in where the columns agree."""
        used = {"decimal": self.used_marks, "date_order": self.used_orders}
        return self.options.but(**{name: min(found) for name, found in used.items() if len(found) == 1})

    def column(self, at: int, no_answer: Sequence[float] | None = None) -> Column:
        """`no_answer` are the column's codes for a missing value; by default they are looked for."""
        raw, self.notes = self.raws[at], []
        if self.declared:
            emptied = raw.cells.empty(slice(None)).sum() - self.grid.columns[at].empty(slice(None)).sum()
            self._note(raw, emptied, "cell", f"with {listing(self.declared)} read as missing")
        if raw.kind == "category":
            column, merged = raw.as_category()
            self._note(raw, len(merged), "other spelling", f"of a label merged ({listing(merged, 3)})")
        else:
            column = self._measurements(raw, () if self.options.missing or raw.kind == "date" else no_answer)
        return replace(column, notes=tuple(self.notes))

    def _note(self, raw: RawColumn, cells: int, noun: str, fate: str) -> None:
        if cells:
            self.notes.append(f"{quote(raw.name)}: {count(cells, noun)} {fate}.")

    def _measurements(self, raw: RawColumn, no_answer: Sequence[float] | None) -> Column:
        cells, values, problem, lossy = raw.cells, raw.cells.numbers, "", False
        if cells.codes is not None:
            worth, problem = self._numbers(raw) if raw.kind == "number" else self._dates(raw)
            unread, values = np.isnan(worth) & ~raw.blank, look_up(worth, cells.codes, np.nan)
            if raw.kind == "number" or cells.dated:
                values = np.where(cells.codes < 0, cells.numbers, values)
            self._note_words(raw, unread, f"without a {raw.kind} read as missing")
            self._note_words(raw, raw.bounds & ~unread, "with a bound read as that number")
            lossy = bool(problem or (unread | raw.bounds | matches(cells.words, LOSES_DIGITS)).any())
        low, high, missing = values.min(), values.max(), 0
        if not np.isfinite([low, high]).all():
            infinite = np.isinf(values)
            self._note(raw, int(infinite.sum()), "infinite value", "read as missing")
            values = np.where(infinite, np.nan, values) if infinite.any() else values
            low, high, missing = np.fmin.reduce(values), np.fmax.reduce(values), int(np.isnan(values).sum())
        if codes := tuple(find_codes(values, low, high) if no_answer is None else no_answer):
            coded = np.isin(values, codes)
            values, missing, lossy = np.where(coded, np.nan, values), missing + int(coded.sum()), True
            fate = f"with {' or '.join(map(spell, codes))} read as missing, being a code for no answer"
            self._note(raw, int(coded.sum()), "cell", f'{fate}. If it is a real value, set missing to "none"')
        written = cells.as_text() if lossy else None
        unit = raw.numerals.unit if raw.kind == "number" and cells.codes is not None else ""
        return Column(raw.name, raw.kind, values, (), missing, problem, written, no_answer=codes, unit=unit)

    def _note_words(self, raw: RawColumn, words: Mask, fate: str) -> None:
        if len(rows := raw.cells.holding(words)):
            shown = listing(raw.cells.words.filter(to_arrow(words))[:1000].to_pylist(), 3)
            self._note(raw, len(rows), "cell", f"{fate} ({shown}; first in {self.grid.place(rows[0])})")

    def _example(self, raw: RawColumn, words: Mask) -> str:
        row = raw.cells.holding(words)[0]
        return f"{quote(raw.cells.at(row))} in column {quote(raw.name)}, {self.grid.place(row)},"

    def _numbers(self, raw: RawColumn) -> tuple[Floats, str]:
        numerals, marks = raw.numerals, raw.marks
        if numerals.unit:
            self.notes.append(f"{quote(raw.name)}: read as numbers, without the {quote(numerals.unit)}.")
        if self.options.decimal != "auto":
            return numerals.under(self.options.decimal), ""
        if not numerals.ambiguous.any():
            self.used_marks |= marks
            if len(marks) == 2:
                self.notes.append(f"{quote(raw.name)}: both points and commas were read as decimal marks.")
            return np.fmin(numerals.point, numerals.comma), ""
        if mark := (min(marks) if len(marks) == 1 else "" if marks else self._likeliest_mark(raw)):
            self.used_marks.add(mark)
            return numerals.under(mark), ""
        self.used_marks.add("auto")
        return np.fmin(numerals.point, numerals.comma), (
            f"{self._example(raw, numerals.ambiguous)} may have a decimal mark or a thousands separator. "
            'Set the decimal mark to "point" or "comma".'
        )

    def _likeliest_mark(self, raw: RawColumn) -> str:
        """For a column in which every mark is followed by three digits; empty if it cannot be told."""
        if len(self.marks) == 1:
            return min(self.marks)
        numerals, separator = raw.numerals, self.options.separator
        dotted = (np.abs(numerals.point) < np.abs(numerals.comma)).any()
        if dotted and (np.abs(numerals.point) > np.abs(numerals.comma)).any():
            return ""
        # Whole numbers such as 817 beside 1,234 suggest that the mark groups thousands.
        hundreds = (np.abs(numerals.point[numerals.point == numerals.comma]) >= 100).any()
        habit = self.habits.decimal
        overruled = habit == "comma" and self.habits.separator in ("auto", "comma")
        if dotted and separator == "comma" and not overruled:
            if not hundreds:
                return "point"
            mark = "point"
        elif habit != "auto":
            mark = habit
        elif dotted:  # between semicolons, 36.665 is as likely to be German for 36,665
            mark = "" if hundreds or (separator == "semicolon" and not raw.strict) else "point"
        elif separator == "semicolon":
            mark = "" if hundreds else "comma"
        else:
            mark = "point" if hundreds or separator == "comma" else ""
        if mark:
            worth = numerals.under(mark)[np.argmax(numerals.ambiguous)]
            first = numerals.ambiguous & (np.cumsum(numerals.ambiguous) == 1)
            self.notes.append(
                f"{self._example(raw, first)} was read as {worth:g}. If not, set the decimal mark."
            )
        return mark

    def _dates(self, raw: RawColumn) -> tuple[Floats, str]:
        day_first, month_first = raw.dates
        ambiguous = (day_first < month_first) | (day_first > month_first)
        order = self.options.date_order
        if order == "auto":
            orders = raw.orders or (self.orders if ambiguous.any() else set())
            if len(orders) == 1:
                order = min(orders)
            elif not ambiguous.any():
                self.used_orders |= orders
                return np.fmin(day_first, month_first), ""
            elif not raw.orders:
                order = self.habits.date_order
        self.used_orders.add(order)
        if order != "auto":
            return (day_first if order == "day-first" else month_first), ""
        return np.where(np.isnan(day_first), month_first, day_first), (
            f"The date {self._example(raw, ambiguous)} may have the day or the month first. "
            'Set the date order to "day-first" or "month-first".'
        )


def as_kind(column: Column, kind: Kind, table: Table) -> Column:
    """As a category, each number, date or stray word is a level. As a number, other words are missing."""
    if (kind == "category") == (column.kind == "category"):
        return column
    if kind == "category":
        cells = Cells(column.values, dated=column.kind == "date")
        cells = cells if column.written is None else Cells.of(column.written)
        return RawColumn(column.name, cells, kind).as_category()[0]
    cells = Cells.of(to_text(column.levels).take(to_arrow(column.values, column.present)))
    # A table saved in format 1 must keep the numbers that its runs were trained on.
    grid, strict = Grid(table.detected, columns=[cells]), table.format == 1
    return ColumnReader(grid, [column.name], ["number"], strict).column(0)
