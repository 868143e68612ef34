"""Tell text that is copied out of the source from text that quotes it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sklearn_lsa.arrays import Mask
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.screening.stretches import Finding, at_the_ends, find_stretches
from sklearn_lsa.grading.screening.word_ngrams import WordNgrams
from sklearn_lsa.text.ngram_index import HASH_BITS, NgramCounts

_NGRAM = 4
_QUOTATION_MARKS = frozenset('"“”„«»「」『』')


@dataclass
class SourceCheck:
    """The n-grams of the prompt and the reading, and their uses in scored essays."""

    #: A stretch is copied when this share of its words are from the source, with
    #: ``cost`` words to spare.
    min_share: float = 0.7
    cost: float = 1.15
    #: The same, for more than anyone quotes: 55 words in a row.
    min_long_share: float = 0.6
    long_cost: float = 22.0
    #: A sentence with this many words of its own leads into a quotation.
    min_lead_in_words: int = 3
    #: An essay's first sentence needs fewer, since it often restates the question.
    min_opening_words: int = 1
    #: A sentence is the usual evidence, or a stock answer, if most of its n-grams are
    #: in these shares of the scored essays, and in at least ``min_df`` of them.
    usual_share: float = 0.025
    stock_share: float = 0.15
    min_df: int = 3
    #: Quoting is part of a good answer, until it is this share of one that is longer
    #: than ``short_answer_words``.
    max_quoted_share: float = 0.8
    short_answer_words: int = 20
    #: An essay with more of its words in copied sentences is flagged.
    max_share: float = 0.5

    def fit(self, texts: list[str], scored: Essays) -> Self:
        """Index the source's ``texts``, and count the scored essays that use them."""
        hashes = WordNgrams(Essays.from_texts(texts), _NGRAM).index().hashes
        # The source counts as one essay, so that each of its n-grams has a frequency.
        counts = np.ones(len(hashes), np.intp)
        if texts:
            counts += WordNgrams(scored, _NGRAM).index().document_frequencies(hashes)
        self.ngrams_ = NgramCounts(hashes, counts, HASH_BITS)
        self.n_scored_ = scored.n_essays
        return self

    def transform(
        self, essays: Essays, *, held_out: bool = False
    ) -> tuple[Finding, Mask]:
        """Find the copied sentences, and mark all words that are from the source."""
        owners, total = essays.sentence_essays, essays.sum_sentences
        if not len(self.ngrams_.hashes):
            none = Finding(np.zeros(len(owners), bool), np.zeros(essays.n_essays, bool))
            return none, np.zeros(len(essays.word_ids), bool)
        ngrams = WordNgrams(essays, _NGRAM)
        df = self.ngrams_.document_frequencies(ngrams.hashes)
        quoted, words = ngrams.cover(df > 0), 1 / ngrams.tokens_per_word
        lengths, n_quoted = map(essays.per_sentence, (words, words * quoted))
        copied = find_stretches(essays, n_quoted - self.min_share * lengths, self.cost)
        # A prompt that is pasted above an answer must not make its quotations too long.
        below = ~at_the_ends(essays, n_quoted == lengths)[0]
        excess = below * (n_quoted - self.min_long_share * lengths)
        too_long = find_stretches(essays, excess, self.long_cost)

        def mostly_in(share: float) -> Mask:
            is_used = df - 1 - held_out >= max(share * self.n_scored_, self.min_df)
            return essays.per_sentence(words * is_used) > lengths / 2

        # A quotation is led into, or stands between the writer's own sentences and is
        # in quotation marks or is the usual evidence.
        usual = mostly_in(self.usual_share)
        opening, closing = at_the_ends(essays, copied)
        is_first = np.diff(owners, prepend=-1) > 0
        needed = np.where(is_first, self.min_opening_words, self.min_lead_in_words)
        honest = lengths - n_quoted >= needed
        honest |= mostly_in(self.stock_share) & (n_quoted < lengths)
        for row in np.flatnonzero(copied & ~opening & ~closing):
            has_marks = not _QUOTATION_MARKS.isdisjoint(essays.sentences[row])
            honest[row] |= usual[row] or has_marks
        nearly_all = total(below * (n_quoted - self.max_quoted_share * lengths)) >= 0
        is_short = total(lengths) <= self.short_answer_words
        copied &= np.where(nearly_all[owners], ~is_short[owners], ~honest)
        # A long copy can span a sentence of the writer's own, which still counts.
        copied |= too_long & (n_quoted > lengths / 2)

        # Raters may reward an essay for choosing the right passages: ask a person.
        n_copied, has_own = total(lengths * copied), total(~copied) > 0
        in_doubt = total(lengths * (copied & usual)) > n_copied / 2
        # A pasted prompt is no such choice, though answers echo some of its sentences.
        in_doubt &= total(opening & copied & ~usual) == 0
        in_doubt &= has_own & (n_copied > self.max_share * total(lengths))

        # Students paste the prompt above an answer in good faith.
        answer = lengths * ~at_the_ends(essays, copied)[0]
        flagged = total(answer * copied) > self.max_share * total(answer)
        flagged |= in_doubt | (n_copied > 0) & ~has_own
        return Finding(copied & ~in_doubt[owners], flagged), quoted
