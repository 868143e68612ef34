"""Find filler, which never names the topic, and text about something else."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from sklearn_lsa.arrays import Indices, Mask, Scores
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.frequencies import WordFrequencies
from sklearn_lsa.grading.screening import stretches
from sklearn_lsa.grading.screening.topic_words import MAX_LETTERS, TopicWords

# Each of these has a row for filler, and one for text on another subject.
# The weights, as evidence, of topic words, rare bigrams, rare words and their letters.
# Filler has common words in unusual pairs.
_WEIGHTS = np.array([[-5, 0.72, -0.41, 0], [-5, 1, -0.4, 0.2]])
# The standard deviations by which a word's evidence must pass the mean.
_MARGINS = np.array([0.3, 0.4])
# The shares of real essays that may have a stretch anywhere, and at the end. A real
# essay that digresses mostly comes back to its topic.
_TAIL_SHARES = ((0.01, 0.01), (0.006, 0.016))
_MIN_COST = 6
_CLASS_SIZE = 150
# A shorter essay has few chances to stray, even if it is longer than the others.
_MIN_USUAL_WORDS = 150


@dataclass
class TopicCheck:
    """Compare an essay with how far the scored essays stray from their topic."""

    weights: Scores = field(default_factory=_WEIGHTS.copy)
    #: A word or a bigram in at least this share of the scored essays is no surprise.
    common_word_share: float = 0.1
    common_bigram_share: float = 0.03
    smoothing: float = 0.002
    #: A rare word that is spread over this share of an essay is the writer's subject.
    min_subject_spread: float = 0.4
    #: An essay with more of its words in doubtful stretches is flagged.
    max_share: float = 0.1
    #: A stretch is left out if its evidence per word passes the rest of its essay's by
    #: this many standard deviations, and its total passes the cost by these factors.
    min_contrast: float = 0.5
    contrast_factors: Scores = field(default_factory=lambda: np.array([1.5, 1]))
    #: The rest must be this long, relative to the stretch, to be compared with it.
    min_relative_length: float = 0.25
    #: A stretch is also left out if it names the topic at under this share of the
    #: scored essays' rate, and its total passes the cost by this factor.
    min_topic_rate: float = 0.28
    no_topic_factor: float = 2.0
    #: With fewer scored essays than this, the factors are raised.
    enough_essays: int = 350
    #: An essay that names the topic and is longer than usual has more chances to stray,
    #: and rarer words. Each word's evidence falls by this times the log of its length.
    length_allowance: float = 0.9
    #: Quotations in another language are no evidence, up to this many words in all.
    max_quoted_words: int = 60

    def fit(self, essays: Essays, frequencies: WordFrequencies) -> Self:
        """Learn the topic words, and the evidence that honest essays reach."""
        self.usual_words_ = float(np.median(essays.per_essay()).clip(_MIN_USUAL_WORDS))
        self.words_ = TopicWords().fit(essays, frequencies)
        judged, naming, evidence = self._evidence(essays, frequencies)
        judged |= not judged.any()  # In a tiny set, all may look like slips.
        self.topic_rate_ = float(naming[judged].mean())
        self.spreads_ = evidence[:, judged].std(axis=1).clip(1)
        self.neutral_ = evidence[:, judged].mean(axis=1) + _MARGINS * self.spreads_
        rows = zip(
            self._excess(essays, frequencies, judged, naming, evidence),
            _TAIL_SHARES,
            strict=True,
        )
        self.costs_ = np.array([_learn_costs(essays, row, *tail) for row, tail in rows])
        return self

    def transform(
        self, essays: Essays, frequencies: WordFrequencies
    ) -> stretches.Finding:
        """Flag what seems off topic, and leave out what surely is.

        Leaving out changes a score, so it takes more: stronger evidence, and a stretch
        that stands out from the rest of its essay or hardly names the topic.
        """
        judged, naming, evidence = self._evidence(essays, frequencies)
        lengths, total = essays.per_sentence(judged), essays.sum_sentences
        n_naming = essays.per_sentence(naming * judged)
        doubtful, sure = np.zeros((2, len(lengths)), bool)
        for row, excess in enumerate(
            self._excess(essays, frequencies, judged, naming, evidence)
        ):
            cost, cost_at_end = self.costs_[row]
            discounts = max(cost - cost_at_end, 0) * stretches.is_last(
                essays.sentence_essays
            )
            found = stretches.find_stretches(essays, excess + discounts, cost)
            if not found.any():
                continue
            inside, outside = total(lengths * found) + 1, total(lengths * ~found) + 1
            contrast = total(excess * found) / inside - total(excess * ~found) / outside
            strength = total((excess + discounts) * found) / cost
            strength /= np.sqrt(max(self.enough_essays / frequencies.n_documents, 1))
            stands_out = contrast > self.min_contrast
            stands_out &= outside > self.min_relative_length * inside
            stands_out &= strength > self.contrast_factors[row]
            topic_rate = total(n_naming * found) / inside
            lacks_topic = topic_rate < self.min_topic_rate * self.topic_rate_
            lacks_topic &= strength > self.no_topic_factor
            doubtful |= found
            sure |= found & (stands_out | lacks_topic)[essays.sentence_essays]
        flagged = stretches.share_of_words(essays, doubtful) > self.max_share
        return stretches.Finding(sure, flagged)

    def _evidence(
        self, essays: Essays, frequencies: WordFrequencies
    ) -> tuple[Mask, Scores, Scores]:
        """Mark the words to judge by, weigh topic words, and give the evidence."""
        n, df = frequencies.n_documents, frequencies.word_df
        log_shares = np.log(np.arange(n + 1) / n + self.smoothing)
        topicality = self.words_.topicality(essays, log_shares[df]) * (df > 0)
        words = (np.log(self.common_word_share) - log_shares).clip(0)[df]
        bigrams = (np.log(self.common_bigram_share) - log_shares).clip(0)
        bigrams = bigrams[frequencies.bigram_df]
        subject = _spread_out(essays, np.flatnonzero(words), self.min_subject_spread)
        words[subject] = bigrams[subject] = 0
        letters = words * essays.word_lengths.clip(max=MAX_LETTERS)
        # A slip of spelling tells nothing, and neither does the bigram that it opens.
        slips = self.words_.misspelled(essays, df == 0)
        judged = ~(slips | np.roll(slips, 1) & frequencies.is_bigram)
        judged &= ~_foreign_quotations(essays, df == 0, self.max_quoted_words)
        evidence = self.weights @ [topicality, bigrams, words, letters]
        return judged, topicality**2 * df / n, evidence

    def _excess(
        self,
        essays: Essays,
        frequencies: WordFrequencies,
        judged: Mask,
        naming: Scores,
        evidence: Scores,
    ) -> list[Scores]:
        """Sum each sentence's evidence beyond the neutral, in standard deviations."""
        n_words = essays.per_essay().clip(1)
        on_topic = (essays.per_essay(naming) / n_words / (self.topic_rate_ or 1)).clip(
            max=1
        )
        allowance = np.log((n_words / self.usual_words_).clip(1)) * on_topic
        # With more scored essays, a good writer's words are less often unknown.
        allowance *= (
            self.length_allowance * min(_CLASS_SIZE / frequencies.n_documents, 1) ** 0.5
        )
        rows = zip(evidence, self.neutral_, self.spreads_, strict=True)
        return [
            essays.per_sentence(
                ((values - neutral) / spread - allowance[essays.word_essays]) * judged
            )
            for values, neutral, spread in rows
        ]


