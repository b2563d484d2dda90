"""What a model must remember of its training table to read new rows as that was read. It holds no rows."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from logreg_core.data.columns.missing import NONE
from logreg_core.data.design.encoder import Encoder, Feature
from logreg_core.data.design.new_rows import NewRows, read_new_rows
from logreg_core.data.design.target import MAX_CLASSES, classes_of
from logreg_core.data.limits import MAX_COLUMNS
from logreg_core.data.messages import require, strings, validating
from logreg_core.data.options import DataOptions, ReadOptions
from logreg_core.data.read import Source
from logreg_core.data.table import Column, Kind, Table

_DETECT = ReadOptions()
_TEXT_LISTS = ("classes", "labels", "columns", "header")


@dataclass(frozen=True, eq=False)
class Recipe:
    target: str
    encoder: Encoder
    read_as: dict[str, Kind]  # by feature: what its cells are read as
    habits: ReadOptions
    classes: tuple[str, ...]
    labels: tuple[str, ...]  # the target's values, which several positive classes hide
    columns: tuple[str, ...]
    header: tuple[str, ...]

    @classmethod
    def of(cls, table: Table, target: str, encoder: Encoder, classes: tuple[str, ...]) -> Self:
        # Numbers and dates that were made into levels are read as such again, so that $5 finds the level 5.
        pairs = [(feature, table.columns[feature.name]) for feature in encoder.features]
        read_as = {
            feature.name: old.kind if feature.levels and old.written is None else feature.kind
            for feature, old in pairs
        }
        habits = table.detected.but(sheet=None, header_row=None, names=(), merge_spellings=())
        if table.outdated:
            habits = _upgraded(habits)
        if "decimal" in table.given:  # it then holds between any separators
            habits = habits.but(separator="auto")
        if (habits.encoding or "").lower().startswith("utf"):
            habits = habits.but(encoding=None)
        labels = classes_of(table.columns[target])
        labels = labels if len(labels) <= MAX_CLASSES else ()
        return cls(target, encoder, read_as, habits, classes, labels, tuple(table.columns), table.header)

    def to_dict(self) -> dict[str, Any]:
        features = [
            {"name": feature.name, "kind": feature.kind, "levels": list(feature.levels), "fill": feature.fill}
            | {
                "read_as": self.read_as[feature.name],
                "no_answer": list(feature.column.no_answer),
                "unit": feature.column.unit,
                "declared": list(feature.column.declared),
            }
            for feature in self.encoder.features
        ]
        values = {"target": self.target, "features": features, "degree": self.encoder.degree}
        values |= {"center": self.encoder.center.tolist(), "spread": self.encoder.spread.tolist()}
        values |= {"habits": self.habits.changed() | {"missing": list(self.habits.missing)}}
        return values | {name: list(getattr(self, name)) for name in _TEXT_LISTS}

    @classmethod
    def from_dict(cls, values: Any) -> Self:
        """The values may come from anyone, so nothing is assumed."""
        with validating("The model's description of its columns is damaged. Export the model again."):
            classes, labels, columns, header = (strings(values[name]) for name in _TEXT_LISTS)
            target, features = values["target"], list(map(_restored, values["features"]))
            read_as = {stored["name"]: stored["read_as"] for stored in values["features"]}
            require(2 <= len(set(classes)) == len(classes) <= MAX_CLASSES and target in columns)
            require(len(set(columns)) == len(columns) <= MAX_COLUMNS and len(header) in (0, len(columns)))
            require(len(read_as) == len(features) and set(read_as) <= set(columns) - {target})
            encoder = Encoder.unscaled(features, DataOptions(degree=values["degree"]).degree, 0)
            center, spread = scaling = np.array([values["center"], values["spread"]], np.float64)
            require(center.shape == encoder.center.shape and np.isfinite(scaling).all() and spread.min() > 0)
            encoder = replace(encoder, center=center, spread=spread)
            habits = ReadOptions.from_dict(values["habits"])
            if "declared" not in values["features"][0]:
                habits = _upgraded(habits)
            return cls(target, encoder, read_as, habits, classes, labels, columns, header)

    def apply(self, source: "Source | Table", options: ReadOptions = _DETECT) -> NewRows:
        """Read new rows, keeping every one of them, and encode them as the training rows were."""
        return read_new_rows(self, source, options)


def _upgraded(habits: ReadOptions) -> ReadOptions:
    """In formats 1 and 2, "NA" was missing even with the code "none"."""
    return habits.but(missing=[code for code in habits.missing if code.lower() != NONE])


def _restored(values: Any) -> Feature:
    name, kind, levels, fill = values["name"], values["kind"], strings(values["levels"]), values["fill"]
    require(values["read_as"] in ("number", "date", "category") and kind in ("category", values["read_as"]))
    require(math.isfinite(fill) and (kind != "date" or abs(fill) < 1e8) and len(set(levels)) == len(levels))
    require(fill in range(len(levels)) if kind == "category" else not levels)
    codes, unit = tuple(map(float, values["no_answer"])), values.get("unit")
    require(unit is None or isinstance(unit, str))
    declared = strings(values.get("declared", []))
    column = Column(name, kind, np.empty(0), levels, no_answer=codes, unit=unit, declared=declared)
    return Feature(name, kind, levels, partial(int if levels else float, fill), column)
