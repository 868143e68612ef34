"""The terms without which a wording is not covered, however much else is said."""

from collections.abc import Iterator

import numpy as np

from sklearn_lsa.matching.language import analyze
from sklearn_lsa.matching.tokens import Flags, Indices, Tokens
from sklearn_lsa.span import Floats

# Below the default threshold, so that the rest of a wording cannot make up for them.
_FACTOR_WITHOUT = 0.5
# A group counts as said from this credit on.
_FULL_CREDIT = 0.5
# A wording resembles another if that has more than this share of its content words.
_MIN_SHARED = 0.5
# The ``is_content`` pattern of a phrase such as "in the left ventricle".
_NOUN_PHRASE = [False, False, True, True]


class RequiredTerms:
    """Groups of terms; an answer needs one term from each group.

    A sentence's numbers are one group. So are the words that tell a wording from a
    similar wording of another point, and "left" in "in the left ventricle".
    """

    def __init__(self, terms: Tokens, point: Indices, is_given: Flags) -> None:
        groups = [each for each in _groups(terms, point, is_given) if len(each)]
        self.terms = np.concatenate([np.zeros(0, np.intp), *groups])
        self.starts = np.cumsum([0, *map(len, groups)])[:-1]
        owners = terms.turn[self.terms[self.starts]]
        self.wordings, self.first_groups = np.unique(owners, return_index=True)

    def discount(self, coverage: Floats, credits: Floats) -> Floats:
        """Lower, in place, the coverage of the wordings that lack a whole group."""
        if len(self.terms):
            best = np.maximum.reduceat(credits[..., self.terms], self.starts, axis=-1)
            worst = np.minimum.reduceat(best, self.first_groups, axis=-1)
            factors = np.interp(worst, [0, _FULL_CREDIT], [_FACTOR_WITHOUT, 1])
            coverage[..., self.wordings] *= factors
        return coverage


def _groups(terms: Tokens, point: Indices, is_given: Flags) -> Iterator[Indices]:
    stems = np.array([analyze(word)[0] for word in terms.words])
    # "One" is too often no number.
    is_number = np.char.startswith(stems, "#") & ~np.char.isalpha(terms.words)
    stem = np.unique(stems, return_inverse=True)[1][terms.ids]
    has_stem = np.zeros((len(point), len(stems)), bool)
    has_stem[terms.turn, stem] = True
    for wording in range(len(point)):
        rows = np.flatnonzero((terms.turn == wording) & terms.is_content)
        if not len(rows):
            continue
        if np.ptp(terms.sentence[rows]) == 0:
            yield rows[is_number[terms.ids[rows]] & ~is_given[rows]]
        if terms.is_content[terms.turn == wording].tolist() == _NOUN_PHRASE:
            yield rows[:1][~is_given[rows[:1]]]
        shared = has_stem[point != point[wording]][:, stem[rows]]
        for in_other in shared[shared.mean(axis=1) > _MIN_SHARED]:
            yield rows[~in_other]
