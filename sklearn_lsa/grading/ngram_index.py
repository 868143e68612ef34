"""An inverted index from hashed n-grams to the essays that contain them."""

import numpy as np
from numpy.typing import NDArray
from pandas import factorize
from scipy import sparse

from sklearn_lsa.text.ngrams import Hashes
from sklearn_lsa.text.sequences import join_ranges

Indices = NDArray[np.intp]

# An essay's number replaces the low bits of a hash, so that one sort orders by both.
_ESSAY_MASK = np.uint64(2**20 - 1)


def with_essay(hashes: Hashes, essays: NDArray[np.integer]) -> Hashes:
    """Make keys that are equal only for the same n-gram in the same essay."""
    keys = hashes & ~_ESSAY_MASK
    keys |= essays.astype(np.uint64)
    return keys


def sorted_distinct(keys: Hashes) -> Hashes:
    """Do what ``numpy.unique`` does, which some of its releases do far more slowly."""
    keys = np.sort(keys)
    return keys.compress(_differs_from_previous(keys))


def find_hashes(known: Hashes, hashes: Hashes) -> tuple[Indices, Indices]:
    """Return the positions of the ``hashes`` that are ``known``, here and there.

    ``known`` comes from an ``NgramIndex``. This is quickest if ``hashes`` is sorted.
    """
    hashes = hashes & ~_ESSAY_MASK
    rows = np.searchsorted(known, hashes)
    positions = np.flatnonzero(
        known.take(rows, mode="clip") == hashes if len(known) else []
    )
    return positions, rows[positions]


class NgramCounts:
    """How many essays contain each n-gram, without which ones do."""

    hashes: Hashes
    counts: NDArray[np.integer]

    def __init__(self, index: "NgramIndex") -> None:
        self.hashes, self.counts = index.hashes, index.counts

    def document_frequencies(self, hashes: Hashes) -> Indices:
        """Count the essays that contain each n-gram."""
        inverse, distinct = factorize(hashes)
        # Sorted lookups stay in the processor's cache.
        order = np.argsort(distinct)
        positions, rows = find_hashes(self.hashes, distinct[order])
        counts = np.zeros(len(distinct), np.intp)
        counts[order[positions]] = self.counts[rows]
        return counts[inverse]


class NgramIndex(NgramCounts):
    """Which essays contain each n-gram, built from the keys of ``with_essay``.

    ``postings`` has a row for each of the sorted ``hashes``, a column for each essay.
    """

    def __init__(self, keys: Hashes, n_essays: int) -> None:
        keys = sorted_distinct(keys)
        essays = (keys & _ESSAY_MASK).astype(np.int32)
        keys &= ~_ESSAY_MASK
        starts = np.flatnonzero(_differs_from_previous(keys))
        bounds = np.append(starts, len(keys)).astype(np.int32)
        self.hashes, self.counts = keys[starts], np.diff(bounds)
        self.postings = sparse.csr_array(
            (np.ones(len(keys), np.int8), essays, bounds), shape=(len(starts), n_essays)
        )

    def presence(self, hashes: Hashes) -> NDArray[np.int8]:
        """Tell, with a row for each essay, which of the n-grams it contains."""
        positions, rows = self.find(hashes)
        present = np.zeros((self.postings.shape[1], len(hashes)), np.int8)
        present[essays_in(self.postings, rows), positions.repeat(self.counts[rows])] = 1
        return present

    def sizes(self) -> Indices:
        """Count each essay's distinct n-grams."""
        return np.bincount(self.postings.indices, minlength=self.postings.shape[1])

    def find(self, hashes: Hashes) -> tuple[Indices, Indices]:
        """Return the positions in ``hashes`` of the indexed n-grams, and their rows."""
        return find_hashes(self.hashes, hashes)


def essays_in(postings: sparse.csr_array, rows: Indices) -> NDArray[np.integer]:
    """Return ``postings[rows].indices``, without the time that SciPy's checks take."""
    bounds = postings.indptr
    return postings.indices[join_ranges(bounds[rows], bounds[rows + 1])]


def _differs_from_previous(values: Hashes) -> NDArray[np.bool_]:
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs
