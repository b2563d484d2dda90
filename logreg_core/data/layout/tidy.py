"""Removes the rows and columns of a sheet or text file that are not data."""

import re

import numpy as np
import pyarrow.compute as pc

from logreg_core.arrays import Indices, Mask
from logreg_core.data.arrow import matches, to_mask, to_text
from logreg_core.data.cells import Cells, Grid, Row, is_rule
from logreg_core.data.columns import IS_MISSING, LOOKS_NUMERIC, is_value, looks_like_date
from logreg_core.data.labels import label_key
from logreg_core.data.layout.header import COMMENT
from logreg_core.data.messages import count, quote

_SUMS = (
    "(?:grand |sub-? ?|overall |column )?(?:totals?|sums?)|totale|totaal|summe|gesamt|gesamtsumme|insgesamt"
    "|zwischensumme|somme|suma|итого|всего|合计|总计|小计|合計|総計|합계"
)
_STATISTICS = (
    "mean|average|avg|median|min|max|minimum|maximum|count|std|sd|stdev|mittelwert|moyenne|平均|平均值"
)
_SUM = rf"(?i:(?:{_SUMS})(?:[ :(].{{0,30}})?)"
_IS_SUMMARY = re.compile(
    rf"(?i:(?:{_SUMS}|{_STATISTICS})\.?(?:[ :(].{{0,30}})?|all|.{{1,30}} total)"
).fullmatch
_COMMENT = r"(?:#+|//) .*|#[-+]?[0-9.,]+"
MAX_FOOTER = 30


def tidy(grid: Grid) -> None:
    """Rows to be scored are all cases, whatever their names: only a proven total is dropped from their end."""
    _drop(grid, _blank_rows(grid), "")
    if not grid.rows:
        return
    _drop(grid, _repeated_headers(grid), "repeated header")
    _drop(grid, _rules(grid), "")
    _drop(grid, _among_numbers(grid.columns[0], _COMMENT), "comment line")
    _drop(grid, _footer(grid), "closing row")
    _drop(grid, _among_numbers(grid.columns[0], _SUM), "subtotal row")
    if grid.rows and not grid.known and _ends_with_sums(grid):
        _drop(grid, np.array([grid.rows - 1]), "totals row")
    _drop_margins(grid)


def is_remark(row: Row, in_footer: bool, starts_with_number: bool) -> bool:
    """For a row of the wrong width. Any other may have its cells under the wrong names."""
    first, *rest = row.filled
    is_label = not (is_value(first) or IS_MISSING(first))
    heading = is_label and not rest and not re.search(r"\d[,;\t|]|[,;\t|]\d", first)
    unlike_data = (
        starts_with_number or ":" in first or _IS_SUMMARY(first) or not any(map(LOOKS_NUMERIC, rest))
    )
    return bool(COMMENT(first) or heading or (in_footer and is_label and unlike_data))


def _drop(grid: Grid, rows: Indices, noun: str) -> None:
    if not len(rows):
        return
    if noun:
        shown = " ".join(filter(None, _row(grid, rows[0])))
        grid.model_notes.append(
            f"Left out {count(len(rows), noun)}, from {grid.place(rows[0])}: {quote(shown)}."
        )
    keep: Mask | slice = slice(rows[0])
    if rows[0] + len(rows) < grid.rows:
        keep = ~np.isin(np.arange(grid.rows), rows)
    grid.columns = [cells.take(keep) for cells in grid.columns]
    grid.lines = None if grid.lines is None else grid.lines[keep]


def _row(grid: Grid, row: int) -> list[str]:
    return [cells.at(row) for cells in grid.columns]


def _blank_rows(grid: Grid) -> Indices:
    rows = np.flatnonzero(grid.columns[0].empty(slice(None))) if grid.columns else np.zeros(0, np.intp)
    for cells in grid.columns[1:]:
        rows = rows[cells.empty(rows)]
    return rows


