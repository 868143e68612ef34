import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline

from sklearn_lsa import KNNEssayScorer, LSAVectorizer
from sklearn_lsa.scoring import standard


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
@pytest.mark.parametrize("n_dimensions", [5, 60])
def test_it_is_a_weighted_ridge_with_leave_one_out(kind, n_dimensions, monkeypatch):
    monkeypatch.setattr(standard, "_PENALTIES", np.array([0.5]))
    rng = np.random.default_rng(0)
    X, y = rng.random((30, n_dimensions)), rng.normal(size=30)
    lengths, weights = np.linalg.norm(X, axis=1), rng.uniform(1, 3, 30)
    essay = standard.StandardEssay()
    held_out = essay.fit_predict(kind(X), lengths, y, weights, np.arange(30))
    design, shares = essay._design(X, lengths), weights / weights.sum()
    variance = np.cov(design[:, :-1].T, aweights=weights, bias=True).trace()
    ridge = Ridge(0.5 * variance / min(design.shape))
    assert_allclose(
        essay.predict(kind(X), lengths), ridge.fit(design, y, shares).predict(design)
    )
    expected = cross_val_predict(
        ridge, design, y, cv=LeaveOneOut(), params={"sample_weight": shares}
    )
    assert_allclose(held_out, expected)


def test_it_finds_a_direction_that_neighbours_miss():
    X = np.random.default_rng(0).normal(size=(400, 40)) + 1
    y = X[:, 0] - X[:, 1]
    scores = [
        KNNEssayScorer(standard=on).fit(X[:200], y[:200]).score(X[200:], y[200:])
        for on in (True, False)
    ]
    assert scores[0] > 0.9 > 0.7 > scores[1]


def test_copies_do_not_stand_in_for_each_other():
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(40, 60)), (2, 1)), np.tile(rng.normal(size=40), 2)
    scorer = KNNEssayScorer(rescale=False).fit(X, y)
    assert scorer.score(X, y) < 0.7


def test_components_show_the_measures_in_use(heart):
    vectors = make_pipeline(LSAVectorizer(20)).fit_transform(heart.essays)
    three, two = (
        KNNEssayScorer(standard=on).fit(vectors, heart.scores).score_components(vectors)
        for on in (True, False)
    )
    assert three.drop(columns="standard").equals(two)
    assert three["standard"].corr(two["quality"]) > 0.7


def test_without_length_a_longer_vector_earns_nothing(heart):
    vectors = LSAVectorizer(20).fit_transform(heart.essays)
    scorer = KNNEssayScorer(length=None).fit(vectors[:100], heart.scores[:100])
    assert_allclose(scorer.predict(10 * vectors[100:]), scorer.predict(vectors[100:]))
