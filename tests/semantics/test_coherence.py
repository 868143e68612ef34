import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator

from sklearn_lsa import Coherence, LSAVectorizer
from sklearn_lsa.text.sentences import split_sentences


def test_measures_worked_by_hand():
    table = Coherence(CountVectorizer()).fit_transform(["Aa. Aa bb. Cc. Bb."])
    cosines, given = [0.5**0.5, 0, 0], [0.5**0.5, 0, 1]
    assert_allclose(
        table, [[4, np.mean(cosines), np.std(cosines), np.mean(given), 0.5]]
    )


def test_too_few_known_sentences_give_nan(any_vectorizer):
    texts = pd.Series(["", "Blood.", "Blood. Pumpkin.", "Blood. Pumpkin. Blood."])
    texts.index = list("wxyz")
    table = Coherence(FrozenEstimator(any_vectorizer)).fit_transform(texts)
    assert table["n_sentences"].to_dict() == {"w": 0, "x": 1, "y": 1, "z": 2}
    assert_allclose(table["adjacent_mean"], [np.nan, np.nan, np.nan, 1])


def test_one_training_text_is_enough():
    table = Coherence(LSAVectorizer()).fit_transform(
        iter(["Valves close. Cats purr. Rain falls."])
    )
    assert_allclose(table["adjacent_mean"], 0, atol=1e-9)


def test_shuffled_text_is_less_coherent(heart):
    sentences = split_sentences(" ".join(heart.passages))
    shuffled = np.random.default_rng(0).permutation(sentences)
    texts = [" ".join(sentences), " ".join(shuffled)]
    real, mixed = Coherence().fit(texts[1:]).transform(texts)["adjacent_mean"]
    assert real > mixed + 0.01


def test_a_text_does_not_depend_on_its_batch(heart, space, monkeypatch):
    coherence = Coherence(FrozenEstimator(space)).fit([])
    together = coherence.transform(heart.passages[:5])
    monkeypatch.setattr("sklearn_lsa.semantics.coherence._MAX_BATCH_SENTENCES", 2)
    assert_allclose(coherence.transform(heart.passages[:5]), together)


def test_values_sentence_by_sentence():
    coherence = Coherence(CountVectorizer()).fit(["Aa bb cc."])
    table = coherence.by_sentence(["", "Aa. Zz. Aa bb. Cc. Bb."])
    assert table["text"].tolist() == [1] * 5
    assert table["sentence"].tolist() == ["Aa.", "Zz.", "Aa bb.", "Cc.", "Bb."]
    assert_allclose(table["adjacent"], [np.nan, np.nan, 0.5**0.5, 0, 0])
    assert_allclose(table["givenness"], [np.nan, np.nan, 0.5**0.5, 0, 1], atol=1e-9)
    assert len(coherence.by_sentence("Aa. Bb.")) == 2


def test_sentences_are_taken_as_given():
    forms = ["Aa. Aa bb. Cc.", ["Aa.", "Aa bb.", "Cc."], [["aa"], ["aa", "bb"], ["cc"]]]
    table = Coherence(LSAVectorizer()).fit_transform([*forms, ["Aa. Aa bb.", "Cc."]])
    assert_allclose(table[1:3], table.iloc[[0, 0]])
    assert table["n_sentences"].tolist() == [3, 3, 3, 2]
    with pytest.raises(ValueError, match="Row 0 of X is a list of words"):
        Coherence().fit([["Valves", "close", "."]])
