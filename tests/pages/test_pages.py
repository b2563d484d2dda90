"""Every page and view, run without a browser on each kind of data."""

import pytest
from streamlit.testing.v1 import AppTest

import logreg_core as lr
from logreg_core.analysis.lessons import LESSONS
from tests import reference
from tests.browsing import PROJECT


def opened(name, **link):
    app = AppTest.from_file(PROJECT / "pages" / f"{name}.py", default_timeout=120)
    app.query_params.update(link)
    return finished(app.run())


def finished(app):
    while any(button.label == "Stop" for button in app.button):
        app.run()
    assert not app.exception
    return app


def words(app):
    return " ".join(it.proto.body for it in app.get("html") if "<style>" not in it.proto.body)


def labelled(widgets, label):
    return next(it for it in widgets if it.label == label)


def uploaded(app, name, contents):
    return finished(app.file_uploader[0].set_value((name, contents, "text/csv")).run())


SHORT = lr.Settings(stop="iterations", threshold=200)
RUNS = {
    "mixed": lambda: lr.train(
        lr.load_sample("penguins", holdout=0.2), SHORT.but(batch_size=8, optimizer="adam")
    ),
    "categories": lambda: lr.train(lr.load_sample("penguins", features=["island"]), SHORT),
    "one feature": lambda: lr.train(reference.problem(50, 1), SHORT),
    "separable": lambda: lr.train(lr.load_sample("breast-cancer"), SHORT),
    "overflow": lambda: lr.train(lr.load_sample("exams"), SHORT.but(learning_rate=1000, l2=100)),
    "no update": lambda: lr.train(lr.load_sample("rings", degree=3), lr.Settings(threshold=10)),
}


@pytest.mark.parametrize("kind", RUNS)
def test_every_view_of_a_run(kind, exams):
    run, other = RUNS[kind](), lr.Store().save(lr.train(exams))
    data_id = lr.Store().entry(lr.Store().save(run)).data_id
    assert lr.verdict(run).title in words(opened("train", data=data_id, run=run.id))
    assert "Precision" in words(opened("model", run=run.id))
    assert "cannot be ranked" in words(opened("compare", runs=f"{run.id},{other},gone"))
    assert opened("data", data=data_id).get("plotly_chart")
    assert len(opened("history").dataframe[0].value) == 2
    inspect = opened("inspect", run=run.id)
    for view in inspect.segmented_control[0].options:
        finished(inspect.segmented_control[0].set_value(view).run())
        assert 'role="alert"' not in words(inspect)


def test_the_home_page_runs_as_a_plain_script():
    app = AppTest.from_file(PROJECT / "app.py", default_timeout=120).run()
    assert "Converged" in words(app)
    assert len(app.get("plotly_chart")) == 2
    assert len(opened("primer").get("plotly_chart")) == 4


def test_a_link_with_nonsense_in_it_still_opens():
    assert "Converged" in words(
        opened("train", data="gone", run="gone", learning_rate="-3", job="train-gone")
    )


@pytest.mark.parametrize("key", LESSONS)
def test_a_lesson_is_one_click(key):
    app = finished(labelled(opened("lessons", lesson=key).button, "Run the lesson").click().run())
    assert len(app.dataframe[0].value) == len(LESSONS[key].trials)
    assert "Not all" not in words(app)


def test_one_typed_case(exams):
    app = opened("model")
    app.number_input[0].set_value(45.0)
    app.number_input[1].set_value(85.0).run()
    assert f"<dd>{lr.train(exams).predict_proba(b'45,85')[0]:.3f}</dd>" in words(app)


def test_an_unclear_target_is_asked_for_and_remembered():
    frame = reference.frame(60, 2).assign(sex=["f", "m", "m"] * 20, age=range(0, 600, 10))
    app = uploaded(opened("train"), "people.csv", frame.to_csv(index=False).encode())
    assert "Choose the target" in words(app)
    assert "P(y = 1)" in words(finished(labelled(app.selectbox, "Target").select("y").run()))
    assert labelled(opened("data", data=app.session_state.data_id).selectbox, "Target").value == "y"


def test_a_reading_can_be_overruled_and_a_data_set_deleted():
    app = uploaded(opened("data"), "t.csv", b"a,b,y\n1.5,7,0\n2.5,3,1\n0.5,4,1\n3.5,9,0\n")
    assert labelled(app.text_input, "Header row").value == "1"
    finished(labelled(app.text_input, "Header row").set_value("2").run())
    assert [it.rows for it in lr.Store().data_sets().values()] == [3]
    finished(labelled(app.button, "Delete for good").click().run())
    assert lr.Store().data_sets() == {}


def test_a_pasted_table_is_a_data_set():
    app = opened("data")
    app.text_area[0].set_value("Größe\tok\n1,5\tja\n2,5\tnein\n3,5\tja\n")
    assert "Positive: ja" in words(finished(labelled(app.button, "Use this table").click().run()))


def test_a_sweep_of_the_penalty_is_judged_on_a_holdout():
    app = opened("sweep")
    labelled(app.selectbox, "Vary").select("l2").run()
    labelled(app.selectbox, "And vary").select("degree").run()
    finished(labelled(app.button, "Run the sweep").click().run())
    assert "holdout of 26 rows" in words(app)
    assert len(app.dataframe[0].value) == 30
    assert len(lr.Store().entries()) == 1


def test_training_goes_on_over_a_damaged_store(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "lab.sqlite").write_bytes(b"rubbish" * 1000)
    app = finished(labelled(opened("train").button, "Train").click().run())
    assert "is damaged" in words(app) and "Converged" in words(app)
    assert (tmp_path / "home" / "lab.sqlite").read_bytes() == b"rubbish" * 1000
