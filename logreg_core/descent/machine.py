"""What the kernels need from the machine: compilation, a cache hint and threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])
Part = TypeVar("Part")
Result = TypeVar("Result")

CORES: int = numba.config.NUMBA_NUM_THREADS


def compiled(*, reorder: bool = False, inline: bool = False) -> Callable[[Function], Function]:
    """Compile a function that allocates nothing. `reorder` lets its sums use vector instructions."""
    options = {
        "nogil": True,
        "error_model": "numpy",
        # Never "nnan" or "ninf": they would compile the overflow check away.
        "fastmath": {"contract", "reassoc", "nsz"} if reorder else {"contract"},
        "forceinline": inline,
        "no_cpython_wrapper": False,
        "no_cfunc_wrapper": True,
        "_nrt": False,  # no reference counts in the inner loops
    }

    def decorate(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(cache=True, **options)(function))
        except RuntimeError:  # no writable cache folder: compile at each start instead
            return cast(Function, numba.njit(**options)(function))

    return decorate


def _prefetch(context: Any, array: Any, offset: Any) -> Any:
    """Ask the processor to start fetching the value `offset` places after the array's first."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(first, [arguments[1]]), ir.IntType(8).as_pointer())
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, word(0), word(3), word(1)])  # for reading, into every cache, as data

    return numba.void(array, numba.int64), generate


prefetch: Any = (lambda array, offset: None) if numba.config.DISABLE_JIT else intrinsic(_prefetch)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(max(1, CORES - 1), thread_name_prefix="logreg-rows")


def share(work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """Do `work` on every part, across the cores. Parts that no other thread has begun are done here."""
    waiting = [_pool(os.getpid()).submit(work, part) for part in parts[1:]]
    results = [work(parts[0])]
    taken_back = {i: work(parts[i + 1]) for i in reversed(range(len(waiting))) if waiting[i].cancel()}
    return results + [taken_back[i] if i in taken_back else job.result() for i, job in enumerate(waiting)]
