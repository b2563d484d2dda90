"""Try a model on one typed case."""

import math
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from logreg_core.data.design import Feature
from logreg_core.errors import InputError
from logreg_core.model import Model
from pages.parts.model.model_view import ModelView
from pages.parts.state import session
from pages.parts.widgets import text

EPOCH = date(1970, 1, 1)
MOST_INPUTS = 64
MOST_CLASSES = 3


def section(model: Model) -> None:
    st.subheader("Try one case", anchor=False)
    answer, features = st.container(), model.recipe.encoder.features
    inputs = st.container(key="model-case", height=350 if len(features) > 16 else "content", border=False)
    values = {feature.name: np.array([feature.fill]) for feature in features}
    across = 2 if len(features) <= 4 else 3 if len(features) <= 12 else 4
    for first in range(0, min(len(features), MOST_INPUTS), across):
        for column, feature in zip(inputs.columns(across), features[first : first + across], strict=False):
            with column:
                values[feature.name] = np.array([_input(feature)])
    rest = f"Features after the first {MOST_INPUTS} are held at typical values."
    text.say(rest * (len(features) > MOST_INPUTS), quiet=True)
    with answer:
        try:
            _answer(model, values)
        except InputError as problem:
            text.error(problem)


def _answer(model: Model, values: dict[str, Any]) -> None:
    scored = model.predict_design(model.recipe.encoder.design(values), session.view(ModelView).threshold)
    if scored.reasons:
        text.note(scored.reasons[0], "caution", "No probability")
        return
    chances = scored.probabilities[0]
    if len(model.classes) == 2:
        figures = {f"P({model.target} = {model.classes[1]})": f"{chances:.3f}"}
    else:
        figures = {f"P({model.classes[k]})": f"{chances[k]:.3f}" for k in np.argsort(-chances)[:MOST_CLASSES]}
    text.figures({"Predicted": scored.predicted[0]} | figures)
    text.say(" ".join(scored.notes), quiet=True)


def _typed() -> dict[str, str]:
    case = session.view(ModelView).case
    return dict(zip(case[::2], case[1::2], strict=False))


def _keep(name: str, value: object) -> None:
    case = _typed() | {name: str((value - EPOCH).days if isinstance(value, date) else value)}
    session.change_view(ModelView, case=[part for pair in case.items() for part in pair])


def _input(feature: Feature) -> float:
    """Shows what the address holds for a feature of this name, if it can be one of its values."""
    label, typed = text.label(feature.name), _typed().get(feature.name, "")
    bound = partial(
        session.widget, f"case.{feature.kind}.{feature.name}", changed=partial(_keep, feature.name)
    )
    if feature.kind == "category":
        level = typed if typed in feature.levels else feature.levels[int(feature.fill)]
        st.selectbox(label, feature.levels, **bound(level))
        return feature.levels.index(level)
    value = float(f"{feature.fill:.6g}") if abs(feature.fill) < 1e6 else float(feature.fill)
    with suppress(ValueError):
        value = float(typed) if math.isfinite(float(typed)) else value
    if feature.kind == "date" and abs(value) < 700_000:
        day = EPOCH + timedelta(int(value))
        st.date_input(label, min_value=date.min, max_value=date.max, **bound(day))
        return int(value)
    st.number_input(label, step=1.0, format="%g", **bound(value))
    return value
