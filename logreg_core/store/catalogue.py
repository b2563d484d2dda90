"""What the store does to one database. Each method is one transaction."""

import json
from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Connection
from typing import Any

from logreg_core.data.options import DataOptions
from logreg_core.data.table import Table
from logreg_core.store import schema
from logreg_core.store.database import Database
from logreg_core.store.identity import data_id_of, file_id_of, reading_id_of
from logreg_core.store.listing import NO_CHOICES, Entry, SavedTable, storable
from logreg_core.store.records import Packed
from logreg_core.store.schema import Line


def _as_json(choices: DataOptions | None) -> str:
    return NO_CHOICES if choices is None else json.dumps(choices.to_dict())


class Catalogue:
    def __init__(self, database: Database, first_number: int = 0) -> None:
        self._transaction, self._first_number = database.transaction, first_number
        self._verified: set[tuple[str, str]] = set()

    def lines(self, kind: type[Line], limit: int = -1, /, **equal: Any) -> list[Line]:
        with self._transaction() as connection:
            found = schema.select(connection, kind, equal, limit)
        return [line if intact else line.as_damaged() for line, intact in found]

    def contents(self, owner: str, role: str) -> bytes | None:
        self._verified.discard((owner, role))  # so that, if it proves damaged, it can be replaced
        with self._transaction() as connection:
            return schema.read_contents(connection, owner, role)

    def change(self, kind: type[Line], line_id: str, **changes: Any) -> None:
        with self._transaction(write=True) as connection:
            schema.update(connection, kind, line_id, changes)

    def choose(self, data_id: str, choices: DataOptions) -> None:
        self.change(SavedTable, data_id, choices=_as_json(choices))

    def add_table(self, table: Table, file: bytes | None, choices: DataOptions | None) -> None:
        """Make this the reading that its data set shows. Without `choices`, it keeps those that it has."""
        with self._transaction(write=True) as connection:
            line = self._data_set_for(connection, table, None)
            changes: dict[str, Any] = {"reading_id": reading_id_of(table), "superseded": False}
            if choices is not None:
                changes["choices"] = _as_json(choices)
            if file:
                file_id = file_id_of(file)
                if line.file_id in (line.id, file_id):
                    changes["file_id"] = file_id
                    self._keep(connection, file_id, "file", lambda: file)
                for other, _ in schema.select(
                    connection, SavedTable, {"file_id": file_id, "name": line.name}
                ):
                    schema.update(connection, SavedTable, other.id, {"superseded": True})
            schema.update(connection, SavedTable, line.id, changes)

    def add_entry(
        self, entry: Entry, packed: Packed, table: Table, choices: DataOptions, imported: bool = False
    ) -> None:
        """Nothing that the user has set is overwritten. A new data set starts with these `choices`."""
        with self._transaction(write=True) as connection:
            data_set = self._data_set_for(connection, table, choices)
            entry = entry._replace(data_id=data_set.id, reading_id=reading_id_of(table))
            if imported and (data_set.choices, data_set.reading_id) == (NO_CHOICES, entry.reading_id):
                schema.update(connection, SavedTable, data_set.id, {"choices": _as_json(choices)})
            known, intact = next(iter(schema.select(connection, Entry, {"id": entry.id})), (None, False))
            if known is None:
                first = self._first_number and not schema.select(connection, Entry, {}, 1)
                schema.insert(connection, entry._replace(number=self._first_number if first else 0))
            elif not intact:
                schema.update(connection, Entry, entry.id, entry._replace(number=known.number)._asdict())
            elif not imported:
                blanks = [field for field in ("name", "starred", "verdict") if not getattr(known, field)]
                schema.update(connection, Entry, entry.id, {field: getattr(entry, field) for field in blanks})
            self._keep(connection, entry.id, "details", lambda: json.dumps(packed.details).encode())
            self._keep(connection, entry.id, "numbers", lambda: packed.numbers)

    def delete(self, kind: type[Line], ids: list[str]) -> None:
        """With all that belongs to them alone."""
        with self._transaction(write=True) as connection:
            connection.executemany(f"DELETE FROM {schema.TABLE_OF[kind]} WHERE id = ?", zip(ids))

    def delete_if_unused(self, data_id: str) -> None:
        with self._transaction(write=True) as connection:
            statement = "DELETE FROM data_sets WHERE id = ? AND id NOT IN (SELECT data_id FROM entries)"
            connection.execute(statement, (data_id,))

    def _data_set_for(self, connection: Connection, table: Table, choices: DataOptions | None) -> SavedTable:
        """Keep this reading, and give its data set, which is made or mended if need be."""
        data_id, reading_id = data_id_of(table), reading_id_of(table)
        self._keep(connection, reading_id, "table", table.to_parquet)
        name = storable(table.name)
        new = SavedTable(
            data_id, data_id, name, table.rows, len(table.columns), _as_json(choices), reading_id
        )
        for line, intact in schema.select(connection, SavedTable, {"id": data_id}):
            if intact:
                return line
            schema.update(connection, SavedTable, data_id, new._asdict())
            return new
        schema.insert(connection, new)
        return new

    def _keep(self, connection: Connection, owner: str, role: str, make: Callable[[], bytes]) -> None:
        """Write contents unless they are there and sound. A large table is not read again for every run."""
        if (owner, role) in self._verified and schema.has_contents(connection, owner, role):
            return
        with suppress(schema.Damaged):
            if schema.read_contents(connection, owner, role) is not None:
                self._verified.add((owner, role))
                return
        schema.write_contents(connection, owner, role, make())
