import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator

from sklearn_lsa import EssayGrader, LSAVectorizer


@pytest.fixture(scope="module")
def table(heart):
    prompts = (
        ["a", "b"] * 55 + ["tiny", "tiny"] + ["a", "b", "tiny", "new"] * 9 + ["a"] * 2
    )
    return pd.DataFrame(
        {"text": heart.essays, "prompt": prompts, "minutes": range(150)}
    )


@pytest.fixture(scope="module")
def grader(heart, table):
    y = pd.DataFrame(
        {
            "content": heart.scores,
            "style": np.array(["C", "B", "A"])[(heart.scores - 1) // 2],
        }
    )
    return EssayGrader(
        source={"a": pd.Series(heart.passages[:2])},
        levels={"style": np.array(["C", "B", "A"]), "content": range(1, 7)},
        text_column="text",
        prompt_column="prompt",
        feature_columns=["minutes"],
    ).fit(table[:112], y[:112])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.grader"


def test_a_loaded_grader_gives_identical_results(grader, table, path):
    grader.save(path, metadata={"term": [2027, "spring"]})
    loaded, new = EssayGrader.load(path), table[112:]
    pd.testing.assert_frame_equal(
        loaded.assess(new), grader.assess(new), check_exact=True
    )
    assert loaded.feedback_for_all(new) == grader.feedback_for_all(new)
    assert loaded.drift(new).measures.equals(grader.drift(new).measures)
    assert_array_equal(loaded.held_out_scores_, grader.held_out_scores_)
    assert loaded.metadata_ == {"term": [2027, "spring"]}
    assert clone(loaded).levels["style"] == ["C", "B", "A"]


@pytest.mark.parametrize("n_essays", [8, 60])
def test_the_file_holds_no_students_text_unless_asked(heart, path, n_essays):
    texts = [f"{heart.essays[0]} Zebulon thinks so.", *heart.essays[1:n_essays]]
    grader = EssayGrader().fit(texts, heart.scores[:n_essays])
    grader.save(path)
    stored = path.read_bytes().lower()
    assert b"zebulon" not in stored
    assert not any(text[:40].lower().encode() in stored for text in texts)
    assert set(EssayGrader.load(path).explain(texts[1]).nearest["text"]) == {""}
    grader.save(path, keep_texts=True)
    assert repr(EssayGrader.load(path).explain(texts[1])) == repr(
        grader.explain(texts[1])
    )


def test_a_frozen_space_and_its_tokenizer_come_back(heart, path):
    space = FrozenEstimator(LSAVectorizer(5, tokenizer=str.split).fit(heart.passages))
    grader = EssayGrader(space).fit(heart.essays[:20], heart.scores[:20])
    grader.save(path)
    with pytest.raises(ValueError, match="custom tokenizer"):
        EssayGrader.load(path)
    refitted = clone(EssayGrader.load(path, tokenizer=str.split))
    refitted.fit(heart.essays[:20], heart.scores[:20])
    assert_array_equal(
        refitted.predict(heart.essays[20:]), grader.predict(heart.essays[20:])
    )


def test_what_needs_code_is_refused_and_the_old_file_kept(heart, path):
    path.write_text("old")
    grader = EssayGrader(TfidfVectorizer()).fit(heart.essays[:20], heart.scores[:20])
    with pytest.raises(TypeError, match="cannot hold a TfidfVectorizer"):
        grader.save(path)
    assert path.read_text() == "old"


def test_damage_is_named(grader, path):
    grader.save(path)
    data = path.read_bytes()
    middle = len(data) // 2
    for damaged in data[:middle], data[:middle] + b"\xff" * 300 + data[middle + 300 :]:
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="is damaged"):
            EssayGrader.load(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"kind": "trees"', '"kind": "os.system"', "is damaged"),
        ('grader", "version": 2', 'grader", "version": 99', "Upgrade sklearn-lsa"),
        ("sklearn-lsa grader", "sklearn-lsa space", "not a saved grader"),
    ],
)
def test_an_edited_header_is_refused(grader, path, old, new, message):
    grader.save(path)
    with (
        zipfile.ZipFile(io.BytesIO(path.read_bytes())) as saved,
        zipfile.ZipFile(path, "w") as edited,
    ):
        for name in saved.namelist():
            edited.writestr(name, saved.read(name).replace(old.encode(), new.encode()))
    with pytest.raises(ValueError, match=message):
        EssayGrader.load(path)


def test_a_file_of_version_1_gives_the_results_that_it_gave():
    """Never make these files again: they stand for what users have saved."""
    folder = Path(__file__).parents[1] / "released"
    expected = pd.read_csv(folder / "version_1_grader.csv", keep_default_na=False)
    grader = EssayGrader.load(folder / "version_1.grader")
    found = grader.assess(expected).assign(
        unrounded=grader.predict(expected)["content"]
    )
    for column in found:
        assert found[column].tolist() == pytest.approx(
            expected[column].tolist(), abs=1e-8
        )
    assert grader.explain(expected.iloc[0]).differences
    assert grader.drift(expected).drifted
    assert len(grader.feedback_for_all(expected)) == len(expected)
