import pytest

import logreg_core as lr


@pytest.mark.parametrize("name", ["beta", "beta2", "delta", "zeta", "gamma", "eps", "meta", "dt", "v"])
def test_a_name_without_a_value_is_not_taken_for_another(name):
    with pytest.raises(lr.InputError, match=f"{name} = 0.9") as caught:
        lr.Settings(rule=f"beta1 = 0.5\ntheta = theta - {name}*g")
    assert 'Did you mean "rate"' not in str(caught.value) and 'Did you mean "g"' not in str(caught.value)
