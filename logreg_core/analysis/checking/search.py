"""Find the fewest slips that reproduce a user's numbers."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from typing import NamedTuple

from logreg_core.analysis.checking.evidence import Evidence, Reading
from logreg_core.analysis.checking.slips import SLIPS, Program, Slip, programs

MOST_SLIPS = 2
WORTH_THREADS = 1e6  # values that one replay reads

Report = Callable[[int, int], object]


class Match(NamedTuple):
    slips: tuple[Slip, ...]
    program: Program
    reading: Reading


def fewest_slips(evidence: Evidence, progress: Report | None) -> list[Match]:
    """Every set of slips of the smallest size that fits; none if no set does."""
    replayer, run = evidence.replayer, evidence.replayer.run
    levels = [
        [(slips, forms) for slips in combinations(SLIPS, size) if (forms := list(programs(run, slips)))]
        for size in range(1, MOST_SLIPS + 1)
    ]

    def first_fit(candidate: tuple[tuple[Slip, ...], list[Program]]) -> Match | None:
        for program in candidate[1]:
            if not replayer.cancelled and (reading := evidence.reading(program)):
                return Match(candidate[0], program, reading)
        return None

    done, total = 0, sum(map(len, levels))
    long = run.iterations * run.batch_size * run.objective.size > WORTH_THREADS
    with ThreadPoolExecutor(os.cpu_count() if long else 1) as pool:
        for level in levels:
            fits = []
            for fit in (pool.map if long else map)(first_fit, level):
                fits += [fit] if fit else []
                done += 1
                if progress:
                    progress(done, total)
            if fits:
                return fits
    return []
