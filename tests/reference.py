"""Slow, obvious versions of the maths, and generated tables to try them on."""

import math

import numpy as np
import pandas as pd
from scipy.optimize import linprog
from scipy.special import expit

import logreg_core as lr
from logreg_core.descent.kernels.shuffling import shuffle

# Names and labels that Markdown, HTML, Plotly, Python or a spreadsheet would each take for something else.
AWKWARD = ['a*b*c "q"\nline', "<b>x</b> %{y} $z$", "=1+1", "![i](/nothing.png) `t`"]


def frame(rows, width, seed=0, strength=1.0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, width)) @ (np.eye(width) + 0.3 * random.normal(size=(width, width)))
    scores = strength * X @ random.normal(size=width) / math.sqrt(width) + 0.3
    y = (random.random(rows) < expit(scores)).astype(int)
    y[:2] = 0, 1
    X = X * random.uniform(0.5, 4, width) + random.uniform(-3, 3, width)
    return pd.DataFrame(X, columns=[f"x{j}" for j in range(width)]).assign(y=y)


def problem(rows, width, seed=0, strength=1.0, **options):
    return lr.load(frame(rows, width, seed, strength), **options)


def awkward_frame():
    table = frame(80, 3, seed=5).set_axis(AWKWARD, axis=1)
    table[AWKWARD[2]] = np.where(table[AWKWARD[2]] > table[AWKWARD[2]].median(), "@cmd", "<i>low</i>")
    table[AWKWARD[3]] = table[AWKWARD[3]].map({0: "**no**", 1: "=yes()"})
    return table


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def cost(X, y, theta, l2=0.0):
    scores = with_ones(X) @ theta
    return (
        np.logaddexp(0, np.where(y == 1, -scores, scores)).mean() + l2 / (2 * len(y)) * theta[1:] @ theta[1:]
    )


def gradient(X, y, theta, penalty=0.0):
    A = with_ones(X)
    return A.T @ (expit(A @ theta) - y) / len(y) + penalty * np.r_[0, theta[1:]]


def epoch_order(n, seed, epoch):
    order = np.zeros(n, np.uint32)
    shuffle(order, seed, epoch)
    return order


def rate_at(settings, t):
    rate, half = settings.learning_rate, settings.half_life
    return {
        None: lambda: rate,
        "constant": lambda: rate,
        "inverse-time": lambda: rate / (1 + t / half),
        "exponential": lambda: rate * 0.5 ** (t / half),
        "cosine": lambda: rate * (1 + math.cos(math.pi * min(t / (2 * half), 1))) / 2,
    }[settings.schedule]()


def descend(data, settings):
    """Every theta of a run, from the published equations. Returns them with the stop reason."""
    X, y, n = data.X, data.y, len(data.y)
    size, penalty = min(settings.batch_size or n, n), settings.l2 / n
    beta, rho, epsilon = settings.momentum, settings.square_decay, settings.epsilon
    theta = np.array(settings.start or np.zeros(X.shape[1] + 1))
    v, s, path, visited = 0 * theta, 0 * theta, [theta], 0
    textbook = size < n and settings.check == "update"
    held, last_cost = [], math.nan

    def fires(slope, times):
        nonlocal last_cost
        now = cost(X, y, theta, settings.l2)
        value, last_cost = abs(now - last_cost) if settings.stop == "cost" else np.linalg.norm(slope), now
        held.append(settings.stop != "iterations" and value < settings.limit)
        return held[-times:] == [True] * times

    for epoch in range(10**6):
        if not textbook and fires(gradient(X, y, theta, penalty), settings.patience if size < n else 1):
            return np.array(path), settings.stop
        order = epoch_order(n, settings.seed, epoch)
        for first in range(0, n, size):
            t = len(path) - 1
            if settings.stop == "iterations" and t == settings.limit:
                return np.array(path), "iterations"
            if settings.stop != "iterations" and visited >= settings.budget:
                return np.array(path), "budget"
            rows = order[first : first + size]
            g, rate = gradient(X[rows], y[rows], theta, penalty), rate_at(settings, t)
            if textbook and fires(g, 1):
                return np.array(path), settings.stop
            match settings.optimizer:
                case "gd":
                    step = g
                case "momentum":
                    step = v = beta * v + g
                case "nesterov":
                    v = beta * v + g
                    step = g + beta * v
                case "adagrad":
                    s = s + g * g
                    step = g / (np.sqrt(s) + epsilon)
                case "rmsprop":
                    s = rho * s + (1 - rho) * g * g
                    step = g / (np.sqrt(s) + epsilon)
                case "adam":
                    v, s = beta * v + (1 - beta) * g, rho * s + (1 - rho) * g * g
                    step = v / (1 - beta ** (t + 1)) / (np.sqrt(s / (1 - rho ** (t + 1))) + epsilon)
            theta = theta - rate * step
            path.append(theta)
            visited += len(rows)
    raise AssertionError("the reference run never ended")


def separated_rows(X, y):
    """By linear programme: the most rows that one direction can put strictly on their own side."""
    A = (2 * y - 1)[:, None] * with_ones(X)
    n, width = A.shape
    bounds = [(None, None)] * width + [(0, 1)] * n
    found = linprog(
        np.r_[np.zeros(width), -np.ones(n)], np.hstack([-A, np.eye(n)]), np.zeros(n), bounds=bounds
    )
    assert found.success
    return found.x[width:] > 0.5


def assert_same_run(first, second):
    assert (first.settings, first.resolved, first.stop_reason) == (
        second.settings,
        second.resolved,
        second.stop_reason,
    )
    for name in ("updates", "costs", "gradient_norms", "path_updates", "path"):
        np.testing.assert_array_equal(
            getattr(first.history, name), getattr(second.history, name), err_msg=name
        )
    assert first.coefficients == second.coefficients
