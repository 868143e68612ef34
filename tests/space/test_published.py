"""The worked examples of the literature, and the numbers of other libraries."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import TruncatedSVD

from sklearn_lsa import LogEntropyTransformer, LSASpace, WordCounter

# Landauer, Foltz and Laham (1998), after Deerwester et al. (1990).
TITLE_WORDS = [
    "human interface computer",
    "computer user system response time survey",
    "interface user system eps",
    "human system system eps",
    "user response time",
    "trees",
    "trees graph",
    "trees graph minors",
    "survey graph minors",
]
# Martin and Berry, Handbook of Latent Semantic Analysis, chapter 2.
KEYWORDS = [
    "rock roll music",
    "drum roll demonstration",
    "drum composition",
    "rock music",
    "music composition",
    "bread roll demonstration",
    "ingredients roll",
    "recipe dough bread",
    "recipe dough ingredients",
]
ALGORITHMS = ["auto", "exact", "lanczos", "randomized"]


def rank_two(counts, algorithm="auto"):
    space = LSASpace(2, algorithm)
    return space.inverse_transform(space.fit_transform(counts))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_nine_titles(algorithm):
    counter = WordCounter()
    counts = counter.fit_transform(TITLE_WORDS)
    assert_allclose(
        LSASpace(algorithm=algorithm).fit(counts).singular_values_,
        [3.34, 2.54, 2.35, 1.64, 1.50, 1.31, 0.85, 0.56, 0.36],
        atol=0.005,
    )
    estimates = rank_two(counts, algorithm)
    words = [counter.vocabulary_[word] for word in ("human", "user", "minors")]
    assert_allclose(np.corrcoef(estimates.T[words])[0], [1, 0.94, -0.83], atol=0.01)


def test_every_published_cell_of_the_nine_titles(read_data):
    def table(name):
        return read_data(f"golden/deerwester_{name}.csv")

    counter = WordCounter(min_df=2, stop_words=["a", "and", "of", "the"])
    counts = counter.fit_transform(table("titles")["text"])
    published = table("counts").set_index("term").sort_index()
    assert counter.words_.tolist() == published.index.tolist()
    assert_allclose(counts.toarray(), published.T)

    estimates = rank_two(counts)
    assert_allclose(
        estimates.T, table("rank2").set_index("term").sort_index(), atol=0.01
    )
    pairs = table("title_correlations")
    one, other = (published.columns.get_indexer(pairs[c]) for c in ("doc1", "doc2"))
    assert_allclose(
        np.corrcoef(counts.toarray())[one, other], pairs["r_raw"], atol=0.01
    )
    assert_allclose(np.corrcoef(estimates)[one, other], pairs["r_rank2"], atol=0.01)


def test_the_handbooks_weights_and_singular_values():
    counter = WordCounter()
    weighted = LogEntropyTransformer().fit_transform(counter.fit_transform(KEYWORDS))
    words = [counter.vocabulary_[word] for word in ("bread", "music", "roll")]
    assert_allclose(
        weighted.toarray()[[0, 5]][:, words],
        [[0, 0.347, 0.256], [0.474, 0, 0.256]],
        atol=0.0005,
    )
    assert_allclose(
        LSASpace().fit(weighted).singular_values_,
        [1.10, 0.96, 0.86, 0.76, 0.66, 0.47, 0.27, 0.17, 0.07],
        atol=0.005,
    )


@pytest.mark.parametrize("norm", ["l2", None])
def test_gensims_weights(heart, norm):
    from gensim.matutils import Sparse2Corpus, corpus2csc
    from gensim.models import LogEntropyModel

    counter = WordCounter(min_df=1).fit(heart.passages + heart.essays[:20])
    train, new = counter.transform(heart.passages), counter.transform(heart.essays[:20])
    model = LogEntropyModel(Sparse2Corpus(train.T), normalize=bool(norm))
    theirs = corpus2csc(model[Sparse2Corpus(new.T)], num_terms=new.shape[1]).T
    ours = LogEntropyTransformer("gensim", norm).fit(train).transform(new)
    assert_allclose(ours.toarray(), theirs.toarray(), atol=1e-12)


@pytest.mark.parametrize("n_texts", [40, 150])
def test_randomized_gives_truncated_svds_numbers(heart, n_texts):
    counts = WordCounter(max_features=100).fit_transform(heart.essays[:n_texts])
    weighted = LogEntropyTransformer().fit_transform(counts)
    ours = LSASpace(10, "randomized", random_state=3).fit(weighted)
    theirs = TruncatedSVD(10, random_state=3).fit(weighted)
    assert_allclose(ours.transform(weighted), theirs.transform(weighted), atol=1e-10)
    for name in ("components_", "singular_values_", "explained_variance_ratio_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-10)
