"""Vectors with a dense part, for meaning, and a sparse part, for spelling."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_lsa.span import Floats


@dataclass
class Vectors:
    """Rows whose two parts lie side by side.

    The sparse part gains columns as new words arrive, so its width may differ from
    one set of rows to the next. Missing columns are zeros.
    """

    dense_part: Floats
    sparse_part: sparse.csr_array

    @classmethod
    def of(cls, matrix: Any) -> Self:
        """Wrap a dense or sparse matrix."""
        if sparse.issparse(matrix):
            return cls(np.zeros((matrix.shape[0], 0)), matrix)
        return cls(matrix, sparse.csr_array((matrix.shape[0], 0)))

    def __len__(self) -> int:
        return len(self.dense_part)

    def __getitem__(self, rows: NDArray[np.integer]) -> "Vectors":
        return Vectors(self.dense_part[rows], self.sparse_part[rows])

    def lengths(self) -> Floats:
        """Return the length of each row."""
        part = self.sparse_part
        rows = np.repeat(np.arange(len(self)), np.diff(part.indptr))
        dense = np.einsum("ij,ij->i", self.dense_part, self.dense_part)
        return np.sqrt(dense + np.bincount(rows, part.data**2, len(self)))

    def scale(self, factors: Floats) -> Self:
        """Multiply each row by its factor, in place."""
        self.dense_part *= factors[:, None]
        self.sparse_part.data *= np.repeat(factors, np.diff(self.sparse_part.indptr))
        return self

    def normalize(self) -> Self:
        """Bring rows to length 1 in place, leaving zero rows as they are."""
        lengths = self.lengths()
        return self.scale(1 / np.where(lengths > 0, lengths, 1))

    def weighted_sums(self, weights: sparse.csr_array) -> "Vectors":
        """Return weighted sums of the rows, one for each row of ``weights``."""
        return Vectors(weights @ self.dense_part, weights @ self.sparse_part)

    def stacked(self, other: "Vectors") -> "Vectors":
        """Return these rows followed by those of ``other``."""
        mine, theirs = self.sparse_part, other.sparse_part
        cells = (
            np.append(mine.data, theirs.data),
            np.append(mine.indices, theirs.indices),
            np.append(mine.indptr, mine.indptr[-1] + theirs.indptr[1:]),
        )
        shape = len(self) + len(other), max(mine.shape[1], theirs.shape[1])
        dense = np.vstack([self.dense_part, other.dense_part])
        return Vectors(dense, sparse.csr_array(cells, shape))

    def products(self, other: "Vectors") -> Floats:
        """Return the dot product of each row with each row of ``other``."""
        mine, theirs = self.sparse_part, other.sparse_part
        width = min(mine.shape[1], theirs.shape[1])
        products = (mine[:, :width] @ theirs[:, :width].T).toarray()
        return products + self.dense_part @ other.dense_part.T


class GroupProducts:
    """The dot products within each group of consecutive rows, and no others."""

    def __init__(self, vectors: Vectors, groups: NDArray[np.intp]) -> None:
        self.groups = groups
        bounds = np.flatnonzero(np.diff(groups, prepend=-1, append=-1))
        blocks = (vectors.dense_part[a:b] for a, b in pairwise(bounds.tolist()))
        self._cells = np.concatenate([(block @ block.T).ravel() for block in blocks])
        sizes = np.diff(bounds)
        widths = np.repeat(sizes, sizes)
        # Rows i and j have their product in cell _origins[i] + j.
        self._origins = np.cumsum(widths) - widths - np.repeat(bounds[:-1], sizes)

        part = vectors.sparse_part
        apart = _separate_columns(part, groups) if len(sizes) > 1 else part
        products = (apart @ apart.T).tocoo()
        self._cells[self._origins[products.row] + products.col] += products.data

    def among(self, rows: NDArray[np.intp]) -> Floats:
        """Return a Gram matrix for each list of rows, all from one group."""
        return self._cells[self._origins[rows][..., None] + rows[..., None, :]]


def _separate_columns(matrix: sparse.csr_array, groups: NDArray[np.intp]) -> Any:
    """Give each group its own copy of each column, so that groups share none."""
    columns = matrix.tocsc()
    starts = np.ones(columns.nnz + 1, bool)
    starts[1:-1] = np.diff(groups[columns.indices]) != 0
    starts[columns.indptr] = True
    bounds = np.flatnonzero(starts).astype(columns.indices.dtype)
    shape = len(groups), len(bounds) - 1
    return sparse.csc_array((columns.data, columns.indices, bounds), shape)
