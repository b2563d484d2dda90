"""The optimisers. Each turns the gradient g into a direction d, and the loop steps against it.

To add one, add a class here. Its settings, flags, controls, equation and editable text follow from it.
Write vectors with `[:] =`, which changes them in place.
"""

from __future__ import annotations

import math
from dataclasses import field
from typing import TYPE_CHECKING, Any

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.descent.rule import Hyperparameter, Needs, Rule, given, vector
from logreg_core.descent.state import State
from logreg_core.options import Option

if TYPE_CHECKING:
    from logreg_core.objective.smoothness import Smoothness

OPTIMIZERS: dict[str, type[Rule]] = {}

MOMENTUM = Hyperparameter(
    "momentum",
    Option(0.9, float, "Momentum", "β: the share of the earlier gradients that each step keeps.", at_least=0, below=1),
)  # fmt: skip
SQUARE_DECAY = Hyperparameter(
    "square_decay",
    Option(
        None, float, "Square decay",
        "ρ: the memory of the mean squared gradient (auto: 0.999, or 0.9 for full-batch RMSProp).",
        at_least=0, below=1, none_word="auto",
    ),
)  # fmt: skip
EPSILON = Hyperparameter(
    "epsilon", Option(1e-8, float, "Epsilon", "ε: keeps the step finite where the gradient is zero.", above=0)
)
MEMORY = Hyperparameter(
    "memory",
    Option(10, int, "Memory", "How many past steps L-BFGS learns the curvature from.", at_least=1, at_most=200),
)  # fmt: skip


class Optimizer(Rule):
    """A rule that users can choose by name."""

    def __init_subclass__(cls, name: str) -> None:
        super().__init_subclass__()
        OPTIMIZERS[name] = cls


class PlainDescent(Optimizer, name="gd"):
    """Straight downhill."""

    label = "Plain descent"
    takes_l1 = can_search = True

    def direction(self, g: Floats, state: State) -> Floats:
        return g


class Momentum(Optimizer, name="momentum"):
    """Polyak's heavy ball: gradients that agree add up to a velocity, and those that alternate cancel."""

    label = "Momentum"
    beta: float = given(MOMENTUM)
    v: Floats = vector()

    def direction(self, g: Floats, state: State) -> Floats:
        self.v[:] = self.beta * self.v + g
        return self.v

    @classmethod
    def automatic_rate(cls, terrain: Smoothness, settings: Any) -> float:
        return (1 - settings.momentum if terrain.noisy else 1) / terrain.batch_smoothness

    @classmethod
    def pace(cls, terrain: Smoothness, settings: Any, rate: float) -> float:
        return rate / (1 - settings.momentum)


class Nesterov(Momentum, name="nesterov"):
    """Momentum that looks one step ahead, in the form of Sutskever and others (2013)."""

    label = "Nesterov"

    def direction(self, g: Floats, state: State) -> Floats:
        self.v[:] = self.beta * self.v + g
        self.d[:] = g + self.beta * self.v
        return self.d


class AdaGrad(Optimizer, name="adagrad"):
    """Duchi, Hazan and Singer (2011): a parameter that has had large gradients takes smaller steps."""

    label = "AdaGrad"
    slows_itself = True
    epsilon: float = given(EPSILON)
    s: Floats = vector()

    def direction(self, g: Floats, state: State) -> Floats:
        self.s[:] = self.s + g**2
        self.d[:] = g / (np.sqrt(self.s) + self.epsilon)
        return self.d

    @classmethod
    def automatic_rate(cls, terrain: Smoothness, settings: Any) -> float:
        return 1 / terrain.column_size  # a step has about the rate's length, whatever the gradient's

    @classmethod
    def pace(cls, terrain: Smoothness, settings: Any, rate: float) -> float:
        return rate / terrain.noise if terrain.noisy else 1 / terrain.smoothness


class RMSProp(AdaGrad, name="rmsprop"):
    """Tieleman and Hinton (2012): AdaGrad that forgets old gradients."""

    label = "RMSProp"
    needs_decay, slows_itself = True, False
    rho: float = given(SQUARE_DECAY)

    def direction(self, g: Floats, state: State) -> Floats:
        self.s[:] = self.rho * self.s + (1 - self.rho) * g**2
        self.d[:] = g / (np.sqrt(self.s) + self.epsilon)
        return self.d

    @classmethod
    def automatic_rate(cls, terrain: Smoothness, settings: Any) -> float:
        return (min(0.1, 0.02 * math.sqrt(terrain.batch)) if terrain.noisy else 0.1) / terrain.column_size

    @classmethod
    def automatic_settings(cls, noisy: bool) -> dict[str, float]:
        # A short memory lets one row's gradient shrink its own step, which biases a stochastic run.
        return {SQUARE_DECAY.name: 0.999 if noisy else 0.9}


class Adam(RMSProp, name="adam"):
    """Kingma and Ba (2015): RMSProp with momentum."""

    label = "Adam"
    beta: float = given(MOMENTUM)
    v: Floats = vector()

    def direction(self, g: Floats, state: State) -> Floats:
        t = state.updates + 1
        # Both averages start at 0, and would be too small at first.
        c_v = 1 / (1 - self.beta**t)
        c_s = 1 / (1 - self.rho**t)
        self.v[:] = self.beta * self.v + (1 - self.beta) * g
        self.s[:] = self.rho * self.s + (1 - self.rho) * g**2
        self.d[:] = c_v * self.v / (np.sqrt(c_s * self.s) + self.epsilon)
        return self.d

    @classmethod
    def automatic_settings(cls, noisy: bool) -> dict[str, float]:
        return {SQUARE_DECAY.name: 0.999}

    @classmethod
    def shortest_half_life(cls, terrain: Smoothness, settings: Any) -> float:
        # A rate that falls faster than sqrt(s) forgets the first, large gradients would freeze the run.
        forgetting = 0 if terrain.noisy else 2 * math.log(2) / (1 - settings.square_decay)
        return max(20 / (1 - settings.momentum), forgetting)


