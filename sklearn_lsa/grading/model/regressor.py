"""From features to a prediction for each trait: kernel ridge and trees, blended."""

import numpy as np
from scipy.optimize import nnls
from sklearn.utils import gen_batches

from sklearn_lsa.arrays import Indices, Mask, Scores
from sklearn_lsa.cosines import unit_rows
from sklearn_lsa.grading.features.blocks import Features, take_rows
from sklearn_lsa.grading.features.wording import MAX_LANDMARKS
from sklearn_lsa.grading.model import kernel
from sklearn_lsa.grading.model.ridge import fit_ridge
from sklearn_lsa.grading.model.selection import length_residuals, select_ngrams
from sklearn_lsa.grading.model.trees import Boosting, Columns, TreeSum
from sklearn_lsa.space.decomposition import LSASpace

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
# With fewer essays, trees add nothing to the kernels. They help sooner on short
# answers, where one word may decide the score.
_MIN_ESSAYS_FOR_TREES = 100
_MIN_SHORT_ANSWERS_FOR_TREES = 20
_MAX_SHORT_ANSWER_WORDS = 60
# The dimensions of the space that the trees may split on.
_TREE_DIMENSIONS = 20
_N_FOLDS = 5
# Each ridge regression's weights for the essay kernel and the encoder's, and its
# penalty. The third lets wording and the encoder each explain what the other leaves.
_RIDGES = np.array([[1, 0, 1.7], [0, 1, 1], [1, 2, 1.7]])
# Fitted shares of the blend are unsteady, so they are pulled towards fixed ones, in
# which the essay kernel has this many times the share of an ensemble of trees.
_BLEND_PENALTY = 60.0
_KERNEL_SHARE = 2.0
# An essay is unusual if its similarity to every scored essay is under this part of what
# the least similar share of them have to the others.
_SIMILARITY_MARGIN = 0.95
_UNUSUAL_SHARE = 0.005


