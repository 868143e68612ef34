"""Find the sentences that must not earn points: repeats, padding and copied source."""

from dataclasses import dataclass

import numpy as np

from sklearn_lsa.scale import Scores
from sklearn_lsa.scoring.essays import Essays, Mask
from sklearn_lsa.scoring.hashes import Indices
from sklearn_lsa.scoring.usage import Familiarity, index_runs

# A stretch is a repeat when more than this share of its word pairs were used before.
_REPEAT_SHARE = 0.45
_REPEAT_EVIDENCE = 1.5
# A stretch is off topic when its surprise is this many deviations above the usual.
_TOPIC_DEVIATIONS = 2.5
_TOPIC_EVIDENCE = 3.0
_QUOTED_RUN = 4
# Quoting is part of a good answer, until it is most of the answer.
_MOST_QUOTED = 0.6
_FEWEST_QUOTED_WORDS = 20


@dataclass(frozen=True)
class Uncounted:
    """For each sentence, whether it is left out for each reason."""

    repeated: Mask
    off_topic: Mask
    from_source: Mask

    @property
    def any(self) -> Mask:
        """Whether each sentence is left out at all."""
        return self.repeated | self.off_topic | self.from_source

    def listed(self, essays: Essays) -> list[tuple[str, str]]:
        """List the sentences left out, each with its reason."""
        reasons = np.select(
            [self.repeated, self.off_topic],
            ["repeated", "off topic"],
            "copied from the source",
        )
        return [
            (essays.sentences[i], str(reasons[i])) for i in np.flatnonzero(self.any)
        ]


class Screen:
    """Judge sentences by the standard that the scored essays set."""

    def __init__(
        self, essays: Essays, familiar: Familiarity, source: list[str]
    ) -> None:
        self.source = index_runs(Essays.read(source), _QUOTED_RUN) if source else None
        surprise, n_words = familiar.surprise(), essays.per_essay()
        means = essays.per_essay(surprise)[n_words > 0] / n_words[n_words > 0]
        # Quartiles, because a few scored essays may be off topic themselves.
        low, usual, high = np.percentile(means, [25, 50, 75])
        self.surprise_limit = usual + _TOPIC_DEVIATIONS * (high - low) / 1.349
        self.surprise_spread = surprise.std()

    def uncounted(self, essays: Essays, familiar: Familiarity) -> Uncounted:
        """Mark the sentences to leave out."""
        used = familiar.is_pair & ~familiar.new_pair
        repeated = _stretches(essays, used - _REPEAT_SHARE, _REPEAT_EVIDENCE)
        off_topic = _stretches(
            essays,
            familiar.surprise() - self.surprise_limit,
            _TOPIC_EVIDENCE * self.surprise_spread,
        )

        quoted = self.quoted(essays)
        n_quoted = essays.per_essay(quoted)
        mostly = n_quoted > np.maximum(
            _MOST_QUOTED * essays.per_essay(), _FEWEST_QUOTED_WORDS
        )
        from_source = mostly[essays.sentence_essays] & (
            essays.per_sentence(quoted - 0.5) > 0
        )
        repeated &= ~from_source
        return Uncounted(repeated, off_topic & ~repeated & ~from_source, from_source)

    def quoted(self, essays: Essays) -> Mask:
        """Mark the words that lie in a run taken from the source."""
        quoted = np.zeros(len(essays.word_ids), bool)
        if self.source is not None:
            hashes, whole = essays.runs(_QUOTED_RUN)
            ends = np.flatnonzero(whole & (self.source.frequencies(hashes) > 0))
            quoted[ends[:, np.newaxis] - np.arange(_QUOTED_RUN)] = True
        return quoted


def _stretches(essays: Essays, word_evidence: Scores, cost: float) -> Mask:
    """Mark the stretches of sentences whose summed evidence is worth their cost.

    One odd sentence is a writer's own affair, but several in a row add up.
    """
    evidence = essays.per_sentence(word_evidence)
    owners: Indices = essays.sentence_essays
    suspects = np.flatnonzero(np.bincount(owners, np.maximum(evidence, 0)) > cost)
    marked = np.zeros(len(evidence), bool)
    for start, stop in np.searchsorted(owners, [suspects, suspects + 1]).T.tolist():
        marked[start:stop] = _best_marks(evidence[start:stop].tolist(), cost)
    return marked


def _best_marks(evidence: list[float], cost: float) -> list[bool]:
    """Maximise the marked evidence less ``cost`` for each stretch (Viterbi)."""
    # A lead is how much better it is to be inside a stretch than outside.
    leads, lead = [], -cost
    for value in evidence:
        lead = min(max(lead, -cost), 0) + value
        leads.append(lead)
    marks, inside = [], False
    for lead in reversed(leads):
        inside = lead > (-cost if inside else 0)
        marks.append(inside)
    return marks[::-1]
