"""Essays split once into flat arrays of sentences and words, for all stages."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import Any, Self

import numpy as np
import regex
from numpy.typing import NDArray
from pandas import factorize

from sklearn_lsa.arrays import Hashes, Indices, Mask, Scores
from sklearn_lsa.embedding import vectorize
from sklearn_lsa.grading.layout import split_layout
from sklearn_lsa.text.batches import batch_by_size
from sklearn_lsa.text.ngram_index import NgramIndex, with_text
from sklearn_lsa.text.ngrams import hash_ngrams, hash_strings
from sklearn_lsa.text.sentences import split_clean_sentences
from sklearn_lsa.text.sequences import TokenizedTexts, WordSequences, join_ranges
from sklearn_lsa.text.tally import read_clean_words
from sklearn_lsa.text.word_forms import STEM_LETTERS, stem

# Text without full stops is cut into pieces, so that each can be screened apart.
_MAX_SENTENCE_CHARACTERS = 300
_PIECES = regex.compile(r".{1,150}(?: |$)|.{1,150}")
_CHARACTERS_PER_BATCH = 1_000_000
_ESSAYS_PER_BATCH = 2_000
_MINHASH_NGRAM = 4


@dataclass(frozen=True)
class Essays:
    """Several essays, with an array entry for each sentence and each word in order."""

    n_essays: int
    sentences: list[str]
    #: The essay that each sentence is in.
    sentence_essays: Indices
    #: False for the later pieces of an overlong sentence.
    opens_sentence: Mask
    vocabulary: list[str]
    vocabulary_hashes: Hashes
    #: Each word's position in ``vocabulary``, and the sentence and essay that it is in.
    word_ids: NDArray[np.int32]
    word_sentences: Indices
    word_essays: Indices
    #: A row for each essay: its ``feature_columns``, and its vector from the encoder.
    #: Either may have no column.
    measures: Scores
    encoded: Scores

    @classmethod
    def from_texts(cls, texts: list[str], measures: Scores | None = None) -> Self:
        """Clean essays, and split them, less their headings and references."""
        sentences: list[str] = []
        counts: list[int] = []
        later_pieces: list[int] = []
        for text in texts:
            before = len(sentences)
            for sentence in split_clean_sentences(split_layout(text).body):
                if "  " in sentence or not sentence.isprintable():
                    sentence = " ".join(sentence.split())
                if len(sentence) <= _MAX_SENTENCE_CHARACTERS:
                    sentences.append(sentence)
                else:
                    start = len(sentences)
                    sentences.extend(map(str.strip, _PIECES.findall(sentence)))
                    later_pieces.extend(range(start + 1, len(sentences)))
            counts.append(len(sentences) - before)

        opens_sentence = np.ones(len(sentences), bool)
        opens_sentence[later_pieces] = False
        found = read_clean_words(sentences)
        sentence_essays = np.repeat(np.arange(len(texts)), counts)
        word_sentences = found.owners()
        return cls(
            n_essays=len(texts),
            sentences=sentences,
            sentence_essays=sentence_essays,
            opens_sentence=opens_sentence,
            vocabulary=found.words,
            vocabulary_hashes=hash_strings(found.words),
            word_ids=found.ids,
            word_sentences=word_sentences,
            word_essays=sentence_essays[word_sentences],
            measures=np.empty((len(texts), 0)) if measures is None else measures,
            encoded=np.empty((len(texts), 0)),
        )

    def keep(self, sentences: Mask) -> Self:
        """Return the same essays with only the marked sentences."""
        if sentences.all():
            return self
        words = sentences[self.word_sentences]
        return replace(
            self,
            sentences=list(compress(self.sentences, sentences)),
            sentence_essays=self.sentence_essays[sentences],
            opens_sentence=self.opens_sentence[sentences],
            word_ids=self.word_ids[words],
            word_sentences=(np.cumsum(sentences) - 1)[self.word_sentences[words]],
            word_essays=self.word_essays[words],
        )

    def take(self, rows: Indices) -> Self:
        """Return some of the essays, in the given order."""
        if np.array_equal(rows, np.arange(self.n_essays)):
            return self
        sentences, sentence_essays = _members(self.sentence_essays, rows)
        words, word_sentences = _members(self.word_sentences, sentences)
        word_ids, used = factorize(self.word_ids[words])
        return type(self)(
            n_essays=len(rows),
            sentences=[self.sentences[row] for row in sentences.tolist()],
            sentence_essays=sentence_essays,
            opens_sentence=self.opens_sentence[sentences],
            vocabulary=[self.vocabulary[row] for row in used.tolist()],
            vocabulary_hashes=self.vocabulary_hashes[used],
            word_ids=word_ids.astype(np.int32),
            word_sentences=word_sentences,
            word_essays=sentence_essays[word_sentences],
            measures=self.measures[rows],
            encoded=self.encoded[rows],
        )

    def encode(self, encoder: Any) -> Self:
        """Return the essays with their vectors from ``encoder``, if there is one."""
        if encoder is None:
            return self
        return replace(self, encoded=vectorize(encoder, self.texts))

    @cached_property
    def texts(self) -> TokenizedTexts:
        """Each essay's sentences, joined again."""
        essays = np.arange(self.n_essays + 1)
        bounds = np.searchsorted(self.sentence_essays, essays).tolist()
        offsets = np.searchsorted(self.word_essays, essays)
        return TokenizedTexts(
            (" ".join(self.sentences[start:stop]) for start, stop in pairwise(bounds)),
            WordSequences(self.vocabulary, self.word_ids, offsets),
        )

    @cached_property
    def word_lengths(self) -> Indices:
        """The number of characters of each word."""
        return np.fromiter(map(len, self.vocabulary), np.intp)[self.word_ids]

    @cached_property
    def stems(self) -> Hashes:
        """A hash of the stem of each word."""
        # NumPy pads the stems. A blank at the end mixes in the last letter.
        width = STEM_LETTERS + 1
        letters = np.array(list(map(stem, self.vocabulary)), f"U{width}")
        tokens = letters.view(np.uint32).astype(np.uint64)
        ((hashes, _),) = hash_ngrams(tokens, tokens, [width])
        return hashes[width - 1 :: width][self.word_ids]

    def ngrams(self, n: int) -> tuple[Hashes, Mask]:
        """Hash the n-gram that ends at each word, and mark those within one essay."""
        words = self.vocabulary_hashes[self.word_ids]
        return next(hash_ngrams(words, self.word_essays, [n]))

    def index_ngrams(self, n: int) -> NgramIndex:
        """Index which essays contain each n-gram of words."""
        hashes, whole = self.ngrams(n)
        return NgramIndex.from_keys(
            with_text(hashes, self.word_essays)[whole], self.n_essays
        )

    def per_essay(self, word_values: Any = None) -> Scores:
        """Sum a value of each word over each essay; by default, count the words."""
        return np.bincount(self.word_essays, word_values, self.n_essays).astype(float)

    def per_sentence(self, word_values: Any = None) -> Scores:
        """Sum a value of each word over each sentence; by default, count the words."""
        sums = np.bincount(self.word_sentences, word_values, len(self.sentences))
        return sums.astype(float)

    def whole_sentences(self) -> tuple[Mask, Scores]:
        """Mark where sentences begin, and count each one's words in all its pieces."""
        opens = self.opens_sentence | (np.diff(self.sentence_essays, prepend=-1) > 0)
        lengths = np.bincount(np.cumsum(opens) - 1, self.per_sentence())
        return opens, lengths.astype(float)

    def sum_sentences(self, values: Any) -> Scores:
        """Sum a value of each sentence over each essay."""
        return np.bincount(self.sentence_essays, values, self.n_essays).astype(float)


