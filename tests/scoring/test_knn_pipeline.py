"""The numeric estimators inside scikit-learn, from texts to scores."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from sklearn_lsa import (
    KNNEssayScorer,
    LogEntropyTransformer,
    LSASpace,
    LSAVectorizer,
    WordCounter,
)
from sklearn_lsa.metrics import quadratic_weighted_kappa, qwk_scorer

FOLDS = KFold(3, shuffle=True, random_state=0)
NUMERIC = [LogEntropyTransformer(), LSASpace(), KNNEssayScorer()]
OTHER_SOLVERS = [LSASpace(algorithm="lanczos"), LSASpace(algorithm="randomized")]


def pipeline(counter=WordCounter):
    return make_pipeline(counter(), *map(clone, NUMERIC))


# Older parametrize_with_checks hands pytest a generator, which newer pytest warns of.
@pytest.mark.parametrize(
    ("estimator", "check"),
    [
        pytest.param(estimator, check, id=f"{estimator}-{check.func.__name__}")
        for each in [*NUMERIC, *OTHER_SOLVERS]
        for estimator, check in estimator_checks.estimator_checks_generator(each)
    ],
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", NUMERIC, ids=repr)
def test_column_names_are_checked(estimator):
    estimator_checks.check_dataframe_column_names_consistency(
        repr(estimator), estimator
    )


@pytest.mark.parametrize("estimator", NUMERIC[:2], ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
    ],
)
def test_feature_names(estimator, check):
    check(type(estimator).__name__, estimator)


# These checks fit on a table and transform an array on purpose.
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
    ],
)
def test_the_space_gives_tables(check):
    check("LSASpace", LSASpace())


def test_a_whole_pipeline_gives_tables(heart):
    expected = pipeline().fit(heart.essays, heart.scores).predict(heart.passages)
    model = pipeline().set_output(transform="pandas").fit(heart.essays, heart.scores)
    assert model[:-1].transform(heart.passages).columns[0] == "lsaspace0"
    assert_allclose(model.predict(heart.passages), expected)
    with config_context(transform_output="pandas"):
        model = pipeline().fit(heart.essays, heart.scores)
        assert_allclose(model.predict(heart.passages), expected)


def test_each_step_is_tuned_alike_on_one_process_or_two(heart):
    grid = {
        "wordcounter__min_df": [1, 3],
        "logentropytransformer__weighting": ["dumais", "landauer"],
        "lsaspace__n_components": [2, 20],
        "knnessayscorer__n_neighbors": [1, 10],
    }
    serial, parallel = (
        GridSearchCV(pipeline(), grid, cv=FOLDS, n_jobs=n_jobs, error_score="raise")
        .fit(heart.essays[:90], heart.scores[:90])
        .cv_results_["mean_test_score"]
        for n_jobs in (1, 2)
    )
    assert_allclose(parallel, serial)
    assert len(set(serial)) > 8


@pytest.mark.parametrize("counter", [WordCounter, CountVectorizer])
def test_essays_are_scored(heart, counter):
    model = pipeline(counter)
    kappas = cross_val_score(
        model, heart.essays, heart.scores, scoring=qwk_scorer, cv=FOLDS
    )
    assert kappas.mean() > 0.6
    model.fit(heart.essays, heart.scores)
    assert model.predict(["", "zzz qqq"]).tolist() == [1, 1]


@pytest.mark.parametrize("length", ["weighted", "plain"])
def test_a_space_trained_on_other_text(heart, length):
    space = FrozenEstimator(LSAVectorizer().fit(heart.passages))
    model = make_pipeline(space, KNNEssayScorer(length=length))
    kappas = cross_val_score(
        model, heart.essays, heart.scores, scoring=qwk_scorer, cv=FOLDS
    )
    assert kappas.mean() > 0.6


@pytest.mark.parametrize("n_train", [30, 150])
def test_unseen_essays_are_marked_neither_up_nor_down(read_data, n_train):
    essays = read_data("essays/asap_aes.csv.gz").query("prompt == 3")
    biases, kappas = [], []
    for seed in range(1200 // n_train):
        drawn = essays.sample(n_train + 100, random_state=seed)
        train, test = drawn[:n_train], drawn[n_train:]
        scores = pipeline().fit(train["text"], train["score"]).predict(test["text"])
        biases.append((scores - test["score"]).mean() / essays["score"].std())
        kappas.append(quadratic_weighted_kappa(test["score"], np.rint(scores)))
    assert abs(np.mean(biases)) < 0.1
    assert np.mean(kappas) > 0.55
