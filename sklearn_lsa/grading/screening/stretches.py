"""Find the stretches of consecutive sentences in which some evidence adds up."""

from typing import NamedTuple

import numpy as np

from sklearn_lsa.arrays import Indices, Mask, Scores
from sklearn_lsa.grading.essays import Essays

# Some scored essays are padded or copied themselves. So a limit is at most this
# multiple of its floor and this quantile, added together.
_MAX_MULTIPLE, _BULK_QUANTILE = 3, 0.8
# With this many scored essays, a limit is raised by its floor, as they show little.
_FEW_ESSAYS = 30
_ROUNDING_ERROR = 1e-3


class Finding(NamedTuple):
    """What one check found: sentences to leave out, and essays to flag."""

    left_out: Mask
    flagged: Mask


def find_stretches(essays: Essays, evidence: Scores, cost: float) -> Mask:
    """Mark the stretches of sentences whose summed evidence exceeds ``cost``.

    One odd sentence proves little, but several in a row add up.
    """
    owners = essays.sentence_essays
    sums = largest_sums(evidence, owners, essays.n_essays)
    (suspects,) = np.nonzero(sums > cost - _ROUNDING_ERROR)
    marked = np.zeros(len(evidence), bool)
    for start, stop in owners.searchsorted([suspects, suspects + 1]).T.tolist():
        marked[start:stop] = _viterbi(evidence[start:stop].tolist(), cost)
    return marked


def largest_sums(evidence: np.ndarray, owners: Indices, n_essays: int) -> Scores:
    """Return each essay's largest sum of consecutive evidence, or 0."""
    # A drop at the start of each essay restarts the running minimum there.
    drops = owners * np.bincount(owners, np.abs(evidence), 1).max()
    totals = evidence.cumsum()
    lowest = np.minimum.accumulate(totals - evidence - drops) + drops
    largest = np.zeros(n_essays)
    np.maximum.at(largest, owners, totals - lowest)
    return largest


def learn_limit(sums: Scores, share: float, floor: float) -> float:
    """Choose a limit that at most ``share`` of essays like the scored ones pass."""
    bulk, tail = np.quantile(sums, [_BULK_QUANTILE, 1 - share])
    limit = np.clip(tail, floor, _MAX_MULTIPLE * (floor + bulk))
    return float(limit + floor * _FEW_ESSAYS / len(sums))


def share_of_words(essays: Essays, sentences: Mask) -> Scores:
    """Return the share of each essay's words that are in the marked sentences."""
    lengths = essays.per_sentence()
    return essays.sum_sentences(lengths * sentences) / essays.per_essay().clip(1)


def at_the_ends(essays: Essays, marked: Mask) -> tuple[Mask, Mask]:
    """Keep the runs of marked sentences that open their essay, and that close it."""
    owners, rows = essays.sentence_essays, np.arange(len(marked))
    # The essay that the nearest unmarked sentence is in, on either side.
    others, places = np.append(owners[~marked], -1), rows[~marked].searchsorted(rows)
    return marked & (others[places - 1] != owners), marked & (others[places] != owners)


def is_last(groups: np.ndarray) -> Mask:
    """Mark the last entry of each run of equal numbers."""
    return np.concatenate([groups[1:] != groups[:-1], [True]])[: len(groups)]


def _viterbi(evidence: list[float], cost: float) -> list[bool]:
    """Maximise the marked evidence less ``cost`` for each stretch."""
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
