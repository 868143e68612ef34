"""Sparse-by-dense products on several threads; SciPy's own use one."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_lsa.space.threads import thread_map

_CELLS_PER_PART = 100_000
_MOST_PARTS = 4


def row_parts(matrix: Any) -> list[Any]:
    """Cut a CSR matrix into runs of rows that take about equal work.

    The cuts ignore the number of threads, so that rounding does not depend on it.
    """
    if not sparse.issparse(matrix) or matrix.nnz < 2 * _CELLS_PER_PART:
        return [matrix]
    n_parts = min(2 * (matrix.nnz // (2 * _CELLS_PER_PART)), _MOST_PARTS)
    cuts = np.searchsorted(matrix.indptr, np.arange(n_parts) * matrix.nnz // n_parts)
    return [matrix[start:stop] for start, stop in pairwise([*cuts, matrix.shape[0]])]


def multiply(matrix: Any, dense: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return ``matrix @ dense`` for a CSR or dense ``matrix``."""
    dense = np.ascontiguousarray(dense)
    results = thread_map(lambda part: part @ dense, row_parts(matrix))
    return results[0] if len(results) == 1 else np.concatenate(results)


def gram_product(part: Any, block: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return ``partᵀ (part block)`` in the precision of ``block``.

    Summed over the row parts of a matrix, this is all that Lanczos needs of it.
    """
    part = part.astype(block.dtype, copy=False)
    return part.T @ (part @ block)
