import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import normalize

from sklearn_lsa import KNNEssayScorer
from sklearn_lsa.rating_scale.calibration import calibrate, choose_knots


def essays(n, seed=0):
    """Vectors whose direction and length both follow a score from 1 to 6."""
    rng = np.random.default_rng(seed)
    scores = rng.integers(1, 7, n).astype(float)
    vectors = rng.random((n, 8))
    vectors[:, 0] += scores / 3
    return normalize(vectors) * (scores + 4 * rng.random(n))[:, np.newaxis], scores


X, Y = essays(80)
NEW, NEW_Y = essays(40, seed=1)


def test_quality_is_the_cosine_weighted_mean_of_the_nearest_scores():
    peer = KNeighborsRegressor(10, metric="cosine", weights=lambda d: 1 - d).fit(X, Y)
    scorer = KNNEssayScorer().fit(X, Y)
    assert_allclose(scorer.score_components(NEW)["quality"], peer.predict(NEW))
    cosines, rows = scorer.nearest_essays(NEW)
    assert_array_equal(rows, peer.kneighbors(NEW)[1])
    assert_allclose(cosines, np.take_along_axis(cosine_similarity(NEW, X), rows, 1))


@pytest.mark.parametrize(
    ("length", "expected"),
    [
        ("plain", np.linalg.norm(NEW, axis=1)),
        ("weighted", np.linalg.norm(NEW @ X.T @ X / len(X), axis=1) ** 0.5),
        (None, 0),
    ],
)
def test_quantity(length, expected):
    scorer = KNNEssayScorer(length=length).fit(X, Y)
    assert_allclose(scorer.score_components(NEW)["quantity"], expected)


def test_components_make_the_score_and_keep_the_index():
    scorer = KNNEssayScorer(score_range=(-9, 99)).fit(pd.DataFrame(X), Y)
    new = pd.DataFrame(NEW, index=range(100, 140))
    components = scorer.score_components(new)
    assert components.index.equals(new.index)
    assert_allclose(components @ scorer.coef_ + scorer.intercept_, scorer.predict(new))
    assert scorer.score(new, NEW_Y) > 0.6


def test_an_opposite_neighbour_has_no_weight():
    scorer = KNNEssayScorer().fit([[1, 0], [-1, 0.5]], [5, 1])
    assert scorer.predict([[1, 0]]) == [5]
    assert scorer.nearest_essays([[1, 0]])[1].tolist() == [[0, 1]]


@pytest.mark.parametrize(("score_range", "lowest"), [(None, 1), ((0, 10), 0)])
@pytest.mark.parametrize("length", ["weighted", "plain", None])
def test_an_empty_essay_gets_the_lowest_score(length, score_range, lowest):
    scorer = KNNEssayScorer(length=length, score_range=score_range).fit(X, Y)
    assert scorer.predict(np.zeros((1, 8))) == [lowest]


def test_empty_training_essays_do_not_bend_the_neighbours_or_the_regression():
    padded = KNNEssayScorer(length="plain").fit([*X, *np.zeros((9, 8))], [*Y, *[1] * 9])
    assert_allclose(
        padded.predict(NEW), KNNEssayScorer(length="plain").fit(X, Y).predict(NEW)
    )


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0], [1, 2, 0]])
def test_twins_share_the_last_place(order):
    vectors, scores = np.array([[1, 0], [3, 4], [3, 4]]), np.array([4, 1, 5])
    scorer = KNNEssayScorer(2).fit(vectors[order], scores[order])
    assert_allclose(scorer.predict([[1, 0]]), (4 + 0.6 * 3) / 1.6)


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_training_essays_does_not_matter(seed):
    rng = np.random.default_rng(seed)
    vectors, order = rng.integers(3, size=(80, 3)), rng.permutation(80)
    scores = vectors[:, 0] + rng.integers(3, size=80)
    assert_allclose(
        KNNEssayScorer().fit(vectors[order], scores[order]).predict(vectors),
        KNNEssayScorer().fit(vectors, scores).predict(vectors),
    )


@pytest.mark.parametrize("n", [10, 30])
@pytest.mark.parametrize("seed", range(10))
def test_better_neighbours_never_lower_a_score(n, seed):
    vectors, scores = essays(n, seed)
    shuffled = np.random.default_rng(seed).permutation(scores)
    for y in (scores, shuffled):
        assert KNNEssayScorer().fit(vectors, y).coef_.min() >= 0


def test_few_essays_of_one_length_are_still_told_apart():
    vectors, scores = essays(10)
    predictions = KNNEssayScorer().fit(normalize(vectors), scores).predict(NEW)
    assert np.corrcoef(predictions, NEW_Y)[0, 1] > 0.5


@pytest.mark.parametrize("n", [1, 2, 3, 4, 5])
def test_fewer_essays_than_neighbours(n):
    predictions = KNNEssayScorer().fit(X[:n], Y[:n]).predict(NEW)
    assert Y[:n].min() <= predictions.min() <= predictions.max() <= Y[:n].max()


@pytest.mark.parametrize("score_range", [None, (0, 5)])
def test_all_scores_equal(score_range):
    scorer = KNNEssayScorer(score_range=score_range).fit(X, np.full(80, 3.3))
    assert_allclose(scorer.predict(NEW), 3.3)


