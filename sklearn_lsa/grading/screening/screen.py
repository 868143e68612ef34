"""Run every check on essays, and keep the text that counts."""

from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sklearn_lsa.arrays import Mask, Scores
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.frequencies import DocumentFrequencies, WordFrequencies
from sklearn_lsa.grading.screening.length import LengthCheck
from sklearn_lsa.grading.screening.repeats import RepeatCheck
from sklearn_lsa.grading.screening.source import SourceCheck
from sklearn_lsa.grading.screening.stuffing import StuffingCheck
from sklearn_lsa.grading.screening.topic import TopicCheck
from sklearn_lsa.grading.screening.word_order import WordOrderCheck

COPIED_FROM_SOURCE = "copied from the source"
UNUSUAL = "unlike any scored essay"
TOO_SHORT = "far shorter than any scored essay"
# Words of this many letters mostly carry content.
_CONTENT_LETTERS = 4
# On a new prompt, an honest answer this short may share no word with the scored ones.
_MAX_UNKNOWN_WORDS = 20


@dataclass(frozen=True)
class Screened:
    """Essays, and what the screen found in them."""

    essays: Essays
    #: For each sentence, the reason why it is left out; empty if it counts.
    reasons: np.ndarray
    #: For each reason, the essays that a person must read.
    flags: dict[str, Mask]
    #: The words that are from the source.
    quoted: Mask
    #: The essays without the sentences left out, and the frequencies of their words.
    counted: Essays
    frequencies: WordFrequencies
    #: False for an essay that has nothing to count.
    gradable: Mask

    def word_statistics(self) -> tuple[Scores, Scores]:
        """Return the counted words, and the share of all words that earn nothing."""
        n_known = self.counted.per_essay(self.frequencies.word_df > 0)
        return self.counted.per_essay(), 1 - n_known / self.essays.per_essay().clip(1)


@dataclass
class Screen:
    """Judge sentences by the standard that the scored essays set."""

    repeats: RepeatCheck = field(default_factory=RepeatCheck)
    word_order: WordOrderCheck = field(default_factory=WordOrderCheck)
    length: LengthCheck = field(default_factory=LengthCheck)
    #: None if the scored essays are on other prompts than the essays to screen.
    topic: TopicCheck | None = field(default_factory=TopicCheck)
    stuffing: StuffingCheck | None = field(default_factory=StuffingCheck)
    #: An answer of up to this many words is scored even if they are all unknown.
    max_unknown_words: int = 0
    #: Whether a check may leave out sentences of an essay that it does not flag.
    cuts_unflagged: bool = False

    @property
    def checks(self) -> dict[str, Any]:
        """Each check, by the reason that it gives. A sentence gets the first reason."""
        checks = {
            "repeated": self.repeats,
            "scrambled": self.word_order,
            "off topic": self.topic,
            "stuffed with long words": self.stuffing,
            UNUSUAL: self.length,
        }
        return {reason: check for reason, check in checks.items() if check}

    def for_other_prompts(self) -> "Screen":
        """Return a copy that judges neither the topic nor a short answer's words."""
        other = copy(self)
        other.topic, other.max_unknown_words = None, _MAX_UNKNOWN_WORDS
        return other

    def fit_transform(self, essays: Essays, source: SourceCheck) -> Screened:
        """Learn from the scored essays, and screen each as if it were unseen."""
        self.frequencies_ = DocumentFrequencies().fit(essays)
        return self._screen(essays, source, fit=True)

    def transform(self, essays: Essays, source: SourceCheck) -> Screened:
        """Screen unseen essays."""
        return self._screen(essays, source, fit=False)

    def _screen(self, essays: Essays, source: SourceCheck, *, fit: bool) -> Screened:
        (copied, is_copy), quoted = source.transform(essays, held_out=fit)
        if fit and copied[essays.word_sentences].all():
            copied[:] = False  # Or there would be nothing to learn from.
        reasons = np.where(copied, COPIED_FROM_SOURCE, "").astype(object)
        flags = {"empty": essays.per_essay() == 0}

        # Restating a pasted prompt is no repeat, so the rest is judged without it.
        own, own_rows = essays.keep(~copied), np.flatnonzero(~copied)
        frequencies = self.frequencies_.transform(own, held_out=fit)
        for reason, check in self.checks.items():
            if fit:
                check.fit(own, frequencies)
            left_out, flags[reason] = check.transform(own, frequencies)
            left_out &= flags[reason][own.sentence_essays] | self.cuts_unflagged
            reasons[own_rows[left_out & (reasons[own_rows] == "")]] = reason
        flags[COPIED_FROM_SOURCE] = is_copy

        counted = own.keep(reasons[own_rows] == "")
        if counted is not own:
            frequencies = self.frequencies_.transform(counted, held_out=fit)
        n_words, is_known = counted.per_essay(), frequencies.word_df > 0
        longest = np.zeros(counted.n_essays, int)
        np.maximum.at(longest, counted.word_essays, counted.word_lengths * is_known)
        if fit:
            self.min_known_letters_ = int(np.median(longest).clip(1, _CONTENT_LETTERS))
        # "No answer" shares only short words with the scored essays. So may "pop".
        makes_sense = longest >= self.min_known_letters_
        makes_sense |= (
            (n_words > 0) & (n_words <= 2) & (counted.per_essay(~is_known) == 0)
        )
        gradable = makes_sense | (n_words > 0) & (n_words <= self.max_unknown_words)
        flags[UNUSUAL] |= ~makes_sense & ~np.any(list(flags.values()), axis=0)
        flags[TOO_SHORT] = (n_words > 0) & (n_words < self.length.min_words_)
        return Screened(essays, reasons, flags, quoted, counted, frequencies, gradable)
