"""A short Python script that reproduces a run."""

import base64
import io
import zipfile
from typing import Any, NamedTuple

from logreg_core.analysis.experiments.fingerprint import fingerprint
from logreg_core.data.options import DataOptions
from logreg_core.data.read import read_table
from logreg_core.data.samples import SAMPLES, sample_path
from logreg_core.data.table import Table
from logreg_core.descent.running.run import Run

TEMPLATE = '''"""Reproduce a run of Logreg Lab.{hint}"""

import sys
{imports}
try:
    import logreg_core as lr
except ImportError:
    sys.exit(
        "This script needs Logreg Lab, which this Python does not have. In the lab's folder, run\\n"
        "    python3 lab.py python PATH-OF-THIS-SCRIPT\\n"
        "or install the lab into this Python with: pip install PATH-OF-THE-LAB"
    )
{table}
try:
    data = lr.{loader}(
        {source},
{data}    )
except lr.InputError as problem:
    sys.exit(str(problem))

settings = lr.Settings(
{settings})
run = lr.train(data, settings)

print(run)
print("cost in the lab: {cost:.7g}")
print("intercept", ascii(run.intercept))
print("coefficients", ascii(run.coefficients))
'''
PACKED_TABLE = "table.parquet"


class Origin(NamedTuple):
    """The parts of the script that say where its table comes from."""

    source: str
    loader: str = "load"
    hint: str = ""
    imports: str = "from pathlib import Path\n"
    table: str = ""


def _keywords(values: dict[str, Any], depth: int) -> str:
    return "".join(f"{'    ' * depth}{name}={value!r},\n" for name, value in values.items())


def _origin(table: Table) -> tuple[Origin, dict[str, Any]]:
    """With the keywords that reading it needs."""
    for key, sample in SAMPLES.items():
        if sample.file == table.name and fingerprint(read_table(sample_path(key))) == fingerprint(table):
            overruled = {name: DataOptions.options()[name].default for name in sample.options.changed()}
            return Origin(repr(key), "load_sample", imports=""), overruled
    if not table.from_file or table.outdated:  # today's reader would read that one's file differently
        inside = Origin(
            "lr.Table.from_parquet(b64decode(TABLE))",
            hint=" The whole of its table is inside this script.",
            imports="from base64 import b64decode\n",
            table=f'\nTABLE = """\n{base64.encodebytes(table.to_parquet()).decode()}"""\n',
        )
        return inside, {}
    name = table.name.replace("\\", "/").rsplit("/", 1)[-1]
    beside = Origin(
        f"sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent / {name!r}",
        hint=" Keep the data file beside this script, or pass its path.",
    )
    return beside, table.detected.changed()


def _write(run: Run, origin: Origin, reading: dict[str, Any]) -> str:
    """Every automatic choice is written out, and all of the user's text is a Python literal."""
    settings = run.resolved
    if run.stop_reason == "cancelled" and run.iterations:
        settings = settings.but(stop="iterations", threshold=run.iterations)
    options = {name: value for name, value in run.data.options.in_use().items() if value != ()}
    data, chosen = _keywords(reading | options, 2), _keywords(settings.in_use(), 1)
    return TEMPLATE.format(**origin._asdict(), data=data, settings=chosen, cost=run.cost)


def script(run: Run) -> str:
    """Python source that reads the run's table and trains it again, to the same coefficients."""
    return _write(run, *_origin(run.data.table))


def script_with_data(run: Run) -> bytes:
    """A zip file of the script and the table, as it was read."""
    origin = Origin(f"lr.Table.from_parquet((Path(__file__).parent / {PACKED_TABLE!r}).read_bytes())")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("reproduce.py", _write(run, origin, {}))
        archive.writestr(PACKED_TABLE, run.data.table.to_parquet())
    return packed.getvalue()
