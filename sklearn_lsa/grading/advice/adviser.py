"""Choose a student's next steps, by how the essays one level higher differ."""

from dataclasses import dataclass, field
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from sklearn_lsa.arrays import Hashes, Scores
from sklearn_lsa.grading.advice.style import Example, measure_style
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.features.vocabulary import Vocabulary
from sklearn_lsa.grading.screening.screen import Screened
from sklearn_lsa.text.sentences import split_sentences

#: Each kind of advice. The fields are filled in from ``measure_style``'s examples.
ADVICE = {
    "length": "Develop your answer further, with a reason or an example for each "
    "point. Answers one level higher are about {ratio:.2g} times as long.",
    "spelling": "Check the spelling of these words: {example}.",
    "capitals": "Begin each sentence with a capital letter, also this one: “{example}”",
    "long_sentences": "Break up your longest sentence, so that each part says one "
    "thing. It begins: “{example}”",
}
_MAX_STEPS = 2
# A measure predicts the marks if its correlation with them, at equal length, is this
# many standard errors above 0.
_MIN_Z = 2.0
# Advice is only for the share of the essays that are weakest on its measure.
_ADVISED_SHARE = 0.35
# It also needs a gap of this many standard deviations to the essays one level higher.
_MIN_GAP = 0.5
# Where one level has fewer essays than this number or share, the next is added to it.
_MIN_ESSAYS = 5
_MIN_SHARE = 0.1
_MAX_MARKS = 30
# A shorter source is only the question.
_MIN_READING_SENTENCES = 12
# A passage's telling words have this many letters, and are in few other passages.
_MIN_LETTERS = 4
_MAX_PASSAGES_OF_WORD = 3
_MIN_TELLING_WORDS = 3
# An essay uses a passage if it has this share of those words, and lacks it below half
# that. A key passage is used by this share of the better essays.
_MIN_USE = 0.3
_MIN_USER_SHARE = 0.2
_MAX_PASSAGES = 6
_MAX_SHOWN_PASSAGES = 2


@dataclass
class Advice:
    """What one student is told."""

    #: The next steps, by their kinds.
    steps: dict[str, str] = field(default_factory=dict)
    passages: list[str] = field(default_factory=list)


