"""What the kernels need from the machine: compilation, a cache hint, and numbers that threads can share."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Rows = NDArray[np.uint32]

# Numba's cache misses an edit to a function in another file. With this in their names, any edit renews it.
EDITION = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
CORES: int = 1 if numba.config.DISABLE_JIT else numba.config.NUMBA_NUM_THREADS


def compiled(
    *, reorder: bool = False, inline: bool = False, paste: bool = False
) -> Callable[[Function], Function]:
    """Compile a function that allocates nothing.

    `reorder` lets its sums use vector instructions. `inline` saves the cost of calling it. `paste` does too,
    before it is compiled at all, which spares a thin layer from compiling everything beneath it again.
    """
    options = {
        "nogil": True,
        "error_model": "numpy",
        # Never "nnan" or "ninf": they would compile the overflow check away.
        "fastmath": {"contract", "reassoc", "nsz"} if reorder else {"contract"},
        "forceinline": inline,
        "inline": "always" if paste else "never",
        "no_cfunc_wrapper": True,
        "_nrt": False,  # no reference counts in the inner loops
    }

    def decorate(function: Function) -> Function:
        function.__qualname__ += f"_{EDITION:x}"
        try:
            return cast(Function, numba.njit(cache=True, **options)(function))
        except RuntimeError:  # no writable cache folder: compile at each start instead
            return cast(Function, numba.njit(**options)(function))

    return decorate


def _instruction(plain: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> Any:
    """A function of (array, place, value) that compiles to one instruction, and is `plain` without the JIT."""

    def declare(context: Any, array: Any, place: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            first = context.make_array(signature.args[0])(context, builder, arguments[0]).data
            return emit(builder, builder.gep(first, [arguments[1]]), arguments[2])

        return numba.int64(array, numba.int64, numba.int64), generate

    return plain if numba.config.DISABLE_JIT else intrinsic(declare)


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
