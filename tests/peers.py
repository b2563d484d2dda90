"""scikit-learn as an independent answer. The tests and the benchmarks share this."""

import math
from typing import Any

from sklearn.linear_model import LogisticRegression

# Release 1.10 replaced C by alpha = 1/C, and Python 3.11 gets an older one.
TAKES_ALPHA = "alpha" in LogisticRegression().get_params()


def strength(penalty: float) -> dict[str, float]:
    """The keyword that gives LogisticRegression this penalty, which is the lab's l1 + l2."""
    if TAKES_ALPHA:
        return {"alpha": penalty}
    return {"C": 1 / penalty if penalty else math.inf}


def logistic_regression(penalty: float, **options: Any) -> Any:
    return LogisticRegression(**strength(penalty), **options)
