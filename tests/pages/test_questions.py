"""The open questions about a table, answered in real Chromium."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import logreg_core as lr
from tests.browsing import press, settle, upload
from tests.pages.looking import opened, shows


def write_survey(path, rows):
    random = np.random.default_rng(rows)
    columns = {
        "age": [999] * 4 + random.integers(20, 70, rows - 4).tolist(),
        "price": random.choice([9, 19, 29, 99], rows),
        "gene": random.choice(["AA", "Aa", "aa"], rows),
        "bought": random.integers(0, 2, rows),
    }
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def answer(page, label, place=0):
    page.get_by_role("button", name=label).nth(place).click()
    settle(page)


def newest_data():
    store = lr.Store()
    data_id = next(iter(store.data_sets()))
    return store.dataset(store.table(data_id), store.choices(data_id))


@pytest.mark.slow
def test_answers_are_clicked_kept_and_offered_for_a_newer_copy(server, window, tmp_path):
    page = opened(window, f"{server.url}/data")
    upload(page, first := write_survey(tmp_path / "survey.csv", 80))
    shows(page, "3 questions about this table")
    shows(page, "The other values run from 9 to 29")
    answer(page, "A real value")
    answer(page, "A missing value")  # a change of mind, which must not close the question about the price
    answer(page, "Different categories")
    shows(page, "2 questions about this table")
    answer(page, "A real value", 1)

    def check(rows):
        shows(page, "4 missing values filled")
        data = newest_data()
        assert (len(data.y), data.terms) == (rows, ("age", "price", "gene=Aa", "gene=aa"))
        assert data.unscaled()[:, :2].max(axis=0).tolist() == [pytest.approx(69, abs=3), 99]

    check(80)
    upload(page, first)
    page.reload()
    check(80)
    upload(page, write_survey(tmp_path / "survey (1).csv", 90))
    shows(page, "For the earlier copy: A real value")
    press(page, "Answer as for the earlier copy")
    check(90)
    expect(page.get_by_text("about this table")).to_have_count(0)
