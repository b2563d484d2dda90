"""The trainer's inner loop. Start reading at `descend`, at the bottom.

    model     p = sigmoid(z), with the score z = theta[0] + theta[1:] . x
    cost      J = mean log loss + l2 / (2n) * |theta[1:]|^2
    gradient  mean of (p - y) * (1, x), plus l2 / n * theta[1:]

Numba compiles these functions; with NUMBA_DISABLE_JIT=1 they run as plain Python, for a debugger.
They share one file because numba's cache misses edits to a function in another.

A `sums` array gathers what a set of rows adds up to: their gradient first, and their log loss last.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logreg_core.descent.machine import compiled, peek, prefetch, raise_to

Floats = NDArray[np.float64]
Rows = NDArray[np.uint32]
Record = Any  # one row of a PLAN or STATE array

# In the order of the tables in settings.py.
GD, MOMENTUM, NESTEROV, ADAGRAD, RMSPROP, ADAM = range(6)
CONSTANT, INVERSE_TIME, EXPONENTIAL, COSINE = range(4)
ON_ITERATIONS, ON_COST, ON_GRADIENT = range(3)
# Why `descend` returned.
PAUSED, RULE_FIRED, LAST_UPDATE, OVERFLOW = range(4)

BLOCK = 128  # rows handled together: few enough to stay in the fastest cache
SEGMENT_WORK, MOST_SEGMENTS = 20_000, 32  # the fewest values that are worth handing to another core
LINE = 16  # numbers that different cores write are kept this far apart, on their own cache lines
ROUND, HELP_WANTED, FIRST, COUNT = range(4)  # the first line of a team's board
# As arguments, plain literals would each make numba compile the function again.
ZERO: Any = np.int64(0)
WHOLE_TABLE: Any = np.int64(-1)


class Table(NamedTuple):
    X: Floats
    y: Floats
    columns: Floats  # X transposed, where that is the faster way through it; else empty
    lines: Rows  # the order in which to read all of X's rows, or of `columns`'


class Team(NamedTuple):
    """What the cores share while they add up rows."""

    theta: Floats
    order: Rows  # this epoch's order of the rows
    board: NDArray[np.int64]  # a line about the round, then for each segment the rounds claimed and finished
    sums: Floats  # one row for each segment
    scratch: Floats  # two rows for each core


def _record(whole: str, real: str) -> np.dtype[Any]:
    return np.dtype([(name, "i8") for name in whole.split()] + [(name, "f8") for name in real.split()])


PLAN = _record(
    "batch_size optimizer schedule stop textbook patience last_update exact_until seed",
    "rate half_life momentum square_decay epsilon penalty threshold",
)
STATE = _record(
    "updates epoch position streak logged marks next_mark measured_at recent_rows",
    "judged_cost recent_loss momentum_weight square_weight",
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
    f = s * s  # Taylor's series, in short independent chains
    low = (r + s * (1 / 2 + r * (1 / 6))) + f * ((1 / 24 + r * (1 / 120)) + s * (1 / 720 + r * (1 / 5040)))
    high = (1 / 40320 + r * (1 / 362880)) + s * (1 / 3628800 + r * (1 / 39916800)) + f * (1 / 479001600)
    power = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
    return 0.0 if x > 700 else power + power * (low + f * f * high)


@compiled(inline=True)
def row_loss(score: float, y: float) -> tuple[float, float, float]:
    """A row's log loss is straight + log(1 + tail), which cannot overflow. Also returns its error, p - y."""
    sign = 1 - 2 * y
    wrong = sign * score  # the score in favour of the wrong class
    tail = exp_minus(abs(score))
    return 0.0 if wrong < 0 else wrong, tail, (sign * tail if wrong < 0 else sign) / (1 + tail)


@compiled(reorder=True, inline=True)
def block_loss(scores: Floats, intercept: float, y: Floats, sums: Floats) -> None:
    """Add up the log loss of a block of rows, and replace each score by its error."""
    straights, product, series, errors = 0.0, 1.0, 0.0, 0.0
    for i in range(len(scores)):
        straight, tail, scores[i] = row_loss(intercept + scores[i], y[i])
        straights += straight
        product *= 1 + tail  # so that one log serves the whole block
        series += tail * (1 - 0.5 * tail)  # the same logs, for when they are too small to show in a product
        errors += scores[i]
    sums[0] += errors
    sums[-1] += straights + (series if series < 1e-5 else math.log(product))


# ---- Matrix products. Taking four lines at a time saves most of the trips to the vector.


