"""A hint to the cache, and numbers that threads can share."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable


def _instruction(plain: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> Any:
    """Compile a function of (array, place, value) to one instruction. Python calls it as it is."""

    @type_callable(plain)  # type: ignore[untyped-decorator]
    def typing(context: Any) -> Any:
        return lambda array, place, value: types.int64(array, types.int64, types.int64)

    @lower_builtin(plain, types.Array, types.int64, types.int64)  # type: ignore[untyped-decorator]
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return emit(builder, builder.gep(first, [arguments[1]]), arguments[2])

    return plain


def _emit_prefetch(builder: Any, address: Any, unused: Any) -> Any:
    address, word = builder.bitcast(address, ir.IntType(8).as_pointer()), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
    hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(hint, [address, word(0), word(3), word(1)])  # for reading, into every cache, as data
    return unused


def _raise_to(array: Any, place: int, value: int) -> int:
    before, array.flat[place] = array.flat[place], max(array.flat[place], value)
    return before


# Start loading a value that will be needed soon.
prefetch = _instruction(lambda array, place, _: 0, _emit_prefetch)
# Read a number that another thread writes, and see all that it wrote before.
peek = _instruction(
    lambda array, place, _: array.flat[place],
    lambda builder, address, _: builder.load_atomic(address, "acquire", 8, typ=ir.IntType(64)),
)
# Raise such a number to at least `value` in one indivisible step, and return what it was.
raise_to = _instruction(
    _raise_to, lambda builder, address, value: builder.atomic_rmw("max", address, value, "acq_rel")
)
