"""Pairs of a student's word and a term, and what their context makes them worth."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_lsa.matching.tokens import Flags, Indices, Tokens
from sklearn_lsa.matching.wordings import MIN_SAME_WORD, Wordings
from sklearn_lsa.span import Floats
from sklearn_lsa.text.sequences import join_ranges

#: Neighbouring terms are in order if said at most this many content words apart.
MAX_DISTANCE = 2
_OUT_OF_ORDER_CREDIT = 0.85
# After this many unrelated words, a match needs other matches around it. The share
# of the wording that it needs grows with the logarithm of their number.
_FREE_UNRELATED_WORDS = 16
_CONTEXT_GROWTH = 0.2
_MAX_NEEDED_CONTEXT = 0.6
# A match whose context falls short by this much earns nothing.
_MAX_SHORTFALL = 0.25
# A turn of so few content words is a reply to the tutor, and no chance match.
_MAX_REPLY_WORDS = 3


@dataclass
class Matches:
    """Arrays with an entry for each match, sorted by term and then by position.

    ``position`` counts content words, and ``n_unrelated`` the earlier ones that match
    nothing in the rubric.
    """

    term: Indices
    position: Indices
    token: Indices
    n_unrelated: Indices
    similarity: Floats

    @classmethod
    def find(
        cls,
        wordings: Wordings,
        tokens: Tokens,
        answers: Indices,
        similarity: Floats,
        forms: Flags,
        n_unrelated: int,
    ) -> "Matches":
        """Pair each token with its similar terms, given the answer of each turn."""
        answer, turn = answers[tokens.turn], tokens.turn
        counts = np.append(0, np.cumsum(tokens.is_unrelated(forms)))
        unrelated = n_unrelated + counts[1:] - counts[answer.searchsorted(answer)]
        unrelated *= np.bincount(turn, tokens.is_content)[turn] > _MAX_REPLY_WORDS
        position = np.cumsum(tokens.is_content) + (wordings.window.max() + 1) * answer
        rows, terms = np.nonzero(similarity[:, wordings.terms.ids] * wordings.weights)
        bounds = rows.searchsorted(np.arange(len(similarity) + 1))
        starts, stops = bounds[tokens.ids], bounds[tokens.ids + 1]
        token = np.repeat(np.arange(len(starts)), stops - starts)
        term = terms[join_ranges(starts, stops)]
        # NumPy sorts small integers in linear time.
        small = np.min_scalar_type(len(wordings.weights))
        order = term.astype(small).argsort(kind="stable")
        term, token = term[order], token[order]
        values = similarity[tokens.ids[token], wordings.terms.ids[term]]
        matches = cls(term, position[token], token, unrelated[token], values)
        # A bare "No." answers a question; it is not the "no" of "no force acts".
        is_lone = tokens.is_lone_negator[token] & ~wordings.terms.is_lone_negator[term]
        return matches[~is_lone] if is_lone.any() else matches

    def __getitem__(self, rows: NDArray[Any]) -> "Matches":
        return Matches(*(column[rows] for column in vars(self).values()))

    def joined(self, later: "Matches") -> "Matches":
        """Return these matches and ``later`` ones."""
        pairs = zip(vars(self).values(), vars(later).values(), strict=True)
        both = Matches(*map(np.concatenate, pairs))
        return both[both.term.argsort(kind="stable")]

    def count_in_order(self, wordings: Wordings) -> Indices:
        """Count each match's neighbouring terms that are said next to it, in order."""
        stride = self.position.max(initial=0) + 2 * MAX_DISTANCE + 1
        keys = (self.term * stride + self.position)[self.similarity >= MIN_SAME_WORD]
        rows = np.flatnonzero(wordings.n_neighbours[self.term])
        counts = np.zeros(len(self.term), np.intp)
        sides = (wordings.previous, -MAX_DISTANCE), (wordings.next, 1)
        for neighbours, offset in sides:
            start = neighbours[self.term[rows]] * stride + self.position[rows] + offset
            first, last = keys.searchsorted([start, start + MAX_DISTANCE])
            counts[rows] += last > first
        return counts

    def ordered_credits(self, wordings: Wordings, n_in_order: Indices) -> Floats:
        """Discount the matches that have no neighbouring term in order."""
        in_order = n_in_order >= wordings.n_neighbours[self.term].clip(max=1)
        return self.similarity * np.where(in_order, 1, _OUT_OF_ORDER_CREDIT)

    def credits(self, wordings: Wordings) -> Floats:
        """Discount the matches that are out of order, or likely to be chance."""
        credits = self.ordered_credits(wordings, self.count_in_order(wordings))
        rows = np.flatnonzero(self.n_unrelated > _FREE_UNRELATED_WORDS)
        if wordings.gate and len(rows):
            excess = np.log(self.n_unrelated[rows] / _FREE_UNRELATED_WORDS)
            needed = np.minimum(_CONTEXT_GROWTH * excess, _MAX_NEEDED_CONTEXT)
            shortfall = needed - self._context(wordings, rows)
            credits[rows] *= np.interp(shortfall, [0, _MAX_SHORTFALL], [1, 0])
        return credits

    def cover(
        self, wordings: Wordings, credits: Floats, groups: Indices, n_groups: int
    ) -> Floats:
        """Return the coverage by each group of tokens; a term's best match counts."""
        best = np.zeros((n_groups, len(wordings.weights)))
        cells = groups[self.token] * best.shape[1] + self.term
        np.maximum.at(best.reshape(-1), cells, credits)
        return wordings.coverage(best)

    def _context(self, wordings: Wordings, rows: Indices) -> Floats:
        """Return the share of the wording's other terms said within the window."""
        wording = wordings.wording[self.term]
        stride = self.position.max() + 2 * wordings.window.max() + 2
        keys = wording * stride + self.position
        is_same_word = self.similarity >= MIN_SAME_WORD
        weights = wordings.context_weights[self.term] * is_same_word
        said = np.flatnonzero(weights)
        # Each match adds its weight over an interval of keys. Those of one term are
        # kept from overlapping, so that a repeated word counts once.
        window = wordings.window[wording[said]]
        starts, stops = keys[said] - window, keys[said] + window + 1
        repeats = np.flatnonzero(np.diff(self.term[said]) == 0)
        starts[repeats + 1] = np.maximum(starts[repeats + 1], stops[repeats])
        edges = np.append(starts, stops)
        order = edges.argsort(kind="stable")
        totals = np.append(0, np.append(weights[said], -weights[said])[order].cumsum())
        context = totals[edges[order].searchsorted(keys[rows], "right")] - weights[rows]
        others = np.bincount(wordings.wording, wordings.context_weights)[wording[rows]]
        others -= wordings.context_weights[self.term[rows]]
        return np.divide(
            context, others, out=np.ones(len(rows)), where=~np.isclose(others, 0)
        )
