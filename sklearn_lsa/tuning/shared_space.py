"""Fit a space once on a fold, and truncate it for each candidate of a grid search."""

import copy
import warnings
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, Self

import joblib
import numpy as np
from sklearn import get_config
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import check_is_fitted

from sklearn_lsa.embedding.nested import find_spaces
from sklearn_lsa.folds import Folds, Split, take, texts_of
from sklearn_lsa.space.decomposition import LSASpace
from sklearn_lsa.space.vectorizer import LSAVectorizer
from sklearn_lsa.text.counter import WordCounter
from sklearn_lsa.text.sequences import TokenizedTexts


def up_to_space(model: Any) -> Any:
    """Return a pipeline's steps up to the one with the space; any other model whole."""
    # A subclass may run its steps differently.
    if type(model) is Pipeline:
        for n_steps, (_, step) in enumerate(model.steps, 1):
            if any(find_spaces(step)):
                return Pipeline(
                    model.steps[:n_steps], transform_input=model.transform_input
                )
    return model


def size_params(model: Any, k: int) -> dict[str, Any]:
    """Return the parameters that give a model's space at most ``k`` dimensions."""
    for space, prefix, frozen_param in find_spaces(model):
        if frozen_param is None:
            return {f"{prefix}n_components": k}
        check_is_fitted(space)
        return {frozen_param: _truncate(model.get_params()[frozen_param], k)}
    return {}


def split_words_once(folds: Folds, models: list[Any]) -> Any:
    """Return ``X``, with its words if every model begins by the default word count."""
    for model in models:
        while isinstance(model, Pipeline | FrozenEstimator):
            model = model[0] if isinstance(model, Pipeline) else model.estimator
        if not isinstance(model, WordCounter | LSAVectorizer) or model.tokenizer:
            return folds.X
    texts = texts_of(folds.X)
    if texts is None or folds.words is None:
        return folds.X
    return TokenizedTexts(texts, folds.words)


class FoldSpace(NamedTuple):
    """The size of a fold's space, and the space itself if candidates can share it."""

    size: int
    #: The fitted steps up to the space, and the fingerprint of their training rows.
    head: Any = None
    train: Hashable = None
    #: The vectors of the training rows and of the test rows, by their fingerprints.
    vectors: Any = None


class FoldSpaces(tuple[FoldSpace, ...]):
    """The spaces of all folds, which clones share."""

    def __sklearn_clone__(self) -> Self:
        return self


def fit_largest_space(
    model: Any, k: int, X: Any, y: Any, split: Split, params: dict[str, Any]
) -> FoldSpace:
    """Fit a space of up to ``k`` dimensions on a fold; 0 if there is none."""
    if not any(find_spaces(model)):
        return FoldSpace(0)
    X_train, X_test = (take(X, rows) for rows in split)
    y_train = take(y, split[0])
    head = up_to_space(clone(model).set_params(**size_params(model, k)))
    # If this fails, so will each candidate's own fit, where error_score applies.
    with suppress(Exception), warnings.catch_warnings():
        # The search says this once for all folds.
        warnings.filterwarnings("ignore", "n_components=.* the data have only")
        if not _can_share(head, params):
            fitted = _fitted_spaces(head.fit(X_train, y_train))
            return FoldSpace(min([k, *(space.n_components_ for space in fitted)]))
        train = _fingerprint(X_train)
        vectors = {train: head.fit_transform(X_train, y_train)}
        vectors[_fingerprint(X_test)] = head.transform(X_test)
        return FoldSpace(_last_step(head).n_components_, head, train, vectors)
    return FoldSpace(k)


def sharing(model: Any) -> Any:
    """Let a plain pipeline take ``fold_spaces``."""
    is_plain = type(model) is Pipeline
    return SharedSpacePipeline(**model.get_params(deep=False)) if is_plain else model


def without_sharing(model: Any) -> Any:
    """Undo ``sharing``, keeping the fitted steps."""
    is_shared = isinstance(model, SharedSpacePipeline)
    return Pipeline(**model.get_params(deep=False)) if is_shared else model


