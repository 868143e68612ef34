"""Map evidence about essays onto the raters' scale."""

import numpy as np
from scipy.optimize import nnls

from sklearn_lsa.scale import Scores


def calibrate(
    evidence: Scores, scores: Scores, *, rescale: bool
) -> tuple[Scores, float]:
    """Fit the slopes and intercept that turn held-out evidence into scores.

    Slopes are never negative: with few essays, held-out evidence runs against the
    score, and a free regression would mark good essays down. ``rescale`` undoes the
    regression's pull to the mean, so that predictions have the raters' spread.
    """
    means, spreads = evidence.mean(axis=0), evidence.std(axis=0)
    varies = spreads > 1e-9 * np.abs(means)
    slopes = np.zeros(evidence.shape[1])
    if varies.any():
        standard = (evidence - means)[:, varies] / spreads[varies]
        slopes[varies] = nnls(standard, scores - scores.mean())[0] / spreads[varies]
    spread = np.std(evidence @ slopes)
    if rescale and spread > 1e-9 * scores.std():
        slopes *= scores.std() / spread
    return slopes, float(scores.mean() - means @ slopes)
