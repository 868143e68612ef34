import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from sklearn_lsa import LSAVectorizer


@pytest.fixture(scope="package")
def space(heart):
    return LSAVectorizer(20).fit(heart.passages)


@pytest.fixture(scope="package", params=["dense", "sparse"])
def any_vectorizer(request, heart, space):
    return space if request.param == "dense" else TfidfVectorizer().fit(heart.passages)