class SharedSpacePipeline(Pipeline):
    """A pipeline that truncates a fold's space, if it has that, in place of fitting it.

    Once fitted it holds the same steps as a plain pipeline, so any scorer can use it.
    """

    steps: list[tuple[str, Any]]
    _fold_spaces: tuple[FoldSpace, ...] = ()
    _shared: FoldSpace | None = None

    def set_params(self, fold_spaces: Any = (), **params: Any) -> Self:
        """Set parameters, and the spaces that were fitted with them."""
        self._fold_spaces = fold_spaces
        return super().set_params(**params)

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Truncate the shared space, and fit the steps after it."""
        rows = _fingerprint(X)
        self._shared = next((s for s in self._fold_spaces if s.train == rows), None)
        if self._shared is None:
            return super().fit(X, y, **params)
        wanted = _last_step(self[len(self._shared.head) - 1])
        head = _truncate(self._shared.head, wanted.n_components)
        space = _last_step(head)
        space.power = _svd_of(space).power = wanted.power
        _svd_of(space)._check_parameters()
        self.steps = [*head.steps, *self.steps[len(head) :]]
        if len(self) > len(head):
            tail, vectors = self._shortcut(X)
            tail.fit(vectors, y, **params)
        return self

    def predict(self, X: Any, **params: Any) -> Any:
        """Predict, from the stored vectors if ``X`` is the fold's test rows."""
        model, X = self._shortcut(X)
        return model.predict(X, **params)

    def score(
        self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any
    ) -> Any:
        """Score, from the stored vectors if ``X`` is the fold's test rows."""
        model, X = self._shortcut(X)
        return model.score(X, y, sample_weight, **params)

    def _shortcut(self, X: Any) -> tuple[Pipeline, Any]:
        """Return the steps after the space and their input, if that is stored."""
        if (
            not self._shared
            or (vectors := self._shared.vectors.get(_fingerprint(X))) is None
        ):
            return Pipeline(self.steps), X
        head = self._shared.head
        svd = _svd_of(_last_step(self[len(head) - 1]))
        stretch = svd.singular_values_ ** (svd.power - _last_step(head).power)
        columns = vectors.iloc if hasattr(vectors, "iloc") else np.asarray(vectors)
        return Pipeline(self.steps[len(head) :]), columns[
            :, : svd.n_components_
        ] * stretch


def _can_share(head: Any, params: dict[str, Any]) -> bool:
    """Tell if steps end in the space, and take none of the ``params`` of ``fit``."""
    if type(head) is not Pipeline or params.keys() & set(head.transform_input or ()):
        return False
    if get_config()["enable_metadata_routing"]:
        takes_params = bool(get_routing_for_object(head).consumes("fit", params))
    else:
        takes_params = any(name.split("__")[0] in head.named_steps for name in params)
    # Words of length 1 are scaled anew at each size, so their vectors cannot be cut.
    space = _last_step(head)
    is_scaled = getattr(space, "window", None) or getattr(space, "unit_words", False)
    return isinstance(space, LSASpace | LSAVectorizer) and not (
        takes_params or is_scaled
    )


def _last_step(model: Any) -> Any:
    if isinstance(model, FrozenEstimator):
        return _last_step(model.estimator)
    return _last_step(model[-1]) if isinstance(model, Pipeline) else model


def _svd_of(space: LSASpace | LSAVectorizer) -> LSASpace:
    return space.space_ if isinstance(space, LSAVectorizer) else space


def _truncate(fitted: Any, k: int) -> Any:
    """Copy fitted steps that end in a space, keeping at most ``k`` dimensions."""
    if not isinstance(_last_step(fitted), LSASpace | LSAVectorizer):
        raise ValueError(
            "The frozen estimator has parts that were fitted to the size of its "
            "space. Freeze only the steps up to the space."
        )
    if isinstance(fitted, FrozenEstimator):
        return FrozenEstimator(_truncate(fitted.estimator, k))
    if isinstance(fitted, Pipeline):
        *earlier, (name, last) = fitted.steps
        smaller = copy.copy(fitted)
        smaller.steps = [*earlier, (name, _truncate(last, k))]
        return smaller
    return fitted.truncate(min(k, fitted.n_components_))


def _fitted_spaces(part: Any) -> Iterator[LSASpace]:
    """Yield the fitted spaces that an estimator keeps in its attributes."""
    if isinstance(part, LSASpace):
        if hasattr(part, "n_components_"):
            yield part
    elif isinstance(part, list | tuple):
        for item in part:
            yield from _fitted_spaces(item)
    elif hasattr(part, "get_params") and not isinstance(part, type):
        yield from _fitted_spaces(list(vars(part).values()))


def _fingerprint(X: Any) -> Hashable:
    # Strings cache their hashes and compare by identity first, so this is quick.
    texts = X if isinstance(X, list) and isinstance(X[0], str) else texts_of(X)
    return joblib.hash(X) if texts is None else tuple(texts)
