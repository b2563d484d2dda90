import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest

import logreg_core as lr
from logreg_core.analysis.comparison import names, why_unlike
from logreg_core.analysis.sweep import run_sweep
from tests import reference

SHORT = lr.Settings(stop="iterations", threshold=200)


def test_names_and_table_lead_with_what_differs(exams):
    runs = [
        lr.train(exams, SHORT.but(batch_size=size, learning_rate=rate))
        for size, rate in [(16, 0.01), (None, 3)]
    ]
    assert names(runs) == ["batch 16, rate 0.01", "full batch, rate 3"]
    table = lr.compare(runs, within=0.01)
    assert list(table)[:7] == ["run", "batch_size", "learning_rate", "cost", "gap", "accuracy", "verdict"]
    assert table.rows_visited.tolist() == [28 * 100 + 4 * 16, 20_000]
    assert np.isnan(table.updates_to_gap[0])
    assert table.updates_to_gap[1] == np.argmax(runs[1].history.costs <= lr.optimum(exams).cost + 0.01)


@pytest.mark.parametrize(
    ("options", "l2", "cause"),
    [
        ({"scale": "none"}, (0, 0), None),
        ({"scale": "none"}, (1, 1), "differently scaled"),
        ({}, (0, 1), "penalties"),
        ({"degree": 2}, (0, 0), "terms"),
        ({"holdout": 0.2}, (0, 0), "rows"),
        ({"positive": "0"}, (0, 0), "different things"),
    ],
)
def test_unlike_runs_say_why(exams, options, l2, cause):
    why = why_unlike(
        [
            lr.train(exams, SHORT.but(l2=l2[0])),
            lr.train(lr.load_sample("exams", **options), SHORT.but(l2=l2[1])),
        ]
    )
    assert cause in why if cause else why is None


def test_tables_with_one_name_are_told_apart():
    runs = [lr.train(reference.problem(50, 2, seed), SHORT) for seed in (0, 1)]
    assert "different data" in why_unlike(runs)
    assert len(set(names(runs))) == 2


def test_a_sweeps_rows_are_the_runs_trained_alone(exams):
    table = lr.sweep(
        exams, {"learning_rate": np.array([0.1, 100]), "batch_size": [8, "full"]}, SHORT, seeds=2
    )
    assert len(table) == 8
    for row in table.itertuples():
        run = lr.train(
            exams, SHORT.but(learning_rate=row.learning_rate, batch_size=row.batch_size, seed=row.seed)
        )
        assert (row.cost, row.verdict) == (run.cost, lr.verdict(run).name)


def test_any_executor_gives_the_same_sweep(exams):
    vary = {"degree": [1, 2], "l2": [0.1, 10]}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        apart = lr.sweep(exams, vary, SHORT, executor=pool, cancel=threading.Event())
    pd.testing.assert_frame_equal(
        apart.drop(columns="seconds"), lr.sweep(exams, vary, SHORT).drop(columns="seconds")
    )
    alone = lr.train(lr.load_sample("exams", degree=2, holdout=0.25), SHORT.but(l2=10))
    assert apart.holdout_cost[3] == lr.evaluate(alone).log_loss


def test_a_stopped_sweep_keeps_its_finished_runs(exams):
    stop = threading.Event()
    vary = {"threshold": [10, 10**11, 10**12, 10**13]}
    swept = run_sweep(exams, vary, SHORT, progress=lambda *_: stop.set(), cancel=stop)
    assert (swept.frame.updates.tolist(), swept.planned) == ([10], 4)


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ({}, "one or two"),
        ({"colour": [1]}, "one or two"),
        ({"l2": []}, "at least one"),
        ({"l2": [-1]}, "penalty"),
        ({"l2": range(6000)}, "5,000"),
    ],
)
def test_impossible_sweeps_are_refused(exams, vary, cause):
    with pytest.raises(lr.InputError, match=cause):
        lr.sweep(exams, vary)
