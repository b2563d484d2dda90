"""What the lab did to a table on the way to a model."""

from html import escape

import streamlit as st

from logreg_core.data.dataset import Dataset

IN_SIGHT = 4


def show(data: Dataset) -> None:
    """The notes that change the model are in sight; the rest are a click away."""
    first = data.model_notes[:IN_SIGHT]
    rest = sorted((it for it in data.notes if it not in first), key=lambda it: it not in data.model_notes)
    changing = len(data.model_notes) - len(first)
    label = f"{len(rest)} {'more ' * bool(first)}note{'s' * (len(rest) > 1)} on the data"
    label += f", of which {changing} change{'s' * (changing == 1)} the model" * bool(changing)
    folded = f"<details><summary>{label}</summary>{'<br>'.join(map(escape, rest))}</details>" if rest else ""
    if data.notes:
        st.html(f'<div class="lab-text lab-notes">{escape(" ".join(first))} {folded}</div>')
