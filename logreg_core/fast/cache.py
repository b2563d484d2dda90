"""Keep compiled code on disk for the next start.

This relies on names which numba does not document. Its own `cache=True` runs damaged code, misses an edit in
another file, can mix up what two processes write at once, and imports the whole compiler before it loads anything.
"""

import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize

_PACKAGE = Path(__file__).parents[1]
_COMPILED_FOLDERS = ("fast", "objective", "descent", "descent/typed")


@cache
def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())


@cache
def _edition() -> list[int]:
    """Any edit to the trainer renews all compiled code."""
    return [
        _checksum(path) for folder in _COMPILED_FOLDERS for path in sorted((_PACKAGE / folder).glob("*.py"))
    ]


def _classes_in(kinds: Any) -> Iterator[type]:
    for kind in kinds:
        if isinstance(kind, numba.types.BaseNamedTuple):
            yield from (cls for cls in kind.instance_class.__mro__ if cls not in (tuple, object))
            yield from _classes_in(kind)


class DiskCache(caching.FunctionCache):  # type: ignore[misc]
    """One checksummed file for each signature. A cache only saves time, so no fault in it ends a run."""

    def holds(self, signature: Any, context: Any) -> bool:
        try:
            return self._path(signature, context).exists()
        except OSError:
            return False

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):
            stored = self._path(signature, context).read_bytes()
            if zlib.crc32(stored[4:]).to_bytes(4) == stored[:4]:
                return self._impl.rebuild(context, pickle.loads(stored[4:]))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            if self._impl.check_cachable(compiled):
                payload = serialize.dumps(self._impl.reduce(compiled))
                path = self._path(signature, compiled.target_context)
                unfinished = path.with_suffix(f".{os.getpid()}.tmp")
                try:
                    unfinished.write_bytes(zlib.crc32(payload).to_bytes(4) + payload)
                    unfinished.replace(path)
                finally:
                    unfinished.unlink(missing_ok=True)

    def _path(self, signature: Any, context: Any) -> Path:
        """Raises OSError for code that has no source file, since an edit to it could not be noticed."""
        sources = [
            _checksum(Path(getattr(sys.modules[owner.__module__], "__file__", None) or ""))
            for owner in (self._py_func, *_classes_in(signature))
        ]
        machine = sys.version, numba.__version__, context.codegen().magic_tuple()
        key = hashlib.sha256(repr((_edition(), sources, machine, signature)).encode()).hexdigest()
        return Path(self.cache_path, f"{self._py_func.__qualname__}-{key[:24]}.nbc")
