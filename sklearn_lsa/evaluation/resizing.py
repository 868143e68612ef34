"""Find the space inside an estimator, and resize it without a new SVD."""

import copy
import warnings
from collections.abc import Callable, Iterator
from numbers import Number
from typing import Any

import joblib
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from sklearn_lsa.space.decomposition import LSASpace
from sklearn_lsa.space.vectorizer import LSAVectorizer
from sklearn_lsa.space.vectorizer_rule import refuse_unfrozen


def find_space(estimator: Any) -> str:
    """Return the parameter prefix of the one space, such as ``"lsaspace__"``."""
    prefixes = [prefix for prefix, _, _ in _spaces(estimator)]
    if len(prefixes) != 1:
        found = ", ".join(prefix.removesuffix("__") for prefix in prefixes) or "none"
        raise ValueError(
            "estimator must hold exactly one LSASpace or LSAVectorizer, as a step or "
            f"as its vectorizer; found {found}. For other models, use GridSearchCV."
        )
    return prefixes[0]


def with_default_space(estimator: Any) -> Any:
    """Spell out each ``vectorizer=None``, unless there is a space already.

    It means ``LSAVectorizer()``, or what its holder's ``_default_vectorizer`` makes.
    """
    if any(_spaces(estimator)):
        return estimator
    params = estimator.get_params()
    for name, value in params.items():
        owner, _, last = name.rpartition("__")
        holder = params[owner] if owner else estimator
        if last == "vectorizer" and value is None:
            holder.set_params(
                vectorizer=getattr(holder, "_default_vectorizer", LSAVectorizer)()
            )
    return estimator


def refuse_lost_training(estimator: Any) -> None:
    """Refuse a new model built on a trained space, which cloning would wipe.

    A model that was fitted as a whole is meant to be fitted again.
    """
    unfrozen = [space for _, space, frozen in _spaces(estimator) if not frozen]
    if not unfrozen:
        return
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        for space in unfrozen:
            refuse_unfrozen(space)


def resize(
    estimator: Any, prefix: str, k: int, shared: "SharedSpace | None" = None
) -> Any:
    """Give the space at ``prefix`` of a cloned estimator ``k`` dimensions.

    With ``shared``, it takes them from there. A frozen original is never changed.
    """

    def visit(part: Any, prefix: str, frozen: bool) -> Any:
        if isinstance(part, FrozenEstimator):
            return FrozenEstimator(visit(part.estimator, prefix, True))
        if not prefix:
            if shared is not None:
                return shared.stand_in(part, k, frozen=frozen)
            return part.truncate(k) if frozen else part.set_params(n_components=k)
        name, _, rest = prefix.partition("__")
        if frozen:
            if not isinstance(part, Pipeline) or name != part.steps[-1][0]:
                raise ValueError(
                    f"The frozen {type(part).__name__} has parts that were fitted to "
                    "the size of its space. Freeze only the steps up to the space."
                )
            part = copy.copy(part)
            part.steps = list(part.steps)
        params = part.get_params()
        # A stand-in must stay in this process: not cached on disk, nor sent away.
        local = {"memory", "n_jobs"} & set(params) if shared is not None else ()
        return part.set_params(
            **{name: visit(params[name], rest, frozen)}, **dict.fromkeys(local)
        )

    return visit(estimator, prefix, False)


