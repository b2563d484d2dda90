"""Run a function on dataclasses as machine code. Each combination of classes is compiled on first use."""

import os
import threading
import zlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from logreg_core.fast.elementwise import with_loops
from logreg_core.fast.machine import COMPILING, jit
from logreg_core.fast.structs import GLOBALS_WHEN_COMPILED, Struct, struct_of

Function = Callable[..., None]


class _Routine:
    """One function for one list of argument types. It has a cache file of its own, so none is ever shared."""

    def __init__(self, function: Function, kinds: tuple[Any, ...]) -> None:
        rewritten = with_loops(function, **GLOBALS_WHEN_COMPILED)
        rewritten.__qualname__ += f"_{zlib.crc32(repr(kinds).encode()):x}"
        self._dispatcher = jit(rewritten, cached=True, fastmath=getattr(function, "fastmath", False))
        self._kinds, self._lock = kinds, threading.Lock()
        self.entry: Any = None
        self.address = 0

    def ready(self) -> "_Routine":
        with self._lock:
            if self.entry is None:
                self._dispatcher.compile(self._kinds)
                compiled = self._dispatcher.overloads[self._kinds]
                self.address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
                self.entry = compiled.entry_point
        return self

    @property
    def at_hand(self) -> bool:
        """In memory or on disk."""
        index = getattr(getattr(self._dispatcher._cache, "_cache_file", None), "_index_path", "")
        return self.entry is not None or os.path.exists(index)  # noqa: PTH110


_routines: dict[tuple[Function, tuple[Any, ...]], _Routine] = {}


def _taking(function: Function, *structs: Struct) -> _Routine:
    """Its first arguments are these dataclasses, and any others whole numbers."""
    numbers = [types.int64] * (function.__code__.co_argcount - len(structs))
    key = function, (*(it.type for it in structs), *numbers)
    return _routines.get(key) or _routines.setdefault(key, _Routine(*key))  # one for all threads


def _within(objects: Iterable[Any]) -> dict[Struct, Any]:
    """These objects and all their parts, by their structs."""
    found: dict[Struct, Any] = {}
    waiting = list(objects)
    while waiting:
        it = waiting.pop()
        found[struct := struct_of(it)] = it
        waiting += struct.parts
    return found


def bind(function: Function, *objects: Any) -> Function:
    """As functools.partial, compiled. The caller keeps the objects alive."""
    if not COMPILING:
        return partial(function, *objects)
    reachable = _within(objects)
    for struct in reachable:
        for slot, held in struct.functions.items():
            struct.slots[slot] = _taking(held, struct).ready().address
    structs = [struct_of(it) for it in objects]
    run = partial(_taking(function, *structs).ready().entry, *(it.address for it in structs))
    changing = [(struct, it) for struct, it in reachable.items() if struct.mutable]

    def run_and_copy(*numbers: int) -> None:
        for struct, it in changing:
            struct.copy_in(it)
        run(*numbers)
        for struct, it in changing:
            struct.copy_out(it)

    return run_and_copy if changing else run


def bound(function: Function, owner: Any) -> Function:
    """`bind` for one frozen dataclass, done once."""
    if not COMPILING:
        return bind(function, owner)
    known = struct_of(owner).bound
    return known.get(function) or known.setdefault(function, bind(function, owner))


def call(function: Function, owner: Any, *numbers: int) -> None:
    """Run a function from one of the owner's fields as machine code. Compiled code calls it by its address."""
    bound(function, owner)(*numbers)


def is_compiled(function: Function | None, *objects: Any) -> bool:
    """Whether `bind` would find all that it needs in memory or on disk. With None, only the fields' functions."""
    if not COMPILING:
        return True
    needed = [_taking(it, struct) for struct in _within(objects) for it in struct.functions.values()]
    needed += [_taking(function, *map(struct_of, objects))] if function else []
    return all(it.at_hand for it in needed)


@intrinsic  # type: ignore[untyped-decorator]
def _call_by_address(context: Any, address: Any, owner: Any, *numbers: Any) -> Any:
    kinds = [owner, *[types.int64] * len(numbers)]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function = builder.inttoptr(
            arguments[0], context.call_conv.get_function_type(types.none, kinds).as_pointer()
        )
        values = [arguments[1], *cgutils.unpack_tuple(builder, arguments[2])]
        context.call_conv.call_function(builder, function, types.none, kinds, values)
        return context.get_dummy_value()

    return types.none(types.int64, owner, types.StarArgTuple(kinds[1:])), generate


GLOBALS_WHEN_COMPILED["call"] = _call_by_address
