"""The runs that a tab compares. They are named in its address, so no other tab can change them."""

from dataclasses import dataclass

from logreg_core.options import option
from pages.parts.state import runs, session
from pages.parts.state.train_view import TrainView

MOST_RUNS = 20


@dataclass(frozen=True)
class Compared(session.View):
    runs: tuple[str, ...] | None = option(None, str, "Runs", "The ticked runs.", many=True)
    within: float = option(1e-3, float, "Gap", "The gap that work is counted to.", above=0)


def ids() -> list[str]:
    """The first visit ticks the runs that this tab has trained or, failing that, the newest few."""
    if session.view(Compared).runs is None:
        own = list(filter(None, map(runs.entry, session.view(TrainView).kept)))
        own = [entry for entry in own if entry.data_id == own[-1].data_id]
        session.pin(Compared, runs=[entry.id for entry in (own if len(own) > 1 else runs.latest_together())])
    return list(dict.fromkeys(session.view(Compared).runs or ()))


def tick(run_ids: list[str]) -> None:
    session.change_view(Compared, runs=run_ids)


def join(run_id: str) -> None:
    """A run that this tab has just trained joins the ticked runs of its data set."""
    ticked, trained = session.view(Compared).runs, runs.entry(run_id)
    if ticked is not None and trained:
        alike = [entry.id for entry in map(runs.entry, ticked) if entry and entry.data_id == trained.data_id]
        tick(list(dict.fromkeys([*alike, run_id]))[-MOST_RUNS:])
