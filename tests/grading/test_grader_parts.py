from itertools import chain, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.features.wording import Wording
from sklearn_lsa.grading.frequencies import DocumentFrequencies, without_own_group
from sklearn_lsa.grading.model.errors import ErrorModel
from sklearn_lsa.grading.model.kernel import _Overlap, split_postings
from sklearn_lsa.grading.model.ridge import fit_ridge
from sklearn_lsa.grading.model.trees import TreeSum
from sklearn_lsa.text.words import split_words

tokenize = Essays.from_texts


@pytest.mark.parametrize("n_new", [1, 40])
def test_shared_ngrams_match_count_vectorizer(heart, n_new):
    texts = list(tokenize([text for text in heart.essays if text.isascii()][:90]).texts)
    ngrams = CountVectorizer(analyzer="char", ngram_range=(1, 4)).build_analyzer()

    def wording(text):
        stems = [word[:4] for word in split_words(text)]
        pairs = (zip(stems, stems[gap:], strict=False) for gap in range(1, 4))
        characters = [ngram for ngram in ngrams(f" {text} ") if len(ngram) != 3]
        return characters + [f"pair {sorted(pair)}" for pair in chain(*pairs)]

    held = CountVectorizer(analyzer=wording, binary=True).fit_transform(texts)
    df, block = np.ravel(held[40:].sum(axis=0)), Wording()
    postings = block.fit_transform(tokenize(texts[40:]), None).T.tocsr()
    new = block.transform(tokenize(texts[:n_new]), None)
    assert_array_equal(new.sum(axis=1), np.ravel(held[:n_new].sum(axis=1)))
    kinds = df >= 10, (df >= 3) & (df < 10)
    for part, kept in zip(split_postings(postings), kinds, strict=True):
        expected = held[:n_new][:, kept] @ held[40:][:, kept].T
        assert_array_equal(_Overlap(part)(new), expected.toarray())


def test_held_out_predictions_match_refitting_without_each_essay_or_group():
    rng = np.random.default_rng(0)
    kernel, groups = rbf_kernel(rng.normal(size=(25, 3))), np.arange(25) % 3
    targets, weights = rng.normal(size=(25, 2)), rng.integers(1, 4, 25).astype(float)
    targets[::4, 1] = np.nan
    fitted = fit_ridge(kernel, targets, weights, 1.7, groups)
    for row, trait in product(range(25), range(2)):
        for found, others in (
            (fitted.held_out, np.arange(25) != row),
            (fitted.group_held_out, groups != groups[row]),
        ):
            used = others & ~np.isnan(targets[:, trait])
            ridge = KernelRidge(alpha=1.7, kernel="precomputed")
            ridge.fit(kernel[used][:, used], targets[used, trait], weights[used])
            expected = ridge.predict(kernel[[row]][:, used])
            assert_allclose(found[row, trait], expected, atol=1e-5)


def test_landmarks_that_span_all_essays_give_exact_ridge():
    rng = np.random.default_rng(0)
    X, targets = rng.normal(size=(40, 5)), rng.normal(size=(40, 2))
    kernel, weights = X @ X.T, rng.uniform(1, 2, 40)
    exact, nystrom = (fit_ridge(kernel[:, :n], targets, weights, 1.7) for n in (40, 5))
    assert_allclose(nystrom.held_out, exact.held_out, atol=1e-5)


def test_joined_trees_predict_as_their_forests_do():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(80, 6)).astype(np.float32), rng.normal(size=(40, 2))
    columns = [np.array([0, 2, 5]), np.array([4, 1])]
    forests = [
        ExtraTreesRegressor(3, random_state=0).fit(X[:40, c], y) for c in columns
    ]
    joined = TreeSum([[t.tree_ for t in forest] for forest in forests], columns, 1 / 3)
    expected = [f.predict(X[:, c]) for f, c in zip(forests, columns, strict=True)]
    assert_allclose(joined.predict(X), sum(expected))


@pytest.fixture
def exact_bigrams(monkeypatch):
    monkeypatch.setattr(DocumentFrequencies, "blur_bigrams", lambda self: self)


def test_a_scored_essay_looks_as_it_would_unseen(heart, exact_bigrams):
    essays = tokenize(heart.essays[:20])
    own = DocumentFrequencies().fit(essays).transform(essays, held_out=True)
    others = DocumentFrequencies().fit(tokenize(heart.essays[1:20]))
    unseen = others.transform(tokenize(heart.essays[:1]), held_out=False)
    first = essays.word_essays == 0
    assert own.n_documents == unseen.n_documents
    assert_array_equal(own.word_df[first], unseen.word_df)
    assert_array_equal(own.bigram_df[first], unseen.bigram_df)


def test_taking_essays_keeps_their_words(heart):
    taken = tokenize([*heart.essays[:5], "", *heart.essays[5:9]]).take(
        np.array([7, 5, 2])
    )
    expected = tokenize([heart.essays[6], "", heart.essays[2]])
    assert taken.texts == expected.texts
    assert_array_equal(taken.word_sentences, expected.word_sentences)
    assert_array_equal(taken.ngrams(2), expected.ngrams(2))


def test_intervals_hold_nine_scores_in_ten_and_risk_is_calibrated():
    rng = np.random.default_rng(0)
    scores = rng.normal(5, 1.2, 8000)
    marks = np.rint(scores + rng.normal(0, 0.5, 8000)).clip(0, 10)
    errors = ErrorModel(scores[:4000], marks[:4000], np.ones(4000), np.arange(11.0))
    scores, marks = scores[4000:], marks[4000:]
    low, high = errors.interval(scores, is_continuous=False)
    assert 0.88 < np.mean((low <= marks) & (marks <= high)) < 0.92
    risk, wrong = errors.risk(scores, np.rint(scores)), np.rint(scores) != marks
    for half in risk > np.median(risk), risk <= np.median(risk):
        assert risk[half].mean() == pytest.approx(wrong[half].mean(), abs=0.03)


def test_too_few_errors_give_the_whole_scale():
    marks = np.arange(1.0, 6)
    errors = ErrorModel(marks, marks, np.ones(5), marks)
    assert np.ravel(errors.interval(marks[2:3], False)).tolist() == [1, 5]


def test_a_scored_essay_can_look_as_it_would_on_a_new_prompt(heart, exact_bigrams):
    essays, groups = tokenize(heart.essays[:20]), np.arange(20) // 5
    own = DocumentFrequencies().fit(essays).transform(essays, held_out=True)
    own = without_own_group(own, essays, groups)
    others = DocumentFrequencies().fit(tokenize(heart.essays[5:20]))
    unseen = others.transform(tokenize(heart.essays[:5]), held_out=False)
    assert_array_equal(own.word_df[essays.word_essays < 5], unseen.word_df)
    assert_array_equal(own.bigram_df[essays.word_essays < 5], unseen.bigram_df)
