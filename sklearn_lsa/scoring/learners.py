"""Regressors that also predict their training essays as if unseen."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.tree import ExtraTreeRegressor

from sklearn_lsa.scale import Scores
from sklearn_lsa.scoring.essays import Mask
from sklearn_lsa.scoring.hashes import Indices
from sklearn_lsa.space.threads import thread_map

Features = NDArray[np.float32]

_RIDGE = 1.7
_ROWS_PER_STEP = 4096
_TREES_PER_FOLD = 14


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


class FoldTrees:
    """A forest and a boosted sum of trees for each fold, grown without that fold.

    Each fold has its own columns, chosen without its scores. Out-of-bag predictions
    would have seen those scores through the choice of columns.
    """

    def __init__(self, columns: Sequence[Indices]) -> None:
        self.columns = list(columns)

    def fit_held_out(
        self, features: Features, scores: Scores, weights: Scores, folds: Sequence[Mask]
    ) -> Scores:
        """Fit, and return both predictions by the trees that left each essay out."""

        def grow(number: int) -> _Trees:
            rows = ~folds[number]
            X = features[rows][:, self.columns[number]]
            return _Trees(X, scores[rows], weights[rows], seed=number)

        self.groups = thread_map(grow, range(len(folds)))
        held_out = np.empty((len(scores), 2))
        for trees, columns, fold in zip(self.groups, self.columns, folds, strict=True):
            held_out[fold] = trees.predict(features[fold][:, columns])
        return held_out

    def predict(self, features: Features) -> Scores:
        """Average both predictions over the folds."""
        groups = zip(self.groups, self.columns, strict=True)
        return np.mean([trees.predict(features[:, used]) for trees, used in groups], 0)


class _Trees:
    """Extremely randomised trees, and shallow boosted ones."""

    def __init__(self, X: Features, y: Scores, weights: Scores, seed: int) -> None:
        X, rng = np.asfortranarray(X), np.random.RandomState(seed)
        self.forest = [
            ExtraTreeRegressor(
                min_samples_leaf=3, max_features=0.2, random_state=rng
            ).fit(X, y, sample_weight=weights, check_input=False)
            for _ in range(_TREES_PER_FOLD)
        ]
        self.boosted = GradientBoostingRegressor(
            n_estimators=80,
            max_depth=4,
            max_features=0.1,
            min_samples_leaf=min(8, 1 + len(y) // 10),
            subsample=0.6 if len(y) > 4 else 1.0,
            random_state=seed,
        ).fit(X, y, sample_weight=weights)

    def predict(self, X: Features) -> Scores:
        X = np.ascontiguousarray(X)
        votes = [tree.predict(X, check_input=False) for tree in self.forest]
        return np.column_stack([np.mean(votes, axis=0), self.boosted.predict(X)])
