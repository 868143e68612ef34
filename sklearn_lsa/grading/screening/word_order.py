"""Tell prose from scrambled words and lists of keywords, by its bigrams."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sklearn_lsa.arrays import Mask, Scores
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.frequencies import WordFrequencies
from sklearn_lsa.grading.screening import stretches
from sklearn_lsa.text.word_forms import is_function_word

# A stretch is surely no prose at twice the evidence that this share of the scored
# essays reach, or at twice the floor.
_TAIL_SHARE = 0.005
_FLOOR = 5.5


@dataclass
class WordOrderCheck:
    """Compare an essay's bigrams with how often their words would meet by chance."""

    #: Bigrams of prose are commoner than chance, which is 0. Scrambled ones are rarer.
    min_fluency: float = -0.1
    #: Added to the document frequencies of bigrams.
    smoothing: float = 0.3
    #: How much a function word speaks against a list, and its most letters.
    function_word_evidence: float = 2.0
    max_function_letters: int = 3
    #: A whole essay with this share of a sure stretch's evidence is flagged, if it has
    #: ``min_bigrams`` to judge by.
    doubtful_share: float = 0.1
    min_bigrams: int = 12

    def fit(self, essays: Essays, frequencies: WordFrequencies) -> Self:
        """Learn how disordered the scored essays are."""
        self.n_bigrams_ = max(int(frequencies.new_bigram.sum()), 1)
        # Chance depends on how often a word occurs, which is estimated here for each
        # document frequency.
        df = frequencies.word_df
        uses, users = np.bincount(df), np.bincount(df, frequencies.new_word)
        seen, every_df = np.flatnonzero(uses), np.arange(essays.n_essays + 1)
        uses_per_essay = np.interp(every_df, seen, uses[seen] / users[seen])
        self.occurrences_ = every_df * uses_per_essay
        self.function_share_ = float(self._is_function(essays, frequencies).mean())
        sums = (
            stretches.largest_sums(each, essays.sentence_essays, essays.n_essays)
            for each in self._evidence(essays, frequencies)[:2]
        )
        self.disorder_cost_, self.listing_cost_ = (
            2 * stretches.learn_limit(each, _TAIL_SHARE, _FLOOR) for each in sums
        )
        return self

    def transform(
        self, essays: Essays, frequencies: WordFrequencies
    ) -> stretches.Finding:
        """Leave out what is surely scrambled, and flag what seems so."""
        disorder, listing, n_judged = self._evidence(essays, frequencies)
        sure = stretches.find_stretches(essays, disorder, self.disorder_cost_)
        sure |= stretches.find_stretches(essays, listing, self.listing_cost_)
        seems = (
            essays.sum_sentences(disorder) > self.doubtful_share * self.disorder_cost_
        )
        seems &= essays.sum_sentences(n_judged) >= self.min_bigrams
        return stretches.Finding(sure, seems | (essays.sum_sentences(sure) > 0))

    def _evidence(
        self, essays: Essays, frequencies: WordFrequencies
    ) -> tuple[Scores, ...]:
        """Give each sentence's evidence of disorder and of a list, and its bigrams."""
        # Only bigrams of two known words count, so that misspelling is no disorder.
        known = frequencies.word_df > 0
        judged = frequencies.new_bigram & known & np.roll(known, 1)
        n_judged = essays.per_sentence(judged)
        fluency = essays.per_sentence(judged * self._association(frequencies))
        # A list has no function words. That shows even with few scored essays.
        n_function = essays.per_sentence(self._is_function(essays, frequencies))
        listing = self.function_share_ * n_judged - fluency
        listing -= self.function_word_evidence * n_function
        return self.min_fluency * n_judged - fluency, listing, n_judged

    def _is_function(self, essays: Essays, frequencies: WordFrequencies) -> Mask:
        shares = self.occurrences_ / self.n_bigrams_
        return is_function_word(
            essays.word_lengths, shares[frequencies.word_df], self.max_function_letters
        )

    def _association(self, frequencies: WordFrequencies) -> Scores:
        """Return the pointwise mutual information of each bigram."""
        occurrences = self.occurrences_[frequencies.word_df]
        by_chance = occurrences * np.roll(occurrences, 1) / self.n_bigrams_
        # A document frequency levels off at the number of essays.
        n = frequencies.n_documents
        df_by_chance = -n * np.expm1(-by_chance / n)
        return np.log(
            (frequencies.bigram_df + self.smoothing) / (df_by_chance + self.smoothing)
        )
