"""What users stored with 0.2.0. The files in released/ are never made anew."""

import importlib
import json
import lzma
import pickle
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_lsa import EssayGrader, migrate_pickle
from sklearn_lsa.pickles import VERSION_KEY
from sklearn_lsa.text.words import split_words

RELEASED = Path(__file__).parents[1] / "released/0.2.0"
RESULTS = json.loads((RELEASED / "results.json").read_text())
ESSAYS = pd.read_csv(RELEASED / "essays.csv", keep_default_na=False)

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning"
)


def load(name, folder):
    (folder / "old").write_bytes(
        lzma.decompress((RELEASED / f"{name}.grader.xz").read_bytes())
    )
    return EssayGrader.load(folder / "old")


def migrate(name):
    return pickle.loads(pickle.dumps(migrate_pickle(RELEASED / f"{name}.pickle.xz")))


def unrounded(grader):
    if grader.text_column is None:
        return grader.predict(ESSAYS["text"])
    return grader.predict(ESSAYS)["content"].to_numpy()


def assert_same_assessment(found, expected):
    for column in expected:
        # An essay that cannot be judged now has a risk of 1.
        rows = found["risk"].to_numpy() < (1 if "risk" in column else 2)
        assert found[column][rows].tolist() == pytest.approx(
            expected[column][rows].tolist(), abs=1e-8
        )


@pytest.fixture
def new(heart):
    return heart.essays[140:]


@pytest.mark.parametrize("name", ["one_prompt", "several", "pickled"])
def test_a_grader_gives_the_results_that_it_gave(name, tmp_path):
    grader = migrate("grader") if name == "pickled" else load(name, tmp_path)
    expected = pd.read_csv(RELEASED / f"{name}.csv", keep_default_na=False)
    X = ESSAYS if grader.text_column else ESSAYS["text"]
    found = pd.concat(grader.assess(X[i : i + 1]) for i in range(len(X)))
    assert_allclose(unrounded(grader), expected.pop("unrounded"), atol=1e-8)
    for ours, old in zip(found["reasons"], expected.pop("reasons"), strict=True):
        assert set(ours.split("; ")) >= set(old.split("; "))
    assert_same_assessment(found, expected)
    assert len(grader.feedback_for_all(X)) == len(X)
    assert len(grader.explain(X.iloc[0]).nearest)


@pytest.mark.parametrize("name", ["one_prompt", "several"])
def test_saving_a_grader_again_gives_the_private_form(name, tmp_path):
    old = load(name, tmp_path)
    before = unrounded(old)
    with pytest.warns(UserWarning, match="reveals its essays"):
        old.save(tmp_path / "new")
    grader = EssayGrader.load(tmp_path / "new")
    assert np.abs(unrounded(grader) - before).mean() < 0.08 * before.std()
    assert_allclose(unrounded(old), before)
    assert grader.metadata_ == {"term": "spring"}
    df = np.diff(grader._fitted.stages().regressor.kernel_.ngrams_.indptr)
    assert df[df > 0].min() >= 10
    grader.save(tmp_path / "again")


@pytest.mark.parametrize(
    "load",
    [
        lambda name: pickle.loads(
            lzma.decompress((RELEASED / f"{name}.pickle.xz").read_bytes())
        ),
        migrate,
    ],
)
def test_most_estimators_open_unchanged(load, new):
    for name in "pipeline", "search":
        assert_allclose(load(name).predict(new), RESULTS[name], atol=1e-6)
    assert load("pipeline")[-1].standard is False
    found = load("reversed_pipeline").predict([*new, ""])
    assert_allclose(found, RESULTS["reversed_pipeline"], atol=1e-6)
    found = load("semantic_search").similarity("valves stop blood")
    assert_allclose(found, RESULTS["semantic_search"], atol=1e-5)
    assert_allclose(
        load("coherence").transform(new[1:3]), RESULTS["coherence"], atol=1e-5
    )


def test_coverage_and_a_dialogue_keep_their_rubric(heart, new):
    assert_allclose(
        migrate("coverage").transform(new[:3]), RESULTS["coverage"], atol=0.02
    )
    dialogue, expected = migrate("dialogue"), RESULTS["dialogue"]
    assert (dialogue.turns, dialogue.next_expectation) == (
        expected["turns"],
        expected["next"],
    )
    assert_allclose(dialogue.coverage, expected["coverage"])
    dialogue.add(heart.expectations[2])
    assert dialogue.covered[2]


@pytest.mark.skipif(
    pd.__version__ < "3", reason="pandas reads no later release's tables"
)
def test_a_report_opens():
    assert migrate("report").metrics["machine"]["qwk"] == RESULTS["report"]


@pytest.mark.parametrize("name", ["several.joblib", "several.skops.xz"])
def test_joblib_and_skops_files_open(name, new):
    if "skops" in name:
        pytest.importorskip("skops", minversion="0.16")
    stored = migrate_pickle(RELEASED / name)
    assert_allclose(stored["grader"].predict(new), RESULTS["small_grader"], atol=1e-8)
    assert_allclose(
        stored["coverage"].transform(new[:3]), RESULTS["coverage"], atol=0.02
    )


def test_a_pickle_of_a_later_release_is_refused():
    with pytest.raises(ValueError, match=r"version 99.*Upgrade"):
        EssayGrader().__setstate__(EssayGrader().__getstate__() | {VERSION_KEY: 99})


def test_a_mistyped_import_gets_the_usual_error():
    with pytest.raises(ModuleNotFoundError, match=r"dialog'$"):
        importlib.import_module("sklearn_lsa.tutoring.dialog")


def test_a_file_of_version_1_gives_the_results_that_it_gave():
    folder = RELEASED.parent
    expected = pd.read_csv(folder / "version_1_grader.csv", keep_default_na=False)
    grader = EssayGrader.load(folder / "version_1.grader")
    found = grader.assess(expected).assign(
        unrounded=grader.predict(expected)["content"]
    )
    assert_same_assessment(found, expected[found.columns])
    assert grader.explain(expected.iloc[0]).differences
    assert grader.drift(expected).drifted
    assert len(grader.feedback_for_all(expected)) == len(expected)


def test_essays_can_be_rebuilt_from_version_2_but_not_from_version_3(heart, tmp_path):
    attack = runpy.run_path(Path(__file__).parents[2] / "benchmarks/privacy.py")
    texts, words = heart.essays[:80], sorted(set(split_words(" ".join(heart.essays))))
    with pytest.warns(UserWarning, match="reveals its essays"):
        load("one_prompt", tmp_path).save(tmp_path / "again")
    EssayGrader().fit(texts, heart.scores[:80]).save(tmp_path / "new")
    old, *private = (
        attack["judge"](attack["rebuild"](tmp_path / name, words, 200_000), texts)
        for name in ("old", "again", "new")
    )
    assert old["whole sentences"] > 100
    for found in private:
        assert found["whole sentences"] == found["runs of ten words"] == 0
