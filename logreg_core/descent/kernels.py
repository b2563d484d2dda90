"""The trainer's inner loop. Start reading at `descend`, at the bottom.

    model     p = sigmoid(z), with the score z = theta[0] + theta[1:] . x
    cost      J = mean log loss + l2 / (2n) * |theta[1:]|^2
    gradient  mean of (p - y) * (1, x), plus l2 / n * theta[1:]

Numba compiles these functions; with NUMBA_DISABLE_JIT=1 they run as plain Python, for a debugger.
They share one file because numba's cache misses edits to a function in another.

A `sums` array gathers what a set of rows adds up to: their gradient first, and their log loss last.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logreg_core.descent.machine import compiled, prefetch

Floats = NDArray[np.float64]
Rows = NDArray[np.uint32]
Record = Any  # one row of a PLAN or STATE array

# In the order of the tables in settings.py.
GD, MOMENTUM, NESTEROV, ADAGRAD, RMSPROP, ADAM = range(6)
CONSTANT, INVERSE_TIME, EXPONENTIAL, COSINE = range(4)
ON_ITERATIONS, ON_COST, ON_GRADIENT = range(3)
# Why `descend` returned.
PAUSED, NEEDS_SUMS, RULE_FIRED, LAST_UPDATE, OVERFLOW = range(5)

BLOCK = 256  # rows handled together: few enough to stay in the fastest cache


def _record(whole: str, real: str) -> np.dtype[Any]:
    return np.dtype([(name, "i8") for name in whole.split()] + [(name, "f8") for name in real.split()])


PLAN = _record(
    "batch_size optimizer schedule stop textbook patience last_update exact_until seed threaded",
    "rate half_life momentum square_decay epsilon penalty threshold",
)
STATE = _record(
    "updates epoch position streak logged marks next_mark measured_at recent_rows",
    "judged_cost recent_cost momentum_weight square_weight",
)


# ---- The loss


@compiled(inline=True)
def exp_minus(x: float) -> float:
    """exp(-x) for x >= 0. Unlike the library's exp, this can be worked out for many rows at once."""
    # exp(-x) = 2^k * exp(r). Adding this constant rounds to k, and leaves 2^k's exponent in the low bits.
    rounder = 1.5 * 2.0**52 + 1023
    rounded = rounder - x * 1.4426950408889634
    k = rounded - rounder
    r = (-x - k * 0.6931471803691238) - k * 1.9082149292705877e-10  # ln 2 in two parts, for accuracy
    s = r * r
    even = 1 / 2 + s * (1 / 24 + s * (1 / 720 + s * (1 / 40320 + s * (1 / 3628800 + s * (1 / 479001600)))))
    odd = 1 + s * (1 / 6 + s * (1 / 120 + s * (1 / 5040 + s * (1 / 362880 + s * (1 / 39916800)))))
    power = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
    return 0.0 if x > 700 else power * (1 + (r * odd + s * even))


@compiled(reorder=True, inline=True)
def log_loss(scores: Floats, y: Floats, sums: Floats) -> None:
    """Add up the log loss of a block of rows, and replace each score by its error p - y.

    With u the score in favour of the wrong class, a row's loss is max(u, 0) + log(1 + exp(-|u|)).
    """
    straight, product, series, errors = 0.0, 1.0, 0.0, 0.0
    for i in range(len(scores)):
        sign = 1 - 2 * y[i]
        wrong = sign * scores[i]
        tail = exp_minus(abs(wrong))
        straight += 0.0 if wrong < 0 else wrong
        product *= 1 + tail  # so that one log serves the whole block
        series += tail * (1 - 0.5 * tail)  # the same logs, for when they are too small to show in a product
        scores[i] = sign * (tail if wrong < 0 else 1.0) / (1 + tail)
        errors += scores[i]
    sums[0] += errors
    sums[-1] += straight + (series if series < 1e-5 else math.log(product))


