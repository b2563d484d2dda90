"""The words and figures above Train's charts."""

from typing import Any

from logreg_core.analysis.quality.metrics import evaluate
from logreg_core.figures.style import Shown
from pages.live.scene import Scene, Stage
from pages.parts.state import runs
from pages.parts.state.tab import Tab
from pages.parts.widgets import text

LABELS = ("Final cost", "Optimum", "Accuracy", "Updates", "Rate", "Time")
SHOW_EARLY = ("unstable", "noise_floor", "separable")  # verdicts that a part of a run can earn


def note(tone: str, title: str, words: str, action: str = "") -> dict[str, str]:
    return {"tone": text.TONES[tone], "title": title and f"{title}.", "text": words, "action": action}


def verdict_note(tab: Tab, scene: Scene) -> dict[str, str]:
    judged = scene.verdict
    if scene.stage is Stage.COMPILING:
        method = "typed rules" if tab.settings.rule else tab.settings.method.label
        return note(
            "info", "Compiling", f"The lab is compiling {method} for this computer. It does so only once."
        )
    if scene.ended:
        if judged is None:
            return note(
                "info", "Judging", "The lab is solving for the exact optimum, to hold the run against it."
            )
        return note(
            judged.tone, judged.title, judged.explanation, judged.action.label if judged.action else ""
        )

    costly = scene.stage is Stage.COSTLY
    title, action = ("Too costly to preview", "Run it now") if costly else ("Still running", "")
    if scene.front is None:
        return note("info", title, "This table is large, so a run waits for Train." * costly, action)
    updates = f"{scene.front.run.iterations:,} updates"
    rest = f"This is after {updates}{'; the rest is too costly to preview, and waits for Train' * costly}."
    if judged and judged.name in SHOW_EARLY:
        return note(
            judged.tone,
            judged.title + " so far" * (judged.name != "separable"),
            f"{judged.explanation} {rest}",
            action,
        )
    gap = f"The cost is {judged.gap:.3g} above the optimum. " if judged and judged.gap > 0 else ""
    return note(
        "info", title, f"{gap}This is after {updates}{'; the rest waits for Train' * costly}.", action
    )


def figures(shown: Shown | None, ended: bool = True) -> dict[str, str]:
    if shown is None:
        return dict.fromkeys(LABELS, "–")
    run, best, used = shown.run, shown.best, shown.run.resolved
    values = {
        "Final cost" if ended else "Cost so far": text.cost(run.cost),
        "Optimum": "–" if best is None else "none" if best.separable else text.cost(best.cost),
        "Accuracy": text.percent(run.accuracy),
    }
    if len(run.data.y_holdout):
        values["On holdout"] = text.percent(evaluate(run).accuracy)
    rate = "Rate" if used.schedule == "constant" else f"Rate, {used.schedule}"
    values |= {"Updates": f"{run.iterations:,}", rate: "searched" if used.searches else f"{run.rate:.3g}"}
    return values | {"Time": text.duration(run.seconds)}


def summary(tab: Tab, scene: Scene) -> dict[str, Any]:
    state = f"Saved as {runs.number(scene.saved)}" if scene.saved else "Preview: Train saves it"
    return {
        "note": verdict_note(tab, scene),
        "figures": list(figures(scene.front, scene.ended).items()),
        "state": state if scene.ended else "",
    }
