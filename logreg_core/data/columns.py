"""Decides whether a column holds numbers, dates or categories, and reads it as that."""

from functools import cached_property

import numpy as np

from logreg_core.data.arrays import Floats, Mask, look_up, matches, to_arrow, to_text
from logreg_core.data.cells import Cells, Grid
from logreg_core.data.dates import read_dates
from logreg_core.data.labels import label_key
from logreg_core.data.numerals import INFINITE, LOSES_DIGITS, MISSING, Numerals, read_numerals
from logreg_core.data.options import ReadOptions
from logreg_core.data.table import Column, Kind
from logreg_core.data.wording import count, listing, quote

_MAX_MERGED_LEVELS = 10_000  # beyond this it is free text, which never becomes a feature


class Draft:
    """A column's cells, with each way of reading its words worked out only if it is needed."""

    def __init__(self, name: str, cells: Cells, kind: Kind | None = None) -> None:
        self.name, self.cells, self.counts = name, cells, cells.counts()
        self.kind = kind or self._likeliest_kind()

    @cached_property
    def blank(self) -> Mask:
        """The words that only say that a value is missing."""
        blank = matches(self.cells.words, MISSING)
        if matches(self.cells.words, r"\+").any():  # then "-" is the other label
            blank &= ~matches(self.cells.words, "-")
        return blank

    @cached_property
    def bare_numbers(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.cells.numbers)))

    @cached_property
    def numerals(self) -> Numerals:
        return read_numerals(self.cells.words, self.counts, self.bare_numbers)

    @cached_property
    def dates(self) -> tuple[Floats, Floats]:
        day_first, month_first = np.full((2, len(self.counts)), np.nan)
        if (told := ~self.blank).any():
            day_first[told], month_first[told] = read_dates(self.cells.words.filter(to_arrow(told)))
        return day_first, month_first

    @property
    def marks(self) -> set[str]:
        return self.numerals.marks if self.kind == "number" and len(self.counts) else set()

    @property
    def orders(self) -> set[str]:
        """The date orders that some word cannot be read without."""
        if self.kind != "date" or not len(self.counts):
            return set()
        no_day, no_month = map(np.isnan, self.dates)
        needed = {"day-first": no_month & ~no_day, "month-first": no_day & ~no_month}
        return {order for order, words in needed.items() if words.any()}

    def _likeliest_kind(self) -> Kind:
        if not len(self.counts):
            return "date" if self.cells.dated else "number"
        words, readable = self.cells.words, self.numerals.readable
        stray = ~(readable | self.blank | matches(words, INFINITE))
        strays, numbers = self.counts[stray].sum(), self.counts[readable].sum() + self.bare_numbers
        if not strays:
            return "number"
        bare = self.cells.numbers[~np.isnan(self.cells.numbers)][:10_000]
        distinct = readable.sum() + len(set(bare.tolist()))
        # "3+" beside 0, 1 and 2 is the top of a scale, not a slip.
        if distinct <= 10 and (stray & (self.counts > 1) & matches(words, r".*[0-9].*")).any():
            return "category"
        few_strays = strays <= numbers / (4 if distinct > 10 else 9) or (strays == 1 and distinct > 2)
        few_words = stray.sum() <= 3 and distinct > min(10, max(3, numbers / 2))
        if few_strays or few_words:
            return "number"
        dates = self.counts[~np.isnan(np.fmin(*self.dates))].sum()
        undated = stray & np.isnan(np.fmin(*self.dates))
        mostly_dates = dates >= 0.8 * (strays + numbers) or (undated.sum() <= 3 and dates > max(3, numbers))
        return "date" if mostly_dates else "category"


