"""exp and log without branches or calls, so that they can be worked out for many rows at once."""

import numpy as np

from logreg_core.fast.machine import compiled


@compiled(inline=True)
def exp_minus(x: float) -> float:
    """exp(-x) for x >= 0."""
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
def log_one_plus(x: float) -> float:
    """log(1 + x) for 0 <= x < 1000."""
    # 1 + x = 2^k * m with m near 1, and log(m) = 2 atanh(r) with r = (m - 1) / (m + 1).
    exponent = np.float64((1 + x) * 1.4142135623730951).view(np.int64) >> 52
    power = np.int64(exponent << 52).view(np.float64)
    r = (x + (1 - power)) / (x + (1 + power))
    s = r * r
    f = s * s
    low = (1 + s * (1 / 3)) + f * (1 / 5 + s * (1 / 7))
    high = (1 / 9 + s * (1 / 11)) + f * ((1 / 13 + s * (1 / 15)) + f * (1 / 17 + s * (1 / 19)))
    return np.int32(exponent - 1023) * 0.6931471805599453 + 2 * r * (low + f * f * high)


@compiled(inline=True)
def decayed(factor: float, t: float) -> float:
    """factor**t, for 0 <= factor < 1 and t > 0. The library's power is slow once that nears 0."""
    return exp_minus(-t * np.log(factor))