class Adviser:
    """The measures that predict one prompt's marks, and their values at each level.

    Every measure is turned so that more is better.
    """

    def fit(
        self,
        scored: Screened,
        vocabulary: Vocabulary | None,
        source: list[str],
        marks: Scores,
    ) -> Self:
        """Learn from the scored essays, whose ``marks`` are higher if better."""
        self._find_passages(source, scored.counted, marks)
        table = self._measure(scored, vocabulary)[0][scored.gradable]
        marks = marks[scored.gradable].round(6)
        strengths = _test_at_equal_length(table, table["length"], marks)
        strengths["length"] = _test(table[["length"]] ** 0.5, marks)["length"]
        table = table.loc[:, strengths > _MIN_Z]
        self.names_ = table.columns.tolist()
        self.strengths_ = strengths[table.columns].to_numpy()
        self.spreads_ = table.std().to_numpy()
        self.limits_ = table.quantile(_ADVISED_SHARE).to_numpy()
        shares = np.linspace(0, 1, _MAX_MARKS)
        self.marks_ = np.unique(pd.Series(marks).quantile(shares, "lower"))
        least = max(_MIN_ESSAYS, int(_MIN_SHARE * len(marks)))
        self.typical_ = np.full((len(self.marks_), table.shape[1]), np.nan)
        for row, mark in zip(self.typical_, self.marks_, strict=True):
            if len(higher := np.sort(marks[marks > mark])[:least]) >= _MIN_ESSAYS:
                row[:] = table[(marks > mark) & (marks <= higher[-1])].median()
        return self

    def advise(
        self, screened: Screened, vocabulary: Vocabulary | None, marks: Scores
    ) -> list[Advice]:
        """Advise each essay, given its mark."""
        table, examples, uses = self._measure(screened, vocabulary)
        own = table[self.names_].to_numpy()
        typical = self.typical_[(self.marks_.searchsorted(marks + 1e-6) - 1).clip(0)]
        gaps = (typical - own) / self.spreads_
        gains = np.where(
            (gaps > _MIN_GAP) & (own < self.limits_), gaps * self.strengths_, 0
        )
        found = [Advice() for _ in marks]
        for row, advice in enumerate(found):
            for i in np.argsort(-gains[row])[: np.count_nonzero(gains[row])]:
                if (kind := self.names_[i]) == "reading":
                    lacking = list(compress(self.passages_, uses[row] < _MIN_USE / 2))
                    advice.passages = lacking[:_MAX_SHOWN_PASSAGES]
                elif len(advice.steps) < _MAX_STEPS and (
                    example := examples[kind](row)
                ):
                    ratio = min(typical[row, i] / max(own[row, i], 1), 99)
                    advice.steps[kind] = ADVICE[kind].format(
                        example=example, ratio=ratio
                    )
        return found

    def _find_passages(self, source: list[str], essays: Essays, marks: Scores) -> None:
        """Keep the sentences of the reading whose use goes most with a good mark."""
        self.passages_ = [each for text in source for each in split_sentences(text)]
        if len(self.passages_) < _MIN_READING_SENTENCES:
            self.passages_ = []
        self.stems_, self.weights_ = _telling_words(self.passages_)
        uses = pd.DataFrame(self._uses(essays))
        strengths = _test_at_equal_length(uses, essays.per_essay(), marks)
        is_used = (uses[marks > marks.mean()] >= _MIN_USE).mean() >= _MIN_USER_SHARE
        rows = strengths[is_used & (strengths > _MIN_Z)].nlargest(_MAX_PASSAGES).index
        self.passages_ = [self.passages_[row] for row in rows]
        self.weights_ = self.weights_[:, rows]

    def _uses(self, essays: Essays) -> Scores:
        """Return the share of each passage's telling words that each essay has."""
        has_word = np.zeros((essays.n_essays, len(self.stems_)), np.float32)
        if len(self.stems_):
            is_known = np.isin(essays.stems, self.stems_)
            columns = self.stems_.searchsorted(essays.stems[is_known])
            has_word[essays.word_essays[is_known], columns] = 1
        return has_word @ self.weights_

    def _measure(
        self, screened: Screened, vocabulary: Vocabulary | None
    ) -> tuple[pd.DataFrame, dict[str, Example], Scores]:
        measures, examples = measure_style(screened, vocabulary)
        uses = self._uses(screened.essays)
        return pd.DataFrame(measures).assign(reading=uses.sum(axis=1)), examples, uses


def _telling_words(passages: list[str]) -> tuple[Hashes, Scores]:
    """Return stems, and a column for each passage that averages over its own."""
    reading = Essays.from_texts(passages)
    is_long = reading.word_lengths >= _MIN_LETTERS
    stems, rows = np.unique(reading.stems[is_long], return_inverse=True)
    weights = np.zeros((len(stems), len(passages)))
    weights[rows, reading.word_essays[is_long]] = 1
    weights[weights.sum(axis=1) > _MAX_PASSAGES_OF_WORD] = 0
    sizes = weights.sum(axis=0)
    return stems, weights * (sizes >= _MIN_TELLING_WORDS) / sizes.clip(1)


def _test_at_equal_length(
    table: pd.DataFrame, n_words: Any, marks: Scores
) -> pd.Series:
    """Test what length leaves unexplained of the columns and of the marks."""
    design = np.vander(np.sqrt(n_words), 3)
    values = np.column_stack([marks, table])
    left = (values - design @ np.linalg.lstsq(design, values, rcond=None)[0]).round(9)
    return _test(pd.DataFrame(left[:, 1:], columns=table.columns), left[:, 0])


def _test(table: pd.DataFrame, marks: Scores) -> Any:
    """Return each column's correlation with the marks, in standard errors."""
    centred = table - table.mean()
    errors = (centred**2).sum() ** 0.5 * pd.Series(marks).std(ddof=0)
    return (centred.T @ marks / errors).replace([np.inf, -np.inf], 0).fillna(0)