class Fista(Optimizer, name="fista"):
    """Beck and Teboulle (2009): carry on past the last step, and take a plain step from there."""

    label = "FISTA"
    equation = (
        r"k' \gets \tfrac{1 + \sqrt{1 + 4k^2}}{2} \\ y \gets \theta + \tfrac{k - 1}{k'} (\theta - \theta_{\text{last}})"
        r" \\ \theta \gets y - \alpha \nabla J(y)"
    )
    needs = Needs.ALL_ROWS
    takes_l1 = can_search = True
    last_theta: Floats = vector()
    k: float = 0.0  # so that it is 1 after the first update, which has no last step

    def direction(self, g: Floats, state: State) -> Floats:
        next_k = (1 + math.sqrt(1 + 4 * self.k**2)) / 2
        self.d[:] = max(self.k - 1, 0.0) / next_k * (state.theta - self.last_theta)
        self.last_theta[:] = state.theta
        state.theta[:] = state.theta + self.d
        self.k = next_k
        state.measure(self.objective)
        self.d[:] = state.gradient
        return self.d


class Newton(Optimizer, name="newton"):
    """Step to the bottom of the bowl that has the cost's slope and curvature here."""

    label = "Newton"
    equation = r"H \gets \nabla^2 J(\theta) \\ \theta \gets \theta - \alpha H^{-1} g"
    needs = Needs.ALL_ROWS
    can_search = unit_step = True
    compiles = False

    def direction(self, g: Floats, state: State) -> Floats:
        hessian = self.objective.hessian(state.theta)
        state.rows_visited += self.objective.n
        if not np.isfinite(hessian).all():
            return g * math.inf
        # Solve H d = g with each parameter in its own unit, where rounding is least.
        units = 1 / np.sqrt(np.maximum(np.diag(hessian), 1e-200))
        bends, axes = np.linalg.eigh(hessian * units * units[:, None])
        slopes = (g * units) @ axes
        slopes[(bends < 1e-13) & (np.abs(slopes) < 1e-14)] = 0  # collinear columns: no move changes the cost
        return self.objective.without_common_shift(units * (axes @ (slopes / np.maximum(bends, 1e-15))))

    def work(self) -> int:
        return 1_000_000 + len(self.d) ** 2 * (self.objective.n + len(self.d))


class LBFGS(Optimizer, name="lbfgs"):
    """Nocedal (1980): Newton's step, with the curvature learnt from how the last steps changed the gradient."""

    label = "L-BFGS"
    equation = (
        r"s \gets \theta - \theta_{\text{last}}, \quad y \gets g - g_{\text{last}} \\"
        r"B \approx H^{-1}, \text{ from the latest pairs } (s, y) \\ \theta \gets \theta - \alpha B g"
    )
    needs = Needs.ALL_ROWS
    can_search = unit_step = True
    m: int = given(MEMORY)
    last_theta: Floats = vector()
    last_g: Floats = vector()
    pairs: int = 0
    steps: Floats = field(init=False)  # s, and y below: rings with one line to spare for the next pair
    changes: Floats = field(init=False)
    shares: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.steps, self.changes = np.zeros((2, self.m + 1, len(self.d)))
        self.shares = np.zeros(self.m + 1)

    def direction(self, g: Floats, state: State) -> Floats:
        s, y, d, ring = self.steps, self.changes, self.d, self.m + 1
        new = self.pairs % ring
        s[new][:] = state.theta - self.last_theta
        y[new][:] = g - self.last_g
        if state.updates > 0 and s[new] @ y[new] > 0 and y[new] @ y[new] > 0:
            self.pairs += 1
        self.last_theta[:] = state.theta
        self.last_g[:] = g

        # The two-loop recursion: from the newest pair back, then forwards again.
        d[:] = g
        oldest = max(0, self.pairs - self.m)
        for pair in range(self.pairs - 1, oldest - 1, -1):
            i = pair % ring
            self.shares[i] = (s[i] @ d) / (s[i] @ y[i])
            d[:] = d - self.shares[i] * y[i]
        if self.pairs > 0:
            i = (self.pairs - 1) % ring
            d[:] = (s[i] @ y[i]) / (y[i] @ y[i]) * d
        for pair in range(oldest, self.pairs):
            i = pair % ring
            d[:] = d + (self.shares[i] - (y[i] @ d) / (s[i] @ y[i])) * s[i]
        return d


class Saga(PlainDescent, name="saga"):
    """Defazio, Bach and Lacoste-Julien (2014): plain steps on a gradient without noise. See batches.py."""

    label = "SAGA"
    equation = (
        r"g \gets g_{\text{batch}}(\theta) - g_{\text{batch}}(\text{last visit})"
        r" + g_{\text{all}}(\text{last visits})"
    )
    needs = Needs.SAGA
    can_search = False

    @classmethod
    def automatic_rate(cls, terrain: Smoothness, settings: Any) -> float:
        return 1 / (3 * terrain.worst_batch_smoothness)


class Svrg(Saga, name="svrg"):
    """Johnson and Zhang (2013): as SAGA, from a snapshot in each epoch."""

    label = "SVRG"
    equation = r"g \gets g_{\text{batch}}(\theta) - g_{\text{batch}}(\text{snapshot}) + g_{\text{all}}(\text{snapshot})"
    needs = Needs.SVRG
