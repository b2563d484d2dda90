"""The machinery for speed. It changes how fast the stages run, and nothing else.

    native.py  structs.py  elementwise.py   compile the stages, as they are written, with numba
    machine.py  atomics.py                  numba's options and cache, and three instructions that it lacks
    sums.py  layout.py  products.py         the pass over the rows
    threads.py                              the other cores
    elementary.py  shuffling.py  curvature.py

With NUMBA_DISABLE_JIT=1 all of it runs as plain Python, so that a debugger can step through the loop.
"""
