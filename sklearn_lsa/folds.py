"""Check the inputs of a cross-validation and cut them into folds."""

from collections.abc import Iterator
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.util import hash_array, hash_pandas_object
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.base import is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import StratifiedGroupKFold, check_cv
from sklearn.pipeline import Pipeline

from sklearn_lsa.arrays import Hashes, Mask
from sklearn_lsa.parameters import check_count
from sklearn_lsa.rating_scale.traits import prompt_key
from sklearn_lsa.text.copies import near_copies
from sklearn_lsa.text.documents import check_documents, rows_of
from sklearn_lsa.text.ngram_index import NgramIndex, with_text
from sklearn_lsa.text.ngrams import hash_ngrams, hash_strings
from sklearn_lsa.text.sequences import TokenizedTexts, WordSequences
from sklearn_lsa.text.tally import read_words

Rows = NDArray[np.intp]
Split = tuple[Rows, Rows]

# A column of fewer distinct characters a row holds labels, not essays.
_MIN_TEXT_LENGTH = 20
# Rows of fewer numbers than this may honestly coincide.
_MIN_NONZEROS = 10
# So may texts of fewer distinct trigrams.
_MIN_TRIGRAMS = 7


class Folds:
    """Cut essays into folds that depend on their content, not on the order of rows.

    ``estimator`` may name the columns of ``X`` that hold the texts and the prompts.
    ``tie_breakers`` are further columns, to order the rows that are equal in ``X``.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        estimator: Any = None,
        prompts: Any = None,
        tie_breakers: Any = (),
    ) -> None:
        self.X, self.n_rows = X, count_rows(X)
        self.y = np.ravel(y) if np.shape(y)[1:] == (1,) else y
        self.texts = texts_of(_text_column(X, setting(estimator, "text_column")))
        prompts = setting(estimator, "prompt_column") if prompts is None else prompts
        if np.isscalar(prompts):
            if prompts not in getattr(X, "columns", ()):
                raise ValueError(f"X has no column {prompts!r} to take prompts from.")
            prompts = X[prompts]
        self.prompts, self.prompt_names = self._number(prompts, "prompts")
        self.groups, group_names = self._number(groups, "groups")
        if groups is not None and len(group_names) < 2:
            raise ValueError("groups must hold at least two groups, or be left out.")
        labels = np.array(group_names)
        self.group_labels = None if groups is None else labels[self.groups]
        self._stratify = estimator is not None and is_classifier(estimator)
        self._tie_breakers = tie_breakers

    @cached_property
    def words(self) -> WordSequences | None:
        """The words of the texts, if there are texts."""
        return None if self.texts is None else read_words(self.texts)

    @cached_property
    def order(self) -> Rows:
        """The rows in the order of their hashes: shuffled, but always alike."""
        columns = [*self._tie_breakers, self.groups, self.prompts, self.y]
        tables = (pd.DataFrame(np.asarray(c)) for c in columns if c is not None)
        ties: Any = [hash_pandas_object(t, index=False) for t in tables if not t.empty]
        return np.lexsort([*ties, self._hashes[0]])

    @cached_property
    def clusters(self) -> Rows:
        """A number for each row, which it shares with its group and its copies."""
        order = self.order
        hashes, sizes = self._hashes
        pairs = [_equal_pairs(hashes[order], sizes[order] >= _MIN_NONZEROS)]
        if self.words is not None:
            pairs.append(_copied_pairs(self.words.take(order)))
        if self.group_labels is not None:
            pairs.append(_equal_pairs(self.groups[order], np.ones(self.n_rows, bool)))
        edges = np.hstack(pairs)
        graph = sparse.coo_array((np.ones(edges.shape[1]), edges), (self.n_rows,) * 2)
        return connected_components(graph, directed=False)[1][np.argsort(order)]

    def split(self, cv: Any) -> list[Split]:
        """List the training and test rows of each fold; a splitter decides alone."""
        if cv is None or isinstance(cv, Integral | float):
            n_folds = 5 if cv is None else check_count(cv, "cv", minimum=2)
            order, folds = self.order, self._assign(n_folds)[self.order]
            return [(order[folds != k], order[folds == k]) for k in range(n_folds)]
        rows = np.arange(self.n_rows)
        given = check_cv(cv).split(self.X, self.y, self.group_labels)
        splits = [(rows[train], rows[test]) for train, test in given]
        if not splits:
            raise ValueError("cv gave no folds. A generator of folds serves only once.")
        for fold, (train, test) in enumerate(splits):
            if (shared := np.intersect1d(train, test)).size:
                raise ValueError(
                    f"Fold {fold} of cv has row {shared[0]} in both its training and "
                    "its test rows, which would flatter the scores."
                )
        return splits

    def partition(self, cv: Any) -> list[Split]:
        """List folds that test each essay exactly once."""
        splits = self.split(cv)
        tested = np.concatenate([test for _, test in splits])
        times = np.bincount(tested, minlength=self.n_rows)
        if (wrong := np.flatnonzero(times != 1)).size:
            raise ValueError(
                f"cv must test each essay exactly once, but tests row {wrong[0]} "
                f"{times[wrong[0]]} times. Pass a number of folds, or a KFold."
            )
        return splits

    def _assign(self, n_folds: int) -> Rows:
        """Give each row a fold, spreading each prompt and class over all folds."""
        if n_folds > (n_clusters := self.clusters.max() + 1):
            kind = "essays" if self.group_labels is None else "groups"
            raise ValueError(
                f"cv={n_folds} needs at least {n_folds} {kind}, but there are "
                f"{n_clusters}, counting copies of an essay as one. Lower cv."
            )
        strata = self.prompts
        if self._stratify and np.ndim(self.y) == 1:
            classes = np.unique(self.y, return_inverse=True)[1]
            strata = strata * (classes.max() + 1) + classes
        # Strata that are too small to spread are treated as one.
        strata = np.where(np.bincount(strata)[strata] < n_folds, -1, strata)
        if (strata < 0).sum() < n_folds:
            strata[strata < 0] = strata.max()
        folds = np.empty(self.n_rows, np.intp)
        splits = StratifiedGroupKFold(n_folds).split(strata, strata, self.clusters)
        for fold, (_, test) in enumerate(splits):
            folds[test] = fold
        return folds

    @cached_property
    def _hashes(self) -> tuple[Hashes, Any]:
        """A hash of each row of ``X``, and how many numbers other than 0 it holds."""
        texts = self.texts
        if texts is None:
            try:
                matrix = sparse.csr_array(_as_matrix(self.X), dtype=np.float64)
            except (TypeError, ValueError):
                texts = list(map(repr, np.asarray(self.X, dtype=object).tolist()))
        if texts is not None:
            encoded = [text.encode(errors="surrogatepass") for text in texts]
            return hash_strings(encoded), np.zeros(self.n_rows)
        cells = hash_array(hash_array(matrix.data) + matrix.indices.astype(np.uint64))
        sums = np.append(np.uint64(0), np.cumsum(cells))[matrix.indptr]
        return np.diff(sums), np.diff(matrix.indptr)

    def _number(self, column: Any, name: str) -> tuple[Rows, list[Any]]:
        """Return the number of each row's label, and the sorted labels."""
        if column is None:
            return np.zeros(self.n_rows, np.intp), []
        numbers, names = number_labels(column, name, self.n_rows)
        if (numbers < 0).any():
            raise ValueError(
                f"Row {numbers.argmin()} of {name} is missing. Give it a label of its "
                "own, or drop the row."
            )
        return numbers, names


