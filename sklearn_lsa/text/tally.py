"""Find and count the words of many texts at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import count, repeat

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_lsa.text.words import split_chunks

Tokenizer = Callable[[str], Iterable[str]]


@dataclass(frozen=True)
class WordSequences:
    """The words of several texts in reading order, as positions in ``words``.

    Text ``i`` is ``ids[offsets[i]:offsets[i + 1]]``.
    """

    words: list[str]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]

    def counts(self, vocabulary: Mapping[str, int] | None = None) -> sparse.csr_array:
        """Count each text's words, in the columns of ``vocabulary`` or of ``words``."""
        ids, offsets, width = self.ids, self.offsets, len(self.words)
        if vocabulary is not None:
            columns = map(vocabulary.get, self.words, repeat(-1))
            ids = np.fromiter(columns, np.int32, width)[ids]
            unknown = np.flatnonzero(ids < 0)
            offsets = offsets - np.searchsorted(unknown, offsets)
            ids, width = np.delete(ids, unknown), len(vocabulary)
        index_type = sparse.get_index_dtype(maxval=len(ids))
        counts = sparse.csr_array(
            (
                np.ones(len(ids), np.int32),
                ids.astype(index_type),
                offsets.astype(index_type),
            ),
            shape=(len(offsets) - 1, width),
        )
        if len(ids) > width:
            # Two transposes sort the rows in linear time.
            counts = counts.tocsc()
            counts.sum_duplicates()
            return counts.tocsr()
        counts.sum_duplicates()
        return counts


def read_words(texts: list[str], tokenizer: Tokenizer | None = None) -> WordSequences:
    """Split texts into words, as ``split_words`` or ``tokenizer`` does for one."""
    if tokenizer is not None:
        return _number(map(tokenizer, texts))

    # Splitting on white space is far quicker than the word pattern, which then
    # has to run only once for each distinct chunk.
    chunks = _number(map(str.split, texts))
    pieces = _number([["\n"], split_chunks(chunks.words)])
    is_break = pieces.ids == 0
    word_ids = pieces.ids[~is_break] - 1
    breaks = np.flatnonzero(is_break)
    bounds = breaks - np.arange(len(breaks))

    lengths = np.diff(bounds)[chunks.ids]
    starts = np.concatenate([[0], np.cumsum(lengths)])
    positions = np.repeat(bounds[chunks.ids] - starts[:-1], lengths)
    positions += np.arange(len(positions))
    return WordSequences(pieces.words[1:], word_ids[positions], starts[chunks.offsets])


def _number(token_lists: Iterable[Iterable[str]]) -> WordSequences:
    """Number tokens in order of first appearance."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    ids: list[int] = []
    offsets = [0]
    for tokens in token_lists:
        if isinstance(tokens, str):
            raise TypeError("tokenizer must return a list of words, not one string.")
        ids.extend(map(numbers.__getitem__, tokens))
        offsets.append(len(ids))
    return WordSequences(
        list(numbers), np.fromiter(ids, np.int32, len(ids)), np.array(offsets)
    )
