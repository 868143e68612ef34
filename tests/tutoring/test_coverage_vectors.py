"""The geometry, on turns that are given as vectors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import nnls
from sklearn.preprocessing import normalize

from sklearn_lsa import SpanCoverage

either_span = pytest.mark.parametrize("positive", [True, False])


def fitted(expectations, **options):
    return SpanCoverage(expectations, "passthrough", **options).fit()


@either_span
def test_table_2(table_2_vectors, positive):
    expectation, turns = table_2_vectors
    trace = fitted(expectation, positive=positive).trace(turns)
    assert trace["turn"].tolist() == [1, 2, 3, 4, 5]
    assert trace["sum_cosine"].round(3).tolist() == [0.431, 0.43, 0.751, 0.713, 0.667]
    assert trace["novelty"].round(2).tolist() == [1, 0.99, 0.88, 0.98, 0.97]
    assert trace["gain"].round(3).tolist() == [0.431, 0.175, 0.885, 0, 0]
    assert trace["coverage"].round(3).tolist() == [0.431, 0.466, 1, 1, 1]


@either_span
@pytest.mark.parametrize("seed", range(5))
def test_without_a_gate_coverage_is_the_least_squares_projection(seed, positive):
    rng = np.random.default_rng(seed)
    targets = normalize(rng.normal(size=(3, 12)))
    answers = [rng.normal(size=(n, 12)) for n in rng.integers(1, 20, size=30)]

    def length(turns, target):
        if positive:
            return np.linalg.norm(nnls(turns.T, target, maxiter=1000)[0] @ turns)
        return np.linalg.norm(np.linalg.lstsq(turns.T, target, rcond=None)[0] @ turns)

    expected = [[length(turns, target) for target in targets] for turns in answers]
    found = fitted(targets, positive=positive, gate=0).transform(answers)
    assert_allclose(found, expected, atol=1e-5)


@either_span
def test_empty_turns_cover_nothing(positive):
    model = fitted([[1, 2, 3, 4, 5, 6]], positive=positive)
    assert model.transform([np.zeros((5, 6)), []]).tolist() == [[0], [0]]
    assert model.transform([]).shape == (0, 1)


@either_span
def test_a_turn_said_20_times_is_said_once(positive):
    turn = np.array([[1.0, 2, 0]])
    louder = turn * np.arange(1, 21)[:, None]
    model = fitted([[1, 1, 1]], positive=positive)
    assert_allclose(model.transform([turn, turn.repeat(20, 0), louder]), 0.6**0.5)


def test_near_copies_of_an_off_topic_turn_cover_nothing():
    rng = np.random.default_rng(0)
    target, turn = np.eye(50)[:2]
    answer = [turn, *(turn + 0.001 * rng.normal(size=(4, 50)))]
    assert fitted([target], positive=False).transform([answer]) > 0.1
    assert fitted([target]).transform([answer]) == 0


def test_turns_that_point_away_cover_nothing():
    answer = [[-1, 2, 0], [-1, 0, 2]]
    assert fitted([[1, 0, 0]], positive=False).transform([answer]) > 0.5
    assert fitted([[1, 0, 0]]).transform([answer]) == 0


@pytest.mark.parametrize("n_dimensions", [50, 100, 300])
def test_more_random_turns_than_dimensions_stay_under_the_threshold(n_dimensions):
    rng = np.random.default_rng(n_dimensions)
    target = rng.normal(size=(1, n_dimensions))
    answers = rng.normal(size=(10, 2 * n_dimensions, n_dimensions))
    assert fitted(target, positive=False).transform(answers[:1]) == 1
    model = fitted(target)
    assert model.transform(answers).max() < model.threshold
    assert model.transform([np.vstack([answers[0], target])]) == 1


def test_off_topic_turns_do_not_devalue_a_later_good_one():
    answer = [*np.eye(10)[2:], [1, 1, *[0] * 8]]
    assert_allclose(fitted(np.eye(10)[:1]).transform([answer]), 0.5**0.5)


def test_a_matrix_holds_one_turn_for_each_answer():
    turns = np.array([[3.0, 4], [0, 2]])
    assert_allclose(fitted([[1, 0]]).transform(turns), [[0.6], [0]])
    assert turns.tolist() == [[3, 4], [0, 2]]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([[1, 2, 3]], "Row 1 of X has vectors of 3 dimensions.*have 2"),
        ([[1, np.nan]], "Row 1 of X holds NaN"),
        ([[1, 2], [1]], "Row 1 of X must hold dense vectors"),
        ("some text", "Row 1 of X must hold dense vectors"),
        (None, "Row 1 of X must be a vector"),
    ],
)
def test_bad_vectors_are_refused(answer, message):
    with pytest.raises(ValueError, match=message):
        fitted([[1, 0]]).transform([[[1, 1]], answer])


def test_what_needs_text_or_a_direction_says_so():
    with pytest.raises(ValueError, match="Row 1 of expectations is a zero vector"):
        fitted([[1, 0], [0, 0]])
    with pytest.raises(ValueError, match="needs text"):
        fitted([[1, 0]], unit="word")
    with pytest.raises(ValueError, match="needs text"):
        fitted([[1, 0]]).explain([[1, 0]])


def test_too_many_turns_are_refused():
    turns = 1 + np.random.default_rng(0).random((3001, 2))
    with pytest.raises(ValueError, match=r"Row 1 of X has 3001.*limit is 3000"):
        fitted([[1, 1]]).transform([turns[:2], turns])
    with pytest.raises(ValueError, match="at most 3000 turns"):
        fitted([[1, 1]]).trace(turns)
