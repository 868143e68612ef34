"""What held-out errors say of a new score: the chance of each level."""

import numpy as np
from scipy.special import softmax

from sklearn_lsa.arrays import Scores

_COVERAGE = 0.9
_MAX_ODDS = 2.0
# The marks' worth of weight, for each level, of the bell curve that smooths counts.
_PRIOR_PER_LEVEL = 10.0
# A level's mean score counts half once it has this many marks.
_CENTRE_SHRINKAGE = 10.0
# The essays' worth of weight that is spread over all levels, so that none is ruled out.
_PRIOR_WEIGHT = 2.0


class ErrorModel:
    """The errors of held-out ``scores``, whose ``weights`` average 1 for an essay.

    The chances come from linear discriminant analysis, so they allow both for how near
    a score is to a boundary and for how often raters use each level. An interval cuts
    off their two tails, at a size that left 90% of the held-out marks inside.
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
        #: Graders of 0.2.0 have intervals of this half width instead.
        self.margin: float | None = None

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
            own, gaps = self._nearest(marks), scores - np.polyval(line, marks)
            # Levels with many marks may leave the line, but they stay in order.
            shifts = np.bincount(own, weights * gaps, len(levels)) / (
                counts + _CENTRE_SHRINKAGE
            )
            self.centres = np.sort(np.polyval(line, levels) + shifts)[
                :: 1 if line[0] >= 0 else -1
            ]
            spread = np.average((gaps - shifts[own]) ** 2, None, weights) ** 0.5
            # A few essays may fit a line by luck.
            self.spread = float(np.hypot(spread, width / weights.sum()))

        tails = self._tails(scores)[np.arange(len(marks)), self._nearest(marks)]
        order = np.argsort(-tails)
        needed = _COVERAGE * (weights.sum() + 1) - 1e-9
        rank = np.cumsum(weights[order]).searchsorted(needed)
        self.min_tail = float(np.append(tails[order], 0)[rank])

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

    def interval(self, scores: Scores, is_continuous: bool) -> tuple[Scores, Scores]:
        """Return the ends of a range that holds a rater's mark 90% of the time."""
        if self.margin is not None:
            return scores - self.margin, scores + self.margin
        inside = self._tails(scores) >= self.min_tail
        # An interval that takes in an end of the scale may reach past the known marks.
        levels = np.r_[self.reach[0], self.levels[1:-1], self.reach[1]]
        half_step = (
            is_continuous * np.ptp(self.levels) / (2 * len(self.levels) - 2 or 1)
        )
        low = levels[inside.argmax(axis=1)] - half_step
        return low, levels[::-1][inside[:, ::-1].argmax(axis=1)] + half_step

    def _tails(self, scores: Scores) -> Scores:
        """Return the chance of each level or one beyond it, on the less likely side."""
        chances = self.chances(scores)
        up_to = chances.cumsum(axis=1)
        return np.minimum(np.minimum(up_to, 1 - up_to + chances), 0.5)

    def _nearest(self, numbers: Scores) -> np.ndarray:
        return np.searchsorted((self.levels[1:] + self.levels[:-1]) / 2, numbers)
