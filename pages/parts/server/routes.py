"""The pages, in the order of their links."""

from pathlib import Path

from logreg_core.locations import ROOT

PAGES = ("train", "compare", "sweep", "model", "data", "learn")


def script_of(page: str) -> Path:
    return ROOT / "pages" / f"{page}.py"
