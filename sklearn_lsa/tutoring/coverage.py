"""How much of each expectation an answer covers."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted

from sklearn_lsa.embedding import VectorizerMixin, fit_vectorizer
from sklearn_lsa.matching.instructions import alternatives_in
from sklearn_lsa.matching.language import Language
from sklearn_lsa.matching.matcher import Matcher
from sklearn_lsa.matching.tokens import split_statements
from sklearn_lsa.matching.wordings import Wordings
from sklearn_lsa.parameters import check_choice, check_number
from sklearn_lsa.pickles import VersionedPickleMixin
from sklearn_lsa.space.vectorizer import LSAVectorizer
from sklearn_lsa.span import Floats
from sklearn_lsa.text.documents import TextInputMixin, check_text, rows_of
from sklearn_lsa.text.sentences import split_sentences
from sklearn_lsa.tutoring.dialogue import Dialogue, check_turn_count
from sklearn_lsa.tutoring.encoders import (
    TextEncoder,
    Unit,
    VectorEncoder,
    check_vectors,
    is_skip_or_hint,
)
from sklearn_lsa.tutoring.evidence import check_rubric
from sklearn_lsa.tutoring.judging import Judge
from sklearn_lsa.tutoring.rubric import Rubric


class SpanCoverage(
    VersionedPickleMixin,
    VectorizerMixin,
    TextInputMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
    BaseEstimator,
):
    """Measure how much of each expectation an answer covers, without any scores.

    Coverage builds up as in the span of Hu et al. (2003): it never falls as the student
    goes on, and is 1 once the expectation is said. A statement that denies an
    expectation covers none of it, and is reported as contradicted.

    Parameters
    ----------
    expectations : list, or array-like of shape (n_expectations, n_dimensions)
        The points that a full answer makes. Each is a string, or a list of alternative
        wordings of which the best counts. "The student should mention A OR B" is read
        as the wordings A and B.
    vectorizer : transformer, "passthrough" or None, default=None
        Gives credit for related words. An unfitted transformer is fitted on the answers
        and the expectations. A ``FrozenEstimator``, a function of a list of texts or a
        model with ``encode`` is used as it is. None fits LSA for the paper's span, and
        otherwise nothing. With "passthrough", expectations and turns are vectors.
    positive : bool, default=True
        Only add contributions together, never subtract one from another. False is
        the paper's plain span of sentences, which has no gate and is easy to fool.
    unit : {"auto", "sentence", "word"}, default="auto"
        What one contribution is. "auto" is a word in its context, which suits answers
        of any length. The others project on the span of sentences or of words, and
        see no negation, question or misconception.
    threshold : float or list of float, default=0.6
        The coverage at which an expectation counts as covered; above 0, at most 1.
        A list has one for each expectation.
    question : str, default=None
        What the student was asked. Its words earn little, and pasting it nothing.
    misconceptions : list, default=None
        Wrong beliefs, in the form of ``expectations``. A turn that is closer to one
        than to what is expected is reported, and never praised.
    meaning : float, default=0.25
        The vectorizer's part in the similarity of texts, from 0 to 1. The rest is the
        spelling of words, through which words that the space lacks still count.
    gate : float, default=0.15
        A contribution counts only if its cosine with a sentence or word of the
        expectation reaches this, which keeps rambling from adding up. 0 opens it.
    judge : callable, default=None
        A second opinion, such as ``PretrainedJudge()``. It takes a list of (answer,
        expectation) pairs, and gives the chance that each answer says its expectation.
        A chance above 0.5 raises coverage, and one below lowers it.
    hints : list, default=None
        For each expectation a hint, a list of hints or None, for ``Dialogue.hint``.

    Attributes
    ----------
    vectorizer_ : transformer, "passthrough" or None
        The fitted vectorizer, if one is used.
    expectations_ : list of str, or ndarray
        The expectations, in the order of the output columns; the first wording of each.

    Examples
    --------
    >>> from sklearn_lsa import SpanCoverage
    >>> model = SpanCoverage(["The heart pumps blood.", "Valves stop backflow."]).fit()
    >>> model.transform(["I like cats. The heart pumps blood.", "A valve."]).round(1)
    array([[1. , 0. ],
           [0. , 0.4]])
    """

    # Pickles of 0.2.0 lack these.
    judge: Judge | None = None
    hints: Any = None

    def __init__(
        self,
        expectations: Any,
        vectorizer: Any = None,
        positive: bool = True,
        unit: Unit = "auto",
        threshold: float | Iterable[float] = 0.6,
        *,
        question: str | None = None,
        misconceptions: Any = None,
        meaning: float = 0.25,
        gate: float = 0.15,
        judge: Judge | None = None,
        hints: Any = None,
    ) -> None:
        self.expectations = expectations
        self.vectorizer = vectorizer
        self.positive = positive
        self.unit = unit
        self.threshold = threshold
        self.question = question
        self.misconceptions = misconceptions
        self.meaning = meaning
        self.gate = gate
        self.judge = judge
        self.hints = hints

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Fit the vectorizer, unless it is frozen, and place the expectations.

        Parameters
        ----------
        X : iterable of answers, default=None
            As for ``transform``. There need be none.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self._check_parameters()
        X = [] if X is None else X
        if isinstance(self.vectorizer, str):
            self._fit_vectors(X)
        else:
            self._fit_texts([*map("\n\n".join, TextEncoder.check_answers(X))])
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Fit on answers and measure them.

        Parameters
        ----------
        X : iterable of answers
            As for ``transform``.
        y : None
            Ignored.

        Returns
        -------
        coverage : ndarray of shape (n_answers, n_expectations)
            From 0 to 1.
        """
        if isinstance(X, Iterator):
            X = list(X)
        return self.fit(X).transform(X)

    def transform(self, X: Any) -> Floats:
        """Measure the coverage of each expectation by each answer.

        Parameters
        ----------
        X : iterable of answers
            Each is a string or a list of turns. With "passthrough", each is an array
            of shape (n_turns, n_dimensions), or a single vector.

        Returns
        -------
        coverage : ndarray of shape (n_answers, n_expectations)
            From 0 to 1.
        """
        check_is_fitted(self)
        rubric = self._rubric
        return rubric.best(rubric.cover(rubric.encoder.check_answers(X)))

    def trace(self, turns: Any) -> pd.DataFrame:
        """Follow one answer turn by turn.

        Parameters
        ----------
        turns : str, or list of turns
            The turns of a string are its sentences.

        Returns
        -------
        trace : DataFrame
            A row for each ``turn`` (from 1) and ``expectation`` (from 0), with:

            - ``sum_cosine``: the older measure, the cosine of the summed turns.
            - ``novelty``: the length of the unit turn's part that is new.
            - ``gain``: ``sqrt(coverage² - previous coverage²)``.
            - ``coverage``: by the turns so far.
            - ``new_relevant``, ``old_relevant``, ``new_irrelevant`` and
              ``old_irrelevant``: shares of the turn, which sum to 1.
            - ``feedback``: "very positive", "mildly positive", "neutral",
              "non-positive" or "negative".
            - ``covered``: whether coverage has reached the threshold.
            - ``contradicted``: whether the turn denies the expectation.
            - ``misconception``: the one that the turn voices, or "".
        """
        return self.dialogue(turns).trace()

    def dialogue(self, turns: Any = ()) -> Dialogue:
        """Start a live dialogue, or resume one.

        Parameters
        ----------
        turns : str, or list of turns, default=()
            What the student has said so far, such as a saved ``Dialogue.turns``.

        Returns
        -------
        dialogue : Dialogue
            Ready for the next turn.
        """
        check_is_fitted(self)
        if isinstance(turns, str) and isinstance(self._rubric.encoder, TextEncoder):
            turns = split_statements(turns)
        records = (
            list(filter(is_skip_or_hint, turns)) if isinstance(turns, list) else []
        )
        turns = self._rubric.encoder.check_turns(turns, "turns")
        check_turn_count(len(turns))
        threshold = self._checked_threshold(len(self.expectations_))
        dialogue = Dialogue(self._rubric, threshold)
        for turn in turns:
            dialogue._add(turn)
        for record in records:
            [(action, position)] = record.items()
            (dialogue.skip if action == "skip" else dialogue.hint)(position)
        return dialogue

    def check(self, X: Any) -> pd.DataFrame:
        """Check answers against the expectations, as a rubric.

        Parameters
        ----------
        X : iterable of answers
            Each is a string or a list of turns.

        Returns
        -------
        check : DataFrame
            A row for each ``answer`` and ``expectation`` (both from 0), with:

            - ``coverage`` and ``covered``: by the whole answer.
            - ``contradicted``: whether the answer denies it and does not cover it.
            - ``sentence``: the one that denies it, or else covers most; "" if none
              comes near.
            - ``missing_words``: its content words that the answer nowhere has.
            - ``misconception``: the one that the answer voices, or "".
        """
        check_is_fitted(self)
        if (matcher := self._rubric.matcher) is None:
            raise ValueError("A rubric check needs text. For vectors, use trace.")
        threshold = self._checked_threshold(len(self.expectations_))
        return check_rubric(
            self._rubric, matcher, TextEncoder.check_answers(X), threshold
        )

    def explain(self, answer: Any) -> pd.DataFrame:
        """Check one answer against the expectations, as a rubric.

        Parameters
        ----------
        answer : str, or list of str
            An essay, or a student's turns.

        Returns
        -------
        check : DataFrame
            A row for each ``expectation``, given as text, with the other columns of
            ``check``.
        """
        check_is_fitted(self)
        if self._rubric.matcher:
            answer = TextEncoder.check_turns(answer, "answer")
        table = self.check([answer]).drop(columns="answer")
        return table.assign(expectation=self.expectations_)

    @property
    def _n_features_out(self) -> int:
        return len(self.expectations_)

    def _default_vectorizer(self) -> LSAVectorizer:
        # These weights stay above 0 even for a word that every text has.
        return LSAVectorizer(weighting="gensim")

    def _check_parameters(self) -> None:
        check_choice(self.positive, "positive", [True, False])
        check_choice(self.unit, "unit", get_args(Unit))
        check_number(self.meaning, "meaning", low=0, high=1)
        check_number(self.gate, "gate", low=0, high=0.9)
        if self.judge is not None and not callable(self.judge):
            raise TypeError(f"judge must be a callable or None, got {self.judge!r}.")
        extras = self.question or None, self.misconceptions, self.judge
        if any(each is not None for each in extras) and not self._by_matching():
            raise ValueError(
                "judge, question and misconceptions need text, unit='auto' and "
                "positive=True."
            )
        if isinstance(self.vectorizer, str) and self.vectorizer != "passthrough":
            raise ValueError(
                "vectorizer must be a text transformer, 'passthrough' or None; "
                f"got {self.vectorizer!r}."
            )

    def _by_matching(self) -> bool:
        is_text = not isinstance(self.vectorizer, str)
        return is_text and self.unit == "auto" and bool(self.positive)

    def _checked_threshold(self, n_expectations: int) -> float | Floats:
        given = np.array(self.threshold, object)
        if given.shape not in [(), (n_expectations,)]:
            raise ValueError(
                f"threshold must be one number, or one for each of the "
                f"{n_expectations} expectations; got {given.size}."
            )
        values = [check_number(each, "threshold", low=0, high=1) for each in given.flat]
        if 0 in values:
            raise ValueError("threshold must be above 0, or silence would cover all.")
        return np.array(values) if given.ndim else values[0]

    def _fit_texts(self, answers: list[str]) -> None:
        written = _check_points(self.expectations, "expectations")
        expectations = [[*chain(*map(alternatives_in, each))] for each in written]
        if not expectations:
            raise ValueError("expectations is empty. Give at least one.")
        self._checked_threshold(len(expectations))
        given = [] if self.misconceptions is None else self.misconceptions
        points = expectations + _check_points(given, "misconceptions")
        asked = "" if self.question is None else check_text(self.question, "question")
        texts = [text for wordings in points for text in wordings]
        # A space of a class's answers is too small to tell which words are related.
        vectorizer, meaning = None, 0.0
        if self.vectorizer is not None or not self._by_matching():
            default, meaning = self._default_vectorizer(), self.meaning
            vectorizer = fit_vectorizer(
                self.vectorizer, answers + texts, default=default
            )

        language = Language("\n".join([*texts, asked]), answers)
        terms = Wordings(points, asked, language, vectorizer, meaning, self.gate)
        matcher, by_matching = Matcher(terms, len(expectations)), self._by_matching()
        unit: Unit = "word" if by_matching or self.unit == "word" else "sentence"
        joined = list(map("\n\n".join, expectations))
        encoder = TextEncoder(joined, vectorizer, unit, meaning)
        self._rubric = Rubric(
            expectations, encoder, self.positive, self.gate, matcher, by_matching
        )
        self._rubric.judge = self.judge
        self._rubric.hints = _check_hints(self.hints, len(expectations))
        self.expectations_: Any = [wordings[0] for wordings in written]
        self.vectorizer_ = vectorizer

    def _fit_vectors(self, X: Any) -> None:
        if self.unit == "word":
            raise ValueError("unit='word' needs text, not vectorizer='passthrough'.")
        vectors = check_vectors(self.expectations, "expectations")
        if not vectors.size:
            raise ValueError("expectations is empty. Give at least one.")
        self._checked_threshold(len(vectors))
        encoder = VectorEncoder(vectors.shape[1])
        encoder.check_answers(X)
        self._rubric = Rubric(vectors[:, None], encoder, self.positive, self.gate)
        self.expectations_, self.vectorizer_ = vectors, self.vectorizer


def _check_points(points: Any, name: str) -> list[list[str]]:
    """Return the wordings of each expectation or misconception."""
    checked = []
    for row, point in enumerate(rows_of(points, name)):
        checked.append(TextEncoder.check_turns(point, f"Row {row} of {name}"))
        if not checked[-1] or not all(map(split_sentences, checked[-1])):
            raise ValueError(
                f"Row {row} of {name} has no words, so nothing can cover it. Write it "
                "out or remove it."
            )
    return checked


def _check_hints(hints: Any, n_expectations: int) -> list[list[str]]:
    """Return the hints of each expectation."""
    rows = [] if hints is None else list(rows_of(hints, "hints"))
    if hints is not None and (len(rows) != n_expectations or isinstance(hints, dict)):
        raise ValueError(
            f"hints must be a list with an entry for each of the {n_expectations} "
            "expectations. Give None for one without hints."
        )
    return [
        [] if each is None else TextEncoder.check_turns(each, f"Row {row} of hints")
        for row, each in enumerate(rows)
    ]
