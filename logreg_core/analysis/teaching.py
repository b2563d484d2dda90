"""What a lesson is made of, and how its sentences get their figures from real runs."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np

from logreg_core.analysis.comparison import outcome
from logreg_core.analysis.optimum import optimum
from logreg_core.analysis.slices import number_features
from logreg_core.analysis.verdict import verdict
from logreg_core.data.dataset import Dataset
from logreg_core.descent.auto import smoothness
from logreg_core.descent.run import Run
from logreg_core.descent.settings import Settings

MOST_TERMS = 150  # on a wide table, a lesson lowers its degree to stay near this


@dataclass(frozen=True)
class Trial:
    """One run of a lesson."""

    label: str
    settings: dict[str, Any] = field(default_factory=dict)
    scale: str = "standard"
    degree: int = 1
    holdout: float = 0.0
    epochs: int | None = None  # stop after this many
    rate_times_l: float | None = None  # the rate as a multiple of 1/L, so that it suits any table

    def problem(self, data: Dataset) -> tuple[Dataset, Settings]:
        numbers, degree = len(number_features(data)), self.degree
        while degree > 2 and math.comb(numbers + degree, degree) > MOST_TERMS:
            degree -= 1
        data = data.but(scale=self.scale, degree=degree, holdout=self.holdout)
        settings = Settings(**self.settings)
        if self.rate_times_l:
            settings = settings.but(learning_rate=float(f"{self.rate_times_l / smoothness(data, 0.0):.3g}"))
        if self.epochs:
            batches = settings.updates_per_epoch(len(data.y))
            settings = settings.but(stop="iterations", threshold=self.epochs * batches)
        return data, settings


@dataclass(frozen=True)
class Claim:
    """A sentence, shown only if the runs bear it out. Both parts see each run's figures under its key."""

    text: str
    holds: Callable[[Any], bool]


@dataclass(frozen=True)
class Lesson:
    title: str
    question: str
    sample: str
    trials: dict[str, Trial]
    claims: tuple[Claim, ...]
    measure: str = "cost"
    log_x: bool = False

    def figures(self, runs: Mapping[str, Run]) -> SimpleNamespace:
        return SimpleNamespace(**{key: _figures(run) for key, run in runs.items()})

    def findings(self, runs: Mapping[str, Run]) -> list[str]:
        figures = self.figures(runs)
        found = [claim.text.format(**vars(figures)) for claim in self.claims if claim.holds(figures)]
        if len(found) < len(self.claims):
            found.append("Not all that this lesson usually shows happened on this table. Here is what did:")
            found += [f"{self.trials[key].label}: {verdict(run).explanation}" for key, run in runs.items()]
        return found


def _figures(run: Run) -> SimpleNamespace:
    best = optimum(run.data, run.settings.l2)
    return SimpleNamespace(
        **outcome(run, 1e-3),
        best=best.cost,
        condition=best.condition_number,
        rate=run.rate,
        limit=2 / smoothness(run.data, run.settings.l2),
        gradient=run.gradient_norm,
        size=math.hypot(*run.theta[1:]),
        highest=float(np.max(run.history.costs)),
        degree=run.data.options.degree,
    )
