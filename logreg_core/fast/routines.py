"""Compile a function for the stages that it is given. Each combination of them is compiled on first use."""

from collections.abc import Callable, Hashable, Iterator
from functools import cache, wraps
from typing import Any, cast

import numba
import numpy as np
from numba import types
from numba.extending import typeof_impl

from logreg_core.fast.machine import COMPILING, Function, is_at_hand, jit


class Routine(types.WrapperAddressProtocol):  # type: ignore[misc]
    """A function, compiled for arguments of fixed types.

    One that returns nothing can be a stage's field. It is then compiled once, and not again inside every
    loop that calls it.
    """

    def __init__(self, function: Callable[..., Any], argument_types: tuple[Any, ...]) -> None:
        self._dispatcher, self._types = _dispatcher_for(function), argument_types
        self._signature = types.none(*argument_types)
        self._compiled: Any = None

    def load(self) -> Any:
        if self._compiled is None:
            self._dispatcher.compile(self._types)
            self._compiled = types.CompileResultWAP(self._dispatcher.overloads[self._types])
        return self._compiled

    @property
    def at_hand(self) -> bool:
        return is_at_hand(self._dispatcher, self._types)

    def __call__(self, *arguments: Any) -> Any:
        return self.load()(*arguments)

    # numba asks for these two when it is handed the routine.

    def signature(self) -> Any:
        return self._signature

    def __wrapper_address__(self) -> int:
        return self.load().__wrapper_address__()


@typeof_impl.register(Routine)  # type: ignore[untyped-decorator]
def _type_of(value: Routine, context: Any) -> Any:
    return types.FunctionType(value.signature())


@cache
def _dispatcher_for(function: Callable[..., Any]) -> Any:
    return jit(function, fastmath=getattr(function, "fastmath", False))


_routines: dict[Hashable, Routine] = {}


def _kind(value: Any) -> Any:
    """Tells apart all that `numba.typeof` does, in a small part of its time."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    if isinstance(value, tuple):
        return type(value), *map(_kind, value)
    if isinstance(value, np.record):
        return value.dtype
    return value if isinstance(value, Routine) else type(value)


def routine(function: Function, *examples: Any) -> Function:
    """`function` as machine code, for arguments like these and no others."""
    if not COMPILING:
        return function
    key = function, _kind(examples)
    if key not in _routines:
        _routines[key] = Routine(function, tuple(map(numba.typeof, examples)))
    return cast(Function, _routines[key])


def always_compiled(function: Function) -> Function:
    """For a stage's method that would be too slow in plain Python."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return routine(function, *arguments)(*arguments)

    return cast(Function, call)


def _routines_in(values: tuple[Any, ...]) -> Iterator[Routine]:
    for value in values:
        if isinstance(value, Routine):
            yield value
        elif isinstance(value, tuple):
            yield from _routines_in(value)


def load(*values: Any) -> None:
    """Compile every routine among these values and their fields now, or load it from the disk."""
    for found in _routines_in(values):
        found.load()


def all_at_hand(*values: Any) -> bool:
    """Whether `load` would have nothing to compile."""
    return all(found.at_hand for found in _routines_in(values))
