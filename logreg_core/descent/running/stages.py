"""Put the loop's stages together for one run."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any

import numpy as np

from logreg_core.arrays import new_vector
from logreg_core.descent.batches import Batches, FullBatch, Gradients, SagaBatches, SvrgBatches
from logreg_core.descent.loop import descend
from logreg_core.descent.rates import SCHEDULES, SEARCH, LineSearch, Rate, Schedule
from logreg_core.descent.rule import Needs, Rule
from logreg_core.descent.running.recorder import Recorder
from logreg_core.descent.running.settings import MOST_ROWS, MOST_UPDATES, Settings
from logreg_core.descent.state import State
from logreg_core.descent.stopping import Reason, Stop
from logreg_core.descent.typed.interpreter import TypedRule
from logreg_core.fast import native
from logreg_core.objective.evaluator import Evaluator
from logreg_core.objective.objective import Objective

# A stochastic run on a table this small has its exact cost measured after each of its first updates.
SMALL_TABLE = 5_000
EXACT_UPDATES = 250_000


@dataclass
class Stages:
    """The arguments of `descend`. Any of them may be swapped or wrapped until the first update."""

    objective: Evaluator
    state: State
    batches: Gradients
    rule: Rule
    rate: Rate
    stop: Stop
    history: Recorder

    def begin(self) -> None:
        """Record the starting point."""
        with np.errstate(all="ignore"):
            self.history.record(self.objective, self.state)

    def run_until(self, updates: int) -> None:
        self.stop.pause_at = updates
        with np.errstate(all="ignore"):  # an overflow is a result
            self._loop()

    @cached_property
    def _loop(self) -> Callable[[], None]:
        return (native.bind if self.rule.compiles else partial)(descend, *self._arguments())

    def is_compiled(self) -> bool:
        return native.is_compiled(descend if self.rule.compiles else None, *self._arguments())

    def _arguments(self) -> list[Any]:
        return [getattr(self, it.name) for it in fields(self)]


def assemble(objective: Objective, resolved: Settings) -> Stages:
    """The stages for settings with nothing left on auto."""
    n, size = objective.n, objective.size
    noisy, last = resolved.batch_rows(n) < n, last_update(resolved, n)
    evaluator = objective.new_evaluator(batches=noisy)
    state = State(new_vector(size), resolved.updates_per_epoch(n), new_vector(size))
    state.theta[:] = resolved.start or 0.0

    rate: Rate = schedule_of(resolved)
    if resolved.learning_rate == SEARCH:
        rate = LineSearch(resolved.method.unit_step, new_vector(size), new_vector(size), new_vector(size))
    if resolved.rule:
        rule: Rule = TypedRule.from_text(resolved.rule, evaluator, size, schedule_of(resolved))
    else:
        rule = resolved.method.begin(evaluator, size, resolved.to_dict())

    stop = stop_of(resolved, n)
    always_exact = stop.every_batch and stop.policy == Reason.COST
    exact_until = last + 1 if always_exact else EXACT_UPDATES * (n * size <= SMALL_TABLE)
    batches = _batches(objective, resolved) if noisy else FullBatch(new_vector(size))
    return Stages(
        evaluator, state, batches, rule, rate, stop, Recorder.with_room_for(last, size, exact_until)
    )


def _batches(objective: Objective, resolved: Settings) -> Batches:
    batch, size, outputs = resolved.batch_rows(objective.n), objective.size, objective.outputs
    common: Any = (
        new_vector(size), batch, resolved.seed, resolved.order == "shuffle", resolved.order == "replace", 0
    )  # fmt: skip
    corrected = {Needs.SAGA: SagaBatches, Needs.SVRG: SvrgBatches}.get(resolved.method.needs)
    if corrected is None:
        return Batches(*common)
    memory: Any = (
        np.empty((objective.n, outputs)),
        new_vector(size),
        np.empty((batch, outputs)),
        np.empty(outputs),
    )
    return corrected(*common, *memory)


def schedule_of(resolved: Settings) -> Schedule:
    decay = SCHEDULES[resolved.schedule or "constant"].decay
    return Schedule(resolved.first_rate, decay, resolved.half_life or 1.0)


def stop_of(resolved: Settings, n: int) -> Stop:
    noisy, counted = resolved.batch_rows(n) < n, resolved.stop == "iterations"
    every_batch = noisy and not counted and resolved.check == "update"
    return Stop(
        policy=Reason[resolved.stop.upper()],
        threshold=resolved.limit,
        patience=resolved.patience if noisy and not every_batch else 1,
        every_batch=every_batch,
        last_update=last_update(resolved, n),
        budget=np.iinfo(np.int64).max if counted else resolved.budget or MOST_ROWS,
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
