"""Lay a table out for the fastest pass that its shape allows."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from numba.extending import register_jitable

from logreg_core.arrays import Floats, RowNumbers, new_matrix

SEGMENT_WORK, MOST_SEGMENTS = 20_000, 32  # the fewest values that are worth handing to another core


def is_large(X: Floats) -> bool:
    """A single pass takes long enough to repay waking the other cores."""
    return X.size + 8 * len(X) > 1_000_000


def _contiguous(array: Floats) -> Floats:
    if array.flags.c_contiguous and array.dtype == np.float64:
        return array
    copy = new_matrix(len(array), array.size // max(len(array), 1)).reshape(array.shape)
    for first in range(0, array.shape[-1], 4096):  # a piece at a time, to transpose within the cache
        copy[..., first : first + 4096] = array[..., first : first + 4096]
    return copy


class Rows:
    """The rows of an objective. Copies are made when a pass first needs them, and shared by all its runs."""

    def __init__(self, X: Floats, y: Floats, weights: Floats | None) -> None:
        self.X, self.y, self._weights = _contiguous(X), _contiguous(y), weights

    @cached_property
    def shares(self) -> Floats:
        """The weights, scaled to a mean of 1."""
        return np.ones(len(self.y)) if self._weights is None else self._weights / self._weights.mean()

    @cached_property
    def columns(self) -> Floats:
        """X transposed, where that is the faster way through it; else empty."""
        n, width = self.X.shape
        narrow = width <= 12 or (width * 4 <= n and n * width <= (4_000_000 if width <= 32 else 200_000))
        return _contiguous(self.X.T) if narrow else np.empty((0, 0))

    @cached_property
    def lines(self) -> RowNumbers:
        """The order in which to read all the columns, or else all the rows."""
        n, width = self.X.shape
        if self.columns.shape[1]:
            return np.arange(width, dtype=np.uint32)
        # Memory serves four distant streams faster than one, so each segment is read by quarters.
        lines, segments = np.arange(n, dtype=np.uint32), count_segments(n, width)
        for start, end in pairwise(segment_start(k, segments, n) for k in range(segments + 1)):
            part = lines[start : end - (end - start) % 4]
            part[:] = part.reshape(4, -1).T.ravel()
        return lines


@register_jitable  # type: ignore[untyped-decorator]
def count_segments(rows: int, width: int) -> int:
    """Into how many pieces a sum is cut, for the cores to share. It depends on the shape alone."""
    return max(1, min(MOST_SEGMENTS, rows * (width + 8) // SEGMENT_WORK & ~1, rows // 64))


@register_jitable  # type: ignore[untyped-decorator]
def segment_start(segment: int, segments: int, rows: int) -> int:
    return rows if segment == segments else rows * segment // segments & ~31
