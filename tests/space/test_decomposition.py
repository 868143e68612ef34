import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sklearn_lsa import LSASpace

SOLVERS = ["exact", "lanczos"]


@pytest.fixture(scope="module")
def matrix():
    """Large enough that Lanczos does not hand over to the exact solver."""
    return sparse.random_array((300, 500), density=0.05, random_state=0, format="csr")


@pytest.mark.parametrize("algorithm", [*SOLVERS, "randomized"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("rows", "rank"),
    [(np.arange(40), 40), (np.arange(320) % 5, 5)],
    ids=["few", "same"],
)
def test_dimensions_are_cut_to_the_rank(matrix, rows, rank, algorithm, dtype):
    X = matrix[rows].astype(dtype)
    quiet = LSASpace(algorithm=algorithm).fit(X)
    with pytest.warns(UserWarning, match=f"n_components=300, .* only {rank} "):
        named = LSASpace(300, algorithm, random_state=1).fit(X)
    assert quiet.n_components_ == named.n_components_ == rank
    assert len(named.get_feature_names_out()) == rank
    assert_allclose(named.transform(matrix), quiet.transform(matrix), atol=1e-3)


@pytest.mark.parametrize("algorithm", [*SOLVERS, "randomized"])
def test_an_outer_product_has_one_dimension(algorithm):
    with pytest.warns(UserWarning, match="only 1 "):
        space = LSASpace(3, algorithm).fit(np.outer(range(1, 21), range(1, 31)))
    assert space.singular_values_.round().tolist() == [5209]


@pytest.mark.parametrize("algorithm", SOLVERS)
def test_empty_columns_cost_next_to_nothing(matrix, algorithm):
    wide = sparse.csr_array(
        (matrix.data, matrix.indices * 10_000, matrix.indptr), shape=(300, 5_000_000)
    )
    tracemalloc.start()
    vectors = LSASpace(20, algorithm).fit_transform(wide)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6  # all the columns' vectors would take 800 MB
    assert_allclose(vectors, LSASpace(20, algorithm).fit_transform(matrix))


@pytest.mark.parametrize("zeros", [np.zeros((3, 4)), sparse.eye_array(3).tocsr() * 0])
def test_all_zeros_are_refused(zeros):
    with pytest.raises(ValueError, match="all zeros"):
        LSASpace().fit(zeros)


@pytest.mark.parametrize("algorithm", [*SOLVERS, "randomized"])
def test_every_way_to_the_vectors_gives_the_same(matrix, algorithm):
    vectors = LSASpace(10, algorithm).fit_transform(matrix)
    space = LSASpace(10, algorithm).fit(matrix)
    assert_array_equal(space.transform(matrix), vectors)
    assert_array_equal([space.transform(matrix[[i]])[0] for i in range(5)], vectors[:5])
    assert_allclose(space.transform(matrix.toarray()), vectors, atol=1e-12)


@pytest.mark.parametrize("algorithm", SOLVERS)
@pytest.mark.parametrize("transposed", [False, True])
def test_the_order_of_passages_does_not_matter(matrix, algorithm, transposed):
    X = matrix.T.tocsr() if transposed else matrix
    one, other = (LSASpace(10, algorithm).fit(rows) for rows in (X, X[::-1]))
    assert_allclose(one.components_, other.components_, atol=1e-3)


def test_split_cells_are_summed_and_left_alone():
    X = sparse.csr_array(([1.0, 2, 2, 0], [1, 0, 1, 2], [0, 3, 4]))
    assert_allclose(LSASpace().fit_transform(X), [[13**0.5], [0]])
    assert (X.data.tolist(), X.indices.tolist()) == ([1, 2, 2, 0], [1, 0, 1, 2])


@pytest.mark.parametrize("algorithm", SOLVERS)
@pytest.mark.parametrize("transposed", [False, True])
def test_a_passage_outside_the_space_gets_zeros_not_noise(
    matrix, algorithm, transposed
):
    # Cosines ignore length, so noise would pass for a meaning.
    X = sparse.block_diag(
        [matrix[:150], sparse.csr_array([[0.5, 0.2], [0.3, 0]])]
    ).tocsr()
    X = sparse.vstack([X, sparse.hstack([matrix[150:], np.zeros((150, 2))])]).tocsr()
    X = X[:, np.roll(np.arange(502), 250)]
    X, outside = (X.T.tocsr(), [248, 249]) if transposed else (X, [150, 151])
    vectors = LSASpace(10, algorithm).fit_transform(X)
    assert np.flatnonzero(~vectors.any(axis=1)).tolist() == outside


@pytest.mark.parametrize("power", [0, 0.5, 1, 2])
def test_power_sets_each_dimensions_strength(matrix, power):
    X = matrix[:20]
    space = LSASpace(power=power)
    vectors = space.fit_transform(X)
    assert_allclose(np.linalg.norm(vectors, axis=0), space.singular_values_**power)
    assert_allclose(space.inverse_transform(vectors), X.toarray(), atol=1e-10)


def test_explained_variance(matrix):
    space = LSASpace(10).fit(matrix)
    shares = space.transform(matrix).var(axis=0) / matrix.toarray().var(axis=0).sum()
    assert_allclose(space.explained_variance_ratio_, shares)
    assert LSASpace().fit([[1, 2], [1, 2]]).explained_variance_ratio_ == [0]


def test_truncate_equals_a_smaller_fit_and_keeps_the_original(matrix):
    space = LSASpace(10, power=0.5).fit(matrix)
    cut, small = space.truncate(4), LSASpace(4, power=0.5).fit(matrix)
    assert cut.get_params() == small.get_params()
    assert_allclose(cut.transform(matrix), small.transform(matrix), atol=1e-12)
    assert_allclose(cut.explained_variance_ratio_, small.explained_variance_ratio_)
    assert space.transform(matrix).shape == (300, 10)
    with pytest.raises(ValueError, match=r"11 dimensions: the space has 10"):
        space.truncate(11)
    with pytest.raises(ValueError, match="4 columns, but the space has 10"):
        space.inverse_transform(cut.transform(matrix))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("n_components", bad) for bad in (0, 0.9, True, None, "all")),
        *(("power", bad) for bad in (np.nan, "1", 100)),
        ("algorithm", "arpack"),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        LSASpace(**{name: value}).fit([[1, 2]])
