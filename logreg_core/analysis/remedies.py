"""The changes that a verdict can recommend."""

from dataclasses import dataclass
from typing import Any

from logreg_core.data.dataset import Dataset
from logreg_core.descent.auto import resolve
from logreg_core.descent.run import Run
from logreg_core.descent.settings import MOST_ROWS, MOST_UPDATES, Settings

# A typed rate and its schedule belong to the problem that they were typed for.
_AUTOMATIC_RATE: dict[str, Any] = {"learning_rate": None, "schedule": None, "half_life": None}


@dataclass(frozen=True)
class Remedy:
    label: str
    settings: Settings
    scale: str

    def data_for(self, run: Run) -> Dataset:
        """The run's data, scaled as the remedy needs it."""
        return run.data.but(scale=self.scale)


def _remedy(run: Run, label: str, scale: str | None = None, /, **changes: Any) -> Remedy:
    return Remedy(label, run.settings.but(**changes), scale or run.data.options.scale)


def _to_the_end(run: Run, times_the_work: int = 1) -> dict[str, Any]:
    """The default stop rule, with a budget that allows at least this much more work than the run did."""
    budget = min(max(run.settings.budget, times_the_work * int(run.rows_visited(run.iterations))), MOST_ROWS)
    return {"stop": "gradient", "threshold": None, "check": "epoch", "budget": budget}


def _longer_with_decay(run: Run, times: int) -> dict[str, Any]:
    """Noise only dies down with the rate, and a falling rate needs more time."""
    count = min(max(times * run.iterations, 1000), MOST_UPDATES)
    return {"stop": "iterations", "threshold": count, "schedule": "cosine", "half_life": None}


def usual_rate(run: Run) -> float:
    return resolve(run.data, run.settings.but(learning_rate=None, schedule="constant")).learning_rate or 0.0


def standardise(run: Run) -> Remedy:
    return _remedy(
        run, "Standardise the columns", "standard", **_AUTOMATIC_RATE, **_to_the_end(run), start=None
    )


def add_penalty(run: Run) -> Remedy:
    return _remedy(run, "Add a penalty", **_AUTOMATIC_RATE, **_to_the_end(run), l2=1.0)


def lower_rate(run: Run) -> Remedy:
    if usual_rate(run) <= run.rate / 1.5:
        return _remedy(run, "Lower the rate", **_AUTOMATIC_RATE)
    return _remedy(run, "Lower the rate", learning_rate=float(f"{run.rate / 10:.2g}"))


def automatic_rate(run: Run) -> Remedy:
    return _remedy(run, "Use the automatic rate", **_AUTOMATIC_RATE, **_to_the_end(run))


def add_decay(run: Run) -> Remedy:
    return _remedy(run, "Add a decay", **_longer_with_decay(run, 1 if run.stop_reason == "budget" else 4))


def judge_epochs(run: Run) -> Remedy:
    return _remedy(run, "Judge whole epochs", **_AUTOMATIC_RATE, **_to_the_end(run))


def full_batch(run: Run) -> Remedy:
    return _remedy(run, "Use the full batch", **_AUTOMATIC_RATE, **_to_the_end(run, 10), batch_size=None)


def add_momentum(run: Run) -> Remedy:
    return _remedy(run, "Add momentum", **_AUTOMATIC_RATE, optimizer="nesterov")


def carry_on(run: Run) -> Remedy:
    """The same run, taken further. It starts again from the beginning, so that its curve stays whole."""
    if run.stop_reason == "cancelled":
        return _remedy(run, "Continue")
    if run.stochastic or run.resolved.schedule != "constant":
        return _remedy(run, "Continue, with a decay", **_longer_with_decay(run, 10))
    threshold = None if run.gradient_norm > 1e-5 else float(f"{run.gradient_norm / 100:.0e}") or None
    return _remedy(run, "Continue", **_to_the_end(run, 10) | {"threshold": threshold})
