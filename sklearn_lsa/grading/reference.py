"""A model answer or rubric, as a first guess that the marks then correct."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from sklearn_lsa.arrays import Scores
from sklearn_lsa.matching.instructions import alternatives_in
from sklearn_lsa.matching.language import Language
from sklearn_lsa.matching.matcher import Matcher
from sklearn_lsa.matching.wordings import Wordings
from sklearn_lsa.text.documents import check_text, one_or_many, rows_of
from sklearn_lsa.text.sentences import split_sentences
from sklearn_lsa.text.words import split_words

# The least cosine of two words' spellings that counts, as in SpanCoverage.
_GATE = 0.15
# Before any mark is seen, a unit of similarity is worth this many standard deviations.
# The marks outweigh that once their squared differences in similarity pass the penalty.
_PRIOR_SLOPE = 1.8
_SLOPE_PENALTY = 1.0
_NGRAMS = HashingVectorizer(
    analyzer="char_wb", ngram_range=(2, 5), binary=True, alternate_sign=False
)


@dataclass
class Reference:
    """One prompt's points, each a list of wordings, and what saying them is worth."""

    points: list[list[str]]
    question: str
    #: The similarity that earns the mean mark, and each trait's slope in z-scores.
    centre: float
    slopes: Scores

    @classmethod
    def read(cls, reference: Any, question: Any, n_traits: int) -> "Reference":
        """Check the user's settings. The points of a model answer are its sentences."""
        is_text = isinstance(reference, str)
        rows = (
            split_sentences(reference) if is_text else rows_of(reference, "reference")
        )
        points = [
            [
                each
                for text in one_or_many(row, "reference")
                for each in alternatives_in(text)
            ]
            for row in rows
        ]
        if not points or not all(own and all(map(split_words, own)) for own in points):
            raise ValueError("reference, or one of its points, has no words.")
        asked = "" if question is None else check_text(question, "question")
        return cls(points, asked, 0.0, np.zeros(n_traits))

    def similarity(self, answers: list[str]) -> Scores:
        """Add the mean coverage of the points to the cosine of character n-grams."""
        if not len(answers):
            return np.zeros(0)
        coverage = self.coverage(answers).mean(axis=1)
        texts = [" ".join(self._matcher.wordings.texts), *answers]
        ngrams = _NGRAMS.transform(" ".join(split_words(text)) for text in texts)
        return coverage + (ngrams[1:] @ ngrams[0].T).toarray().ravel()

    def coverage(self, answers: list[str]) -> Scores:
        """Return a row for each answer, with a column for each point."""
        batches = self._matcher.read_batches([[answer] for answer in answers])
        by_wording = np.vstack([coverage for _, coverage in batches])
        firsts = self._matcher.wordings.point.searchsorted(range(len(self.points)))
        return np.maximum.reduceat(by_wording, firsts, axis=1)

    def prior(self, similarity: Scores) -> Scores:
        """Return a z-score for each answer and trait."""
        return np.outer(similarity - self.centre, self.slopes)

    @cached_property
    def _matcher(self) -> Matcher:
        rubric = "\n".join([*map("\n".join, self.points), self.question])
        wordings = Wordings(
            self.points, self.question, Language(rubric, []), None, 0, _GATE
        )
        return Matcher(wordings, len(self.points))


def fit_priors(
    references: dict[int, Reference],
    texts: list[str],
    prompts: np.ndarray,
    targets: Scores,
    weights: Scores,
) -> Scores:
    """Fit one slope per trait over all ``references``, and give each answer its prior.

    ``references`` are keyed by the numbers in ``prompts``. ``targets`` are z-scores.
    """
    similarity, centred = np.zeros((2, len(texts)))
    for number, reference in references.items():
        if len(rows := np.flatnonzero(prompts == number)):
            similarity[rows] = reference.similarity([texts[row] for row in rows])
            reference.centre = float(
                np.average(similarity[rows], weights=weights[rows])
            )
            centred[rows] = similarity[rows] - reference.centre
    gain = (weights * centred) @ np.nan_to_num(targets) + _SLOPE_PENALTY * _PRIOR_SLOPE
    slopes = gain / ((weights * centred**2) @ ~np.isnan(targets) + _SLOPE_PENALTY)
    measured = similarity[np.isin(prompts, list(references))]
    for number, reference in references.items():
        reference.slopes = slopes
        if number not in prompts:
            reference.centre = float(measured.mean()) if len(measured) else 1.0
    return np.outer(centred, slopes)
