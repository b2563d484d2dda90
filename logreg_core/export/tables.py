"""CSV downloads in which no cell can become a spreadsheet formula."""

import codecs
import io
import re
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

if TYPE_CHECKING:
    import pandas as pd

    from logreg_core.descent.running.run import Run

# Text that starts like a formula, unless it is just a signed number.
FORMULA = r"^(?![+-]?[\d.,]+(?:[eE][+-]?\d+)?%?$)(?=\s*[=+\-@＝＋－＠]|[\t\r])"


def _defused(value: Any) -> str:
    return re.sub(FORMULA, "'", str(value)).encode(errors="replace").decode()


def _cells(column: "pd.Series[Any]") -> Any:
    if column.dtype.kind in "iuf":
        return pa.array(column, from_pandas=True)
    codes, values = column.factorize()
    written = values.astype(str) if column.dtype.kind == "M" else values  # drops a time of midnight
    return pa.array(map(_defused, written), pa.string()).take(pa.array(codes, mask=codes < 0))


def to_csv(frame: "pd.DataFrame") -> bytes:
    """With a byte-order mark, by which Excel recognises UTF-8. All text is quoted, whatever a reader splits on."""
    file = io.BytesIO()
    file.write(codecs.BOM_UTF8)
    csv.write_csv(
        pa.table([_cells(column) for _, column in frame.items()], list(map(_defused, frame.columns))), file
    )
    return file.getvalue()


def history_frame(run: "Run") -> "pd.DataFrame":
    import pandas as pd

    history = run.history
    rows = history.rows_visited.astype(np.int64)
    return pd.DataFrame(
        {
            "iteration": history.updates.astype(np.int64),
            "epoch": rows / len(run.data.y),
            "rows_visited": rows,
            "seconds": history.seconds_at(history.updates),
            "cost": history.costs,
            "cost_is_exact": history.exact,
            "gradient_norm": history.gradient_norms,
        }
    )
