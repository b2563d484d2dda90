"""Loading and the command line, each in a fresh process, beside a pandas and scikit-learn script."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.measure import Line, generated, race
from logreg_core.data.samples import sample_path
from tests.browsing import LAB

SCRATCH = tempfile.TemporaryDirectory()
SCRIPT = """
import sys, pandas
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
table = pandas.read_csv(sys.argv[1])
X, y = StandardScaler().fit_transform(table.iloc[:, :-1]), table.iloc[:, -1]
print(LogisticRegression(C=float("inf"), tol=1e-6).fit(X, y).coef_[0].tolist())
"""
# Prints the seconds and the megabytes that the work adds to what the set-up took.
PROBE = """
import sys, time, logreg_core as lr, pandas
def peak():
    return int(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1]) / 1024
{set_up}
before, began = peak(), time.perf_counter()
{work}
print(time.perf_counter() - began, peak() - before, peak())
"""


@cache
def csv_file(rows: int) -> Path:
    path = Path(SCRATCH.name, f"{rows}.csv")
    csv.write_csv(pa.Table.from_pandas(generated(rows, 20)), path)
    return path


def output(*words: object) -> str:
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, check=True).stdout


def probe(set_up: str, work: str, *arguments: object) -> list[float]:
    printed = output(sys.executable, "-c", PROBE.format(set_up=set_up, work=work), *arguments)
    return list(map(float, printed.split()))


def load() -> Iterator[Line]:
    path, readers = csv_file(1_000_000), ("lr.load", "pandas.read_csv")
    turns = [
        [
            probe(f"{reader}(sys.argv[2])", f"{reader}(sys.argv[1])", path, sample_path("exams"))
            for reader in readers
        ]
        for _ in range(9)
    ]
    (ours, memory, _), (theirs, _, _) = np.median(turns, axis=0)
    yield Line("`lr.load`, 1,000,000 x 20 CSV", ours, "`pandas.read_csv`", theirs, at_most=2)
    yield Line("Its peak memory", memory, "the table as float64", 8 * 20e6 / 2**20, at_most=4, unit="MB")


def fit() -> Iterator[Line]:
    for size, path in (
        ("100 x 2", sample_path("exams")),
        ("50,000 x 20", csv_file(50_000)),
        ("1,000,000 x 20", csv_file(1_000_000)),
    ):
        seconds, printed = race({
            "ours": partial(output, LAB[0], "fit", path, "--json"),
            "script": partial(output, sys.executable, "-c", SCRIPT, path),
        }, 3)  # fmt: skip
        ours = list(json.loads(printed["ours"])["scaled_coefficients"].values())
        np.testing.assert_allclose(ours, json.loads(printed["script"]), atol=0.01)
        yield Line(
            f"`logreg-lab fit`, {size}", seconds["ours"], "pandas and scikit-learn", seconds["script"], 1
        )
    seconds, _ = race(
        {"help": partial(output, LAB[0], "--help"), "bare": partial(output, sys.executable, "-c", "")}
    )
    yield Line("`logreg-lab --help`", seconds["help"], "starting Python", seconds["bare"], as_cost=True)


def memory() -> Iterator[Line]:
    work = "lr.train(lr.load_sample('exams'), lr.Settings(stop='iterations', threshold=sys.argv[1]))"
    long, short = (probe("", work, updates)[2] for updates in (10**7, 10**6))
    yield Line("Peak memory, ten million updates", long, "a million", short, at_most=1.02, unit="MB")
