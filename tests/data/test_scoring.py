"""New rows are encoded as the training rows were, whatever their own file suggests."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from logreg_core.data.dataset import load
from logreg_core.data.design import Recipe
from logreg_core.data.messages import Question
from logreg_core.errors import InputError


def design_new(data, source):
    """Through JSON, as a model file would carry the recipe."""
    return Recipe.from_dict(json.loads(json.dumps(data.recipe.to_dict()))).apply(source)[:3]


TRAINING = b"id;x;grade;y\n1;1,5;7;no\n2;2,5;A;yes\n3;4;B;no\n4;9;7;yes\n5;6;A;no\n6;3;B;yes\n"


@pytest.fixture(scope="module")
def data():
    return load(TRAINING, scale="none")


@pytest.mark.parametrize(
    "text",
    [
        "x,grade\n1.234,7\n",
        "GRADE ,extra, X\n7.0,1,1.234\n",
        "x;grade;y\n1,234;7;\n",
        "x\tgrade\n1,234\t7\n",
        "New cases\n\nx,grade\n1.234,7\n",
        "9,1.234,7,no\n",
        "9,1.234,7\n",
        "1.234,7\n",
    ],
)
def test_one_row_in_many_forms(data, text):
    assert design_new(data, io.StringIO(text))[1].tolist() == [[1.234, 0, 0]]


def test_the_training_file_gives_the_training_matrix():
    data = load(TRAINING, degree=3)
    np.testing.assert_array_equal(design_new(data, TRAINING)[1], data.X)
    np.testing.assert_array_equal(design_new(data, data.table.to_frame())[1], data.X)


def test_every_row_is_kept_as_written(data):
    content = b"who,x,grade\n007,absent,a\n123456789012345678,$2,B\nNA,,b\n"
    table, matrix, notes = design_new(data, content)
    assert matrix.tolist() == [[3.5, 1, 0], [2, 0, 1], [3.5, 0, 1]]
    assert "2 missing values filled with the training median, 3.5" in " ".join(notes)
    assert table.to_frame().to_csv(index=False, lineterminator="\n").encode() == content


def test_renamed_columns_answer_to_both_names():
    data = load(TRAINING, names="id,score,class,y", scale="none")
    for content in (b"x,grade\n2,B\n", b"class,score\nB,2\n"):
        assert design_new(data, content)[1].tolist() == [[2, 0, 1]]


def test_a_model_without_names_takes_columns_by_position():
    data = load(b"1.5,7,0\n2.5,3,1\n4,4,0\n", scale="none")
    for source in (b"45,85", b"first,second\n45,85\n", pd.DataFrame([[45, 85]]), b"col2,col1\n85,45\n"):
        assert design_new(data, source)[1].tolist() == [[45, 85]]


def test_a_single_column(data):
    data = load(TRAINING, features="x", scale="none")
    assert design_new(data, b"x\n1,5\n2,5\n")[1].tolist() == [[1.5], [2.5]]
    assert design_new(data, b"1.5\n2.5\n")[1].tolist() == [[1.5], [2.5]]


def test_forced_kinds_and_date_order_travel_with_the_model():
    training = b"on,fee,day,y\ntrue,$5,13/01/1970,0\nfalse,$7,02/01/1970,1\n"
    data = load(training, numeric="on,day", categorical="fee", scale="none")
    assert design_new(data, b"on,fee,day\nTRUE,$7.00,01/02/1970\n")[1].tolist() == [[1, 1, 31]]
    with pytest.raises(InputError, match='should hold dates, but has "45000"'):
        design_new(data, b"on,fee,day\n1,7,45000\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"x,other\n1,A\n", 'lack the column "grade"'),
        (b"x,grade\ntall,A\n", 'should hold numbers, but has "tall"'),
        (b"1,2,3,4,5\n", "5 columns"),
    ],
)
def test_refusals(data, content, cause):
    with pytest.raises(InputError, match=cause):
        design_new(data, content)


def test_a_row_that_cannot_be_scored_gets_a_reason_and_the_others_are_scored():
    new = load(TRAINING, degree=2).recipe.apply(b"x,grade\n1,A\n2,Z\n3,\n1e200,A\n")
    assert list(new.reasons) == [1, 2, 3] and np.isfinite(new.X).all()
    assert 'has "Z"' in new.reasons[1] and "is empty" in new.reasons[2] and "too large" in new.reasons[3]


@pytest.mark.parametrize(
    "source",
    [
        b"id,Exam 1,Exam 2\n1,45,85\n",
        b"1,45,85\n",
        b"id,Exam 1\n7,45\n",
        b"1,45,0\n2,50,1\n3,9,1\n",
        np.array([[1, 45, 85]]),
    ],
)
def test_columns_are_not_taken_by_a_position_that_may_be_wrong(source):
    with pytest.raises(Question) as asked:
        load(b"1.5,7,0\n2.5,3,1\n4,4,0\n").recipe.apply(source)
    assert asked.value.setting == "names"


def test_arrays_and_lists():
    data = load(b"a,b,y\n1.5,7,0\n2.5,3,1\n4,4,0\n", scale="none")
    for source in (np.array([[45, 85]]), np.array([45.0, 85]), [[45, 85]], [45, 85], (45, 85)):
        assert design_new(data, source)[1].tolist() == [[45, 85]]
    with pytest.raises(Question):
        design_new(data.but(features="b,a"), [[45, 85]])


@pytest.mark.parametrize("separator", ",;\t")
def test_the_decimal_mark_chosen_for_training_holds(separator):
    data = load(b"x;z;y\n36.665;1;0\n20.267;4;1\n", decimal="comma", scale="none")
    assert design_new(data, f"x{separator}z\n41.250{separator}2\n".encode())[1].tolist() == [[41250, 2]]


@pytest.mark.parametrize("encoding", ["iso8859-7", "utf-8"])
def test_the_encoding_chosen_for_training_holds_unless_the_rows_are_unicode(encoding):
    data = load("πόλη,y\nΑθήνα,0\nΠάτρα,1\n".encode("iso8859-7"), encoding="iso8859-7", scale="none")
    assert design_new(data, "πόλη\nΠάτρα\n".encode(encoding))[1].tolist() == [[1]]


@pytest.mark.parametrize("name", ["Max", "Min", "Total", "Average"])
def test_a_last_row_is_a_case_whatever_its_name(data, name):
    rows = "".join(f"p{n},{n},{'AB'[n % 2]},{'yes' if n % 2 else 'no'}\n" for n in range(8))
    assert len(design_new(data, f"who,x,grade,y\n{rows}{name},3,A,\n".encode())[1]) == 9


def test_codes_for_no_answer_travel_with_the_model():
    table = pd.DataFrame({"age": [999, *range(20, 60, 2), 30], "y": [0, 1] * 11})
    assert design_new(load(table, scale="none", missing="age=999"), b"age\n999\n25\n")[1].tolist() == [
        [38],
        [25],
    ]


@pytest.mark.parametrize("junk", [None, "x", -1, 0, [], [None], {}, float("nan"), 1e400, [["a"]]])
def test_a_damaged_recipe_is_refused_or_still_scores(data, junk):
    good = data.recipe.to_dict()
    damaged = [good | {key: junk} for key in good]
    for at, feature in enumerate(good["features"]):
        damaged += [
            good | {"features": [*good["features"][:at], feature | {key: junk}, *good["features"][at + 1 :]]}
            for key in feature
        ]
    refused = 0
    for values in damaged:
        try:
            assert np.isfinite(Recipe.from_dict(values).apply(b"x,grade\n,A\n").X).all()
        except InputError:
            refused += 1
    assert refused > len(damaged) / 2


NAMED = {"source": b"1.5,7,0\n2.5,3,1\n4,4,0\n", "names": "Exam 1,Exam 2,y", "scale": "none"}


@pytest.mark.parametrize("header", ["exam2,exam1", "EXAM_2,Exam.1", "Exam 2,exam 1"])
def test_names_are_found_whatever_their_case_and_spacing(header):
    assert design_new(load(**NAMED), f"{header}\n85,45\n".encode())[1].tolist() == [[45, 85]]


@pytest.mark.parametrize("header", ["student,exam1", "second,first", "exam1,exam_1", "exam12,exam1"])
def test_a_header_that_contradicts_given_names_is_not_taken_by_position(header):
    with pytest.raises(Question, match='"Exam 2"'):
        design_new(load(**NAMED), f"{header}\n1001,45\n".encode())
    assert design_new(load(**NAMED), b"45,85\n")[1].tolist() == [[45, 85]]


def test_numbered_names_out_of_order_are_not_taken_by_position():
    with pytest.raises(Question):
        design_new(load(NAMED["source"]), b"exam2,exam1\n85,45\n")
