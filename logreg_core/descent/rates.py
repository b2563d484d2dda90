"""How far each update steps: by a schedule, or as far as a line search finds safe."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Final, NamedTuple

from logreg_core.arrays import Floats
from logreg_core.descent.state import State

if TYPE_CHECKING:
    from logreg_core.objective.evaluator import Evaluator

SEARCH: Final = "search"  # the learning rate that asks for a line search
ROUNDING = 4e-15  # costs that differ by less than this share cannot be told apart


class Decay(IntEnum):
    NONE = 0
    INVERSE_TIME = 1
    EXPONENTIAL = 2
    COSINE = 3


class Shape(NamedTuple):
    decay: Decay
    label: str
    equation: str


SCHEDULES = {
    "constant": Shape(Decay.NONE, "Constant", r"\alpha_t = \alpha"),
    "inverse-time": Shape(Decay.INVERSE_TIME, "Inverse time", r"\alpha_t = \alpha / (1 + t / T)"),
    "exponential": Shape(Decay.EXPONENTIAL, "Exponential", r"\alpha_t = \alpha \cdot 2^{-t / T}"),
    "cosine": Shape(Decay.COSINE, "Cosine", r"\alpha_t = \alpha \cos^2(\pi t / 4T)"),
}


@dataclass(frozen=True)
class Schedule:
    """A rate that is fixed in advance. Every decay has halved it after `half_life` updates."""

    rate: float
    decay: int
    half_life: float

    def size(self, objective: Evaluator, state: State, d: Floats) -> float:
        return self.after(state.updates)

    def after(self, updates: int) -> float:
        if self.decay == Decay.NONE:
            return self.rate
        age = updates / self.half_life
        if self.decay == Decay.INVERSE_TIME:
            return self.rate / (1 + age)
        if self.decay == Decay.EXPONENTIAL:
            return self.rate * math.exp(-age * math.log(2))
        return self.rate * math.cos(math.pi / 4 * age) ** 2 if age < 2 else 0.0


@dataclass
class LineSearch:
    """Armijo backtracking: try a step, and halve it until the cost falls by enough."""

    unit_step: bool  # the direction has the right length already, as Newton's does
    origin: Floats
    slope: Floats
    move: Floats

    def size(self, objective: Evaluator, state: State, d: Floats) -> float:
        self.origin[:] = state.theta
        self.slope[:] = state.gradient
        before = state.cost - objective.penalty.l1_cost(state.theta)
        a = 1.0 if self.unit_step or state.updates == 0 else min(2 * state.last_rate, 1e100)
        while True:
            state.theta[:] = self.origin - a * d
            objective.penalty.shrink(state.theta, a)
            state.measure(objective)
            state.rows_visited += objective.n
            self.move[:] = state.theta - self.origin
            after = state.cost - objective.penalty.l1_cost(state.theta)
            if after <= before * (1 + ROUNDING) - self.enough(a) or a < 1e-300:
                break
            a /= 2
        # The loop takes the step itself, and will find its cost measured already.
        state.theta[:] = self.origin
        state.measured_at = state.updates + 1
        return a

    def enough(self, a: float) -> float:
        """The least fall that is accepted, from the fall that the slope promises."""
        promised = -float(self.slope @ self.move)
        if self.unit_step:
            return 1e-4 * promised
        return promised - float(self.move @ self.move) / (2 * a)  # without L1, half of the promise


Rate = Schedule | LineSearch
