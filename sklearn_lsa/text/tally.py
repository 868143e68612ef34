"""Find and count the words of many texts at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import count, pairwise, repeat

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_lsa.text.chunks import find_chunks
from sklearn_lsa.text.documents import check_text
from sklearn_lsa.text.words import split_chunks, split_words

Tokenizer = Callable[[str], Iterable[str]]

# In characters: below this, setting up arrays costs more than it saves.
_SHORT_INPUT = 20_000
_BATCH = 2**22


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
            offsets = offsets - np.flatnonzero(ids < 0).searchsorted(offsets)
            ids, width = ids[ids >= 0], len(vocabulary)
        index_type = np.int32 if len(ids) < 2**31 else np.int64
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
        found = _number(map(_check_tokens, map(tokenizer, texts)))
        for word in found.words:
            check_text(word, "Each word from the tokenizer")
        return found
    if sum(map(len, texts)) < _SHORT_INPUT:
        return _number(map(split_words, texts))

    chunks = _read_chunks(texts)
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


def _read_chunks(texts: list[str]) -> WordSequences:
    """Find the chunks of the texts, in batches that bound the working memory."""
    batch_of_text = np.cumsum(list(map(len, texts))) // _BATCH
    cuts = np.flatnonzero(np.diff(batch_of_text)) + 1
    numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
    ids, sizes = [], []
    for start, stop in pairwise([0, *cuts, len(texts)]):
        chunks, order, n_chunks = find_chunks(texts[start:stop])
        ids.append(np.fromiter(map(numbers.__getitem__, chunks), np.int32)[order])
        sizes.append(n_chunks)
    distinct = b"\n".join([*numbers, b""]).decode(errors="surrogatepass")
    return WordSequences(
        distinct.split("\n")[:-1],
        np.concatenate(ids),
        np.cumsum(np.concatenate([[0], *sizes])),
    )


def _check_tokens(tokens: object) -> Iterable[str]:
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise TypeError(
            f"tokenizer must return a list of words, got {type(tokens).__name__}."
        )
    return tokens


def _number(token_lists: Iterable[Iterable[str]]) -> WordSequences:
    """Give tokens numbers in order of first appearance."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    ids: list[int] = []
    offsets = [0]
    for tokens in token_lists:
        ids.extend(map(numbers.__getitem__, tokens))
        offsets.append(len(ids))
    return WordSequences(
        list(numbers), np.fromiter(ids, np.int32, len(ids)), np.array(offsets)
    )
