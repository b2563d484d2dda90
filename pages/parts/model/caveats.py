"""Warn that a model's probabilities cannot be relied on, wherever it scores."""

from logreg_core.model import Model
from pages.parts.widgets import text


def show(model: Model) -> None:
    for caveat in model.caveats:
        text.note(caveat, "bad" if model.unstable else "caution", "Not reliable")
