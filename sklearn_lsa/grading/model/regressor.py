"""From features to a prediction for each trait: kernel ridge and trees, blended."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.optimize import nnls

from sklearn_lsa.grading.essays import Mask, essay_batches
from sklearn_lsa.grading.features.transformer import EssayFeatures
from sklearn_lsa.grading.model.encoder_kernel import EncoderKernel
from sklearn_lsa.grading.model.kernel import EssayKernel
from sklearn_lsa.grading.model.ridge import fit_ridge
from sklearn_lsa.grading.model.selection import length_residuals, select_ngrams
from sklearn_lsa.grading.model.trees import Boosting, Columns, TreeSum
from sklearn_lsa.grading.ngram_index import Indices
from sklearn_lsa.rating_scale import Scores
from sklearn_lsa.space.decomposition import LSASpace
from sklearn_lsa.threads import borrow_blas_threads, thread_map

# Shallow trees with the best splits suit essays, and deep random ones short answers.
_ENSEMBLES = (
    Boosting(
        35,
        learning_rate=0.18,
        subsample=0.6,
        splitter="best",
        max_depth=4,
        max_features=0.1,
        min_samples_leaf=8,
    ),
    Boosting(
        20,
        learning_rate=0.22,
        subsample=0.7,
        splitter="random",
        max_depth=7,
        max_features=0.25,
        min_samples_leaf=5,
    ),
)
# An n-gram can be selected if it is in at least this many essays, and this share.
_MIN_DF, _MIN_DF_SHARE = 4, 1 / 150
# The weight of an encoder's kernel in the sum of the two kernels.
_ENCODER_IN_SUM = 2


@dataclass(frozen=True)
class HeldOut:
    """Predictions of the training essays as if unseen, with a column for each trait."""

    predictions: Scores
    #: For the landmarks, by a kernel that saw no essay of their group.
    group_predictions: Scores
    #: The similarity to the nearest other scored essay.
    similarities: Scores


@dataclass(eq=False)
class EssayRegressor:
    """Predict each trait, and each essay's similarity to the nearest scored essay."""

    #: Past this many essays, the kernels compare with only so many.
    max_landmarks: int = 2500
    #: With fewer essays, trees add nothing to the kernels. They help sooner on short
    #: answers, where one word may decide the score.
    min_essays_for_trees: int = 100
    min_short_answers_for_trees: int = 20
    max_short_answer_words: int = 60
    n_folds: int = 5
    #: The n-grams, and the dimensions of the space, that the trees may split on.
    n_selected: int = 200
    n_dimensions: int = 20
    #: Fitted shares of the blend are unsteady, so they are pulled towards fixed ones,
    #: in which the kernel has this many times the share of a set of trees.
    blend_penalty: float = 60.0
    kernel_share: float = 2.0
    kernels: list[Any] = field(default_factory=lambda: [EssayKernel()])
    #: With enough essays for trees, a regression on the sum of the kernels lets wording
    #: and an encoder each explain what the other leaves. Format version 1 lacks this.
    has_kernel_sum: bool = field(default=False, init=False)

    def fit_held_out(
        self,
        features: EssayFeatures,
        targets: Scores,
        weights: Scores,
        groups: Indices | None = None,
    ) -> HeldOut:
        """Fit on essays in random order, whose ``targets`` are z-scores or NaN."""
        n_essays, n = len(targets), min(len(targets), self.max_landmarks)
        weights = weights / weights.mean()
        rated = ~np.isnan(targets)
        self.means = weights @ np.nan_to_num(targets) / (weights @ rated).clip(1e-12)
        targets = targets - self.means

        landmarks = features if n == n_essays else features.take(np.arange(n))
        if features.essays.encoded.size:
            self.kernels.append(EncoderKernel())
        for kernel in self.kernels:
            kernel.fit(landmarks)
        folds = [np.arange(n_essays) % self.n_folds == f for f in range(self.n_folds)]
        is_short = (
            np.median(features.essays.text.per_essay()) <= self.max_short_answer_words
        )
        self.has_trees = n_essays >= (
            self.min_short_answers_for_trees if is_short else self.min_essays_for_trees
        )
        self.has_kernel_sum = self.has_trees and len(self.kernels) > 1
        if self.has_trees:
            columns = self._select_columns(landmarks, targets[:n], folds)

        matrices, X = self._training_inputs(features, landmarks)
        ridges = [
            fit_ridge(matrix, targets, weights, alpha, groups)
            for matrix, alpha in self._ridge_inputs(matrices)
        ]
        self.coefficients = [ridge.coefficients for ridge in ridges]
        votes = [ridge.held_out for ridge in ridges]
        self.trees: list[TreeSum] = []
        for ensemble in _ENSEMBLES if self.has_trees else ():
            trees, vote = ensemble.fit(X, targets, weights, folds, columns)
            self.trees.append(trees)
            votes.append(vote)

        stacked, held_out = np.array(votes), np.empty(targets.shape)
        self.shares = self._fit_shares(stacked, targets, weights)
        # Shares fitted with an essay's own marks would flatter its held-out score.
        for fold in folds:
            shares = self._fit_shares(stacked, targets, weights * ~fold)
            held_out[fold] = self._blend(stacked[:, fold], shares)
        np.fill_diagonal(matrices[0][:n], 0)
        by_group = np.mean([ridge.group_held_out for ridge in ridges], axis=0)
        return HeldOut(held_out, by_group + self.means, matrices[0].max(axis=1))

    def predict(self, features: EssayFeatures) -> tuple[Scores, Scores]:
        """Predict one batch of essays."""
        with (
            borrow_blas_threads()
            if features.essays.text.n_essays > 1
            else nullcontext()
        ):
            matrices = [kernel(features) for kernel in self.kernels]
        inputs = (matrix for matrix, _ in self._ridge_inputs(matrices))
        votes = list(map(np.matmul, inputs, self.coefficients))
        X = self._tree_columns(features)
        votes.extend(trees.predict(X) for trees in self.trees)
        return self._blend(np.array(votes), self.shares), matrices[0].max(axis=1)

    def _ridge_inputs(self, matrices: Any) -> Iterator[tuple[Scores, float]]:
        """Yield each kernel's matrix with its penalty, and then their sum."""
        yield from zip(matrices, (k.alpha for k in self.kernels), strict=True)
        if self.has_kernel_sum:
            yield matrices[0] + _ENCODER_IN_SUM * matrices[1], self.kernels[0].alpha

    def _blend(self, votes: Scores, shares: Scores) -> Scores:
        return np.einsum("vet,tv->et", votes, shares) + self.means

    def _fit_shares(self, votes: Scores, targets: Scores, weights: Scores) -> Scores:
        """Weigh the held-out votes for each trait; no weight is negative."""
        if len(votes) == 1:
            return np.ones((targets.shape[1], 1))
        penalty = np.sqrt(self.blend_penalty) * np.eye(len(votes))
        prior = np.array([self.kernel_share, *np.ones(len(votes) - 1)])
        # Each vote that uses an encoder starts out equal to the others together.
        prior[1 : len(self.coefficients)] = self.kernel_share + len(self.trees)
        shares = []
        for trait, y in enumerate(targets.T):
            roots = np.sqrt(weights) * ~np.isnan(y)
            design = np.vstack([(votes[..., trait] * roots).T, penalty])
            wanted = np.append(np.nan_to_num(y) * roots, penalty @ prior / prior.sum())
            shares.append(nnls(design, wanted)[0])
        return np.array(shares)

    def _select_columns(
        self, landmarks: EssayFeatures, targets: Scores, folds: list[Mask]
    ) -> list[Indices]:
        """Choose the columns of ``_tree_columns`` that each fold's trees may use."""
        space = LSASpace().fit(landmarks.unit_vectors)
        self.axes = space.components_[: self.n_dimensions].T.copy()
        n, wording = len(targets), landmarks.essays.wording
        usable = np.flatnonzero(wording.counts >= max(_MIN_DF, n * _MIN_DF_SHARE))
        postings = wording.postings[usable].astype(float)
        residuals = length_residuals(targets, landmarks.surface)
        chosen = thread_map(
            lambda fold: select_ngrams(postings, residuals, ~fold[:n], self.n_selected),
            folds,
        )
        union = np.unique(np.concatenate(chosen))
        self.selected = wording.hashes[usable[union]]
        n_measures = len(landmarks.surface) + landmarks.essays.measures.shape[1]
        always = len(union) + np.arange(n_measures + self.axes.shape[1])
        return [np.append(always, union.searchsorted(own)) for own in chosen]

    def _tree_columns(self, features: EssayFeatures) -> Columns:
        if not self.has_trees:
            return np.empty((len(features.essays.measures), 0), np.float32)
        columns = [
            features.essays.wording.presence(self.selected),
            *self.kernels[0].standardize(features),
            features.unit_vectors @ self.axes,
        ]
        return np.hstack(columns, dtype=np.float32)

    def _training_inputs(
        self, features: EssayFeatures, landmarks: EssayFeatures
    ) -> tuple[Scores, Columns]:
        """Return the kernels' matrices and the trees' columns, a batch at a time."""
        texts, n = features.essays.text.texts, landmarks.essays.text.n_essays
        matrices = np.empty((len(self.kernels), len(texts), n))
        matrices[:, :n] = [kernel(landmarks) for kernel in self.kernels]
        columns = [self._tree_columns(landmarks)]
        for rows in essay_batches(texts[n:]) if len(texts) > n else ():
            others = np.arange(n, len(texts))[rows]
            batch = features.take(others)
            matrices[:, others] = [kernel(batch) for kernel in self.kernels]
            columns.append(self._tree_columns(batch))
        return matrices, np.vstack(columns)
