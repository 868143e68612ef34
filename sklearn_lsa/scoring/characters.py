"""Compare essays by the runs of one to five characters that they hold.

Such runs survive misspelling and inflection, and need no word boundaries.
"""

import numpy as np
from numpy.typing import NDArray

from sklearn_lsa.scale import Scores
from sklearn_lsa.scoring.hashes import Hashes, RunIndex, hash_runs, with_essay
from sklearn_lsa.text.words import normalize

_LENGTHS = range(1, 6)
# One step of a sparse product costs about as much as this many of a dense one.
_SPARSE_COST = 200
_DENSE_ROWS = 4096


def index_characters(texts: list[str]) -> RunIndex:
    """Index the character runs of texts."""
    padded = [f" {normalize(text)} " for text in texts]
    points = "".join(padded).encode("utf-32-le", errors="replace")
    codes = np.frombuffer(points, np.uint32).astype(np.uint64) + np.uint64(1)
    essays = np.repeat(np.arange(len(texts), dtype=np.int32), list(map(len, padded)))
    runs = hash_runs(codes, essays, _LENGTHS)
    keys = [with_essay(hashes, essays)[whole] for hashes, whole in runs]
    return RunIndex(np.concatenate(keys), len(texts))


def run_counts(index: RunIndex) -> Scores:
    """Count each essay's distinct runs."""
    holders = index.holders
    return np.bincount(holders.indices, minlength=holders.shape[1]).astype(float)


def shared_runs(first: RunIndex, second: RunIndex) -> NDArray[np.float32]:
    """Count the runs that each essay of ``first`` shares with each of ``second``.

    The counts are whole numbers, so they are exact however essays are batched.
    """
    rows, other_rows = second.find(first.hashes)
    right = second.holders[other_rows]
    n, m = first.holders.shape[1], right.shape[1]
    if n == 1:
        return np.bincount(right.indices, minlength=m)[np.newaxis].astype(np.float32)
    left = first.holders[rows]
    sparse_work = np.diff(left.indptr) * np.diff(right.indptr).astype(np.int64)
    dense = sparse_work * _SPARSE_COST > n * m + 60 * (n + m)

    rare_left = left[~dense].T.tocsr().astype(np.float32)
    shared = (rare_left @ right[~dense].astype(np.float32)).toarray()
    common = np.flatnonzero(dense)
    for start in range(0, len(common), _DENSE_ROWS):
        part = common[start : start + _DENSE_ROWS]
        a = left[part].toarray().astype(np.float32)
        shared += a.T @ (
            a if first is second else right[part].toarray().astype(a.dtype)
        )
    return shared


def presence(index: RunIndex, hashes: Hashes) -> NDArray[np.int8]:
    """Tell, with a row for each essay, which of the runs it holds."""
    places, rows = index.find(hashes)
    held = np.zeros((len(hashes), index.holders.shape[1]), np.int8)
    held[places] = index.holders[rows].toarray()
    return held.T
