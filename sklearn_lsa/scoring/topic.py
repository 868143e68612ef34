"""Tell text on the scored essays' topic from text that is not."""

import numpy as np

from sklearn_lsa.scale import Scores
from sklearn_lsa.scoring.essays import Essays, Mask
from sklearn_lsa.scoring.stretches import stretches
from sklearn_lsa.scoring.usage import Familiarity

# This share of real essays is strange enough to be sent to a person.
_STRAY_SHARE = 0.02
# A short answer's strangeness is averaged with this many usual words.
_STEADYING_WORDS = 10
# The rest are in deviations of one word's strangeness. Taking sentences away changes
# a score, so it needs more than a flag does: a stretch must be far past the limit, or
# past it and far stranger than the rest of its own essay.
_FAR_PAST = 0.5
_FAR_STRANGER = 0.8
_STRETCH_COST = 8.0


class Topic:
    """How strange the scored essays are to one another."""

    def __init__(self, essays: Essays, familiar: Familiarity) -> None:
        words = strangeness(essays, familiar)
        self.usual, self.spread = words.mean(), max(words.std(), 1)
        excess = self._excess(essays, words)
        low, middle, high, top = np.quantile(
            excess, [0.25, 0.5, 0.75, 1 - _STRAY_SHARE]
        )
        # The quartiles bound the limit: the tail of a small sample is unsteady, and
        # a few scored essays may be off topic themselves.
        self.essay_limit = np.clip(top, *(middle + np.array([1.6, 3]) * (high - low)))

    def strays(self, essays: Essays, familiar: Familiarity) -> Mask:
        """Mark the essays that are, as a whole, stranger than scored essays get."""
        return self._excess(essays, strangeness(essays, familiar)) > self.essay_limit

    def padding(self, essays: Essays, familiar: Familiarity) -> Mask:
        """Mark the sentences that are surely about something else."""
        past = (
            strangeness(essays, familiar) - self.usual - self.essay_limit
        ) / self.spread
        doubtful = stretches(essays, past, _STRETCH_COST)
        inside = doubtful[essays.word_sentences]
        n_inside, n_outside = essays.per_essay(inside), essays.per_essay(~inside)
        contrast = essays.per_essay(past * inside) / np.maximum(n_inside, 1)
        contrast -= essays.per_essay(past * ~inside) / np.maximum(n_outside, 1)
        stands_out = (contrast > _FAR_STRANGER) & (n_outside > 0.7 * n_inside)
        far = stretches(essays, past - _FAR_PAST, _STRETCH_COST)
        return far | (doubtful & stands_out[essays.sentence_essays])

    def _excess(self, essays: Essays, words: Scores) -> Scores:
        excess = essays.per_essay(words - self.usual)
        return excess / (essays.per_essay() + _STEADYING_WORDS)


def strangeness(essays: Essays, familiar: Familiarity) -> Scores:
    """Weigh each word as evidence that its text is about something else.

    Words and pairs that few scored essays use count for it. Words that are common
    although long count against it: in any language, those name the topic.
    """
    n = familiar.n_others
    words, pairs = (
        np.log(familiar.word_holders + 0.5),
        np.log(familiar.pair_holders + 0.5),
    )
    rare_word = np.maximum(np.log(0.1 * n + 0.5) - words, 0)
    rare_pair = np.maximum(np.log(0.02 * n + 0.5) - pairs, 0)
    topical = words - np.log(n + 1) + (np.minimum(essays.letters(), 9) - 3) / 2
    return (
        rare_word + rare_pair - 2 * np.maximum(topical, 0) * (familiar.word_holders > 0)
    )
