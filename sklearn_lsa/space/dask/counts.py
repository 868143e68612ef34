"""Choose the vocabulary of partitioned texts and count it, all on the workers."""

import copy
import sys
from collections import Counter
from itertools import pairwise
from math import ceil
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_lsa.space.dask.partitions import (
    Lazy,
    check_partition,
    fetch,
    join_all,
    join_groups,
    keep,
    large_graphs_allowed,
    shared,
    task,
)
from sklearn_lsa.text.counter import WordCounter
from sklearn_lsa.text.languages import commonest_first
from sklearn_lsa.text.sequences import WordSequences

# Most distinct words are too rare to keep, and together they may not fit on one
# worker. So they are tallied in shards, each with about this many words.
_WORDS_PER_SHARD = 2_000_000
_MAX_SHARDS = 32

# A chunk's product is as long as the vocabulary however few texts it has, so a chunk
# should be long enough to be worth sending it, but not too long to spill.
_CHUNK_LENGTH_PER_WORD = 16
_MAX_CHUNK_LENGTH = 12_000_000
_ENOUGH_CHUNKS = 8

# Document frequencies. Dask sends a Counter whole, but a dict item by item.
_Frequencies = Counter[str]


def fit_counts(counter: WordCounter, partitions: list[Lazy]) -> tuple[list[Lazy], int]:
    """Fit ``counter``; return chunks of rows of the counts, and the number of texts."""
    counter._start_fit()
    unfitted = shared(copy.copy(counter))
    tokenized = keep(
        [task(_read, unfitted, part, number) for number, part in enumerate(partitions)]
    )
    if counter.language:
        # All partitions must let the same word stand for a stem.
        uses = join_all(_merge, [task(_Tokenized.uses, part) for part in tokenized])
        merging = task(_with_forms, unfitted, uses)
        tokenized = keep([task(_merge_forms, merging, part) for part in tokenized])
    sizes = np.array(fetch([task(_Tokenized.sizes, part) for part in tokenized]))
    n_texts, _, n_listed = sizes.sum(axis=0).tolist()

    n_shards = min(n_listed // _WORDS_PER_SHARD + 1, _MAX_SHARDS)
    counter._set_words(_vocabulary(unfitted, tokenized, n_texts, n_shards).compute())

    fitted = shared(counter)
    counts = [task(_count, fitted, part) for part in tokenized]
    cuts = _chunk_cuts(sizes[:, 1], len(counter.words_))
    with large_graphs_allowed():
        return keep([task(_stack, *counts[a:b]) for a, b in pairwise(cuts)]), n_texts


class Chunk(sparse.csr_array):
    """A block of rows. Older Dask takes a plain one for tiny, and never spills it."""

    def __sizeof__(self) -> int:
        return self.data.nbytes + self.indices.nbytes + self.indptr.nbytes


class _Tokenized(WordSequences):
    """The words of one partition, kept so that its text is split only once."""

    def sizes(self) -> tuple[int, int, int]:
        """Count the texts, the running words and the distinct words."""
        return len(self.offsets) - 1, len(self.ids), len(self.words)

    def document_frequencies(self) -> _Frequencies:
        """Count the texts that hold each word."""
        n_texts = np.bincount(self.counts().indices, minlength=len(self.words))
        return Counter(dict(zip(self.words, n_texts.tolist(), strict=True)))

    def uses(self) -> _Frequencies:
        """Count each word's occurrences."""
        counts = np.bincount(self.ids, minlength=len(self.words))
        return Counter(dict(zip(self.words, counts.tolist(), strict=True)))

    def __sizeof__(self) -> int:
        # Dask goes by this when it decides what to spill and what to move.
        words = sys.getsizeof(self.words) + sum(map(sys.getsizeof, self.words))
        return words + self.ids.nbytes + self.offsets.nbytes


def _read(counter: WordCounter, partition: Any, number: int) -> _Tokenized:
    found = counter._split_words(check_partition(partition, number))
    return _Tokenized(found.words, found.ids, found.offsets)


def _with_forms(counter: WordCounter, uses: _Frequencies) -> WordCounter:
    words, left_out = list(uses), counter._stop_words()
    order = commonest_first(words, np.fromiter(uses.values(), np.intp))
    counter = copy.copy(counter)
    # Of the words of one stem, the last one counts.
    counter._set_words(
        np.array([words[i] for i in order[::-1] if words[i] not in left_out], object)
    )
    return counter


def _merge_forms(counter: WordCounter, part: _Tokenized) -> _Tokenized:
    return _Tokenized(**vars(counter._merge_forms(part)))


def _count(counter: WordCounter, part: _Tokenized) -> Chunk:
    return Chunk(part.counts(counter.vocabulary_))


def _vocabulary(
    counter: Lazy, tokenized: list[Lazy], n_texts: int, n_shards: int
) -> Lazy:
    """Choose the best words of each shard, and then the best of those."""
    tallies = [task(_Tokenized.document_frequencies, part) for part in tokenized]
    pieces = [
        task(_split, tally, n_shards, nout=n_shards)
        for tally in join_groups(_merge, tallies)
    ]
    candidates = [
        task(_candidates, counter, join_all(_merge, shard), n_texts)
        for shard in zip(*pieces, strict=True)
    ]
    return task(_choose, counter, join_all(_merge, candidates), n_texts)


def _merge(*tallies: _Frequencies) -> _Frequencies:
    merged: _Frequencies = Counter()
    for tally in tallies:
        merged.update(tally)
    return merged


def _split(tally: _Frequencies, n_shards: int) -> list[_Frequencies]:
    shards: list[_Frequencies] = [Counter() for _ in range(n_shards)]
    for word, n_texts in tally.items():
        # Python's own hash differs from one process to the next.
        shards[crc32(str(word).encode(errors="replace")) % n_shards][word] = n_texts
    return shards


def _candidates(
    counter: WordCounter, tally: _Frequencies, n_texts: int
) -> _Frequencies:
    """Keep a shard's best words: no other can be among the best of all shards."""
    try:
        words = _choose(counter, tally, n_texts)
    except ValueError:
        # No word is left here. The final choice says so if that holds everywhere.
        return Counter()
    return Counter({word: tally[word] for word in words})


def _choose(
    counter: WordCounter, tally: _Frequencies, n_texts: int
) -> NDArray[np.object_]:
    counter = copy.copy(counter)
    counter._choose_words(list(tally), np.fromiter(tally.values(), np.int64), n_texts)
    return counter.words_


def _chunk_cuts(lengths: NDArray[np.integer], n_words: int) -> list[int]:
    """Cut partitions of these lengths into even chunks, none of them without words."""
    length = int(lengths.sum())
    worthwhile = min(length // (_CHUNK_LENGTH_PER_WORD * n_words), _ENOUGH_CHUNKS)
    n_chunks = max(worthwhile, ceil(length / _MAX_CHUNK_LENGTH))
    filled = np.flatnonzero(lengths)
    middles = (np.cumsum(lengths) - lengths / 2)[filled]
    is_first = np.diff(middles * n_chunks // length) > 0
    return [0, *filled[1:][is_first].tolist(), len(lengths)]


def _stack(*counts: sparse.csr_array) -> Chunk:
    return Chunk(sparse.vstack(counts, format="csr"))
