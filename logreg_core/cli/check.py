"""`logreg-lab check`: explain why your own code's numbers differ from a run's."""

import argparse
import os
import textwrap
from pathlib import Path

from tqdm import tqdm

from logreg_core.analysis import checking
from logreg_core.analysis.checking.printed import Printed, read
from logreg_core.cli.common import interruption, print_json, problem_of, progress_bar
from logreg_core.descent.running.trainer import train
from logreg_core.errors import InputError, printable


def _numbers(typed: str | None, what: str) -> Printed | None:
    """From the file of that name, if there is one; else from the text itself."""
    if typed is None:
        return None
    # Unlike Path.exists, this takes a list that is too long for a name in its stride.
    is_file = os.path.exists(typed) or typed.lower().endswith((".txt", ".csv", ".tsv", ".log"))  # noqa: PTH110
    return read(Path(typed) if is_file else typed, what)


def check(arguments: argparse.Namespace) -> int:
    theta, costs = _numbers(arguments.my_theta, "parameters"), _numbers(arguments.my_costs, "costs")
    if theta is None and costs is None:
        raise InputError("There is nothing to check; give --my-theta, --my-costs or both.")
    data, settings = problem_of(arguments)
    with interruption() as cancel:
        with progress_bar() as progress:
            run = train(data, settings, progress=progress, cancel=cancel)
        with tqdm(unit=" replays", delay=0.5, leave=False, disable=None) as bar:

            def count(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            found = checking.check(run, theta, costs, progress=count, cancel=cancel)
    if arguments.json:
        print_json(found.to_dict())
    else:
        print(f"{found.title}.", textwrap.fill(printable(found.explanation), 100), sep="\n")
    return 130 if found.stopped else 0