class SharedSpace:
    """Spaces fitted once, at the largest size, for stand-ins of any size to cut.

    A stand-in is a subclass of the space that it replaces, so whatever holds it can
    clone it and fit it on texts of its own choice. The SVD is reused only when those
    texts are the same.
    """

    def __init__(self, largest: int) -> None:
        self.largest = largest
        #: The fewest dimensions that any of the spaces turned out to have.
        self.n_components = largest
        self._memory = _Memory()
        self._classes: dict[type, type] = {}

    def stand_in(self, space: Any, k: int, *, frozen: bool) -> Any:
        """Return a ``k``-dimensional replacement for ``space``, fitted if frozen."""
        kind = type(space)
        if kind not in self._classes:
            self._classes[kind] = _stand_in_class(kind, self)
        stand_in = copy.copy(space)
        stand_in.__class__ = self._classes[kind]
        stand_in.n_components = k
        if frozen:
            check_is_fitted(space)
            self.n_components = min(self.n_components, space.n_components_)
            self.cut(space, stand_in)
        return stand_in

    def fit(self, kind: type, stand_in: Any, X: Any, y: Any) -> None:
        """Fit ``stand_in`` by cutting the largest space for ``X``."""
        params = stand_in.get_params()
        if isinstance(params["n_components"], int):
            params["n_components"] = max(params["n_components"], self.largest)
        # The power only stretches the result, so it needs no SVD of its own.
        settings = tuple(
            (name, value)
            for name, value in params.items()
            if name != "power" and isinstance(value, str | Number | None)
        )

        def fit_largest() -> Any:
            space = kind(**params).set_output(transform="default")
            with warnings.catch_warnings():
                # The search says this once for all folds.
                warnings.filterwarnings("ignore", "n_components=.* the data have only")
                vectors = space.fit_transform(X, y)
            self._memory.recall((id(space), space.power), X, lambda: vectors)
            self.n_components = min(self.n_components, space.n_components_)
            return space

        self.cut(self._memory.recall(settings, X, fit_largest), stand_in)

    def cut(self, space: Any, stand_in: Any) -> None:
        """Give ``stand_in`` the fitted state of the first dimensions of ``space``."""
        k = stand_in.n_components
        k = min(k, space.n_components_) if isinstance(k, int) else space.n_components_
        state = vars(_truncated(space, k, stand_in.power)).copy()
        state.pop("_sklearn_output_config", None)
        vars(stand_in).update(state, _largest_space=space)

    def transform(self, stand_in: Any, X: Any) -> Any:
        """Place ``X`` in the largest space, once, and keep the first dimensions."""
        space, power = stand_in._largest_space, stand_in.power

        def transform_largest() -> Any:
            whole = _truncated(space, min(self.largest, space.n_components_), power)
            vars(whole).pop("_sklearn_output_config", None)
            return whole.set_output(transform="default").transform(X)

        vectors = self._memory.recall((id(space), power), X, transform_largest)
        return vectors[:, : stand_in.n_components_].copy()

    def release(self) -> None:
        """Free the spaces now; the classes that refer to them live on for a while."""
        self._memory = _Memory()


def _stand_in_class(kind: Any, shared: SharedSpace) -> type:
    class StandIn(kind):
        def fit(self, X: Any, y: Any = None) -> Any:
            shared.fit(kind, self, _reusable(X), y)
            return self

        def fit_transform(self, X: Any, y: Any = None) -> Any:
            X = _reusable(X)
            return shared.transform(self.fit(X, y), X)

        def transform(self, X: Any) -> Any:
            if self.n_components_ > shared.largest:
                return super().transform(X)
            return shared.transform(self, _reusable(X))

    # Output columns are named after the class.
    StandIn.__name__ = kind.__name__
    return StandIn


def _reusable(X: Any) -> Any:
    return list(X) if isinstance(X, Iterator) else X


def _truncated(space: Any, k: int, power: float) -> Any:
    smaller = space.truncate(k)
    inner = smaller.space_ if isinstance(smaller, LSAVectorizer) else smaller
    smaller.power = inner.power = power
    inner._check_parameters()
    return smaller


def _spaces(
    part: Any, prefix: str = "", frozen: bool = False
) -> Iterator[tuple[str, Any, bool]]:
    """Yield each space in ``part``, after its prefix, and whether it is frozen."""
    if isinstance(part, FrozenEstimator):
        yield from _spaces(part.estimator, prefix, True)
    elif isinstance(part, LSASpace | LSAVectorizer):
        yield prefix, part, frozen
    elif hasattr(part, "get_params") and not isinstance(part, type):
        for name, child in part.get_params().items():
            if "__" not in name:
                yield from _spaces(child, f"{prefix}{name}__", frozen)


class _Memory:
    """Results by a key and the content of the data that they came from."""

    def __init__(self) -> None:
        self._results: dict[tuple[Any, str], Any] = {}
        self._recent: list[tuple[Any, str]] = []

    def recall(self, key: Any, X: Any, compute: Callable[[], Any]) -> Any:
        full_key = key, self._digest(X)
        if full_key not in self._results:
            self._results[full_key] = compute()
        return self._results[full_key]

    def _digest(self, X: Any) -> str:
        # A pipeline passes the same two objects again and again.
        for seen, digest in self._recent:
            if seen is X:
                return digest
        digest = joblib.hash(X)
        self._recent = [(X, digest), *self._recent[:1]]
        return digest
