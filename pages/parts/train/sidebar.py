"""Train's controls: the few that everyone needs, then the rest, folded away."""

import streamlit as st

from logreg_core.analysis.experiments.naming import phrase
from logreg_core.descent.rates import SCHEDULES
from logreg_core.descent.rules import OPTIMIZERS
from logreg_core.descent.running.settings import Settings
from pages.live import sliders
from pages.live.mount import mount
from pages.parts.state import session
from pages.parts.state.tab import DECLARED, Tab
from pages.parts.train import rule_editor
from pages.parts.widgets import controls, text
from pages.parts.work import training

HYPERPARAMETERS = dict.fromkeys(
    it.name for rule in OPTIMIZERS.values() for it in rule.hyperparameters().values()
)
FOLDED = {
    "Schedule and row order": ("schedule", "half_life", "order", "seed", *HYPERPARAMETERS),
    "Scaling, L1 and holdout": ("scale", "l1", "class_weight", "holdout", "split_seed"),
    "Start and budget": ("start", "budget", "check", "patience"),
}


def slider(name: str) -> None:
    mount("slider", name, {"label": DECLARED[name].label, "help": DECLARED[name].help})


def _fold(title: str, names: list[str], tab: Tab) -> None:
    fold = st.expander(title, key=f"fold.{title}", on_change="rerun")
    if not fold.open:  # drawn only while open, which keeps every other click quick
        changed = {name: tab.value(name) for name in names if tab.value(name) != DECLARED[name].default}
        text.say(", ".join(phrase(name, DECLARED[name].show(it)) for name, it in changed.items()), quiet=True)
        return
    with fold:
        for name in names:
            if name in sliders.FOLDED:
                slider(name)
            else:
                controls.setting(name)
            if name == "schedule" and tab.settings.schedule:
                st.latex(rf"\footnotesize {SCHEDULES[tab.settings.schedule].equation}")


def _choose_optimiser(name: str) -> None:
    """A rule that was typed over another optimiser would hide this one."""
    session.change(optimizer=name, rule=None)


def show() -> None:
    tab = session.tab()
    st.button("Train", type="primary", width="stretch", on_click=session.later, args=[training.start])
    controls.control(DECLARED["optimizer"], "set.optimizer", tab.settings.optimizer, _choose_optimiser)
    with st.container(key="equation"):
        rule_editor.show(tab.settings)
    on_sliders = sliders.in_sidebar(tab.settings)
    with st.container(key="sliders"):
        for name in on_sliders:
            slider(name)
    for column, name in zip(st.columns([3, 2], gap="xsmall"), ("stop", "threshold"), strict=True):
        with column:
            controls.setting(name, help=None)
    placed = {"optimizer", "rule", "stop", "threshold", "learning_rate", "batch_size", "l2"}
    others = [name for name in Settings.options() if name not in placed.union(*FOLDED.values())]
    in_use = {*tab.settings.in_use(), *tab.options.in_use()} - set(on_sliders)
    for place, (title, names) in enumerate(FOLDED.items()):
        shown = [it for it in (*names, *others * (place == 0)) if it in in_use]
        if shown:
            _fold(title, shown, tab)
