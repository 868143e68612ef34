"""Follow one student, a turn at a time."""

import copy
import threading
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklearn_lsa.matching.matcher import GrowingMatches, Reading
from sklearn_lsa.parameters import check_choice
from sklearn_lsa.pickles import VersionedPickleMixin
from sklearn_lsa.span import Floats, coverage_from
from sklearn_lsa.tutoring.evidence import MIN_NOTICED, write_hint
from sklearn_lsa.tutoring.history import TurnHistory
from sklearn_lsa.tutoring.rubric import GrowingAnswer, Rubric

# From best to worst.
_FEEDBACK = ("very positive", "mildly positive", "neutral", "non-positive", "negative")
_MAX_TURNS = 3000
_SHARES = ["new_relevant", "old_relevant", "new_irrelevant", "old_irrelevant"]
_COLUMNS = {
    **dict.fromkeys(["turn", "expectation"], int),
    **dict.fromkeys(["sum_cosine", "novelty", "gain", "coverage", *_SHARES], float),
    "feedback": str,
    "covered": bool,
    "contradicted": bool,
    "misconception": str,
}


class Dialogue(VersionedPickleMixin):
    """One student's turns so far, and what they have covered.

    Get one from ``SpanCoverage.dialogue``. To save it, store ``turns`` as JSON and
    later pass them to that method. Threads may share one.

    Attributes
    ----------
    threshold : float, or ndarray of shape (n_expectations,)
        The coverage at which an expectation counts as covered.

    Examples
    --------
    >>> from sklearn_lsa import SpanCoverage
    >>> points = ["The heart pumps blood.", "Valves stop backflow."]
    >>> dialogue = SpanCoverage(points).fit().dialogue()
    >>> dialogue.add("It is the heart that pumps blood.")[["covered", "feedback"]]
       covered       feedback
    0     True  very positive
    1    False   non-positive
    >>> dialogue.next_expectation, dialogue.done
    (1, False)
    >>> dialogue.hint()
    'Valves s___ b___.'
    """

    def __init__(self, rubric: Rubric, threshold: float | Floats) -> None:
        self.threshold = threshold
        self._rubric = rubric
        self._columns = rubric.new_columns()
        self._turns: list[Any] = []
        self._reports: list[dict[str, Any]] = []
        self._history = TurnHistory(rubric.targets)
        self._answer = (
            GrowingMatches(rubric.matcher)
            if rubric.matcher and rubric.by_matching
            else GrowingAnswer(rubric)
        )
        self._is_skipped = np.zeros(len(rubric.starts), bool)
        self._hinted: list[int] = []
        self._judged = np.zeros(len(rubric.targets))
        self._lock = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"_hinted": [], **state, "_lock": threading.Lock()})

    def add(self, turn: Any) -> pd.DataFrame:
        """Take the student's next turn.

        Parameters
        ----------
        turn : str, or array-like of shape (n_dimensions,)
            What the student said; a vector with ``vectorizer="passthrough"``.

        Returns
        -------
        report : DataFrame
            A row for each expectation, with the columns of ``SpanCoverage.trace``.
        """
        report = self._add(turn)
        return pd.DataFrame(
            {name: report[name].copy() for name in _COLUMNS}, copy=False
        )

    def hint(self, expectation: int | None = None) -> str:
        """Give the author's next hint, or else the expectation with blanks.

        Parameters
        ----------
        expectation : int, default=None
            Its position; by default ``next_expectation``.

        Returns
        -------
        hint : str
            Each call gives the next of the expectation's ``hints``. After those comes
            its closest wording, with so many blanks that repeating it does not cover
            it. Empty when the dialogue is done.
        """
        matcher, answer = self._rubric.matcher, self._answer
        if matcher is None:
            raise ValueError("hint needs text, not vectorizer='passthrough'.")
        if (position := self._position(expectation)) is None:
            return ""
        hints = self._rubric.hints[position] if self._rubric.hints else []
        with self._lock:
            if (n_given := self._hinted.count(position)) < len(hints):
                self._hinted.append(position)
                return hints[n_given]
        if not isinstance(answer, GrowingMatches):
            answer = GrowingMatches(matcher)
            answer.extend("\n\n".join(self._turns))
        wording = self._rubric.best_wordings(answer.coverage)[position]
        threshold = np.broadcast_to(self.threshold, len(self._is_skipped))[position]
        return write_hint(matcher.wordings, wording, answer.credits, threshold)

    def skip(self, expectation: int | None = None) -> None:
        """Stop asking for an expectation. The student can still cover it.

        Parameters
        ----------
        expectation : int, default=None
            Its position; by default ``next_expectation``.
        """
        if (position := self._position(expectation)) is not None:
            self._is_skipped[position] = True

    def trace(self) -> pd.DataFrame:
        """Report on all turns so far.

        Returns
        -------
        trace : DataFrame
            A row for each turn and expectation; see ``SpanCoverage.trace``.
        """
        reports = self._reports.copy()
        columns = {
            name: np.concatenate([np.zeros(0, kind), *(each[name] for each in reports)])
            for name, kind in _COLUMNS.items()
        }
        return pd.DataFrame(columns)

    @property
    def turns(self) -> list[Any]:
        """The turns so far, and any skips and hints given, ready for ``json.dumps``."""
        skips = np.flatnonzero(self._is_skipped).tolist()
        records = [{"skip": i} for i in skips] + [{"hint": i} for i in self._hinted]
        return copy.deepcopy(self._turns) + records

    @property
    def coverage(self) -> Floats:
        """The coverage of each expectation, from 0 to 1."""
        is_judged = self._rubric.judge is not None
        return self._rubric.best(self._judged if is_judged else self._answer.coverage)

    @property
    def covered(self) -> NDArray[np.bool_]:
        """Whether each expectation has reached the threshold."""
        return self.coverage >= self.threshold

    @property
    def skipped(self) -> NDArray[np.bool_]:
        """Whether each expectation has been skipped."""
        return self._is_skipped.copy()

    @property
    def done(self) -> bool:
        """Whether all expectations are covered or skipped."""
        return self.next_expectation is None

    @property
    def next_expectation(self) -> int | None:
        """The open expectation that is nearest to being covered; None when done."""
        is_open = ~(self.covered | self._is_skipped)
        nearness = np.where(is_open, self.coverage / self.threshold, -1)
        return int(nearness.argmax()) if is_open.any() else None

    @property
    def contradicted(self) -> NDArray[np.bool_]:
        """Whether the last turn denied each expectation."""
        if not self._reports:
            return np.zeros_like(self._is_skipped)
        return self._reports[-1]["contradicted"].copy()

    @property
    def misconception(self) -> str | None:
        """The misconception that the last turn voiced, if any."""
        if not self._reports:
            return None
        return str(self._reports[-1]["misconception"][0]) or None

    @property
    def feedback(self) -> str:
        """The feedback to give on the last turn: its best, unless it has a mistake."""
        if not self._reports:
            return "neutral"
        best = min(self._reports[-1]["feedback"].tolist(), key=_FEEDBACK.index)
        if self.contradicted.any():
            return "mildly positive" if best == "very positive" else "negative"
        return best

    def _position(self, expectation: int | None) -> int | None:
        if expectation is None:
            return self.next_expectation
        check_choice(expectation, "expectation", range(len(self._is_skipped)))
        return int(expectation)

    def _add(self, turn: Any) -> dict[str, Any]:
        rubric = self._rubric
        turn = rubric.encoder.check_turn(turn, "turn")
        with self._lock:
            check_turn_count(len(self._turns) + 1)
            said = rubric.encoder.encode([turn], self._columns)
            before = self.coverage
            if isinstance(self._answer, GrowingMatches):
                matched = self._answer.coverage
                reading = self._answer.extend(turn)
                if rubric.judge is not None:
                    self._ask_judge(reading, self._answer.coverage - matched)
            else:
                self._answer.extend(said)
                reading = None
            best = rubric.best_wordings(self._answer.coverage)
            shares = self._history.add(said.turn_vectors())
            self._turns.append(turn)
            report = {
                "turn": np.full(len(best), len(self._turns)),
                "expectation": np.arange(len(best)),
                "gain": coverage_from(self.coverage**2 - before**2),
                "coverage": self.coverage,
                "covered": self.covered,
                **{name: values[best] for name, values in shares.items()},
            }
            report.update(self._feedback(turn, reading, report, before))
            self._reports.append(report)
        return report

    def _ask_judge(self, reading: Reading, gain: Floats) -> None:
        rubric, matched = self._rubric, self._answer.coverage
        # What the judge took from an earlier turn stays lost, unless it is said again.
        kept = np.minimum(matched, self.coverage[rubric.owners] + gain)
        coverage = np.maximum(kept, reading.said[:1, : len(kept)])
        [judged] = rubric.judged(reading.claims(1), coverage)
        self._judged = np.maximum(self._judged, judged)

    def _feedback(
        self, turn: Any, reading: Reading | None, report: dict[str, Any], before: Floats
    ) -> dict[str, Any]:
        """Find a turn's mistakes, and choose the feedback for each expectation."""
        rubric, matcher = self._rubric, self._rubric.matcher
        is_praised = report["covered"] & (before < self.threshold)
        has_gained = report["gain"] >= MIN_NOTICED
        contradicted, misconception = np.zeros_like(is_praised), ""
        if matcher and reading:
            alone = rubric.best(reading.said[0, matcher.is_expected])
            is_relevant = has_gained | (alone >= MIN_NOTICED)
            denied = matcher.wordings.wording[reading.denials.term]
            contradicted[rubric.owners[denied[matcher.is_expected[denied]]]] = True
            contradicted &= (alone < self.threshold) & ~(
                is_praised & (rubric.judge is not None)
            )
            [misconception] = matcher.misconceptions(reading, 1)
            is_empty = not len(reading.tokens.ids)
        else:
            is_praised |= has_gained
            relevant = report["new_relevant"] + report["old_relevant"]
            is_relevant = relevant >= MIN_NOTICED**2
            is_empty = not self._history.lengths[-1]
        asks = matcher is not None and matcher.wordings.language.asks(turn)
        rules = {
            "negative": contradicted | bool(misconception),
            "very positive": is_praised,
            "mildly positive": is_relevant,
            "neutral": is_empty or asks,
            "non-positive": report["new_irrelevant"] >= report["old_irrelevant"],
        }
        return {
            "feedback": np.select(list(rules.values()), list(rules), "negative"),
            "contradicted": contradicted,
            "misconception": np.full(len(before), misconception),
        }


def check_turn_count(n_turns: int) -> None:
    """Refuse more turns than a dialogue holds."""
    if n_turns > _MAX_TURNS:
        raise ValueError(
            f"A dialogue holds at most {_MAX_TURNS} turns, and this would have "
            f"{n_turns}. Start a new one, or join short turns together."
        )
