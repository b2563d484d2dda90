"""Let compiled code use an ordinary dataclass, through a copy of its fields in 8-byte slots.

Numbers are copied in before a call and back after it. Arrays are shared. A function in a field is compiled
separately and held by its address, which keeps it out of every loop that calls it.
"""

import array
import struct
import sys
import zlib
from collections.abc import Callable
from dataclasses import fields
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)

from logreg_core.fast.elementwise import with_loops
from logreg_core.fast.machine import jit

NUMBERS = {"int": ("q", types.int64), "float": ("d", types.float64), "bool": ("?7x", types.boolean)}
GLOBALS_WHEN_COMPILED: dict[str, Any] = {}  # names that mean something else in compiled code
_classes: dict[str, type] = {}


class StructType(types.Type):  # type: ignore[misc]
    """A dataclass as numba sees it. It names its class, so that it can be stored in the cache."""

    def __init__(self, owner: str, members: dict[str, Any]) -> None:
        self.owner, self.members, self.slots = owner, members, {}
        slot = 0
        for name, kind in members.items():
            self.slots[name] = slot
            slot += 1 + getattr(kind, "ndim", 0)  # an array is its address, then its shape
        super().__init__(f"{owner}_{zlib.crc32(repr(members).encode()):x}")


register_model(StructType)(models.OpaqueModel)


class Struct:
    """The slots of one object."""

    def __init__(self, source: Any) -> None:
        owner: Any = type(source)
        self._numbers, self._format, others = _plan(owner)
        self.mutable = bool(self._numbers) and not owner.__dataclass_params__.frozen
        self.parts: list[Any] = []  # the dataclasses in its fields
        self.functions: dict[int, Callable[..., Any]] = {}  # by slot
        self.bound: dict[Callable[..., Any], Callable[..., None]] = {}
        slots, kinds = [0] * len(self._numbers), list[Any]()
        self._alive = values = [getattr(source, name) for name in others]
        for value in values:
            if isinstance(value, np.ndarray):
                if not value.flags.c_contiguous:
                    raise TypeError(f"{owner.__name__} holds an array with gaps.")
                slots += [value.__array_interface__["data"][0], *value.shape]
                kinds.append((value.dtype, value.ndim))
            elif isinstance(value, FunctionType):
                self.functions[len(slots)] = value
                slots.append(0)
                kinds.append(types.int64)
            else:
                self.parts.append(value)
                slots.append(struct_of(value).address)
                kinds.append(struct_of(value).type)
        self.type: StructType = _type(owner, tuple(kinds))
        self.slots = array.array("q", [*slots, 0])
        self.address: int = self.slots.buffer_info()[0]
        self.copy_in(source)

    def copy_in(self, source: Any) -> None:
        self._format.pack_into(self.slots, 0, *[getattr(source, name) for name in self._numbers])

    def copy_out(self, source: Any) -> None:
        vars(source).update(zip(self._numbers, self._format.unpack_from(self.slots), strict=True))


def struct_of(source: Any) -> Struct:
    """Made once: from then on the object's arrays and parts may change their contents, but not be replaced."""
    try:
        return vars(source)["_struct"]
    except KeyError:
        return vars(source).setdefault("_struct", Struct(source))


def _annotation(field: Any) -> str:
    return getattr(field.type, "__name__", field.type)


@cache
def _plan(owner: type) -> tuple[list[str], struct.Struct, list[str]]:
    numbers = {it.name: NUMBERS[_annotation(it)][0] for it in fields(owner) if _annotation(it) in NUMBERS}
    others = [it.name for it in fields(owner) if it.name not in numbers]
    return list(numbers), struct.Struct("=" + "".join(numbers.values())), others


@cache
def _type(owner: type, kinds: tuple[Any, ...]) -> StructType:
    # A class may live outside this package, whose source the cache's EDITION covers.
    source = Path(sys.modules[owner.__module__].__file__ or "").read_bytes()
    name = f"{owner.__name__}_{zlib.crc32(source):x}"
    _classes[name] = owner
    members = {it.name: NUMBERS[_annotation(it)][1] for it in fields(owner) if _annotation(it) in NUMBERS}
    for field, kind in zip(_plan(owner)[2], kinds, strict=True):
        members[field] = types.Array(from_dtype(kind[0]), kind[1], "C") if isinstance(kind, tuple) else kind
    return StructType(name, members)


@cache
def _method(function: Any) -> Any:
    rewritten = with_loops(function, **GLOBALS_WHEN_COMPILED)
    fastmath = getattr(function, "fastmath", False)
    return jit(rewritten, cached=False, fastmath=fastmath, forceinline=True, no_cpython_wrapper=True)


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, kind: StructType, name: str) -> Any:
        if name in kind.members:
            return kind.members[name]
        value = getattr(_classes[kind.owner], name, None)
        if isinstance(value, FunctionType):
            return types.Dispatcher(_method(value))
        return None if value is None else self.context.resolve_value_type(value)


def _slot(context: Any, builder: Any, address: Any, slot: int, kind: Any) -> Any:
    place = builder.gep(address, [cgutils.intp_t(8 * slot)])
    return builder.bitcast(place, context.get_data_type(kind).as_pointer())


@lower_getattr_generic(StructType)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, kind: StructType, address: Any, name: str) -> Any:
    if name not in kind.members:
        value = getattr(_classes[kind.owner], name)
        if isinstance(value, FunctionType):
            return context.get_dummy_value()
        return context.get_constant(context.typing_context.resolve_value_type(value), value)
    member, slot = kind.members[name], kind.slots[name]
    if not isinstance(member, types.Array):
        return context.unpack_value(builder, member, _slot(context, builder, address, slot, member))
    shape = [
        builder.load(_slot(context, builder, address, slot + 1 + i, types.intp)) for i in range(member.ndim)
    ]
    strides = [cgutils.intp_t(member.dtype.bitwidth // 8)]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    data = builder.load(_slot(context, builder, address, slot, types.CPointer(member.dtype)))
    view = context.make_array(member)(context, builder)
    context.populate_array(view, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return view._getvalue()


@lower_setattr_generic(StructType)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    kind, member = signature.args[0], signature.args[0].members[name]
    if not isinstance(member, types.Number | types.Boolean):
        raise TypeError(f"Compiled code can only assign numbers; write {name}[:] = ... to change a vector.")
    value = context.cast(builder, arguments[1], signature.args[1], member)
    context.pack_value(
        builder, member, value, _slot(context, builder, arguments[0], kind.slots[name], member)
    )


@unbox(StructType)  # type: ignore[untyped-decorator]
def _from_address(kind: StructType, address: Any, context: Any) -> Any:
    return NativeValue(context.pyapi.long_as_voidptr(address))
