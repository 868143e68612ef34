import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from sklearn.exceptions import NotFittedError

from sklearn_lsa import LSAVectorizer

TEXTS = ["red blood cells", "white blood cells", "naïve 心脏 valves", "red valves"]
# Written by the first release from TEXTS. Never write it again.
VERSION_1 = Path(__file__).with_name("version_1.lsa")
# Written by 0.2.0, fitted on TEXTS and updated with "red cells". Never write it again.
VERSION_2 = Path(__file__).with_name("version_2.lsa")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "space.lsa"


def rewrite(path, header=(), **arrays):
    """Copy the kept file with some parts changed and correct checksums."""
    with zipfile.ZipFile(VERSION_1) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            if name == "header.json":
                data = json.dumps(json.loads(data) | dict(header))
            elif (stem := name.removesuffix(".npy")) in arrays:
                np.save(buffer := io.BytesIO(), arrays[stem])
                data = buffer.getvalue()
            target.writestr(name, data)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_components": np.int64(2), "power": np.float32(1.5), "norm": "l2"},
        {"stop_words": ["red"], "weighting": "landauer", "max_features": 5},
        {"stop_words": "english", "algorithm": "exact", "random_state": None},
    ],
)
def test_a_loaded_space_is_the_saved_one(path, options):
    saved = LSAVectorizer(**options).fit(TEXTS)
    saved.save(str(path))
    loaded = LSAVectorizer.load(path)
    assert loaded.get_params() == saved.get_params()
    for step in "counter_", "weighting_", "space_":
        assert_equal(
            getattr(loaded, step).__getstate__(), getattr(saved, step).__getstate__()
        )
    assert_array_equal(loaded.transform(TEXTS), saved.transform(TEXTS))


def test_the_fit_is_saved_whatever_was_set_afterwards(path):
    space = LSAVectorizer(stop_words={"red"}, random_state=np.random.RandomState(0))
    space.fit(TEXTS).truncate(2).set_params(power=3).save(path)
    loaded = LSAVectorizer.load(path)
    assert (loaded.n_components, loaded.power) == (2, 1)
    assert_allclose(loaded.transform(TEXTS), space.transform(TEXTS)[:, :2])


def test_the_first_format_still_opens():
    loaded = LSAVectorizer.load(VERSION_1)
    assert loaded.counter_.words_.tolist()[:3] == ["blood", "cells", "naïve"]
    expected = LSAVectorizer(2).fit_transform(TEXTS)
    assert_allclose(loaded.transform(TEXTS), expected, atol=1e-9)


def test_the_first_format_says_what_it_lacks(path):
    LSAVectorizer.load(VERSION_1).save(path)
    for loaded in map(LSAVectorizer.load, [VERSION_1, path]):
        assert len(loaded.nearest_words("red", 3)) == 3
        # That release read no signs.
        assert loaded.counter_._read_words(["-5"]).words == ["5"]
        with pytest.raises(ValueError, match=r"partial_fit needs .*version 1"):
            loaded.partial_fit(TEXTS)
        with pytest.raises(ValueError, match=r"min_df needs .*version 1"):
            loaded.nearest_words("red", min_df=2)


def test_the_second_format_still_opens_and_updates():
    expected = LSAVectorizer(2).fit(TEXTS).partial_fit(["red cells"])
    loaded = LSAVectorizer.load(VERSION_2)
    for more in [], ["white valves"]:
        vectors = [v.partial_fit(more).transform(TEXTS) for v in (loaded, expected)]
        assert_allclose(*vectors, atol=1e-6)


def test_a_custom_tokenizer_must_be_passed_again(path):
    saved = LSAVectorizer(tokenizer=str.split).fit(TEXTS)
    saved.save(path)
    with pytest.raises(ValueError, match="custom tokenizer"):
        LSAVectorizer.load(path)
    loaded = LSAVectorizer.load(path, tokenizer=str.split)
    assert_array_equal(loaded.transform(TEXTS), saved.transform(TEXTS))
    with pytest.raises(ValueError, match="built-in tokenizer"):
        LSAVectorizer.load(VERSION_1, tokenizer=str.split)


def test_foreign_files_are_named_as_such(path):
    np.savez(arrays := io.BytesIO(), a=[1])
    rewrite(other := io.BytesIO(), {"format": "other"})
    for data in b"", b"id,text", pickle.dumps({}), arrays.getvalue(), other.getvalue():
        path.write_bytes(data)
        with pytest.raises(ValueError, match="not a saved space"):
            LSAVectorizer.load(path)


def test_a_newer_file_asks_for_an_upgrade(path):
    rewrite(path, {"version": 4})
    with pytest.raises(ValueError, match=r"version 4.*Upgrade"):
        LSAVectorizer.load(path)


def test_no_changed_byte_gives_wrong_vectors(path):
    original = VERSION_1.read_bytes()
    expected = LSAVectorizer.load(VERSION_1).transform(TEXTS)
    for place in range(0, len(original), 7):
        data = bytearray(original)
        data[place] ^= 0xFF
        path.write_bytes(data)
        try:
            loaded = LSAVectorizer.load(path)
        except ValueError as error:
            assert str(path) in str(error)
        else:
            assert_array_equal(loaded.transform(TEXTS), expected)


def test_a_cut_file_is_damaged(path):
    path.write_bytes(VERSION_1.read_bytes()[:-100])
    with pytest.raises(ValueError, match="damaged"):
        LSAVectorizer.load(path)


@pytest.mark.parametrize(
    "change",
    [
        {"header": {"words": ["a"] * 9}},
        {"header": {"words": "abcdefghi"}},
        {"header": {"version": "one"}},
        {"header": {"parameters": {"weighting": "other"}}},
        {"singular_values": np.ones(3)},
        {"singular_values": np.array([1, np.nan])},
        {"singular_values": np.array([1.0, 0.0])},
        {"singular_values": np.array([1.0, None])},  # needs pickle
        {"header": {"word_rules": "other"}},
        {"columns": np.arange(9) + 1},
    ],
)
def test_parts_that_do_not_fit_are_refused(path, change):
    rewrite(path, **change)
    with pytest.raises(ValueError, match="damaged"):
        LSAVectorizer.load(path)


def test_a_failed_save_keeps_the_old_file(path):
    path.write_text("old")
    space = LSAVectorizer().fit(TEXTS)
    space.space_.singular_values_ = np.array([None])
    with pytest.raises(ValueError, match="allow_pickle"):
        space.save(path)
    with pytest.raises(NotFittedError):
        LSAVectorizer().save(path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_gensim_reads_the_word_vectors(path):
    space = LSAVectorizer(3, power=1.5).fit(TEXTS)
    space.save_word2vec(path)
    keyed = KeyedVectors.load_word2vec_format(path)
    words = ["blood", "naïve", "red"]
    assert_allclose(keyed[words] * np.log(2), space.transform(words), atol=1e-6)
    assert "心脏" in keyed


def test_exported_words_have_no_spaces(path):
    space = LSAVectorizer(tokenizer=lambda text: text.split(","))
    space.fit(["a b,c", "d"]).save_word2vec(path)
    assert KeyedVectors.load_word2vec_format(path).index_to_key == ["a_b", "c", "d"]
    with pytest.raises(ValueError, match="'a_b'"):
        space.fit(["a b,c", "a_b"]).save_word2vec(path)
