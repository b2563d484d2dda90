"""A tab's state, and its address."""

from dataclasses import replace
from urllib.parse import urlencode

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import logreg_core as lr
from pages.parts.state import address, datasets
from pages.parts.state.saved import store
from pages.parts.state.tab import Tab
from pages.parts.state.train_view import TrainView
from tests import reference


def reopened(tab):
    again, complaints = Tab.at(address.parse(urlencode(tab.address())))
    assert complaints == []
    return again


def uploaded(frame):
    return Tab.fresh().on_data(store().add_table(lr.load(frame).table))


CHANGES = st.fixed_dictionaries(
    {},
    optional={
        "optimizer": st.sampled_from(list(lr.Settings.options()["optimizer"].choices)),
        "learning_rate": st.none() | st.floats(1e-12, 1e6),
        "l2": st.floats(0, 1e9),
        "stop": st.sampled_from(["cost", "iterations"]),
        "start": st.tuples(st.floats(-9, 9), st.floats(-1e9, 1e9)),
        "degree": st.integers(1, 8),
        "features": st.lists(st.text(st.characters(exclude_categories=["C", "Zl", "Zp"]), min_size=1)),
    },
)


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.lists(CHANGES, max_size=3), st.text(st.characters(exclude_categories=["Cs"]), max_size=20))
def test_any_tab_comes_back_from_its_address(changes, pasted):
    tab = Tab.fresh().with_view(TrainView, pasted=pasted, pair=(2, 0))
    for change in changes:
        tab = tab.changed(**change)
    assert reopened(tab) == tab


def test_a_new_tab_has_an_empty_address():
    assert Tab.fresh().address() == {}


def test_a_wide_table_has_a_short_address():
    tab = uploaded(reference.frame(30, 900))
    tab = replace(tab, options=tab.dataset().options)
    assert len(urlencode(tab.address())) < 6000
    assert reopened(tab) == tab


def test_what_cannot_be_used_is_named_and_the_rest_is_kept():
    tab, complaints = Tab.at({"data": "gone", "run": "gone", "learning_rate": "-3", "l2": "2"})
    assert len(complaints) == 3
    assert tab == Tab.fresh().changed(l2=2)
    with pytest.raises(lr.InputError, match="damaged"):
        Tab.at({"packed": "not base 64"})


def test_a_link_with_only_a_run_opens_that_run(exams):
    run = lr.train(exams.but(degree=2), lr.Settings(l2=1))
    tab = Tab.at({"run": store().save(run)})[0]
    assert (tab.options, tab.settings, tab.run_id) == (run.data.options, run.settings, run.id)


def test_a_tab_keeps_its_columns_whatever_is_saved_or_renamed_elsewhere():
    tab = uploaded(reference.frame(40, 3)).changed(features=["x0", "x2"])
    store().choose(tab.data_id, tab.options.but(features=["x1"]))
    store().rename(tab.data_id, ["a", "b", "c", "y"])
    assert reopened(tab).dataset().terms == ("x0", "x2")
    assert tab.renamed().dataset().terms == ("a", "c")
    assert Tab.fresh().on_data(tab.data_id).dataset().terms == ("b",)


def test_opening_a_run_writes_nothing():
    tab = uploaded(reference.frame(40, 3))
    run = lr.train(tab.changed(features=["x1"]).dataset())
    store().save(run)
    before = datasets.choices(tab.data_id)
    assert tab.opening(run).dataset().terms == ("x1",)
    assert datasets.choices(tab.data_id) == before


def test_a_change_resets_what_it_makes_senseless():
    tab = Tab.fresh().changed(batch_size=4, start="1,2,3", stop="iterations", threshold="5,000")
    assert tab.settings.threshold == 5000
    assert tab.changed(optimizer="newton").settings.batch_size is None
    assert tab.changed(stop="cost").settings.threshold is None
    assert tab.changed(degree=2).settings.start is None
    assert tab.changed(l2=1).settings.start == (1, 2, 3)
