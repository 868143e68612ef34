import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.exceptions import FitFailedWarning
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler

from sklearn_lsa import (
    DimensionSearchCV,
    EssayGrader,
    KNNEssayScorer,
    LogEntropyTransformer,
    LSASpace,
    LSAVectorizer,
    SemanticSearch,
    SpanCoverage,
    WordCounter,
)
from sklearn_lsa.folds import Folds
from sklearn_lsa.metrics import qwk_scorer

FOLDS = KFold(3, shuffle=True, random_state=0)
SIZES = [2, 12]


@pytest.fixture(scope="module")
def data(heart):
    return heart.essays[:60], heart.scores[:60]


@pytest.fixture
def fits(monkeypatch):
    """The number of rows that each real fit of a space or counter saw."""
    seen = {LSASpace: [], WordCounter: []}

    def watch(kind, name):
        original = getattr(kind, name)

        def method(self, X, *rest):
            seen[kind].append(X.shape[0] if hasattr(X, "shape") else len(X))
            return original(self, X, *rest)

        monkeypatch.setattr(kind, name, method)

    watch(LSASpace, "_fit")
    watch(WordCounter, "fit_transform")
    return seen


def short(**params):
    return make_pipeline(LSAVectorizer(**params), KNNEssayScorer())


def long(*last):
    steps = WordCounter(), LogEntropyTransformer(), LSASpace()
    return make_pipeline(*steps, *(last or [KNNEssayScorer()]))


def lengths(texts):
    return np.array([[len(text)] for text in texts])


def scores_by_params(search):
    results = search.cv_results_
    columns = [results[key] for key in sorted(results) if "split" in key]
    names = [str(sorted(params.items())) for params in results["params"]]
    return pd.DataFrame(np.transpose(columns), names).sort_index()


def assert_like_grid_search(model, X, y, grid=None, params=None, **options):
    ours = DimensionSearchCV(model, SIZES, grid, cv=FOLDS, **options)
    ours.fit(X, y, **params or {})
    parts = grid if isinstance(grid, list) else [grid or {}]
    whole = [part | {ours.dimension_param_: SIZES} for part in parts]
    theirs = GridSearchCV(model, whole, cv=FOLDS, **options).fit(X, y, **params or {})
    pd.testing.assert_frame_equal(
        scores_by_params(ours), scores_by_params(theirs), rtol=1e-6
    )
    assert set(ours.cv_results_) == set(theirs.cv_results_)
    assert ours.best_params_ == theirs.best_params_
    best = getattr(theirs, "best_score_", None)
    assert getattr(ours, "best_score_", None) == pytest.approx(best)
    assert_allclose(ours.predict(X), theirs.predict(X))
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y))


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (short(), {"lsavectorizer__power": [0, 1.0], "lsavectorizer__min_df": [1, 3]}),
        (short(), {"lsavectorizer__tokenizer": [None, lambda text: text.split()]}),
        (short(), {"lsavectorizer__stop_words": [["blood"], ["the", "heart"]]}),
        (
            short(),
            [{"knnessayscorer__n_neighbors": [3]}, {"knnessayscorer": [Ridge()]}],
        ),
        (
            long(),
            {"wordcounter__min_df": [1, 3], "lsaspace__power": np.array([0.5, 1])},
        ),
        (long(), {"logentropytransformer": ["passthrough", LogEntropyTransformer()]}),
        (long(Normalizer(copy=False), Ridge()), {"normalizer__norm": ["max", "l2"]}),
        (
            long(StandardScaler(copy=False), Ridge()),
            {"standardscaler__with_std": [True, False]},
        ),
        (
            make_pipeline(long()[:-1], Ridge()),
            {"pipeline__wordcounter__min_df": [1, 3]},
        ),
        (
            make_pipeline(
                make_union(long()[:-1], FunctionTransformer(lengths)), Ridge()
            ),
            {"featureunion__pipeline__wordcounter__min_df": [1, 3]},
        ),
        (TransformedTargetRegressor(short()), None),
    ],
)
def test_gives_the_results_of_grid_search(model, grid, data):
    assert_like_grid_search(model, *data, grid)


def test_a_space_inside_another_estimator_is_searched(heart, data):
    coverage = SpanCoverage(heart.expectations, vectorizer=LSAVectorizer())
    assert_like_grid_search(make_pipeline(coverage, Ridge()), *data)


def test_serves_the_essay_grader(data):
    X, y = data
    assert_like_grid_search(EssayGrader(LSAVectorizer()), X[:24], y[:24])


