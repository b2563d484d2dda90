from collections import Counter
from functools import cache

import numpy as np
import pytest

import logreg_core as lr
from logreg_core.analysis.lessons import LESSONS
from logreg_core.descent.auto import smoothness
from logreg_core.descent.settings import OPTIMIZERS
from tests import reference


@cache
def seeded_runs():
    samples = ["exams", "valley", "rings", "separable", "penguins"]
    tables = [lr.load_sample(key, scale=scale) for key in samples for scale in ("standard", "none")]
    tables += [reference.problem(3000, 6, 1), reference.problem(40, 1, 2), lr.load_sample("rings", degree=3)]
    random, runs = np.random.default_rng(0), []
    for seed in range(500):
        data, stop = (
            tables[seed % len(tables)],
            random.choice(["iterations", "iterations", "cost", "gradient"]),
        )
        optimizer = random.choice([*OPTIMIZERS, *["gd"] * 5])
        rate = 10 ** random.uniform(-3, 2) * (1 / smoothness(data, 0.0) if optimizer == "gd" else 0.05)
        settings = lr.Settings(
            batch_size=random.choice([None, None, 1, 16]),
            optimizer=optimizer,
            learning_rate=rate if random.random() < 0.85 else None,
            stop=stop,
            threshold=round(10 ** random.uniform(1, 4.3))
            if stop == "iterations"
            else 10 ** random.uniform(-8, -2),
            l2=random.choice([0, 0, 0, 1]),
            budget=300_000,
            seed=seed,
        )
        runs.append(lr.train(data, settings))
    return runs


def test_no_verdict_contradicts_the_facts():
    for run in seeded_runs():
        judged, best, costs = lr.verdict(run), lr.optimum(run.data, run.settings.l2), run.history.costs
        costs, late = costs[run.history.exact], run.history.updates[run.history.exact] >= run.iterations / 2
        gap = reference.cost(run.data.X, run.data.y, run.theta, run.settings.l2) - best.cost
        context = run.settings, judged
        assert gap > -1e-12, context
        assert (judged.name == "separable") == best.separable, context
        assert (judged.name == "converged") == (gap <= 1e-6 and not best.separable), context
        assert (judged.remedy is None) == (judged.name == "converged"), context
        if judged.name == "unstable" and len(costs) > run.iterations:
            assert (np.diff(costs) > 0).any() or run.stop_reason == "overflow", context
        if judged.name in ("stopped_early", "noise_floor"):
            assert run.cost <= costs[0] + 1e-9 and run.stop_reason != "overflow", context
        if judged.name == "noise_floor":
            assert run.stochastic, context
            assert late.sum() < 20 or (np.diff(costs[late]) > 0).any(), context
        safe = run.resolved.learning_rate < 2 / smoothness(run.data, run.settings.l2)
        if safe and not run.stochastic and run.settings.optimizer == "gd":
            assert judged.name != "unstable", context
    assert min(Counter(lr.verdict(run).name for run in seeded_runs()).values()) >= 15


def test_a_noise_floor_is_not_left_by_training_longer():
    floors = [run for run in seeded_runs() if lr.verdict(run).name == "noise_floor" and len(run.data.y) < 400]

    def usual_gap(run):
        late = run.history.costs[run.history.updates > 0.6 * run.iterations]
        return np.mean(late) - lr.optimum(run.data, run.settings.l2).cost

    for run in floors:
        longer = lr.train(run.data, run.resolved.but(stop="iterations", threshold=5 * run.iterations))
        assert usual_gap(longer) > usual_gap(run) / 5, run.settings


def test_each_remedy_helps():
    tried = Counter()
    for run in seeded_runs():
        before = lr.verdict(run)
        if before.remedy is None:
            continue
        tried[before.remedy.label] += 1
        after = lr.verdict(lr.train(before.remedy.data_for(run), before.remedy.settings))
        context = run.data.table.name, run.data.options.scale, run.settings, before, after
        if before.name == "separable":
            assert after.name != "separable", context
        else:
            assert after.gap < before.gap or (before.name == "unstable" and after.name != "unstable"), context
    assert {"Standardise the columns", "Lower the rate", "Add a decay", "Add a penalty", "Continue"} <= set(
        tried
    )


