"""Hold a run against the exact optimum: how far off it is, why, and what to change."""

from dataclasses import dataclass
from typing import Literal

from logreg_core.analysis import remedies
from logreg_core.analysis.optimum import Optimum, optimum
from logreg_core.analysis.remedies import Remedy
from logreg_core.analysis.trend import Trend, rounding_of, trend
from logreg_core.descent.auto import smoothness
from logreg_core.descent.run import Run
from logreg_core.descent.trainer import rate_at
from logreg_core.memo import per_object

CONVERGED_GAP = 1e-6
NARROW_VALLEY = 2000  # the condition number from which the shape of the cost is what holds descent up

Name = Literal["converged", "stopped_early", "unstable", "noise_floor", "separable"]
TITLES: dict[str, str] = {
    "converged": "Converged",
    "stopped_early": "Stopped early",
    "unstable": "Unstable",
    "noise_floor": "Noise floor",
    "separable": "Separable",
}


@dataclass(frozen=True)
class Verdict:
    name: Name
    gap: float  # J - J*
    explanation: str
    remedy: Remedy | None = None

    @property
    def title(self) -> str:
        return TITLES[self.name]


@per_object
def verdict(run: Run) -> Verdict:
    """Judge a run by where it ended, never by the fact that a stop rule fired."""
    best = optimum(run.data, run.settings.l2)
    gap = max(run.cost - best.cost, 0.0)
    if best.separable:
        why = (
            "The classes can be split perfectly, so no finite optimum exists. "
            f"The cost (now {run.cost:.3g}) can always be lowered by larger coefficients."
        )
        return Verdict("separable", gap, why, remedies.add_penalty(run))
    if gap <= CONVERGED_GAP and run.stop_reason != "overflow":
        why = f"The cost is within {max(gap, 1e-16):.1g} of the exact optimum, {best.cost:.7f}."
        if best.unbounded:
            why += " Part of the data separates, so some coefficients could grow for ever."
        return Verdict("converged", gap, why)

    late = trend(run, best.cost)
    if symptom := _instability(run, late):
        # Where even a modest rate is thrown about, a lower one would only crawl.
        modest = run.rate < 1.5 * remedies.usual_rate(run)
        cure = remedies.standardise if modest and _needs_scaling(run, best) else remedies.lower_rate
        return Verdict("unstable", gap, f"{symptom} {_too_large(run)}", cure(run))
    distance = f"The cost is {gap:.3g} above the optimum, {best.cost:.4f}"
    if late.levelled:
        why = (
            f"{distance}, and only jitters between {late.range}. At a rate of "
            f"{run.rate:.3g}, the noise of batches of {run.batch_size:,} undoes each gain."
        )
        cure = remedies.standardise if _needs_scaling(run, best) else remedies.add_decay
        return Verdict("noise_floor", gap, why, cure(run))
    cause, remedy = _slowness(run, best)
    return Verdict("stopped_early", gap, f"{distance}. {cause}", remedy)


def _needs_scaling(run: Run, best: Optimum) -> bool:
    return run.data.options.scale == "none" and best.condition_number > NARROW_VALLEY


def _instability(run: Run, late: Trend) -> str | None:
    start = float(run.history.costs[0])
    if run.stop_reason == "overflow":
        return f"The cost overflowed after {run.iterations:,} updates."
    if run.cost > start + rounding_of(start):
        return f"The cost ended at {run.cost:.4g}, above its start of {start:.4g}."
    if late.swinging:
        return f"The cost keeps rising and falling, between {late.range}."
    return None


def _too_large(run: Run) -> str:
    rate, limit = run.rate, 2 / smoothness(run.data, run.settings.l2)
    if run.settings.optimizer == "gd" and rate > limit:
        return f"The rate {rate:.3g} is {rate / limit:,.3g} times the safe limit 2/L = {limit:.3g}."
    if run.stochastic:
        return f"The rate {rate:.3g} is too large for batches of {run.batch_size:,}."
    return f"At the rate {rate:.3g}, this optimiser's steps overshoot."


def _slowness(run: Run, best: Optimum) -> tuple[str, Remedy]:
    """Why a run that was heading the right way did not arrive, most telling cause first."""
    settings, rate = run.settings, run.rate
    if best.unbounded and run.gradient_norm < 1e-3:
        return "Part of the data separates, so descent only creeps towards it.", remedies.add_penalty(run)
    narrow = best.condition_number > NARROW_VALLEY
    valley = "a narrow valley" + (
        "" if best.unbounded else f" (condition number {best.condition_number:,.0f})"
    )
    if _needs_scaling(run, best):
        return f"On raw columns the cost is {valley}, along which descent crawls.", remedies.standardise(run)
    if settings.check == "update" and run.stochastic and run.stop_reason == settings.stop != "iterations":
        return "The rule fired by chance, on a single update.", remedies.judge_epochs(run)
    if settings.schedule not in (None, "constant") and rate_at(run.resolved, run.iterations) < rate / 50:
        return "The schedule lowered the rate before the run had arrived.", remedies.automatic_rate(run)
    if rate < (usual := remedies.usual_rate(run)) / 5:
        return (
            f"The rate {rate:.3g} is small for this data, where auto is {usual:.3g}.",
            remedies.automatic_rate(run),
        )
    if run.stochastic and run.stop_reason == "budget":
        return "The noise of small batches outlasted the budget.", remedies.full_batch(run)
    crawled = narrow and run.stop_reason == "budget" and run.iterations >= 1000
    if crawled and settings.optimizer != "nesterov":
        return f"The cost is {valley}, along which descent crawls.", remedies.add_momentum(run)
    if crawled and best.condition_number > 1e9 and not settings.l2:
        return f"The terms are nearly collinear, which makes {valley}.", remedies.add_penalty(run)
    return "It had further to go when it stopped.", remedies.carry_on(run)


def stop_sentence(run: Run) -> str:
    """Why the run ended, in plain words."""
    settings, after = run.resolved, f"after {run.iterations:,} update{'s' * (run.iterations != 1)}"
    held = ""
    if run.stochastic:
        held = " on one update" if settings.check == "update" else f" for {settings.patience} epochs in a row"
    return {
        "iterations": f"Stopped {after}, the number asked for.",
        "cost": f"Stopped {after}: the cost changed by less than {settings.limit:g}{held}.",
        "gradient": f"Stopped {after}: the gradient norm fell below {settings.limit:g}{held}.",
        "budget": f"Stopped {after}: it used its budget of {settings.budget:,} rows before its rule fired.",
        "overflow": f"Stopped {after}: the numbers overflowed, and this is the last finite state.",
        "cancelled": f"Stopped by you {after}.",
    }[run.stop_reason]