def test_an_estimator_gets_a_frozen_space_of_each_size(heart, data):
    def model(space):
        coverage = SpanCoverage(heart.expectations, FrozenEstimator(space))
        return make_pipeline(coverage, Ridge())

    textbook = LSAVectorizer().fit(heart.passages)
    search = DimensionSearchCV(model(textbook), SIZES, cv=FOLDS).fit(*data)
    models = [model(textbook.truncate(k)) for k in SIZES]
    expected = [cross_val_score(m, *data, cv=FOLDS).mean() for m in models]
    assert_allclose(search.cv_results_["mean_test_score"], expected)
    assert textbook.n_components_ == 42


def test_steps_frozen_after_the_space_are_refused(heart, data):
    textbook = make_pipeline(LSAVectorizer(), Normalizer()).fit(heart.passages)
    model = make_pipeline(FrozenEstimator(textbook), Ridge())
    with pytest.raises(ValueError, match="Freeze only the steps up to the space"):
        DimensionSearchCV(model, SIZES).fit(*data)


def test_a_vectorizer_left_at_none_is_searched(heart, data):
    model = make_pipeline(SpanCoverage(heart.expectations), Ridge())
    search = DimensionSearchCV(model, [7], cv=2).fit(*data)
    assert search.best_params_ == {"spancoverage__vectorizer__n_components": 7}
    assert search.best_estimator_[0].vectorizer_.n_components_ == 7
    assert model[0].vectorizer is None


def test_a_search_keeps_the_default_space_of_semantic_search(heart):
    def best_match(model, texts):
        return model.similarity(texts).max(axis=1).mean()

    search = DimensionSearchCV(SemanticSearch(), [7], scoring=best_match, cv=2)
    space = search.fit(heart.passages).best_estimator_.vectorizer_
    assert (space.min_df, space.norm) == (1, "l2")


def test_an_estimator_keeps_its_own_default_vectorizer(heart, data):
    class Custom(SpanCoverage):
        def _default_vectorizer(self):
            return LSAVectorizer(weighting="landauer")

    model = make_pipeline(Custom(heart.expectations), Ridge())
    search = DimensionSearchCV(model, [7], cv=2).fit(*data)
    assert search.best_estimator_[0].vectorizer_.weighting == "landauer"


def test_takes_tables_counts_and_classifiers(data):
    texts, y = data
    table = pd.DataFrame({"text": texts}, index=range(99, 39, -1)).assign(age=y % 2)
    columns = make_column_transformer(
        (LSAVectorizer(), "text"), remainder="passthrough"
    )
    assert_like_grid_search(make_pipeline(columns, Ridge()), table, y)
    counts = WordCounter().fit_transform(texts).tocoo()
    assert_like_grid_search(long()[1:], counts.tocsr(), y, scoring=qwk_scorer)
    labels = np.where(y > 3, "pass", "fail")
    search = DimensionSearchCV(long(LogisticRegression())[1:], SIZES, scoring="roc_auc")
    assert search.fit(counts, labels).best_score_ > 0.8
    assert search.classes_.tolist() == ["fail", "pass"]
    assert search.predict_proba(counts).shape == (60, 2)


def test_a_scorer_of_your_own_gets_the_whole_pipeline_and_the_texts(data):
    def scorer(model, X, y):
        some = model.predict([text.upper() for text in X[:5]])
        return some.sum() + model[:-1].transform(X).shape[1]

    assert_like_grid_search(long(), *data, scoring=scorer)


def test_one_svd_and_one_count_for_each_fold_and_none_on_test_rows(data, fits):
    grid = {"knnessayscorer__n_neighbors": [3, 9], "lsaspace__power": [0.5, 1]}
    DimensionSearchCV(long(), [2, 5, 12], grid, cv=FOLDS).fit(*data)
    assert fits[LSASpace] == fits[WordCounter] == [40, 40, 40, 60]


def test_words_are_split_once_for_all_folds(data, monkeypatch):
    cleaned = []
    monkeypatch.setattr(
        "sklearn_lsa.text.tally.clean_text", lambda text: cleaned.append(text) or text
    )
    grid = {"lsavectorizer__min_df": [1, 2]}
    DimensionSearchCV(short(), SIZES, grid, qwk_scorer, cv=3).fit(*data)
    assert cleaned == data[0]


