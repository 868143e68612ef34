"""Find the words that have no tie at all to a space."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.utils.extmath import row_norms

from sklearn_lsa.space.lanczos import Floats

# A group of words with a dimension of its own has squared lengths that sum to 1.
_FAINT = 1e-3


def isolated_columns(matrix: Any, vectors: Floats) -> NDArray[np.bool_]:
    """Mark the rows of ``vectors`` that hold nothing but the solver's noise.

    Words that occur only with each other, and too seldom to earn a dimension, have
    zero vectors in an exact SVD. Cosines ignore length, so noise in their place would
    pass for a meaning. Length alone cannot tell them from rare words that belong.
    """
    squares = row_norms(vectors, squared=True)
    cells = abs(matrix)
    # Nearly every passage holds a word that plainly belongs, which ties in the rest.
    is_tied = cells @ (squares >= _FAINT) > 0
    links = sparse.csr_array(matrix[np.flatnonzero(~is_tied)])
    if not links.nnz:
        return np.zeros(len(squares), bool)
    graph = sparse.block_array([[None, links.T], [links, None]])
    groups = connected_components(graph, directed=False)[1][: len(squares)]
    belonging = np.where(cells.T @ is_tied > 0, 1, squares)
    return np.bincount(groups, belonging)[groups] < _FAINT