def _learn_costs(
    essays: Essays, excess: Scores, share: float, share_at_end: float
) -> tuple[float, float]:
    owners, n = essays.sentence_essays, essays.n_essays
    anywhere = stretches.largest_sums(excess, owners, n)
    # A large enough bonus draws each essay's best stretch to its end.
    bonus = essays.sum_sentences(abs(excess)).max()
    at_end = stretches.largest_sums(
        excess + bonus * stretches.is_last(owners), owners, n
    )
    return (
        stretches.learn_limit(anywhere, share, _MIN_COST),
        stretches.learn_limit((at_end - bonus).clip(0), share_at_end, _MIN_COST),
    )


def _foreign_quotations(essays: Essays, is_unknown: Mask, max_words: int) -> Mask:
    """Mark the words of sentences that have a quotation and mostly unknown words."""
    lengths = essays.per_sentence()
    is_foreign = essays.per_sentence(is_unknown) > 0.4 * lengths
    for row in np.flatnonzero(is_foreign):
        start = essays.sentence_essays.searchsorted(essays.sentence_essays[row])
        is_open = "".join(essays.sentences[max(start, row - 3) : row]).count('"') % 2
        is_foreign[row] = is_open or '"' in essays.sentences[row]
    is_foreign &= (essays.sum_sentences(lengths * is_foreign) <= max_words)[
        essays.sentence_essays
    ]
    return is_foreign[essays.word_sentences]


def _spread_out(essays: Essays, among: Indices, min_spread: float) -> Indices:
    """Keep the positions of the words that are used far apart in their essay."""
    keys = essays.word_essays[among] * len(essays.vocabulary) + essays.word_ids[among]
    order = np.argsort(keys, kind="stable")
    among, last = among[order], stretches.is_last(keys[order])
    spreads = among[last] - among[np.roll(last, 1)]
    lengths = essays.per_essay()[essays.word_essays[among[last]]]
    return among[(spreads > min_spread * lengths)[np.cumsum(last) - last]]
