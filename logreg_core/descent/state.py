"""Where a run stands."""

from logreg_core.fast.machine import inlined
from logreg_core.fast.stages import Record


class State(Record):
    updates: int = 0
    batches_per_epoch: int = 1
    batch_number: int = 0  # within the epoch, so 0 between epochs
    epochs: int = 0  # that are complete
    rows_visited: int = 0
    last_rate: float = 0.0

    # J and its gradient's norm on all rows. A run in small batches measures them only now and then.
    cost: float = 0.0
    gradient_norm: float = 0.0

    # The batches' own losses since the history last looked: an estimate of the cost that comes for free.
    recent_loss: float = 0.0
    recent_rows: int = 0


@inlined
def count_update(state: State, rate: float) -> None:
    state.updates += 1
    state.last_rate = rate
    state.batch_number += 1
    if state.batch_number == state.batches_per_epoch:
        state.batch_number = 0
        state.epochs += 1
