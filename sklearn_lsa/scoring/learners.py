"""Two regressors that each also predict their training essays as if unseen."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from sklearn.tree import ExtraTreeRegressor

from sklearn_lsa.scale import Scores
from sklearn_lsa.scoring.essays import Mask
from sklearn_lsa.scoring.hashes import Indices
from sklearn_lsa.space.threads import thread_map

_RIDGE = 1.7
_ROWS_PER_STEP = 4096
_TREES_PER_FOLD = 20


class LandmarkRidge:
    """Kernel ridge regression on each essay's similarity to the landmark essays.

    The landmarks are the first training essays. When that is all of them, this is
    exact kernel ridge; past that it is Nyström's, whose cost is linear in essays.
    """

    def fit_held_out(self, kernel: Scores, scores: Scores, weights: Scores) -> Scores:
        """Fit, and return each essay's leave-one-out prediction."""
        n_landmarks = kernel.shape[1]
        steps = [
            slice(start, start + _ROWS_PER_STEP)
            for start in range(0, len(scores), _ROWS_PER_STEP)
        ]
        system = _RIDGE * kernel[:n_landmarks]
        for rows in steps:
            weighted = kernel[rows] * np.sqrt(weights[rows, np.newaxis])
            system += weighted.T @ weighted
        # Essays that are alike once screened would make the system singular.
        system[np.diag_indices(n_landmarks)] += 1e-9 * system.diagonal().mean()
        factor = np.linalg.cholesky(system)

        self.mean = scores.mean()
        targets = (weights * (scores - self.mean)) @ kernel
        self.coefficients = linalg.cho_solve((factor, True), targets)
        leverage = weights.copy()
        for rows in steps:
            whitened = linalg.solve_triangular(factor, kernel[rows].T, lower=True)
            leverage[rows] *= np.einsum("ij,ij->j", whitened, whitened)
        return scores - (scores - self.predict(kernel)) / (1 - leverage)

    def predict(self, kernel: Scores) -> Scores:
        """Predict from similarities to the landmarks."""
        return kernel @ self.coefficients + self.mean


class FoldForest:
    """Extremely randomised trees, grown in groups that each leave out one fold.

    Each group has its own columns, chosen without its fold's scores. Out-of-bag
    predictions would have seen those scores through the choice of columns.
    """

    def __init__(self, columns: Sequence[Indices]) -> None:
        self.columns = list(columns)

    def fit_held_out(
        self,
        features: NDArray[np.float32],
        scores: Scores,
        weights: Scores,
        folds: Sequence[Mask],
    ) -> Scores:
        """Fit, and return each essay's prediction by the trees that left it out."""
        self.groups = []
        held_out = np.empty(len(scores))
        for fold, columns in zip(folds, self.columns, strict=True):
            X = np.asfortranarray(features[~fold][:, columns])
            self.groups.append(self._grow(X, scores[~fold], weights[~fold]))
            held_out[fold] = _vote(self.groups[-1], features[fold][:, columns])
        return held_out

    def predict(self, features: NDArray[np.float32]) -> Scores:
        """Average all trees."""
        groups = zip(self.groups, self.columns, strict=True)
        return np.mean(
            [_vote(trees, features[:, used]) for trees, used in groups], axis=0
        )

    def _grow(
        self, X: NDArray[np.float32], y: Scores, weights: Scores
    ) -> list[ExtraTreeRegressor]:
        def grow(seed: int) -> ExtraTreeRegressor:
            tree = ExtraTreeRegressor(
                min_samples_leaf=3, max_features=0.2, random_state=seed
            )
            return tree.fit(X, y, sample_weight=weights, check_input=False)

        first = len(self.groups) * _TREES_PER_FOLD
        return thread_map(grow, range(first, first + _TREES_PER_FOLD))


def _vote(trees: list[ExtraTreeRegressor], X: NDArray[np.float32]) -> Scores:
    X = np.ascontiguousarray(X)
    return np.mean([tree.predict(X, check_input=False) for tree in trees], axis=0)
