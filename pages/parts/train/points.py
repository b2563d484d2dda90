"""The points of a tab that can be edited, and the tools for that."""

from dataclasses import replace

from logreg_core.data.dataset import Dataset
from logreg_core.data.editing import EditedPoints, edited_points, is_editable
from pages.parts.state import datasets
from pages.parts.state.tab import Tab
from pages.parts.state.train_view import TrainView


def unedited(tab: Tab) -> Dataset:
    return replace(tab, edits=(), options=datasets.columns_of(tab.options)).dataset()


def of(tab: Tab) -> EditedPoints:
    return edited_points(unedited(tab), tab.edits)


def adding_tools(tab: Tab) -> dict[str, str]:
    """With the class that each adds to. A class stays on offer when its last point has been removed."""
    labels = of(tab).label_of
    return {f"add {labels[number]}": name for number, name in enumerate(unedited(tab).classes)}


def tool(tab: Tab, data: Dataset) -> str:
    """The tool in hand; empty unless the points are being edited."""
    chosen = tab.view(TrainView).tool
    if not (chosen and is_editable(data)):
        return ""
    adding = list(adding_tools(tab))
    by_number = {f"add {number}": name for number, name in enumerate(adding)}  # as stored links have them
    return chosen if chosen in ("relabel", "remove", *adding) else by_number.get(chosen, "move")