def _repeated_headers(grid: Grid) -> Indices:
    rows, named = None, list(zip(grid.header or [], grid.columns, strict=False))
    for name, cells in named:
        if name and not LOOKS_NUMERIC(name) and (rows is None or len(rows)):
            spellings = to_text([name, f"# {name}", name.lower(), name.upper(), name.title()])
            found = cells.holding(to_mask(pc.is_in(cells.words, spellings)))
            rows = found if rows is None else np.intersect1d(rows, found)
    numeric = [(name, cells) for name, cells in named if LOOKS_NUMERIC(name)]
    alike = [
        row
        for row in ([] if rows is None else rows)
        if all(label_key(cells.at(row)) == label_key(name) for name, cells in numeric)
    ]
    return np.array(alike, np.intp)


def _rules(grid: Grid) -> Indices:
    cells = next((cells for cells in grid.columns if cells.codes is not None), grid.columns[0])
    rows = cells.holding(matches(cells.words, r"[-=+:_ ]{3,}"))[:1000]
    return np.array([row for row in rows if is_rule(_row(grid, row))], np.intp)


def _holds_numbers(cells: Cells) -> bool:
    first = map(cells.at, range(min(50, len(cells.numbers))))
    sample = [cell for cell in first if cell and not IS_MISSING(cell)]
    return 2 * sum(map(is_value, sample)) > len(sample)


def _among_numbers(cells: Cells, pattern: str) -> Indices:
    """The rows that match the pattern, in a column where words are out of place."""
    rows = cells.holding(matches(cells.words, pattern))
    return rows if len(rows) and _holds_numbers(cells) else rows[:0]


def _footer(grid: Grid) -> Indices:
    """Totals and footnotes. Their first word is used nowhere above, unlike a level called "average"."""
    end = grid.rows
    while end > max(1, grid.rows - MAX_FOOTER):
        row = _row(grid, end - 1)
        filled = [at for at, cell in enumerate(row) if cell]
        label = next((at for at in filled if not LOOKS_NUMERIC(row[at]) and not IS_MISSING(row[at])), None)
        if label is None or (codes := grid.columns[label].codes) is None:
            break
        if (codes[: end - 1] == codes[end - 1]).any() or looks_like_date(row[label]):
            break
        adds_up = re.fullmatch(_SUM, row[label]) and _ends_with_sums(grid, end)
        alone = len(filled) == 1 < len(row)
        if not adds_up and (grid.known or not (alone or _is_summary(grid, end - 1, label))):
            break
        end -= 1
    return np.arange(end, grid.rows)


def _is_summary(grid: Grid, row: int, label: int) -> bool:
    """Tells "Total" from a firm, and "Max" from a person: a summary has no class of its own."""
    if not _IS_SUMMARY(grid.columns[label].at(row)):
        return False
    if _holds_numbers(grid.columns[label]) and not any(_row(grid, row)[:label]):
        return True
    classes = [
        {cells.at(above).casefold() for above in range(max(0, row - 100), row)} - {""}
        for cells in grid.columns
    ]
    two_valued = [at for at, found in enumerate(classes) if len(found) == 2 and row > 3]
    fitting = [at for at in two_valued if grid.columns[at].at(row).casefold() in classes[at]]
    return len(fitting) < len(set(two_valued) - {label}) or two_valued == [label]


def _ends_with_sums(grid: Grid, rows: int = 0) -> bool:
    """Whether every number in the last row is the sum of its column, as in a totals row without a label."""
    last, stands_out = (rows or grid.rows) - 1, False
    for cells in grid.columns:
        total, above = cells.numbers[last], cells.numbers[:last]
        if np.isnan(total):
            if not rows and cells.at(last):
                return False
            continue
        with np.errstate(all="ignore"):
            if not abs(np.nansum(above) - total) <= 1e-4 * abs(total):
                return False
        stands_out |= bool(np.count_nonzero(np.nan_to_num(above)) >= (2 if rows else 5))
    return stands_out


def _drop_margins(grid: Grid) -> None:
    """Columns with neither a name nor a value. Without a header they count, unless they are at an edge."""
    names = grid.header or [""] * len(grid.columns)
    used = [at for at, cells in enumerate(grid.columns) if names[at] or not cells.empty(slice(None)).all()]
    if grid.header is not None:
        grid.header = [grid.header[at] for at in used]
    elif used:
        used = list(range(0 if grid.known and not grid.sheets else used[0], used[-1] + 1))
    grid.columns = [grid.columns[at] for at in used]
