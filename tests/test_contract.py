"""What every estimator that takes text must do.

scikit-learn's own checks feed numbers, so they pass these estimators by.
"""

import copy
import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline, make_union
from sklearn.utils import estimator_checks, estimator_html_repr, get_tags

import sklearn_lsa
from sklearn_lsa import (
    Coherence,
    EssayGrader,
    LSAVectorizer,
    SemanticSearch,
    SpanCoverage,
    WordCounter,
)
from sklearn_lsa.datasets import load_heart
from sklearn_lsa.text.documents import TextInputMixin

HEART = load_heart()
TRAIN, SCORES, NEW = HEART.essays[:30], HEART.scores[:30], HEART.essays[30:35]

ESTIMATORS = [
    WordCounter(),
    LSAVectorizer(),
    SpanCoverage(HEART.expectations[:2]),
    SemanticSearch(),
    Coherence(),
    EssayGrader(),
]
TRANSFORMERS = [each for each in ESTIMATORS if hasattr(each, "transform")]
HOLDERS = [each for each in ESTIMATORS if hasattr(each, "vectorizer")]
CONTAINERS = {
    "generator": lambda texts: (text for text in texts),
    "column": lambda texts: np.array(texts)[:, np.newaxis],
    "series": lambda texts: pd.Series(texts, index=range(len(texts), 0, -1)),
    "arrow": lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
    "table": lambda texts: pd.DataFrame({"essay": texts}),
}


def name_of(estimator):
    return type(estimator).__name__


def each_of(estimators):
    return pytest.mark.parametrize("estimator", estimators, ids=name_of, indirect=True)


@pytest.fixture
def estimator(request):
    return clone(request.param)


@cache
def fit_once(kind):
    (listed,) = (each for each in ESTIMATORS if type(each) is kind)
    return clone(listed).fit(TRAIN, SCORES)


@pytest.fixture
def fitted(estimator):
    return copy.deepcopy(fit_once(type(estimator)))


def as_array(result):
    return result.toarray() if sparse.issparse(result) else np.asarray(result, float)


def output(model, texts=NEW):
    methods = ("predict", "transform", "similarity")
    method = next(name for name in methods if hasattr(model, name))
    return as_array(getattr(model, method)(texts))


def test_every_public_text_estimator_is_listed():
    public = [getattr(sklearn_lsa, name) for name in sklearn_lsa.__all__]
    # The encoder needs an extra, and a clusterer takes no new texts.
    apart = sklearn_lsa.PretrainedEncoder, sklearn_lsa.AnswerGroups
    assert {*map(type, ESTIMATORS), *apart} == {
        each for each in public if TextInputMixin in getattr(each, "__mro__", ())
    }


@each_of(ESTIMATORS)
def test_the_conventions_that_need_no_data(estimator):
    for check in (
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
    ):
        check(name_of(estimator), estimator)
    assert get_tags(estimator).input_tags.string


@each_of(ESTIMATORS)
def test_use_before_fit_is_refused(estimator, fitted):
    for unfitted in (estimator, clone(fitted)):
        with pytest.raises(NotFittedError):
            output(unfitted)


@each_of(ESTIMATORS)
def test_it_shows_itself_in_a_notebook(estimator, fitted):
    for model in (estimator, fitted):
        assert name_of(model) in estimator_html_repr(model)


@each_of(ESTIMATORS)
def test_fit_returns_self_and_changes_nothing_it_was_given(estimator):
    parameters = copy.deepcopy(estimator.get_params())
    texts, scores = list(TRAIN), SCORES.astype(float)
    assert estimator.fit(texts, scores) is estimator
    assert estimator.get_params() == parameters
    assert (texts, scores.tolist()) == (TRAIN, SCORES.tolist())

    before = output(estimator)
    texts.clear()
    scores[:] = 0
    assert_array_equal(output(estimator), before)


@each_of(ESTIMATORS)
def test_a_second_fit_forgets_the_first(estimator, fitted):
    output(estimator.fit(HEART.essays[40:60], HEART.scores[40:60]))
    assert_array_equal(output(estimator.fit(TRAIN, SCORES)), output(fitted))


@each_of(ESTIMATORS)
def test_a_text_gets_the_same_result_in_any_company(fitted):
    together = output(fitted)
    assert np.ptp(np.nan_to_num(together), axis=0).max() > 0
    alone = np.concatenate([output(fitted, [text]) for text in NEW])
    assert_allclose(alone, together, atol=1e-5)
    crowd = output(fitted, [*NEW[::-1], *HEART.passages])
    assert_allclose(crowd[: len(NEW)], together[::-1], atol=1e-5)


@each_of(ESTIMATORS)
@pytest.mark.parametrize("container", CONTAINERS)
def test_any_container_is_the_same_as_a_list(estimator, fitted, container):
    wrap = CONTAINERS[container]
    estimator.fit(wrap(TRAIN), pd.Series(SCORES))
    assert_array_equal(output(estimator, wrap(NEW)), output(fitted))


@each_of(ESTIMATORS)
@pytest.mark.parametrize("value", [None, np.nan, pd.NA, b"bytes", 7])
def test_a_row_that_is_no_text_is_named(estimator, fitted, value):
    texts = [*TRAIN[:7], value, *TRAIN[8:]]
    with pytest.raises((TypeError, ValueError), match="Row 7"):
        estimator.fit(texts, SCORES)
    with pytest.raises((TypeError, ValueError), match="Row 7"):
        output(fitted, texts)


