"""SpanCoverage among scikit-learn's tools, and its refusals."""

import pickle

import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import FeatureUnion, make_pipeline

from sklearn_lsa import LSAVectorizer, SpanCoverage


def test_tuned_ahead_of_a_regressor(heart):
    pipeline = make_pipeline(SpanCoverage(heart.expectations, LSAVectorizer()), Ridge())
    grid = {
        "spancoverage__unit": ["sentence", "word"],
        "spancoverage__vectorizer__n_components": [2, 30],
    }
    folds = KFold(2, shuffle=True, random_state=0)
    search = GridSearchCV(pipeline, grid, cv=folds, n_jobs=2, error_score="raise")
    search.fit(heart.essays, heart.scores)
    assert len(set(search.cv_results_["mean_test_score"])) == 4
    assert search.best_score_ > 0.5


def test_in_a_feature_union_with_pandas_output(heart, model):
    essays = pd.DataFrame({"text": heart.essays[:30]}, index=range(100, 130))
    union = FeatureUnion([("points", clone(model)), ("lsa", LSAVectorizer(3))])
    with config_context(transform_output="pandas"):
        table = union.fit_transform(essays)
    assert table.shape == (30, 9)
    assert table.index.equals(essays.index)
    assert table.columns[0] == "points__spancoverage0"
    assert_allclose(table.iloc[:, :6], model.transform(essays))


def test_pickle_and_skops_keep_the_numbers(heart, model):
    saved = skops.io.dumps(model)
    trusted = skops.io.get_untrusted_types(data=saved)
    essays = heart.essays[:5]
    for copy in pickle.loads(pickle.dumps(model)), skops.io.loads(saved, trusted):
        assert_allclose(copy.transform(essays), model.transform(essays))


@pytest.mark.parametrize(
    "container",
    [
        iter,
        pd.DataFrame,
        np.array,
        lambda texts: pd.Series([text.split("\n\n") for text in texts]),
    ],
)
def test_containers_of_answers_agree(container):
    texts = ["It pumps.\n\nBlood moves.", "Valves shut.", ""]
    model = SpanCoverage(["The heart pumps blood.", "Valves close."])
    assert_allclose(model.fit_transform(container(texts)), model.fit_transform(texts))


def test_expectations_join_the_training_texts_unless_frozen(heart_space):
    model = SpanCoverage(["zebra"])
    assert model.fit([]).vectorizer_ is None
    model.set_params(unit="sentence")
    assert "zebra" in model.fit([]).vectorizer_.counter_.words_
    frozen = SpanCoverage(["zebra"], heart_space).fit(["zebra"])
    assert frozen.vectorizer_ is heart_space.estimator


def test_fits_when_all_texts_are_the_same():
    assert SpanCoverage(["Yes"]).fit_transform(["yes", "yes"]).tolist() == [[1], [1]]


def test_a_fitted_space_must_be_frozen(heart_space):
    model = SpanCoverage(["blood"], heart_space.estimator)
    for call in clone, SpanCoverage.fit:
        with pytest.raises(ValueError, match="FrozenEstimator"):
            call(model)


@pytest.mark.parametrize(
    "method", ["transform", "trace", "dialogue", "explain", "check"]
)
def test_needs_fitting(method):
    with pytest.raises(NotFittedError):
        getattr(SpanCoverage(["blood"]), method)(["blood"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"expectations": ["blood", " ?! "]}, "Row 1 of expectations has no words"),
        ({"expectations": ["blood", None]}, "Row 1 of expectations is missing"),
        ({"expectations": []}, "expectations is empty"),
        ({"expectations": "blood"}, r"pass \[text\]"),
        ({"vectorizer": "tfidf"}, "vectorizer must be"),
        ({"positive": "no"}, "positive must be"),
        ({"unit": "letter"}, "unit must be"),
        ({"threshold": 0}, "threshold must be above 0"),
        ({"threshold": 60}, "threshold must be from 0 to 1"),
        ({"threshold": [0.5, 0.5]}, "one for each of the 1 expectations; got 2"),
        ({"expectations": [["blood", ""]]}, "Row 0 of expectations has no words"),
        ({"misconceptions": "air"}, r"misconceptions must be.*pass \[text\]"),
        ({"question": ["Why?"]}, "question must be a string"),
        ({"question": "Why?", "unit": "word"}, "need text, unit='auto'"),
        ({"meaning": np.nan}, "meaning must be a finite"),
        ({"gate": -1}, "gate must be from"),
    ],
)
def test_bad_parameters_are_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        SpanCoverage(**{"expectations": ["blood"], **options}).fit()


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ("one string", r"pass \[text\]"),
        (["fine", None], "Row 1 of X is missing"),
        (["fine", b"bytes"], "Row 1 of X is bytes"),
        (["fine", ["a", "b", np.nan]], "Row 2 of Row 1 of X is missing"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), "one column"),
    ],
)
def test_bad_answers_are_refused(model, answers, message):
    for call in model.fit, model.transform:
        with pytest.raises((TypeError, ValueError), match=message):
            call(answers)
