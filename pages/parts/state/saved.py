"""The saved work that every tab shares."""

from functools import cache
from pathlib import Path

from logreg_core.store.store import Store, home


@cache
def _store_in(folder: Path) -> Store:
    return Store(folder, forgiving=True)


def store() -> Store:
    return _store_in(home())