class Interpreter:
    """Reads the columns of one grid. What one column proves about marks and date order helps the rest."""

    def __init__(self, grid: Grid, drafts: list[Draft], habits: ReadOptions | None = None) -> None:
        self.grid, self.options, self.habits = grid, grid.detected, habits or ReadOptions()
        self.marks = grid.marks.union(*(draft.marks for draft in drafts))
        self.orders = set[str]().union(*(draft.orders for draft in drafts))
        self.used_marks, self.used_orders = set(grid.marks), set[str]()
        self.notes: list[str] = []

    @property
    def detected(self) -> ReadOptions:
        """The options, with the decimal mark and date order filled in where the columns agree."""
        used = {"decimal": self.used_marks, "date_order": self.used_orders}
        return self.options.but(**{name: min(found) for name, found in used.items() if len(found) == 1})

    def column(self, draft: Draft) -> Column:
        if draft.kind == "category":
            return self._category(draft)
        cells, values, problem = draft.cells, draft.cells.numbers, ""
        lossy = False
        if cells.codes is not None:
            worth, problem = self._numbers(draft) if draft.kind == "number" else self._dates(draft)
            unread = np.isnan(worth) & ~draft.blank
            values = look_up(worth, cells.codes, np.nan)
            if draft.kind == "number" or cells.dated:
                values = np.where(cells.codes < 0, cells.numbers, values)
            self._note_strays(draft, unread)
            lossy = bool(problem or unread.any() or matches(cells.words, LOSES_DIGITS).any())
        missing = len(values) - int(np.count_nonzero(np.isfinite(values)))
        if missing and (infinite := np.isinf(values)).any():
            self.notes.append(
                f"{quote(draft.name)}: {count(infinite.sum(), 'infinite value')} read as missing."
            )
            values = np.where(infinite, np.nan, values)
        return Column(
            draft.name, draft.kind, values, (), missing, problem, cells.as_text() if lossy else None
        )

    def _note_strays(self, draft: Draft, unread: Mask) -> None:
        if unread.any():
            rows = draft.cells.holding(unread)
            shown = listing(draft.cells.words.filter(to_arrow(unread))[:1000].to_pylist(), 3)
            self.notes.append(
                f"{quote(draft.name)}: {count(len(rows), 'cell')} without a {draft.kind} read as missing "
                f"({shown}; first in {self.grid.place(rows[0])})."
            )

    def _example(self, draft: Draft, words: Mask) -> str:
        row = draft.cells.holding(words)[0]
        return f"{quote(draft.cells.at(row))} in column {quote(draft.name)}, {self.grid.place(row)},"

    def _numbers(self, draft: Draft) -> tuple[Floats, str]:
        numerals, marks = draft.numerals, draft.marks
        if numerals.unit:
            self.notes.append(f"{quote(draft.name)}: read as numbers, without the {quote(numerals.unit)}.")
        if self.options.decimal != "auto":
            return numerals.under(self.options.decimal), ""
        if not numerals.ambiguous.any():
            self.used_marks |= marks
            if len(marks) == 2:
                self.notes.append(f"{quote(draft.name)}: both points and commas were read as decimal marks.")
            return np.fmin(numerals.point, numerals.comma), ""
        if mark := (min(marks) if len(marks) == 1 else "" if marks else self._likeliest_mark(draft)):
            self.used_marks.add(mark)
            return numerals.under(mark), ""
        self.used_marks.add("auto")
        return np.fmin(numerals.point, numerals.comma), (
            f"{self._example(draft, numerals.ambiguous)} may have a decimal mark or a thousands separator. "
            'Set the decimal mark to "point" or "comma".'
        )

    def _likeliest_mark(self, draft: Draft) -> str:
        """For a column in which every mark is followed by three digits; empty if it cannot be told."""
        if len(self.marks) == 1:
            return min(self.marks)
        numerals, separator = draft.numerals, self.options.separator
        dotted = (np.abs(numerals.point) < np.abs(numerals.comma)).any()
        if dotted and (np.abs(numerals.point) > np.abs(numerals.comma)).any():
            return ""
        # Whole numbers such as 817 beside 1,234 suggest that the mark groups thousands.
        hundreds = (np.abs(numerals.point[numerals.point == numerals.comma]) >= 100).any()
        if dotted and separator == "comma":
            return "point"
        if self.habits.decimal != "auto":
            mark = self.habits.decimal
        elif dotted:
            mark = "" if hundreds else "point"
        elif separator == "semicolon":
            mark = "" if hundreds else "comma"
        else:
            mark = "point" if hundreds or separator == "comma" else ""
        if mark:
            worth = numerals.under(mark)[np.argmax(numerals.ambiguous)]
            first = numerals.ambiguous & (np.cumsum(numerals.ambiguous) == 1)
            self.notes.append(
                f"{self._example(draft, first)} was read as {worth:g}. If that is wrong, set the decimal mark."
            )
        return mark

    def _dates(self, draft: Draft) -> tuple[Floats, str]:
        day_first, month_first = draft.dates
        ambiguous = (day_first < month_first) | (day_first > month_first)
        order = self.options.date_order
        if order == "auto":
            orders = draft.orders or (self.orders if ambiguous.any() else set())
            if len(orders) == 1:
                order = min(orders)
            elif not ambiguous.any():
                self.used_orders |= orders
                return np.fmin(day_first, month_first), ""
            elif not draft.orders:
                order = self.habits.date_order
        self.used_orders.add(order)
        if order != "auto":
            return (day_first if order == "day-first" else month_first), ""
        return np.where(np.isnan(day_first), month_first, day_first), (
            f"The date {self._example(draft, ambiguous)} may have the day or the month first. "
            'Set the date order to "day-first" or "month-first".'
        )

    def _category(self, draft: Draft) -> Column:
        column, merged = categories(draft)
        if merged:
            self.notes.append(
                f"{quote(draft.name)}: {count(len(merged), 'other spelling')} of a label merged with it "
                f"({listing(merged, 3)})."
            )
        return column