@compiled(reorder=True, inline=True)
def dot(a: Floats, vector: Floats) -> float:
    total = 0.0
    for j in range(len(vector)):
        total += a[j] * vector[j]
    return total


@compiled(reorder=True, inline=True)
def add_dots(M: Floats, lines: Rows, first: int, vector: Floats, out: Floats) -> None:
    """out += M[lines, first:] @ vector"""
    fours = len(out) & ~3
    for i in range(0, fours, 4):
        a, b, c, d = (
            M[lines[i]][first:],
            M[lines[i + 1]][first:],
            M[lines[i + 2]][first:],
            M[lines[i + 3]][first:],
        )
        ta = tb = tc = td = 0.0
        for j in range(len(vector)):
            v = vector[j]
            ta, tb, tc, td = ta + a[j] * v, tb + b[j] * v, tc + c[j] * v, td + d[j] * v
        out[i], out[i + 1], out[i + 2], out[i + 3] = (
            out[i] + ta,
            out[i + 1] + tb,
            out[i + 2] + tc,
            out[i + 3] + td,
        )
    for i in range(fours, len(out)):
        out[i] += dot(M[lines[i]][first:], vector)


@compiled(reorder=True, inline=True)
def add_mix(M: Floats, lines: Rows, first: int, weights: Floats, out: Floats) -> None:
    """out += weights @ M[lines, first:]"""
    fours = len(weights) & ~3
    for i in range(0, fours, 4):
        a, b, c, d = (
            M[lines[i]][first:],
            M[lines[i + 1]][first:],
            M[lines[i + 2]][first:],
            M[lines[i + 3]][first:],
        )
        wa, wb, wc, wd = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
        for j in range(len(out)):
            out[j] += wa * a[j] + wb * b[j] + wc * c[j] + wd * d[j]
    for i in range(fours, len(weights)):
        a, wa = M[lines[i]][first:], weights[i]
        for j in range(len(out)):
            out[j] += wa * a[j]


@compiled(inline=True)
def clear(values: Floats) -> Floats:
    for j in range(len(values)):
        values[j] = 0.0
    return values


@compiled(inline=True)
def copy(source: Floats, target: Floats) -> None:
    for j in range(len(source)):
        target[j] = source[j]


# ---- Sums over rows: scores, then errors, then the gradient, a block at a time


@compiled(inline=True)
def fetch(table: Table, rows: Rows) -> None:
    """Start loading shuffled rows that will be needed soon, so that nothing waits for memory."""
    width = table.X.shape[1]
    for row in rows:
        prefetch(table.y, row, 0)
        for j in range(0, width + 7, 8):
            prefetch(table.X, row * width + j, 0)


@compiled()
def sum_rows(
    table: Table, team: Team, first: int, start: int, end: int, scratch: Floats, sums: Floats
) -> None:
    """Sum rows `start` to `end` of the whole table, or of the batch that begins at `team.order[first]`."""
    intercept, weights, gradient = team.theta[0], team.theta[1:], clear(sums)[1:-1]
    if first == WHOLE_TABLE and len(table.columns):
        for done in range(start, end, BLOCK):
            scores = clear(scratch[0][: min(BLOCK, end - done)])
            add_mix(table.columns, table.lines, done, weights, scores)
            block_loss(scores, intercept, table.y[done:], sums)
            add_dots(table.columns, table.lines, done, scores, gradient)
        return
    # The same three steps, with rows and columns swapped.
    rows = table.lines if first == WHOLE_TABLE else team.order[first:]
    size = 64 if first == WHOLE_TABLE and len(weights) > 32 else 32
    for done in range(start, end, size):
        block = rows[done : min(done + size, end)]
        scores, labels = clear(scratch[0][: len(block)]), scratch[1]
        add_dots(table.X, block, ZERO, weights, scores)
        for i in range(len(block)):
            labels[i] = table.y[block[i]]
        if first != WHOLE_TABLE:
            fetch(table, rows[done + size : done + size + len(block)])
        block_loss(scores, intercept, labels, sums)
        add_mix(table.X, block, ZERO, scores, gradient)


# ---- Many rows, on all cores. The segments depend on the shape alone and are added up in a fixed order,
# so neither the number of cores nor who summed which changes a single bit.


