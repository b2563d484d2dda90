"""No two programs shuffle alike, so a shuffled run is compared with the spread over seeds."""

from dataclasses import dataclass

import numpy as np

from logreg_core.analysis.checking.evidence import Evidence
from logreg_core.analysis.checking.printed import Printed
from logreg_core.arrays import Floats, Indices, Mask
from logreg_core.descent.running.run import Run
from logreg_core.descent.running.trainer import train
from logreg_core.optimum import Cancel

SEEDS = 12
DEVIATIONS = 5  # with so few seeds, a right run is further out than this about once in a thousand
POINTS = 200


@dataclass(frozen=True)
class Shuffles:
    runs: list[Run]

    @classmethod
    def of(cls, run: Run, cancel: Cancel | None) -> "Shuffles":
        settings = run.resolved
        if run.stop_reason == "cancelled":
            settings = settings.but(stop="iterations", threshold=max(run.iterations, 1))
        others = [seed for seed in range(SEEDS) if seed != settings.seed][: SEEDS - 1]
        return cls([run, *(train(run.data, settings.but(seed=seed), cancel=cancel) for seed in others)])

    def costs(self, updates: Floats | Indices) -> Floats:
        """A row for each seed."""
        histories = [run.history for run in self.runs]
        return np.array(
            [
                np.interp(updates, history.updates[history.exact], history.costs[history.exact])
                for history in histories
            ]
        )

    def band(self) -> tuple[Floats, Floats, Floats]:
        end = max(self.runs[0].iterations, 1)
        updates = np.unique(
            np.r_[np.geomspace(1, end, POINTS // 2), np.linspace(0, end, POINTS // 2)].round()
        )
        costs = self.costs(updates)
        return updates, costs.min(axis=0), costs.max(axis=0)

    def likeliest_updates(self, evidence: Evidence) -> tuple[Indices, float]:
        """The timing that puts most of the user's costs within the spread, and that share."""
        assert evidence.costs
        choices = [timing.updates(self.runs[0].iterations) for timing in evidence.timings]
        shares = [float(_within(evidence.costs, self.costs(updates)).mean()) for updates in choices]
        return choices[int(np.argmax(shares))], max(shares)

    def cover(self, evidence: Evidence) -> bool:
        """Whether another seed could well have given the user's numbers."""
        ends, theta = np.array([run.theta for run in self.runs]), evidence.theta
        if theta and not any(_within(theta, ends[:, order.places]).all() for order in evidence.orders):
            return False
        return not evidence.costs or self.likeliest_updates(evidence)[1] >= 0.9

    def one_gives(self, evidence: Evidence) -> bool:
        """Whether a seed gives them to their digits, which are then too few to tell one order from another."""
        curves = [self.costs(timing.updates(self.runs[0].iterations)) for timing in evidence.timings]
        return any(
            (not evidence.theta or evidence.order_of(run.theta))
            and (
                not evidence.costs
                or any(evidence.agreeing(curve[seed]) == curve.shape[1] for curve in curves)
            )
            for seed, run in enumerate(self.runs)
        )


def _within(theirs: Printed, ours: Floats) -> Mask:
    with np.errstate(over="ignore", invalid="ignore"):
        middle, reach = ours.mean(axis=0), DEVIATIONS * ours.std(axis=0, ddof=1)
        return theirs.agree(np.clip(theirs.values, middle - reach, middle + reach), np.abs(middle))