def essay_batches(texts: list[str]) -> Iterator[slice]:
    """Cut texts into batches that take a bounded amount of memory to score."""
    return batch_by_size(map(len, texts), _CHARACTERS_PER_BATCH, _ESSAYS_PER_BATCH)


def distinct_essays(essays: Essays) -> tuple[Indices, Indices]:
    """Return one row of each distinct essay, and each row's position among those.

    Essays with the same words and measures are copies. The order looks random, but
    neither sorting a sheet nor a stray character in an essay changes it.
    """
    hashes, whole = essays.ngrams(_MINHASH_NGRAM)
    minhashes = np.full(essays.n_essays, hashes.max(initial=0))
    np.minimum.at(minhashes, essays.word_essays[whole], hashes[whole])
    minhashes *= essays.per_essay(whole) > 0
    words = essays.vocabulary_hashes[essays.word_ids]
    keys = [
        # Hashed again, since a longer essay has a smaller minimum.
        hash_strings(map(str, minhashes.tolist())),
        hash_strings(
            words[start:stop].tobytes() + row.tobytes()
            for (start, stop), row in zip(
                pairwise(essays.texts.words.offsets), essays.measures, strict=True
            )
        ),
    ]
    order = np.argsort(hash_strings(essays.texts))
    _, first, positions = np.unique(
        np.transpose(keys)[order], return_index=True, return_inverse=True, axis=0
    )
    return order[first], positions.ravel()[order.argsort()]


def _members(owners: Indices, chosen: Indices) -> tuple[Indices, Indices]:
    """Find the items of the ``chosen`` owners, and each item's place in ``chosen``."""
    starts, stops = np.searchsorted(owners, [chosen, chosen + 1])
    return join_ranges(starts, stops), np.repeat(np.arange(len(chosen)), stops - starts)
