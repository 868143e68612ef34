"""How many scored essays use each word and bigram of an essay."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pandas import factorize

from sklearn_lsa.arrays import Hashes, Indices, Mask
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.text.ngram_index import NgramCounts, with_text
from sklearn_lsa.text.ngrams import hash_ngrams

# Full hashes of bigrams could be chained into the essays' sentences. So they are
# shortened until this share of all other pairs of words passes for known, or more if
# that is needed to give each word this many false successors.
_FALSE_SHARE = 1 / 32
_FALSE_SUCCESSORS = 16
_LONG_WORD = 8


@dataclass(frozen=True)
class WordFrequencies:
    """An entry for each word of some essays, and for the bigram that it ends."""

    #: The number of scored essays that the frequencies are counted in.
    n_documents: int
    #: Document frequencies.
    word_df: Indices
    bigram_df: Indices
    #: False for an essay's first word, which ends no bigram.
    is_bigram: Mask
    #: True the first time that an essay uses it.
    new_word: Mask
    new_bigram: Mask
    #: True for a long word whose two bigrams are unknown, between words that make one.
    is_intruder: Mask


class DocumentFrequencies:
    """The words and bigrams of the scored essays."""

    def fit(self, essays: Essays) -> Self:
        """Count the essays that use each word and bigram."""
        self.n_essays_ = essays.n_essays
        self.words_: NgramCounts = essays.index_ngrams(1).at_least(1)
        self.bigrams_: NgramCounts = essays.index_ngrams(2)
        return self.blur_bigrams()

    def blur_bigrams(self) -> Self:
        """Shorten the bigrams' hashes, so that they do not give the essays away."""
        share = max(_FALSE_SHARE, _FALSE_SUCCESSORS / (len(self.words_.hashes) + 1))
        n_bits = int(len(self.bigrams_.hashes) / share).bit_length()
        self.bigrams_ = self.bigrams_.shortened(n_bits)
        return self

    def transform(self, essays: Essays, *, held_out: bool = False) -> WordFrequencies:
        """Look up each word of ``essays``.

        ``held_out`` says that these are the scored essays. Each is then left out of
        its own counts, so that it looks as an unseen essay would.
        """
        (words, _), (bigrams, is_bigram) = essays.ngrams(1), essays.ngrams(2)
        bigram_df = self.bigrams_.document_frequencies(bigrams) - held_out
        word_df = self.words_.document_frequencies(words) - held_out
        is_new = (bigram_df <= 0) & is_bigram
        is_intruder = is_new & np.roll(is_new, -1) & (essays.word_lengths >= _LONG_WORD)
        rows = np.flatnonzero(is_intruder)
        around = essays.vocabulary_hashes[
            essays.word_ids[np.c_[rows - 1, rows + 1]]
        ].ravel()
        ((skipping, _),) = hash_ngrams(around, around, [2])
        is_intruder[rows] = self.bigrams_.document_frequencies(skipping[1::2]) > 0
        return WordFrequencies(
            n_documents=self.n_essays_ - held_out,
            word_df=word_df,
            bigram_df=np.maximum(bigram_df, 0) * is_bigram,
            is_bigram=is_bigram,
            new_word=is_first(words, essays),
            new_bigram=is_first(bigrams * is_bigram, essays) & is_bigram,
            is_intruder=is_intruder,
        )


def without_own_group(
    frequencies: WordFrequencies, essays: Essays, groups: Indices
) -> WordFrequencies:
    """Take each training essay's whole group, not just itself, out of its counts."""

    def among_others(df: Indices, n: int, is_new: Mask) -> Indices:
        numbers, _ = factorize(
            with_text(essays.ngrams(n)[0], groups[essays.word_essays])
        )
        in_group = np.bincount(numbers, is_new).astype(np.intp)[numbers]
        return (df + 1 - in_group.clip(1)).clip(0)

    return replace(
        frequencies,
        word_df=among_others(frequencies.word_df, 1, frequencies.new_word),
        bigram_df=among_others(frequencies.bigram_df, 2, frequencies.new_bigram),
    )


def is_first(hashes: Hashes, essays: Essays) -> Mask:
    """Mark the first occurrence of each hash in each essay."""
    # Keys are numbered as they first appear, so each new one raises the maximum.
    numbers, _ = factorize(with_text(hashes, essays.word_essays))
    first = np.ones(len(numbers), bool)
    first[1:] = numbers[1:] > np.maximum.accumulate(numbers)[:-1]
    return first
