"""The dashboard, used in real Chromium."""

import signal
import sys
import time

import pandas as pd
import pytest
from playwright.sync_api import expect

import logreg_core as lr
from logreg_core.data.samples import sample_path
from tests import reference
from tests.browsing import PROJECT, choose, press, serving, settle, streamlit_run, type_in, upload, visit


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def legend(page):
    return page.locator(".js-plotly-plot").first.locator(".legendtext")


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    started.value.save_as(folder / started.value.suggested_filename)
    return folder / started.value.suggested_filename


def click_chart(page, chart, across, down):
    box = chart.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=3)
    page.wait_for_timeout(300)
    page.mouse.down()
    page.mouse.up()


def start_long_run(page):
    choose(page, "Stop policy", "Iterations")
    type_in(page, "Threshold", "1e11")
    page.get_by_role("button", name="Train", exact=True).click()
    shows(page, "of at most")


def test_upload_train_two_variants_and_compare(page, tmp_path, exams):
    for chart in page.locator(".js-plotly-plot").all():
        box = chart.bounding_box()
        assert box["y"] + box["height"] <= 900
    assert lr.Store().entries() == []  # the sample run is not kept

    (tmp_path / "exam.txt").write_text(sample_path("exams").read_text().split("\n", 1)[1])
    upload(page, tmp_path / "exam.txt", 2)
    shows(page, "P(col3 = 1)")
    shows(page, f"{lr.optimum(exams).cost:.6f}")
    press(page, "Stochastic", role="radio")
    shows(page, "The controls have changed")
    type_in(page, "Learning rate", "1e-6")
    choose(page, "Stop policy", "Iterations")
    press(page, "Train", 2)
    shows(page, "Stopped after 5,000 updates")
    expect(page.get_by_text("The controls have changed")).to_have_count(0)

    visit(page, "Compare", 2)
    expect(legend(page)).to_contain_text(["#1: full batch", "#2: batch 1, rate 1e-6, 5,000 updates"])
    expect(page.locator(".xtitle").first).to_have_text("Epochs")
    page.get_by_text("Boundaries side by side").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    visit(page, "Train", 2)
    expect(page.get_by_label("Learning rate", exact=True)).to_have_value("1e-6")

    link = page.context.new_page()
    link.goto(page.url)
    shows(link, "Stopped after 5,000 updates")
    expect(link.get_by_label("Learning rate", exact=True)).to_have_value("1e-6")
    assert len(lr.Store().entries()) == 2


@pytest.mark.parametrize(
    "command", [(), (streamlit_run(PROJECT / "app.py"),)], ids=["logreg-lab", "streamlit run"]
)
def test_compare_opens_cold(window, tmp_path, exams, command):
    for size in (None, 10):
        lr.Store().save(lr.train(exams, lr.Settings(batch_size=size, budget=5000)))
    with serving(tmp_path / "home", *command) as server:
        page = window.new_page()
        page.goto(f"{server.url}/compare")
        expect(legend(page)).to_contain_text(["#1: full batch", "#2: batch 10"], timeout=120_000)
        expect(page.get_by_role("link", name="Train", exact=True)).to_be_visible()


def test_a_bad_run_gets_a_verdict_and_its_remedies_lead_to_convergence(page):
    choose(page, "Scaling", "Raw")
    shows(page, "Safe limit 2/L = 0.00095")
    type_in(page, "Learning rate", "0.01")
    choose(page, "Stop policy", "Iterations")
    press(page, "Train", 2)
    shows(page, "Unstable.")
    press(page, "Lower the rate", 2)
    shows(page, "Stopped early.")
    press(page, "Standardise the columns", 2)
    shows(page, "Converged.")


