"""The user's saved data sets, runs and sweeps."""

import hashlib
import json
import os
import time
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import platformdirs

from logreg_core.analysis.comparison import describe, in_a_sentence
from logreg_core.analysis.fingerprint import fingerprint
from logreg_core.analysis.sweep import Sweep
from logreg_core.analysis.verdict import verdict
from logreg_core.data.dataset import Dataset, prepare
from logreg_core.data.options import DataOptions
from logreg_core.data.table import Table
from logreg_core.descent.run import Run
from logreg_core.errors import InputError
from logreg_core.memo import Recent
from logreg_core.store import records
from logreg_core.store.database import Database, DataSet, Entry, StoreError

Found = TypeVar("Found")
FIRST_UNSAVED_NUMBER = 10**9  # sorts what could not be saved after everything that was


def home() -> Path:
    return Path(
        os.environ.get("LOGREG_LAB_HOME") or platformdirs.user_data_path("logreg-lab", False)
    ).expanduser()


def table_id(table: Table) -> str:
    """Equal contents under one name are one data set."""
    return hashlib.sha256((fingerprint(table) + ascii(table.name)).encode()).hexdigest()[:16]


class Store:
    """Saved work, in one SQLite file. Several threads and processes may use it at once.

    If the file cannot be used, a `forgiving` store carries on in memory and says why in `problem`.
    Any other raises StoreError.
    """

    def __init__(self, folder: str | Path | None = None, forgiving: bool = False) -> None:
        self.path = (Path(folder) if folder else home()) / "lab.sqlite"
        self.problem: str | None = None
        self._disk, self._memory, self._forgiving = Database(self.path), Database(None), forgiving
        self._tables, self._datasets, self._sweeps = Recent[Table](8), Recent[Dataset](6), Recent[Sweep](2)
        self._runs = Recent[Run](24)

    # ---- Data sets

    def data_sets(self) -> dict[str, DataSet]:
        found = self._everywhere(Database.data_sets)
        return {it.id: it for data_sets in found for it in data_sets}

    def add_table(self, table: Table, file: bytes | None = None) -> str:
        """Keep a table, and the file that it was read from so that it can be read another way."""
        self._write(lambda database: self._put_table(database, table, file))
        self._tables.get(table_id(table), lambda: table)
        return table_id(table)

    def table(self, data_id: str) -> Table:
        return self._tables.get(data_id, lambda: Table.from_parquet(self._contents(data_id, "table")))

    def file(self, data_id: str) -> bytes:
        return self._contents(self.data_sets()[data_id].file_id, "file")

    def has_file(self, data_id: str) -> bool:
        data_set = self.data_sets().get(data_id)
        return data_set is not None and data_set.file_id != data_id

    def dataset(self, table: Table, options: DataOptions) -> Dataset:
        """`prepare`, remembered."""
        key = table_id(table)
        data = self._datasets.get((key, options), lambda: prepare(table, options))
        return self._datasets.get((key, data.options), lambda: data)

    def choices(self, data_id: str) -> DataOptions | None:
        data_set = self.data_sets().get(data_id)
        with records.checked("This data set"):
            return (
                DataOptions.from_dict(json.loads(data_set.choices))
                if data_set and data_set.choices != "{}"
                else None
            )

    def choose(self, data_id: str, options: DataOptions) -> None:
        """Remember the target and features for the next time that this data set is opened."""
        self._everywhere(lambda database: database.choose(data_id, json.dumps(options.to_dict())))

    def delete_if_unused(self, data_id: str) -> None:
        self._everywhere(lambda database: database.delete_if_unused(data_id))

    def delete_data_set(self, data_id: str) -> None:
        """Delete a data set, every other reading of its file, and all their runs and sweeps."""
        if data_set := self.data_sets().get(data_id):
            self._everywhere(lambda database: database.delete_file(data_set.file_id))
        for cache in (self._tables, self._datasets, self._runs, self._sweeps):
            cache.clear()

    # ---- Runs and sweeps

    def entries(self, limit: int = -1, **equal: str | bool) -> list[Entry]:
        """The history, newest first. Keywords such as kind="run" or starred=True narrow it."""
        found = self._everywhere(lambda database: database.entries(limit, **equal))
        return [entry for entries in reversed(found) for entry in entries][: limit if limit >= 0 else None]

    def entry(self, entry_id: str) -> Entry | None:
        return next(iter(self.entries(1, id=entry_id)), None)

    def save(self, run: Run, name: str = "", starred: bool = False) -> str:
        entry = Entry(
            0, run.id, "run", "", run.created, describe(run), verdict(run).name, run.cost, name, starred
        )
        self._add(entry, run.data.table, records.run_record(run))
        self._runs.get(run.id, lambda: run)
        return run.id

    def save_sweep(self, sweep: Sweep) -> str:
        summary = f"sweep of {' and '.join(map(in_a_sentence, sweep.vary))}, {len(sweep.cells)} runs"
        entry = Entry(0, uuid.uuid4().hex[:12], "sweep", "", time.time(), summary, "", None)
        self._add(entry, sweep.data.table, records.sweep_record(sweep))
        self._sweeps.get(entry.id, lambda: sweep)
        return entry.id

    def run(self, run_id: str) -> Run:
        return self._runs.get(run_id, lambda: records.run_from(*self._record(run_id, "run")))

    def sweep(self, sweep_id: str) -> Sweep:
        return self._sweeps.get(sweep_id, lambda: records.sweep_from(*self._record(sweep_id, "sweep")))

    def label(self, entry_id: str, name: str, starred: bool) -> None:
        self._everywhere(lambda database: database.label(entry_id, name, starred))

    def delete(self, entry_id: str) -> None:
        self._everywhere(lambda database: database.delete_entry(entry_id))
        self._runs.forget(entry_id)
        self._sweeps.forget(entry_id)

    # ---- The disk first, and memory where the disk fails

    def _everywhere(self, action: Callable[[Database], Found]) -> list[Found]:
        try:
            return [action(self._disk), action(self._memory)]
        except StoreError as error:
            self._forgive(error)
            return [action(self._memory)]

    def _write(self, action: Callable[[Database], None]) -> None:
        try:
            action(self._disk)
        except StoreError as error:
            self._forgive(error)
            action(self._memory)

    def _forgive(self, error: StoreError) -> None:
        if not self._forgiving:
            raise error
        self.problem = str(error)

    def _put_table(self, database: Database, table: Table, file: bytes | None) -> None:
        key = table_id(table)
        if not any(it.id == key and (it.file_id != key or not file) for it in database.data_sets()):
            file_id = hashlib.sha256(file).hexdigest()[:20] if file else key
            data_set = DataSet(key, file_id, table.name, table.rows, len(table.columns))
            database.add_data_set(data_set, table.to_parquet(), file)

    def _add(self, entry: Entry, table: Table, record: records.Record) -> None:
        def add(database: Database) -> None:
            self._put_table(database, table, None)
            first_unsaved = database is self._memory and not database.entries(1)
            number = FIRST_UNSAVED_NUMBER if first_unsaved else 0
            database.add_entry(entry._replace(number=number, data_id=table_id(table)), record)

        self._write(add)
        self._tables.get(table_id(table), lambda: table)

    def _contents(self, owner: str, role: str) -> bytes:
        found = self._everywhere(lambda database: database.contents(owner, role))
        if contents := next(filter(None, found), None):
            return contents
        raise InputError("That data set is no longer saved here; choose another, or upload it again.")

    def _record(self, entry_id: str, kind: str) -> tuple[records.Record, records.Prepare]:
        found = self._everywhere(
            lambda it: [(entry, it.record(entry)) for entry in it.entries(id=entry_id, kind=kind)]
        )
        for entry, record in (pair for pairs in found for pair in pairs):
            return record, partial(self.dataset, self.table(entry.data_id))
        raise InputError(f"That {kind} is no longer saved here; choose another.")
