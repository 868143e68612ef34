import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_lsa.rating_scale import (
    RatingScale,
    check_ratings,
    check_score_range,
    check_scores,
)
from sklearn_lsa.rating_scale.inference import score_step

infer = RatingScale.infer


@pytest.mark.parametrize(
    ("levels", "step"),
    [
        ([1, 2, 4], 1),
        ([0, 2, 4], 2),
        ([1, 3, 5], 2),
        ([0, 3, 5], 1),
        ([1, 2.5, 3], 0.5),
        ([-1, -0.25, 0.5, 1], 0.25),
        ([0.1, 0.2, 0.7], 0.1),
        ([0, 0.33, 0.67, 1], 1 / 3),
        ([200, 280, 400], 40),
        ([3], 1),
        ([0.1234, 0.7391, np.pi, np.e], 0),
    ],
)
def test_many_scores_show_their_step(levels, step):
    assert score_step(levels * 20) == pytest.approx(step)


@pytest.mark.parametrize(
    ("scores", "step"),
    [
        ([2, 4, 4, 2], 1),
        ([1, 6], 1),
        ([2, 4, 6], 1),
        ([4] * 50 + [2], 1),
        ([1.5, 2.5], 0.5),
        ([2.5], 0.5),
        ([0, 1000], 1),
        ([0, 40, 80, 120, 160], 40),
    ],
)
def test_a_few_scores_do_not_show_that_levels_are_skipped(scores, step):
    assert score_step(scores) == step


@pytest.mark.parametrize("n_essays", [2, 3, 5, 10, 20])
def test_small_samples_of_a_whole_number_scale_keep_its_step(n_essays):
    samples = np.random.default_rng(0).binomial(10, 0.6, (300, n_essays)) + 2
    assert {score_step(sample) for sample in samples} == {1}


def draw(levels, n, seed=0):
    """Marks in a bell shape over the levels."""
    places = np.random.default_rng(seed).normal(0.5, 0.25, n) * (len(levels) - 1)
    return np.array(levels, float)[np.rint(places).clip(0, len(levels) - 1).astype(int)]


def lengths_for(marks, seed=0):
    noise = np.random.default_rng(seed).normal(0, 40, len(marks))
    return 300 + 60 * (marks - marks.mean()) / marks.std() + noise


def test_rounding_follows_the_scale_wherever_it_starts():
    assert_array_equal(infer([1, 3, 5] * 10).round([2.2, 3.9]), [3, 3])
    assert_array_equal(infer([-1, -0.5, 1]).round([-0.7, 0.2]), [-0.5, 0])
    assert_array_equal(infer([0.1, 0.2, 0.7]).round([0.29]), [0.3])
    assert_array_equal(infer([1, 2, 3]).round([1.5, 2.5, 9, np.nan]), [2, 2, 3, np.nan])
    assert infer([2, 3], score_range=(0, 5)).levels == (0, 1, 2, 3, 4, 5)


def test_a_continuous_scale_is_clipped_but_not_rounded():
    scores = np.random.default_rng(0).normal(size=50)
    assert_array_equal(infer(scores).round([0.123456, 9]), [0.123456, scores.max()])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("n", [60, 600])
@pytest.mark.parametrize(
    "levels",
    [
        [0, 5, 8, 10],
        [1, 2, 2.7, 3.3, 3.7, 4],
        [0, 0.33, 0.67, 1, 1.33, 1.67, 2],
        [0, 50, 75, 90, 100],
        [1, 1.5, 2, 2.5, 3],
    ],
)
def test_only_the_raters_levels_are_given(levels, n, seed):
    scale = infer([*levels, *draw(levels, n, seed)])
    assert scale.levels == tuple(levels)
    assert_array_equal(np.unique(scale.round(np.linspace(-5, 105, 2000))), levels)


def test_unused_thirds_are_written_as_the_raters_write_them():
    assert infer([0, 0.33, 1, 1.67, 2]).levels == (0, 0.33, 0.67, 1, 1.33, 1.67, 2)
    assert infer([2.7, 3.3, 3.7, 4] * 2).levels == (2.7, 3, 3.3, 3.7, 4)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("levels", "n", "strays"),
    [
        (range(1, 7), 150, [3.5]),
        (range(1, 7), 150, [2.5, 2.5, 6.5, 4.25]),
        (range(1, 7), 20, [4.5]),
        (range(50, 101, 5), 100, [83]),
        ([0, 5, 8, 10], 150, [7]),
    ],
)
def test_a_few_marks_between_levels_do_not_define_the_scale(levels, n, strays, seed):
    marks = [*strays, *levels, *draw(levels, n, seed)]
    scale = infer(marks)
    assert scale.levels == tuple(levels)
    assert np.flatnonzero(scale.off_level(marks)).tolist() == list(range(len(strays)))


