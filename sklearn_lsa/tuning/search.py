"""Search the number of dimensions with one SVD for each fold."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import clone, get_config
from sklearn.base import is_regressor
from sklearn.model_selection import GridSearchCV
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_consistent_length
from tqdm import tqdm

from sklearn_lsa import EssayGrader, folds
from sklearn_lsa.embedding.nested import refuse_lost_training, with_default_space
from sklearn_lsa.parameters import check_count
from sklearn_lsa.rating_scale import check_scores, declared_levels
from sklearn_lsa.tuning.candidates import group_points, list_candidates, tidy_results
from sklearn_lsa.tuning.shared_space import (
    fit_largest_space,
    sharing,
    split_words_once,
    without_sharing,
)


class DimensionSearchCV(GridSearchCV):
    """Choose the number of dimensions by cross-validation, with one SVD a fold.

    The first ``k`` dimensions of a large space are the space of ``k`` dimensions. So
    this is a ``GridSearchCV`` that fits a pipeline's space once for each fold, at the
    largest size, and truncates it. It also resizes a frozen space.

    Parameters
    ----------
    estimator : estimator
        A pipeline or other estimator that holds one ``LSASpace`` or
        ``LSAVectorizer``, frozen or not. ``vectorizer=None`` is replaced by an
        ``LSAVectorizer``.
    dimensions : sequence of int
        The sizes to try. Those that some fold's space does not reach are replaced,
        with a warning, by the largest size that all folds reach.
    param_grid : dict or list of dict, default=None
        Other parameters to search, as in ``GridSearchCV``. Those of the steps after
        the space, and the space's ``power``, need no SVD of their own.
    scoring : str, callable, list or dict, default=None
        As in ``GridSearchCV``; None is the estimator's ``score``. For essays, use
        ``sklearn_lsa.metrics.qwk_scorer``.
    cv : int, splitter or iterable of splits, default=5
        A number means shuffled folds that keep groups, and copies of an essay,
        together, and do not depend on the order of the rows.
    n_jobs : int, default=None
        How many fits to run at once, through joblib.
    refit : bool, str or callable, default=True
        Fit the best candidate on all rows. With several scorers, the name of the one
        that decides. A callable takes ``cv_results_`` and returns ``best_index_``.
    verbose : bool, default=False
        Show a progress bar while each fold's space is fitted.
    pre_dispatch : int or str, default="2*n_jobs"
        How many fits are handed to joblib at a time.
    error_score : "raise" or float, default="raise"
        The score of a candidate whose fit fails.
    return_train_score : bool, default=False
        Also score each candidate on its training rows.

    Attributes
    ----------
    cv_results_ : dict of ndarray
        As in ``GridSearchCV``. The times leave out the shared SVD.
    best_estimator_ : estimator
        The best candidate, fitted on all rows.
    best_params_ : dict
        Its parameters.
    best_n_components_ : int or None
        Its number of dimensions, or None if its space is "passthrough". Of sizes
        that tie, the smallest wins.
    best_score_ : float
        Its mean score over the folds, unless ``refit`` is a callable.
    best_index_ : int
        Its place in ``cv_results_``.
    dimension_param_ : str
        The name that the number of dimensions has in the results.
    scorer_ : callable or dict
        The scorer, or each of several by its name.
    multimetric_ : bool
        Whether there are several scorers.
    n_splits_ : int
        The number of folds.
    refit_time_ : float
        Seconds spent on fitting ``best_estimator_``.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_lsa import DimensionSearchCV, KNNEssayScorer, LSAVectorizer
    >>> from sklearn_lsa.datasets import load_heart
    >>> heart = load_heart()
    >>> model = make_pipeline(LSAVectorizer(), KNNEssayScorer())
    >>> search = DimensionSearchCV(model, [1, 20]).fit(heart.essays, heart.scores)
    >>> search.best_params_
    {'lsavectorizer__n_components': 20}
    """

    # An integer cv needs the groups, but is no splitter that could request them.
    __metadata_request__fit = {"groups": True}  # noqa: RUF012

    def __init__(
        self,
        estimator: Any,
        dimensions: Iterable[int],
        param_grid: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
        scoring: Any = None,
        cv: Any = 5,
        n_jobs: int | None = None,
        *,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        verbose: bool = False,
        pre_dispatch: int | str = "2*n_jobs",
        error_score: float | str = "raise",
        return_train_score: bool = False,
    ) -> None:
        super().__init__(
            estimator,
            param_grid,
            scoring=scoring,
            cv=cv,
            n_jobs=n_jobs,
            refit=refit,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.dimensions = dimensions

    def fit(
        self, X: Any, y: Any = None, groups: ArrayLike | None = None, **params: Any
    ) -> Self:
        """Try every candidate on every fold, then fit the best on all rows.

        Parameters
        ----------
        X : iterable of str, or {array-like, sparse array} of shape (n_essays, n_words)
            What the estimator takes.
        y : array-like of shape (n_essays,), default=None
            The scores.
        groups : array-like of shape (n_essays,), default=None
            Essays of one group, such as one student's, stay in one fold.
        **params : dict
            For the estimator's ``fit`` and the scorer, as in ``GridSearchCV``.

        Returns
        -------
        self : object
            The fitted search.
        """
        sizes = _check_dimensions(self.dimensions)
        refuse_lost_training(self.estimator)
        groups_of_points, size_name = group_points(self.estimator, self.param_grid)
        X = folds.check_rows(X)
        y = _check_target(self.estimator, y, X)
        splitter = folds.Folds(X, y, groups, self.estimator)
        splits = splitter.split(self.cv)
        if get_config()["enable_metadata_routing"] and groups is not None:
            routing = get_routing_for_object(self.estimator)
            params |= {"groups": groups} if routing.consumes("fit", ["groups"]) else {}
        X = split_words_once(splitter, [group.model for group in groups_of_points])

        jobs = [
            delayed(fit_largest_space)(group.model, sizes[-1], X, y, split, params)
            for group in groups_of_points
            for split in splits
        ]
        parallel = Parallel(self.n_jobs, pre_dispatch=self.pre_dispatch)
        spaces = parallel(tqdm(jobs, "Searching", disable=not self.verbose))
        candidates = list_candidates(groups_of_points, spaces, sizes)

        # The rest is GridSearchCV's own work, on a copy that holds the full grid.
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        search: Any = copy.copy(self)
        search.estimator = sharing(with_default_space(clone(self.estimator)))
        search.param_grid = [candidate.grid for candidate in candidates]
        search.cv, search.verbose = splits, 0
        tidy = partial(tidy_results, candidates, size_name)
        if callable(refit := self.refit):
            search.refit = lambda results: refit(tidy(results))
        GridSearchCV.fit(search, X, y, **params)
        self.__dict__.update({k: v for k, v in vars(search).items() if k.endswith("_")})

        self.cv_results_: dict[str, Any] = tidy(search.cv_results_)
        self.dimension_param_ = size_name
        if np.isnan(getattr(self, "best_score_", 0)):
            raise ValueError(
                "Every candidate scored NaN on some fold, as happens when a test fold "
                "has one essay or one score. Use fewer folds."
            )
        if hasattr(self, "best_index_"):
            self.best_params_ = self.cv_results_["params"][self.best_index_]
            self.best_n_components_ = candidates[self.best_index_].size or None
        if self.refit:
            self.best_estimator_: Any = without_sharing(search.best_estimator_)
        return self

    def get_metadata_routing(self) -> Any:
        """Route metadata as ``GridSearchCV`` does, and take ``groups``.

        Returns
        -------
        routing : MetadataRouter
            Where the metadata go.
        """
        return super().get_metadata_routing().add_self_request(self)

    def __sklearn_clone__(self) -> Self:
        refuse_lost_training(self.estimator)
        return super().__sklearn_clone__()

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags, tags.target_tags = inner.input_tags, inner.target_tags
        return tags


def _check_dimensions(dimensions: Any) -> list[int]:
    """Return the distinct sizes to try, in ascending order."""
    if isinstance(dimensions, str) or not isinstance(dimensions, Iterable):
        raise TypeError(
            f"dimensions must be a list such as [50, 100, 300], got {dimensions!r}."
        )
    sizes = sorted({check_count(k, "Each of dimensions") for k in dimensions})
    if not sizes:
        raise ValueError("dimensions is empty. List sizes, such as [50, 100, 300].")
    return sizes


def _check_target(estimator: Any, y: Any, X: Any) -> Any:
    """Name a bad score by its row in the whole, which an error in a fold would not."""
    levels = folds.setting(estimator, "levels")
    has_levels = levels is not None or declared_levels(y) is not None
    if is_regressor(estimator) and np.ndim(y) < 2 and not has_levels:
        # The grader, unlike other regressors, takes NaN for "not rated".
        takes_nan = any(
            isinstance(m, EssayGrader) for m in folds.nested_models(estimator)
        )
        return check_scores(y, n_essays=folds.count_rows(X), allow_missing=takes_nan)
    check_consistent_length(X, y)
    if y is None or hasattr(y, "shape"):
        return y
    # In a list of names, NumPy would turn NaN into text.
    return np.asarray(y, dtype=object if has_levels else None)
