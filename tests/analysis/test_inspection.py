import numpy as np
import pytest

import logreg_core as lr
from logreg_core.analysis.geometry.slices import drawn_rows
from logreg_core.analysis.theory.replay import would_stop
from tests import reference


@pytest.mark.parametrize(
    ("batch_size", "number", "rows"), [(None, 1, 100), (1, 250, 1), (16, 14, 4), (16, 15, 16)]
)
def test_a_worked_step_can_be_checked_by_hand(exams, batch_size, number, rows):
    run = lr.train(exams, lr.Settings(batch_size=batch_size, l2=1, stop="iterations", threshold=300))
    step, path = lr.work_out(run, number), reference.descend(exams, run.resolved)[0]
    assert len(step.rows) == rows
    np.testing.assert_allclose([step.before, step.after], path[number - 1 : number + 1])
    by_hand = reference.with_ones(exams.X[step.rows]).T @ step.errors / rows + np.r_[0, step.before[1:]] / 100
    np.testing.assert_allclose(step.gradient, by_hand)
    np.testing.assert_allclose(step.after, step.before - step.rate * by_hand)
    assert step.cost_after == pytest.approx(run.history.costs[number])


def test_marks_are_where_the_other_policies_stop(raw_exams):
    run = lr.train(raw_exams, lr.Settings(learning_rate=0.001, stop="cost"))
    other = lr.train(raw_exams, run.settings.but(stop="gradient", threshold=0.05))
    assert would_stop(run, "gradient", 0.05) == (other.iterations, other.cost)
    assert would_stop(run, "cost", 1e-6) == (run.iterations, run.cost)
    assert would_stop(run, "gradient", 1e-6) is None


def test_a_drawn_sample_says_so_and_keeps_a_rare_class():
    drawn = drawn_rows(lr.load(reference.frame(50_000, 2).assign(y=np.arange(50_000) % 5000 == 7)))
    assert drawn.y.sum() == 10
    assert "of the 50,000 rows" in drawn.note