@each_of(ESTIMATORS)
def test_what_is_no_column_of_texts_is_refused(estimator):
    with pytest.raises(TypeError, match=r"\[text\]"):
        estimator.fit(TRAIN[0], SCORES)
    with pytest.raises(ValueError, match=r"shape \(30, 2\)"):
        estimator.fit(pd.DataFrame({"id": "a", "essay": TRAIN}), SCORES)


@each_of(ESTIMATORS)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_texts_without_a_known_word_do_not_disturb_the_rest(estimator):
    odd = ["", " \n", "?!", "心脏", "\0\ud800"]
    estimator.fit([*TRAIN, *odd], [*SCORES, *[1] * len(odd)])
    results = output(estimator, [*NEW, *odd])
    assert len(results) == len(NEW) + len(odd)
    assert_allclose(results[: len(NEW)], output(estimator), atol=1e-5)


@each_of(ESTIMATORS)
def test_it_survives_pickle_and_skops(fitted):
    expected = output(fitted)
    assert_array_equal(output(pickle.loads(pickle.dumps(fitted))), expected)
    saved = skops.io.dumps(fitted)
    types = skops.io.get_untrusted_types(data=saved)
    assert all(name.startswith(("sklearn", "scipy.", "numpy.")) for name in types)
    assert_array_equal(output(skops.io.loads(saved, trusted=types)), expected)


@each_of(ESTIMATORS)
def test_asking_for_tables_everywhere_changes_no_number(estimator, fitted):
    with config_context(transform_output="pandas"):
        result = output(estimator.fit(TRAIN, SCORES))
    assert_allclose(result, output(fitted), atol=1e-6)


@each_of(TRANSFORMERS)
def test_fit_transform_is_fit_then_transform(estimator, fitted):
    result = estimator.fit_transform(iter(TRAIN))
    assert_allclose(as_array(result), output(fitted, TRAIN), atol=1e-10)


@each_of(TRANSFORMERS)
def test_no_texts_give_no_rows(fitted):
    assert output(fitted, []).shape == (0, len(fitted.get_feature_names_out()))


@each_of(TRANSFORMERS)
def test_a_table_has_the_feature_names_and_the_texts_index(fitted):
    texts = CONTAINERS["series"](NEW).to_frame()
    result = fitted.set_output(transform="pandas").transform(texts)
    names = fitted.get_feature_names_out()
    assert len(set(names)) == result.shape[1]
    if not sparse.issparse(result):
        assert result.columns.tolist() == names.tolist()
        assert result.index.equals(texts.index)


def test_the_transformers_join_in_a_union():
    union = make_union(*map(clone, TRANSFORMERS)).fit(TRAIN)
    assert union.transform(NEW).shape == (len(NEW), len(union.get_feature_names_out()))


@each_of([*TRANSFORMERS, *filter(is_regressor, ESTIMATORS)])
def test_it_is_tuned_on_two_processes(estimator):
    if estimator.get_params().get("vectorizer", False) is None:
        estimator.set_params(vectorizer=LSAVectorizer())
        grid = {"text__vectorizer__n_components": [2, 8]}
    else:
        grid = {"text__min_df": [1, 3]}
    steps = [("text", estimator)]
    if not is_regressor(estimator):
        steps += [("fill", SimpleImputer()), ("ridge", Ridge())]
    folds = KFold(2, shuffle=True, random_state=0)
    search = GridSearchCV(
        Pipeline(steps), grid, cv=folds, n_jobs=2, error_score="raise"
    )
    first, second = search.fit(TRAIN, SCORES).cv_results_["mean_test_score"]
    assert abs(first - second) > 0
    assert search.predict(NEW).shape == (len(NEW),)


@each_of(HOLDERS)
def test_a_frozen_vectorizer_is_never_refitted(estimator):
    space = LSAVectorizer(10).fit(HEART.passages)
    before = space.transform(NEW)
    estimator.set_params(vectorizer=FrozenEstimator(space))
    model = clone(estimator).fit(TRAIN, SCORES)
    assert_array_equal(model.vectorizer_.transform(NEW), before)
    assert len(output(model)) == len(NEW)


@each_of(HOLDERS)
def test_a_fitted_vectorizer_that_is_not_frozen_is_refused(estimator):
    estimator.set_params(vectorizer=LSAVectorizer(10).fit(HEART.passages))
    with pytest.raises(ValueError, match="FrozenEstimator"):
        estimator.fit(TRAIN, SCORES)
    with pytest.raises(ValueError, match="FrozenEstimator"):
        clone(estimator)


@each_of(HOLDERS)
def test_any_unfitted_text_transformer_serves_as_a_copy(estimator, fitted):
    given = TfidfVectorizer()
    result = output(estimator.set_params(vectorizer=given).fit(TRAIN, SCORES))
    assert not hasattr(given, "vocabulary_")
    assert result.shape == output(fitted).shape
    # TF-IDF relates no two words, and the default coverage has no space either.
    is_same = np.allclose(result, output(fitted), equal_nan=True)
    assert is_same == isinstance(estimator, SpanCoverage)
