"""KNNEssayScorer on the scales, marks and weights that raters really bring."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline

from sklearn_lsa import DimensionSearchCV, KNNEssayScorer, LSAVectorizer
from sklearn_lsa.metrics import qwk_scorer, rounded_kappa
from sklearn_lsa.rating_scale import OutlierWarning

NAMES = np.array(["F", "E", "D", "C", "B", "A"])


@pytest.fixture(scope="module")
def data(heart):
    """Training vectors and scores, then new ones of which the last is empty."""
    space = LSAVectorizer(20).fit(heart.essays[:110])
    new = space.transform([*heart.essays[110:], ""])
    return space.transform(heart.essays[:110]), heart.scores[:110], new


@pytest.mark.parametrize(
    "levels",
    [[0, 0, 5, 8, 8, 10], [1, 2, 2.7, 3.3, 3.7, 4], [0, 0.33, 0.67, 1, 1.33, 1.67]],
)
def test_scores_round_to_the_raters_levels(levels, data):
    X, y, new = data
    scorer = KNNEssayScorer().fit(X, np.array(levels)[y - 1])
    assert set(scorer.scale_.round(scorer.predict(new))) == set(levels)


def test_one_half_mark_leaves_whole_marks(data):
    X, y, _ = data
    assert KNNEssayScorer().fit(X, [3.5, *y[1:]]).scale_.levels == (1, 2, 3, 4, 5, 6)


def test_thirty_marks_out_of_100_allow_any_whole_number(data):
    X, y, _ = data
    marks = 50 + 7 * y[:30] + np.random.default_rng(0).integers(7, size=30)
    levels = KNNEssayScorer().fit(X[:30], marks).scale_.levels
    assert levels == tuple(range(marks.min(), marks.max() + 1))


def test_marks_that_fall_with_length_are_learned_without_a_direction(data):
    X, y, new = data
    usual, falling = KNNEssayScorer().fit(X, y), KNNEssayScorer().fit(X, 7 - y)
    assert_allclose(falling.predict(new[:-1]), 7 - usual.predict(new[:-1]))
    with pytest.raises(ValueError, match="Fit with levels="):
        falling.predict(new)
    summaries = KNNEssayScorer(levels=range(1, 7)).fit(X, 7 - y)
    assert_allclose(summaries.predict(new), [*falling.predict(new[:-1]), 1])


def test_where_1_is_best_scores_are_the_mirror_image(data):
    X, y, new = data
    usual = KNNEssayScorer().fit(X, y)
    mirrored = KNNEssayScorer(levels=range(6, 0, -1)).fit(X, 7 - y)
    assert_allclose(mirrored.predict(new), 7 - usual.predict(new))
    assert mirrored.predict(new)[-1] == 6
    quality = [s.score_components(new)["quality"] for s in (usual, mirrored)]
    assert_allclose(sum(quality), 7)


def test_vectors_that_shrink_as_essays_grow_do_not_reverse_the_scale(heart):
    model = make_pipeline(LSAVectorizer(norm="l1"), KNNEssayScorer())
    assert model.fit(heart.essays, heart.scores).predict([""]) == [1]


def test_zeros_for_late_work_are_named_and_change_nothing(data):
    X, y, new = data
    marks = 50 + 8 * y
    clean = KNNEssayScorer().fit(X[2:], marks[2:])
    with pytest.warns(OutlierWarning, match=r"0 \(0\), 1 \(0\)"):
        late = KNNEssayScorer().fit(X, [0, 0, *marks[2:]])
    assert_allclose(late.predict(new), clean.predict(new))
    assert_array_equal(late.nearest_essays(new)[1], clean.nearest_essays(new)[1] + 2)


def test_a_zero_for_an_empty_essay_is_kept_for_empty_essays(data):
    X, y, new = data
    scorer = KNNEssayScorer().fit([*X, new[-1]], [*50 + 8 * y, 0])
    assert scorer.predict(new)[-1] == 0
    assert scorer.predict(new)[:-1].min() > 40


def test_each_end_of_the_scale_is_within_reach(read_data):
    essays = read_data("essays/asap_aes.csv.gz").query("prompt == 1")[:200]
    model = make_pipeline(LSAVectorizer(), KNNEssayScorer())
    scores = np.rint(cross_val_predict(model, essays["text"], essays["score"]))
    assert scores.max() == 12
    assert rounded_kappa(essays["score"], scores) > 0.84
    # One essay has the lowest mark, which no fold can both learn and test.
    weakest = essays["text"][essays["score"] == 2]
    assert model.fit(essays["text"], essays["score"]).predict(weakest) < 2.5


def test_named_levels_give_names(data):
    X, y, new = data
    numbers = KNNEssayScorer().fit(X, y)
    expected = NAMES[np.rint(numbers.predict(new)).astype(int) - 1]
    ordered = pd.Series(pd.Categorical(NAMES[y - 1], NAMES, ordered=True))
    for levels, marks in (NAMES, NAMES[y - 1].tolist()), (None, ordered):
        scorer = KNNEssayScorer(levels=levels)
        assert_array_equal(scorer.fit(X, marks).predict(new), expected)
        for scoring in None, qwk_scorer:
            assert_allclose(
                cross_val_score(scorer, X, marks, scoring=scoring, cv=2),
                cross_val_score(numbers, X, y, scoring=scoring, cv=2),
            )
    with pytest.raises(ValueError, match="Row 1 of y"):
        KNNEssayScorer(levels=NAMES).fit(X[:2], ["A", None])


def test_a_search_takes_named_levels(heart):
    texts, y = heart.essays[:60], heart.scores[:60]

    def best_score(levels, marks):
        model = make_pipeline(LSAVectorizer(), KNNEssayScorer(levels=levels))
        search = DimensionSearchCV(model, [5], scoring=qwk_scorer, cv=2)
        return search.fit(texts, marks).best_score_

    ordered = pd.Categorical(NAMES[y - 1], NAMES, ordered=True)
    expected = pytest.approx(best_score(None, y))
    assert best_score(NAMES, NAMES[y - 1].tolist()) == expected
    assert best_score(None, ordered) == best_score(None, pd.Series(ordered)) == expected


def test_counts_are_repeats_and_other_weights_have_no_unit(data):
    X, y, new = data

    def predict(weights):
        return KNNEssayScorer().fit(X, y, sample_weight=weights).predict(new)

    counts = np.arange(110) % 4
    repeated = KNNEssayScorer().fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(predict(counts), repeated.predict(new))
    assert_allclose(predict(np.full(110, 100)), predict(None))
    assert_allclose(predict(counts / 7), predict(counts * 40))


def test_marks_of_little_weight_have_little_effect(data):
    X, y, new = data
    careless = np.arange(110) % 3 == 0
    marks, weights = np.where(careless, 6, y), np.where(careless, 0.01, 1)
    clean = KNNEssayScorer().fit(X, y).predict(new)
    plain, weighted = (
        np.abs(KNNEssayScorer().fit(X, marks, w).predict(new) - clean).mean()
        for w in (None, weights)
    )
    assert weighted < plain / 2
