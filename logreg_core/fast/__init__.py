"""The machinery for speed. It changes how fast the trainer runs, and nothing else.

    machine.py  cache.py            numba's options, and where compiled code is kept
    stages.py  routines.py          named tuples with methods, and the functions that take them
    products.py  elementary.py      the innermost loops, and exp and log for them
    atomics.py  shuffling.py        what threads share, and each epoch's order

With NUMBA_DISABLE_JIT=1 everything runs as plain Python, so that a debugger can step through the loop.
"""
