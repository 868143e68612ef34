"""Rebuild the estimators of 0.1.0 that have changed since."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator

import sklearn_lsa


class Part(dict[str, Any]):
    """The attributes, or items, of an object that was private to its release."""


class Old:
    """A stored estimator, which turns into today's as soon as it is loaded.

    Whatever holds it then holds today's estimator, with no need to find and swap it.
    """

    rebuild: Callable[[], Any]

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"The stored estimator has no {name}.")

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        new = self.rebuild()
        if "_sklearn_output_config" in state:
            new.set_output(**state["_sklearn_output_config"])
        self.__dict__, self.__class__ = vars(new), type(new)

    def new(self, kind: Any) -> Any:
        """Make an unfitted estimator with the same parameters."""
        state = vars(self)
        return kind(**{k: v for k, v in state.items() if "_" not in (k[0], k[-1])})

    def with_same_space(self, kind: Any, X: Iterable[str] | None) -> Any:
        """Make an estimator that keeps the fitted vectorizer, if there is one."""
        new = self.new(kind)
        if hasattr(self, "vectorizer_"):
            new.set_params(vectorizer=_frozen(self.vectorizer_)).fit(X)
        return new.set_params(vectorizer=self.vectorizer)


class OldSpanCoverage(Old):
    def rebuild(self) -> Any:
        return self.with_same_space(sklearn_lsa.SpanCoverage, None)


class OldSemanticSearch(Old):
    def rebuild(self) -> Any:
        documents = getattr(self, "documents_", None)
        return self.with_same_space(sklearn_lsa.SemanticSearch, documents)


class OldCoherence(Old):
    def rebuild(self) -> Any:
        new = self.with_same_space(sklearn_lsa.Coherence, ["It learns nothing here."])
        new.__dict__.pop("_measures", None)  # It gives the four columns that it gave.
        return new


class OldEssayGrader(Old):
    def rebuild(self) -> Any:
        new = self.new(sklearn_lsa.EssayGrader)
        if not hasattr(self, "_texts"):
            return new
        # Copies of an essay were kept as one, with their mean score. Each is known by
        # its held-out score; where that fits several essays, the copy is left out.
        held_out = pd.Series(self.held_out_scores_)
        kept = pd.Series(range(len(self._rows)), self._rows)
        by_score = kept.set_axis(self.held_out_scores_[self._rows])
        unambiguous = by_score[~by_score.index.duplicated(keep=False)]
        essays = kept.combine_first(held_out.map(unambiguous)).dropna().astype(int)
        scores, lowest = self._scored.scores[essays], self._intervals.lowest
        if step := self._intervals.step:
            # Share each mean among the copies as marks on the scale: 2.5 is 2 and 3.
            copies = essays.groupby(essays)
            shift = (copies.cumcount() + 0.5) / copies.transform("size")
            scores = lowest + np.floor((scores - lowest) / step + shift) * step
        return new.fit(self._texts[essays], scores.round(9).clip(*self.score_range_))


class OldDimensionSearchCV(Old):
    def rebuild(self) -> Any:
        new = self.new(sklearn_lsa.DimensionSearchCV)
        vars(new).update(vars(self))
        if hasattr(self, "cv_results_"):
            new.multimetric_ = "mean_test_score" not in self.cv_results_
        return new


class OldDialogue(Old):
    def rebuild(self) -> Any:
        rubric, encoder = self._rubric, self._rubric.encoder
        if hasattr(encoder, "vectorizer"):
            model = sklearn_lsa.SpanCoverage(
                _words_of_expectations(rubric),
                _frozen(encoder.vectorizer),
                unit=encoder.unit,
                meaning=round(1 - encoder.spelling_scale**2, 9),
            )
        else:
            model = sklearn_lsa.SpanCoverage(rubric.targets.dense_part, "passthrough")
        options = {"positive": rubric.positive, "gate": rubric.gate}
        model.set_params(threshold=self.threshold, **options)
        return model.fit().dialogue(self._turns)


def _frozen(vectorizer: Any) -> Any:
    return vectorizer if isinstance(vectorizer, str) else FrozenEstimator(vectorizer)


def _words_of_expectations(rubric: Any) -> list[str]:
    """Find the words of each expectation, of which a dialogue kept only vectors.

    A sentence's character n-grams are a weighted sum of its words' n-grams, so least
    squares finds the words.
    """
    words = np.array(list(rubric.encoder.n_sharing))
    ngrams = np.array([np.isin(rubric.runs, _ngrams(word)) for word in words], float)
    spelled = rubric.parts.sparse_part[:, -len(rubric.runs) :].toarray()
    weights = np.linalg.lstsq(ngrams.T, spelled.T, rcond=None)[0].T
    sentences = np.array([" ".join(words[row > 1e-6]) for row in weights])
    separator = " " if rubric.encoder.unit == "word" else ".\n\n"
    parts = np.split(rubric.part_ids, rubric.part_offsets[1:-1])
    expectations = [separator.join(sentences[ids]) for ids in parts]
    advice = "pass its turns to dialogue() of a SpanCoverage with your expectations."
    if not rubric.encoder.spelling_scale:
        raise ValueError(
            "A dialogue with meaning=1 did not keep its expectations. Load it with "
            f"sklearn-lsa 0.1.0, and {advice}"
        )
    warnings.warn(
        "A dialogue of 0.1.0 kept the words of its expectations, but not their order. "
        f"Where that matters, as after 'not' or with a sentence encoder, {advice}",
        stacklevel=1,
    )
    return expectations


def _ngrams(word: str) -> list[str]:
    """List the character n-grams that 0.1.0 gave to a word."""
    if any(map(str.isdigit, word)) or not 1 < len(word) <= 40:
        return [f"<{word}>"]
    marked = f"<{word}"
    return [marked[i : i + n] for n in (3, 4) for i in range(len(marked) - n + 1)]
