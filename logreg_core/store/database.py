"""The SQLite file. Each save is one transaction, so a crash leaves it whole or not there at all."""

import errno
import io
import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from logreg_core.errors import InputError
from logreg_core.store.records import FORMAT_VERSION, Record, checked

APPLICATION_ID = 0x4C524C42
PART = 32 * 2**20  # SQLite limits the size of one value, so contents are kept in parts

SCHEMA = (
    """CREATE TABLE data_sets (
        id TEXT PRIMARY KEY, file_id TEXT NOT NULL, name TEXT NOT NULL, rows INTEGER NOT NULL,
        columns INTEGER NOT NULL, choices TEXT NOT NULL DEFAULT '{}')""",
    """CREATE TABLE entries (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
        data_id TEXT NOT NULL REFERENCES data_sets ON DELETE CASCADE, created REAL NOT NULL,
        summary TEXT NOT NULL, verdict TEXT NOT NULL, cost REAL, name TEXT NOT NULL, starred INTEGER NOT NULL)""",
    "CREATE INDEX entries_by_data ON entries (data_id)",
    """CREATE TABLE contents (
        owner TEXT NOT NULL, role TEXT NOT NULL, part INTEGER NOT NULL, bytes BLOB NOT NULL,
        PRIMARY KEY (owner, role, part))""",
    "CREATE TRIGGER entry_gone AFTER DELETE ON entries BEGIN DELETE FROM contents WHERE owner = old.id; END",
    """CREATE TRIGGER data_set_gone AFTER DELETE ON data_sets BEGIN
        DELETE FROM contents WHERE owner = old.id AND role = 'table';
        DELETE FROM contents WHERE owner = old.file_id AND role = 'file'
            AND old.file_id NOT IN (SELECT file_id FROM data_sets); END""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class StoreError(InputError):
    """Saved work cannot be read or written."""


class DataSet(NamedTuple):
    id: str
    file_id: str  # data sets that were read from one file share this; without a file, it is the id
    name: str
    rows: int
    columns: int
    choices: str = "{}"  # the target and features last chosen for it, as JSON


class Entry(NamedTuple):
    """A line of the history: enough to list a run or a sweep without opening it."""

    number: int
    id: str
    kind: str
    data_id: str
    created: float
    summary: str
    verdict: str
    cost: float | None
    name: str = ""
    starred: bool = False


class Database:
    def __init__(self, path: Path | None) -> None:
        """Nothing is opened before it is needed. Without a path, the contents live in memory."""
        self.path = path
        self._memory = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
        self._memory_lock = threading.Lock()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self.path is None:
            with self._memory_lock:
                yield self._memory
            return
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(mode=0o600)  # the user's data is theirs alone
        connection = sqlite3.connect(self.path, timeout=60, isolation_level=None)
        try:
            yield connection
        finally:
            connection.close()

    @contextmanager
    def _transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with self._connection() as connection, connection:
                if not self._is_set_up(connection):
                    self._set_up(connection)
                connection.execute("PRAGMA foreign_keys = ON")
                connection.execute("PRAGMA secure_delete = ON")  # what is deleted is overwritten
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection
        except (sqlite3.Error, OSError) as error:
            raise StoreError(self._explain(error)) from error

    def _is_set_up(self, connection: sqlite3.Connection) -> bool:
        owner, version, objects = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if version > FORMAT_VERSION:
            raise StoreError(
                f"The saved work in {self.path} is from a newer release; update Logreg Lab to open it."
            )
        if objects and owner != APPLICATION_ID:
            raise sqlite3.DatabaseError("another program's database")
        return bool(objects)

    def _set_up(self, connection: sqlite3.Connection) -> None:
        connection.execute("PRAGMA auto_vacuum = FULL")
        connection.execute("BEGIN IMMEDIATE")
        if not self._is_set_up(connection):  # another process may have just done it
            for statement in SCHEMA:
                connection.execute(statement)
        connection.commit()

    def _explain(self, error: sqlite3.Error | OSError) -> str:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or getattr(error, "errno", 0) == errno.ENOSPC:
            return f"The disk that holds {self.path} is full or failing; free some space to save again."
        if code.startswith("SQLITE_BUSY"):
            return f"Another program keeps {self.path} locked; close it to save again."
        if isinstance(error, OSError) or code.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
            return f"{self.path} cannot be written; set LOGREG_LAB_HOME to a folder that can."
        return f"The saved work in {self.path} is damaged and was left as it is; move that file away to start anew."

    def data_sets(self) -> list[DataSet]:
        with self._transaction() as connection:
            return [
                DataSet(*row) for row in connection.execute("SELECT * FROM data_sets ORDER BY rowid DESC")
            ]

    def entries(self, limit: int = -1, **equal: str | bool) -> list[Entry]:
        """Newest first. Keywords pick by the fields of Entry."""
        if not equal.keys() <= set(Entry._fields):
            raise InputError(f"Entries can be picked by {', '.join(Entry._fields)}.")
        where = " AND ".join(["1", *(f"{name} = :{name}" for name in equal)])
        with self._transaction() as connection:
            rows = connection.execute(
                f"SELECT * FROM entries WHERE {where} ORDER BY number DESC LIMIT :limit",
                {**equal, "limit": limit},
            )
            return [Entry(*row) for row in rows]

    def contents(self, owner: str, role: str) -> bytes | None:
        with self._transaction() as connection:
            query = "SELECT bytes FROM contents WHERE owner = ? AND role = ? ORDER BY part"
            whole = io.BytesIO()
            for (part,) in connection.execute(query, (owner, role)):
                whole.write(part)
            return whole.getvalue() or None

    def record(self, entry: Entry) -> Record:
        with checked("This entry"):
            return Record(
                json.loads(self.contents(entry.id, "details") or b""),
                self.contents(entry.id, "numbers") or b"",
            )

    def add_data_set(self, data_set: DataSet, table: bytes, file: bytes | None) -> None:
        with self._transaction(write=True) as connection:
            connection.execute(
                "INSERT INTO data_sets VALUES (?, ?, ?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET file_id = excluded.file_id WHERE file_id = id",
                data_set,
            )
            _put(connection, data_set.id, "table", table)
            _put(connection, data_set.file_id, "file", file or b"")

    def add_entry(self, entry: Entry, record: Record) -> None:
        with self._transaction(write=True) as connection:
            connection.execute(
                "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET name = excluded.name WHERE excluded.name != ''",
                (entry.number or None, *entry[1:]),
            )
            _put(connection, entry.id, "details", json.dumps(record.details).encode())
            _put(connection, entry.id, "numbers", record.numbers)

    def label(self, entry_id: str, name: str, starred: bool) -> None:
        self._change("UPDATE entries SET name = ?, starred = ? WHERE id = ?", name, starred, entry_id)

    def choose(self, data_id: str, choices: str) -> None:
        self._change("UPDATE data_sets SET choices = ? WHERE id = ?", choices, data_id)

    def delete_entry(self, entry_id: str) -> None:
        self._change("DELETE FROM entries WHERE id = ?", entry_id)

    def delete_file(self, file_id: str) -> None:
        """Delete every data set that was read from this file, with its runs and sweeps."""
        self._change("DELETE FROM data_sets WHERE file_id = ?", file_id)

    def delete_if_unused(self, data_id: str) -> None:
        self._change(
            "DELETE FROM data_sets WHERE id = ? AND id NOT IN (SELECT data_id FROM entries)", data_id
        )

    def _change(self, statement: str, *values: Any) -> None:
        with self._transaction(write=True) as connection:
            connection.execute(statement, values)


def _put(connection: sqlite3.Connection, owner: str, role: str, contents: bytes) -> None:
    if not connection.execute(
        "SELECT 1 FROM contents WHERE owner = ? AND role = ?", (owner, role)
    ).fetchone():
        view = memoryview(contents)
        parts = ((owner, role, first, view[first : first + PART]) for first in range(0, len(view), PART))
        connection.executemany("INSERT INTO contents VALUES (?, ?, ?, ?)", parts)
