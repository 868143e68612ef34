import numpy as np
import pytest

from sklearn_lsa.parameters import check_choice, check_count, check_number


def test_numpy_numbers_become_plain_ones():
    assert type(check_count(np.int8(3), "k")) is int
    assert type(check_number(np.float32(1), "share", low=0, high=1)) is float


@pytest.mark.parametrize("value", [True, np.True_, 2.0, "2", None, 0])
def test_what_is_no_count(value):
    with pytest.raises((TypeError, ValueError), match="k must be"):
        check_count(value, "k")


@pytest.mark.parametrize("value", [True, "1", np.nan, np.inf, -0.1, 1.1])
def test_what_is_no_share(value):
    with pytest.raises((TypeError, ValueError), match="share must be"):
        check_number(value, "share", low=0, high=1)


@pytest.mark.parametrize("value", ["c", None, ["a"], np.array(["a", "b"])])
def test_a_wrong_choice_lists_the_right_ones(value):
    with pytest.raises(ValueError, match="mode must be one of 'a', 'b'"):
        check_choice(value, "mode", ["a", "b"])
