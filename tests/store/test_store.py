import shutil
import sqlite3
import subprocess
import sys
import time
import weakref
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd
import pytest

import logreg_core as lr
from logreg_core.analysis.sweep import run_sweep
from logreg_core.data.read import read_table
from logreg_core.store.database import Database, StoreError
from tests import reference

FIXTURES = Path(__file__).parent / "fixtures"
SHORT = lr.Settings(stop="iterations", threshold=50, batch_size=8)
WRITER = """
import sys, logreg_core as lr
store, data = lr.Store(sys.argv[1]), lr.load_sample("exams")
for seed in range(int(sys.argv[2])):
    run = lr.train(data, lr.Settings(stop="iterations", threshold=20_000, batch_size=8, seed=seed))
    print(store.save(run), flush=True)
"""


def writer(folder, runs):
    return subprocess.Popen(
        [sys.executable, "-c", WRITER, folder, str(runs)], stdout=subprocess.PIPE, text=True
    )


def assert_all_whole(folder, finished):
    store = lr.Store(folder)
    assert set(finished) <= {entry.id for entry in store.entries()}
    for entry in store.entries():
        run = store.run(entry.id)
        reference.assert_same_run(run, lr.train(run.data, run.settings))


def test_runs_and_sweeps_come_back_as_they_were_saved(tmp_path):
    data = lr.load(reference.awkward_frame(), target=reference.AWKWARD[3], degree=2, holdout=0.2)
    run, swept = lr.train(data, SHORT), run_sweep(data, {"batch_size": [None, 4]}, SHORT)
    lr.Store(tmp_path).save(run)
    sweep_id = lr.Store(tmp_path).save_sweep(swept)
    lr.Store(tmp_path).label(run.id, "'); DROP TABLE entries; --", True)
    store = lr.Store(tmp_path)
    reference.assert_same_run(store.run(run.id), run)
    pd.testing.assert_frame_equal(store.sweep(sweep_id).frame, swept.frame)
    assert [(it.kind, it.name) for it in store.entries()] == [
        ("sweep", ""),
        ("run", "'); DROP TABLE entries; --"),
    ]
    assert [it.id for it in store.entries(starred=True)] == [run.id]
    store.delete(run.id)
    with pytest.raises(lr.InputError, match="no longer saved"):
        store.run(run.id)


def test_a_kill_in_the_middle_of_a_save_loses_no_finished_run(tmp_path):
    finished, journal, caught = [], tmp_path / "lab.sqlite-journal", 0
    for _ in range(20):
        with writer(tmp_path, 500) as process:
            finished.append(process.stdout.readline().strip())
            deadline = time.monotonic() + 20
            while not journal.exists() and time.monotonic() < deadline:  # it exists only during a save
                pass
            process.kill()
            finished += process.stdout.read().split()
        caught += journal.exists()
        assert_all_whole(tmp_path, finished)
        if caught == 2:
            break
    assert caught


def test_two_processes_write_at_once(tmp_path):
    processes = [writer(tmp_path, 25) for _ in range(2)]
    finished = [run_id for process in processes for run_id in process.communicate()[0].split()]
    assert len(finished) == 50
    assert_all_whole(tmp_path, finished)


def test_deleting_a_data_set_erases_its_contents(tmp_path, exams):
    contents = (
        reference.frame(3000, 2).assign(who=["ZqSecretA", "ZqSecretB", "ZqSecretC"] * 1000).to_csv().encode()
    )
    store, table = lr.Store(tmp_path), read_table(contents, name="ZqSecret.csv")
    data_id, kept = store.add_table(table, contents), store.save(lr.train(exams))
    store.save(lr.train(lr.load(table.to_frame(), target="y"), SHORT))
    store.save(lr.train(store.dataset(table, exams.options.pick({"target": "y"})), SHORT))
    assert store.file(data_id) == contents
    for doomed in [key for key, it in store.data_sets().items() if it.rows == 3000]:
        store.delete_data_set(doomed)
    assert [it.id for it in store.entries()] == [kept]
    assert not any(b"ZqSecret" in path.read_bytes() for path in tmp_path.iterdir())
    assert store.path.stat().st_size < 150_000


def test_only_the_latest_runs_stay_in_memory(tmp_path, exams):
    store, alive = lr.Store(tmp_path), weakref.WeakSet()
    for seed in range(100):
        alive.add(run := lr.train(exams, SHORT.but(seed=seed)))
        store.save(run)
        lr.compare([run])
    assert len(alive) == 24


def newer(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")


def foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (newer, "newer release"),
        (foreign, "damaged"),
        (lambda path: path.write_bytes(b"not a database" * 100), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
    ],
)
def test_an_unusable_store_is_left_alone_and_training_goes_on(tmp_path, exams, spoil, cause):
    lr.Store(tmp_path).save(lr.train(exams))
    spoil(tmp_path / "lab.sqlite")
    before, run = (tmp_path / "lab.sqlite").read_bytes(), lr.train(exams, SHORT)
    with pytest.raises(StoreError, match=cause):
        lr.Store(tmp_path).save(run)
    store = lr.Store(tmp_path, forgiving=True)
    store.save(run)
    assert cause in store.problem
    assert [it.id for it in store.entries()] == [run.id]
    assert (tmp_path / "lab.sqlite").read_bytes() == before


def test_a_full_disk_keeps_old_runs_and_holds_new_ones_in_memory(tmp_path, exams, monkeypatch):
    store, connect = lr.Store(tmp_path, forgiving=True), Database._connection
    old = store.save(lr.train(exams))

    @contextmanager
    def on_a_full_disk(database):
        with connect(database) as connection:
            if database.path:
                connection.execute("PRAGMA max_page_count = 1")  # SQLite then reports the disk as full
            yield connection

    monkeypatch.setattr(Database, "_connection", on_a_full_disk)
    new = store.save(lr.train(exams, SHORT.but(threshold=5000)))
    assert "full" in store.problem
    assert [it.id for it in store.entries()] == [new, old]
    assert [it.id for it in lr.Store(tmp_path).entries()] == [old]


def test_format_1_opens(tmp_path):
    """The fixtures were written by the first release. Never regenerate them."""
    shutil.copy(FIXTURES / "format-1.sqlite", tmp_path / "lab.sqlite")
    store = lr.Store(tmp_path)
    sweep, named, plain = store.entries()
    assert (named.name, bool(named.starred), len(store.sweep(sweep.id).cells)) == (
        "penguins with Adam",
        True,
        2,
    )
    assert store.file(plain.data_id).startswith(b"Exam 1,")
    imported = [it.run for it in lr.import_experiment(FIXTURES / "format-1.logreg.zip")]
    for run in [store.run(plain.id), store.run(named.id), *imported]:
        assert run.cost == pytest.approx(reference.cost(run.data.X, run.data.y, run.theta, run.settings.l2))
        assert lr.train(run.data, run.resolved).coefficients == pytest.approx(run.coefficients)
    assert lr.verdict(imported[0]).name == "converged"
