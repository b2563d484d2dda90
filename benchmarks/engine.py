"""Training, the optimum and sweeps, through the public API, beside the fastest peer."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LogisticRegression, SGDClassifier

import logreg_core as lr
from benchmarks import peers
from benchmarks.measure import Line, against_fastest, generated, race
from logreg_core.descent.kernels.machine import CORES
from logreg_core.descent.settings import OPTIMIZERS


@lru_cache(maxsize=1)
def table(rows: int, width: int, correlation: float = 0.5) -> lr.Dataset:
    return lr.load(generated(rows, width, correlation))


def shape(data: lr.Dataset) -> str:
    return f"{len(data.y):,} x {len(data.terms)}"


def trainer(data: lr.Dataset, updates: int, **settings: Any) -> Callable[[], lr.Run]:
    return partial(lr.train, data, lr.Settings(stop="iterations", threshold=updates, **settings))


def cost(data: lr.Dataset, theta: Any) -> float:
    z = data.X @ np.asarray(theta)[1:] + float(theta[0])
    return float(np.mean(np.logaddexp(0, z) - data.y * z))


def _batch_race(data: lr.Dataset, rate: float, updates: int) -> dict[str, float]:
    seconds, results = race({
        "ours": trainer(data, updates, learning_rate=rate),
        "NumPy": peers.numpy_batch(data.X, data.y, rate, updates),
        "JAX": peers.jax_batch(data.X, data.y, rate, updates),
    })  # fmt: skip
    for peer in ("NumPy", "JAX"):
        np.testing.assert_allclose(results["ours"].theta, results[peer][0], rtol=1e-6, atol=1e-10)
        np.testing.assert_allclose(results["ours"].history.costs[:-1], results[peer][1], rtol=1e-6)
    return seconds


def tutorial() -> Iterator[Line]:
    seconds = _batch_race(lr.load_sample("exams", scale="none"), 0.001, 109_902)
    for peer, target in (("JAX", 8), ("NumPy", 30)):
        yield Line("109,902 batch updates, 100 x 2", seconds["ours"], peer, seconds[peer], target)


def batch() -> Iterator[Line]:
    named = [(10_000, 10), (1_000_000, 20), (100_000, 200)]
    others = [(100, 30), (1_000, 5), (2_000, 500), (30_000, 50), (300_000, 2), (50_000, 500), (5_000_000, 8)]
    for rows, width in named + others:
        data, updates = table(rows, width), int(np.clip(3e8 // (rows * (width + 8)), 60, 20_000))
        seconds = _batch_race(data, 0.5, updates)
        yield against_fastest(
            f"{updates:,} batch updates, {shape(data)}", seconds, 3 if (rows, width) in named else 2
        )


def _scikit_sgd(data: lr.Dataset, rate: float, epochs: int) -> tuple[Any, None]:
    model = SGDClassifier(
        "log_loss", penalty=None, learning_rate="constant", eta0=rate, max_iter=epochs, tol=None
    )
    model.fit(data.X, data.y)
    return np.r_[model.intercept_, model.coef_[0]], None


def stochastic() -> Iterator[Line]:
    cases = [
        (1_000_000, 20, 1),
        (1_000_000, 20, 32),
        (20_000, 5, 1),
        (20_000, 5, 8),
        (64_000, 200, 1),
        (64_000, 200, 256),
    ]
    for rows, width, size in cases:
        data, epochs, rate = table(rows, width), 3 if rows > 50_000 else 30, 0.005 * size**0.5 / width
        contestants: dict[str, Callable[[], Any]] = {
            "ours": trainer(data, epochs * rows // size, batch_size=size, learning_rate=rate),
            "JAX": peers.jax_mini_batch(data.X, data.y, rate, size, epochs),
        }
        if size == 1:
            contestants["scikit-learn"] = partial(_scikit_sgd, data, rate, epochs)
        else:
            contestants["NumPy"] = peers.numpy_mini_batch(data.X, data.y, rate, size, epochs)
        seconds, results = race(contestants, 3)
        ours = results.pop("ours").cost
        for theta, _ in results.values():  # each shuffles in its own way, so they agree only up to the noise
            np.testing.assert_allclose(cost(data, theta), ours, atol=2e-3)
        target = 3 if (rows, size) == (1_000_000, 1) else 2
        yield against_fastest(f"{epochs} epochs in batches of {size}, {shape(data)}", seconds, target)


def _fitted(model: Any, data: lr.Dataset) -> Any:
    model.fit(data.X, data.y)
    return np.r_[model.intercept_, np.ravel(model.coef_)]


def _optimum(data: lr.Dataset, with_errors: bool) -> float:
    best = lr.optimum(replace(data))  # a new object, about which nothing is remembered
    return best.cost if not with_errors or best.standard_errors else np.nan


def optimum() -> Iterator[Line]:
    for rows, width in [(1_000_000, 20), (100_000, 200), (10_000, 10), (100, 2), (5_000, 100)]:
        data = table(rows, width, 0.9)
        models = {
            "lbfgs": LogisticRegression(C=np.inf, tol=1e-8, max_iter=2000),
            "newton-cholesky": LogisticRegression(C=np.inf, tol=1e-8, solver="newton-cholesky"),
            "glum": GeneralizedLinearRegressor(family="binomial", alpha=0, gradient_tol=1e-8),
        }
        ours = {"ours": partial(_optimum, data, False), "errors": partial(_optimum, data, True)}
        seconds, results = race(ours | {name: partial(_fitted, it, data) for name, it in models.items()}, 3)
        for name in models:
            np.testing.assert_allclose(cost(data, results[name]), results["ours"], atol=1e-9)
        with_errors = seconds.pop("errors")
        line = against_fastest(f"Exact optimum, {shape(data)}", seconds, 3 if rows == 1_000_000 else 2)
        yield line
        if rows == 1_000_000:
            yield line._replace(
                work="The same with standard errors, which the peer omits", ours=with_errors, at_least=None
            )


def sweep() -> Iterator[Line]:
    data, rates = lr.load_sample("exams"), np.geomspace(0.001, 5, 100)
    seconds, results = race({
        "ours": partial(lr.sweep, data, {"learning_rate": rates}, lr.Settings(stop="iterations", threshold=5000)),
        "JAX vmap": peers.jax_sweep(data.X, data.y, rates, 5000),
    })  # fmt: skip
    np.testing.assert_allclose(
        results["ours"].cost, [cost(data, it) for it in results["JAX vmap"][0]], rtol=1e-9
    )
    yield against_fastest("Sweep of 100 runs of 5,000 updates, 100 x 2", seconds, 2)


def _read(matrix: Any, times: int) -> None:
    with ThreadPoolExecutor(CORES) as pool:
        for _ in range(times):
            list(pool.map(np.max, np.array_split(matrix.ravel(), CORES)))


def scaling() -> Iterator[Line]:
    small, large = lr.load(generated(500_000, 20)), lr.load(generated(5_000_000, 20))
    seconds, _ = race(
        {
            "small": trainer(small, 19, learning_rate=1),
            "large": trainer(large, 19, learning_rate=1),
            "read": partial(_read, large.X, 20),
        }
    )
    yield Line(
        f"20 batch passes, {shape(large)}",
        seconds["large"],
        "only reading the matrix",
        seconds["read"],
        as_cost=True,
    )
    yield Line("The same", seconds["large"], "a tenth of the rows", seconds["small"], as_cost=True)
    for size, updates in ((None, 30), (32, 50_000), (1, 1_000_000)):
        seconds, _ = race(
            {
                name: trainer(small, updates, batch_size=size, optimizer=name, learning_rate=0.001)
                for name in OPTIMIZERS
            },
            3,
        )
        for name in list(OPTIMIZERS)[1:]:
            work = f"{OPTIMIZERS[name].label}, batch {size or 'full'}, {shape(small)}"
            yield Line(work, seconds[name], "plain descent", seconds["gd"], as_cost=True)
