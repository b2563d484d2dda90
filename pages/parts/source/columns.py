"""The Data page's editor: each column's name, whether it is a feature, and its kind. Each edit acts at once."""

from typing import Any

from logreg_core.data.dataset import Dataset
from logreg_core.data.design import BY_CHOICE
from logreg_core.data.messages import Question
from logreg_core.data.options import DataOptions
from logreg_core.data.table import Column
from logreg_core.errors import InputError
from pages.parts.source import targets
from pages.parts.state import datasets, session
from pages.parts.state.saved import store
from pages.parts.widgets import grid
from pages.parts.widgets.grid import Cell

KINDS = {"number": "numeric", "category": "categorical"}  # and the option that lists the columns of each
COLUMNS = [
    grid.Column("feature", "Use"),
    grid.Column("name", "Name", "fill"),
    grid.Column("kind", "Kind"),
    grid.Column("missing", "Missing", "right"),
]


def prepared() -> Dataset | InputError:
    try:
        return session.tab().dataset()
    except InputError as problem:
        return problem


def _features(found: Dataset | InputError) -> set[str]:
    if isinstance(found, Dataset):
        return set(found.options.features)
    tab = session.tab()
    taken = {*tab.options.exclude, targets.target_of(found), tab.options.weights}
    return {it for it in tab.options.features or tab.table().columns if it not in taken}


def _kind(column: Column, options: DataOptions) -> str:
    named = (kind for kind, option in KINDS.items() if column.name in getattr(options, option))
    return next(named, "category" if column.kind == "category" else "number")


def _set(options: DataOptions, name: str, used: bool, kind: str) -> DataOptions:
    """Naming a column's kind also overrules the lab, where that had left the column out."""

    def listed(option: str, present: bool) -> list[str]:
        members = {*getattr(options, option)} - {name} | ({name} if present else set())
        return [it for it in session.tab().table().columns if it in members]

    changes = {option: listed(option, it == kind) for it, option in KINDS.items()}
    if kind != "category":
        changes["reference"] = [it for it in options.reference if not it.startswith(f"{name}=")]
    # A list of features means just those, and an empty one all but the excluded.
    features = listed("features", used) if options.features else []
    return options.but(features=features, exclude=listed("exclude", not used), **changes)


def can_rename() -> bool:
    return not (session.tab().edits or session.tab().data_id in datasets.samples())


def _rename(place: int, new: str) -> None:
    tab = session.tab()
    names = list(store().table(tab.data_id).columns)  # as they are now: another tab may have changed some
    store().rename(tab.data_id, [*names[:place], new, *names[place + 1 :]])
    session.put(tab.renamed())


def _edit(place: str, field: str, value: Any) -> None:
    tab, found = session.tab(), prepared()
    column, features = list(tab.table().columns.values())[int(place)], _features(found)
    if field == "name":
        _rename(int(place), value)
        return
    used = bool(value) if field == "feature" else column.name in features
    if features == {column.name} and not used:
        raise InputError("No feature would be left to learn from. Tick another one first.")
    kind = value if field == "kind" else _kind(column, tab.options)
    options = _set(tab.options.but(target=targets.target_of(found)), column.name, used, kind)
    try:
        store().dataset(tab.table(), options)
    except InputError as problem:
        if isinstance(found, Dataset) and not isinstance(problem, Question):
            raise InputError(f"{problem} The column stays as it was.") from problem
    session.choose_columns(options)


def editor(found: Dataset | InputError) -> None:
    tab, target, features = session.tab(), targets.target_of(found), _features(found)
    roles = {tab.options.weights: "the row weights", target: "the target"}
    left_out = found.left_out if isinstance(found, Dataset) else {}
    renamable = can_rename()
    hint = "" if target else "Choose the target first."
    rows = {}
    for place, (name, column) in enumerate(tab.table().columns.items()):
        why = left_out.get(name, BY_CHOICE)
        remark = roles.get(name) or f"left out: {why}" * (why != BY_CHOICE)
        remark = remark or "dates, as days" * (column.kind == "date")
        fixed, used = name in roles or not target, bool(target) and name in features
        rows[str(place)] = {
            "feature": Cell(used, "tick", int(used), label=f"Use {name}", hint=hint, locked=fixed),
            "name": Cell(name, "edit" if renamable else "text", below=remark, label=f"Name of {name}" * renamable),
            "kind": Cell(
                _kind(column, tab.options), "menu", label=f"Kind of {name}", hint=hint, options=tuple(KINDS),
                locked=fixed,
            ),
            "missing": Cell(f"{column.missing:,}" if column.missing else "", order=column.missing),
        }  # fmt: skip
    grid.draw(f"columns.{tab.data_id}", COLUMNS, rows, _edit, "24.2rem")
