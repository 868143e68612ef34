"""From texts to vectors in one estimator."""

import copy
from collections.abc import Collection, Iterable
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted

from sklearn_lsa.archive import Arrays, FilePath, Header
from sklearn_lsa.parameters import check_count
from sklearn_lsa.space import storage
from sklearn_lsa.space.contexts import context_weights
from sklearn_lsa.space.dask import steps as partitioned
from sklearn_lsa.space.decomposition import copy_estimator
from sklearn_lsa.space.lookup import LookupMixin
from sklearn_lsa.space.solvers.lanczos import Floats
from sklearn_lsa.space.solvers.svd import Algorithm
from sklearn_lsa.space.update import add_passages
from sklearn_lsa.space.weighting import Weighting
from sklearn_lsa.space.word2vec import read_table, read_word2vec, write_word2vec
from sklearn_lsa.text.documents import TextInputMixin
from sklearn_lsa.text.tally import Tokenizer

_CACHED = "_word_index", "_word_scales"


class LSAVectorizer(
    LookupMixin,
    TextInputMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
    BaseEstimator,
):
    """Turn texts into vectors: count, weight by log-entropy, and reduce.

    This joins ``WordCounter``, ``LogEntropyTransformer`` and ``LSASpace``, whose
    pages describe the parameters in full.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        The number of dimensions; "auto" is 300, or the rank if that is lower.
    min_df : int or "auto", default="auto"
        Keep the words found in at least this many texts.
    max_features : int, default=None
        Keep at most this many words.
    tokenizer : callable, default=None
        Takes a text and returns its words.
    stop_words : collection of str or "english", default=None
        Words to leave out.
    language : str, default=None
        A language such as "english", whose stop words and stems are applied.
    weighting : {"dumais", "landauer", "gensim"}, default="dumais"
        The formula for a word's global weight.
    norm : {"l1", "l2"} or None, default=None
        Scale each text's weighted counts to length 1.
    window : int, default=None
        Learn from the words within this distance of each word, and not from whole
        passages. With 5, this is best for word meanings. It implies ``unit_words``,
        and gives the stop words of ``language`` vectors too.
    unit_words : bool, default=False
        Scale each word's vector to length 1 before it is weighted. Frequent words have
        long vectors, and otherwise decide the similarity of short texts.
    algorithm : {"auto", "exact", "lanczos", "randomized"}, default="auto"
        The SVD solver.
    power : float, default=1.0
        The power of the singular values in the output.
    random_state : int, RandomState instance or None, default=0
        Seeds the solver.

    Attributes
    ----------
    counter_ : WordCounter
        The fitted vocabulary.
    weighting_ : LogEntropyTransformer
        The fitted weights.
    space_ : LSASpace
        The fitted space.

    Examples
    --------
    >>> from sklearn_lsa import LSAVectorizer
    >>> from sklearn_lsa.datasets import load_heart
    >>> vectorizer = LSAVectorizer(20).fit(load_heart().passages)
    >>> vectorizer.transform(["The heart pumps blood."]).shape
    (1, 20)
    >>> cosines = vectorizer.similarity("oxygen", ["valve", "lungs"])
    >>> cosines.loc["oxygen"].idxmax()
    'lungs'
    """

    # Pickles of 0.2.0 lack these.
    language: str | None = None
    window: int | None = None
    unit_words = False

    def __init__(
        self,
        n_components: int | Literal["auto"] = "auto",
        *,
        min_df: int | Literal["auto"] = "auto",
        max_features: int | None = None,
        tokenizer: Tokenizer | None = None,
        stop_words: Collection[str] | None = None,
        language: str | None = None,
        weighting: Weighting = "dumais",
        norm: Literal["l1", "l2"] | None = None,
        window: int | None = None,
        unit_words: bool = False,
        algorithm: Algorithm = "auto",
        power: float = 1.0,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_components = n_components
        self.min_df = min_df
        self.max_features = max_features
        self.tokenizer = tokenizer
        self.stop_words = stop_words
        self.language = language
        self.weighting = weighting
        self.norm = norm
        self.window = window
        self.unit_words = unit_words
        self.algorithm = algorithm
        self.power = power
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Learn the vocabulary, the weights and the space.

        Parameters
        ----------
        X : iterable of str, or Dask bag or series of str
            Passages of about a paragraph each.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted vectorizer.
        """
        self._fit(X)
        self.space_._warn_of_low_rank()
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> Floats:
        """Fit and transform, reading the texts once.

        Parameters
        ----------
        X : iterable of str, or Dask bag or series of str
            Passages of about a paragraph each.
        y : None
            Ignored.

        Returns
        -------
        vectors : ndarray of shape (n_texts, n_dimensions)
            A lazy Dask array for Dask input.
        """
        weighted = self._fit(X)
        self.space_._warn_of_low_rank()
        return self.transform(X) if weighted is None else self._project(weighted)

    def partial_fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Add passages and their new words, without the earlier passages.

        The number of dimensions stays, and the axes stay aligned with the old ones, so
        earlier vectors remain comparable. On an unfitted vectorizer this is ``fit``.

        Parameters
        ----------
        X : iterable of str
            The new passages. A new word must meet ``min_df`` among these alone.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The updated vectorizer. After an error it is unchanged.
        """
        if not hasattr(self, "space_"):
            return self.fit(X)
        self._check_word_statistics("partial_fit")
        if self._word_options["window"]:
            raise ValueError("A space with window cannot be updated. Fit it anew.")
        found = self.counter_._read_words(X)
        if len(found.offsets) > 1:
            self._set_steps(add_passages(self._steps(), found))
        return self

    def transform(self, X: Iterable[str]) -> Floats:
        """Place texts in the space. A text with no known word gets zeros.

        Parameters
        ----------
        X : iterable of str, or Dask bag or series of str
            The texts.

        Returns
        -------
        vectors : ndarray of shape (n_texts, n_dimensions)
            A lazy Dask array for Dask input.
        """
        check_is_fitted(self)
        if partitioned.is_partitioned(X):
            # A copy, because this may be fitted anew before the array is computed.
            return partitioned.transform(
                copy.copy(self)._vectors, X, self.n_components_
            )
        return self._vectors(X)

    def truncate(self, k: int) -> Self:
        """Copy the first ``k`` dimensions, without a new SVD.

        Parameters
        ----------
        k : int
            From 1 to ``n_components_``.

        Returns
        -------
        vectorizer : LSAVectorizer
            A fitted vectorizer of ``k`` dimensions.
        """
        check_is_fitted(self)
        smaller = copy_estimator(self)
        smaller._set_steps((self.counter_, self.weighting_, self.space_.truncate(k)))
        smaller.n_components = smaller.n_components_
        return smaller

    def save(self, path: FilePath) -> None:
        """Write the fitted space to a file of plain arrays and JSON, with no pickle.

        Parameters
        ----------
        path : str or path
            The file to write. One that exists is replaced only on success.
        """
        storage.SPACE_FILE.write(path, *self._pack())

    @classmethod
    def load(cls, path: FilePath, tokenizer: Tokenizer | None = None) -> Self:
        """Read a space that ``save`` wrote. No code in the file is ever run.

        Parameters
        ----------
        path : str or path
            The file to read.
        tokenizer : callable, default=None
            The custom tokenizer that the space was fitted with, if it had one.

        Returns
        -------
        vectorizer : LSAVectorizer
            The fitted vectorizer.

        Raises
        ------
        ValueError
            If the file is damaged, is of another kind, or needs a later release.
        """
        header, arrays = storage.SPACE_FILE.read(path)
        storage.check_tokenizer(header, tokenizer, path)
        with storage.SPACE_FILE.reporting_damage(path):
            return cls._unpack(header, arrays, tokenizer)

    def save_word2vec(self, path: FilePath) -> None:
        """Export the word vectors in word2vec text format, for gensim and others.

        Each vector includes its word's global weight, so a text's direction is the
        sum of ``ln(1 + count)`` times the vectors of its words.

        Parameters
        ----------
        path : str or path
            The file to write. It is compressed if it ends in ``.gz`` or ``.bz2``.
        """
        check_is_fitted(self)
        columns, vectors = self._word_vectors()
        write_word2vec(self.counter_.words_[columns], vectors, path)

    @classmethod
    def load_word2vec(
        cls,
        path: FilePath,
        *,
        max_features: int | None = None,
        tokenizer: Tokenizer | None = None,
    ) -> Self:
        """Make a space from a word2vec file, text or binary, or a GloVe file.

        A text's vector is the sum of ``ln(1 + count)`` times its words' vectors.

        Parameters
        ----------
        path : str or path
            The file to read, which may end in ``.gz`` or ``.bz2``.
        max_features : int, default=None
            Read only this many words, from the start of the file.
        tokenizer : callable, default=None
            Takes a text and returns words as the file spells them.

        Returns
        -------
        vectorizer : LSAVectorizer
            A fitted vectorizer.
        """
        if max_features is not None:
            check_count(max_features, "max_features")
        words, vectors = read_word2vec(path, max_features)
        return cls._from_steps(storage.imported_steps(words, vectors, tokenizer))

    @classmethod
    def from_word_vectors(
        cls, table: Any, *, tokenizer: Tokenizer | None = None
    ) -> Self:
        """Make a space from words and their vectors, as ``load_word2vec`` does.

        Parameters
        ----------
        table : DataFrame or dict
            A row for each word, which is its index, its first column or its key.
        tokenizer : callable, default=None
            Takes a text and returns words as the table spells them.

        Returns
        -------
        vectorizer : LSAVectorizer
            A fitted vectorizer.
        """
        return cls._from_steps(storage.imported_steps(*read_table(table), tokenizer))

    @property
    def n_components_(self) -> int:
        """The number of dimensions kept."""
        return self.space_.n_components_

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        for cached in _CACHED:
            state.pop(cached, None)
        return state

    def _pack(self) -> tuple[Header, Arrays]:
        """Describe the fitted space as a JSON header and named arrays."""
        check_is_fitted(self)
        header, arrays = storage.pack(self._steps())
        return header | {"word_options": dict(self._word_options)}, arrays

    @classmethod
    def _unpack(
        cls, header: Header, arrays: Arrays, tokenizer: Tokenizer | None = None
    ) -> Self:
        """Rebuild the space that ``_pack`` described."""
        space = cls._from_steps(storage.unpack(header, arrays, tokenizer))
        space._word_options = dict(header.get("word_options", cls._word_options))
        return space.set_params(**space._word_options)

    @classmethod
    def _from_steps(cls, steps: storage.Steps) -> Self:
        joined = cls(**storage.parameters_of(steps))
        joined._set_steps(steps)
        return joined

    def _steps(self) -> storage.Steps:
        return self.counter_, self.weighting_, self.space_

    def _set_steps(self, steps: storage.Steps) -> None:
        self.counter_, self.weighting_, self.space_ = steps
        for cached in _CACHED:
            self.__dict__.pop(cached, None)

    def _fit(self, X: Iterable[str]) -> sparse.csr_array | None:
        """Fit the steps and return the weighted counts, if they are in memory."""
        counter, weighting, space = storage.new_steps(self.__dict__)
        weighted = None
        if (window := self.window) is not None:
            window = check_count(window, "window")
        if partitioned.is_partitioned(X):
            if window:
                raise ValueError("window needs all texts in memory. Pass X.compute().")
            partitioned.fit(counter, weighting, space, X)
        else:
            found, counts = counter._fit_words(X, keeps_stop_words=bool(window))
            weighted = weighting.fit_transform(counts)
            space._fit(context_weights(found, counter, window) if window else weighted)
        self._set_steps((counter, weighting, space))
        self._word_options = {"window": window, "unit_words": bool(self.unit_words)}
        return weighted

    def _vectors(self, texts: Iterable[str]) -> Floats:
        counts = self.counter_.transform(texts)
        counts.data = counts.data.astype(np.float64)
        return self._project(self.weighting_._weigh(counts))

    def _project(self, weighted: sparse.csr_array) -> Floats:
        if (scales := self._word_scales) is not None:
            weighted.data *= scales[weighted.indices]
        vectors = self.space_._project(weighted)
        # Cosines ignore length, so rounding error would pass for a meaning.
        vectors[~self.space_._exceeds_noise(vectors, row_norms(weighted))] = 0
        return vectors
