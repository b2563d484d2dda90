"""What the user does inside the script, as changes to a tab. A preview and its commit apply the same ones."""

import math
from typing import Any

import numpy as np

from logreg_core.analysis.geometry.slices import drawn_rows
from logreg_core.errors import InputError
from pages.parts.state.tab import DECLARED, Tab
from pages.parts.state.train_view import TrainView

Gesture = dict[str, Any]  # from the browser, so nothing is assumed about it


def applied(tab: Tab, gesture: Gesture) -> Tab:
    match gesture:
        case {"set": str(name), "to": str(typed)} if name in DECLARED:
            declared = DECLARED[name]
            return tab.changed(**{name: declared.clean(typed) if typed.strip() else declared.default})
        case {"hide": str(key)}:
            view = tab.view(TrainView)
            kept, beside = ([it for it in listed if it != key] for listed in (view.kept, view.beside))
            return tab.with_view(TrainView, kept=kept, beside=beside).without_run(key)
        case {"chart": str(chart), "point": int(point), "x": float(x) | int(x), "y": float(y) | int(y)}:
            if max(abs(x), abs(y)) < 1e300:
                return _start_moved(tab, x, y) if chart == "third" else _point_edited(tab, point, x, y)
    raise InputError("The page asked for something that the lab does not know; reload it.")


def _start_moved(tab: Tab, x: float, y: float) -> Tab:
    """Only the two parameters on the chart change."""
    data = tab.dataset()
    zeros = (0.0,) * data.outputs * (len(data.terms) + 1)
    start = list(tab.settings.start if len(tab.settings.start or ()) == len(zeros) else zeros)  # type: ignore[arg-type]
    for place, value in zip(tab.view(TrainView).pair_for(data), (x, y), strict=True):
        start[place] = float(f"{value:.4g}")
    return tab.changed(start=start)


def _point_edited(tab: Tab, point: int, x: float, y: float) -> Tab:
    tool, values = tab.view(TrainView).tool, drawn_rows(tab.dataset()).values
    # No more digits than a pixel is worth.
    digits = [3 - math.floor(math.log10(float(np.ptp(it)) or 1)) for it in values.values()]
    where = " ".join(repr(round(float(it), places)) for it, places in zip((x, y), digits, strict=False))
    action, _, number = tool.partition(" ")
    edit = {"add": f"add {where} {number}", "move": f"move {point} {where}"}.get(action, f"{action} {point}")
    return tab.with_edit(edit)