def test_bad_input_is_explained_and_earlier_runs_stay(page, tmp_path):
    press(page, "Train", 2)
    type_in(page, "Learning rate", "fast")
    press(page, "Train", 2)
    expect(page.get_by_role("alert")).to_contain_text('not "fast"')
    type_in(page, "Learning rate", "auto")
    (tmp_path / "paper.csv").write_bytes(b"%PDF-1.7 ...")
    upload(page, tmp_path / "paper.csv", 2)
    expect(page.get_by_role("alert")).to_contain_text("PDF")
    expect(legend(page).first).to_contain_text("#1")

    reference.frame(60, 2).assign(y=["cat", "dog", "eel"] * 20).to_csv(tmp_path / "three.csv", index=False)
    upload(page, tmp_path / "three.csv")
    choose(page, "Positive class", "dog")
    shows(page, "P(y = dog)")


def test_a_messy_file_goes_from_upload_to_a_scored_download(page, tmp_path):
    frame, path = reference.awkward_frame(), tmp_path / "**my** <b>file.csv"
    table = frame.to_csv(index=False, sep=";", decimal=",")
    path.write_text(f"Résultats 2026;;;\n;;;\n{table};;;\n", encoding="cp1252")
    upload(page, path, 2)
    shows(page, f"P({reference.AWKWARD[3]} = =yes())")
    choose(page, "View", "Two features")
    expect(page.locator(".xtitle, .ytitle").filter(has_text=reference.AWKWARD[1])).to_have_count(1)
    for name, charts in (("Data", 1), ("Inspect", 1), ("Compare", 2), ("Model", 3)):
        visit(page, name, charts)
        assert page.locator("[data-testid=stMain] :is(b, i, em, img)").count() == 0
    expect(page.locator("label").filter(has_text=reference.AWKWARD[1])).to_be_visible()

    new = frame.drop(columns=reference.AWKWARD[3]).head(5)
    new.drop(columns=reference.AWKWARD[1]).to_csv(tmp_path / "short.csv", index=False)
    upload(page, tmp_path / "short.csv")
    expect(page.get_by_role("alert")).to_contain_text(reference.AWKWARD[1])
    new.to_csv(tmp_path / "new.csv", index=False)
    upload(page, tmp_path / "new.csv")
    scored = pd.read_csv(download(page, "Download 5 scored rows", tmp_path))
    assert scored.probability.tolist() == pytest.approx(lr.train(lr.load(frame)).predict_proba(new))
    assert not any(str(cell).startswith(("=", "@")) for cell in [*scored, *scored.to_numpy().ravel()])


