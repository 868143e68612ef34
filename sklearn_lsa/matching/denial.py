"""Find where an answer denies a wording: by negation, an opposite or a comparison."""

from dataclasses import replace
from functools import partial

import numpy as np

from sklearn_lsa.matching.matches import MAX_DISTANCE, Matches
from sklearn_lsa.matching.tokens import Flags, Indices, Tokens
from sklearn_lsa.matching.wordings import MIN_SAME_WORD, Wordings
from sklearn_lsa.span import Floats

# In a turn of more content words, a negation counts only next to other matched words.
_MAX_SHORT_TURN = 15
# The keys are small integers, for which a lookup table beats sorting.
_isin = partial(np.isin, kind="table")


def find_conflicts(
    wordings: Wordings, said: Tokens, matches: Matches, opposite: Flags, other: Flags
) -> tuple[Floats, Flags, Indices]:
    """Return each match's credit, whether it conflicts, and the conflicts near it.

    ``opposite`` and ``other`` mark the matches that ``Wordings.compare`` found so. A
    conflict that may be harmless counts as two, so only a count of 1 is a sure denial.
    """
    found = _MatchesInContext(wordings, said, matches, opposite, other)
    unsure = found.after_negated_unknown_word()
    conflicts = other | (opposite != found.differs_in_negation())
    conflicts[unsure] = True
    credits = matches.ordered_credits(wordings, found.n_in_order) * found.is_real
    if not (found.is_strong & (conflicts | (found.same_side < 0))).any():
        return credits * ~conflicts, np.zeros_like(conflicts), 0 * matches.term

    standing, swapped = found.standing(conflicts), found.swapped_comparisons()
    is_overruled = conflicts.copy()
    is_overruled[standing] = False
    credits[is_overruled] = 0
    conflicts[swapped] = True
    n_near = found.count_conflicts_near(standing, swapped, unsure)
    return credits, conflicts & (credits > 0), n_near


