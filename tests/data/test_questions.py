"""No value changes on a guess: where two readings give different models, the lab asks."""

import pickle
import shlex

import numpy as np
import pandas as pd
import pytest

import logreg_core as lr
from logreg_core.cli import main
from logreg_core.data.messages import Question
from logreg_core.data.options import ReadOptions
from logreg_core.data.read import read_table
from logreg_core.data.table import Table
from logreg_core.store.renaming import renamed_table

random = np.random.default_rng(0)
AGES, X = random.integers(18, 80, 60), random.normal(size=60).round(2)
Y, FLAG = np.arange(60) % 2, random.integers(0, 2, 60)


def text(separator=",", **columns):
    cycled = {name: np.resize(np.array(values, object), 60) for name, values in columns.items()}
    return pd.DataFrame(cycled).to_csv(index=False, sep=separator).encode()


def asked(source, **options):
    with pytest.raises(Question) as raised:
        lr.load(source, **options)
    return pickle.loads(pickle.dumps(raised.value))


def answered(source, label, **options):
    (answer,) = (answer for answer in asked(source, **options).answers if answer.label == label)
    return lr.load(source, scale="none", **options | {answer.setting: answer.value})


def levels(data):
    return data.encoder.features[0].levels


SURVEY = text(age=[999] * 3 + [*AGES[3:]], price=[9, 19, 29, 99, 9], gene=["AA", "Aa", "aa"], y=Y)


@pytest.mark.parametrize(
    ("values", "code"), [([9, 19, 29, 99], 99), ([-7, -7, *range(28)], -7), (["$9", "$19", "$29", "$99"], 99)]
)
def test_a_suspected_code_is_asked_about(values, code):
    content = text(x=values, y=Y)
    assert code in answered(content, "A real value").X
    assert code not in answered(content, "A missing value").X


def test_counts_and_arrays_are_taken_as_they_are():
    pixel = [99, 25, 12, 20] + [0] * 56
    assert lr.load(text(pixel=pixel, y=Y), scale="none").X[:, 0].tolist() == pixel
    prices = np.resize([9.0, 19, 29, 99], (60, 1))
    np.testing.assert_array_equal(lr.load((prices, Y), scale="none").X, prices)
    assert asked(text(children=[0, 0, 0, 0, 1, 2, 3, 99], y=Y)).setting == "missing"


def test_a_code_can_be_given_for_one_column():
    data = lr.load(SURVEY, missing="Age=999", categorical="gene", scale="none")
    assert data.X[:, :2].max(axis=0).tolist() == [AGES[3:].max(), 99]
    assert any("99 is used as a number" in note for note in data.model_notes)
    assert '"agee"' in str(asked(SURVEY, missing="agee=999"))


@pytest.mark.parametrize(
    "labels", [["AA", "Aa", "aa"], ["AABB", "AaBb", "aabb"], ["3.1", "3.10", "dev"], ["01", "1", "x"]]
)
def test_codes_that_look_alike_are_asked_about(labels):
    content = text(kind=labels, x=X, y=Y)
    assert sorted(levels(answered(content, "Different categories"))) == sorted(labels)
    assert len(levels(answered(content, "Spellings of one"))) < 3


@pytest.mark.parametrize(
    "labels",
    [["yes", "Yes", "NO", "no"], ["m", "M", "f", "F"], ["McLean", "MCLEAN", "Ayr"], ["1", "1.0", "x"]],
)
def test_spellings_of_a_word_are_merged(labels):
    assert len(levels(lr.load(text(kind=labels, y=Y)))) == 2


def test_versions_stay_apart_as_categories():
    assert levels(lr.load(text(v=["3.1", "3.10", "3.9"], y=Y), categorical="v")) == ("3.1", "3.10", "3.9")


def test_a_word_on_a_short_scale_is_asked_about():
    content = text(deck=[1, 2, 3, 1, 2, 3, 1, 2, 3, "crew"], y=Y)
    assert levels(answered(content, "Every value is a category")) == ("1", "2", "3", "crew")
    assert answered(content, "A missing value").table.columns["deck"].missing == 6
    target = text(x=X, target=[0, 1] * 29 + [0, "maybe"])
    assert answered(target, "A missing value").classes == ("0", "1")


