"""What a file declares is used, and files as ordinary programs write them are read."""

import sys

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy.io import savemat

from logreg_core.data.dataset import load, prepare
from logreg_core.data.messages import Question
from logreg_core.data.read import isolated, read_table
from logreg_core.errors import InputError
from tests.data.test_formats import CSV, X, Y, saved, zipped


def test_value_labels_say_what_is_missing_and_what_is_positive(tmp_path):
    columns = {
        "years": ([-9, *range(23)], {-9: "Refused"}),
        "scale": ([1, 2, 3, 4] * 6, {1: "Never", 4: "Always"}),
        "visits": ([97, -9, *range(22)], {97: "Lives abroad", -9: "Refused"}),
        "status": ([-8, *Y[1:]], {-8: "Don't know", 0: "Passed", 1: "Failed"}),
        "group": (Y + 1, {1: "case", 2: "control"}),
        "offer": (Y, {0: "Accepted", 1: "Refused"}),
    }
    frame = pd.DataFrame({name: values for name, (values, _) in columns.items()})
    labels = {name: labels for name, (_, labels) in columns.items()}
    pyreadstat.write_dta(frame, tmp_path / "a.dta", variable_value_labels=labels)
    table = read_table(tmp_path / "a.dta")
    assert [column.missing for column in table.columns.values()] == [1, 0, 1, 1, 0, 0]
    for target, positive in {"status": "Failed", "group": "case", "offer": "Refused"}.items():
        assert load(table, target=target, features="years,scale").positive == positive
    with pytest.raises(Question, match=r'97 in "visits".*Lives abroad') as raised:
        load(table, target="group")
    visits = load(tmp_path / "a.dta", target="group", missing=raised.value.answers[1].value).table.columns[
        "visits"
    ]
    np.testing.assert_array_equal(visits.values[:2], [97, np.nan])


@pytest.mark.parametrize(
    "variables",
    [
        {"X": X, "labels": Y, "lambda": 3},
        {"features": X, "y": Y, "theta": [1, 2, 3, 4]},
        {"X": X.T, "outcome": Y},
        {"meas": X, "species": np.array(["a", "b"], object)[Y]},
    ],
)
def test_matlab_finds_the_classes(variables):
    data = load(saved(lambda file: savemat(file, variables)), scale="none")
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), Y.tolist())


def test_matlab_does_not_choose_between_two_vectors():
    with pytest.raises(InputError, match="the classes y"):
        load(saved(lambda file: savemat(file, {"X": X, "a": Y, "b": 1 - Y})))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_small_file_cannot_take_all_memory(monkeypatch):
    monkeypatch.setattr(isolated, "reading_memory", lambda size: 400_000_000)
    zeros = {"X": np.zeros((60_000, 1000), np.uint8), "y": np.arange(60_000) % 2}
    with pytest.raises(InputError, match="Memory ran out"):
        load(saved(lambda file: savemat(file, zeros, do_compression=True)))


ARFF = b"""@relation r % about
@attribute class {1,2,3} % first
@attribute seen date "dd.MM.yyyy 'at' HH:mm"
@attribute share real
@data
1,'02.01.1970 at 12:00',5%, {3} % checked
2,?,6% % it's fine
{0 3, 1 "01.02.1970 at 00:00", 2 7%}, {2}
1,?,8%
2,?,?
3,?,9%
"""


def test_arff_weights_comments_dates_and_class():
    data = load(ARFF, scale="none")
    assert (data.target, data.terms, data.counts.tolist()) == ("class", ("share",), [3, 1, 2, 1, 1, 1])
    np.testing.assert_array_equal(data.table.columns["seen"].values[:3], [1.5, np.nan, 31])
    assert load(ARFF, features="share").counts is not None
    unweighted = load(ARFF, exclude="instance weight")
    assert prepare(unweighted.table, unweighted.options).counts is None


def test_arff_levels_are_as_declared():
    content = b"@relation r\n@attribute k {NA,red,Red,'5 %'}\n@attribute y {0,1}\n@data\n"
    column = read_table(content + b"NA,0\nred,1\nRed,0\n?,1\n'5 %',0\n").columns["k"]
    assert (sorted(column.levels), column.missing, column.doubts) == (["5 %", "NA", "Red", "red"], 1, ())


def test_a_model_of_an_arff_file_reads_its_question_marks_in_a_csv_file():
    data = load(b"@relation r\n@attribute k {a,b}\n@attribute y {0,1}\n@data\na,0\nb,1\n?,0\nNA,1\n")
    new = data.recipe.apply(b"k,y\n?,0\n")
    assert (new.reasons, new.X.tolist()) == ({}, data.X[2:3].tolist())


def test_libsvm_labels():
    data = load(b"1.0e+00 1:0.5 2:99\n-1.0e+00 2:3\n1.0e+00 1:2\n", scale="none")
    assert (data.X.tolist(), data.classes) == ([[0.5, 99], [0, 3], [2, 0]], ("-1", "1"))
    for content in (b"1,3 1:0.5 2:1\n2 2:3\n", b"2 2:3\n1,3 1:0.5 2:1\n"):
        with pytest.raises(InputError, match="several labels"):
            load(content)


@pytest.mark.parametrize("rows_before", [0, 300])
@pytest.mark.parametrize("last", [False, True])
def test_quotes_between_tabs_are_text(rows_before, last):
    remarks = ["plain"] * rows_before + ['"said so', 'a 5" nail', '"Yes" she said', '"open', 'shut"', "end"]
    lines = [f"{n}\t{n % 2}\t{cell}" if last else f"{n}\t{cell}\t{n % 2}" for n, cell in enumerate(remarks)]
    header = "x\ty\tremark" if last else "x\tremark\ty"
    column = read_table("\n".join([header, *lines]).encode()).columns["remark"]
    assert [column.levels[code] for code in column.values] == remarks


@pytest.mark.parametrize("quote", ['"', ""])
def test_r_writes_a_text_column_first(quote):
    rows = [f"'{n + 1}'\t'{'ab'[n % 3 % 2]}'\t'{'uv'[n % 2]}'" for n in range(20)]
    table = read_table("\n".join(["'name'\t'y'", *rows]).replace("'", quote).encode())
    assert (list(table.columns), table.columns["name"].levels) == (["unnamed", "name", "y"], ("a", "b"))


@pytest.mark.parametrize("parts", [{"licenses.csv": CSV, "LICENSE": "MIT"}, {"license_plates.txt": CSV}])
def test_a_zipped_table_may_be_named_like_a_licence(parts):
    assert load(zipped(parts)).y.tolist() == Y.tolist()
