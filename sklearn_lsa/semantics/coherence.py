"""Measure how well each sentence of a text follows from the ones before."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, repeat
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sklearn_lsa.cosines import nonzero_rows
from sklearn_lsa.embedding import (
    VectorizerMixin,
    fit_vectorizer,
    unit_vectors,
)
from sklearn_lsa.pickles import VersionedPickleMixin
from sklearn_lsa.span import novelties
from sklearn_lsa.text.batches import batch_by_size
from sklearn_lsa.text.documents import (
    TextInputMixin,
    check_text,
    index_of,
    join_pieces,
    rows_of,
)
from sklearn_lsa.text.sentences import split_sentences
from sklearn_lsa.text.tally import read_words

_MEASURES = ["n_sentences", "adjacent_mean", "adjacent_sd", "givenness", "word_overlap"]
# A space learned from fewer sentences relates no two words.
_MIN_SENTENCES = 50
_MAX_BATCH_SENTENCES = 5000


class Coherence(
    VersionedPickleMixin,
    TextInputMixin,
    VectorizerMixin,
    TransformerMixin,
    BaseEstimator,
):
    """Turn texts into a table of cohesion measures.

    - ``n_sentences``: the sentences with a known word. The rest are passed over.
    - ``adjacent_mean``: the mean cosine of each sentence with the next.
    - ``adjacent_sd``: the standard deviation of those cosines.
    - ``givenness``: the mean length, from 0 to 1, of each later sentence's projection
      on the span of all before it. It grows with length, so compare like with like.
    - ``word_overlap``: the share of the later sentences' words that an earlier sentence
      has too, known to the space or not. It also grows with length, and agrees best
      with people's ratings.

    The last four are NaN for a text of fewer than two sentences. A text may also come
    as a list of its sentences, each a string or a list of words.

    Parameters
    ----------
    vectorizer : transformer, default=None
        By default an ``LSAVectorizer``. It is fitted on the sentences of the training
        texts, at least 50, which tells it nothing of their order. Pass a trained one as
        ``FrozenEstimator(vectorizer)``.

    Attributes
    ----------
    vectorizer_ : transformer
        The fitted vectorizer.

    Examples
    --------
    >>> from sklearn_lsa import Coherence
    >>> from sklearn_lsa.datasets import load_heart
    >>> coherence = Coherence().fit(load_heart().passages)
    >>> coherence.transform(["Veins carry blood. Veins carry blood."]).round(2)
       n_sentences  adjacent_mean  adjacent_sd  givenness  word_overlap
    0            2            1.0          0.0        1.0           1.0
    """

    # For pickles of 0.2.0, which go on giving their four columns.
    _measures = _MEASURES[:4]

    def __init__(self, vectorizer: Any = None) -> None:
        self.vectorizer = vectorizer

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Fit the space, unless it is frozen.

        Parameters
        ----------
        X : iterable of str
            The texts.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted transformer.
        """
        # In a space of a few whole texts, all sentences of a text would look alike.
        sentences = list(chain.from_iterable(_sentences_of(X)))
        if self.vectorizer is None and len(sentences) < _MIN_SENTENCES:
            raise ValueError(
                f"{len(sentences)} sentences are too little text to learn a space "
                f"from. Use at least {_MIN_SENTENCES}, or a trained space."
            )
        self.vectorizer_ = fit_vectorizer(self.vectorizer, sentences)
        self._measures = _MEASURES
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> pd.DataFrame:
        """Fit and transform, reading the texts once.

        Parameters
        ----------
        X : iterable of str
            The texts.
        y : None
            Ignored.

        Returns
        -------
        measures : DataFrame of shape (n_texts, 5)
            See the class.
        """
        texts = X if isinstance(X, pd.Series | pd.DataFrame) else rows_of(X)
        return self.fit(texts).transform(texts)

    def transform(self, X: Iterable[str]) -> pd.DataFrame:
        """Measure each text.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        measures : DataFrame of shape (n_texts, 5)
            See the class. It has the index of ``X``, if that has one.
        """
        check_is_fitted(self)
        rows = []
        for _, known, cosines, given, overlap in self._measure(_sentences_of(X)):
            summary = [np.nan] * 4
            if len(cosines):
                summary = [cosines.mean(), cosines.std(), given.mean(), overlap]
            rows.append([len(known), *summary])
        return pd.DataFrame(rows, index=index_of(X), columns=_MEASURES)[self._measures]

    def by_sentence(self, X: str | Iterable[str]) -> pd.DataFrame:
        """Give each sentence's adjacent cosine and givenness.

        Parameters
        ----------
        X : str or iterable of str
            One text, or many.

        Returns
        -------
        values : DataFrame
            A row for each ``sentence``, after its ``text`` (a position, from 0).
            ``adjacent`` is its cosine with the sentence before, and ``givenness`` its
            projection on all before. Both are NaN for the first sentence, and for one
            without a known word, which is passed over.
        """
        check_is_fitted(self)
        rows: list[tuple[Any, ...]] = []
        measured = self._measure(_sentences_of([X] if isinstance(X, str) else X))
        for text, (sentences, known, *measures, _) in enumerate(measured):
            values = np.full((2, len(sentences)), np.nan)
            values[:, known[1:]] = measures
            rows.extend(zip(repeat(text), sentences, *values))
        return pd.DataFrame(rows, columns=["text", "sentence", "adjacent", "givenness"])

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> NDArray[np.object_]:
        """Name the measures.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        names : ndarray of shape (5,)
            The columns that ``transform`` gives.
        """
        check_is_fitted(self)
        return np.array(self._measures, dtype=object)

    def _measure(self, texts: list[list[str]]) -> Iterator[tuple[Any, ...]]:
        """Yield a text's sentences, the known ones' positions, and their measures."""
        for batch in batch_by_size(map(len, texts), _MAX_BATCH_SENTENCES):
            joined = [*chain.from_iterable(texts[batch])]
            units, counts = (
                unit_vectors(self.vectorizer_, joined),
                read_words(joined).counts(),
            )
            bounds = pairwise(np.cumsum([0, *map(len, texts[batch])]))
            for sentences, (start, stop) in zip(texts[batch], bounds, strict=True):
                begin, second, end = counts.indptr[[start, min(start + 1, stop), stop]]
                n_repeats = end - begin - len(np.unique(counts.indices[begin:end]))
                overlap = n_repeats / max(end - second, 1)
                yield sentences, *_cohesion(units[start:stop]), overlap