@pytest.mark.parametrize("seed", range(20))
def test_thirty_marks_out_of_100_allow_any_whole_number(seed):
    marks = draw(range(55, 101), 30, seed)
    assert infer(marks).levels == tuple(np.arange(marks.min(), marks.max() + 1))


def test_a_scale_where_1_is_best_mirrors_the_usual_one():
    marks = np.array([1, 6, *draw(range(1, 7), 40)])
    lengths, predictions = lengths_for(marks), np.arange(0, 7, 0.25)
    usual, mirrored = infer(marks), infer(7 - marks, levels=range(6, 0, -1))
    assert (usual.higher_is_better, mirrored.higher_is_better) == (True, False)
    assert mirrored.worst == 7 - usual.worst
    assert_array_equal(mirrored.orient(7 - marks), marks)
    assert_array_equal(mirrored.round(7 - predictions), 7 - usual.round(predictions))
    doubted = infer(7 - marks, lengths=lengths)
    assert (doubted.higher_is_better, doubted.is_direction_known) == (True, False)


def test_unclear_evidence_leaves_the_highest_mark_best():
    rng = np.random.default_rng(0)
    scales = [
        infer(draw(range(1, 7), 30, n), lengths=rng.random(30)) for n in range(200)
    ]
    assert sum(not scale.is_direction_known for scale in scales) <= 5
    wrong_answers_are_longer = np.arange(40) % 2
    assert infer(
        1 - wrong_answers_are_longer, lengths=wrong_answers_are_longer
    ).is_direction_known


def test_given_levels_set_the_direction_and_the_names():
    assert infer([2, 3], levels=[6, 5, 4, 3, 2, 1]).worst == 6
    marks = pd.Categorical(["B", None, "C"], ["C", "B", "A"], ordered=True)
    scale = infer(pd.Series(marks))
    assert scale == infer(["A"], levels=["C", "B", "A"])
    assert_array_equal(scale.to_numbers([" b", "", "C"]), [1, np.nan, 0])
    assert scale.to_marks([1.4, np.nan, -3]).equals(marks)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (["A", "E"], {"levels": ["B", "A"]}, "Row 1 of y is 'E', which is none"),
        ([1, 7], {"levels": [1, 2, 3]}, "Row 1 of y is 7, outside the levels"),
        ([1], {"levels": [1, 3, 2]}, "rise or fall"),
        (["A"], {"levels": ["A", "B", "A"]}, "twice"),
        ([1], {"levels": {1: [1, 2], 2: [1, 2, 3]}}, "from worst to best"),
        (["A"], {"levels": "BA"}, "at least two"),
        (["A"], {"levels": {"B", "A"}}, "from worst to best"),
        ([1], {"levels": [1, 2], "score_range": (0, 9)}, "Leave it out"),
        ([np.nan], {}, "no score"),
        (["A", "B"], {}, "pass levels="),
    ],
)
def test_a_bad_scale_is_named(y, options, message):
    with pytest.raises(ValueError, match=message):
        infer(y, **options)


def test_scores_come_from_any_column():
    for scores in ["0", "2.5"], [[0], [2.5]], pd.Series([0, 2.5], [7, 3], "Float64"):
        assert_array_equal(check_scores(scores), [0, 2.5])


@pytest.mark.parametrize("bad", [None, np.nan, pd.NA, np.inf, "", "B+"])
def test_a_bad_score_is_named_by_its_row(bad):
    with pytest.raises(ValueError, match="Row 1 of y"):
        check_scores([1, bad])


def test_the_range_must_hold_the_scores():
    scores = np.array([2.0, 5.0])
    assert check_score_range(None, scores) == (2, 5)
    with pytest.raises(ValueError, match="Row 1 of y is 5"):
        check_score_range((0, 4), scores)
    with pytest.raises(ValueError, match="lowest, highest"):
        check_score_range((6, 0), scores)


def test_ratings_may_be_missing_but_not_wrong():
    table = pd.DataFrame({"a": pd.array([0, None], "Int64"), "b": ["", "3"]})
    assert_allclose(check_ratings(table, 2), [[0, np.nan], [np.nan, 3]])
    with pytest.raises(ValueError, match="Row 1, column 0 of ratings is 'good'"):
        check_ratings([[1, 2], ["good", 2]], 2)
    with pytest.raises(ValueError, match="a row for each of the 3 essays"):
        check_ratings([[1, 2, 3], [1, 2, 3]], 3)
    with pytest.raises(ValueError, match="every cell is missing"):
        check_ratings([[None, np.nan]], 1)
