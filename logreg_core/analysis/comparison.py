"""Set runs side by side: what differs between them, and whether they can be ranked at all."""

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from logreg_core.analysis.fingerprint import fingerprint
from logreg_core.analysis.metrics import evaluate
from logreg_core.analysis.optimum import optimum
from logreg_core.analysis.verdict import verdict
from logreg_core.data.options import DataOptions
from logreg_core.descent.run import Run
from logreg_core.descent.settings import OPTIMIZERS, Settings
from logreg_core.memo import per_object

if TYPE_CHECKING:
    import pandas as pd

DECLARED = {**Settings.options(), **DataOptions.options()}
# How a setting reads inside a run's name, where its label and value would be clumsy.
PHRASES = {
    "data": "{}",
    "batch_size": "batch {}",
    "learning_rate": "rate {}",
    "l2": "L2 {}",
    "stop": "stop on {}",
    "schedule": "{} schedule",
    "check": "check each {}",
    "start": "start {}",
}
WORDS = {
    ("batch_size", "full"): "full batch",
    ("scale", "none"): "raw",
    ("scale", "standard"): "standardised",
    **{("optimizer", name): rule.label for name, rule in OPTIMIZERS.items()},
}


def label_of(name: str) -> str:
    return DECLARED[name].label if name in DECLARED else "Data"


def in_a_sentence(name: str) -> str:
    return label_of(name).lower().replace("l2", "L2")


def value_label(name: str, value: str) -> str:
    """A typed value as its control shows it: "Plain descent" for "gd"."""
    return ((name in DECLARED and DECLARED[name].choices) or {}).get(value, value)


@per_object
def shown_settings(run: Run) -> dict[str, str]:
    """Every setting that had an effect on the run, as a person would type it."""
    values = run.settings.in_force() | run.data.options.in_use()
    del values["exclude"], values["numeric"]  # they follow from the features and the categories
    return {"data": run.data.table.name} | {
        name: DECLARED[name].show(value) for name, value in values.items()
    }


def _shown_together(runs: Sequence[Run]) -> list[dict[str, str]]:
    """As `shown_settings`, but different tables with one file name are told apart, and equal ones are not."""
    labels: dict[str, str] = {}
    for table in (run.data.table for run in runs):
        taken = table.name in labels.values()
        labels.setdefault(fingerprint(table), f"{table.name} ({len(labels) + 1})" if taken else table.name)
    return [shown_settings(run) | {"data": labels[fingerprint(run.data.table)]} for run in runs]


def differing(runs: Sequence[Run]) -> list[str]:
    """The settings whose values differ. One that applies to a single run, or follows from the data, does not."""
    shown = _shown_together(runs)
    names = [name for name in ["data", *DECLARED] if len({it[name] for it in shown if name in it}) > 1]
    from_the_data = ("target", "positive", "features", "categorical") if "data" in names else ()
    return [name for name in names if name not in from_the_data]


def phrase(name: str, value: str) -> str:
    value = value if len(value) <= 32 else value[:31] + "…"
    return WORDS.get((name, value)) or PHRASES.get(name, in_a_sentence(name) + " {}").format(value)


def _name(run: Run, shown: dict[str, str], keys: Collection[str]) -> str:
    phrases = {key: phrase(key, value) for key, value in shown.items() if key in keys and key != "threshold"}
    if "stop" in keys or "threshold" in keys:
        stop, limit = run.settings.stop, run.settings.limit
        phrases["stop"] = (
            f"{limit:,.0f} updates" if stop == "iterations" else f"{stop} < {shown['threshold']}"
        )
    return ", ".join([*phrases.values(), *["stopped by hand"] * (run.stop_reason == "cancelled")])


def _unusual(run: Run) -> set[str]:
    """The settings that are not at their defaults, and the two that are always worth naming."""
    shaped = run.data.options.changed().keys() & {"scale", "degree", "holdout", "split_seed"}
    return {"data", "batch_size", *run.settings.changed(), *shaped}


def describe(run: Run) -> str:
    """A name for a run on its own."""
    return _name(run, shown_settings(run), _unusual(run) - {"data"})


def names(runs: Sequence[Run]) -> list[str]:
    """A name for each run, made from what differs: "batch 16, rate 0.01". Long names leave out defaults."""
    keys, found = set(differing(runs)), []
    for run, shown in zip(runs, _shown_together(runs), strict=True):
        telling = keys if len(keys) <= 2 else keys & {*_unusual(run), "target", "positive", "features"}
        found.append(_name(run, shown, telling) or describe(run))
    return found


def distinct_names(runs: Sequence[Run]) -> list[str]:
    found = names(runs)
    return [
        f"{name} ({found[: i + 1].count(name)})" if found.count(name) > 1 else name
        for i, name in enumerate(found)
    ]


def why_unlike(runs: Sequence[Run]) -> str | None:
    """Why these runs' costs cannot be ranked, or None if they all minimise the same J."""
    differences = set(differing(runs))
    if "data" in differences:
        cause = "were trained on different data"
    elif differences & {"target", "positive"}:
        cause = "predict different things"
    elif differences & {"holdout", "split_seed"}:
        cause = "were trained on different rows"
    elif differences & {"features", "categorical", "degree"}:
        cause = "use different terms"
    elif "l2" in differences:
        cause = "have different penalties"
    elif "scale" in differences and runs[0].settings.l2:
        cause = "penalise differently scaled coefficients"
    else:
        return None
    return f"These runs {cause}, so their costs cannot be ranked. Each gap is to the run's own optimum."


def updates_to_reach(run: Run, gap: float) -> float:
    """The first recorded update from which the cost stays within `gap` of the optimum; NaN if it never does."""
    history, best = run.history, optimum(run.data, run.settings.l2)
    outside = np.flatnonzero((history.costs > best.cost + gap) & history.exact)
    if best.separable or run.cost > best.cost + gap:
        return math.nan
    first = outside[-1] + 1 if len(outside) else 0
    return float(history.updates[first:][history.exact[first:]][0])


def outcome(run: Run, within: float) -> dict[str, Any]:
    """The figures of one run that comparisons and sweeps show."""
    judged, reached = verdict(run), updates_to_reach(run, within)
    epochs = math.nan if math.isnan(reached) else float(run.rows_visited(reached)) / len(run.data.y)
    figures = {"cost": run.cost, "gap": judged.gap, "accuracy": run.accuracy}
    if len(run.data.y_holdout):
        held = evaluate(run)
        figures |= {"holdout_cost": held.log_loss, "holdout_accuracy": held.confusion().accuracy}
    return figures | {
        "verdict": judged.name,
        "updates": run.iterations,
        "rows_visited": int(run.rows_visited(run.iterations)),
        "seconds": run.seconds,
        "updates_to_gap": reached,
        "epochs_to_gap": epochs,
        "stop_reason": run.stop_reason,
    }


def compare(runs: Sequence[Run], within: float = 1e-3, labels: Sequence[str] | None = None) -> "pd.DataFrame":
    """A row for each run: the settings that differ, then the results and the work to come `within` J*."""
    import pandas as pd

    keys = differing(runs)
    return pd.DataFrame(
        {"run": label} | {key: shown.get(key, "") for key in keys} | outcome(run, within)
        for run, shown, label in zip(runs, _shown_together(runs), labels or distinct_names(runs), strict=True)
    )
