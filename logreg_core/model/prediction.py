"""What a model says about some rows."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Floats
from logreg_core.data.table import Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Prediction:
    classes: tuple[str, ...]
    probabilities: Floats  # of the positive class, or a column for each of three or more; NaN if refused
    threshold: float
    reasons: dict[int, str]  # why a row, counted from 0, has no probability
    notes: tuple[str, ...]
    table: Table | None = field(default=None, repr=False)  # the rows as they were written

    @cached_property
    def predicted(self) -> NDArray[Any]:
        """Each row's class; None for a row without a probability."""
        probabilities = self.probabilities
        places = (
            (probabilities >= self.threshold).astype(np.intp)
            if len(self.classes) == 2
            else probabilities.argmax(axis=1)
        )
        places[list(self.reasons)] = -1
        return np.array([*self.classes, None], object)[places]

    def columns(self) -> dict[str, NDArray[Any]]:
        """What scoring adds to the rows."""
        if len(self.classes) == 2:
            added = {"probability": self.probabilities}
        else:
            added = {
                f"probability of {label}": self.probabilities[:, k] for k, label in enumerate(self.classes)
            }
        added["predicted"] = self.predicted
        if self.reasons:
            added["reason"] = np.full(len(self.predicted), None)
            added["reason"][list(self.reasons)] = list(self.reasons.values())
        return added

    def to_frame(self) -> "pd.DataFrame":
        """The rows as they were written, followed by `columns`."""
        import pandas as pd

        frame = self.table.to_frame() if self.table else pd.DataFrame()
        for name, values in self.columns().items():
            while name in frame:
                name += " (new)"
            frame[name] = values
        return frame
