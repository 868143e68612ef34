"""How much of each expectation an answer covers."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize

from sklearn_lsa.space.vectorizer_rule import VectorizerMixin, fit_vectorizer, vectorize
from sklearn_lsa.text.documents import TextInputMixin, check_documents
from sklearn_lsa.text.sentences import split_sentences
from sklearn_lsa.tutoring.span import novelties


class SpanCoverage(VectorizerMixin, TextInputMixin, TransformerMixin, BaseEstimator):
    """Measure how much of each expectation lies in the span of an answer's turns."""

    def __init__(self, expectations: Any, vectorizer: Any = None) -> None:
        self.expectations = expectations
        self.vectorizer = vectorizer

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Fit the space on the answers and the expectations."""
        expectations = check_documents(self.expectations, "expectations")
        texts = [] if X is None else check_documents(X)
        self.vectorizer_ = fit_vectorizer(self.vectorizer, texts + expectations)
        self.targets_ = self._units(expectations)
        return self

    def transform(self, X: Any) -> Any:
        """Return the coverage of each expectation by each answer."""
        answers = map(split_sentences, check_documents(X))
        return np.array([self._cover(self._units(turns)) for turns in answers])

    def trace(self, turns: Any) -> pd.DataFrame:
        """Follow one answer, with a row for each turn and expectation."""
        units = self._units(split_sentences(turns) if isinstance(turns, str) else turns)
        rows, before = [], np.zeros(len(self.targets_))
        for turn, novelty in enumerate(novelties(units), start=1):
            after = np.maximum(before, self._cover(units[:turn]))
            cosines = self.targets_ @ normalize([units[:turn].sum(axis=0)])[0]
            gains = np.sqrt(after**2 - before**2)
            for i, coverage in enumerate(after):
                rows.append((turn, i, cosines[i], novelty, gains[i], coverage))
            before = after
        columns = ["turn", "expectation", "sum_cosine", "novelty", "gain", "coverage"]
        return pd.DataFrame(rows, columns=columns)

    def _units(self, texts: list[str]) -> Any:
        return normalize(vectorize(self.vectorizer_, texts or [""]))

    def _cover(self, units: Any) -> Any:
        misses = np.array([nnls(units.T, target)[1] for target in self.targets_])
        return np.sqrt(np.clip(1 - misses**2, 0, 1))
