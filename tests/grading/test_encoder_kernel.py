"""The grader's use of an encoder, with plain functions standing in for a model."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_lsa import EssayGrader
from sklearn_lsa.text.ngrams import hash_strings


def encode(texts):
    """Give each text a vector that nothing else in the grader can see."""
    rngs = map(np.random.default_rng, hash_strings(list(texts)))
    return np.array([rng.normal(size=4) for rng in rngs])


@pytest.fixture(scope="module")
def rated(heart):
    rng = np.random.default_rng(0)
    words = sorted(set(filter(str.isalpha, " ".join(heart.essays).lower().split())))
    lengths = rng.integers(10, 40, 200)
    texts = [" ".join(rng.choice(words[:60], n)) for n in lengths]
    return texts, pd.DataFrame({"language": encode(texts)[:, 0], "length": lengths})


@pytest.fixture(scope="module")
def grader(rated):
    texts, marks = rated
    return EssayGrader(encoder=encode).fit(texts[:150], marks[:150])


def test_each_trait_learns_how_far_to_trust_the_encoder(grader, rated):
    texts, marks = rated
    found = grader.predict(texts[150:])
    assert np.corrcoef(found[:, 0], marks["language"][150:])[0, 1] > 0.8
    assert np.corrcoef(found[:, 1], marks["length"][150:])[0, 1] > 0.95


def test_wording_and_language_are_also_fitted_together(rated):
    texts = rated[0]
    word = texts[0].split()[0]
    marks = encode(texts)[:, 0] + 2 * np.array([word in t.split() for t in texts])
    grader = EssayGrader(encoder=encode).fit(texts[:150], marks[:150])
    assert np.corrcoef(grader.predict(texts[150:]), marks[150:])[0, 1] > 0.9


def test_a_score_does_not_depend_on_its_batch(grader, rated):
    texts = rated[0][150:155]
    alone = np.vstack([grader.predict([text]) for text in texts])
    assert_allclose(alone, grader.predict([*texts, ""])[:-1])


def test_commas_beyond_those_of_prose_do_not_count(rated):
    def comma_share(texts):
        return [[text.count(",") / len(text.split())] for text in texts]

    longer = [" ".join(rated[0][i : i + 2]) for i in range(0, 160, 2)]
    texts = [text.replace(" ", ", ", i % 7) for i, text in enumerate(longer)]
    marks = np.ravel(comma_share(texts))
    grader = EssayGrader(encoder=comma_share, score_range=(0, 1)).fit(texts, marks)
    text = max(longer, key=len)
    stuffed = [text.replace(" ", ", ", n) for n in (2, 12, 60)]
    (batch,) = grader._fitted.grade(grader._read(stuffed), grader.encoder_)
    kernel = grader._fitted.stages().regressor.encoder_kernel_
    few, some, many = kernel.transform(batch.features)
    assert np.abs(many - some).max() < np.abs(some - few).max() / 10
