"""Put the loop's stages together for one run."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from logreg_core.arrays import Floats, new_vector
from logreg_core.descent.batches import (
    Epochs,
    FullBatch,
    Gradients,
    OldGradients,
    SagaBatches,
    SmallBatches,
    SvrgBatches,
)
from logreg_core.descent.loop import descend
from logreg_core.descent.rates import SCHEDULES, SEARCH, LineSearch, Rate, Schedule
from logreg_core.descent.rule import Needs, Rule
from logreg_core.descent.rules import PlainDescent
from logreg_core.descent.running.recorder import Recorder, recorder_for
from logreg_core.descent.running.settings import MOST_ROWS, MOST_UPDATES, Settings
from logreg_core.descent.state import State
from logreg_core.descent.stopping import Judged, Reason, Stop
from logreg_core.descent.typed.interpreter import TypedRule, typed_rule
from logreg_core.fast.routines import all_at_hand, load, routine, with_direct_calls
from logreg_core.objective.evaluator import Evaluator
from logreg_core.objective.objective import Objective

# A stochastic run on a table this small has its exact cost measured after each of its first updates.
SMALL_TABLE = 5_000
EXACT_UPDATES = 250_000
LONG_CHUNK = 5_000  # updates, from which direct calls repay what they cost to set up


@dataclass
class Stages:
    """The arguments of `descend`. Any of them may be swapped or wrapped between two calls."""

    objective: Evaluator
    theta: Floats
    state: State
    batches: Gradients
    rule: Rule
    typed_rule: TypedRule | None
    rate: Rate
    stop: Stop
    history: Recorder

    def begin(self) -> None:
        """Measure and record the starting point."""
        with np.errstate(all="ignore"):
            self.state.cost, self.state.gradient_norm = self.objective.cost_and_gradient_norm(self.theta)
            self.history.record(self.objective, self.theta, self.state)

    def run_until(self, updates: int) -> None:
        arguments = self._arguments()
        if self.rule.compiles and min(updates, self.stop.last_update) - self.state.updates > LONG_CHUNK:
            arguments = list(map(with_direct_calls, arguments))
        with np.errstate(all="ignore"):  # an overflow is a result
            self._loop()(*arguments, int(updates))

    def compile(self) -> None:
        """Compile the loop for these stages, or load it from the disk."""
        try:
            load(self._loop(), *self._arguments())
        except NumbaError as error:
            raise TypeError(
                f"{type(self.rule).__name__} cannot be compiled; numba's reason is above. Compiled code cannot make "
                "new arrays, so write loops over j, or set `compiles = False` to run the rule as plain Python."
            ) from error

    def is_compiled(self) -> bool:
        return all_at_hand(self._loop(), *self._arguments())

    def _loop(self) -> Callable[..., None]:
        return routine(descend, *self._arguments(), 0) if self.rule.compiles else descend

    def _arguments(self) -> list[Any]:
        return list(vars(self).values())


def assemble(objective: Objective, resolved: Settings) -> Stages:
    """The stages for settings with nothing left on auto."""
    n, size = objective.n, objective.size
    noisy, stop = resolved.batch_rows(n) < n, stop_of(resolved, n)
    theta, state = new_vector(size), State()
    theta[:] = resolved.start or 0.0
    state.batches_per_epoch = resolved.updates_per_epoch(n)

    rate: Rate = schedule_of(resolved)
    if resolved.learning_rate == SEARCH:
        rate = LineSearch(resolved.method.unit_step, new_vector(size))
    # A typed rule stands in for the optimiser's formula, so all typed rules can share one compiled loop.
    method = PlainDescent if resolved.rule else resolved.method

    exact_until = EXACT_UPDATES if n * size <= SMALL_TABLE else 0
    if stop.every_batch and stop.policy == Reason.COST:
        exact_until = stop.last_update + 1
    return Stages(
        objective=objective.new_evaluator(batches=noisy),
        theta=theta,
        state=state,
        batches=_small_batches(objective, resolved) if noisy else FullBatch(new_vector(size)),
        rule=method.begin(size, resolved.to_dict()),
        typed_rule=typed_rule(resolved.rule, size) if resolved.rule else None,
        rate=rate,
        stop=stop,
        history=recorder_for(stop.last_update, size, exact_until),
    )


def _small_batches(objective: Objective, resolved: Settings) -> Gradients:
    batch, outputs, g = resolved.batch_rows(objective.n), objective.outputs, new_vector(objective.size)
    epochs = Epochs(batch, resolved.seed, resolved.order == "shuffle", resolved.order == "replace")
    if resolved.method.needs is Needs.ANY_BATCH:
        return SmallBatches(g, epochs)
    old = OldGradients(
        old_errors=np.empty((objective.n, outputs)),
        mean=new_vector(objective.size),
        new_errors=np.empty((batch, outputs)),
        change=np.empty(outputs),
    )
    return SagaBatches(g, epochs, old) if resolved.method.needs is Needs.SAGA else SvrgBatches(g, epochs, old)


def schedule_of(resolved: Settings) -> Schedule:
    decay = SCHEDULES[resolved.schedule or "constant"].decay
    return Schedule(resolved.first_rate, int(decay), resolved.half_life or 1.0)


def stop_of(resolved: Settings, n: int) -> Stop:
    noisy, counted = resolved.batch_rows(n) < n, resolved.stop == "iterations"
    every_batch = noisy and not counted and resolved.check == "update"
    return Stop(
        policy=int(Reason[resolved.stop.upper()]),
        threshold=resolved.limit,
        patience=resolved.patience if noisy and not every_batch else 1,
        every_batch=every_batch,
        last_update=last_update(resolved, n),
        budget=np.iinfo(np.int64).max if counted else resolved.budget or MOST_ROWS,
        judged=Judged(),
    )


def last_update(resolved: Settings, n: int) -> int:
    """The update at which the run ends at the latest."""
    budget = resolved.budget or MOST_ROWS
    if resolved.stop == "iterations":
        return int(resolved.limit)
    if resolved.stop == "cost" and resolved.check == "update":
        return math.ceil(budget / n)  # J after every update reads every row every time
    epochs, rest = divmod(budget, n)
    return min(
        epochs * resolved.updates_per_epoch(n) + math.ceil(rest / resolved.batch_rows(n)), MOST_UPDATES
    )
