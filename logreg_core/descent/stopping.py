"""When a run ends."""

import math
from enum import IntEnum
from typing import NamedTuple

from logreg_core.arrays import Floats
from logreg_core.descent.state import State
from logreg_core.fast.stages import Record, stage
from logreg_core.objective.evaluator import Evaluator


class Reason(IntEnum):
    """Why a run ended. In lower case, these are its `stop_reason`."""

    NONE = 0
    ITERATIONS = 1
    COST = 2
    GRADIENT = 3
    BUDGET = 4
    OVERFLOW = 5


class Judged(Record):
    reason: int = 0  # a Reason
    streak: int = 0  # the times in a row that the rule has held
    cost: float = math.nan  # when it was last judged


@stage
class Stop(NamedTuple):
    policy: int  # ITERATIONS, COST or GRADIENT
    threshold: float
    patience: int
    every_batch: bool  # the textbook way; else the rule is judged on all rows, between epochs
    last_update: int
    budget: int  # of rows
    judged: Judged

    def fires(self, state: State) -> bool:
        if not math.isfinite(state.cost + state.gradient_norm + state.recent_loss):
            self.judged.reason = Reason.OVERFLOW
        elif state.batch_number == 0 and not self.every_batch and self.holds(state.cost, state.gradient_norm):
            self.judged.reason = self.policy
        elif state.updates >= self.last_update or state.rows_visited >= self.budget:
            self.judged.reason = Reason.ITERATIONS if self.policy == Reason.ITERATIONS else Reason.BUDGET
        return self.judged.reason != Reason.NONE

    def fires_on_batch(self, objective: Evaluator, theta: Floats, g: Floats, state: State) -> bool:
        if not math.isfinite(state.recent_loss):
            self.judged.reason = Reason.OVERFLOW
        elif self.every_batch and self.holds(state.cost, objective.penalty.gradient_norm(theta, g)):
            self.judged.reason = self.policy
        return self.judged.reason != Reason.NONE

    def holds(self, cost: float, gradient_norm: float) -> bool:
        """Judge the rule once. It must hold `patience` times in a row."""
        judged = self.judged
        value = abs(cost - judged.cost) if self.policy == Reason.COST else gradient_norm
        judged.cost = cost
        judged.streak = (
            judged.streak + 1 if self.policy != Reason.ITERATIONS and value < self.threshold else 0
        )
        return judged.streak >= self.patience