def test_runs_outlive_the_server_and_go_into_sweeps_reports_and_other_labs(window, tmp_path):
    page = window.new_page()
    with serving(tmp_path / "home") as server:
        page.goto(server.url)
        settle(page, 2)
        type_in(page, "Learning rate", "0.25")
        press(page, "Train", 2)
        expect(legend(page).first).to_contain_text("#1")
    page.goto("about:blank")
    with serving(tmp_path / "home") as server:
        page.goto(f"{server.url}/compare")
        expect(legend(page)).to_contain_text(["#1: rate 0.25"])
        report, experiment = (
            download(page, "Report (HTML)", tmp_path),
            download(page, "Experiment file", tmp_path),
        )
        visit(page, "Sweep")
        press(page, "Run the sweep", 2)
        shows(page, "2/L = 7.12")
        click_chart(page, page.locator(".js-plotly-plot").last, 0.5, 0.5)
        expect(page.get_by_label("Learning rate", exact=True)).to_have_value("1")
        expect(legend(page).first).to_contain_text("#3")
    assert [it.kind for it in lr.Store().entries()] == ["run", "sweep", "run"]

    page.goto(report.as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    expect(page.locator(".js-line").nth(1)).to_have_css("stroke", "rgb(213, 94, 0)")
    with serving(tmp_path / "another lab") as server:
        page.goto(f"{server.url}/history")
        shows(page, "Nothing is saved yet")
        upload(page, experiment, 2)
        expect(legend(page)).to_contain_text(["rate 0.25"])


def test_inspect_plays_in_the_browser_and_a_click_sets_the_start(page):
    visit(page, "Inspect", 1)
    press(page, "Playback", 1, "radio")
    page.locator(".updatemenu-button").first.click()
    expect(page.locator(".slider-label").first).to_have_text("After update 385")
    press(page, "One update", role="radio")
    shows(page, "0.693147")
    press(page, "Cost contours", 1, "radio")
    click_chart(page, page.locator(".js-plotly-plot"), 0.2, 0.2)
    press(page, "Train from there", 2)
    shows(page, "Converged.")
    start = lr.Store().run(lr.Store().entries()[0].id).settings.start
    assert start[1] < 1 < start[2]


def test_a_long_run_survives_a_refresh_and_stop_keeps_it(page):
    start_long_run(page)
    page.reload()
    shows(page, "of at most")
    page.wait_for_timeout(5000)
    page.get_by_test_id("stMain").get_by_role("button", name="Stop", exact=True).click()
    shows(page, "Stopped by you")
    assert len(lr.Store().entries()) == 1


def test_closing_the_tab_ends_its_run(page):
    start_long_run(page)
    page.close()
    deadline = time.monotonic() + 60
    while not lr.Store().entries() and time.monotonic() < deadline:
        time.sleep(0.2)
    assert lr.Store().run(lr.Store().entries()[0].id).stop_reason == "cancelled"


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_closing_the_lab_keeps_the_run_so_far(page, server):
    start_long_run(page)
    server.process.send_signal(signal.SIGINT)
    server.process.wait(60)
    assert lr.Store().run(lr.Store().entries()[0].id).stop_reason == "cancelled"


def test_ten_tabs_each_get_their_own_result(window, server, exams):
    tabs = {rate: window.new_page() for rate in [count / 1e6 for count in range(1, 11)]}
    for rate, tab in tabs.items():
        tab.goto(server.url)
        settle(tab, 2)
        type_in(tab, "Learning rate", str(rate))
    for tab in tabs.values():
        tab.get_by_role("button", name="Train", exact=True).dispatch_event("click")
    for rate, tab in tabs.items():
        expect(tab.locator(".lab-figures dd").first).to_have_text(
            f"{lr.train(exams, lr.Settings(learning_rate=rate)).cost:.6f}"
        )


def cell(page, across, row):
    """Where a cell of the first editable table is. The table is a canvas, so it has no elements to find."""
    box = page.get_by_test_id("stDataFrame").first.bounding_box()
    height = box["height"] / (1 + page.get_by_test_id("stDataFrame").first.locator("tbody tr").count())
    return box["x"] + across * box["width"], box["y"] + (row + 1.5) * height


def test_columns_are_renamed_and_unticked_and_a_refresh_keeps_them(page, tmp_path):
    reference.frame(60, 3).assign(same=1).to_csv(tmp_path / "mine.csv", index=False)
    visit(page, "Data", 1)
    upload(page, tmp_path / "mine.csv", 1)
    expect(page.get_by_test_id("stDataFrame").first.locator("tbody tr")).to_have_count(5)
    page.mouse.click(*cell(page, 0.24, 1), delay=50)
    page.wait_for_timeout(300)
    page.keyboard.press("Space")
    page.wait_for_timeout(500)
    page.mouse.dblclick(*cell(page, 0.1, 0), delay=50)
    page.locator(".gdg-input").fill("height")
    page.keyboard.press("Enter")
    page.wait_for_timeout(500)
    press(page, "Apply changes", 1)
    shows(page, 'Left out "same": constant')
    visit(page, "Primer", 4)
    page.reload()
    visit(page, "Train", 2)
    shows(page, "× height")
    assert lr.Store().run(lr.Store().entries()[0].id).data.terms == ("height", "x2")
    assert len(lr.Store().data_sets()) == 1


def test_a_data_set_deleted_in_mid_run_stays_deleted(page, tmp_path):
    reference.frame(60, 2).to_csv(tmp_path / "mine.csv", index=False)
    upload(page, tmp_path / "mine.csv", 2)
    start_long_run(page)
    visit(page, "Data", 1)
    page.reload()
    page.get_by_role("button", name="Delete this data set").click()
    press(page, "Delete for good", 1)
    page.wait_for_timeout(500)
    assert (lr.Store().data_sets(), lr.Store().entries()) == ({}, [])
