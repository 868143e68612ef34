"""Find the sentences that must not earn points: copies, repeats and padding."""

from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np

from sklearn_lsa.grading.essays import Mask, TokenizedEssays
from sklearn_lsa.grading.frequencies import DocumentFrequencies, WordFrequencies
from sklearn_lsa.grading.screening.source import Source
from sklearn_lsa.grading.screening.stretches import find_stretches, sum_sentences
from sklearn_lsa.grading.screening.topic import TopicModel
from sklearn_lsa.grading.screening.word_order import WordOrder

# A stretch is a repeat when more than this share of its bigrams were used before.
_MAX_REPEATED_SHARE = 0.5
_REPEAT_STRETCH_COST = 3.0
# With fewer scored essays, an honest answer this short may share no word with them.
_MIN_ESSAYS_FOR_VOCABULARY, _MAX_UNKNOWN_WORDS = 20, 20


@dataclass(frozen=True)
class ScreenedEssays:
    """Essays, and what the screen found in them."""

    essays: TokenizedEssays
    #: For each reason, the sentences that are left out for it. None has two reasons.
    not_counted: dict[str, Mask]
    #: The essays without those sentences.
    counted: TokenizedEssays
    counted_frequencies: WordFrequencies
    #: False for an essay that gets the lowest score, as it has nothing to count.
    gradable: Mask
    #: The words that are from the source.
    quoted: Mask
    #: What is in doubt but may still count: sentences, and then whole essays.
    seems_off_topic: Mask
    seems_scrambled: Mask
    seems_copied: Mask

    def list_not_counted(self) -> list[list[tuple[str, str]]]:
        """List each essay's sentences left out, in reading order, with the reasons."""
        found = sorted(
            (row, reason)
            for reason, sentences in self.not_counted.items()
            for row in np.flatnonzero(sentences)
        )
        essays = self.essays
        listed: list[list[tuple[str, str]]] = [[] for _ in range(essays.n_essays)]
        for row, reason in found:
            listed[essays.sentence_essays[row]].append((essays.sentences[row], reason))
        return listed


class Screen:
    """Judge sentences by the standard that scored essays set.

    ``topical`` says that those are on the same prompt as the essays to screen.
    Otherwise nothing is judged to be off topic.
    """

    def __init__(self, *, topical: bool = True) -> None:
        self.topical = topical

    def fit_transform(
        self, essays: TokenizedEssays, source: list[str]
    ) -> ScreenedEssays:
        """Learn from the scored essays, and screen each as if it were unseen."""
        self.frequencies, self.source = (
            DocumentFrequencies(essays),
            Source(source, essays),
        )
        return self._screen(essays, training=True)

    def transform(self, essays: TokenizedEssays) -> ScreenedEssays:
        """Screen unseen essays."""
        return self._screen(essays, training=False)

    def with_source(self, source: list[str]) -> Self:
        """Return a screen for another prompt and reading, without a new fit."""
        other = copy(self)
        other.source = Source(source)
        return other

    def _screen(self, essays: TokenizedEssays, *, training: bool) -> ScreenedEssays:
        quoted, copied, seems_copied = self.source.find(essays, training=training)
        if training and copied[essays.word_sentences].all():
            copied[:] = False  # Or there would be nothing to learn from.
        # Restating a pasted prompt is no repeat, so the rest is judged without it.
        own = essays.keep(~copied)
        frequencies = self.frequencies.look_up(own, training=training)
        if training:
            self.word_order = WordOrder(own, frequencies)
            self.topic = TopicModel(own, frequencies) if self.topical else None

        used_before = frequencies.is_bigram & ~frequencies.new_bigram
        repeated = find_stretches(
            own,
            own.per_sentence(used_before - _MAX_REPEATED_SHARE),
            _REPEAT_STRETCH_COST,
        )
        seems_scrambled, scrambled = self.word_order.find(
            own, frequencies, training=training
        )
        seems_off_topic = off_topic = np.zeros_like(repeated)
        if self.topic:
            seems_off_topic, off_topic = self.topic.find(
                own, frequencies, training=training
            )

        kept = ~(repeated | scrambled | off_topic)
        counted = own.keep(kept)
        if counted is not own:
            frequencies = self._look_up_changed(own, kept, frequencies, training)

        def among_all(own_sentences: Mask) -> Mask:
            sentences = np.zeros_like(copied)
            sentences[~copied] = own_sentences
            return sentences

        return ScreenedEssays(
            essays,
            not_counted={
                "repeated": among_all(repeated),
                "scrambled": among_all(scrambled & ~repeated),
                "off topic": among_all(off_topic & ~repeated & ~scrambled),
                "copied from the source": copied,
            },
            counted=counted,
            counted_frequencies=frequencies,
            gradable=self._is_gradable(counted, frequencies),
            quoted=quoted,
            seems_off_topic=among_all(seems_off_topic & ~scrambled),
            seems_copied=seems_copied,
            seems_scrambled=seems_scrambled,
        )

    def _look_up_changed(
        self, essays: TokenizedEssays, kept: Mask, old: WordFrequencies, training: bool
    ) -> WordFrequencies:
        """Return the frequencies in the ``kept`` sentences.

        Only the essays that lost a sentence need a new look-up.
        """
        changed = sum_sentences(essays, ~kept) > 0
        part = essays.keep(kept & changed[essays.sentence_essays])
        anew = self.frequencies.look_up(part, training=training)
        kept_words = kept[essays.word_sentences]
        columns = vars(old).copy()
        for name in columns.keys() - {"n_documents"}:
            columns[name] = columns[name][kept_words]
            columns[name][changed[essays.word_essays[kept_words]]] = getattr(anew, name)
        return WordFrequencies(**columns)

    def _is_gradable(
        self, essays: TokenizedEssays, frequencies: WordFrequencies
    ) -> Mask:
        gradable = essays.per_essay(frequencies.word_df) > 0
        if not self.topical or self.frequencies.n_essays < _MIN_ESSAYS_FOR_VOCABULARY:
            n_words = essays.per_essay()
            gradable |= (n_words > 0) & (n_words <= _MAX_UNKNOWN_WORDS)
        return gradable
