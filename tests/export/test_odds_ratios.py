import math

import pytest

from logreg_core.export.readable import ratio_texts


@pytest.mark.parametrize(
    ("ratios", "texts"),
    [
        ((0.999973, 0.999961, 0.999985), ["0.999973", "0.999961", "0.999985"]),
        ((1.0000234, math.nan, math.nan), ["1.000023", "", ""]),
        ((1.23456, 1.00004, 1.52407), ["1.235", "1.00004", "1.524"]),
        ((2.50004, 2.50001, 2.50007), ["2.50004", "2.50001", "2.50007"]),
        ((1, 0.5, 2), ["1", "0.5", "2"]),
    ],
)
def test_a_ratio_and_its_interval_have_the_digits_that_tell_them_from_one_and_from_each_other(ratios, texts):
    assert ratio_texts(*map(math.log, ratios)) == texts


def test_ratios_that_no_float_can_hold():
    assert ratio_texts(-3e-17, 1000 * math.log(10)) == ["1 − 3e-17", "10^1000"]
