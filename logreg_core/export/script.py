"""A short Python script that reproduces a run."""

import io
import zipfile
from typing import Any

from logreg_core.analysis.fingerprint import fingerprint
from logreg_core.data.read import read_table
from logreg_core.data.samples import SAMPLES, sample_path
from logreg_core.data.table import Table
from logreg_core.descent.run import Run

TEMPLATE = '''"""Reproduce a run of Logreg Lab.{hint}"""

{imports}import logreg_core as lr

data = lr.{loader}(
    {source},
{data})
settings = lr.Settings(
{settings})
run = lr.train(data, settings)

print(run)
print("intercept", run.intercept)
print("coefficients", ascii(run.coefficients))
'''
PACKED_TABLE = "table.parquet"
FROM_PACKED_TABLE = {
    "hint": "",
    "imports": "from pathlib import Path\n\n",
    "loader": "load",
    "source": f"lr.Table.from_parquet((Path(__file__).parent / {PACKED_TABLE!r}).read_bytes())",
}


def _keywords(values: dict[str, Any]) -> str:
    return "".join(f"    {name}={value!r},\n" for name, value in values.items())


def _from_file(name: str) -> dict[str, str]:
    name = name.replace("\\", "/").rsplit("/", 1)[-1]
    return {
        "hint": " Keep the data file beside this script, or pass its path.",
        "imports": "import sys\nfrom pathlib import Path\n\n",
        "loader": "load",
        "source": f"sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent / {name!r}",
    }


def _origin(table: Table) -> dict[str, str]:
    for key, sample in SAMPLES.items():
        if sample.file == table.name and fingerprint(read_table(sample_path(key))) == fingerprint(table):
            return {"hint": "", "imports": "", "loader": "load_sample", "source": repr(key)}
    return _from_file(table.name)


def _write(run: Run, origin: dict[str, str], reading: dict[str, Any]) -> str:
    """Every automatic choice is written out, and all of the user's text is a Python literal."""
    settings = run.resolved
    if run.stop_reason == "cancelled" and run.iterations:
        settings = settings.but(stop="iterations", threshold=run.iterations)
    options = {name: value for name, value in run.data.options.in_use().items() if value != ()}
    return TEMPLATE.format(**origin, data=_keywords(reading | options), settings=_keywords(settings.in_use()))


def script(run: Run) -> str:
    """Python source that reads the run's original file and trains it again, to the same coefficients."""
    return _write(run, _origin(run.data.table), run.data.table.detected.changed())


def script_with_data(run: Run) -> bytes:
    """A zip file of the script and the table, as it was read."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("reproduce.py", _write(run, FROM_PACKED_TABLE, {}))
        archive.writestr(PACKED_TABLE, run.data.table.to_parquet())
    return packed.getvalue()
