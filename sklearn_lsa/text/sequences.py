"""Texts that have been split into words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


@dataclass(frozen=True)
class WordSequences:
    """The words of several texts in reading order, as positions in ``words``.

    Text ``i`` is ``ids[offsets[i]:offsets[i + 1]]``.
    """

    words: list[str]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]

    def owners(self) -> NDArray[np.intp]:
        """Return the text that each word is in."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def take(self, rows: NDArray[np.intp]) -> "WordSequences":
        """Return some of the texts, in the given order."""
        starts, stops = self.offsets[rows], self.offsets[rows + 1]
        offsets = np.append(0, np.cumsum(stops - starts))
        return WordSequences(self.words, self.ids[join_ranges(starts, stops)], offsets)

    def counts(self, vocabulary: Mapping[str, int] | None = None) -> sparse.csr_array:
        """Count each text's words, in the columns of ``vocabulary`` or of ``words``."""
        if vocabulary is None:
            return self.counts_by_word().tocsr()
        found = map(vocabulary.get, self.words, repeat(-1))
        columns, width = np.fromiter(found, np.int32, len(self.words)), len(vocabulary)
        if len(self.offsets) == 2:
            # For one text, SciPy's sorting and checks would take most of the time.
            counts = np.bincount(self.ids, minlength=len(columns)).astype(np.int32)
            known = ((columns >= 0) & (counts > 0)).nonzero()[0]
            known = known[columns[known].argsort()]
            ends = np.array([0, len(known)], np.int32)
            return sparse.csr_array((counts[known], columns[known], ends), (1, width))
        ids = columns[self.ids]
        offsets = self.offsets - np.flatnonzero(ids < 0).searchsorted(self.offsets)
        matrix = _occurrences(ids[ids >= 0], offsets, width)
        if len(ids) > width:
            # Two transposes sort the rows in linear time.
            matrix = matrix.tocsc()
        matrix.sum_duplicates()
        return matrix.tocsr()

    def counts_by_word(self) -> sparse.csc_array:
        """Count each text's words, stored column by column."""
        counts = _occurrences(self.ids, self.offsets, len(self.words)).tocsc()
        counts.sum_duplicates()
        return counts


def join_ranges(
    starts: NDArray[np.integer], stops: NDArray[np.integer]
) -> NDArray[np.intp]:
    """Concatenate ``arange(start, stop)`` over pairs of bounds.

    Examples
    --------
    >>> join_ranges(np.array([5, 0]), np.array([7, 3])).tolist()
    [5, 6, 0, 1, 2]
    """
    sizes = stops - starts
    return np.repeat(stops - np.cumsum(sizes), sizes) + np.arange(sizes.sum())


def _occurrences(
    ids: NDArray[np.int32], offsets: NDArray[np.int64], width: int
) -> sparse.csr_array:
    """Return a matrix with a 1 for each occurrence of a word, not yet summed."""
    index_type = np.int32 if len(ids) < 2**31 else np.int64
    entries = np.ones(len(ids), np.int32), ids.astype(index_type)
    return sparse.csr_array(
        (*entries, offsets.astype(index_type)), (len(offsets) - 1, width)
    )


class TokenizedTexts(list[str]):
    """Texts together with their words, so that our estimators do not split them again.

    To any other transformer this is a plain list of strings.
    """

    # Without slots, joblib would have Dask scatter this, and older Dask hangs.
    __slots__ = ("words",)

    def __init__(self, texts: Iterable[str], words: WordSequences) -> None:
        super().__init__(texts)
        self.words = words
