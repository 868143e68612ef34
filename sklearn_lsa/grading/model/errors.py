"""What held-out errors say of a new score: its 90% interval, and its risk."""

import numpy as np
from scipy.special import softmax

from sklearn_lsa.arrays import Scores

_COVERAGE = 0.9
_MAX_ODDS = 2.0
_PRIOR_PER_LEVEL = 10.0
# The essays' worth of weight that is spread over all levels, so that none is ruled out.
_PRIOR_WEIGHT = 2.0


class ErrorModel:
    """The errors of held-out ``scores``, whose ``weights`` average 1 for an essay.

    Intervals are conformal. Risk comes from linear discriminant analysis, so it allows
    both for how near a score is to a boundary and for how often raters use each level.
    """

    def __init__(
        self, scores: Scores, marks: Scores, weights: Scores, levels: Scores
    ) -> None:
        self.levels = levels
        #: The most that a neighbouring level may be likelier than the one given.
        self.max_odds = _MAX_ODDS if len(levels) > 2 else 1.0
        #: The lowest and highest end that an interval may have.
        self.reach = float(levels[0]), float(levels[-1])
        width = float(np.ptp(levels))
        errors = np.abs(marks - scores.clip(levels[0], levels[-1]))
        order = np.argsort(errors)
        rank = np.cumsum(weights[order]).searchsorted(
            _COVERAGE * (weights.sum() + 1) - 1e-9
        )
        self.margin = np.append(errors[order], width)[rank]

        counts = np.bincount(self._nearest(marks), weights, len(levels))
        # Few marks skip levels by chance, so a bell curve of further marks is added.
        shares = counts / (counts.sum() or 1)
        mean = shares @ levels
        variance = shares @ (levels - mean) ** 2 + (width / len(levels)) ** 2
        bell = softmax(-((levels - mean) ** 2) / (2 * variance or 1))
        prior = _PRIOR_PER_LEVEL * max(len(levels) - 2, 0) * bell + _PRIOR_WEIGHT / len(
            levels
        )
        self.log_priors = np.log(counts + prior)
        self.centres, self.spread = levels, width or 1.0
        if len(marks) > 2 and np.ptp(marks) > 0:
            line = np.polyfit(marks, scores, 1, w=np.sqrt(weights))
            spread = (
                np.average((scores - np.polyval(line, marks)) ** 2, None, weights)
                ** 0.5
            )
            self.centres = np.polyval(line, levels).astype(float)
            # A few essays may fit a line by luck.
            self.spread = float(np.hypot(spread, width / weights.sum()))

    def chances(self, scores: Scores) -> Scores:
        """Return, for each score, the chance that a rater gives each level."""
        distances = (scores[:, np.newaxis] - self.centres) / self.spread
        return softmax(self.log_priors - np.square(distances) / 2, axis=1)

    def nudge(self, scores: Scores) -> Scores:
        """Move each score that rounds to a level far less likely than the next."""
        chances, rows = self.chances(scores), np.arange(len(scores))
        chances, given = np.pad(chances, ((0, 0), (1, 1))), self._nearest(scores)
        while True:
            below, own, above = (chances[rows, given + step] for step in range(3))
            moves = np.maximum(below, above) / self.max_odds > own
            if not moves.any():
                break
            given = given + moves * np.where(above > below, 1, -1)
        # It ends just inside its new level.
        gaps = 0.49 * np.diff(self.levels, prepend=np.nan, append=np.nan)
        inside = np.fmin(
            np.fmax(scores, self.levels[given] - gaps[given]),
            self.levels[given] + gaps[given + 1],
        )
        return np.where(given == self._nearest(scores), scores, inside)

    def risk(self, scores: Scores, given: Scores) -> Scores:
        """Return the chance that a rater's level is not the one ``given``."""
        return 1 - self.chances(scores)[np.arange(len(scores)), self._nearest(given)]

    def _nearest(self, numbers: Scores) -> np.ndarray:
        return np.searchsorted((self.levels[1:] + self.levels[:-1]) / 2, numbers)