def test_traits_keep_their_table(data):
    texts, y = data
    traits = pd.DataFrame({"a": y, "b": y[::-1] / 2})
    assert_like_grid_search(long(Ridge()), texts, traits, scoring=qwk_scorer)


def test_only_the_steps_up_to_the_space_cost_an_svd(data, fits):
    grid = {"logentropytransformer__norm": [None, "l2"], "ridge__alpha": [1, 2, 3]}
    search = DimensionSearchCV(long(Ridge()), SIZES, grid, cv=2, refit=False)
    search.fit(*data)
    assert len(fits[LSASpace]) == 4
    assert not hasattr(search, "predict")


def test_a_callable_chooses_the_best_and_training_scores_are_kept(data):
    def worst(results):
        return results["mean_test_score"].argmin()

    options = {"refit": worst, "return_train_score": True}
    assert_like_grid_search(long(Ridge()), *data, **options)


def test_the_space_may_be_left_out(data):
    grid = {"lsaspace": [LSASpace(), "passthrough"]}
    search = DimensionSearchCV(long(Ridge()), SIZES, grid, cv=FOLDS).fit(*data)
    sizes = search.cv_results_["param_lsaspace__n_components"]
    assert sizes.tolist() == [*SIZES, None]
    plain = long(Ridge()).set_params(lsaspace="passthrough")
    expected = cross_val_score(plain, *data, cv=FOLDS).mean()
    assert search.cv_results_["mean_test_score"][-1] == pytest.approx(expected)


def test_sample_weights_reach_the_steps_before_and_after_the_space(data):
    weights = np.arange(60.0) % 7
    model = long(Ridge())
    assert_like_grid_search(model, *data, params={"ridge__sample_weight": weights})
    model.steps.insert(2, ("scale", StandardScaler(with_mean=False)))
    assert_like_grid_search(model, *data, params={"scale__sample_weight": weights})


def test_metadata_are_routed(data, fits):
    weights, groups = np.arange(60.0) % 7, np.arange(60) // 6
    with sklearn.config_context(enable_metadata_routing=True):
        model = long(Ridge().set_fit_request(sample_weight=True))
        scorer = get_scorer("r2").set_score_request(sample_weight=True)
        search = DimensionSearchCV(
            model, SIZES, None, scorer, cv=GroupKFold(2), refit=False
        )
        params = {"sample_weight": weights, "groups": groups}
        search.fit(*data, **params)
        assert len(fits[LSASpace]) == 2
        grid = {"lsaspace__n_components": SIZES}
        theirs = GridSearchCV(model, grid, scoring=scorer, cv=GroupKFold(2))
        theirs.fit(*data, **params)
        assert search.best_score_ == pytest.approx(theirs.best_score_)
        search.set_params(refit=True)
        nested = cross_val_score(search, *data, cv=GroupKFold(2), params=params)
        expected = cross_val_score(theirs, *data, cv=GroupKFold(2), params=params)
        assert_allclose(nested, expected)


def test_a_failed_fit_may_become_a_score(data):
    grid = {"wordcounter__min_df": [1, 999]}
    search = DimensionSearchCV(long(), SIZES, grid, cv=2, error_score=-9)
    with pytest.warns(FitFailedWarning):
        search.fit(*data)
    assert search.cv_results_["mean_test_score"][2:].tolist() == [-9, -9]
    assert search.best_params_["wordcounter__min_df"] == 1


@pytest.mark.parametrize("textbook", [LSAVectorizer(), long()[:-1]])
def test_a_frozen_space_is_resized_and_never_refitted(textbook, heart, data, fits):
    textbook = clone(textbook).fit(heart.passages)
    before = textbook.transform(data[0])
    model = make_pipeline(FrozenEstimator(textbook), Ridge())
    with pytest.warns(UserWarning, match="only 42"):
        search = DimensionSearchCV(model, [3, 20, 100], cv=FOLDS).fit(*data)

    sizes = search.cv_results_[f"param_{search.dimension_param_}"].tolist()
    assert sizes == [3, 20, 42]
    expected = [
        cross_val_score(Ridge(), before[:, :k], data[1], cv=FOLDS) for k in sizes
    ]
    assert_allclose(search.cv_results_["mean_test_score"], np.mean(expected, axis=1))
    best = search.best_estimator_[0].transform(data[0])
    assert_allclose(best, before[:, : search.best_n_components_])
    assert fits[LSASpace] == [42]
    assert_allclose(textbook.transform(data[0]), before)