def categories(draft: Draft) -> tuple[Column, list[str]]:
    """The column with sorted levels, each in its commonest spelling; and the other spellings."""
    codes, text = draft.cells.as_words()
    words: list[str] = text.to_pylist()
    counts = np.bincount(codes + 1, minlength=len(words) + 1)[1:]
    told = np.flatnonzero(~np.append(draft.blank, np.zeros(len(words) - len(draft.blank), bool))).tolist()
    told.sort(key=counts.tolist().__getitem__, reverse=True)
    key = label_key if len(told) <= _MAX_MERGED_LEVELS else lambda word: (True, word)
    keys = [key(words[at]) for at in told]
    spelling = {found: words[at] for found, at in zip(reversed(keys), reversed(told), strict=True)}
    level_of = {found: level for level, found in enumerate(sorted(spelling))}
    recoded = np.full(len(words), -1, np.int32)
    recoded[told] = [level_of[found] for found in keys]
    values = look_up(recoded, codes, -1)
    levels = tuple(spelling[found] for found in level_of)
    merged = [words[at] for at, found in zip(told, keys, strict=True) if words[at] != spelling[found]]
    return Column(draft.name, "category", values, levels, int((values < 0).sum())), merged


def as_category(column: Column) -> Column:
    """Each distinct number or date is a level; so is a stray word, which was no number."""
    if column.kind == "category":
        return column
    cells = Cells(column.values, dated=column.kind == "date")
    if column.written is not None:
        cells = Cells.of(column.written)
    return categories(Draft(column.name, cells, "category"))[0]


def as_number(column: Column, options: ReadOptions) -> tuple[Column, list[str]]:
    """The levels that are numbers, with the others missing; and the notes on that."""
    if column.kind != "category":
        return column, []
    labels = ["1" if it.lower() == "true" else "0" if it.lower() == "false" else it for it in column.levels]
    cells = Cells.of(to_text(labels).take(to_arrow(column.values, column.present)))
    draft = Draft(column.name, cells, "number")
    interpreter = Interpreter(Grid(None, [cells], options), [draft])
    return interpreter.column(draft), interpreter.notes
