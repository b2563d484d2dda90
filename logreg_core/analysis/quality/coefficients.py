"""A run's coefficients beside the optimum's, with odds ratios, Wald intervals and p-values."""

import math

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.data.dataset import Dataset
from logreg_core.descent.running.run import Run
from logreg_core.memo import per_object
from logreg_core.objective.parameters import parameter_names
from logreg_core.optimum import optimum_of

Z_95 = 1.959963984540054


def coefficient_table(run: Run) -> dict[str, list[str] | Floats]:
    """Columns by name. NaN stands for what is not valid, and for an odds ratio that no float can hold."""
    best = optimum_of(run)
    with np.errstate(over="ignore"):
        ratios = {name: np.exp(logs) for name, logs in log_odds_ratios(run).items()}
    return {
        "term": parameter_names(run.data),
        "this run": run.parameters,
        "optimum": best.parameters,
        "as trained": run.theta,
        "standard error": best.errors,
        **{
            name: np.where((ratio > 0) & (ratio < math.inf), ratio, math.nan)
            for name, ratio in ratios.items()
        },
        "p-value": np.array([math.erfc(abs(z) / math.sqrt(2)) for z in best.parameters / best.errors]),
    }


def log_odds_ratios(run: Run) -> dict[str, Floats]:
    """The optimum's, for one unit of each term, and the ends of their intervals."""
    best = optimum_of(run)
    logs, reach = np.where(best.identified, best.parameters, math.nan), Z_95 * best.errors
    return {"odds ratio": logs, "95% from": logs - reach, "95% to": logs + reach}


@per_object
def term_deviations(data: Dataset) -> Floats:
    """Each term's standard deviation on the training rows, in the file's units."""
    return data.but(scale="standard").encoder.spread


def how_to_read(run: Run) -> str:
    """What the table's odds ratios, intervals and p-values mean here, or why it has none."""
    best, data = optimum_of(run), run.data
    if not best.certified:
        return "Without a certified optimum there are no odds ratios, intervals or p-values."
    if best.separable:
        return "Separable data has no optimum, and so no odds ratios, intervals or p-values."
    if not best.identified.any():
        return "No coefficient has one finite value, so there are no odds ratios, intervals or p-values."
    sentences = ["Odds ratios are the optimum's, for one unit of the term."]
    if data.outputs > 1 and not best.l1:
        sentences.append("Each class is set against the average of all classes.")
    elif data.outputs > 1:
        sentences.append("Only their ratios between two classes have a meaning.")
    if why := best.why_no_errors:
        sentences.append(f"Intervals, p-values and AIC would not be valid, because {why}.")
    elif data.weight_kind == "survey":
        sentences.append(
            "The 95% intervals and the p-values are Wald's, from sandwich standard errors that take each row "
            "for one independent case. Survey weights give no AIC."
        )
    else:
        sentences.append("The 95% intervals and the p-values are Wald's.")
    if data.options.degree > 1:
        sentences.append("Polynomial terms move together, so do not read one alone.")
    return " ".join(sentences)
