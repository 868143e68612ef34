"""Look up words and passages in a fitted space."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Number
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted

from sklearn_lsa.cosines import largest, nonzero_rows, row_batches, unit_rows
from sklearn_lsa.parameters import check_count
from sklearn_lsa.space.decomposition import LSASpace
from sklearn_lsa.space.solvers.lanczos import Floats
from sklearn_lsa.space.unknown import describe_unknown, quote, report_unknown
from sklearn_lsa.space.weighting import LogEntropyTransformer
from sklearn_lsa.text.counter import WordCounter
from sklearn_lsa.text.documents import index_of, one_or_many

Query = str | Iterable[str] | ArrayLike

# The default min_df for neighbours is log2(n_passages / this).
_PASSAGES_PER_MIN_DF = 25
# It is lowered if it would leave fewer words than this.
_MIN_CANDIDATES = 100


class _WordIndex(NamedTuple):
    """The words to search, from the highest document frequency down, if it is known."""

    words: NDArray[np.object_]
    units: NDArray[np.float32]
    rows: dict[str, int]
    frequencies: Floats


class _Queries(NamedTuple):
    """Texts or vectors, as unit vectors."""

    units: Floats
    texts: list[str] | None
    is_single: bool

    @property
    def labels(self) -> Sequence[Any]:
        return range(len(self.units)) if self.texts is None else self.texts


class LookupMixin:
    """The methods of ``LSAVectorizer`` that compare words and passages."""

    counter_: WordCounter
    weighting_: LogEntropyTransformer
    space_: LSASpace
    transform: Callable[..., Floats]
    #: The values that ``window`` and ``unit_words`` had in the fit.
    _word_options: Mapping[str, Any] = {"window": None, "unit_words": False}

    def similarity(
        self, a: Query, b: Query | None = None, *, paired: bool = False
    ) -> Any:
        """Measure the cosine between words, passages or vectors.

        A text without a known word gets NaN, and a warning that names it.

        Parameters
        ----------
        a : str, iterable of str or array-like
            Words, passages, or vectors such as ``transform`` gives.
        b : str, iterable of str or array-like, default=None
            What to compare them with; by default, each other.
        paired : bool, default=False
            Compare each text of ``a`` only with the text at its place in ``b``.

        Returns
        -------
        cosines : float, DataFrame or Series
            A float for two single items and a Series for pairs. Otherwise a row for
            each text of ``a`` and a column for each of ``b``.
        """
        first = self._queries(a, "a")
        second = first if b is None else self._queries(b, "b")
        if paired and (b is None or len(first.units) != len(second.units)):
            raise ValueError(
                f"paired=True needs one text in b for each of the {len(first.units)} "
                f"in a, but b has {0 if b is None else len(second.units)}."
            )
        known = nonzero_rows(first.units), nonzero_rows(second.units)
        labels = [*first.labels, *second.labels]
        report_unknown(np.hstack(known), labels, "Such a text's similarities are NaN.")
        left, right = first.units, second.units
        left[~known[0]] = right[~known[1]] = np.nan

        cosines = np.einsum("ij,ij->i", left, right) if paired else left @ right.T
        np.clip(cosines, -1, 1, out=cosines)
        if b is not None and first.is_single and second.is_single:
            return float(cosines.item())
        if paired:
            index = None if first.is_single else index_of(a)
            return pd.Series(cosines, index=index, name="cosine")
        axes = pd.Index(first.labels), pd.Index(second.labels)
        return pd.DataFrame(cosines, *axes, copy=False)

    def nearest_words(
        self, text: Query, n: int = 10, *, min_df: int | Literal["auto"] = "auto"
    ) -> pd.DataFrame:
        """Find the words closest to a word, passage or vector, other than its own.

        Parameters
        ----------
        text : str, iterable of str or array-like
            One text or vector, or many, which is quicker than one at a time.
        n : int, default=10
            The number of words for each text.
        min_df : int or "auto", default="auto"
            List only words found in at least this many training passages, because
            rarer ones have unreliable vectors. "auto" is 1 below 100 passages and 1
            more at each doubling, or 1 if the space holds no word frequencies.

        Returns
        -------
        words : DataFrame
            ``word`` and ``cosine``, best first; for many texts, after ``text`` (a
            vector's position) and ``rank``.

        Raises
        ------
        ValueError
            If the space knows no word at all. Other unknown words get a warning.
        """
        queries, n = self._queries(text, "text"), check_count(n, "n")
        index, n_candidates = self._word_index, self._n_candidates(min_df)
        known = nonzero_rows(queries.units)
        if len(known) and not known.any():
            raise ValueError(
                f"{describe_unknown(queries.labels)} Check the spelling. It may "
                "also be a stop word, or too rare in the texts of the space."
            )
        report_unknown(known, queries.labels, "Such a text gets no rows.")
        own_queries, own_words = self._own_words(queries.texts or [], known)

        best, scores = [], []
        for batch in row_batches(len(known), n_candidates):
            units = queries.units[batch].astype(np.float32)
            cosines = units @ index.units[:n_candidates].T
            # A text's own words would fill its first places.
            own = (own_queries >= batch.start) & (own_queries < batch.stop)
            own &= own_words < n_candidates
            cosines[own_queries[own] - batch.start, own_words[own]] = -np.inf
            best.append(largest(cosines, n))
            scores.append(np.take_along_axis(cosines, best[-1], axis=1))
        cosines = np.concatenate(scores, dtype=np.float64)
        rows, ranks = np.nonzero((cosines > -np.inf) & known[:, np.newaxis])
        table: dict[str, Any] = {}
        if not queries.is_single:
            table = {"text": np.array(queries.labels, object)[rows], "rank": ranks + 1}
        table["word"] = index.words[np.concatenate(best)[rows, ranks]]
        table["cosine"] = cosines[rows, ranks].clip(-1, 1)
        return pd.DataFrame(table, copy=False)

    def top_words(self, n: int = 10) -> pd.DataFrame:
        """List the words that weigh most, with either sign, on each dimension.

        Parameters
        ----------
        n : int, default=10
            The number of words for each dimension.

        Returns
        -------
        words : DataFrame
            ``dimension``, ``rank``, ``word`` and ``loading``.
        """
        check_is_fitted(self)
        space = self.space_
        loadings = space.column_vectors_.T
        best = largest(np.abs(loadings, order="C"), check_count(n, "n"))
        dimensions, ranks = np.indices(best.shape).reshape(2, -1)
        return pd.DataFrame(
            {
                "dimension": dimensions,
                "rank": ranks + 1,
                "word": self.counter_.words_[space.columns_[best.ravel()]],
                "loading": loadings[dimensions, best.ravel()],
            }
        )

    def _check_word_statistics(self, purpose: str) -> None:
        if self.weighting_._word_sums is None:
            raise ValueError(
                f"{purpose} needs the word frequencies of the training passages, which "
                "imported word vectors and spaces made by sklearn-lsa 0.1.0 (format "
                "version 1) lack. Fit the space again on its passages."
            )

    def _queries(self, query: Any, name: str) -> _Queries:
        if not _holds_numbers(query):
            texts = one_or_many(query, name)
            units = unit_rows(np.asarray(self.transform(texts), np.float64))
            return _Queries(units, texts, isinstance(query, str))
        check_is_fitted(self)
        vectors, k = np.asarray(query, np.float64), self.space_.n_components_
        if vectors.ndim > 2 or vectors.shape[-1] != k:
            raise ValueError(
                f"{name} must be texts, or vectors of this space's {k} dimensions, "
                f"but holds numbers of shape {vectors.shape}."
            )
        units = unit_rows(check_array(np.atleast_2d(vectors), input_name=name))
        if not nonzero_rows(units).all():
            raise ValueError(
                f"{name} has a vector of zeros, which has no direction. That is what "
                "transform gives for a text without a known word."
            )
        return _Queries(units, None, vectors.ndim == 1)

    def _n_candidates(self, min_df: Any) -> int:
        """Count the words of the index that are frequent enough to be listed."""
        frequencies = self._word_index.frequencies
        if min_df == "auto":
            n_passages = max(self.weighting_._n_passages, 1)
            min_df = int(math.log2(n_passages / _PASSAGES_PER_MIN_DF))
            min_df = min(min_df, frequencies[:_MIN_CANDIDATES][-1])
        elif check_count(min_df, "min_df") > 1:
            self._check_word_statistics("min_df")
        if n_words := np.count_nonzero(frequencies >= min_df):
            return int(n_words)
        raise ValueError(f"No word is in {min_df} or more passages. Lower min_df.")

    def _unknown_words(self, texts: list[str]) -> list[str]:
        """List the words of texts that the space lacks, other than stop words."""
        words = set(self.counter_._read_words(texts).words)
        unknown = words.difference(self.counter_._stop_words())
        return sorted(word for word in unknown if word not in self.counter_.vocabulary_)

    def _own_words(self, texts: list[str], known: NDArray[np.bool_]) -> tuple[Any, Any]:
        """Pair texts with their words' rows in the index, and warn of unknown words."""
        found, rows = self.counter_._read_words(texts), self._word_index.rows
        text_of = found.owners()
        row_of = np.array([rows.get(word, len(rows)) for word in found.words], np.intp)
        is_missing = (row_of[found.ids] == len(rows)) & known[text_of]
        lacking = [texts[row] for row in sorted(set(text_of[is_missing].tolist()))]
        if unknown := lacking and self._unknown_words(lacking):
            warnings.warn(
                f"The space does not know {quote(unknown)}. The neighbours are "
                "those of the other words.",
                stacklevel=3,
            )
        return text_of, row_of[found.ids]

    def _word_vectors(self) -> tuple[NDArray[np.intp], Floats]:
        """Return the columns of the words with a vector, and their weighted vectors."""
        space = self.space_
        weights = self.weighting_.global_weights_[space.columns_]
        if self._word_scales is not None:
            weights = weights * self._word_scales[space.columns_]
        vectors = space.column_vectors_ * space._scaling()
        vectors *= weights[:, np.newaxis]
        kept = space._exceeds_noise(vectors, weights)
        return space.columns_[kept], vectors if kept.all() else vectors[kept]

    @cached_property
    def _word_scales(self) -> Floats | None:
        """What brings each word's vector to length 1, if that is wanted."""
        if not any(self._word_options.values()):
            return None
        space, scales = self.space_, np.zeros(len(self.counter_.words_))
        vectors = space.column_vectors_ * space._scaling()
        kept = space._exceeds_noise(vectors, np.ones(len(vectors)))
        scales[space.columns_[kept]] = 1 / row_norms(vectors)[kept]
        return scales

    @cached_property
    def _word_index(self) -> _WordIndex:
        columns, vectors = self._word_vectors()
        sums = self.weighting_._word_sums
        frequencies = np.ones(len(columns)) if sums is None else sums[-1, columns]
        order = np.argsort(-frequencies, kind="stable")
        words = self.counter_.words_[columns[order]]
        units = unit_rows(vectors).astype(np.float32, copy=False)[order]
        rows = {word: row for row, word in enumerate(words.tolist())}
        return _WordIndex(words, units, rows, frequencies[order])


def _holds_numbers(query: Any) -> bool:
    """Tell one or more vectors from one or more texts."""
    if isinstance(query, str):
        return False
    if isinstance(query, list | tuple):
        return bool(query) and (
            isinstance(query[0], Number) or _holds_numbers(query[0])
        )
    is_array = hasattr(query, "__array__") and np.ndim(query) > 0 and np.size(query) > 0
    return is_array and np.asarray(query).dtype.kind in "fiu"
