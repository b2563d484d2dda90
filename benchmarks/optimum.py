"""The exact optimum and cross-validation, beside the fastest peer that ends as close to it."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from glum import GeneralizedLinearRegressor
from skglm import SparseLogisticRegression
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import PredefinedSplit

import logreg_core as lr
from benchmarks.engine import shape, table
from benchmarks.measure import Line, against_fastest, generated, race
from logreg_core.objective.objective import objective_of
from logreg_core.objective.penalties import Penalty
from tests.peers import TAKES_ALPHA, logistic_regression

CLOSE = 1e-8  # how near to the optimum a peer must end


def _fitted(model: Any, data: lr.Dataset) -> Any:
    with warnings.catch_warnings(action="ignore"):
        model.fit(data.X, data.y)
    return np.column_stack([np.ravel(model.intercept_), np.atleast_2d(model.coef_)]).ravel()


def _solved(data: lr.Dataset, penalty: Penalty) -> lr.Optimum:
    return lr.optimum(replace(data), *penalty)  # a new object, about which nothing is remembered


def _line(work: str, data: lr.Dataset, penalty: Penalty, models: dict[str, Any], at_least: float) -> Line:
    peers = {name: partial(_fitted, model, data) for name, model in models.items()}
    seconds, results = race({"ours": partial(_solved, data, penalty)} | peers, 3)
    for name in models:
        gap = objective_of(data, penalty).cost(results[name]) - results["ours"].cost
        assert gap > -results["ours"].slack, name
        if gap > CLOSE:
            del seconds[name]
    return against_fastest(f"{work}, {shape(data)}", seconds, at_least)


def _scikit_learn(l2: float, *solvers: str) -> dict[str, Any]:
    return {solver: logistic_regression(l2, tol=1e-8, solver=solver, max_iter=2000) for solver in solvers}


def plain() -> Iterator[Line]:
    for rows, width in [(1_000_000, 20), (100_000, 200), (10_000, 10), (100, 2), (5_000, 100)]:
        data = table(rows, width, 0.9)
        models = _scikit_learn(0, "lbfgs", "newton-cholesky")
        models["glum"] = GeneralizedLinearRegressor(family="binomial", alpha=0, gradient_tol=1e-8)
        line = _line("Exact optimum", data, Penalty(), models, 3 if rows == 1_000_000 else 2)
        yield line
        if rows == 1_000_000:
            seconds, _ = race({"ours": partial(lambda fresh: _solved(fresh, Penalty()).errors, data)}, 3)
            work = "The same with standard errors, which the peer omits"
            yield line._replace(work=work, ours=seconds["ours"], at_least=None)


def lasso() -> Iterator[Line]:
    for rows, width, l1 in [(100_000, 50, 100.0), (2_000, 500, 2.0)]:
        models = {
            "glum": GeneralizedLinearRegressor(
                family="binomial", alpha=l1 / rows, l1_ratio=1, gradient_tol=1e-7
            ),
            "skglm": SparseLogisticRegression(alpha=l1 / rows, tol=1e-7, max_iter=200),
            "liblinear": logistic_regression(
                l1, l1_ratio=1, solver="liblinear", tol=1e-6, intercept_scaling=1e3
            ),
        }
        yield _line("L1 optimum", table(rows, width), Penalty(l1=l1), models, 3)


def _classes(rows: int, width: int, classes: int) -> lr.Dataset:
    random, frame = np.random.default_rng(classes), generated(rows, width).drop(columns="y")
    scores = frame.to_numpy() @ random.normal(size=(width, classes)) * 1.5 / np.sqrt(width)
    return lr.load(frame.assign(y=(scores + random.gumbel(size=scores.shape)).argmax(axis=1)))


def softmax_optimum() -> Iterator[Line]:
    for data in (_classes(150, 4, 3), lr.load_sample("digits"), _classes(200_000, 20, 5)):
        models = _scikit_learn(1, "lbfgs", "newton-cg", "newton-cholesky")
        yield _line(f"Softmax optimum, {len(data.classes)} classes", data, Penalty(l2=1), models, 3)


def cross_validation() -> Iterator[Line]:
    """The peer is given columns that are scaled already; ours are learnt again in each fold."""
    strengths = np.geomspace(1e-4, 1e4, 10)
    grid = {"alphas": strengths[::-1]} if TAKES_ALPHA else {"Cs": 1 / strengths[::-1]}
    for data in (table(100, 2), table(4_000, 50), table(100_000, 20), _classes(2_000, 10, 4)):
        ours = partial(lr.cross_validate, data, "l2", strengths)
        shared = grid | {"cv": PredefinedSplit(ours().folds), "scoring": "neg_log_loss"}
        peers = {
            f"LogisticRegressionCV, {solver}": partial(
                _fitted, LogisticRegressionCV(solver=solver, tol=1e-6, max_iter=2000, **shared), data
            )
            for solver in ("lbfgs", "newton-cholesky" if data.outputs == 1 else "newton-cg")
        }
        seconds, _ = race({"ours": ours} | peers, 3)
        yield against_fastest(f"Cross-validation, 5 folds of 10 penalties, {shape(data)}", seconds, 3)
