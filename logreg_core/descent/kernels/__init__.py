"""The trainer's inner loop. Read it in this order:

    loop.py      `descend`: measure, stop or go on, take a batch, step
    update.py    the optimisers and the schedules
    gradient.py  the cost and its gradient
    loss.py      one row's loss and error

The rest is there for speed. Numba compiles it all; with NUMBA_DISABLE_JIT=1 it runs as plain Python.
"""