def test_a_textbook_space_that_is_not_frozen_is_refused(heart, data):
    model = make_pipeline(LSAVectorizer().fit(heart.passages), KNNEssayScorer())
    search = DimensionSearchCV(model, SIZES)
    with pytest.raises(ValueError, match="FrozenEstimator"):
        search.fit(*data)
    with pytest.raises(ValueError, match="FrozenEstimator"):
        cross_val_score(search, *data)
    assert DimensionSearchCV(short().fit(*data), [5]).fit(*data).best_n_components_ == 5


def test_never_reports_a_size_that_a_fold_did_not_fit(data):
    texts, y = data[0][:20], data[1][:20]
    with pytest.warns(UserWarning, match="go up to 300, but a space has only 13"):
        search = DimensionSearchCV(long(Ridge()), [5, 50, 300], cv=FOLDS).fit(texts, y)
    assert search.cv_results_["param_lsaspace__n_components"].tolist() == [5, 13]
    # One fold has 14 dimensions, and must be scored on 13 like the others.
    model = long(Ridge()).set_params(lsaspace__n_components=13)
    expected = cross_val_score(model, texts, y, cv=FOLDS).mean()
    assert search.cv_results_["mean_test_score"][1] == pytest.approx(expected)


def test_sizes_are_cut_inside_a_parallel_union_too(data):
    union = make_union(
        LSAVectorizer(), FunctionTransformer(lambda X: [[len(x)] for x in X]), n_jobs=2
    )
    search = DimensionSearchCV(make_pipeline(union, Ridge()), [90], cv=2, refit=False)
    with pytest.warns(UserWarning, match="only 30"):
        assert search.fit(*data).best_n_components_ == 30


def test_searches_without_scores(data):
    def spread(vectorizer, X):
        return vectorizer.transform(X).var(axis=0).sum()

    search = DimensionSearchCV(LSAVectorizer(), SIZES, scoring=spread).fit(data[0])
    assert search.transform(data[0]).shape == (60, 12)


def test_groups_stay_in_one_fold(data):
    groups = np.arange(60) // 6
    search = DimensionSearchCV(short(), [5], cv=3).fit(*data, groups=groups)
    splits = Folds(*data, groups).split(3)
    assert not any(set(groups[train]) & set(groups[test]) for train, test in splits)
    expected = cross_val_score(short(n_components=5), *data, cv=splits)
    assert search.best_score_ == pytest.approx(expected.mean())


def test_essays_sorted_by_score_get_about_the_same_result(heart):
    order = np.argsort(heart.scores)
    search = DimensionSearchCV(short(), [20], scoring=qwk_scorer, refit=False)
    unsorted = search.fit(heart.essays, heart.scores).best_score_
    search.fit((heart.essays[row] for row in order), heart.scores[order])
    assert search.best_score_ == pytest.approx(unsorted, abs=0.05)


def test_nests_in_cross_validation(data):
    ours = DimensionSearchCV(short(), SIZES, cv=FOLDS)
    theirs = GridSearchCV(short(), {"lsavectorizer__n_components": SIZES}, cv=FOLDS)
    assert_allclose(*(cross_val_score(s, *data, cv=2) for s in (ours, theirs)))


def test_several_scorers_need_one_that_decides(data):
    scoring = {"qwk": qwk_scorer, "error": "neg_mean_absolute_error"}
    search = DimensionSearchCV(short(), SIZES, scoring=scoring, cv=2)
    with pytest.raises(ValueError, match="refit must be set to a scorer key"):
        search.fit(*data)
    search.set_params(refit="error").fit(*data)
    assert search.best_score_ == search.cv_results_["mean_test_error"].max()
    assert search.score(*data) < 0 < search.cv_results_["mean_test_qwk"].max()


def test_ties_go_to_the_smaller_space_and_nan_ranks_last(data):
    def scorer(model, X, y):
        return np.nan if model[0].n_components_ == 2 else 1.0

    with pytest.warns(UserWarning, match="scores are non-finite"):
        search = DimensionSearchCV(short(), [9, 2, 5], scoring=scorer).fit(*data)
    assert search.best_n_components_ == 5
    with pytest.raises(ValueError, match="Use fewer folds"), pytest.warns(UserWarning):
        search.set_params(dimensions=[2]).fit(*data)


