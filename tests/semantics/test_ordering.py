import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import CountVectorizer

from sklearn_lsa import antonym_axis, match_texts


def test_one_who_wrote_a_text_gets_the_next(heart, any_vectorizer):
    texts = heart.passages[:4]
    matches = match_texts(pd.Series(texts, list("abcd")), texts, any_vectorizer)
    assert_allclose(matches["position"], [0, 1, 2, 3], atol=1e-9)
    assert matches["text"].to_dict() == {"a": 1, "b": 2, "c": 3, "d": 3}


def test_a_mixture_lies_between_its_parts():
    texts = ["aa", "bb", "cc"]
    matches = match_texts(["aa bb", "bb cc"], texts, CountVectorizer().fit(texts))
    assert_allclose(matches["position"], [1 - 0.5**0.5, 1 + 0.5**0.5])
    assert matches["text"].tolist() == [1, 2]


def test_an_empty_essay_gets_the_simplest_text(heart, space):
    with pytest.warns(UserWarning, match="simplest"):
        matches = match_texts([""], heart.passages[:3], space)
    assert_allclose(matches, [[np.nan, 0]])


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["blood"], "at least 2"),
        (["blood", "pumpkin"], "no word of 'pumpkin'"),
        (["blood", "valve", "Blood"], "cannot tell"),
    ],
)
def test_texts_that_mark_no_line(space, texts, message):
    with pytest.raises(ValueError, match=message):
        match_texts(["heart"], texts, space)


def test_the_axis_is_the_difference_of_cosines(space):
    axis = antonym_axis("left", "right", space)
    cosines = space.similarity(axis["word"], ["left", "right"])
    gap = 1 - space.similarity("left", "right")
    assert_allclose(axis["position"], (cosines["right"] - cosines["left"]) / gap)
    assert axis["position"].is_monotonic_increasing
    assert axis["word"].is_unique and len(axis) > 10


def test_an_unknown_word_has_no_place_on_the_axis(any_vectorizer):
    with pytest.warns(UserWarning, match="'pumpkin'"):
        axis = antonym_axis("left", "right", any_vectorizer, ["pumpkin"])
    assert_allclose(axis["position"], [-1, 1, np.nan])


def test_other_transformers_need_the_words():
    with pytest.raises(TypeError, match="Pass words"):
        antonym_axis("up", "down", CountVectorizer().fit(["up down"]))
