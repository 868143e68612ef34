"""Find essays that are copied from other essays, or from what many of them quote."""

from typing import Self

import numpy as np

from sklearn_lsa.arrays import Hashes, Indices, Mask, Scores
from sklearn_lsa.grading.screening.screen import Screened
from sklearn_lsa.grading.screening.stretches import largest_sums, learn_limit
from sklearn_lsa.grading.screening.word_ngrams import WordNgrams
from sklearn_lsa.text.copies import (
    MIN_COPY_SHARE,
    fingerprint,
    near_copies,
    shared_passages,
)
from sklearn_lsa.text.ngram_index import NgramIndex, with_text

COPY_OF_SCORED = "copied from a scored essay"

_NGRAM = 5
# One fingerprint is kept for this many words, so that no two of them overlap.
_SPACING = 6
# The share of its n-grams that a patchwork has from several essays, and that a text
# which goes round a whole class has in common with the rest.
_MIN_PATCHWORK_SHARE = 0.6
_MIN_CLASS_SHARE = 0.85
# Short answers coincide by chance.
_MIN_COPIED_NGRAMS = 15
# An n-gram is a stock phrase of the prompt if it is in over this share of the essays,
# within these bounds on their number.
_MAX_DF_SHARE = 0.005
_MAX_DF_BOUNDS = 4, 20
# The share of real essays that may have too long a shared stretch, and the least
# limit on its words.
_TAIL_SHARE = 0.005
_FLOOR = 30
# Some sentences of a reading are quoted by nobody, so other words count less.
_UNQUOTED_WORD_EVIDENCE = -0.5


class CopyFinder:
    """Match essays against the scored essays, and against one another."""

    def fit(self, scored: Screened) -> Self:
        """Keep the passages that several essays share, and fingerprints of the rest."""
        ngrams, owners = WordNgrams(scored.essays, _NGRAM), scored.essays.word_essays
        index, n_essays = ngrams.index(), scored.essays.n_essays
        self.passages_, self.spacing_ = shared_passages(index), _SPACING
        self.max_df_ = _max_df(n_essays)
        df = self.passages_.document_frequencies(ngrams.hashes)
        kept = self._is_distinctive(ngrams, df, scored.quoted)
        hashes, owners = ngrams.hashes[kept], owners[kept]
        is_sampled = (np.arange(len(hashes)) % _SPACING == 0) & (df[kept] == 0)
        self.fingerprints_ = fingerprint(
            hashes[is_sampled], owners[is_sampled], n_essays
        )

        # Each scored essay is left out of its own counts.
        is_shared = index.at_least(2).document_frequencies(hashes) > 0
        quoted_by_others = df > self.passages_.counts.min(initial=n_essays)
        self.max_shared_, self.max_quotation_ = (
            learn_limit(sums, _TAIL_SHARE, _FLOOR)
            for sums in (
                _longest_shared(is_shared, owners, n_essays),
                _longest_quotation(ngrams, quoted_by_others, scored.quoted),
            )
        )
        return self

    def transform(self, screened: Screened) -> tuple[list[Hashes], Mask]:
        """List each essay's n-grams that are neither stock phrases nor the source's.

        Also mark the essays with too long a stretch of what the scored essays quote,
        which finds a reading that was not given as the source.
        """
        ngrams = WordNgrams(screened.essays, _NGRAM)
        df = self.passages_.document_frequencies(ngrams.hashes)
        kept = self._is_distinctive(ngrams, df, screened.quoted)
        ends = np.cumsum(screened.essays.per_essay(kept)).astype(np.intp)
        quotations = _longest_quotation(ngrams, df > 0, screened.quoted)
        return np.split(
            ngrams.hashes[kept], ends[:-1]
        ), quotations > self.max_quotation_

    def find(self, ngrams: list[Hashes]) -> dict[str, Mask]:
        """Mark the copies, given the n-grams of all essays assessed together."""
        n_essays, hashes = len(ngrams), np.concatenate(ngrams)
        owners = np.repeat(np.arange(n_essays), list(map(len, ngrams)))
        batch = NgramIndex.from_keys(with_text(hashes, owners), n_essays)

        def enough(n_shared: np.ndarray, share: float) -> Mask:
            return n_shared >= np.maximum(share * batch.sizes(), _MIN_COPIED_NGRAMS)

        def is_patchwork(shared: np.ndarray, caution: int = 1) -> Mask:
            longest = _longest_shared(shared, owners, n_essays)
            total = np.bincount(owners, shared, n_essays)
            is_most = enough(total, _MIN_PATCHWORK_SHARE) & (
                total > (caution - 1) * _FLOOR
            )
            return is_most | (longest > caution * self.max_shared_)

        # Each fingerprint that matches stands for the n-grams up to the next one.
        rows, scored_rows = self.fingerprints_.find(batch.hashes)
        pairs = batch.postings[rows].T @ self.fingerprints_.postings[scored_rows]
        from_one = self.spacing_ * pairs.max(axis=1).toarray().ravel()
        matches = self.spacing_ * (self.fingerprints_.document_frequencies(hashes) > 0)

        # The batch has stock phrases of its own.
        max_df, df = _max_df(n_essays), batch.document_frequencies(hashes)
        in_batch = is_patchwork((df > 1) & (df <= max_df))
        in_batch |= enough(batch.postings.T @ (batch.counts > 1), _MIN_CLASS_SHARE)
        in_batch[near_copies(batch, max_df, _MIN_COPIED_NGRAMS).row] = True
        # A sample measures less exactly, so a patchwork must be longer to show in it.
        return {
            COPY_OF_SCORED: enough(from_one, MIN_COPY_SHARE) | is_patchwork(matches, 2),
            "copied within this batch": in_batch,
        }

    def _is_distinctive(self, ngrams: WordNgrams, df: Indices, quoted: Mask) -> Mask:
        # One n-gram is kept for each word, chosen by its hash so that copies agree.
        sampled = ngrams.hashes % ngrams.tokens_per_word.astype(np.uint64) == 0
        return ngrams.whole & sampled & (df <= self.max_df_) & ~quoted


def _max_df(n_essays: int) -> int:
    return int(np.clip(_MAX_DF_SHARE * n_essays, *_MAX_DF_BOUNDS))


def _longest_shared(shared: np.ndarray, owners: Indices, n_essays: int) -> Scores:
    """Count the shared n-grams, less the others, in each essay's best stretch."""
    return largest_sums(2 * shared - 1, owners, n_essays)


def _longest_quotation(ngrams: WordNgrams, known: Mask, quoted: Mask) -> Scores:
    """Measure, in words, each essay's longest stretch of ``known`` n-grams."""
    evidence = np.where(ngrams.cover(known) & ~quoted, 1, _UNQUOTED_WORD_EVIDENCE)
    evidence /= ngrams.tokens_per_word
    return largest_sums(evidence, ngrams.essays.word_essays, ngrams.essays.n_essays)
