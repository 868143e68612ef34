import numpy as np

from sklearn_lsa.datasets import load_heart


def test_heart_is_as_described(heart):
    assert len(set(heart.essays)) == len(heart.scores) == 150
    assert len(set(heart.passages)) == len(heart.titles) == 42
    assert len(set(heart.expectations)) == 6
    assert all(map(str.strip, heart.essays + heart.passages + heart.expectations))


def test_every_score_can_be_cross_validated(heart):
    levels, counts = np.unique(heart.scores, return_counts=True)
    assert levels.tolist() == [1, 2, 3, 4, 5, 6]
    assert counts.min() >= 5


def test_essays_are_not_sorted_by_score(heart):
    assert abs(np.corrcoef(np.arange(150), heart.scores)[0, 1]) < 0.2


def test_changing_one_copy_leaves_the_next_alone(heart):
    load_heart().scores[:] = 0
    assert load_heart().scores.tolist() == heart.scores.tolist()
