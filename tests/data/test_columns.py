"""What a column's cells are read as."""

import io

import numpy as np
import pandas as pd
import pytest

from logreg_core.data.dataset import load
from logreg_core.data.options import ReadOptions
from logreg_core.data.read import read_table
from logreg_core.errors import InputError

NAN = np.nan


def text_of(cells, separator=";"):
    rows = "".join(f'"{cell}"{separator}{row % 2}\n' for row, cell in enumerate(cells))
    return io.StringIO(f"x{separator}y\n{rows}")


def column_of(cells, separator=";", **options):
    return read_table(text_of(cells, separator), ReadOptions(**options)).columns["x"]


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1,234", "2,5"], ";", [1.234, 2.5]),
        (["1,234", "1,234,567"], ";", [1234, 1234567]),
        (["1.234", "2,5"], ";", [1234, 2.5]),
        (["1,234", "817"], ",", [1234, 817]),
        (["1.234", "817"], ",", [1.234, 817]),
        (["1,234", "0,817"], ",", [1.234, 0.817]),
        (["1,234", "2,345"], ";", [1.234, 2.345]),
        (["1.5", "2,5", "3.5"], ";", [1.5, 2.5, 3.5]),
        (["1,23,456", "7"], ",", [123456, 7]),
        (["-$5", "$-6", "($7.50)", "$(8)", "9"], ",", [-5, -6, -7.5, -8, 9]),
        (["1", "NA", "n/a", "?", "-", ".", "#N/A", "#DIV/0!", "null", "", "2"], ",", [1, *[NAN] * 9, 2]),
        (["1", "inf", "-Infinity", "1e999", "nan", "2"], ",", [1, NAN, NAN, NAN, NAN, 2]),
        (["1", "2", "3", "12k"], ",", [1, 2, 3, NAN]),
        (["1 kg", "2 kg", "3 kg", "4 lb"], ",", [1, 2, 3, NAN]),
        (["$1", "$2", "$3", "€4"], ",", [1, 2, 3, NAN]),
        (["10%", "20%", "30%", "0.4"], ",", [10, 20, 30, NAN]),
        (["1", "2", "3", "10²"], ",", [1, 2, 3, NAN]),
        ([*range(12), *["None"] * 12], ",", [*range(12), *[NAN] * 12]),
    ],
)
def test_numbers(cells, separator, expected):
    column = column_of(cells, separator)
    assert (column.kind, column.problem) == ("number", "")
    np.testing.assert_array_equal(column.values, expected)
    assert column.missing == np.isnan(expected).sum()


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["None", "unknown", "NA", "a"], ("a", "None", "unknown")),
        (["Red", " red ", "RED", "Red", "blue"], ("blue", "Red")),
        (["Köln", "Ko\u0308ln", "New\u00a0York", "New York", "New York"], ("Köln", "New York")),
        (["+", "-", "+"], ("+", "-")),
        (["0", "1", "2"] * 9 + ["3+", "3+"], ("0", "1", "2", "3+")),
        (["3G", "4G", "5G"], ("3G", "4G", "5G")),
        (["10-14", "15-19"], ("10-14", "15-19")),
        (["may", "june"], ("june", "may")),
    ],
)
def test_categories(cells, levels):
    assert column_of(cells).levels == levels


@pytest.mark.parametrize(
    ("cells", "separator"),
    [(["1.234", "817"], ";"), (["1,234", "2,345"], "\t"), (["1.5", "2,5", "1,234"], ";")],
)
def test_an_ambiguous_mark_stops_only_the_user_of_that_column(cells, separator):
    assert column_of(cells, separator).problem
    with pytest.raises(InputError, match=r"1.234.*line \d.*decimal mark"):
        load(text_of(cells, separator))
    assert not column_of(cells, separator, decimal="comma").problem


def test_other_columns_settle_the_mark():
    table = read_table(b"a;b\n1.234;0,5\n817;1,5\n")
    assert (table.columns["a"].values.tolist(), table.detected.decimal) == ([1234, 817], "comma")


@pytest.mark.parametrize(
    "spelling",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%m-%d-%y", "%d %b %Y"],
        *["%d-%b-%y", "%B %d, %Y", "%A, %d %B %Y", "%d%b%Y", "%Y年%m月%d日", "%Y-%m-%d %H:%M:%S"],
        *["%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", "%a %b %d %H:%M:%S %Y", "%Y-%m-%d %H:%M+00:00"],
    ],
)
def test_dates(spelling):
    moments = pd.to_datetime(["2024-01-31 18:30", "1999-02-03 00:15", "2024-12-01 12:00"])
    moments = moments if "%M" in spelling else moments.normalize()
    column = column_of(moments.strftime(spelling))
    assert (column.kind, column.problem) == ("date", "")
    np.testing.assert_allclose(column.values, (moments - pd.Timestamp(0)) / pd.Timedelta(days=1), rtol=1e-14)


def test_an_ambiguous_date_stops_only_the_user_of_that_column():
    content = b"when,x,y\n01/02/1970,5,0\n02/03/1970,3,1\n"
    assert load(content).left_out == {"when": "dates"}
    with pytest.raises(InputError, match=r'"01/02/1970".*line 2.*date order'):
        load(content, features="when")
    assert load(content, features="when", date_order="day-first", scale="none").X.tolist() == [[31], [60]]
    assert load(content, features="when", date_order="month-first", scale="none").X.tolist() == [[1], [33]]


def test_the_preview_keeps_ids_and_stray_words():
    content = (
        b"zip,card,x,n\n01234,123456789012345678,1.5,1\n99999,123456789012345679,absent,\n5,7,2,3\n6,8,3,4\n"
    )
    assert read_table(content).to_frame().to_csv(index=False, lineterminator="\n").encode() == content
    assert read_table(content).to_frame(2).shape == (2, 4)


@pytest.mark.parametrize(
    "table",
    [
        b"ratio,y\n1,0\n2,1\ninf,1\n3,0\n7,1\n",
        pd.DataFrame({"ratio": [1, 2, np.inf, 3, 7], "y": [0, 1, 1, 0, 1]}),
    ],
)
def test_an_infinite_value_is_not_replaced_on_a_guess(table):
    with pytest.raises(InputError, match='"inf" in "ratio"') as asked:
        load(table)
    assert asked.value.answers[0].keyword == "numeric=['ratio']"
    assert load(table, numeric="ratio", scale="none").X.ravel().tolist() == [1, 2, 2.5, 3, 7]
