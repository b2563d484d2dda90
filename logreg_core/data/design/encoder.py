"""Turns features into the design matrix: fill, encode, expand, scale. All learnt from the training rows."""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import combinations_with_replacement
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Floats, Indices, new_matrix
from logreg_core.data.arrow import look_up
from logreg_core.data.columns import as_kind
from logreg_core.data.labels import find_labels, have_lookalikes, made_unique
from logreg_core.data.limits import check_design
from logreg_core.data.messages import count, quote
from logreg_core.data.table import Column, Kind, Table
from logreg_core.errors import InputError

Values: TypeAlias = Mapping[str, NDArray[Any]]  # by feature: numbers in the file's units, or codes

MISSING_LEVEL = "(missing)"
_BLOCK_CELLS = 1 << 16  # a block stays in the cache between being built and being transposed
_SPAN_CELLS = 1 << 21  # what one thread builds at a time
_MIN_BLOCK_ROWS = 2048  # with fewer, the time goes into Python


@dataclass(frozen=True, eq=False)
class Feature:
    """A column as the model knows it."""

    name: str
    kind: Kind
    levels: tuple[str, ...]  # of a category, the reference first
    find_fill: Callable[[], float] = field(repr=False)  # a median is costly, and seldom needed
    column: Column = field(repr=False)  # as trained on; empty in a model that was read from a file

    @classmethod
    def learn(
        cls, column: Column, rows: Indices | None, counts: Floats | None, reference: str | None
    ) -> Self:
        """From the given rows, or all; each of them stands for `counts` rows."""
        if column.kind != "category":
            if column.missing and not _at(column.present, rows).any():
                raise InputError(f"{quote(column.name)} has no numbers to train on. Leave it out.")
            return cls(column.name, column.kind, (), partial(_median, column, rows, counts), column)
        missing, *sizes = np.bincount(_at(column.values, rows) + 1, counts).tolist()
        size_of = {level: size for level, size in zip(column.levels, sizes, strict=False) if size}
        if missing:
            size_of[MISSING_LEVEL] = size_of.get(MISSING_LEVEL, 0) + missing
        levels = tuple(sorted(size_of, key=lambda level: level != reference))
        commonest = max(levels, key=size_of.__getitem__)
        return cls(column.name, "category", levels, partial(levels.index, commonest), column)

    @cached_property
    def fill(self) -> float:
        """The training median; for a category, the code of its commonest level."""
        return self.find_fill()

    def filling_note(self, missing: int) -> str:
        median = np.datetime64(math.floor(self.fill), "D") if self.kind == "date" else f"{self.fill:.6g}"
        gaps = count(missing, "missing value")
        return f"{quote(self.name)}: {gaps} filled with the training median, {median}."

    def codes(self, column: Column) -> NDArray[Any]:
        """Each row's position among the levels; -1 for a level that the training rows lack."""
        wanted = [*column.levels, MISSING_LEVEL]
        if have_lookalikes(self.column.levels):  # then "aa" is no spelling of "AA"
            positions = {level: position for position, level in enumerate(self.levels)}
            *found, missing = (positions.get(level, -1) for level in wanted)
        else:
            *found, missing = find_labels(wanted, self.levels)
        return look_up(np.array(found, np.int32), column.values, missing)


