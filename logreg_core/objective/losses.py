"""The log loss of a row and its error p - y, from its score.

A loss takes a block of rows at a time, with one line of `scores` for each score that a row has. It returns
their summed loss, and replaces each score by its error: the loss's derivative by that score.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

from logreg_core.arrays import Floats
from logreg_core.fast.elementary import exp_minus, log_one_plus
from logreg_core.fast.machine import compiled, vectorised


@compiled(inline=True)
def row_loss(score: float, y: float) -> tuple[float, float, float]:
    """A row's log loss is straight + log(1 + tail), which cannot overflow. Also returns its error, p - y."""
    sign = 1 - 2 * y
    wrong = sign * score  # the score in favour of the wrong class
    tail = exp_minus(abs(score))
    return 0.0 if wrong < 0 else wrong, tail, (sign * tail if wrong < 0 else sign) / (1 + tail)


@dataclass(frozen=True)
class LogLoss:
    """Two classes: p = sigmoid(score), and the loss is -log of the probability given to the row's class."""

    outputs: ClassVar[int] = 1
    weighted: ClassVar[bool] = False

    @vectorised
    def of_block(self, scores: Floats, y: Floats, weights: Floats) -> float:
        straights, product, series = 0.0, 1.0, 0.0
        for i in range(len(y)):
            straight, tail, scores[0, i] = row_loss(scores[0, i], y[i])
            straights += straight
            product *= 1 + tail  # so that one log serves the whole block
            series += tail * (
                1 - 0.5 * tail
            )  # the same logs, for when they are too small to show in a product
        return straights + (series if series < 1e-5 else math.log(product))

    def of_row(self, scores: Floats, y: Floats, weights: Floats) -> float:
        straight, tail, scores[0, 0] = row_loss(scores[0, 0], y[0])
        return straight + math.log(1 + tail)


@dataclass(frozen=True)
class WeightedLogLoss:
    outputs: ClassVar[int] = 1
    weighted: ClassVar[bool] = True

    @vectorised
    def of_block(self, scores: Floats, y: Floats, weights: Floats) -> float:
        total = 0.0
        for i in range(len(y)):
            straight, tail, error = row_loss(scores[0, i], y[i])
            scores[0, i] = weights[i] * error
            total += weights[i] * (straight + log_one_plus(tail))
        return total

    of_row = of_block


@dataclass(frozen=True)
class SoftmaxLoss:
    """Three or more classes: each has a score, and a probability in proportion to exp(score)."""

    outputs: int
    weighted: ClassVar[bool] = True
    spare_lines: ClassVar[int] = 3  # of `scores`, to work in

    @vectorised
    def of_block(self, scores: Floats, y: Floats, weights: Floats) -> float:
        classes, rows = self.outputs, len(y)
        top, own, others = scores[classes], scores[classes + 1], scores[classes + 2]
        for i in range(rows):
            top[i], own[i], others[i] = -math.inf, 0.0, 0.0
        for k in range(classes):
            line = scores[k]
            for i in range(rows):
                score, best, so_far = line[i], top[i], own[i]
                top[i], own[i] = best if best > score else score, score if y[i] == k else so_far

        # Measured from a row's top score, no exp can overflow.
        for k in range(classes):
            line = scores[k]
            for i in range(rows):
                line[i] = exp_minus(top[i] - line[i])
        total = 0.0
        for i in range(rows):
            total += weights[i] * (top[i] - own[i])
        for k in range(classes):
            line = scores[k]
            for i in range(rows):
                odds, so_far = line[i], own[i]
                own[i] = odds if y[i] == k else so_far
                others[i] += 0.0 if y[i] == k else odds
        for i in range(rows):
            total += weights[i] * log_one_plus(others[i] if own[i] == 1 else own[i] + others[i] - 1)
        for i in range(rows):
            top[i] = weights[i] / (own[i] + others[i])

        for k in range(classes):
            line = scores[k]
            for i in range(rows):
                odds, rest = line[i], others[i]
                line[i] = top[i] * (-rest if y[i] == k else odds)  # p - 1 for the row's own class
        return total

    of_row = of_block


Loss = LogLoss | WeightedLogLoss | SoftmaxLoss


def loss_for(classes: int, weighted: bool) -> Loss:
    if classes > 2:
        return SoftmaxLoss(classes)
    return WeightedLogLoss() if weighted else LogLoss()
