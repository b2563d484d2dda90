"""The sweep that a tab describes: its plan, and the result that goes with it."""

import zlib
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from logreg_core.analysis.experiments.naming import DECLARED, label_of
from logreg_core.analysis.experiments.sweep import VARIABLE, Sweep, carry_out, plan_sweep
from logreg_core.analysis.experiments.sweep_values import suggested_values, values_from
from logreg_core.descent.running.settings import Settings
from logreg_core.memo import Recent
from logreg_core.options import option
from logreg_core.store.listing import Entry
from pages.parts.state import address, session
from pages.parts.state.saved import store
from pages.parts.state.tab import Tab

COMMONEST = ("learning_rate", "batch_size", "optimizer")
# A list of typed rules has no one-line form, and one threshold cannot serve several stop policies.
OFFERED = {name: label_of(name) for name in [*COMMONEST, *VARIABLE] if name not in ("rule", "stop")}
PREVIEW_WORK = 4e8  # cells of the table visited: a few tenths of a second
_previews = Recent[Sweep](12)


@dataclass(frozen=True)
class SweepPlan(session.View):
    prefix = "sweep."

    first: str = option("learning_rate", str, "Vary", "", choices=OFFERED)
    first_values: str = option("", str, "Values", 'A list, or a range such as "0.01 to 100 in 9".')
    second: str = option("none", str, "Against", "", choices={"none": "Nothing else"} | OFFERED)
    second_values: str = option("", str, "Its values", 'A list, or a range such as "0.01 to 100 in 9".')
    seeds: int = option(1, int, "Seeds", "Repeat each run with this many shuffles.", at_least=1, at_most=50)
    epochs: int = option(
        500, int, "Epochs", "The budget of each run, unless it stops on iterations. With 0, Train's budget holds.",
        at_least=0, at_most=10**7,
    )  # fmt: skip
    within: float = option(1e-3, float, "Gap", "The gap that work is counted to.", above=0)


@dataclass(frozen=True)
class Saved(session.View):
    sweep: str = option("", str, "Sweep", "The saved sweep that was last run or opened.")
    stamp: str = option("", str, "Stamp", "The `stamp` of the tab that it answers.")


class Result(NamedTuple):
    sweep: Sweep
    entry: Entry | None  # None for a preview
    answers: bool = True  # False if the plan is too costly to preview, and this stands in for it


def stamp(tab: Tab) -> str:
    """Changes whenever anything that the tab's sweep depends on does."""
    inputs = replace(tab, run_id="", jobs=(), views={}).address() | address.of(
        tab.view(SweepPlan), SweepPlan.prefix
    )
    return f"{zlib.crc32(ascii(sorted(inputs.items())).encode()):08x}"


def typed_values(tab: Tab) -> dict[str, str]:
    view = tab.view(SweepPlan)
    typed = {view.first: view.first_values}
    if view.second not in ("none", view.first):
        typed[view.second] = view.second_values
    return {name: it or suggested_values(name, tab.dataset(), tab.settings) for name, it in typed.items()}


def planned(tab: Tab) -> Sweep:
    view, vary = tab.view(SweepPlan), {name: values_from(name, it) for name, it in typed_values(tab).items()}
    settings = tab.settings.but(start=None) if "degree" in vary else tab.settings  # each has its own terms
    return plan_sweep(tab.dataset(), vary, settings, seeds=view.seeds, within=view.within, epochs=view.epochs)


def _key(plan: Sweep) -> tuple[Any, ...]:
    return plan.data.table, plan.data.options, plan.settings, ascii(plan.vary), len(plan.seeds), plan.within


def preview(tab: Tab) -> Sweep | None:
    """The tab's sweep, unsaved; None if it would keep the page waiting."""
    plan = planned(tab)
    if plan.work() > PREVIEW_WORK:
        return None
    return _previews.get(_key(plan), lambda: carry_out(plan))


def saved_entry(tab: Tab) -> Entry | None:
    """The saved sweep that the tab's controls describe."""
    view = tab.view(Saved)
    entry = store().entry(view.sweep) if view.sweep and view.stamp == stamp(tab) else None
    return entry if entry and entry.kind == "sweep" else None


def result(tab: Tab) -> Result:
    if entry := saved_entry(tab):
        return Result(store().sweep(entry.id), entry)
    if previewed := preview(tab):
        return Result(previewed, None)
    for entry in store().entries(1, kind="sweep", data_id=tab.data_id):
        return Result(store().sweep(entry.id), entry, answers=False)
    return Result(preview(Tab.fresh()) or planned(Tab.fresh()), None, answers=False)


def open_saved(sweep_id: str) -> None:
    """Move the tab to a saved sweep's data, settings and plan."""
    swept = store().sweep(sweep_id)
    settings, plan = swept.settings, SweepPlan(within=swept.within, seeds=min(len(swept.seeds), 50), epochs=0)
    epochs, rest = divmod(settings.budget or 0, len(swept.data.y))
    if not rest and 0 < epochs <= 10**7:
        settings, plan = settings.but(budget=Settings().budget), plan.but(epochs=epochs)
    for place, name in zip(("first", "second"), (it for it in swept.vary if it in OFFERED), strict=False):
        typed = ", ".join(map(DECLARED[name].show, swept.vary[name]))
        plan = plan.but(**{place: name, f"{place}_values": typed})
    tab = session.tab().with_settings(swept.data, settings).with_view(SweepPlan, **plan.to_dict())
    session.put(tab.with_view(Saved, sweep=sweep_id, stamp=stamp(tab)))
