"""Runs a reader in a process of its own, for libraries that a damaged file can crash or exhaust."""

import io
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from pkgutil import resolve_name
from typing import IO

from logreg_core.data.cells import Grid
from logreg_core.data.limits import reading_memory
from logreg_core.data.messages import validating
from logreg_core.errors import InputError

_OUT_OF_MEMORY = 3
_KILLED = -9  # as the system ends a process when it has no memory left
# Thread pools and Arrow's own allocator reserve memory that they never use, and it would count.
_FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


def read_isolated(reader: str, program: str, file: IO[bytes], grid: Grid) -> None:
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    content = file.read()
    memory = reading_memory(len(content))
    job = pickle.dumps((reader, content, grid, memory))
    env = os.environ | _FRUGAL | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with validating(f"The {program} file is damaged or incomplete. Save it again, or export it as CSV."):
        done = subprocess.run(command, input=job, env=env, capture_output=True, check=False)
        if done.returncode in (_OUT_OF_MEMORY, _KILLED):
            raise InputError(
                f"Memory ran out while the {program} file was read; a file of its size may take "
                f"{memory / 1e9:.1f} GB. It is damaged, or unpacks to too much. Save fewer rows or "
                "variables, or export it as CSV."
            )
        done.check_returncode()
        result = pickle.loads(done.stdout)
    if isinstance(result, InputError):
        raise result
    vars(grid).update(vars(result))


def serve() -> None:
    name, content, result, memory = pickle.load(sys.stdin.buffer)
    reader = resolve_name(name)
    _limit_memory(memory)
    try:
        try:
            reader(io.BytesIO(content), result)
        except InputError as error:
            result = error
        pickle.dump(result, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)


def _limit_memory(size: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # a lower limit is in force, or the system has none
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))
