"""`logreg-lab fit`: train on a file and print the result."""

import argparse
import json
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import logreg_core as lr
from logreg_core.data.options import DataOptions, ReadOptions
from logreg_core.descent.trainer import Progress
from logreg_core.export.summary import readable


@contextmanager
def _progress_bar() -> Iterator[Callable[[Progress], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(unit=" updates", unit_scale=True, delay=0.5, leave=False) as bar:

        def show(progress: Progress) -> None:
            bar.total = progress.last_update
            bar.set_postfix_str(f"cost {progress.cost:.6g}", refresh=False)
            bar.update(progress.updates - bar.n)

        yield show


@contextmanager
def _interruption() -> Iterator[threading.Event]:
    """Ctrl+C stops training and keeps the result so far."""
    pressed = threading.Event()
    before = signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, before)


def fit(arguments: argparse.Namespace) -> int:
    given = vars(arguments)
    settings = lr.Settings.pick(given)
    if arguments.report and Path(arguments.report).exists():
        raise lr.InputError(f'"{arguments.report}" already exists; give the report a new name.')
    options = {name: given[name] for name in {*DataOptions.options(), *ReadOptions.options()} & given.keys()}
    data = lr.load(arguments.file, **options)
    with _progress_bar() as progress, _interruption() as cancel:
        run = lr.train(data, settings, progress=progress, cancel=cancel)
    print(json.dumps(lr.summary(run), indent=2, allow_nan=False) if arguments.json else readable(run))
    if arguments.save:
        lr.Store().save(run)
    if arguments.report:
        try:
            Path(arguments.report).write_text(lr.report([run]), encoding="utf-8", errors="replace")
        except OSError as error:
            raise lr.InputError(
                f'The report cannot be written to "{arguments.report}": {error.strerror}.'
            ) from error
    return 130 if run.stop_reason == "cancelled" else 0
