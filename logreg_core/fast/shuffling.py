"""Each epoch's order of the rows. NumPy's shuffle is several times slower, and may change between versions."""

import numpy as np

from logreg_core.arrays import RowNumbers
from logreg_core.fast.machine import compiled


@compiled(inline=True)
def shuffle(order: RowNumbers, seed: int, epoch: int) -> None:
    """Fill `order` with the rows in an order that depends only on the seed and the epoch (Fisher-Yates)."""
    stream = scramble(scramble(np.uint64(seed)) + np.uint64(epoch))
    for i in range(len(order)):
        j = random_below(i + 1, stream, i)
        order[i] = order[j]
        order[j] = i


@compiled(inline=True)
def draw_with_replacement(order: RowNumbers, seed: int, epoch: int) -> None:
    stream = scramble(scramble(np.uint64(seed)) + np.uint64(epoch))
    for i in range(len(order)):
        order[i] = random_below(len(order), stream, i)


@compiled(inline=True)
def random_below(limit: int, stream: np.uint64, draw: int) -> np.uint64:
    bits = scramble(stream + np.uint64(draw + 1) * np.uint64(0x9E3779B97F4A7C15))
    return (bits >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32)


@compiled(inline=True)
def scramble(bits: np.uint64) -> np.uint64:
    """Random-looking bits from a counter (SplitMix64)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