def _equal_pairs(keys: NDArray[Any], eligible: Mask) -> Rows:
    """Pair each eligible position with the next that has its key, as two rows."""
    chain = np.flatnonzero(eligible)[np.argsort(keys[eligible], kind="stable")]
    return np.array([chain[:-1], chain[1:]])[:, keys[chain[:-1]] == keys[chain[1:]]]


def _copied_pairs(words: WordSequences) -> Rows:
    """Pair the texts that have the same words, or are near copies of each other."""
    texts = words.owners()
    ((hashes, whole),) = hash_ngrams(hash_strings(words.words)[words.ids], texts, [3])
    index = NgramIndex.from_keys(
        with_text(hashes, texts)[whole], len(words.offsets) - 1
    )
    equal = _equal_pairs(
        index.postings.T.astype(np.uint64) @ index.hashes,
        index.sizes() >= _MIN_TRIGRAMS,
    )
    # A text that many hand in would otherwise pass for the task's own wording.
    index.postings.data[np.isin(index.postings.indices, equal[1])] = 0
    index.postings.eliminate_zeros()
    index.counts = np.diff(index.postings.indptr)
    near = near_copies(index, min_shared=_MIN_TRIGRAMS)
    return np.hstack([equal, near.minimum(near.T).nonzero()])


