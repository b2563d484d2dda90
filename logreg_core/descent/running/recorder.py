"""Write the history of a run as it goes."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from logreg_core.arrays import Floats, new_vector
from logreg_core.descent.running.history import KEPT_WHOLE, thinned
from logreg_core.descent.state import State
from logreg_core.objective.evaluator import Evaluator

MARKS_PER_DOUBLING = 64
ROWS_PER_ESTIMATE = 200


@dataclass
class Recorder:
    exact_until: int  # up to this update J is measured after each one; later, only between epochs
    log: Floats  # four lines: update, cost, gradient norm and rows visited
    path: Floats  # a line for each mark: update, rows visited, then theta
    last_finite: Floats  # theta at the latest exact cost
    logged: int = 0
    marks: int = 0
    next_mark: int = 0
    was_thinned: bool = False

    @classmethod
    def with_room_for(cls, updates: int, parameters: int, exact_until: int) -> Self:
        log = np.empty((4, min(updates, KEPT_WHOLE) + 2))
        path = np.empty((MARKS_PER_DOUBLING * max(2, updates.bit_length() - 5), parameters + 2))
        return cls(exact_until, log, path, new_vector(parameters))

    def record(self, objective: Evaluator, state: State) -> None:
        exact = state.batch_number == 0 or state.updates < self.exact_until
        if exact:
            if state.measured_at != state.updates:
                state.measure(objective)
            if not math.isfinite(state.cost + state.gradient_norm):
                return
            self.write(state, state.cost, state.gradient_norm)
            self.last_finite[:] = state.theta
        if state.updates == self.next_mark:
            self.mark(objective, state, exact)

    def mark(self, objective: Evaluator, state: State, exact: bool) -> None:
        """Keep theta: after every update at first, then ever less often."""
        line = self.path[self.marks]
        line[0], line[1] = state.updates, state.rows_visited
        line[2:][:] = state.theta
        self.marks += 1
        self.next_mark += 1 << max(0, (self.marks - 1) // MARKS_PER_DOUBLING - 1)

        if exact or state.recent_rows >= ROWS_PER_ESTIMATE:
            penalty = objective.penalty.l2_cost(state.theta) + objective.penalty.l1_cost(state.theta)
            estimate = state.recent_loss / max(state.recent_rows, 1) + penalty
            if not exact and math.isfinite(estimate):
                self.write(state, estimate, math.nan)
            state.recent_loss, state.recent_rows = 0.0, 0

    def write(self, state: State, cost: float, gradient_norm: float) -> None:
        log, at = self.log, self.logged
        log[0, at], log[1, at], log[2, at], log[3, at] = (
            state.updates,
            cost,
            gradient_norm,
            state.rows_visited,
        )
        self.logged += 1

    def make_room(self) -> int:
        """Thin the log if it is full, and return how many more updates it can take."""
        if self.logged > KEPT_WHOLE:
            kept = thinned(self.log[:, : self.logged])
            self.log[:, : kept.shape[1]], self.logged, self.was_thinned = kept, kept.shape[1], True
        return KEPT_WHOLE + 1 - self.logged
