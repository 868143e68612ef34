"""Cosines between many vectors, and the largest of them, in bounded memory."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms

_CELLS_PER_BATCH = 2**22
# With fewer rows, a product waits for memory rather than for arithmetic.
_MIN_BATCH_ROWS = 128
_COLUMNS_PER_GROUP = 32


def unit_rows(vectors: Any) -> Any:
    """Scale dense or CSR rows to length 1; zero rows stay zero."""
    return divide_rows(vectors, row_norms(vectors))


def divide_rows(vectors: Any, lengths: NDArray[np.floating], copy: bool = True) -> Any:
    """Divide each dense or CSR row by its entry in ``lengths``, unless that is 0."""
    inverse = 1 / np.where(lengths > 0, lengths, 1)
    if not sparse.issparse(vectors):
        return np.multiply(vectors, inverse[:, np.newaxis], None if copy else vectors)
    units = vectors.copy() if copy else vectors
    units.data *= np.repeat(inverse, np.diff(units.indptr))
    return units


def nonzero_rows(vectors: Any) -> NDArray[np.bool_]:
    """Tell which dense or CSR rows are not all zeros, and so have cosines."""
    return row_norms(vectors) > 0


def row_batches(n_rows: int, n_columns: int) -> Iterable[slice]:
    """Cut the rows of a table of scores so that only a part is ever in memory."""
    size = max(_MIN_BATCH_ROWS, _CELLS_PER_BATCH // max(n_columns, 1))
    # No rows still make one batch, so that results keep their shape.
    return gen_batches(n_rows, size) if n_rows > size else [slice(0, n_rows)]


def cutoff_for_largest(scores: NDArray[np.floating], n: int) -> NDArray[np.floating]:
    """Return a column of values that each row's ``n`` best scores reach."""
    n_rows, width = scores.shape
    n_groups = width // _COLUMNS_PER_GROUP
    if n_groups >= 4 * n:
        # At least n scores reach the n-th largest group maximum, and few more do.
        # Maxima cost a fraction of what partitioning whole rows would.
        grouped = scores[:, : n_groups * _COLUMNS_PER_GROUP]
        maxima = grouped.reshape(n_rows, _COLUMNS_PER_GROUP, n_groups).max(axis=1)
    else:
        maxima = scores
    return np.partition(maxima, -n)[:, [-n]]


def largest(scores: NDArray[np.floating], n: int) -> NDArray[np.intp]:
    """Find the columns of each row's ``n`` best scores: best first, ties in order."""
    n_rows, width = scores.shape
    n = min(n, width)
    cutoff = cutoff_for_largest(scores, n)
    chosen = scores >= cutoff
    # Thousands can tie at the cutoff, as when nothing matches. The first n will do.
    if np.count_nonzero(chosen) > 4 * n * n_rows:
        for row in range(n_rows):
            chosen[row, np.flatnonzero(scores[row] == cutoff[row])[n:]] = False

    rows, columns = np.divmod(np.flatnonzero(chosen), width)
    order = np.lexsort((-scores[rows, columns], rows))
    starts = np.searchsorted(rows, np.arange(n_rows))
    return columns[order[starts[:, np.newaxis] + np.arange(n)]]
