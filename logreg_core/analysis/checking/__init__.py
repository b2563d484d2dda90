"""Explain why a user's own code gives other numbers than a run."""

from typing import Any

from logreg_core.analysis.checking.evidence import Evidence
from logreg_core.analysis.checking.explaining import Explainer
from logreg_core.analysis.checking.printed import read
from logreg_core.analysis.checking.replaying import Replayer
from logreg_core.analysis.checking.result import Check, Outcome
from logreg_core.analysis.checking.search import Report
from logreg_core.analysis.checking.slips import SLIPS, Slip
from logreg_core.descent.running.run import Run
from logreg_core.errors import InputError, expect
from logreg_core.optimum import Cancel, Cancelled

__all__ = ["SLIPS", "Check", "Outcome", "Slip", "check", "check_pasted"]

_STOPPED = Check(Outcome.STOPPED, "The check was stopped before it had tried every slip.")


def check(
    run: Run,
    theta: Any = None,
    costs: Any = None,
    *,
    progress: Report | None = None,
    cancel: Cancel | None = None,
) -> Check:
    """Hold your final parameters, your costs or both against the run that you meant, and find the slips.

    Each may be a list, an array, printed text, a file's bytes or a Path. `progress` hears (done, total).
    """
    if theta is None and costs is None:
        raise InputError(
            "There is nothing to check; give your final parameters, your list of costs, or both."
        )
    replayer = Replayer(expect(run, Run, "lr.train"), cancel)
    evidence = Evidence.of(
        replayer,
        None if theta is None else read(theta, "parameters"),
        None if costs is None else read(costs, "costs"),
    )
    try:
        found = Explainer(evidence, cancel).check(progress)
    except Cancelled:
        return _STOPPED
    return _STOPPED if replayer.cancelled else found


def check_pasted(
    run: Run, pasted: Any, *, progress: Report | None = None, cancel: Cancel | None = None
) -> Check:
    """As `check`, for numbers of either kind. As many as the run has parameters are taken for those first."""
    numbers, objective = read(pasted, "numbers"), run.objective
    as_many = (
        len(numbers) in (objective.size, objective.size - objective.outputs) and numbers.skipped_after is None
    )
    could_be_costs = not (numbers.values < 0).any()
    if could_be_costs and not as_many:
        return check(run, costs=numbers, progress=progress, cancel=cancel)
    found = check(run, theta=numbers, progress=progress, cancel=cancel)
    if could_be_costs and found.outcome is Outcome.UNEXPLAINED:
        as_costs = check(run, costs=numbers, progress=progress, cancel=cancel)
        return found if as_costs.outcome in (Outcome.UNEXPLAINED, Outcome.AMBIGUOUS) else as_costs
    return found