# ---- Sums over rows: scores, then errors, then the gradient, a block at a time


@compiled(reorder=True, inline=True)
def add_by_column(
    columns: Floats, y: Floats, first: int, theta: Floats, scores: Floats, sums: Floats
) -> None:
    """Add the rows from `first` on, as many as `scores` holds. The fastest way for narrow tables."""
    count = len(scores)
    for i in range(count):
        scores[i] = theta[0]
    for j in range(len(columns)):
        column, weight = columns[j][first:], theta[j + 1]
        for i in range(count):
            scores[i] += weight * column[i]
    log_loss(scores, y[first:], sums)
    for j in range(len(columns)):
        column, total = columns[j][first:], 0.0
        for i in range(count):
            total += scores[i] * column[i]
        sums[j + 1] += total


@compiled(reorder=True, inline=True)
def add_by_row(
    X: Floats, y: Floats, rows: Rows, count: int, theta: Floats, scratch: Floats, sums: Floats
) -> None:
    """Add the first `count` of `rows`. Taking four at a time saves trips to the weights and the sums."""
    width, fours = X.shape[1], count - count % 4
    scores, labels, weights, gradient = scratch[0][:count], scratch[1], theta[1:], sums[1:]
    for i in range(0, fours, 4):
        a, b, c, d = X[rows[i]], X[rows[i + 1]], X[rows[i + 2]], X[rows[i + 3]]
        za = zb = zc = zd = theta[0]
        for j in range(width):
            w = weights[j]
            za, zb, zc, zd = za + w * a[j], zb + w * b[j], zc + w * c[j], zd + w * d[j]
        scores[i], scores[i + 1], scores[i + 2], scores[i + 3] = za, zb, zc, zd
    for i in range(fours, count):
        a, za = X[rows[i]], theta[0]
        for j in range(width):
            za += weights[j] * a[j]
        scores[i] = za
    for i in range(count):
        labels[i] = y[rows[i]]
    log_loss(scores, labels, sums)
    ahead = max(count, 8)
    for i in range(0, fours, 4):
        fetch(X, y, rows[i + ahead : i + ahead + 4])
        a, b, c, d = X[rows[i]], X[rows[i + 1]], X[rows[i + 2]], X[rows[i + 3]]
        ea, eb, ec, ed = scores[i], scores[i + 1], scores[i + 2], scores[i + 3]
        for j in range(width):
            gradient[j] += ea * a[j] + eb * b[j] + ec * c[j] + ed * d[j]
    for i in range(fours, count):
        fetch(X, y, rows[i + ahead : i + ahead + 1])
        a, ea = X[rows[i]], scores[i]
        for j in range(width):
            gradient[j] += ea * a[j]


@compiled(inline=True)
def fetch(X: Floats, y: Floats, rows: Rows) -> None:
    """Start loading rows that will be needed soon, so that nothing waits for memory."""
    width = X.shape[1]
    for row in rows:
        prefetch(y, row)
        for j in range(0, width + 7, 8):
            prefetch(X, row * width + j)