def test_words_among_measurements_are_asked_about_unless_they_say_missing():
    content = text(x=["trace"] * 4 + [*X[4:]], age=AGES, y=Y)
    assert answered(content, "A missing value").X[0, 0] == np.median(X[4:])
    assert "trace" in levels(answered(content, "Every value is a category"))
    assert answered(content, "Leave the column out").terms == ("age",)
    assert '"132 lb"' in asked(text(x=["132 lb", *(f"{age} kg" for age in AGES[1:])], y=Y)).text
    assert lr.load(text(x=["refused"] * 4 + [*X[4:]], y=Y)).table.columns["x"].missing == 4


def test_na_may_be_a_name():
    content = text(x=X, target=["NA", "EU", "APAC"])
    assert (
        answered(content, "A name").classes
        == lr.load(content, missing="none").classes
        == ("APAC", "EU", "NA")
    )
    assert len(answered(content, "A missing value").y) == 40
    assert levels(lr.load(text(region=["NA", "EU", "APAC"], y=Y))) == ("APAC", "EU", "NA")
    assert asked(text(region=["NA", "EU", ""], y=Y)).setting == "missing"
    assert len(lr.load(text(x=X, target=["NA", "YES", "NO"])).y) == 40


def test_a_few_codes_do_not_settle_the_decimal_mark():
    income = [f"{age}.076" for age in AGES]
    content = text(";", tariff=["2.1", "1.3", "3.2"], income=income, y=Y)
    data = answered(content, "Comma (1.234,5)", categorical="tariff")
    assert (data.X[0, -1], levels(data)) == (AGES[0] * 1000 + 76, ("1.3", "2.1", "3.2"))
    assert asked(text("\t", chosen=["1,2", "2,3"] * 2 + ["1"], income=income, y=Y)).setting == "decimal"
    assert lr.load(text(";", x=X, income=income, y=Y), scale="none").X[0, 1] == float(income[0])


@pytest.mark.parametrize(
    "columns",
    [
        {"finding": Y, "a": FLAG, "b": FLAG[::-1]},
        {"id": range(60), "finding": Y, "a": FLAG, "b": FLAG[::-1]},
        {"finding": ["L", "B", "R"], "x": X, "distance": [1, 2, 3, 4, 5]},
        {"finding": [1, 2, 3], "a": FLAG, "x": X, "b": Y, "age": AGES},
    ],
)
def test_a_label_in_first_place_is_offered(columns):
    assert answered(text(**columns), "finding").target == "finding"


def test_all_questions_come_together_and_only_for_columns_in_use():
    raised = asked(SURVEY)
    assert [question.setting for question in raised.questions] == ["missing", "missing", "categorical"]
    assert "missing=['price=none']" in str(raised)
    assert len(asked(SURVEY, features="price").questions) == 1
    unclear = text(smoker=Y, age=[999, *AGES[1:]], wt=AGES * 31, sex=FLAG)
    settings = [question.setting for question in asked(unclear, weights="wt").questions]
    assert settings == ["target", "missing", "weight_kind"]


def test_the_flags_that_the_command_line_lists_answer_its_questions(tmp_path, capsys):
    path = tmp_path / "survey.csv"
    path.write_bytes(SURVEY.replace(b"age,", b'"age, at entry",', 1))
    assert main(["fit", str(path)]) == 2
    flags = [line.partition(":")[2] for line in capsys.readouterr().err.splitlines() if "--" in line]
    assert len(flags) == 6
    assert main(["fit", str(path), "--json", *shlex.split(flags[0] + flags[3] + flags[4])]) == 0
    assert "3 missing values filled" in capsys.readouterr().out


def test_answers_travel_with_the_model_file():
    data = lr.load(SURVEY, missing="age=999,price=none", categorical="gene")
    model = lr.Model.load(lr.Model.of(lr.train(data, lr.Settings(l2=1))).to_json().encode())
    median = np.median(AGES[3:])
    rows = f"GENE,Price,Age\naa,99,999\naa,99,{median}\nAA,99,999\naa,19,999\naA,9,30\n"
    coded, filled, other_gene, other_price, unseen = model.predict_proba(rows.encode())
    assert coded == filled not in (other_gene, other_price)
    assert np.isnan(unseen)


def test_questions_and_answers_survive_saving_and_renaming():
    table = renamed_table(Table.from_parquet(read_table(SURVEY).to_parquet()), ["years", "cost", "g", "y"])
    assert asked(table).answers[0].value == ("years=999",)
    options = ReadOptions(missing=("age=999", "-1"), merge_spellings=("gene",))
    renamed = renamed_table(read_table(SURVEY, options), ["years", "cost", "g", "y"])
    again = read_table(SURVEY, renamed.detected)
    assert (again.columns["years"].missing, len(again.columns["g"].levels)) == (3, 1)
