"""One update, laid out so that it can be checked by hand."""

import pandas as pd
import streamlit as st

from logreg_core.analysis.replay import work_out
from logreg_core.descent.run import Run
from logreg_core.descent.settings import ADAPTIVE, OPTIMIZERS
from logreg_core.figures.surface import parameter_names
from pages.parts import tables, text

MOST_ROWS, MOST_TERMS = 200, 30


def show(run: Run) -> None:
    if not run.iterations:
        text.note("This run stopped before its first update.")
        return
    number = st.number_input(f"Update (1 to {run.iterations:,})", 1, run.iterations, 1, width=220)
    with st.spinner("Replaying the run…"):
        step = work_out(run, number)
    data, settings, rows = run.data, run.settings, step.rows[:MOST_ROWS]
    left, right = st.columns([5, 4], gap="large")
    with left:
        st.markdown(f"**1. The batch:** {len(step.rows):,} of the rows, in epoch {step.epoch:,}")
        st.latex(
            r"z = \theta_0 + \theta_1 x_1 + \dots \qquad p = \frac{1}{1 + e^{-z}} \qquad \text{error} = p - y"
        )
        batch: dict[str, object] = {"row": data.training_rows[rows] + 1}
        batch |= {f"x: {term}": data.X[rows, place] for place, term in enumerate(data.terms[:MOST_TERMS])}
        batch |= {"y": data.y[rows], "z": step.scores[: len(rows)], "p": step.probabilities[: len(rows)]}
        tables.numbers(pd.DataFrame(batch | {"error": step.errors[: len(rows)]}))
        cut = len(step.rows) > MOST_ROWS or len(data.terms) > MOST_TERMS
        scaled = "Columns are standardised, as the trainer sees them. " * (data.options.scale == "standard")
        text.say(scaled + f"At most {MOST_ROWS} rows and {MOST_TERMS} terms are shown." * cut, quiet=True)
    with right:
        st.markdown(f"**2. The gradient, and the step** at rate α = {step.rate:.6g}")
        penalty = r" + \frac{\lambda}{n} \theta_j \;\; (j > 0)" * bool(settings.l2)
        rule = OPTIMIZERS[settings.optimizer].equation
        st.latex(
            r"\begin{gathered} g_j = \text{mean}(\text{error} \cdot x_j)"
            + penalty
            + rf"\\ {rule} \end{{gathered}}"
        )
        columns = {"parameter": parameter_names(data), "θ before": step.before, "gradient g": step.gradient}
        if settings.optimizer in ("momentum", "nesterov", "adam"):
            columns["v"] = step.velocity
        if settings.optimizer in ADAPTIVE:
            columns["s"] = step.squares
        tables.numbers(pd.DataFrame(columns | {"θ after": step.after}))
        text.figures({"Cost before": text.cost(step.cost_before), "Cost after": text.cost(step.cost_after)})
