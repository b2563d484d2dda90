"""The options with which numba compiles the trainer."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from logreg_core.fast.cache import DiskCache

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILING: bool = not numba.config.DISABLE_JIT
CORES: int = numba.config.NUMBA_NUM_THREADS if COMPILING else 1

# A division by zero gives inf or NaN, as in NumPy. Without numba's runtime, compiled code cannot make
# arrays, and so counts no references to them in its inner loops.
OPTIONS = {"error_model": "numpy", "_nrt": False}
# Never "nnan" or "ninf": they would compile the overflow check away.
FUSED, REORDERED = {"contract"}, {"contract", "reassoc", "nsz"}


def jit(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function when it is first called, or load it from the disk."""
    dispatcher = numba.njit(nogil=True, **OPTIONS, **options)(function)
    if COMPILING:
        with suppress(RuntimeError, OSError):  # no writable cache folder: compile at each start instead
            dispatcher._cache = DiskCache(function)
    return dispatcher


def is_at_hand(dispatcher: Any, signature: tuple[Any, ...]) -> bool:
    """Whether it is compiled already, in memory or on disk."""
    disk = dispatcher._cache
    return signature in dispatcher.overloads or (
        isinstance(disk, DiskCache) and disk.holds(signature, dispatcher.targetctx)
    )


def compiled(*, reorder: bool = False, inline: bool = False) -> Callable[[Function], Function]:
    """`reorder` lets the function's sums use vector instructions. `inline` saves the cost of calling it."""
    fastmath = REORDERED if reorder else FUSED

    def decorate(function: Function) -> Function:
        return cast(Function, jit(function, fastmath=fastmath, forceinline=inline, no_cfunc_wrapper=True))

    return decorate


def inlined(function: Function) -> Function:
    """A small function that is compiled into its compiled callers, and stays plain Python for the others."""
    return cast(Function, register_jitable(**OPTIONS, forceinline=True, fastmath=False)(function))


def vectorised(function: Function) -> Function:
    """Let a stage's method reorder its sums. Others keep NumPy's arithmetic, bit for bit."""
    function.fastmath = REORDERED  # type: ignore[attr-defined]
    return function