@dataclass(frozen=True, eq=False)
class Encoder:
    """X = (terms - center) / spread."""

    features: tuple[Feature, ...]
    degree: int
    center: Floats
    spread: Floats

    @classmethod
    def unscaled(cls, features: Sequence[Feature], degree: int, rows: int) -> Self:
        numbers = sum(feature.kind != "category" for feature in features)
        terms = math.comb(numbers + degree, degree) - 1 + sum(len(feature.levels[1:]) for feature in features)
        check_design(rows, terms)
        if not terms:
            raise InputError("Every feature has the same value in all training rows. Add one that varies.")
        return cls(tuple(features), degree, np.zeros(terms), np.ones(terms))

    def __post_init__(self) -> None:
        self.center.flags.writeable = self.spread.flags.writeable = False

    @cached_property
    def _makings(self) -> list[tuple[str, int | None, int | None]]:
        """Each term as (feature, level, earlier term): a number, a dummy, or a number times a term."""
        makings: list[tuple[str, int | None, int | None]] = []
        position: dict[tuple[str, ...], int] = {}
        for feature in self.features:
            if feature.kind == "category":
                makings += [(feature.name, level, None) for level in range(1, len(feature.levels))]
            else:
                position[feature.name,] = len(makings)
                makings.append((feature.name, None, None))
        numbers = [name for (name,) in position]
        for degree in range(2, self.degree + 1):
            for factors in combinations_with_replacement(numbers, degree):
                position[factors] = len(makings)
                makings.append((factors[-1], None, position[factors[:-1]]))
        return makings

    @cached_property
    def terms(self) -> tuple[str, ...]:
        levels = {feature.name: feature.levels for feature in self.features}
        factors: list[list[str]] = []
        for name, level, earlier in self._makings:
            own = name if level is None else f"{name}={levels[name][level]}"
            factors.append([own] if earlier is None else [*factors[earlier], own])
        powers = [Counter(names).items() for names in factors]
        return tuple(made_unique(["*".join(f"{x}^{n}" if n > 1 else x for x, n in term) for term in powers]))

    def values(self, table: Table, rows: Indices | None = None) -> dict[str, NDArray[Any]]:
        """Each feature's filled values in the file's units, or its codes. An unseen level is the reference."""
        values = {}
        for feature in self.features:
            column = as_kind(table.columns[feature.name], feature.kind, table)
            if feature.kind == "category":
                values[feature.name] = np.maximum(_at(feature.codes(column), rows), 0)
            else:
                numbers = values[feature.name] = _at(column.values, rows)
                if column.missing:
                    values[feature.name] = np.where(np.isnan(numbers), feature.fill, numbers)
        return values

    def design(self, values: Values, rows: Indices | None = None, check: bool = True) -> Floats:
        """The scaled design matrix, from arrays such as `values` gives; of the given rows only, if any."""
        total = self._row_count(values, rows)
        check_design(total, len(self.center))
        matrix = new_matrix(total, len(self.center))
        scaled = self.center.any() or (self.spread != 1).any()

        def fill(span: range) -> None:
            with np.errstate(all="ignore"):
                for part, block in self._blocks(values, rows, span):
                    if scaled:
                        block -= self.center[:, None]
                        block /= self.spread[:, None]
                    if check and not np.isfinite(block).all():
                        self._refuse_overflow(block)
                    matrix[part] = block.T

        self._on_all_cores(fill, total)
        return matrix

    def _on_all_cores(self, work: Callable[[range], Any], total: int) -> list[Any]:
        step = max(_MIN_BLOCK_ROWS, _SPAN_CELLS // len(self.center))
        spans = [range(total)[first : first + step] for first in range(0, total, step)]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            return list(pool.map(work, spans) if len(spans) > 1 else map(work, spans))

    def _row_count(self, values: Values, rows: Indices | None) -> int:
        return len(values[self.features[0].name] if rows is None else rows)

    def _blocks(self, values: Values, rows: Indices | None, span: range) -> Iterator[tuple[slice, Floats]]:
        """The unscaled terms, a few rows at a time, as terms by rows. Each block overwrites the last."""
        step = max(_MIN_BLOCK_ROWS, _BLOCK_CELLS // len(self.center))
        # Rows a power of two apart would compete for the same cache lines when transposed.
        buffer = np.empty((len(self.center), min(step, len(span)) + 8))
        for start in span[::step]:
            part = slice(start, min(start + step, span.stop))
            block, wanted = buffer[:, : part.stop - start], part if rows is None else rows[part]
            for term, (name, level, earlier) in zip(block, self._makings, strict=True):
                source = values[name][wanted]
                if earlier is None:
                    term[:] = source if level is None else source == level
                else:
                    np.multiply(block[earlier], source, out=term)
            yield part, block

    def standardised(self, values: Values, rows: Indices | None, counts: Floats | None) -> Self:
        """With the mean and population sd of the rows, merged block by block (Chan et al.).

        Values are measured from the first row, which keeps timestamps accurate and constants exactly 0.
        """
        total = self._row_count(values, rows)

        def measure(span: range) -> list[Floats]:
            found = []
            with np.errstate(all="ignore"):
                for part, block in self._blocks(values, rows, span):
                    block -= origin
                    weights = None if counts is None else counts[part]
                    mean = np.average(block, axis=1, weights=weights)
                    block -= mean[:, None]
                    size = np.full_like(mean, block.shape[1] if weights is None else weights.sum())
                    weighted = block if weights is None else block * weights
                    found.append(np.array([size, mean, np.einsum("ij,ij->i", weighted, block)]))
            return found

        with np.errstate(all="ignore"):
            origin = next(self._blocks(values, rows, range(1)))[1]
            sizes, means, squares = np.concatenate(self._on_all_cores(measure, total)).swapaxes(0, 1)
            total = sizes.sum(axis=0)
            mean = (sizes / total * means).sum(axis=0)
            variance = (squares + sizes * (means - mean) ** 2).sum(axis=0) / total
        if not np.isfinite(variance).all():
            self._refuse_overflow(variance[:, None])
        spread = np.where(variance > 0, np.sqrt(variance), 1.0)
        return replace(self, center=origin[:, 0] + mean, spread=spread)

    def _refuse_overflow(self, block: Floats) -> None:
        term = self.terms[int(np.isfinite(block).all(axis=1).argmin())]
        remedy = "Lower the degree, or use" if self.degree > 1 else "Use"
        raise InputError(f"The values of {quote(term)} are too large to compute with. {remedy} larger units.")


def _at(values: NDArray[Any], rows: Indices | None) -> NDArray[Any]:
    return values if rows is None else values[rows]


def _median(column: Column, rows: Indices | None, counts: Floats | None) -> float:
    values = _at(column.values, rows)
    known = ~np.isnan(values)
    halves = values[known] / 2  # so that no sum overflows
    if counts is None:
        return 2 * float(np.median(halves))
    order = np.argsort(halves)
    below = np.cumsum(counts[known][order])
    middle = np.searchsorted(below, below[-1] / 2 * np.array([1 - 1e-13, 1 + 1e-13]))
    return float(halves[order[middle]].sum())
