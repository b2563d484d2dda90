"""Contours of a grid as plain lines, which a browser draws many times faster than Plotly's own."""

from typing import Any

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from logreg_core.arrays import Floats

NOWHERE = np.full((1, 2), np.nan)
NO_MASK: Any = None


class Tracer:
    def __init__(self, x: Floats, y: Floats, heights: Floats) -> None:
        """Three arrays of one shape, all finite. `contour_generator` would spend longer checking that than tracing."""
        self._finder: Any = SerialContourGenerator(
            x,
            y,
            heights,
            NO_MASK,
            corner_mask=False,
            quad_as_tri=False,
            z_interp=ZInterp.Linear,
            line_type=LineType.ChunkCombinedNan,
            fill_type=FillType.ChunkCombinedOffset,
        )

    def level(self, height: float) -> Floats:
        """The points of the lines at this height, with NaN between one line and the next."""
        points = self._finder.lines(height)[0][0]
        return NOWHERE if points is None else points

    def above(self, height: float) -> Floats:
        """The outlines of all that is higher, likewise."""
        (points,), (offsets,) = self._finder.filled(height, np.inf)
        return NOWHERE if points is None else np.insert(points, offsets[1:-1].astype(int), np.nan, axis=0)


def xy(points: Floats) -> tuple[Floats, Floats]:
    return points[:, 0], points[:, 1]


def joined(lines: list[Floats]) -> Floats:
    return np.vstack([part for points in lines for part in (NOWHERE, points)][1:])
