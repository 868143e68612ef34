"""A block of measures, each of which becomes a z-score."""

import numpy as np

from sklearn_lsa.arrays import Scores
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.frequencies import WordFrequencies

# No measure counts for more standard deviations from the scored essays' mean.
_MAX_DEVIATIONS = 4


class Measures:
    """The z-scores of the user's ``feature_columns``. Subclasses ``measure`` others."""

    def measure(self, essays: Essays, frequencies: WordFrequencies) -> Scores:
        """Return a column for each measure."""
        return essays.measures

    def fit_transform(self, essays: Essays, frequencies: WordFrequencies) -> Scores:
        """Learn each column's mean and spread."""
        table = self.measure(essays, frequencies)
        self.means_ = table.mean(axis=0)
        self.spreads_ = np.where(np.ptp(table, axis=0) > 0, table.std(axis=0), np.inf)
        return self._standardize(table)

    def transform(self, essays: Essays, frequencies: WordFrequencies) -> Scores:
        """Return z-scores, clipped so that no extreme value rules a score."""
        return self._standardize(self.measure(essays, frequencies))

    def _standardize(self, table: Scores) -> Scores:
        standard = (table - self.means_) / self.spreads_
        return standard.clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS)
