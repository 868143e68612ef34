"""Landauer, Laham and Foltz's quality and quantity, and a learned standard essay."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from sklearn_lsa.arrays import Mask, Scores
from sklearn_lsa.parameters import (
    check_choice,
    check_count,
    check_sample_weight,
    refuse_texts,
)
from sklearn_lsa.rating_scale import RatingScale, check_scores, declared_levels
from sklearn_lsa.rating_scale.calibration import calibrate, choose_knots, split_at_knots
from sklearn_lsa.rating_scale.inference import falls_with_length
from sklearn_lsa.rating_scale.outliers import fit_without_outliers
from sklearn_lsa.scoring.lengths import essay_lengths, have_equal_norms
from sklearn_lsa.scoring.neighbours import ScoredEssays
from sklearn_lsa.scoring.standard import StandardEssay
from sklearn_lsa.text.documents import index_of

if TYPE_CHECKING:
    import pandas as pd

# A regression with two slopes and an intercept fits fewer essays exactly.
_MIN_CALIBRATION_ESSAYS = 4
_MIN_STANDARD_ESSAYS = 10
# Enough for the regressions. Leaving out every essay in turn would take quadratic time.
_MAX_CALIBRATION_ESSAYS = 2000
# A training essay's vector is longer than a new one's, because it helped to build the
# space. It also lowered the log-entropy weights of its own words, which cancels this
# share of that excess when the space has as many dimensions as there are essays.
_SELF_WEIGHT_DISCOUNT = 1 / 3


class KNNEssayScorer(RegressorMixin, BaseEstimator):
    """Score essay vectors by their nearest scored essays, length and a standard essay.

    *Quality* is the cosine-weighted mean score of the nearest scored essays.
    *Quantity* is the vector's length. *Standard* is its likeness to a standard essay:
    the score that a ridge regression predicts from its direction and length. A last
    regression joins the three, each measured without the essay's own score. Its slopes
    are never negative, unless marks fall with length. A zero vector, such as an empty
    essay's, gets the worst score, or an error if the scale's direction is unknown.

    Parameters
    ----------
    n_neighbors : int, default=10
        How many scored essays decide the quality. Ties share the last place.
    length : {"weighted", "plain"} or None, default="weighted"
        The measure of quantity. "weighted" is ``sqrt(|C x|)``, where ``C`` is the
        mean of ``x xᵀ`` over the training essays, so weak dimensions count little.
        "plain" is the paper's ``|x|``: use it only with a space trained on other
        text, because unseen essays are shorter in a space than those that built it.
        None, or training rows that all have one length, leaves quantity out.
    rescale : bool, default=True
        Give predictions the raters' spread, which regression alone shrinks. From 300
        essays on, also let each measure's line bend, as a word more is worth less to
        a long essay than to a short one. False is a plain regression.
    score_range : (float, float), default=None
        The lowest and highest prediction; by default, those of the training scores.
    standard : bool, default=True
        False leaves out the standard essay, as do fewer than ten different essays.
    levels : sequence, default=None
        The scale from worst to best, as numbers or names. An ordered Categorical
        ``y`` does the same. By default it is inferred, and higher is better.

    Attributes
    ----------
    scale_ : RatingScale
        The raters' scale. ``scale_.round`` rounds predictions to it.
    knots_ : list of ndarray
        Where each measure's line bends; at most three places each.
    coef_ : ndarray of shape (n_measures + n_knots,)
        The slope of each segment of quality, quantity and standard. They
        are for scores on which higher is better: see ``RatingScale.orient``.
    intercept_ : float
        The regression's intercept.
    score_range_ : (float, float)
        The range that predictions are clipped to.
    length_ : {"weighted", "plain"} or None
        The measure of quantity in use.
    n_features_in_ : int
        The number of dimensions.
    feature_names_in_ : ndarray of shape (n_dimensions,)
        Their names, when ``X`` was a DataFrame.

    Examples
    --------
    >>> from sklearn_lsa import KNNEssayScorer
    >>> scorer = KNNEssayScorer(n_neighbors=1).fit([[1, 0], [0, 2]], [1, 5])
    >>> scorer.predict([[0.1, 2], [0, 0]])
    array([5., 1.])
    """

    def __init__(
        self,
        n_neighbors: int = 10,
        length: Literal["weighted", "plain"] | None = "weighted",
        rescale: bool = True,
        score_range: tuple[float, float] | None = None,
        *,
        standard: bool = True,
        levels: Sequence[Any] | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.length = length
        self.rescale = rescale
        self.score_range = score_range
        self.standard = standard
        self.levels = levels

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Store the scored essays and calibrate on them.

        Parameters
        ----------
        X : {array-like, sparse array} of shape (n_essays, n_dimensions)
            Essay vectors.
        y : array-like of shape (n_essays,)
            Their scores. Any that are far from what their essays earn, such as zeros
            for late work, are left out with a warning. Up to 2,000 essays are checked.
        sample_weight : array-like of shape (n_essays,), default=None
            Small whole numbers that include 1 count as repeats of an essay. Other
            weights scale its vote as a neighbour, and its part in the regression.

        Returns
        -------
        self : object
            The fitted scorer.
        """
        check_count(self.n_neighbors, "n_neighbors")
        check_choice(self.length, "length", ["weighted", "plain", None])
        check_choice(self.rescale, "rescale", [True, False])
        check_choice(self.standard, "standard", [True, False])
        vectors = self._check_vectors(X, reset=True)
        weights = check_sample_weight(sample_weight, vectors.shape[0])
        levels = declared_levels(y) if self.levels is None else self.levels
        marks = y
        if levels is not None:
            self.scale_ = RatingScale.infer(
                y, levels=levels, score_range=self.score_range
            )
            marks = self.scale_.to_numbers(y)
        marks = check_scores(marks, n_essays=len(weights))
        # Called for scikit-learn's warning about a column of scores.
        column_or_1d(marks.reshape(np.asarray(y).shape), warn=True)
        # An essay of no weight is as good as absent, so it cannot shape the scale.
        marks[weights == 0] = np.nan
        lengths = essay_lengths(vectors, weights)

        def fit_excluding(left_out: Mask) -> Scores:
            kept = np.where(left_out[:, 0], np.nan, marks)
            if levels is None:
                self.scale_ = RatingScale.infer(
                    kept, score_range=self.score_range, lengths=lengths
                )
            return self._fit(vectors, self.scale_.orient(kept), weights, lengths)[
                :, np.newaxis
            ]

        is_named = levels is not None and self.scale_.names is not None
        prompts = [] if is_named else [np.arange(len(marks))]
        fit_without_outliers(
            fit_excluding, marks[:, np.newaxis], row_norms(vectors), prompts, ["y"]
        )
        return self

    def predict(self, X: ArrayLike) -> Any:
        """Score essays.

        Parameters
        ----------
        X : {array-like, sparse array} of shape (n_essays, n_dimensions)
            Essay vectors.

        Returns
        -------
        scores : ndarray or Categorical of shape (n_essays,)
            Continuous scores within ``score_range_``. With named levels, the nearest
            names, as an ordered ``pandas.Categorical``.
        """
        numbers = self._predict_numbers(X)
        return numbers if self.scale_.names is None else self.scale_.to_marks(numbers)

    def score(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Measure R², with named levels counted by their positions.

        Parameters
        ----------
        X : {array-like, sparse array} of shape (n_essays, n_dimensions)
            Essay vectors.
        y : array-like of shape (n_essays,)
            Their scores.
        sample_weight : array-like of shape (n_essays,), default=None
            How much each essay counts.

        Returns
        -------
        score : float
            1 is perfect, and 0 is no better than the mean.
        """
        predicted = self._predict_numbers(X)
        true = self.scale_.to_numbers(y)
        return float(r2_score(true, predicted, sample_weight=sample_weight))

    def nearest_essays(self, X: ArrayLike) -> tuple[Scores, NDArray[np.intp]]:
        """Find the scored essays that are most like each essay.

        Parameters
        ----------
        X : {array-like, sparse array} of shape (n_essays, n_dimensions)
            Essay vectors.

        Returns
        -------
        cosines : ndarray of shape (n_essays, n_neighbors)
            Best first. A neighbour at 0 or below has no part in the score.
        rows : ndarray of shape (n_essays, n_neighbors)
            Positions in the training data.
        """
        vectors = self._check_vectors(X)
        cosines, nearest = self._essays.nearest(vectors, self.n_neighbors)
        return cosines, self._rows[nearest]

    def score_components(self, X: ArrayLike) -> "pd.DataFrame":
        """Show the measures that a score is made from.

        Parameters
        ----------
        X : {array-like, sparse array} of shape (n_essays, n_dimensions)
            Essay vectors.

        Returns
        -------
        components : DataFrame
            The columns ``quality``, ``quantity`` and, if it is in use, ``standard``.
            Quality is the worst score for an essay that resembles no scored essay.
        """
        import pandas as pd

        quality, quantity, *standard = self._measures(self._check_vectors(X)).T
        columns = {"quality": self.scale_.orient(quality), "quantity": quantity}
        if standard:
            columns["standard"] = self.scale_.orient(standard[0])
        return pd.DataFrame(columns, index=index_of(X))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickles of earlier releases lack some of these.
        added: dict[str, Any] = {"levels": None, "standard": False, "_standard": None}
        if "_essays" in state:
            added["scale_"] = RatingScale(*state["score_range_"])
            added["_rows"] = np.arange(len(state["_essays"].scores))
        super().__setstate__(added | state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        # Cosine neighbours do poorly on the linear data of scikit-learn's checks.
        tags.regressor_tags.poor_score = not self.standard
        return tags

    def _check_vectors(self, X: ArrayLike, *, reset: bool = False) -> Any:
        if not reset:
            check_is_fitted(self)
        refuse_texts(X, "Use make_pipeline(LSAVectorizer(), KNNEssayScorer()).")
        vectors = validate_data(
            self, X, accept_sparse="csr", dtype=np.float64, reset=reset
        )
        if sparse.issparse(vectors):
            vectors = sparse.csr_array(vectors, copy=True)
            vectors.sum_duplicates()
        return vectors

    def _fit(
        self, X: Any, targets: Scores, weights: Scores, lengths: Scores | None
    ) -> Scores:
        """Learn the oriented ``targets`` that are not NaN; predict all as if unseen."""
        self.score_range_ = self.scale_.range
        rows = np.flatnonzero(~np.isnan(targets))
        if not (weights % 1).any():
            rows, weights = (
                rows.repeat(weights[rows].astype(int)),
                np.ones(len(weights)),
            )
        self._rows, vectors, scores = rows, X[rows], targets[rows]
        self._essays = ScoredEssays(vectors, scores, weights[rows])
        norms = self._essays.lengths
        if not norms.any():
            raise ValueError(
                "Every row of X is zero: no training essay has a known word."
            )
        self.length_ = None if have_equal_norms(norms) else self.length
        is_falling = lengths is not None and falls_with_length(scores, lengths[rows])
        self._length_sign = -1 if is_falling else 1

        # Measure the scored essays as if each were unseen, and calibrate on that.
        chosen = _calibration_rows(norms, scores)
        vectors, scores, weights = (
            vectors[chosen],
            scores[chosen],
            weights[rows][chosen],
        )
        quality, n_copies, copies = self._essays.held_out_quality(
            chosen, self.n_neighbors
        )
        discount = _SELF_WEIGHT_DISCOUNT * min(1, vectors.shape[1] / len(rows))
        quantity = self._quantity(vectors, self_weight=n_copies * (1 - discount))
        measures, self._standard = [self._or_worst(quality), quantity], None
        if self.standard and len(set(copies)) >= _MIN_STANDARD_ESSAYS:
            self._standard = StandardEssay(uses_length=self.length_ is not None)
            divisors = self._divisors(vectors, quantity)
            measures.append(
                self._standard.fit_predict(vectors, divisors, scores, weights, copies)
            )
        self._calibrate(
            np.transpose(measures), scores, weights, np.isfinite(quality).sum()
        )

        held_out = targets.copy()
        held_out[rows[chosen]] = self._combine(np.transpose(measures))
        if (unused := np.isnan(targets)).any():
            held_out[unused] = self._combine(self._measures(X[unused]))
        return self.scale_.orient(held_out)

    def _predict_numbers(self, X: ArrayLike) -> Scores:
        vectors = self._check_vectors(X)
        scores = self._combine(self._measures(vectors))
        empty = np.flatnonzero(row_norms(vectors) == 0)
        self.scale_.require_direction(empty)
        scores[empty] = self.scale_.low
        return self.scale_.orient(scores)

    def _combine(self, features: Scores) -> Scores:
        scores = split_at_knots(features, self.knots_) @ self.coef_ + self.intercept_
        return scores.clip(*self.score_range_)

    def _calibrate(
        self, features: Scores, scores: Scores, weights: Scores, n_with_neighbors: int
    ) -> None:
        straight = [np.empty(0)] * features.shape[1]
        self.knots_ = list(map(choose_knots, features.T)) if self.rescale else straight
        signs = np.repeat(
            [1, self._length_sign, 1][: len(straight)],
            [len(k) + 1 for k in self.knots_],
        )
        segments = split_at_knots(features, self.knots_) * signs
        slopes, self.intercept_ = calibrate(
            segments, scores, weights, rescale=self.rescale
        )
        self.coef_ = slopes * signs
        if n_with_neighbors < _MIN_CALIBRATION_ESSAYS or not self.coef_.any():
            # With no usable regression, predict the neighbours' mean score.
            self.knots_, self.coef_, self.intercept_ = (
                straight,
                np.eye(len(straight))[0],
                0.0,
            )

    def _measures(self, vectors: Any) -> Scores:
        """Return the columns of quality, quantity and, if it is in use, standard."""
        quality = self._or_worst(self._essays.quality(vectors, self.n_neighbors))
        measures = [quality, quantity := self._quantity(vectors)]
        if self._standard:
            measures.append(
                self._standard.predict(vectors, self._divisors(vectors, quantity))
            )
        return np.transpose(measures)

    def _or_worst(self, quality: Scores) -> Scores:
        return np.where(np.isnan(quality), self.score_range_[0], quality)

    def _divisors(self, vectors: Any, quantity: Scores) -> Scores:
        return quantity if self.length_ else row_norms(vectors)

    def _quantity(self, vectors: Any, self_weight: Any = None) -> Scores:
        if self.length_ is None:
            return np.zeros(vectors.shape[0])
        if self.length_ == "plain":
            return row_norms(vectors)
        return self._essays.weighted_lengths(vectors, self_weight)


def _calibration_rows(lengths: Scores, scores: Scores) -> NDArray[np.intp]:
    """Choose non-empty essays evenly across scores and lengths, in any row order."""
    rows = np.lexsort((lengths, scores))
    rows = rows[lengths[rows] > 0]
    n = min(len(rows), _MAX_CALIBRATION_ESSAYS)
    return np.sort(rows[(2 * np.arange(n) + 1) * len(rows) // (2 * n)])
