"""Where a run stands."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from logreg_core.arrays import Floats

if TYPE_CHECKING:
    from logreg_core.objective.evaluator import Evaluator


@dataclass
class State:
    theta: Floats
    batches_per_epoch: int

    # J and its gradient on all rows. A run in small batches measures them only now and then.
    gradient: Floats
    cost: float = 0.0
    gradient_norm: float = 0.0
    measured_at: int = -1  # the number of updates after which they hold

    updates: int = 0
    batch_number: int = 0  # within the epoch, so 0 between epochs
    rows_visited: int = 0
    last_rate: float = 0.0

    # The batches' own losses since the history last looked: an estimate of the cost that comes for free.
    recent_loss: float = 0.0
    recent_rows: int = 0

    def measure(self, objective: Evaluator) -> None:
        self.cost = objective.measure(self.theta, self.gradient)
        self.gradient_norm = objective.penalty.steepness(self.theta, self.gradient)
        self.measured_at = self.updates

    def count_update(self, rate: float) -> None:
        self.updates += 1
        self.batch_number = self.batch_number + 1 if self.batch_number + 1 < self.batches_per_epoch else 0
        self.last_rate = rate
