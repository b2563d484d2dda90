"""With survey weights a row is one case, however large its weight."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import logreg_core as lr
from logreg_core.analysis.quality.coefficients import how_to_read
from tests import reference


def weighted(seed, rows=300, **table):
    frame = reference.frame(rows, 3, seed, **table)
    return frame.assign(w=np.random.default_rng(seed).integers(200, 3000, rows))


def survey(table, **options):
    return lr.load(table, target="y", weights="w", weight_kind="survey", **options)


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("scale", ["standard", "none"])
@pytest.mark.parametrize("collinear", [False, True])
def test_errors_and_p_values_are_the_sandwichs(scale, collinear):
    table = weighted(1)
    columns = sm.add_constant(table[["x0", "x1", "x2"]])
    fit = sm.GLM(table.y, columns, sm.families.Binomial(), var_weights=table.w).fit(cov_type="HC0", tol=1e-13)
    data = survey(table.assign(twice=2 * table.x2) if collinear else table, scale=scale)
    found = lr.coefficient_table(lr.train(data, lr.Settings(stop="iterations", threshold=1)))
    valid = 3 if collinear else 4
    assert found["standard error"][:valid] == pytest.approx(fit.bse.to_numpy()[:valid], rel=1e-6)
    assert found["p-value"][:valid] == pytest.approx(fit.pvalues.to_numpy()[:valid], rel=1e-4)
    assert np.isnan(found["standard error"][valid:]).all()


def test_softmax_errors_are_the_sandwichs():
    random = np.random.default_rng(0)
    x = random.normal(5, 2, 400)
    y = np.argmax([x, 5 + 0 * x, 10 - x] + 2 * random.gumbel(size=(3, 400)), axis=0)
    model = sm.MNLogit(y, sm.add_constant(x))
    fit = model.fit(disp=0, tol=1e-12)
    scores, bread = (
        model.score_obs(fit.params.ravel("F")),
        np.linalg.inv(model.hessian(fit.params.ravel("F"))),
    )
    to_sum_zero = np.kron((np.eye(3) - 1 / 3)[:, 1:], np.eye(2))
    covariance = to_sum_zero @ bread @ scores.T @ scores @ bread @ to_sum_zero.T
    data = survey(pd.DataFrame({"x": x, "y": np.array(list("abc"))[y], "w": 750}))
    assert lr.optimum(data).errors == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-6)


def test_the_size_of_the_weights_claims_nothing():
    table = weighted(2, strength=0)
    runs = [lr.train(survey(table.assign(w=table.w * factor))) for factor in (1, 1e-3, 1e4)]
    for run in runs:
        assert lr.optimum(run.data).errors == pytest.approx(lr.optimum(runs[0].data).errors)
        assert lr.coefficient_table(run)["p-value"][1:].min() > 0.01
        assert math.isnan(lr.optimum(run.data).aic) and "sandwich" in how_to_read(run)
        assert (lr.verdict(run).name, lr.verdict(run).offer) == ("converged", None)


def test_folds_hold_a_row_out_whole():
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(120, 30))).add_prefix("x")
    table = noise.assign(y=random.integers(0, 2, 120), w=random.integers(500, 3000, 120))
    found = lr.cross_validate(survey(table), "l2", [1000])
    assert found.accuracy[0] < 0.62 and found.log_loss[0] > math.log(2)
    unweighted = lr.cross_validate(lr.load(table.drop(columns="w"), target="y"), "l2", [1])
    assert found.folds.tolist() == unweighted.folds.tolist()