def number_labels(column: Any, name: str, n_rows: int) -> tuple[Rows, list[Any]]:
    """Return the number of each row's label, -1 if it is missing, and the labels.

    Labels that read alike, such as 3, "3" and "3 ", are one.
    """
    labels = pd.Series(rows_of(column, name), dtype=object)
    if len(labels) != n_rows:
        raise ValueError(
            f"There are {n_rows} essays but {len(labels)} labels in {name}."
        )
    numbers, names = pd.factorize(labels, sort=True)
    merged = pd.factorize(np.array(list(map(prompt_key, names)), object))[0]
    kept = names[np.unique(merged, return_index=True)[1]].tolist()
    stripped = [label.strip() if isinstance(label, str) else label for label in kept]
    return np.append(merged, -1)[numbers], stripped


def check_rows(X: Any) -> Any:
    """Return ``X`` in a form that can be cut, with bad texts named by their row."""
    if sparse.issparse(X):
        return X.tocsr()
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if not hasattr(X, "shape"):
        X = np.asarray(X) if hasattr(X, "__array__") else rows_of(X)
    # Inside a fold, an error would give the row's place in that fold.
    texts_of(X)
    return X


def texts_of(X: Any) -> list[str] | None:
    """Return the checked texts of ``X``, or None if it is not a column of texts."""
    if sparse.issparse(X) or getattr(X, "shape", ())[1:] not in [(), (1,)]:
        return None
    rows = rows_of(X)
    return check_documents(rows) if any(isinstance(row, str) for row in rows) else None


def count_rows(X: Any) -> int:
    """Count the rows of a list, table or sparse array."""
    return X.shape[0] if hasattr(X, "shape") else len(X)


def take(X: Any, rows: Rows) -> Any:
    """Select rows by position."""
    if X is None:
        return None
    if isinstance(X, TokenizedTexts):
        return TokenizedTexts((X[row] for row in rows), X.words.take(rows))
    if isinstance(X, list):
        return [X[row] for row in rows]
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def nested_models(model: Any) -> Iterator[Any]:
    """Yield a model, then its last step or the model that it searches over, and on."""
    # Cloning does not copy a frozen model, so it must not be changed.
    while model is not None and not isinstance(model, FrozenEstimator):
        yield model
        is_pipeline = isinstance(model, Pipeline)
        model = model[-1] if is_pipeline else getattr(model, "estimator", None)


def setting(estimator: Any, name: str) -> Any:
    """Return a parameter of the model that predicts, also in a pipeline or search."""
    values = (getattr(model, name, None) for model in nested_models(estimator))
    return next((value for value in values if value is not None), None)


def _as_matrix(X: Any) -> Any:
    return X if sparse.issparse(X) else np.asarray(X, float).reshape(len(X), -1)


def _text_column(X: Any, name: Any) -> Any:
    """Pick a table's named column, or else the one with the most distinct text."""
    if not isinstance(X, pd.DataFrame):
        return X
    if name in X.columns:
        return X[name]
    columns = [c for _, c in X.items() if all(isinstance(cell, str) for cell in c)]
    sizes = [sum(map(len, set(column))) for column in columns]
    is_text = max(sizes, default=0) > _MIN_TEXT_LENGTH * len(X)
    return columns[np.argmax(sizes)] if is_text else X
