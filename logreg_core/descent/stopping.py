"""When a run ends."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from logreg_core.arrays import Floats
from logreg_core.descent.state import State

if TYPE_CHECKING:
    from logreg_core.objective.evaluator import Evaluator


class Reason(IntEnum):
    """Why a run ended. In lower case, these are its `stop_reason`."""

    NONE = 0
    ITERATIONS = 1
    COST = 2
    GRADIENT = 3
    BUDGET = 4
    OVERFLOW = 5


@dataclass
class Stop:
    policy: int  # ITERATIONS, COST or GRADIENT
    threshold: float
    patience: int
    every_batch: bool  # the textbook way; else the rule is judged on all rows, between epochs
    last_update: int
    budget: int  # of rows

    pause_at: int = 0
    reason: int = Reason.NONE
    streak: int = 0
    judged_cost: float = math.nan

    def fires(self, state: State) -> bool:
        if state.updates >= self.pause_at:
            return True
        if not math.isfinite(state.cost + state.gradient_norm + state.recent_loss):
            self.reason = Reason.OVERFLOW
        elif state.batch_number == 0 and not self.every_batch and self.holds(state.cost, state.gradient_norm):
            self.reason = self.policy
        elif state.updates >= self.last_update or state.rows_visited >= self.budget:
            self.reason = Reason.ITERATIONS if self.policy == Reason.ITERATIONS else Reason.BUDGET
        return self.reason != Reason.NONE

    def fires_on_batch(self, objective: Evaluator, state: State, g: Floats) -> bool:
        if not math.isfinite(state.recent_loss):
            self.reason = Reason.OVERFLOW
        elif self.every_batch and self.holds(state.cost, objective.penalty.steepness(state.theta, g)):
            self.reason = self.policy
        return self.reason != Reason.NONE

    def holds(self, cost: float, gradient_norm: float) -> bool:
        """Judge the rule once. It must hold `patience` times in a row."""
        value = abs(cost - self.judged_cost) if self.policy == Reason.COST else gradient_norm
        self.judged_cost = cost
        self.streak = self.streak + 1 if self.policy != Reason.ITERATIONS and value < self.threshold else 0
        return self.streak >= self.patience
