"""Theory beside practice: what the textbook promises for a run's gap, and how fast it really fell."""

import math
from dataclasses import dataclass

import numpy as np

from logreg_core.analysis.theory.bounds import Bound, NoBound, bound_for
from logreg_core.analysis.verdict.verdict import verdict
from logreg_core.arrays import Floats
from logreg_core.descent.running.run import Run
from logreg_core.descent.running.tolerance import SMALLEST_GAP
from logreg_core.memo import per_object
from logreg_core.optimum import Cancel, optimum_of

__all__ = ["Bound", "Theory", "theory"]


@dataclass(frozen=True)
class Theory:
    bound: Bound | None
    about_bound: str  # its assumptions, or why there is none
    pace: str  # the measured rate; no text if the run is too short to have one


def theory(run: Run, cancel: Cancel | None = None) -> Theory:
    """The bound for this method, rate and data, and the measured rate in words."""
    if math.isnan(verdict(run, cancel).gap):
        return Theory(None, "No bound is drawn: without a certified optimum there is no gap.", "")
    return _theory(run, cancel=cancel)


@per_object
def _theory(run: Run, *, cancel: Cancel | None) -> Theory:
    best, history = optimum_of(run, cancel), run.history
    if verdict(run, cancel).name in ("unstable", "noise_floor"):
        pace = "The gap is not shrinking steadily."
    else:
        pace = pace_of(history.updates[history.exact], history.costs[history.exact] - best.cost)
    try:
        bound = bound_for(run, best)
    except NoBound as reason:
        return Theory(None, f"No bound is drawn: {reason}.", pace)
    return Theory(bound, f"The {bound.name} holds here. {bound.assumptions}", pace)


def pace_of(updates: Floats, gaps: Floats) -> str:
    """How the gap fell late in the run, before rounding took over."""
    peaks = np.maximum.accumulate(gaps[::-1])[::-1]  # ripples are judged by their local maxima
    updates, logs = updates[peaks > SMALLEST_GAP], np.log10(peaks[peaks > SMALLEST_GAP])
    if len(logs) < 4:
        return ""
    falls = -np.diff(logs[-4:])
    if updates[-1] - updates[-4] == 3 and falls[2] > 2 and falls[2] > 1.7 * falls[1] > 2.2 * falls[0] > 0:
        return "Towards the end, the correct digits double each step."

    marks = np.linspace(updates[-1] / 4, updates[-1], 40)
    heights = np.interp(marks, updates, logs)
    if heights[0] - heights[-1] < 1e-9:
        return "The gap is not shrinking."
    (_, linear_misfit), (power, power_misfit) = _line(marks, heights), _line(np.log10(marks), heights)
    if power_misfit < linear_misfit and -4 < power < -0.3:
        return (
            f"The gap falls like 1/t^{-power:.1f}: each tenfold cut takes a run "
            f"{_rounded(10 ** (-1 / power))} times as long."
        )
    slope = (heights[-1] - heights[13]) / (marks[-1] - marks[13])  # over the second half
    if slope > -1e-15:
        return "The gap has ceased to shrink."
    if -1 / slope > updates[-1] / 2:
        return f"At its last pace, the gap would take {_rounded(-1 / slope)} more updates to shrink tenfold."
    if slope < -1:
        return f"The gap shrinks by a factor of {_rounded(10**-slope)} each update."
    return f"The gap shrinks tenfold every {_rounded(-1 / slope)} updates."


def _line(x: Floats, y: Floats) -> tuple[float, float]:
    """The slope of the best straight line, and what it leaves unexplained."""
    x, y = x - x.mean(), y - y.mean()
    slope = float(x @ y / (x @ x))
    return slope, float(y @ y - slope * (x @ y))


def _rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.15g}"
