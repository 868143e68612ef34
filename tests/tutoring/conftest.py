import numpy as np
import pytest
from sklearn.frozen import FrozenEstimator

from sklearn_lsa import LSAVectorizer, SpanCoverage
from sklearn_lsa.text.sentences import split_sentences


@pytest.fixture(scope="session")
def table_2_vectors():
    """An expectation and five turns with the angles of Table 2 in Hu et al."""
    vectors = np.array(
        [
            [0.431420, 0.175420, 0.884932, 0, 0],
            [1, 0, 0, 0, 0],
            [0.164229, 1.152621, 0, 0, 0],
            [0.421846, 0.171527, 0.865293, 0, 0],
            [0.034645, 0.117948, 0.003957, 0.605696, 0],
            [0.025037, 0.119019, 0.000012, 0.122888, 0.689864],
        ]
    )
    return vectors[:1], vectors[1:]


@pytest.fixture(scope="session")
def heart_space(heart):
    return FrozenEstimator(LSAVectorizer().fit(heart.passages))


@pytest.fixture(scope="session")
def heart_sentences(heart):
    return [sentence for essay in heart.essays for sentence in split_sentences(essay)]


@pytest.fixture
def model(heart, heart_space):
    return SpanCoverage(heart.expectations, heart_space).fit()