@pytest.mark.parametrize(
    ("scale", "settings", "name", "remedy"),
    [
        ("none", {"learning_rate": 0.001, "stop": "cost"}, "stopped_early", "Standardise the columns"),
        ("none", {"learning_rate": 0.01, "stop": "iterations"}, "unstable", "Lower the rate"),
        ("standard", {"learning_rate": 1000, "l2": 100}, "unstable", "Lower the rate"),
        ("standard", {"stop": "iterations", "threshold": 20}, "stopped_early", "Continue"),
        (
            "standard",
            {"learning_rate": 0.001, "stop": "iterations"},
            "stopped_early",
            "Use the automatic rate",
        ),
        (
            "standard",
            {"batch_size": 1, "learning_rate": 0.1, "stop": "iterations", "threshold": 50_000},
            "noise_floor",
            "Add a decay",
        ),
        (
            "standard",
            {"batch_size": 1, "check": "update", "threshold": 0.01},
            "stopped_early",
            "Judge whole epochs",
        ),
    ],
)
def test_following_the_remedies_ends_in_convergence(scale, settings, name, remedy):
    run = lr.train(lr.load_sample("exams", scale=scale), lr.Settings(**settings))
    assert (lr.verdict(run).name, lr.verdict(run).remedy.label) == (name, remedy)
    for _ in range(3):
        if cure := lr.verdict(run).remedy:
            run = lr.train(cure.data_for(run), cure.settings)
    assert lr.verdict(run).name == "converged"


@pytest.mark.parametrize("key", LESSONS)
def test_each_lessons_claims_hold_on_its_sample(key):
    lesson = LESSONS[key]
    runs = {
        name: lr.train(*trial.problem(lr.load_sample(lesson.sample))) for name, trial in lesson.trials.items()
    }
    for claim in lesson.claims:
        assert claim.holds(lesson.figures(runs)), claim.text
    assert len(lesson.findings(runs)) == len(lesson.claims)


def test_a_lesson_claims_nothing_that_did_not_happen(exams):
    lesson = LESSONS["separable"]
    findings = lesson.findings(
        {name: lr.train(*trial.problem(exams)) for name, trial in lesson.trials.items()}
    )
    assert not any("Nowhere" in sentence for sentence in findings)
    assert any("exact optimum" in sentence for sentence in findings)


def test_the_lessons_cover_the_tutorials_table(exams):
    problems = [trial.problem(exams) for lesson in LESSONS.values() for trial in lesson.trials.values()]
    taught = {
        (data.options.scale, it.batch_size, it.learning_rate, it.stop, it.limit) for data, it in problems
    }
    assert taught >= {
        ("none", None, 1e-6, "iterations", 5001),
        ("none", None, 0.001, "cost", 1e-6),
        ("none", None, 0.001, "gradient", 0.05),
        ("standard", None, 0.001, "iterations", 5001),
        ("standard", None, 0.001, "gradient", 0.02),
        ("none", 1, 0.001, "iterations", 5000),
        ("none", 1, 2e-6, "iterations", 15000),
        ("none", 16, 0.001, "iterations", 15000),
    }


@pytest.mark.parametrize(
    ("scale", "batch_size", "rate", "name"),
    [
        ("standard", 1, 0.1, "noise_floor"),
        ("standard", 16, 1, "noise_floor"),
        ("standard", 1, 0.002, "stopped_early"),
        ("none", 50, 0.002, "unstable"),
        ("none", 1, 2e-6, "stopped_early"),
    ],
)
def test_the_verdict_does_not_depend_on_the_seed(scale, batch_size, rate, name):
    data = lr.load_sample("exams", scale=scale)
    settings = lr.Settings(batch_size=batch_size, learning_rate=rate, stop="iterations", threshold=50_000)
    assert {lr.verdict(lr.train(data, settings.but(seed=seed))).name for seed in range(30)} == {name}
