"""What the driver tells the loop, and what the loop remembers between calls."""

from typing import Any

import numpy as np

Record = Any  # one row of a PLAN or STATE array

# In the order of the tables in settings.py.
GD, MOMENTUM, NESTEROV, ADAGRAD, RMSPROP, ADAM = range(6)
CONSTANT, INVERSE_TIME, EXPONENTIAL, COSINE = range(4)
ON_ITERATIONS, ON_COST, ON_GRADIENT = range(3)
# Why `descend` returned.
PAUSED, RULE_FIRED, LAST_UPDATE, OVERFLOW = range(4)


def _record(whole: str, real: str) -> np.dtype[Any]:
    return np.dtype([(name, "i8") for name in whole.split()] + [(name, "f8") for name in real.split()])


PLAN = _record(
    "batch_size optimizer schedule stop textbook patience last_update exact_until seed",
    "rate half_life momentum square_decay epsilon penalty threshold",
)
STATE = _record(
    "updates epoch position streak logged marks next_mark measured_at recent_rows",
    "judged_cost recent_loss momentum_weight square_weight",
)
