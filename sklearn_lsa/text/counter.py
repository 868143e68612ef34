"""Count the words of texts."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.utils.validation import check_is_fitted

from sklearn_lsa.parameters import check_choice, check_count
from sklearn_lsa.sparse_output import SparseOutputMixin
from sklearn_lsa.text.documents import (
    TextInputMixin,
    check_documents,
    join_pieces,
    pieces_of,
)
from sklearn_lsa.text.languages import LANGUAGES, merge_forms, stop_words_of
from sklearn_lsa.text.sequences import WordSequences
from sklearn_lsa.text.tally import Tokenizer, read_pieces, read_words
from sklearn_lsa.text.word_forms import stem_all
from sklearn_lsa.text.words import normalize, split_words_0_1

# With fewer texts than this, most words occur in only one.
_TINY_CORPUS = 20


class WordCounter(
    TextInputMixin,
    SparseOutputMixin,
    TransformerMixin,
    BaseEstimator,
    auto_wrap_output_keys=None,  # type: ignore[call-arg]
):
    """Turn texts into a sparse matrix of word counts.

    Formatting is removed, and case and Unicode variants are folded. One-letter words,
    signed numbers, mathematical symbols and contractions are kept. Scripts without
    spaces, such as Chinese, are counted by characters and pairs of characters. A text
    may also come as a list of its words or sentences.

    Parameters
    ----------
    min_df : int or "auto", default="auto"
        Keep the words found in at least this many texts. "auto" is 2, but 1 for
        fewer than 20 texts or when no two texts share a word.
    tokenizer : callable, default=None
        Takes a text as written and returns its words, which are used as they are.
    stop_words : collection of str or "english", default=None
        Words to leave out. "english" is scikit-learn's list, which includes "not".
    max_features : int, default=None
        Keep at most this many words, those found in the most texts.
    language : str, default=None
        A language such as "english". Its stop words are left out, unless you give
        ``stop_words``, and words with one Snowball stem are counted as one.

    Attributes
    ----------
    words_ : ndarray of shape (n_words,)
        The word of each column, in sorted order. A stem has its commonest word.

    Examples
    --------
    >>> from sklearn_lsa import WordCounter
    >>> counter = WordCounter()
    >>> counter.fit_transform(["Blood is blood.", "Vitamin C is not"]).toarray()
    array([[2, 0, 1, 0, 0],
           [0, 1, 1, 1, 1]], dtype=int32)
    >>> counter.words_.tolist()
    ['blood', 'c', 'is', 'not', 'vitamin']
    """

    # A vocabulary of release 0.1.0 has no signs, and folds fewer spellings.
    _has_0_1_words = False
    # Pickles of 0.2.0 lack these. The language's stop words are kept from the fit, so
    # that a new release of their library changes no vector.
    language: str | None = None
    _language_stop_words: Collection[str] = ()

    def __init__(
        self,
        min_df: int | Literal["auto"] = "auto",
        tokenizer: Tokenizer | None = None,
        stop_words: Collection[str] | None = None,
        max_features: int | None = None,
        language: str | None = None,
    ) -> None:
        self.min_df = min_df
        self.tokenizer = tokenizer
        self.stop_words = stop_words
        self.max_features = max_features
        self.language = language

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Learn the vocabulary.

        Parameters
        ----------
        X : iterable of str
            The texts.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted counter.
        """
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> sparse.csr_array:
        """Learn the vocabulary and count, reading the texts once.

        Parameters
        ----------
        X : iterable of str
            The texts.
        y : None
            Ignored.

        Returns
        -------
        counts : sparse array of shape (n_texts, n_words)
            How often each word occurs in each text.
        """
        return self._fit_words(X)[1]

    def transform(self, X: Iterable[str]) -> sparse.csr_array:
        """Count the known words of each text.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        counts : sparse array of shape (n_texts, n_words)
            How often each word occurs in each text.
        """
        if not hasattr(self, "words_"):  # the full check costs as much as a short text
            check_is_fitted(self, "words_")
        return self._read_words(X).counts(self.vocabulary_)

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> NDArray[np.object_]:
        """Return the word of each column.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        words : ndarray of shape (n_words,)
            A copy of ``words_``.
        """
        check_is_fitted(self)
        return self.words_.copy()

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """The column of each word."""
        return {word: column for column, word in enumerate(self.words_.tolist())}

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        state.pop("vocabulary_", None)
        if "words_" in state:
            state.pop("_forms", None)
        return state | {"_has_0_1_words": self._has_0_1_words}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"_has_0_1_words": "words_" in state} | state)

    @cached_property
    def _forms(self) -> dict[str, str]:
        """The word that stands for each stem."""
        words = self.words_.tolist()
        stems = stem_all(words, self.language) if self.language else words
        return dict(zip(stems, words, strict=True))

    def _fit_words(
        self, X: Any, *, keeps_stop_words: bool = False
    ) -> tuple[WordSequences, sparse.csr_array]:
        """Learn the vocabulary, and return the texts' words and their counts."""
        self._start_fit()
        if keeps_stop_words:
            self._language_stop_words = ()
        found = self._read_words(X)
        counts = found.counts_by_word()
        kept = self._choose_words(found.words, np.diff(counts.indptr), counts.shape[0])
        return found, counts[:, kept].tocsr()

    def _start_fit(self) -> None:
        self._check_parameters()
        self._has_0_1_words, self._forms = False, {}
        self._language_stop_words = (
            stop_words_of(self.language) if self.language else ()
        )

    def _set_words(self, words: NDArray[np.object_]) -> None:
        self.words_ = words
        for cached in "vocabulary_", "_forms":
            self.__dict__.pop(cached, None)

    def _read_words(self, X: Any) -> WordSequences:
        """Find the words of texts in the way that the vocabulary was made."""
        return self._merge_forms(self._split_words(X))

    def _merge_forms(self, found: WordSequences) -> WordSequences:
        if self.language is None:
            return found
        return merge_forms(found, self.language, self._forms, self._stop_words())

    def _split_words(self, X: Any) -> WordSequences:
        if (tokenizer := self.tokenizer) is None:
            rules = split_words_0_1 if self._has_0_1_words else None
            return read_words(join_pieces(X), rules)
        return read_pieces(pieces_of(X), tokenizer)

    def _check_parameters(self) -> None:
        if self.min_df != "auto":
            check_count(self.min_df, "min_df")
        if self.language is not None:
            check_choice(self.language, "language", LANGUAGES)
        if self.max_features is not None:
            check_count(self.max_features, "max_features")
        if self.tokenizer is not None and not callable(self.tokenizer):
            raise TypeError(f"tokenizer must be a function, got {self.tokenizer!r}.")
        if isinstance(self.stop_words, str):
            check_choice(self.stop_words, "stop_words, if no list,", ["english"])
        elif not isinstance(self.stop_words, Collection | None):
            # An iterator would be empty at the second fit.
            raise TypeError(f"stop_words must be a list, got {self.stop_words!r}.")

    def _choose_words(
        self, words: list[str], document_frequencies: NDArray[np.integer], n_texts: int
    ) -> NDArray[np.intp]:
        """Set ``words_``, and return their positions in ``words``."""
        if stop_words := self._stop_words():
            is_kept = [word not in stop_words for word in words]
            document_frequencies = document_frequencies * is_kept
        min_df = self.min_df
        if min_df == "auto":
            shared = n_texts >= _TINY_CORPUS and document_frequencies.max(initial=0) > 1
            min_df = 2 if shared else 1

        frequent = np.flatnonzero(document_frequencies >= min_df).tolist()
        if not frequent:
            raise ValueError(
                f"No word is left to count in the {n_texts} texts with "
                f"min_df={min_df}. Check that they hold words other than stop words, "
                "or lower min_df."
            )
        kept = np.array(sorted(frequent, key=words.__getitem__))
        if self.max_features is not None:
            commonest = np.argsort(-document_frequencies[kept], kind="stable")
            kept = kept[np.sort(commonest[: self.max_features])]

        self._set_words(np.array(words, dtype=object)[kept])
        return kept

    def _stop_words(self) -> Collection[str]:
        if self.stop_words is None:
            return set(self._language_stop_words)
        if isinstance(self.stop_words, str):
            return ENGLISH_STOP_WORDS
        words = check_documents(list(self.stop_words), "stop_words")
        return set(words if self.tokenizer else map(normalize, words))
