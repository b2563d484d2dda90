"""How functions are compiled, and kept on disk for the next start."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, serialize

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILING: bool = not numba.config.DISABLE_JIT
CORES: int = numba.config.NUMBA_NUM_THREADS if COMPILING else 1
# Numba's cache misses an edit to a function in another file. With this in their names, any edit renews it.
_SOURCES = [
    path for it in ("fast", "objective", "descent") for path in (Path(__file__).parents[1] / it).glob("*.py")
]
EDITION = zlib.crc32(b"".join(path.read_bytes() for path in sorted(_SOURCES)))

# Never "nnan" or "ninf": they would compile the overflow check away.
FUSED, REORDERED = {"contract"}, {"contract", "reassoc", "nsz"}


class _Checksummed(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Damaged machine code must not run."""

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        payload = serialize.dumps(super().reduce(compiled))
        return zlib.crc32(payload), payload

    def rebuild(self, context: Any, stored: tuple[int, bytes]) -> Any:
        checksum, payload = stored
        return super().rebuild(context, pickle.loads(payload)) if zlib.crc32(payload) == checksum else None


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so one that is damaged or full must not end the run."""

    _impl_class = _Checksummed

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return self._load_overload(signature, context)  # without importing the compiler, which is slow
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def jit(function: Callable[..., Any], *, cached: bool, **options: Any) -> Any:
    """Compile a function that allocates nothing, when it is first called."""
    function.__qualname__ += f"_{EDITION:x}"
    # Without numba's runtime there are no reference counts in the inner loops.
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False, **options)(
        function
    )
    if cached and COMPILING:
        with suppress(RuntimeError, OSError):  # no writable cache folder: compile at each start instead
            dispatcher._cache = _Cache(function)
    return dispatcher


def compiled(*, reorder: bool = False, inline: bool = False) -> Callable[[Function], Function]:
    """`reorder` lets the function's sums use vector instructions. `inline` saves the cost of calling it."""
    fastmath = REORDERED if reorder else FUSED

    def decorate(function: Function) -> Function:
        return cast(Function, jit(function, cached=True, fastmath=fastmath, forceinline=inline))

    return decorate


def vectorised(method: Function) -> Function:
    """Let a stage's method reorder its sums. Others keep NumPy's arithmetic, bit for bit."""
    method.fastmath = REORDERED  # type: ignore[attr-defined]
    return method