@compiled()
def add_rows(
    X: Floats, y: Floats, rows: Rows, count: int, theta: Floats, scratch: Floats, sums: Floats
) -> None:
    block = min(32, max(8, 2048 // (X.shape[1] + 1) // 8 * 8))
    done = 0
    while done < count:
        add_by_row(X, y, rows[done:], min(block, count - done), theta, scratch, sums)
        done += block


@compiled()
def sum_segment(
    X: Floats,
    columns: Floats,
    y: Floats,
    rows: Rows,
    first: int,
    last: int,
    theta: Floats,
    scratch: Floats,
    sums: Floats,
) -> None:
    for j in range(len(sums)):
        sums[j] = 0.0
    if len(columns):
        for start in range(first, last, BLOCK):
            add_by_column(columns, y, start, theta, scratch[0][: min(BLOCK, last - start)], sums)
    else:
        add_rows(X, y, rows[first:], last - first, theta, scratch, sums)


@compiled(reorder=True, inline=True)
def average(sums: Floats, count: int, theta: Floats, penalty: float, gradient: Floats) -> tuple[float, float]:
    """Turn the sums over `count` rows into the gradient. Return the cost and the gradient's squared norm."""
    share, size = 1 / count, 0.0
    gradient[0] = sums[0] * share  # the intercept is never penalised
    steepness = gradient[0] ** 2
    weights, totals, slopes = theta[1:], sums[1:], gradient[1:]
    for j in range(len(weights)):
        slopes[j] = totals[j] * share + penalty * weights[j]
        size += weights[j] ** 2
        steepness += slopes[j] ** 2
    return sums[-1] * share + penalty / 2 * size, steepness


# ---- One update


@compiled(inline=True)
def shuffle(order: Rows, seed: int, epoch: int) -> None:
    """Fill `order` with the rows in an order that depends only on the seed and the epoch (Fisher-Yates)."""
    counter = scramble(scramble(np.uint64(seed)) + np.uint64(epoch))
    for i in range(len(order)):
        counter += np.uint64(0x9E3779B97F4A7C15)
        j = (scramble(counter) >> np.uint64(32)) * np.uint64(i + 1) >> np.uint64(32)
        order[i] = order[j]
        order[j] = i


@compiled(inline=True)
def scramble(bits: np.uint64) -> np.uint64:
    """Random-looking bits from a counter (SplitMix64)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled(inline=True)
def scheduled_rate(plan: Record, updates: int) -> float:
    rate: float = plan.rate
    if plan.schedule == CONSTANT:
        return rate
    age: float = updates / plan.half_life
    if plan.schedule == INVERSE_TIME:
        return rate / (1 + age)
    if plan.schedule == EXPONENTIAL:
        return rate * exp_minus(age * math.log(2))
    return rate * math.cos(math.pi / 4 * age) ** 2 if age < 2 else 0.0


@compiled(inline=True)
def update(
    plan: Record, state: Record, theta: Floats, gradient: Floats, velocity: Floats, squares: Floats
) -> None:
    """Move theta one step downhill. The optimisers differ only in the direction that they take."""
    rate = scheduled_rate(plan, state.updates)
    optimizer, beta, rho, epsilon = plan.optimizer, plan.momentum, plan.square_decay, plan.epsilon
    if optimizer == GD:
        for j in range(len(theta)):
            theta[j] -= rate * gradient[j]
    elif optimizer <= NESTEROV:
        for j in range(len(theta)):
            velocity[j] = beta * velocity[j] + gradient[j]
            theta[j] -= rate * (gradient[j] + beta * velocity[j] if optimizer == NESTEROV else velocity[j])
    elif optimizer <= RMSPROP:
        old, new = (1.0, 1.0) if optimizer == ADAGRAD else (rho, 1 - rho)
        for j in range(len(theta)):
            squares[j] = old * squares[j] + new * gradient[j] ** 2
            theta[j] -= rate * gradient[j] / (math.sqrt(squares[j]) + epsilon)
    else:
        # Both averages start at zero; Adam divides by the weight that they have gathered since.
        state.momentum_weight = beta * state.momentum_weight + (1 - beta)
        state.square_weight = rho * state.square_weight + (1 - rho)
        rate, boost = rate / state.momentum_weight, 1 / state.square_weight
        for j in range(len(theta)):
            velocity[j] = beta * velocity[j] + (1 - beta) * gradient[j]
            squares[j] = rho * squares[j] + (1 - rho) * gradient[j] ** 2
            theta[j] -= rate * velocity[j] / (math.sqrt(squares[j] * boost) + epsilon)
    state.updates += 1


@compiled(inline=True)
def rule_fires(plan: Record, state: Record, cost: float, gradient_norm: float) -> bool:
    """Judge the stop rule once. It fires when it has held `patience` times in a row."""
    value = abs(cost - state.judged_cost) if plan.stop == ON_COST else gradient_norm
    state.judged_cost = cost
    state.streak = state.streak + 1 if plan.stop != ON_ITERATIONS and value < plan.threshold else 0
    return bool(state.streak >= plan.patience)


# ---- The loop


@compiled(inline=True)
def copy(source: Floats, target: Floats) -> None:
    for j in range(len(source)):
        target[j] = source[j]


@compiled(inline=True)
def write_log(state: Record, log: Floats, cost: float, gradient_norm: float) -> None:
    log[0, state.logged], log[1, state.logged], log[2, state.logged] = state.updates, cost, gradient_norm
    state.logged += 1


@compiled()
def descend(
    X: Floats, columns: Floats, y: Floats, rows: Rows, order: Rows,
    plan: Record, state: Record, vectors: Floats, sums: Floats, scratch: Floats, log: Floats, path: Floats,
    summed: bool, pause_at: int,
) -> int:  # fmt: skip
    """Train until update `pause_at` or the end of the run. Call it again to go on.

    Batch, stochastic and mini-batch descent are this one loop, with a batch size of n, 1 or k.
    """
    n = len(y)
    theta, gradient, velocity, squares, measured_theta = (
        vectors[0],
        vectors[1],
        vectors[2],
        vectors[3],
        vectors[4],
    )
    while state.updates < pause_at:
        # 1. Measure the cost and gradient on all rows: between epochs, and wherever else it is cheap.
        between_epochs = state.position == 0
        measured = between_epochs or state.updates < plan.exact_until
        cost = gradient_norm = 0.0
        if measured:
            if not plan.threaded:
                sum_segment(X, columns, y, rows, np.int64(0), n, theta, scratch, sums)
            elif not summed:
                return NEEDS_SUMS  # a large table: the driver shares this sum among the cores
            summed = False
            cost, steepness = average(sums, n, theta, plan.penalty, gradient)
            gradient_norm = math.sqrt(steepness)
            if not math.isfinite(cost + gradient_norm):
                return OVERFLOW
            write_log(state, log, cost, gradient_norm)
            copy(theta, measured_theta)
            state.measured_at = state.updates

        # 2. Keep the path: every step at first, then 64 marks each time the run's length doubles.
        if state.updates == state.next_mark:
            path[state.marks, 0] = state.updates
            copy(theta, path[state.marks][1:])
            state.marks += 1
            state.next_mark += 1 << max(0, (state.marks - 1) // 64 - 1)
            if measured or state.recent_rows >= 200:
                if not measured:
                    write_log(state, log, state.recent_cost / state.recent_rows, math.nan)
                state.recent_cost, state.recent_rows = 0.0, 0

        # 3. Stop?
        if between_epochs and not plan.textbook and rule_fires(plan, state, cost, gradient_norm):
            return RULE_FIRED
        if state.updates == plan.last_update:
            return LAST_UPDATE

        # 4. The gradient of the next batch. For a full batch, step 1 has just found it.
        if plan.batch_size < n:
            if between_epochs:
                shuffle(order, plan.seed, state.epoch)
                state.epoch += 1
            count = min(plan.batch_size, n - state.position)
            for j in range(len(sums)):
                sums[j] = 0.0
            add_rows(X, y, order[state.position :], count, theta, scratch, sums)
            batch_cost, steepness = average(sums, count, theta, plan.penalty, gradient)
            if not math.isfinite(batch_cost):
                return OVERFLOW
            if plan.textbook and rule_fires(plan, state, cost, math.sqrt(steepness)):
                return RULE_FIRED
            state.recent_cost += batch_cost * count
            state.recent_rows += count
            state.position = state.position + count if state.position + count < n else 0

        # 5. Step.
        update(plan, state, theta, gradient, velocity, squares)
    return PAUSED