class _MatchesInContext:
    """Arrays with an entry for each match. Its context is its own turn alone."""

    def __init__(
        self,
        wordings: Wordings,
        said: Tokens,
        matches: Matches,
        opposite: Flags,
        other: Flags,
    ) -> None:
        self.said, self.token = said, matches.token
        self.terms, self.term = terms, term = wordings.terms, matches.term
        wording, turn = terms.turn[term], said.turn[self.token]
        # Keys to group matches by: a turn with a wording, a turn with a term, and a
        # token with a wording.
        self.pair = turn * len(wordings.texts) + wording
        self.by_term = turn * len(terms.ids) + term
        self.by_token = by_token = self.token * len(wordings.texts) + wording

        position = matches.position + MAX_DISTANCE * turn
        self.reach = wordings.window[wording] + MAX_DISTANCE
        stride = position.max(initial=0) + wordings.window.max() + MAX_DISTANCE + 1
        #: Positions on one line, on which different pairs are out of reach.
        self.place = self.pair * stride + position
        similarity = matches.similarity * ~other
        apart = replace(matches, position=position, similarity=similarity)
        self.n_in_order = apart.count_in_order(wordings)
        n_neighbours = wordings.n_neighbours[term]
        self.has_context = self.n_in_order >= n_neighbours.clip(max=1)

        #: 1 if token and term are on the same side of a "than", -1 if not, else 0.
        self.same_side = terms.side[term] * said.side[self.token]
        self.reverses = opposite & wordings.is_comparison[term]
        self.said_no = said.in_negative_clause[self.token]
        self.term_no = terms.in_negative_clause[term]

        # An opposite must stand where the wording has its word. A number, or an
        # opposite that the wording also has ("open and close"), must do so on both
        # sides. Otherwise the match is an accident.
        is_strong = (matches.similarity >= MIN_SAME_WORD) & terms.is_content[term]
        differs = opposite | other
        ambiguous = other.copy()
        ambiguous[differs] |= _isin(by_token[differs], by_token[is_strong & ~differs])
        is_real = ~differs | self.has_context | (self.reverses & (self.same_side > 0))
        is_real &= ~ambiguous | (self.n_in_order >= n_neighbours.clip(min=1))
        is_real &= ~(other & (self.said_no | self.term_no))
        self.is_real, self.is_strong = is_real, is_strong & is_real

    def differs_in_negation(self) -> Flags:
        """Mark the matches of which only the token, or only the term, is negated."""
        said, token, terms, term = self.said, self.token, self.terms, self.term
        # "There is no force" says that the force is zero.
        negated = said.is_negated[token] & ~self.term_no
        negated &= ~(said.is_quantified[token] & terms.in_clause_of_zero[term])
        unnegated = terms.is_negated[term] & ~self.said_no
        unnegated &= ~(terms.is_quantified[term] & said.in_clause_of_zero[token])
        turn_lengths = np.bincount(said.turn, said.is_content)[said.turn[token]]
        is_short = turn_lengths <= _MAX_SHORT_TURN
        return (negated | unnegated) & (self.has_context | is_short)

    def after_negated_unknown_word(self) -> Indices:
        """Find "backflow" in "valves do not prevent backflow", if "prevent" is new."""
        follows = self.said.follows_negated_verb[self.token] & ~self.term_no
        rows = np.flatnonzero(self.is_strong & follows)
        before = self.place[rows] - [[1], [2]]
        one_back, two_back = _count_near(self.place[self.is_strong], before, 0) > 0
        return rows[two_back & ~one_back]

    def standing(self, conflicts: Flags) -> Indices:
        """Keep the conflicts whose term and token have no other match as good."""
        in_conflict = _isin(self.pair, self.pair[self.is_strong & conflicts])
        rows = np.flatnonzero(self.is_strong & in_conflict)
        rank = 2 * self.n_in_order[rows] + ~conflicts[rows]
        best = np.maximum(
            _group_max(self.by_term[rows], rank), _group_max(self.by_token[rows], rank)
        )
        standing = rows[conflicts[rows] & (rank == best)]
        return standing[np.unique(self.by_token[standing], return_index=True)[1]]

    def swapped_comparisons(self) -> Indices:
        """Find one match of each comparison whose two sides have crossed over."""
        rows = np.flatnonzero(self.is_strong & (self.same_side != 0))
        rows = rows[_group_max(self.by_term[rows], self.same_side[rows]) < 0]
        sides = self.terms.side[self.term[rows]]
        left, right = rows[sides < 0], rows[sides > 0]
        pairs = self.pair[left], self.pair[right]
        return left[np.intersect1d(*pairs, return_indices=True)[1]]

    def count_conflicts_near(
        self, standing: Indices, swapped: Indices, unsure: Indices
    ) -> Indices:
        """Count the conflicts within each match's reach; ``unsure`` ones twice."""
        reverses = self.reverses[standing]
        reversals = np.append(standing[reverses], swapped)
        rest = np.append(standing[~reverses], np.intersect1d(standing, unsure))
        rows = np.flatnonzero(_isin(self.pair, self.pair[np.append(standing, swapped)]))
        around = self.place[rows], self.reach[rows]
        n_near = np.zeros_like(self.term)
        # "B is less than A" reverses "A is more than B" twice, and so agrees with it.
        n_near[rows] = _count_near(self.place[reversals], *around) % 2
        n_near[rows] += _count_near(self.place[rest], *around)
        return n_near


def _count_near(places: Indices, centres: Indices, reach: Indices | int) -> Indices:
    search = np.sort(places).searchsorted
    return search(centres + reach, "right") - search(centres - reach)


def _group_max(keys: Indices, values: Indices) -> Indices:
    """Return, for each entry, the largest value among the entries with its key."""
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    largest = values[firsts]
    np.maximum.at(largest, groups, values)
    return largest[groups]
