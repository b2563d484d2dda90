"""The one training loop. Every method is this loop, with different stages."""

from logreg_core.descent.batches import Gradients
from logreg_core.descent.rates import Rate
from logreg_core.descent.rule import Rule
from logreg_core.descent.running.recorder import Recorder
from logreg_core.descent.state import State
from logreg_core.descent.stopping import Stop
from logreg_core.objective.evaluator import Evaluator


def descend(
    objective: Evaluator,
    state: State,
    batches: Gradients,
    rule: Rule,
    rate: Rate,
    stop: Stop,
    history: Recorder,
) -> None:
    """Move `state.theta` downhill until the run ends or is paused. Call it again to go on."""
    while not stop.fires(state):
        g = batches.gradient(objective, state)  # on all rows, on a batch, by SAGA or by SVRG
        if stop.fires_on_batch(objective, state, g):
            break
        d = rule.direction(g, state)  # plain, momentum, Adam, Newton, a typed rule...
        a = rate.size(objective, state, d)  # from a schedule or a line search
        state.theta[:] = state.theta - a * d
        objective.penalty.shrink(state.theta, a)  # L1 pulls small weights to exactly 0
        state.count_update(a)
        history.record(objective, state)
