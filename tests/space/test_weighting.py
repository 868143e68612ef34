import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats

from sklearn_lsa import LogEntropyTransformer, LSAVectorizer

WEIGHTINGS = ["dumais", "landauer", "gensim"]
COUNTS = np.array([[3, 0, 1, 0], [1, 2, 0, 0], [0, 5, 0, 0]])


def untidy(dtype, index_type):
    """Store COUNTS with a zero, a cell in two parts and unsorted columns."""
    matrix = sparse.csr_array(
        ([1, 2, 0, 1, 2, 1, 5], [2, 0, 3, 0, 1, 0, 1], [0, 4, 6, 7]), dtype=dtype
    )
    matrix.indices = matrix.indices.astype(index_type)
    matrix.indptr = matrix.indptr.astype(index_type)
    return matrix


def test_an_even_word_weighs_nothing_and_a_lone_word_most():
    assert LogEntropyTransformer().fit([[1, 1], [1, 0]]).global_weights_.tolist() == [
        0,
        1,
    ]
    assert LogEntropyTransformer().fit(np.full((49, 1), 7)).global_weights_ == [0]


@pytest.mark.parametrize(
    ("weighting", "formula"),
    [
        ("dumais", lambda entropy: 1 - entropy / np.log(30)),
        ("landauer", lambda entropy: 1 / entropy),
        ("gensim", lambda entropy: 1 - entropy / np.log(31)),
    ],
)
def test_the_formulas(weighting, formula):
    counts = np.random.default_rng(0).poisson(0.7, (30, 12))
    assert_allclose(
        LogEntropyTransformer(weighting).fit_transform(counts),
        np.log1p(counts) * formula(stats.entropy(counts)),
    )


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("counts", [[[2, 0]], [[2, 0], [0, 0]]])
def test_a_word_in_one_passage_and_a_word_in_none(weighting, counts):
    lone = 1 / np.log(2) if weighting == "landauer" else 1
    assert_allclose(
        LogEntropyTransformer(weighting).fit(counts).global_weights_, [lone, 0]
    )


@pytest.mark.parametrize("norm", [None, "l1", "l2"])
@pytest.mark.parametrize(
    "counts",
    [
        untidy(np.int64, np.int32),
        untidy(np.float64, np.int32),
        untidy(np.float64, np.int64),
        untidy(np.float32, np.int32),
        untidy(np.int64, np.int32).tocoo(),
        sparse.csr_matrix(COUNTS),
        *(
            sparse.csr_array(COUNTS).asformat(f)
            for f in ("csc", "lil", "dok", "dia", "bsr")
        ),
        COUNTS.astype(np.uint8),
        np.asfortranarray(COUNTS, dtype=float),
    ],
)
def test_storage_changes_nothing_and_is_left_alone(counts, norm):
    def stored():
        return pickle.dumps([getattr(counts, a, None) for a in ("indices", "nnz")])

    before = stored()
    weighted = LogEntropyTransformer(norm=norm).fit_transform(counts)
    assert stored() == before
    assert sparse.issparse(weighted) == sparse.issparse(counts)
    assert_allclose(sparse.coo_array(counts).toarray(), COUNTS)
    assert_allclose(
        sparse.coo_array(weighted).toarray(),
        LogEntropyTransformer(norm=norm).fit_transform(COUNTS),
        rtol=1e-6,
    )


@pytest.mark.parametrize(("norm", "order"), [("l1", 1), ("l2", 2)])
def test_norm_gives_unit_rows_and_leaves_empty_ones(norm, order):
    weighted = LogEntropyTransformer(norm=norm).fit_transform([*COUNTS, [0] * 4])
    assert_allclose(np.linalg.norm(weighted, order, axis=1), [1, 1, 1, 0])


def test_norm_takes_an_empty_batch():
    assert LSAVectorizer(norm="l2").fit(["a b", "b c"]).transform([]).shape == (0, 2)


@pytest.mark.parametrize("wrap", [np.array, sparse.csr_array])
@pytest.mark.parametrize("value", [-1, np.nan, np.inf])
def test_what_cannot_be_a_count_is_refused_by_row(wrap, value):
    counts = wrap([[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, 2.0, value]])
    with pytest.raises(ValueError, match="row 2 of X"):
        LogEntropyTransformer().fit(counts)
    with pytest.raises(ValueError, match="row 2 of X"):
        LogEntropyTransformer().fit(COUNTS).transform(counts)


def test_texts_in_place_of_counts_are_refused():
    with pytest.raises(ValueError, match="WordCounter"):
        LogEntropyTransformer().fit(["the heart", "pumps blood"])


@pytest.mark.parametrize(("name", "value"), [("weighting", "tfidf"), ("norm", "max")])
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be one of"):
        LogEntropyTransformer(**{name: value}).fit(COUNTS)
