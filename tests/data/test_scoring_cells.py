"""A new cell is read as in training, or its row gets a reason and no probability."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import logreg_core as lr
from logreg_core.errors import InputError

NO = None  # the row gets a reason


def trained(form, name="size", values=range(10, 70, 3), **options):
    """Through its file. The column's values are written in this form."""
    rows = "".join(f"{form.format(value)}\t{int(at % 3 == 0)}\n" for at, value in enumerate(values))
    data = lr.load(f"{name}\ty\n{rows}".encode(), scale="none", **options)
    return lr.Model.load(
        lr.Model.of(lr.train(data, lr.Settings(l2=1, optimizer="newton"))).to_json().encode()
    )


def read(model, source):
    """The values that the model sees."""
    if isinstance(source, list):
        cells = "".join(f'{at},"{cell}"\n' for at, cell in enumerate(source))
        source = f"id,{model.recipe.encoder.features[0].name}\n{cells}".encode()
    new, scored = model.recipe.apply(source), model.predict(source)
    assert np.flatnonzero(np.isnan(scored.probabilities)).tolist() == list(new.reasons)
    return [NO if row in new.reasons else values[0] for row, values in enumerate(new.X.tolist())]


@pytest.mark.parametrize(
    ("form", "cells"),
    [
        ("{} kg", {"60 kg": 60, "132 lb": NO, "140 lb": NO, "150 lb": NO, "61": 61, "62kg": 62, "5 g": NO}),
        ("{} kg", {"60": 60, "9O": NO, "tall": NO, "inf": NO, "1.2.3": NO, "": 38.5, "NA": 38.5, "5 kgs": 5}),
        ("{} kg", {"60": 60, "> 132 lb": NO, "> 140 lb": NO, "> 90 kg": 90}),
        ("{} m", {"5 m": 5, "5 ms": NO, "5 mm": NO, "5 M": NO}),
        ("{} years", {"1 year": 1, "10+ years": 10, "6 months": NO}),
        ("${}", {"$5": 5, "($7)": -7, "€5": NO, "5": 5, "$5k": NO, "$1,200.50": 1200.5}),
        ("{}%", {"20%": 20, "0.5 %": 0.5, "35": 35, "0": 0, "５％": 5}),
        ("{}%", {"20%": 20, "0.2": NO, "0.35": NO, "1.5": NO, "0": 0}),
        ("0.{}", {"0.5": 0.5, "20%": NO, "30%": NO, "1e-2": 0.01}),
        ("{}", {"60": 60, "132 lb": NO, "$2": 2, "2024-01-01": NO}),
        ("{}", {"60": 60, "€2": NO, "$2": NO}),
    ],
)
def test_a_cell_is_read_as_in_training_or_not_at_all(form, cells):
    assert read(trained(form), list(cells)) == list(cells.values())


def test_a_unit_in_the_columns_name_is_its_unit():
    assert read(trained("{}", "Weight (kg)"), ["60 kg", "132 lb"]) == [60, NO]


def workbook(*shares):
    file = io.BytesIO()
    pd.DataFrame({"id": range(len(shares)), "size": shares}).to_excel(file, index=False)
    return file.getvalue()


def test_a_workbooks_percent_cells_are_not_taken_for_percentages():
    model = trained("{}%")
    assert read(model, workbook(20, 35.5)) == [20, 35.5]
    for shares in ([0.2, 0.35], [1.2, 1.5]):
        with pytest.raises(InputError, match="percent sign"):
            model.predict(workbook(*shares))


def test_a_table_brings_its_own_unit():
    pounds = lr.load(b"size,y\n132 lb,0\n140 lb,1\n150 lb,0\n").table
    with pytest.raises(InputError, match='"kg"'):
        trained("{} kg").predict(pounds)
    small = lr.load(b"size,y\n0.2%,0\n0.3%,1\n0.5%,0\n").table
    assert read(trained("{}%"), small) == [0.2, 0.3, 0.5]


def test_the_reason_names_the_cell_and_no_note_claims_to_have_filled_it():
    scored = trained("{} kg").predict(b"size\n60\n132 lb\n")
    assert scored.reasons == {1: '"size" has "132 lb", but should hold numbers in "kg".'}
    assert scored.notes == () and scored.to_frame()["size"].tolist() == ["60", "132 lb"]


def test_dates_and_declared_codes():
    days = trained("1970-01-{}", values=range(10, 30))
    assert read(days, ["1970-01-03", "1970-02-30", "soon", "45000"]) == [2, NO, NO, NO]
    assert read(trained("{} kg", missing="999,left"), ["1", "999", "999 kg", "left"]) == [1, *[38.5] * 3]


def test_a_typed_case_is_read_like_a_row():
    model = trained("{},5 kg")
    wanted = model.predict_proba([[1.234]])
    assert model.predict_case({"size": "1,234"}, decimal="comma").probabilities == wanted
    with pytest.raises(InputError, match="132 lb"):
        model.predict_case({"size": "132 lb"})
    levels = trained("{},125 kg", values=[1, 2, 3, 1] * 5, categorical="size", decimal="comma")
    assert not levels.predict_case({"size": "2.125"}, decimal="comma").reasons
    assert list(levels.predict(b"id;size\n1;2,125 kg\n2;2,125 lb\n").reasons) == [1]


def test_a_model_file_of_version_1_scores_as_it_did():
    """The file and the probabilities are those of release 0.2.0, on a generated table."""
    model = lr.Model.load(Path(__file__).parents[1] / "model" / "version_1.json")
    scored = model.predict(
        b"weight,age,site\n60 kg,30,a\n80 kg,999,b\n75,NA,a\n9O,30,a\n60 kg,30,b\n60 kg,3,b\n"
    )
    assert scored.probabilities[:3] == pytest.approx(
        [0.31030180976892774, 0.5149778887672583, 0.6571167328456212]
    )
    assert list(scored.reasons) == [3] and "too old to know the unit" in " ".join(scored.notes)
