"""An inverted index from hashed n-grams to the texts that contain them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pandas import factorize
from scipy import sparse

from sklearn_lsa.arrays import Hashes, Indices, Mask

#: The bits of a hash that are compared. A text's number takes the place of the rest,
#: so that one sort orders by both.
HASH_BITS = 44
_TEXT_MASK = np.uint64(2 ** (64 - HASH_BITS) - 1)
_CACHED_HASHES = 2000


def with_text(hashes: Hashes, texts: NDArray[np.integer]) -> Hashes:
    """Make keys that are equal only for the same n-gram in the same text."""
    keys = hashes & ~_TEXT_MASK
    keys |= texts.astype(np.uint64)
    return keys


def shorten(hashes: Hashes, n_bits: int) -> Hashes:
    """Keep the first bits of each hash. The fewer, the more n-grams share a hash."""
    return hashes & np.uint64(2**64 - 2 ** (64 - n_bits))


def sorted_distinct(keys: Hashes) -> Hashes:
    """Do what ``numpy.unique`` does, which some of its releases do far more slowly."""
    keys = np.sort(keys)
    return keys.compress(_differs_from_previous(keys))


def find_hashes(known: Hashes, hashes: Hashes) -> tuple[Indices, Indices]:
    """Return the positions of the ``hashes`` that are ``known``, here and there.

    ``known`` is sorted. This is quickest if ``hashes`` is sorted too.
    """
    rows = np.searchsorted(known, hashes)
    positions = np.flatnonzero(
        known.take(rows, mode="clip") == hashes if len(known) else []
    )
    return positions, rows[positions]


@dataclass
class NgramCounts:
    """How many texts contain each of the sorted ``hashes``, but not which ones do."""

    hashes: Hashes
    counts: NDArray[np.integer]
    n_bits: int

    def find(self, hashes: Hashes) -> tuple[Indices, Indices]:
        """Return the positions in ``hashes`` of the known n-grams, and their rows."""
        return find_hashes(self.hashes, shorten(hashes, self.n_bits))

    def document_frequencies(self, hashes: Hashes) -> Indices:
        """Count the texts that contain each n-gram."""
        if min(len(hashes), len(self.hashes)) < _CACHED_HASHES:
            return self._look_up(hashes)
        inverse, distinct = factorize(hashes)
        # Sorted lookups stay in the processor's cache.
        order = np.argsort(distinct)
        counts = np.empty(len(distinct), np.intp)
        counts[order] = self._look_up(distinct[order])
        return counts[inverse]

    def at_least(self, min_df: int) -> "NgramCounts":
        """Keep the counts of the n-grams that ``min_df`` texts contain."""
        kept = self.counts >= min_df
        return NgramCounts(self.hashes[kept], self.counts[kept], self.n_bits)

    def shortened(self, n_bits: int) -> "NgramCounts":
        """Shorten the hashes. Those that become equal keep the largest count."""
        hashes = shorten(self.hashes, n_bits)
        starts = np.flatnonzero(_differs_from_previous(hashes))
        counts = np.maximum.reduceat(self.counts, starts)
        return NgramCounts(hashes[starts], counts, n_bits)

    def _look_up(self, hashes: Hashes) -> Indices:
        positions, rows = self.find(hashes)
        counts = np.zeros(len(hashes), np.intp)
        counts[positions] = self.counts[rows]
        return counts


@dataclass
class NgramIndex(NgramCounts):
    """Which texts contain each n-gram."""

    #: A row for each of the ``hashes``, and a column for each text.
    postings: sparse.csr_array

    @classmethod
    def from_keys(cls, keys: Hashes, n_texts: int, n_bits: int = HASH_BITS) -> Self:
        """Index the keys of ``with_text``, whose hashes have ``n_bits``."""
        keys = sorted_distinct(keys)
        texts = (keys & _TEXT_MASK).astype(np.int32)
        keys &= ~_TEXT_MASK
        starts = np.flatnonzero(_differs_from_previous(keys))
        bounds = np.append(starts, len(keys)).astype(np.int32)
        postings = sparse.csr_array(
            (np.ones(len(keys), np.int32), texts, bounds), shape=(len(starts), n_texts)
        )
        return cls(keys[starts], np.diff(bounds), n_bits, postings)

    def sizes(self) -> Indices:
        """Count each text's distinct n-grams."""
        return np.bincount(self.postings.indices, minlength=self.postings.shape[1])


def _differs_from_previous(values: Hashes) -> Mask:
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs
