"""What users stored with 0.1.0. The files in released/ are never made anew."""

import bz2
import gzip
import json
import lzma
import pickle
from pathlib import Path

import joblib
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

from sklearn_lsa import (
    Dialogue,
    DimensionSearchCV,
    EssayGrader,
    SemanticSearch,
    SpanCoverage,
    migrate_pickle,
)

RELEASED = Path(__file__).parents[1] / "released"
RESULTS = {
    **json.loads((RELEASED / "results.json").read_text()),
    **json.loads((RELEASED / "more_results.json").read_text()),
}
TURNS = RESULTS["dialogue"]["turns"]

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning"
)


def read(name):
    return gzip.decompress((RELEASED / f"{name}.pickle.gz").read_bytes())


def migrate(name):
    # The result must be an ordinary object of today, which pickles as such.
    return pickle.loads(pickle.dumps(migrate_pickle(RELEASED / f"{name}.pickle.gz")))


@pytest.fixture
def new(heart):
    return heart.essays[140:]


@pytest.mark.parametrize("load", [lambda name: pickle.loads(read(name)), migrate])
def test_the_five_stable_classes_open_unchanged(load, heart, new):
    pipeline, vectorizer = load("pipeline"), load("vectorizer")
    assert_allclose(pipeline.predict(new), RESULTS["pipeline"], atol=1e-6)
    assert_allclose(vectorizer.transform(new[:2]), RESULTS["vectorizer"], atol=1e-6)
    for model in pipeline, vectorizer:
        repr(model)
        clone(model).fit(heart.essays[:60], heart.scores[:60])


@pytest.mark.parametrize(
    "name", ["grader", "dialogue", "coverage", "semantic_search", "coherence", "search"]
)
def test_a_plain_load_of_any_other_is_refused(name):
    with pytest.raises((ValueError, ImportError), match=r"migrate_pickle|No module"):
        pickle.loads(read(name))


def test_a_grader_is_fitted_again_on_its_essays(heart, new):
    grader = migrate("grader")
    # Two essays were scored twice, one of them with different marks.
    essays, scores = heart.essays[:14] + heart.essays[:2], [*heart.scores[:14], 4, 3]
    fresh = EssayGrader().fit(essays, scores)
    assert_allclose(grader.predict(new), fresh.predict(new))
    assert abs(grader.predict(new) - RESULTS["grader"]).mean() < 0.5


def test_coverage_keeps_its_space_and_parameters(new):
    model = migrate("coverage")
    assert (model.threshold, model.vectorizer.max_features) == (0.5, 60)
    assert_allclose(model.transform(new[:2]), RESULTS["coverage"], atol=1e-5)


def test_semantic_search_and_coherence_give_the_same_results(new):
    found = migrate("semantic_search").similarity("valves stop blood")
    assert_allclose(found, RESULTS["semantic_search"], atol=1e-5)
    measures = migrate("coherence").transform(new[1:3])
    assert_allclose(measures, RESULTS["coherence"], atol=1e-5)


def test_a_search_keeps_its_results_and_scorers(heart, new):
    search = migrate("search")
    assert_allclose(search.predict(new), RESULTS["search"], atol=1e-6)
    assert search.best_score_ == search.cv_results_["mean_test_qwk"].max()
    assert 0 < search.score(new, heart.scores[140:]) < 1
    clone(search).fit(heart.essays[:24], heart.scores[:24])


def test_a_dialogue_replays_its_turns(heart):
    with pytest.warns(UserWarning, match="not their order"):
        dialogue = migrate("dialogue")
    assert dialogue.turns == TURNS
    assert_allclose(dialogue.coverage, RESULTS["dialogue"]["coverage"], atol=1e-5)
    dialogue.add(heart.expectations[1])
    assert dialogue.covered[1]


def test_estimators_are_rebuilt_wherever_they_are_in_a_joblib_file(new):
    with pytest.warns(UserWarning, match="not their order"):
        stored = migrate_pickle(RELEASED / "several.joblib")
    assert type(stored["search"]) is DimensionSearchCV
    assert type(stored["search"].best_estimator_[0]) is SpanCoverage
    assert_allclose(stored["search"].predict(new), RESULTS["nested"], atol=1e-5)
    coverage = [dialogue.coverage for dialogue in stored["dialogues"]]
    assert_allclose(coverage, RESULTS["dialogues"], atol=1e-5)
    assert repr(stored["unfitted"]) == "EssayGrader(source='The heart.')"


def test_a_skops_file_opens(new):
    pytest.importorskip("skops", minversion="0.16")
    with pytest.warns(UserWarning, match="not their order"):
        stored = migrate_pickle(RELEASED / "several.skops")
    assert type(stored["dialogue"]) is Dialogue
    assert_allclose(stored["search"].predict(new), RESULTS["search"], atol=1e-6)
    expected = migrate("coverage").transform(new)
    assert_allclose(stored["coverage"].transform(new), expected)


@pytest.mark.parametrize("compress", [bytes, bz2.compress, lzma.compress])
def test_any_compression_opens(compress, tmp_path):
    (tmp_path / "old").write_bytes(compress(read("semantic_search")))
    assert len(migrate_pickle(tmp_path / "old").documents_) == 12


def test_a_file_that_is_already_migrated_opens_as_it_is(heart, tmp_path):
    search = SemanticSearch().fit(heart.passages)
    joblib.dump(search, tmp_path / "new.joblib")
    again = migrate_pickle(tmp_path / "new.joblib")
    assert again.similarity("valve").equals(search.similarity("valve"))
