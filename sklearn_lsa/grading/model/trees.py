"""Gradient-boosted trees for all traits at once, with out-of-fold predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from sklearn_lsa.arrays import Indices, Mask, Scores
from sklearn_lsa.threads import thread_map

Columns = NDArray[np.float32]


@dataclass(frozen=True)
class Boosting:
    """The settings of one ensemble.

    scikit-learn's own boosting takes one target, so six traits would cost six times
    as much. Its trees take many.
    """

    n_rounds: int
    learning_rate: float
    subsample: float
    splitter: str
    max_depth: int
    max_features: float
    min_samples_leaf: int

    def fit(
        self,
        X: Columns,
        targets: Scores,
        weights: Scores,
        folds: Sequence[Mask],
        columns: Sequence[Indices],
    ) -> tuple["TreeSum", Scores]:
        """Boost without each fold; return the mean model and out-of-fold predictions.

        Each fold has its own ``columns``, which were selected without its scores.
        """
        held_out = np.empty(targets.shape)

        def grow(number: int) -> list[Any]:
            fold = folds[number]
            trees, fitted = self._boost(
                X[:, columns[number]], targets, weights * ~fold, number
            )
            held_out[fold] = fitted[fold]
            return trees

        trees = thread_map(grow, range(len(folds)))
        return TreeSum(trees, columns, self.learning_rate / len(folds)), held_out

    def _boost(
        self, X: Columns, targets: Scores, weights: Scores, seed: int
    ) -> tuple[list[Any], Scores]:
        rng = np.random.RandomState(seed)
        by_column, by_row = np.asfortranarray(X), np.ascontiguousarray(X)
        trees, fitted = [], np.zeros(targets.shape)
        rated, targets = ~np.isnan(targets), np.nan_to_num(targets)
        tree = DecisionTreeRegressor(
            splitter=self.splitter,
            max_depth=self.max_depth,
            max_features=self.max_features,
            min_samples_leaf=self.min_samples_leaf,
            random_state=rng,
        )
        # Checking the same input for every tree would take a third of the time.
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for _ in range(self.n_rounds):
                drawn = weights * (rng.random_sample(len(X)) < self.subsample)
                tree.fit(
                    by_column, (targets - fitted) * rated, drawn, check_input=False
                )
                trees.append(tree.tree_)
                leaves = tree.apply(by_row, check_input=False)
                fitted += self.learning_rate * tree.tree_.value[leaves, :, 0]
        return trees, fitted


class TreeSum:
    """A weighted sum of trees as plain arrays, which are quick to walk and to save.

    Each group of trees was grown on its own ``columns``.
    """

    def __init__(
        self, groups: Sequence[Sequence[Any]], columns: Sequence[Indices], weight: float
    ) -> None:
        trees = [tree for group in groups for tree in group]
        sizes = [tree.node_count for tree in trees]
        self.depth = max(tree.max_depth for tree in trees)
        self.roots = np.cumsum(sizes) - sizes
        children = np.hstack([[t.children_left, t.children_right] for t in trees])
        # A leaf is its own child, so that all trees can be walked to the same depth.
        self.children = np.where(
            children < 0, np.arange(sum(sizes)), children + np.repeat(self.roots, sizes)
        ).T.copy()
        self.features = np.concatenate(
            [
                used[tree.feature]
                for group, used in zip(groups, columns, strict=True)
                for tree in group
            ]
        )
        self.thresholds = np.concatenate([tree.threshold for tree in trees])
        self.values = weight * np.concatenate([tree.value[..., 0] for tree in trees])

    def predict(self, X: Columns) -> Scores:
        """Add up the leaves that each essay ends in."""
        *_, leaves = self._walk(X)
        return self.values[leaves].sum(axis=1)

    def split(self, X: Columns, kinds: Indices) -> Scores:
        """Credit each step down a tree to the kind of the column that decided it.

        The result has the shape (kinds, essays, traits), and leaves out the roots.
        """
        n_cells = (kinds.max() + 1) * len(X)
        totals = np.zeros((self.values.shape[1], n_cells))
        for parents, nodes in pairwise(self._walk(X)):
            cells = kinds[self.features[parents]] * len(X) + np.arange(len(X))[:, None]
            for total, values in zip(totals, self.values.T, strict=True):
                steps = values[nodes] - values[parents]
                total += np.bincount(cells.ravel(), steps.ravel(), n_cells)
        return totals.T.reshape(kinds.max() + 1, len(X), -1)

    def _walk(self, X: Columns) -> Iterator[Indices]:
        """Yield each essay's node in each tree, at one depth after another."""
        cells, starts = X.ravel(), np.arange(0, X.size, X.shape[1])[:, np.newaxis]
        nodes = self.roots + 0 * starts
        yield nodes
        for _ in range(self.depth):
            is_right = cells[starts + self.features[nodes]] > self.thresholds[nodes]
            nodes = self.children.ravel()[2 * nodes + is_right]
            yield nodes
