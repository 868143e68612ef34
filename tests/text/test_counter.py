import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer

from sklearn_lsa import WordCounter
from sklearn_lsa.text.words import split_words


def vocabulary(texts, **parameters):
    return WordCounter(**parameters).fit(texts).words_.tolist()


@pytest.mark.parametrize("min_df", [1, 2, 10])
def test_counts_are_count_vectorizers_given_the_same_words(heart, min_df):
    ours = WordCounter(min_df)
    theirs = CountVectorizer(analyzer=split_words, min_df=min_df)
    counts = ours.fit_transform(heart.essays)
    assert counts.has_canonical_format
    assert_array_equal(counts.toarray(), theirs.fit_transform(heart.essays).toarray())
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())
    for texts in (heart.passages, heart.passages[:1], ["", "zzz"]):
        assert_array_equal(
            ours.transform(texts).toarray(), theirs.transform(texts).toarray()
        )


def test_auto_keeps_rare_words_only_when_there_is_little_else():
    assert vocabulary(["a"] * 18 + ["b"]) == ["a", "b"]
    assert vocabulary(["a"] * 19 + ["b"]) == ["a"]
    assert len(vocabulary([f"w{i}" for i in range(30)])) == 30


def test_stop_words_are_folded_like_the_text():
    assert vocabulary(["Don't stop the heart"], stop_words=["DON’T", "The"]) == [
        "heart",
        "stop",
    ]
    assert vocabulary(["It is the heart"], stop_words="english") == ["heart"]


def test_max_features_keeps_the_words_in_most_texts():
    assert vocabulary(["z z z z b c", "b c d", "c d"], max_features=2) == ["b", "c"]


def test_a_tokenizer_is_obeyed():
    assert vocabulary(["C++ c++ A"], tokenizer=str.split, stop_words=["A"]) == [
        "C++",
        "c++",
    ]


def test_a_second_fit_forgets_the_first():
    counter = WordCounter().fit(["a b"])
    counter.transform(["a"])
    assert counter.fit(["b c"]).transform(["a c"]).toarray().tolist() == [[0, 1]]
    assert counter.vocabulary_ == {"b": 0, "c": 1}


def test_no_texts_give_no_rows():
    assert WordCounter().fit(["a b"]).transform([]).shape == (0, 2)


@pytest.mark.parametrize("texts", [[], ["", "?!"]])
def test_a_corpus_without_words_is_refused(texts):
    with pytest.raises(ValueError, match="No word is left"):
        WordCounter().fit(texts)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("min_df", 0),
        ("min_df", 0.5),
        ("min_df", True),
        ("min_df", np.nan),
        ("min_df", 3),
        ("max_features", 0),
        ("stop_words", "french"),
        ("stop_words", [1]),
        ("stop_words", 1),
        ("stop_words", iter(["a"])),
        ("tokenizer", "split"),
        ("tokenizer", str.lower),
        ("tokenizer", lambda text: None),
        ("tokenizer", lambda text: [(word, "NOUN") for word in text.split()]),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        WordCounter(**{name: value}).fit(["a b", "b c"])