@pytest.mark.parametrize(("step", "shift"), [(0.5, 0), (1, -1), (1, -10), (200, -200)])
def test_any_scale_gives_the_same_scores_on_it(step, shift):
    vectors, scores = essays(600)
    assert_allclose(
        KNNEssayScorer().fit(vectors, step * scores + shift).predict(NEW),
        step * KNNEssayScorer().fit(vectors, scores).predict(NEW) + shift,
    )


@pytest.mark.parametrize("factor", [1e-20, 1e20])
def test_the_size_of_the_vectors_unit_does_not_matter(factor):
    assert_allclose(
        KNNEssayScorer().fit(X * factor, Y).predict(NEW * factor),
        KNNEssayScorer().fit(X, Y).predict(NEW),
    )


def test_a_twin_does_not_stand_in_during_calibration():
    once = KNNEssayScorer(1, "plain", rescale=False).fit(X, Y)
    twice = KNNEssayScorer(1, "plain", rescale=False).fit([*X, *X], [*Y, *Y])
    assert once.coef_[0] < 0.9
    assert_allclose(twice.coef_, once.coef_)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_unit_rows_are_scored_by_neighbours_alone(dtype):
    scorer = KNNEssayScorer(
        standard=False,
    ).fit(normalize(X.astype(dtype)), Y)
    assert scorer.length_ is None
    assert_allclose(scorer.predict(NEW), scorer.predict(normalize(NEW)))
    assert scorer.score(NEW, NEW_Y) > 0.2


@pytest.mark.parametrize("train", [np.array, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("new", [np.array, sparse.csc_array])
def test_storage_and_batches_do_not_matter(train, new, monkeypatch):
    expected = KNNEssayScorer().fit(X, Y).predict(X * 0.9)
    monkeypatch.setattr("sklearn_lsa.cosines._CELLS_PER_BATCH", 100)
    monkeypatch.setattr("sklearn_lsa.cosines._MIN_BATCH_ROWS", 1)
    assert_allclose(KNNEssayScorer().fit(train(X), Y).predict(new(X * 0.9)), expected)


def test_memory_does_not_grow_with_the_square_of_the_vocabulary():
    words = sparse.random_array((80, 20_000), density=0.05, random_state=0)
    tracemalloc.start()
    KNNEssayScorer().fit(words, Y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_with_enough_essays_the_line_bends_but_never_falls():
    rng = np.random.default_rng(0)
    lengths = rng.uniform(1, 9, 600)
    vectors = normalize(rng.random((600, 8))) * lengths[:, np.newaxis]
    scores = 5 - abs(lengths - 5) * np.where(lengths < 5, 1, 0.1)
    probes = np.outer([2, 4, 6, 8], np.full(8, 8**-0.5))

    scorer = KNNEssayScorer(standard=False, length="plain").fit(vectors, scores)
    assert_allclose(scorer.predict(probes), [2, 4, 4.8, 4.8], atol=0.1)
    assert scorer.coef_.min() == 0
    assert len(scorer.fit(vectors[:299], scores[:299]).coef_) == 2
    assert len(scorer.set_params(rescale=False).fit(vectors, scores).coef_) == 2


def test_repeated_values_make_no_narrow_piece():
    assert choose_knots(np.repeat([0, 1, 1.001, 2, 2.001], 120)).tolist() == [1]
    assert choose_knots(3.3 + np.arange(600) % 4 * 1e-15).size == 0


def test_calibration_restores_the_raters_spread():
    features = np.column_stack([X[:, 1], -Y, np.ones(80)])
    slopes, intercept = calibrate(features[:, ::2], Y, rescale=False)
    assert_allclose([slopes[0], intercept], np.polyfit(X[:, 1], Y, 1))
    slopes, intercept = calibrate(features, Y, rescale=True)
    scores = features @ slopes + intercept
    assert slopes[1:].tolist() == [0, 0]
    assert_allclose([scores.mean(), scores.std()], [Y.mean(), Y.std()])


@pytest.mark.parametrize("missing", [np.nan, None, pd.NA, np.inf, "absent"])
def test_a_missing_score_is_named(missing):
    with pytest.raises(ValueError, match="Row 2 of y"):
        KNNEssayScorer().fit(X[:3], [1, 2, missing])


def test_training_without_any_word_is_refused():
    with pytest.raises(ValueError, match="Every row of X is zero"):
        KNNEssayScorer().fit(np.zeros((3, 2)), [1, 2, 3])


def test_texts_in_place_of_vectors_are_refused():
    with pytest.raises(ValueError, match="LSAVectorizer"):
        KNNEssayScorer().fit(["the heart", "pumps blood"], [1, 2])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("n_neighbors", bad) for bad in (0, 2.5, True)),
        *(("score_range", bad) for bad in ((6, 1), (2, 6), (1, np.nan), 6)),
        ("length", "words"),
        ("rescale", "no"),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        KNNEssayScorer(**{name: value}).fit(X, Y)


def test_calibrating_on_a_sample_changes_little(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.gamma(2, size=(3000, 5))
    y = np.rint(X[:, 0] + rng.normal(0, 0.5, 3000))
    sampled = KNNEssayScorer().fit(X, y).predict(X[:200])
    monkeypatch.setattr("sklearn_lsa.scoring.knn._MAX_CALIBRATION_ESSAYS", 3000)
    gaps = np.abs(KNNEssayScorer().fit(X, y).predict(X[:200]) - sampled)
    assert 0 < gaps.mean() < 0.05 * y.std()