class EssayRegressor:
    """Predict each trait as a z-score. The blend's shares are folded into its parts."""

    def fit_predict(
        self,
        features: Features,
        targets: Scores,
        weights: Scores,
        n_words: Scores,
        groups: Indices | None = None,
    ) -> tuple[Scores, Scores]:
        """Fit on essays in random order, whose ``targets`` are z-scores or NaN.

        Returns each essay's prediction without its own marks, and each landmark's
        without the marks of its whole group.
        """
        weights = weights / weights.mean()
        total = (weights @ ~np.isnan(targets)).clip(1e-12)
        self.means_ = weights @ np.nan_to_num(targets) / total
        targets = targets - self.means_
        folds = [np.arange(len(targets)) % _N_FOLDS == k for k in range(_N_FOLDS)]
        is_short = np.median(n_words) <= _MAX_SHORT_ANSWER_WORDS
        has_trees = len(targets) >= (
            _MIN_SHORT_ANSWERS_FOR_TREES if is_short else _MIN_ESSAYS_FOR_TREES
        )

        landmarks = take_rows(features, slice(MAX_LANDMARKS))
        matrices, rare = self.fit_kernels(features, landmarks, n_words > 0)
        mixtures = _RIDGES[: 1 if len(matrices) == 1 else 2 + has_trees]
        ridges = [
            fit_ridge(
                np.tensordot(row[: len(matrices)], matrices, 1),
                targets,
                weights,
                row[-1],
                groups,
            )
            for row in mixtures
        ]
        self.selected_, self.axes_ = np.empty(0, np.intp), np.empty((0, 0))
        ensembles = []
        if has_trees:
            columns = self._select_columns(landmarks, targets, folds)
            X = self._tree_columns(features)
            ensembles = [e.fit(X, targets, weights, folds, columns) for e in _ENSEMBLES]

        votes = np.array([r.held_out for r in ridges] + [v for _, v in ensembles])
        shares = fit_shares(votes, targets, weights, len(ridges))
        self.trees_: list[TreeSum] = [trees for trees, _ in ensembles]
        for trees, share in zip(self.trees_, shares[len(ridges) :], strict=True):
            trees.values *= share
        each = np.array([r.coefficients for r in ridges]) * shares[: len(ridges), None]
        self.coefficients_ = np.tensordot(mixtures[:, : len(matrices)].T, each, 1)
        self.ngram_weights_ = rare.ngram_weights(self.coefficients_[0])

        # Shares fitted with an essay's own marks would flatter its held-out score.
        held_out = np.empty(targets.shape)
        for fold in folds:
            shares = fit_shares(votes, targets, weights * ~fold, len(ridges))
            held_out[fold] = np.einsum("vet,vt->et", votes[:, fold], shares)
        by_group = np.mean([ridge.group_held_out for ridge in ridges], axis=0)
        return held_out + self.means_, by_group + self.means_

    def predict(self, features: Features) -> tuple[Scores, Mask]:
        """Predict one batch, and mark the essays that are unlike any scored one."""
        similarities = self.kernel_.transform(features)
        scores = self.means_ + similarities @ self.coefficients_[0]
        scores += (
            features["wording"] @ self.ngram_weights_ / kernel.ngram_norms(features)
        )
        if self.encoder_kernel_:
            scores += self.encoder_kernel_.transform(features) @ self.coefficients_[1]
        if self.trees_:
            X = self._tree_columns(features)
            scores += sum(trees.predict(X) for trees in self.trees_)
        return scores, similarities.max(axis=1) < self.min_similarity_

    def split(self, features: Features) -> Scores:
        """Split ``predict`` into terms, with the shape (terms, essays, traits).

        They are a constant, wording, meaning, form, the encoder, and each measure.
        """
        essay, measures = self.kernel_, kernel.measures_of(features)
        n_essays, n_measures = measures.shape
        terms = np.zeros((5 + n_measures, n_essays, len(self.means_)))
        terms[0] = self.means_
        terms[1:4] = list(essay.split(features, self.coefficients_[0]).values())
        terms[1] += (
            features["wording"] @ self.ngram_weights_ / kernel.ngram_norms(features)
        )
        if self.encoder_kernel_:
            terms[4] = self.encoder_kernel_.transform(features) @ self.coefficients_[1]
        slopes = essay.measures_.T @ self.coefficients_[0]
        terms[5:] = np.einsum("em,mt->met", measures, slopes)
        for trees in self.trees_:
            widths = len(self.selected_), essay.form_.shape[1], *[1] * n_measures
            kinds = np.repeat(
                [1, 3, *range(5, len(terms)), 2], [*widths, self.axes_.shape[1]]
            )
            parts = trees.split(self._tree_columns(features), kinds)
            terms[: len(parts)] += parts
            terms[0] += trees.values[trees.roots].sum(axis=0)
        return terms

    def fit_kernels(
        self, features: Features, landmarks: Features, has_words: Mask
    ) -> tuple[Scores, kernel.RareWordingKernel]:
        """Return the essay kernel's matrix with rare wording, and any encoder's."""
        common, others = kernel.split_postings(landmarks["wording"].T.tocsr())
        self.kernel_ = kernel.EssayKernel().fit(landmarks, common)
        self.encoder_kernel_ = None
        if "encoded" in features:
            self.encoder_kernel_ = kernel.EncoderKernel().fit(landmarks)
        rare = kernel.RareWordingKernel().fit(landmarks, others)
        n_essays, n_landmarks = len(has_words), len(landmarks["form"])
        matrices = np.empty((1 + ("encoded" in features), n_essays, n_landmarks))
        nearest = np.empty(n_essays)
        for rows in gen_batches(n_essays, n_landmarks):
            batch = take_rows(features, rows)
            similarities = self.kernel_.transform(batch)
            matrices[0, rows] = similarities + rare.transform(batch)
            if self.encoder_kernel_:
                matrices[1, rows] = self.encoder_kernel_.transform(batch)
            if rows.start == 0:
                np.fill_diagonal(similarities, 0)
            nearest[rows] = similarities.max(axis=1)
        least = np.quantile(nearest[has_words | ~has_words.any()], _UNUSUAL_SHARE)
        self.min_similarity_ = float(_SIMILARITY_MARGIN * least)
        return matrices, rare

    def _select_columns(
        self, landmarks: Features, targets: Scores, folds: list[Mask]
    ) -> list[Indices]:
        """Choose the columns of ``_tree_columns`` that each fold's trees may use."""
        space = LSASpace().fit(unit_rows(landmarks["meaning"]))
        self.axes_ = np.array(space.components_[:_TREE_DIMENSIONS].T, float)
        n = len(landmarks["form"])
        residuals = length_residuals(targets[:n], landmarks["form"])
        chosen = select_ngrams(landmarks["wording"], residuals, [~f[:n] for f in folds])
        self.selected_ = np.unique(np.concatenate(chosen))
        n_columns = self._tree_columns(take_rows(landmarks, slice(1))).shape[1]
        always = np.arange(len(self.selected_), n_columns)
        return [np.append(always, self.selected_.searchsorted(own)) for own in chosen]

    def _tree_columns(self, features: Features) -> Columns:
        columns = [
            features["wording"][:, self.selected_].toarray(),
            features["form"],
            kernel.measures_of(features),
            unit_rows(features["meaning"]) @ self.axes_,
        ]
        return np.hstack(columns, dtype=np.float32)


def fit_shares(
    votes: Scores, targets: Scores, weights: Scores, n_ridges: int
) -> Scores:
    """Weigh the votes, which are each ridge's and ensemble's held-out predictions.

    The shares have a column for each trait. None is negative.
    """
    if len(votes) == 1:
        return np.ones((1, targets.shape[1]))
    penalty = np.sqrt(_BLEND_PENALTY) * np.eye(len(votes))
    prior = np.array([_KERNEL_SHARE, *np.ones(len(votes) - 1)])
    # Each vote that uses an encoder starts out equal to the others together.
    prior[1:n_ridges] = _KERNEL_SHARE + len(votes) - n_ridges
    shares = []
    for trait, y in enumerate(targets.T):
        roots = np.sqrt(weights) * ~np.isnan(y)
        design = np.vstack([(votes[..., trait] * roots).T, penalty])
        wanted = np.append(np.nan_to_num(y) * roots, penalty @ prior / prior.sum())
        shares.append(nnls(design, wanted)[0])
    return np.transpose(shares)
