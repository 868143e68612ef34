"""What held-out errors say of a new score: its 90% interval, and its risk."""

import numpy as np
from scipy.special import softmax

from sklearn_lsa.arrays import Scores

_COVERAGE = 0.9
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
        width = float(np.ptp(levels))
        errors = np.abs(marks - scores.clip(levels[0], levels[-1]))
        order = np.argsort(errors)
        rank = np.cumsum(weights[order]).searchsorted(
            _COVERAGE * (weights.sum() + 1) - 1e-9
        )
        self.margin = np.append(errors[order], width)[rank]

        counts = np.bincount(self._nearest(marks), weights, len(levels))
        self.log_priors = np.log(counts + _PRIOR_WEIGHT / len(levels))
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

    def risk(self, scores: Scores, given: Scores) -> Scores:
        """Return the chance that a rater's level is not the one ``given``."""
        distances = (scores[:, np.newaxis] - self.centres) / self.spread
        chances = softmax(self.log_priors - np.square(distances) / 2, axis=1)
        return 1 - chances[np.arange(len(scores)), self._nearest(given)]

    def _nearest(self, numbers: Scores) -> np.ndarray:
        return np.searchsorted((self.levels[1:] + self.levels[:-1]) / 2, numbers)