def test_dataframe_output_and_pipeline_memory_change_nothing(data, tmp_path):
    expected = DimensionSearchCV(long(), SIZES, cv=2).fit(*data).best_score_
    models = [
        long().set_output(transform="pandas"),
        short().set_output(transform="pandas"),
        TransformedTargetRegressor(Pipeline(long().steps, memory=str(tmp_path))),
    ]
    for model in models:
        search = DimensionSearchCV(model, SIZES, cv=2, refit=False).fit(*data)
        assert search.best_score_ == pytest.approx(expected)
    with sklearn.config_context(transform_output="pandas"):
        search = DimensionSearchCV(short(), SIZES, cv=2).fit(*data)
    assert search.best_score_ == pytest.approx(expected)


def test_runs_on_a_dask_cluster_with_a_progress_bar(data, capsys):
    distributed = pytest.importorskip("distributed")
    search = DimensionSearchCV(short(), SIZES, cv=3)
    expected = search.fit(*data).cv_results_["mean_test_score"]
    assert capsys.readouterr().err == ""
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        distributed.Client(processes=False, n_workers=1, **local),
        joblib.parallel_config("dask"),
    ):
        search.set_params(n_jobs=-1, verbose=True).fit(*data)
    assert_allclose(search.cv_results_["mean_test_score"], expected)
    assert "3/3" in capsys.readouterr().err


def test_a_fitted_search_can_be_saved(data):
    skops = pytest.importorskip("skops.io")
    search = DimensionSearchCV(short(), SIZES, scoring=qwk_scorer, cv=2).fit(*data)
    saved = skops.dumps(search)
    for copy in (
        pickle.loads(pickle.dumps(search)),
        skops.loads(saved, trusted=skops.get_untrusted_types(data=saved)),
    ):
        assert copy.score(*data) == search.score(*data)
        assert type(copy.best_estimator_[0]) is LSAVectorizer


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"dimensions": []}, "dimensions is empty"),
        ({"dimensions": 100}, "must be a list"),
        ({"dimensions": [0]}, "at least 1"),
        ({"dimensions": [2.5]}, "whole number"),
        ({"estimator": Ridge()}, "exactly one LSASpace .* found none"),
        (
            {"estimator": make_pipeline(LSAVectorizer(), LSASpace())},
            "lsaspace, lsavectorizer",
        ),
        ({"param_grid": {"lsavectorizer__n_components": [3]}}, "in dimensions"),
        ({"param_grid": {"lsavectorizer__power": [1, 99]}}, "power must be"),
        ({"param_grid": {"knnessayscorer__typo": [1]}}, "Invalid parameter 'typo'"),
        ({"cv": 1}, "cv must be at least 2"),
        ({"cv": 61}, "at least 61 essays"),
        ({"cv": [(range(40), range(39, 60))]}, "row 39 in both"),
    ],
)
def test_bad_parameters_are_named(params, message, data):
    search = DimensionSearchCV(**{"estimator": short(), "dimensions": SIZES} | params)
    with pytest.raises((ValueError, TypeError), match=message):
        search.fit(*data)


def test_bad_rows_are_named_by_their_place_in_the_whole(data):
    texts, y = data
    search = DimensionSearchCV(short(), SIZES)
    with pytest.raises(ValueError, match="Row 59 of X is missing"):
        search.fit([*texts[:59], None], y)
    with pytest.raises(ValueError, match="Row 59 of y"):
        search.fit(texts, [*y[:59], np.nan])
    with pytest.raises(ValueError, match="Row 59 of groups"):
        search.fit(texts, y, groups=[*range(59), None])


def test_callbacks_and_several_scorers_are_as_in_a_grid_search(data):
    model, scoring = make_pipeline(LSAVectorizer(), Ridge()), ["r2", "neg_max_error"]
    options = {"scoring": scoring, "refit": "r2", "cv": KFold(2)}
    ours = DimensionSearchCV(model, [2, 4], **options)
    plain = GridSearchCV(model, {"lsavectorizer__n_components": [2, 4]}, **options)
    assert list(ours.fit(*data).scorer_) == scoring
    if not hasattr(plain, "set_callbacks"):
        return

    from sklearn.callback import FitCallback

    class Recorder(FitCallback):
        def __init__(self):
            self.tasks = []

        def setup(self, estimator, context): ...
        def teardown(self, estimator, context): ...
        def on_fit_task_begin(self, estimator, context): ...
        def on_fit_task_end(self, estimator, context):
            self.tasks.append(context.task_name)

    recorders = Recorder(), Recorder()
    for search, recorder in zip((ours, plain), recorders, strict=True):
        search.set_callbacks(recorder).fit(*data)
    assert recorders[0].tasks == recorders[1].tasks != []