def _cohesion(units: Any) -> tuple[Any, Any, Any]:
    """Find the non-zero rows, and each later one's adjacent cosine and givenness."""
    if sparse.issparse(units):
        units = units[:, np.unique(units.indices)].toarray()
    known = np.flatnonzero(nonzero_rows(units))
    if len(units := units[known]) < 2:
        return known, np.empty(0), np.empty(0)
    cosines = (units[:-1] * units[1:]).sum(axis=1).clip(-1, 1)
    return known, cosines, np.sqrt((1 - novelties(units)[1:] ** 2).clip(min=0))


def _sentences_of(X: Any) -> list[list[str]]:
    """Split texts into sentences, but for those that come split."""
    texts = []
    for row, text in enumerate(rows_of(X)):
        if not isinstance(text, list | tuple | np.ndarray):
            texts.append(split_sentences(check_text(text, f"Row {row} of X")))
        elif len(text) > 1 and 2 * sum(map(_is_token, text)) > len(text):
            raise ValueError(
                f"Row {row} of X is a list of words, which does not show where its "
                "sentences end. Pass the text, or a list of its sentences."
            )
        else:
            texts.append([join_pieces([piece], f"X[{row}]")[0] for piece in text])
    return texts


def _is_token(piece: Any) -> bool:
    """Tell a word or a punctuation mark from a sentence, even one of a single word."""
    if not isinstance(piece, str) or " " in piece.strip():
        return False
    return len(split_sentences(f"{piece} A")) == 1 or not split_sentences(piece)
