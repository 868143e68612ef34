"""The words and phrases that better essays have, and that one essay lacks."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from sklearn_lsa.arrays import Mask, Scores
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.model.selection import association
from sklearn_lsa.text.copies import originals
from sklearn_lsa.text.ngram_index import (
    HASH_BITS,
    NgramIndex,
    find_hashes,
    shorten,
    with_text,
)
from sklearn_lsa.text.word_forms import is_function_word, stem
from sklearn_lsa.text.words import normalize

# More essays would take longer, and find the same phrases.
_MAX_ESSAYS = 500
_MAX_WORDS = 4
_KEPT_PER_SIZE = 100
# A phrase is in this many essays, so that it is no one student's, and in this share of
# the best third. A word alone says less, so it must be commoner.
_MIN_ESSAYS = 4
_MIN_PHRASE_SHARE = 0.05
_MIN_WORD_SHARE = 0.15
_BEST_SHARE = 1 / 3
# Each word more raises a phrase's rank by this share.
_WORD_BONUS = 0.25
# A shorter word alone is seldom an idea.
_LONG_WORD = 6
# An essay lacks a phrase if it lacks this share of its content words.
_MIN_LACKING_SHARE = 0.5


class KeyPhrases:
    """Phrases of essays that score well for their length, the most telling first.

    A phrase lies within a sentence, and begins and ends with a content word.
    """

    def fit(self, essays: Essays, scores: Scores, residuals: Scores) -> Self:
        """Find the phrases. ``residuals`` are the scores less what length explains."""
        essays = essays.take(np.arange(min(essays.n_essays, _MAX_ESSAYS)))
        # Several drafts of one essay must not make its phrases look common.
        rows = np.sort(originals(essays.index_ngrams(3)))
        essays, scores = essays.take(rows), scores[rows]
        is_content = _content_words(essays)[essays.word_ids]
        best = scores >= np.quantile(scores, 1 - _BEST_SHARE)
        best &= scores > scores.min()
        found = []
        for n in range(1, _MAX_WORDS + 1):
            for end, strength, shares in _telling_ngrams(
                essays, n, is_content, best, residuals[rows]
            ):
                span = np.arange(end - n + 1, end + 1)
                words = [essays.vocabulary[i] for i in essays.word_ids[span]]
                # A phrase that punctuation parts does not stand in its sentence as is.
                sentence = normalize(essays.sentences[essays.word_sentences[end]])
                if (phrase := " ".join(words)) in sentence.replace("-", " "):
                    rank = -strength * (1 + _WORD_BONUS * n)
                    found.append((rank, phrase, *shares))
        #: Each phrase, with its share of the best essays and of the rest.
        self.phrases_: list[Any] = [list(entry[1:]) for entry in sorted(found)]
        return self

    def missing_words(self, words: list[str], n: int) -> pd.DataFrame:
        """List ``n`` key words that are not among ``words``, with their shares."""
        used = set[str]().union(*map(_stems, words))
        rows = [
            (phrase, *shares)
            for phrase, *shares in self.phrases_
            if " " not in phrase and used.isdisjoint(_stems(phrase))
        ]
        return pd.DataFrame(rows[:n], columns=["word", "best_essays", "other_essays"])

    def missing_ideas(self, words: list[str], n: int) -> list[str]:
        """List ``n`` different phrases that have little in common with ``words``."""
        used, ideas = set[str]().union(*map(_stems, words)), []
        listed: set[str] = set()
        entries = [each for each in self.phrases_ if " " in each[0]]
        entries += [each for each in self.phrases_ if _size(each[0]) >= _LONG_WORD]
        for phrase, *_ in entries:
            lacking = (stems := _stems(phrase)) - used
            if len(lacking) >= _MIN_LACKING_SHARE * len(stems) and listed.isdisjoint(
                lacking
            ):
                ideas.append(phrase)
                listed.update(stems)
        return ideas[:n]


def _telling_ngrams(
    essays: Essays, n: int, is_content: Mask, best: Mask, residuals: Scores
) -> Iterator[tuple[int, float, list[float]]]:
    """Yield where each n-gram ends once, its strength, and its shares of the essays."""
    hashes, whole = essays.ngrams(n)
    whole &= essays.word_sentences == np.roll(essays.word_sentences, n - 1)
    ends = np.flatnonzero(whole & is_content & np.roll(is_content, n - 1))
    index = NgramIndex.from_keys(with_text(hashes, essays.word_essays)[ends], len(best))
    common = np.flatnonzero(index.counts >= _MIN_ESSAYS)
    postings = index.postings[common].astype(float)
    in_best, in_rest = (
        postings @ (part / max(part.sum(), 1)) for part in (best, ~best)
    )
    (strength,) = association(postings, residuals[:, np.newaxis], np.ones_like(best)).T
    strength *= in_best >= (_MIN_WORD_SHARE if n == 1 else _MIN_PHRASE_SHARE)
    strength *= in_best > in_rest
    rows = np.argsort(-strength, kind="stable")[:_KEPT_PER_SIZE]
    rows = np.sort(rows[strength[rows] > 0])
    places, chosen = find_hashes(
        index.hashes[common[rows]], shorten(hashes[ends], HASH_BITS)
    )
    for row, end in dict(zip(rows[chosen], ends[places], strict=True)).items():
        yield end, strength[row], [float(in_best[row]), float(in_rest[row])]


def _content_words(essays: Essays) -> Mask:
    """Mark the entries of the vocabulary that carry content."""
    uses = np.bincount(essays.word_ids, minlength=len(essays.vocabulary))
    sizes = np.fromiter(map(_size, essays.vocabulary), np.intp)
    may_be = [
        len(w) > 1 and w.isalpha() and w not in ENGLISH_STOP_WORDS
        for w in essays.vocabulary
    ]
    return (
        np.array(may_be, bool)
        & (sizes > 2)
        & ~is_function_word(sizes, uses / max(uses.sum(), 1))
    )


def _size(word: str) -> int:
    """Count bytes, of which a Chinese character has three, as it says more."""
    return len(word.encode(errors="replace"))


@lru_cache(2**16)
def _stems(text: str) -> frozenset[str]:
    """Stem the content words of a word or phrase, loosely."""
    words = set(text.split()) - ENGLISH_STOP_WORDS
    return frozenset(stem(stem(word, "english")) for word in words)
