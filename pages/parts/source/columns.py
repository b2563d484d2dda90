"""The Data page's editor: each column's name, whether it is a feature, and its kind. Each edit acts at once."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from logreg_core.data.dataset import Dataset
from logreg_core.data.design import BY_CHOICE
from logreg_core.data.messages import Question
from logreg_core.data.options import DataOptions
from logreg_core.data.table import Column
from logreg_core.errors import InputError
from logreg_core.store.renaming import renamed_choices, renamed_table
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
    return {name for name in tab.options.features or tab.table().columns if name not in taken}


def _kind(column: Column, options: DataOptions) -> str:
    named = (kind for kind, option in KINDS.items() if column.name in getattr(options, option))
    return next(named, "category" if column.kind == "category" else "number")


def _set(options: DataOptions, name: str, used: bool, kind: str) -> DataOptions:
    """Naming a column's kind also overrules the lab, where that had left the column out."""

    def listed(option: str, present: bool) -> list[str]:
        members = {*getattr(options, option)} - {name} | ({name} if present else set())
        return [column for column in session.tab().table().columns if column in members]

    changes = {option: listed(option, listed_kind == kind) for listed_kind, option in KINDS.items()}
    if kind != "category":
        changes["reference"] = [level for level in options.reference if not level.startswith(f"{name}=")]
    # A list of features means just those, and an empty one all but the excluded.
    features = listed("features", used) if options.features else []
    return options.but(features=features, exclude=listed("exclude", not used), **changes)


def can_rename() -> bool:
    return not (session.tab().edits or session.tab().data_id in datasets.samples())


def _kept_as_they_are(found: Dataset | InputError, place: int, names: list[str]) -> DataOptions:
    """The tab's choices, with whatever the lab has guessed from a column's old name written down."""
    tab = session.tab()
    options, table = tab.options.but(target=targets.target_of(found)), tab.table()
    if isinstance(found, InputError):
        return options
    options, renamed = options.but(positive=found.options.positive), renamed_table(table, names)
    column = list(table.columns.values())[place]
    named = _set(options, column.name, column.name in found.options.features, _kind(column, found.options))
    for candidate in (options, named):  # the fewest that give the same model, so that the rest stay automatic
        with suppress(InputError):
            after = store().dataset(renamed, renamed_choices(candidate, table, renamed))
            if after.options == renamed_choices(found.options, table, renamed):
                return candidate
    return found.options


def _rename(place: int, new: str) -> None:
    data_id = session.tab().data_id
    session.put(session.tab().renamed())  # another tab may have changed some names
    names = list(session.tab().table().columns)
    names[place] = new
    session.put(replace(session.tab(), options=_kept_as_they_are(prepared(), place, names)))
    store().choose(data_id, datasets.columns_of(session.tab().options))
    store().rename(data_id, names)
    session.put(session.tab().renamed())


def _file_columns() -> list[str]:
    """A column is known by its place in the file, which neither a new name nor an edited copy changes."""
    return list(datasets.table(session.tab().data_id, session.tab().reading).columns)


def _edit(data_id: str, place: str, field: str, value: Any) -> None:
    tab, found = session.tab(), prepared()
    if tab.data_id != data_id:
        return  # the edit was made to the data set before
    if field == "name":
        _rename(int(place), value)
        return
    column, features = tab.table().columns[_file_columns()[int(place)]], _features(found)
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


def _remark(column: Column, why_left_out: str) -> str:
    if why_left_out != BY_CHOICE:
        return f"left out: {why_left_out}"
    return "dates, as days" if column.kind == "date" else ""


def editor(found: Dataset | InputError) -> None:
    tab, target, features = session.tab(), targets.target_of(found), _features(found)
    roles = {tab.options.weights: "the row weights", target: "the target"}
    left_out = found.left_out if isinstance(found, Dataset) else {}
    renamable = can_rename()
    hint = "" if target else "Choose the target first."
    rows, places = {}, {name: place for place, name in enumerate(_file_columns())}
    for name, column in tab.table().columns.items():
        remark = roles.get(name) or _remark(column, left_out.get(name, BY_CHOICE))
        fixed, used = name in roles or not target, bool(target) and name in features
        rows[str(places[name])] = {
            "feature": Cell(used, "tick", int(used), label=f"Use {name}", hint=hint, locked=fixed),
            "name": Cell(
                name,
                "edit" if renamable else "text",
                below=remark,
                label=f"Name of {name}" if renamable else "",
            ),
            "kind": Cell(
                _kind(column, tab.options),
                "menu",
                label=f"Kind of {name}",
                hint=hint,
                options=tuple(KINDS),
                locked=fixed,
            ),
            "missing": Cell(f"{column.missing:,}" if column.missing else "", order=column.missing),
        }
    grid.draw(f"columns.{tab.data_id}", COLUMNS, rows, partial(_edit, tab.data_id), "24.2rem")
