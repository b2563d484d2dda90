import pandas as pd
import pytest

import logreg_core as lr
from logreg_core.data.editing import edited, edited_points, is_editable

FRAME = pd.DataFrame(
    {"a": [1.0, 2, 3, 4, 5], "b": [5.0, 3, 1, 4, 2], "pet": ["cat", None, "dog", "cat", "dog"]}
)


def test_edits_are_made_in_order_on_a_copy_of_the_rows_in_use():
    data = lr.load(FRAME, target="pet")
    copy = edited(data, ("add 9 8.5 1", "move 1 -1 -2", "relabel 0", "remove 3"))
    assert copy.to_frame().to_numpy().tolist() == [
        [1, 5, "dog"],
        [-1, -2, "dog"],
        [4, 4, "cat"],
        [9, 8.5, "dog"],
    ]
    assert copy.name.endswith("(edited)")
    assert data.table.rows == 5


@pytest.mark.parametrize(
    "edit", ["add 1 2 7", "add nan 2 0", "move 99 1 1", "remove", "relabel x", "paint 1"]
)
def test_a_senseless_edit_is_refused(edit):
    with pytest.raises(lr.InputError, match="cannot be made"):
        edited(lr.load(FRAME, target="pet"), (edit,))


def test_only_two_number_features_can_be_edited(exams):
    assert is_editable(exams)
    assert not is_editable(lr.load_sample("penguins"))


def test_a_point_keeps_its_name_and_its_class():
    edits = ("remove p1", "remove p1", "add 9 8 =cat", "move p3 0 0", "relabel p0 =dog", "move p77 1 1")
    for positive in ("cat", "dog"):
        copy = edited(lr.load(FRAME, target="pet", positive=positive), edits)
        assert copy.to_frame().to_numpy().tolist() == [
            [1, 5, "dog"],
            [4, 4, "cat"],
            [0, 0, "dog"],
            [9, 8, "cat"],
        ]


def test_edits_by_position_can_be_spelt_by_name():
    edits = ("remove 1", "add 9 8 1", "relabel 1", "move 3 0 0")
    named = edited_points(lr.load(FRAME, target="pet"), edits).edits
    assert named == ("remove p1", "add 9 8 =dog", "relabel p2 =dog", "move n0 0 0")
