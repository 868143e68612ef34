import io
import pickle
import re
import zipfile
from dataclasses import fields, is_dataclass
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator

from sklearn_lsa import EssayGrader, LSAVectorizer
from sklearn_lsa.grading.storage import records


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
    texts = [f"{text}\nSincerely,\nQuentin Quill" for text in texts]
    grader = EssayGrader().fit(texts, heart.scores[:n_essays])
    grader.save(path)
    stored = zipfile.ZipFile(io.BytesIO(path.read_bytes())).read("header.json").lower()
    assert b"blood" in stored
    assert b"zebulon" not in stored
    assert b"quentin" not in stored
    assert not any(text[:40].lower().encode() in stored for text in texts)
    assert set(EssayGrader.load(path).explain(texts[1]).nearest["text"]) == {""}
    grader.save(path, keep_texts=True)
    assert repr(EssayGrader.load(path).explain(texts[1])) == repr(
        grader.explain(texts[1])
    )


def test_copies_of_scored_essays_are_found_after_loading(heart, path):
    EssayGrader().fit(heart.essays[:80], heart.scores[:80]).save(path)
    reasons = EssayGrader.load(path).assess(heart.essays)["reasons"]
    is_long = np.array([len(text.split()) > 35 for text in heart.essays[:80]])
    assert reasons[:80][is_long].str.contains("copied from a scored").all()
    assert not reasons[80:].str.contains("copied from a scored").any()


def test_the_file_holds_the_thresholds_that_it_was_fitted_with(heart, path):
    grader = EssayGrader().fit(heart.essays[:80], heart.scores[:80])
    padded = [f"{text} {heart.passages[-1][::-1]}" for text in heart.essays[80:100]]
    usual = grader.predict(padded)
    topic = grader._fitted.prompts[""].stages.screen.topic
    topic.min_contrast = topic.no_topic_factor = 1000.0
    grader.save(path)
    assert_array_equal(EssayGrader.load(path).predict(padded), grader.predict(padded))
    assert (grader.predict(padded) != usual).any()


def test_the_format_lists_every_threshold():
    for kind, name in records._CLASSES.items():
        if is_dataclass(part := resolve_name(name)) and kind != "meaning":
            stored = {attribute for _, attribute, _ in records._fields(kind)}
            assert {field.name for field in fields(part)} <= stored


def test_a_pickle_holds_the_same_records_and_no_private_class(grader, table):
    data = pickle.dumps(grader)
    assert set(re.findall(rb"sklearn_lsa\.grading[\w.]*", data)) == {
        b"sklearn_lsa.grading.grader"
    }
    new = table[112:]
    assert pickle.loads(data).assess(new).equals(grader.assess(new))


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


def test_a_space_that_shows_each_essays_words_draws_a_warning(heart, path):
    grader = EssayGrader(LSAVectorizer(10)).fit(heart.essays[:15], heart.scores[:15])
    with pytest.warns(UserWarning, match="which words each essay has"):
        grader.save(path)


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
        ('"min_contrast"', '"contrast"', "is damaged .* topic has or lacks 'contrast'"),
        ('.kernel.form"', '.kernel.directions"', "is damaged .* has the shape"),
        ('grader", "version": 3', 'grader", "version": 99', "Upgrade sklearn-lsa"),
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
