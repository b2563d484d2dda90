"""The optimiser's equation, and the box in which to change it."""

import streamlit as st

from logreg_core.descent.running.settings import Settings
from logreg_core.descent.typed import STARTERS, RuleError, equation_of, text_of
from logreg_core.descent.typed.syntax import MOST_CHARACTERS, parse
from pages.parts.state import session
from pages.parts.state.train_view import MOST_KEPT, TrainView, as_rival
from pages.parts.widgets import text
from pages.parts.work import previews

LANGUAGE = (
    "One assignment a line. Given: `theta`, `g`, `rate` and `t`. Any other name is state, and starts at 0. "
    "Use `+ - * / **`, comparisons, and `sqrt abs sign exp log min max where norm dot`."
)


def _origin(settings: Settings) -> str:
    return settings.rule or settings.optimizer


def _draft(settings: Settings) -> str | None:
    """A rule with a mistake is kept until it is mended or discarded, but never hides another rule."""
    view = session.view(TrainView)
    return view.draft if view.draft_over in (None, _origin(settings)) else None


def _discard() -> None:
    session.change_view(TrainView, draft=None, draft_over=None)


def _apply(rule: str) -> None:
    before, view = session.tab().settings, session.view(TrainView)
    _discard()
    try:
        session.change(rule=rule.strip() or None)
    except RuleError:
        session.change_view(TrainView, draft=rule[: 2 * MOST_CHARACTERS], draft_over=_origin(before))
        return
    if not before.rule:  # the optimiser that it came from stays, to race it
        session.change_view(
            TrainView, beside=list(dict.fromkeys([*view.beside, as_rival(before)]))[-MOST_KEPT:]
        )


def _show_editor(shown: bool) -> None:
    session.change_view(TrainView, panel="rule" if shown else None)


def _editor(settings: Settings, rule: str) -> None:
    previews.get_ready(session.tab().dataset, settings.adjusted(rule=rule))
    rule = _draft(settings) or rule
    box = session.widget("rule", rule, _apply)
    with st.container(key="rule-editor"):
        st.text_area("Update rule", height="content", help=LANGUAGE, **box)
        try:
            parse(rule)
        except RuleError as mistake:
            text.error(f"{mistake} Until then, the charts and Train use the last rule that worked.")
        st.selectbox(
            "Starter",
            STARTERS,
            None,
            placeholder="Or start from…",
            label_visibility="collapsed",
            **session.widget("starter", None, lambda name: _apply(STARTERS[name])),
        )
        with st.container(horizontal=True, gap="small"):
            st.button("Apply", on_click=lambda: _apply(st.session_state[box["key"]]))
            if _draft(settings):
                st.button("Discard the draft", type="tertiary", on_click=_discard)
            elif settings.rule:
                st.button("Drop the rule", type="tertiary", on_click=_apply, args=[""])
            st.button("Close", type="tertiary", on_click=_show_editor, args=[False])


def show(settings: Settings) -> None:
    equation = equation_of(settings).replace(r"\frac", r"\tfrac")  # the sidebar has little height
    st.latex(rf"\footnotesize\begin{{gathered}} {equation} \end{{gathered}}")
    if (rule := text_of(settings)) is None:
        return
    if session.view(TrainView).panel == "rule":
        _editor(settings, rule)
    else:
        st.button("Edit this rule", type="tertiary", key="edit-rule", on_click=_show_editor, args=[True])
        if _draft(settings):
            text.say("Your draft is kept. It has a mistake, so it is not in use.", quiet=True)