@compiled(inline=True)
def count_segments(rows: int, width: int) -> int:
    return max(1, min(MOST_SEGMENTS, rows * (width + 8) // SEGMENT_WORK & ~1, rows // 64))


@compiled(inline=True)
def segment_start(segment: int, segments: int, rows: int) -> int:
    return rows if segment == segments else rows * segment // segments & ~31


@compiled(paste=True)
def take_segments(table: Table, team: Team, core: int, turn: int) -> None:
    """Sum every segment that no other core has claimed in this round, beginning with this core's share."""
    board, segments, backwards = team.board, turn % 64, turn // 64 % 2
    share = segments // len(team.scratch)
    for k in range(segments):
        # Every other round runs backwards, to begin with the rows that are still in the cache.
        segment = (core * share + (share - 1 - k if backwards and k < share else k)) % segments
        place = (segment + 1) * LINE
        if peek(board, place, 0) < turn and raise_to(board, place, turn) < turn:
            start = segment_start(segment, segments, board[COUNT])
            end = segment_start(segment + 1, segments, board[COUNT])
            sums = team.sums[segment][: len(team.theta) + 1]
            sum_rows(table, team, board[FIRST], start, end, team.scratch[core], sums)
            raise_to(board, place + 1, turn)


@compiled()
def help_out(table: Table, team: Team, core: int) -> None:
    """What the other cores run: join each round, until sent home or left idle for a moment."""
    turn, idle = 0, 0
    while idle < 2_000_000 and peek(team.board, HELP_WANTED, 0):
        idle += 1
        if peek(team.board, ROUND, 0) > turn:
            turn, idle = peek(team.board, ROUND, 0), 0
            take_segments(table, team, core, turn)


@compiled(paste=True)
def sum_together(table: Table, team: Team, first: int, count: int, sums: Floats) -> None:
    board, segments = team.board, count_segments(count, table.X.shape[1])
    if segments == 1:
        sum_rows(table, team, first, ZERO, count, team.scratch[0], sums)
        return
    board[FIRST], board[COUNT] = first, count
    turn = (board[ROUND] // 64 + 1) * 64 + segments  # one number, so that a late helper cannot mix two rounds
    raise_to(board, ROUND, turn)
    take_segments(table, team, ZERO, turn)
    clear(sums)
    for segment in range(segments):
        while peek(board, (segment + 1) * LINE + 1, 0) < turn:
            pass
        for j in range(len(sums)):
            sums[j] += team.sums[segment, j]


# ---- From sums to the cost and the gradient


@compiled(inline=True)
def penalty_of(theta: Floats, penalty: float) -> float:
    return penalty / 2 * dot(theta[1:], theta[1:]) if penalty else 0.0  # the intercept is never penalised


@compiled(inline=True)
def set_gradient(
    first: float, rest: Floats, scale: float, theta: Floats, penalty: float, gradient: Floats
) -> None:
    """gradient = scale * (first, rest), plus the penalty's pull on the weights."""
    gradient[0] = scale * first
    weights, slopes = theta[1:], gradient[1:]
    for j in range(len(weights)):
        slopes[j] = scale * rest[j] + penalty * weights[j]


@compiled(paste=True)
def measure(table: Table, team: Team, penalty: float, sums: Floats, gradient: Floats) -> float:
    """Return J on all rows, and set its gradient."""
    n = len(table.y)
    sum_together(table, team, WHOLE_TABLE, n, sums)
    set_gradient(sums[0], sums[1:], 1 / n, team.theta, penalty, gradient)
    return float(sums[-1] / n + penalty_of(team.theta, penalty))


@compiled(paste=True)
def measure_batch(
    table: Table, team: Team, first: int, count: int, penalty: float, sums: Floats, gradient: Floats
) -> float:
    """Return the summed log loss of `count` rows from `team.order[first]` on, and set their gradient."""
    theta = team.theta
    if count > 1:
        sum_together(table, team, first, count, sums)
        set_gradient(sums[0], sums[1:], 1 / count, theta, penalty, gradient)
        return float(sums[-1])
    # One row has nothing to add up: its gradient is its error times (1, x).
    fetch(table, team.order[first + 12 : first + 13])
    x, y = table.X[team.order[first]], table.y[team.order[first]]
    straight, tail, error = row_loss(theta[0] + dot(x, theta[1:]), y)
    set_gradient(1.0, x, error, theta, penalty, gradient)
    return straight + math.log(1 + tail)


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


@compiled(paste=True)
def update(
    plan: Record, state: Record, theta: Floats, gradient: Floats, velocity: Floats, squares: Floats
) -> None:
    """Move theta one step downhill."""
    rate = scheduled_rate(plan, state.updates)
    if plan.optimizer == ADAM:
        # Both of Adam's averages start at zero; it divides by the weight that they have gathered since.
        state.momentum_weight = plan.momentum * state.momentum_weight + (1 - plan.momentum)
        state.square_weight = plan.square_decay * state.square_weight + (1 - plan.square_decay)
    # Split as the scores and the gradient are, or the processor stalls on reading back what it just wrote.
    step(plan, state, rate, theta[:1], gradient, velocity, squares)
    step(plan, state, rate, theta[1:], gradient[1:], velocity[1:], squares[1:])
    state.updates += 1


@compiled(inline=True)
def step(plan: Record, state: Record, rate: float, theta: Floats, g: Floats, v: Floats, s: Floats) -> None:
    """The optimisers differ only in their direction. v is a velocity, and s a memory of squared gradients."""
    optimizer, beta, rho, epsilon = plan.optimizer, plan.momentum, plan.square_decay, plan.epsilon
    if optimizer == GD:
        for j in range(len(theta)):
            theta[j] -= rate * g[j]
    elif optimizer <= NESTEROV:
        for j in range(len(theta)):
            v[j] = beta * v[j] + g[j]
            theta[j] -= rate * (g[j] + beta * v[j] if optimizer == NESTEROV else v[j])
    elif optimizer <= RMSPROP:
        old, new = (1.0, 1.0) if optimizer == ADAGRAD else (rho, 1 - rho)
        for j in range(len(theta)):
            s[j] = old * s[j] + new * g[j] * g[j]
            theta[j] -= rate * g[j] / (math.sqrt(s[j]) + epsilon)
    else:
        v_boost, s_boost = 1 / state.momentum_weight, 1 / state.square_weight
        for j in range(len(theta)):
            v[j] = beta * v[j] + (1 - beta) * g[j]
            s[j] = rho * s[j] + (1 - rho) * g[j] * g[j]
            theta[j] -= rate * v_boost * v[j] / (math.sqrt(s_boost * s[j]) + epsilon)


@compiled(inline=True)
def rule_fires(plan: Record, state: Record, cost: float, gradient_norm: float) -> bool:
    """Judge the stop rule once. It fires when it has held `patience` times in a row."""
    value = abs(cost - state.judged_cost) if plan.stop == ON_COST else gradient_norm
    state.judged_cost = cost
    state.streak = state.streak + 1 if plan.stop != ON_ITERATIONS and value < plan.threshold else 0
    return bool(state.streak >= plan.patience)


# ---- The loop


@compiled(inline=True)
def write_log(state: Record, log: Floats, cost: float, gradient_norm: float) -> None:
    log[0, state.logged], log[1, state.logged], log[2, state.logged] = state.updates, cost, gradient_norm
    state.logged += 1


@compiled()
def descend(
    table: Table, team: Team, plan: Record, state: Record, vectors: Floats, sums: Floats,
    log: Floats, path: Floats, pause_at: int,
) -> int:  # fmt: skip
    """Train until update `pause_at` or the end of the run. Call it again to go on.

    Batch, stochastic and mini-batch descent are this one loop, with a batch size of n, 1 or k.
    """
    n, theta = len(table.y), team.theta
    gradient, velocity, squares, measured_theta = vectors[0], vectors[1], vectors[2], vectors[3]
    while state.updates < pause_at:
        # 1. Measure the cost and gradient on all rows: between epochs, and wherever else it is cheap.
        between_epochs = state.position == 0
        measured = between_epochs or state.updates < plan.exact_until
        cost = gradient_norm = 0.0
        if measured:
            cost = measure(table, team, plan.penalty, sums, gradient)
            gradient_norm = math.sqrt(dot(gradient, gradient))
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
                estimate = state.recent_loss / max(state.recent_rows, 1) + penalty_of(theta, plan.penalty)
                if not measured and math.isfinite(estimate):
                    write_log(state, log, estimate, math.nan)
                state.recent_loss, state.recent_rows = 0.0, 0

        # 3. Stop?
        if between_epochs and not plan.textbook and rule_fires(plan, state, cost, gradient_norm):
            return RULE_FIRED
        if state.updates == plan.last_update:
            return LAST_UPDATE

        # 4. The gradient of the next batch. For a full batch, step 1 has just found it.
        if plan.batch_size < n:
            if between_epochs:
                shuffle(team.order, plan.seed, state.epoch)
                state.epoch += 1
            count = min(plan.batch_size, n - state.position)
            loss = measure_batch(table, team, state.position, count, plan.penalty, sums, gradient)
            if not math.isfinite(loss):
                return OVERFLOW
            if plan.textbook and rule_fires(plan, state, cost, math.sqrt(dot(gradient, gradient))):
                return RULE_FIRED
            state.recent_loss += loss
            state.recent_rows += count
            state.position = state.position + count if state.position + count < n else 0

        # 5. Step.
        update(plan, state, theta, gradient, velocity, squares)
    return PAUSED
