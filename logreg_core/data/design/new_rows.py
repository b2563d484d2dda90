"""Reads rows to be scored as the training rows were read."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.data.cells import Cells, Grid
from logreg_core.data.columns import ColumnReader, RawColumn, as_kind
from logreg_core.data.design.encoder import Feature
from logreg_core.data.design.matching import by_position, places_of
from logreg_core.data.labels import fold
from logreg_core.data.layout import column_names
from logreg_core.data.messages import listing, quote
from logreg_core.data.options import ReadOptions
from logreg_core.data.read import Source, read_grid
from logreg_core.data.table import Column, Table
from logreg_core.errors import InputError

if TYPE_CHECKING:
    from logreg_core.data.design.recipe import Recipe


class NewRows(NamedTuple):
    table: Table  # with its cells as written
    X: Floats  # a row for each of the table's
    notes: tuple[str, ...]
    reasons: dict[int, str]  # the rows that can get no probability; theirs in X are placeholders


def read_new_rows(recipe: "Recipe", source: "Source | Table", options: ReadOptions) -> NewRows:
    known = frozenset(map(fold, (*recipe.columns, *recipe.header)))
    grid = Grid(options.but(missing=options.missing or recipe.habits.missing), known, recipe.habits)
    read_grid(source.to_frame() if isinstance(source, Table) else source, grid)
    if (grid.header is None or not grid.has_names) and not options.names:
        grid.header = by_position(recipe, grid)
    header, names = column_names(grid)
    places, features = places_of(recipe, grid, names), recipe.encoder.features
    kinds = {at: recipe.read_as[name] for name, at in places.items()}
    declared = {places[feature.name]: feature.column.declared for feature in features}
    reader = ColumnReader(grid, names, [kinds.get(at) for at in range(len(names))], remembered=declared)
    columns = {it.name: reader.column(places[it.name], it.column.no_answer).checked() for it in features}
    notes = [*grid.notes, *grid.model_notes, *(note for it in columns.values() for note in it.notes)]
    inputs, reasons = Table("", columns, grid.rows), dict[int, str]()
    for feature in features:
        raw, column = reader.raws[places[feature.name]], columns[feature.name]
        if feature.kind == "category":
            reasons = _unseen(feature, as_kind(column, "category", inputs), raw.cells) | reasons
        elif _checked(raw, column).missing:
            notes.append(feature.filling_note(column.missing))
    matrix = recipe.encoder.design(recipe.encoder.values(inputs), check=False)
    for row in np.flatnonzero(~np.isfinite(matrix).all(axis=1)).tolist():
        matrix[row], reasons[row] = 0, "Its values are too large to compute with."
    shown = {name: _as_written(name, cells) for name, cells in zip(names, grid.columns, strict=True)}
    table = Table("new rows", shown, grid.rows, tuple(notes), reader.detected, grid.sheets, header)
    return NewRows(table, matrix, table.notes, dict(sorted(reasons.items())))


def _unseen(feature: Feature, column: Column, cells: Cells) -> dict[int, str]:
    name, levels = quote(feature.name), listing(feature.levels, 6)
    found = {row: cells.at(row) for row in np.flatnonzero(feature.codes(column) < 0).tolist()}
    said = {it: f"{name} has {quote(it)}" if it else f"{name} is empty" for it in set(found.values())}
    return {row: f"{said[it]}, a level unseen in training. Known: {levels}." for row, it in found.items()}


def _as_written(name: str, cells: Cells) -> Column:
    values = np.where(np.isinf(cells.numbers), np.nan, cells.numbers)
    missing, written = int(np.isnan(values).sum()), None if cells.codes is None else cells.as_text()
    return Column(name, "date" if cells.dated else "number", values, (), missing, "", written)


def _checked(raw: RawColumn, column: Column) -> Column:
    """A column of nothing but words is the wrong column; scoring it with the median would hide that."""
    cells, coded = raw.cells, raw.numerals.readable & (raw.kind == "number")
    if raw.bare_numbers and cells.dated != (raw.kind == "date"):
        found = "dates" if cells.dated else quote(cells.at(int(np.isnan(cells.numbers).argmin())))
    elif column.missing == len(column.values) and (words := ~(raw.blank | coded)).any():
        found = quote(cells.at(cells.holding(words)[0]))
    else:
        return column
    raise InputError(f"Column {quote(raw.name)} should hold {raw.kind}s, but has {found}. Correct it.")
