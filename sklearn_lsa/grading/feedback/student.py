"""Feedback that a student can be handed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import regex

from sklearn_lsa.grading.advice.adviser import Advice
from sklearn_lsa.grading.fitted import Graded
from sklearn_lsa.grading.layout import split_layout
from sklearn_lsa.grading.screening.screen import COPIED_FROM_SOURCE, Screened

# As SpanCoverage's default threshold.
_MIN_COVERAGE = 0.6
# A sentence that is praised has this many words, and at least this many key words.
_PRAISED_LENGTHS = 8, 40
_MIN_KEY_WORDS = 2
_MIN_FLUENCY = 0.7
_WHOLE_SENTENCE = regex.compile(r"\W?[\p{Lu}\p{Lo}].*\p{Sentence_Terminal}\W?")


@dataclass(frozen=True, repr=False)
class Feedback:
    """The result of ``EssayGrader.feedback``. It holds nothing of any other student's.

    Attributes
    ----------
    levels : dict
        The level on each trait, as a number or name. A single score's key is "score".
    best_levels : dict
        The best level of each trait's scale, or None unless ``levels`` or
        ``score_range`` gave it.
    not_counted : list of (str, str)
        Each sentence that earned nothing, and the reason. This is for the teacher, so
        it is not printed.
    ideas : list of str
        Up to two next steps, in whole sentences.
    strength : str
        A sentence of the essay that worked well; empty if none stands out.
    points : list of (str, bool)
        Each point of the ``reference``, and whether the essay makes it.
    reading : list of str
        Sentences of the ``source`` that stronger essays use, and this one does not.
    kinds : list of str
        The kind of each of ``ideas``, such as "length" or "spelling".

    Examples
    --------
    >>> from sklearn_lsa import Feedback
    >>> Feedback({"score": 3}, {"score": 6}, [], ["Vary your wording."], "I ran.")
    Score: 3 (the best is 6)
    This worked well: I ran.
    Next step: Vary your wording.
    """

    levels: dict[str, Any]
    best_levels: dict[str, Any]
    not_counted: list[tuple[str, str]]
    ideas: list[str]
    strength: str = ""
    points: Sequence[tuple[str, bool]] = ()
    reading: Sequence[str] = ()
    kinds: Sequence[str] = ()

    def __repr__(self) -> str:
        lines = []
        for trait, level in self.levels.items():
            best = self.best_levels[trait]
            end = "" if best is None else f" (the best is {mark_text(best)})"
            lines.append(f"{trait[:1].upper()}{trait[1:]}: {mark_text(level)}{end}")
        if self.strength:
            lines.append(f"This worked well: {self.strength}")
        for point, is_made in self.points:
            lines.append(f"{'Point made' if is_made else 'Point not found'}: {point}")
        lines += [f"Stronger answers use: {passage}" for passage in self.reading]
        return "\n".join(lines + [f"Next step: {idea}" for idea in self.ideas])


def write_feedback(graded: Graded) -> list[Feedback]:
    """Write feedback on each essay of a batch."""
    prompt, screened, n = graded.prompt, graded.screened, len(graded.rows)
    levels, best, oriented = {}, {}, []
    for name, numbers in graded.numbers().items():
        scale, key = prompt.traits[name].scale, name or "score"
        oriented.append(scale.orient(scale.round(numbers)))
        if not scale.is_direction_known:
            numbers[~screened.gradable] = np.nan
        levels[key] = scale.to_marks(numbers).tolist()
        (top,) = scale.to_marks(scale.orient([scale.high])).tolist()
        best[key] = top if scale.are_ends_given and scale.is_direction_known else None

    advice, strengths = [Advice()] * n, [""] * n
    has_direction = all(t.scale.is_direction_known for t in prompt.traits.values())
    if prompt.stages and (examples := prompt.examples) and has_direction:
        strengths = _best_sentences(screened, {word for word, *_ in examples.key_words})
        if examples.adviser:
            vocabulary, marks = prompt.stages.features.vocabulary, np.mean(oriented, 0)
            advice = examples.adviser.advise(screened, vocabulary, marks)
    points, is_made = [], np.empty((n, 0), bool)
    if prompt.reference:
        points = [" or ".join(wordings) for wordings in prompt.reference.points]
        is_made = (
            prompt.reference.coverage(list(screened.essays.texts)) >= _MIN_COVERAGE
        )
    # Of an essay that a person must read, nothing sound can be said yet.
    for row in np.flatnonzero(np.any(list(screened.flags.values()), axis=0)):
        advice[row], strengths[row] = Advice(), ""
    not_counted = list_not_counted(graded)
    return [
        Feedback(
            {name: marks[row] for name, marks in levels.items()},
            dict(best),
            not_counted[row],
            list(advice[row].steps.values()),
            strengths[row],
            list(zip(points, is_made[row].tolist(), strict=True)),
            advice[row].passages,
            list(advice[row].steps),
        )
        for row in range(n)
    ]


def _best_sentences(screened: Screened, key_words: set[str]) -> list[str]:
    """Find each essay's own, whole and well spelled sentence with most key words."""
    essays, frequencies = screened.counted, screened.frequencies
    is_key = np.fromiter(map(key_words.__contains__, essays.vocabulary), bool)
    n_key = essays.per_sentence(is_key[essays.word_ids])
    lengths = essays.per_sentence()
    is_fit = (n_key >= _MIN_KEY_WORDS) & (lengths == lengths.clip(*_PRAISED_LENGTHS))
    is_fit &= essays.opens_sentence & (
        essays.per_sentence(frequencies.word_df == 0) == 0
    )
    # An opening is mostly a greeting, or the question again.
    is_fit &= np.diff(essays.sentence_essays, prepend=-1) == 0
    # Pairs of words that no scored essay has are often slips of grammar.
    fluency = essays.per_sentence(frequencies.bigram_df > 0) / lengths.clip(1)
    is_fit &= fluency >= _MIN_FLUENCY
    n_quoted = screened.essays.per_sentence(screened.quoted)[screened.reasons == ""]
    rows, best = (
        np.flatnonzero(is_fit & (2 * n_quoted < lengths)),
        [""] * essays.n_essays,
    )
    for row in rows[
        np.argsort((n_key * fluency**4)[rows] / np.sqrt(lengths[rows]), kind="stable")
    ]:
        if _WHOLE_SENTENCE.fullmatch(essays.sentences[row]):
            best[essays.sentence_essays[row]] = essays.sentences[row]
    return best


def list_not_counted(graded: Graded) -> list[list[tuple[str, str]]]:
    """List the sentences of each essay that earned nothing, with the reasons."""
    layouts, essays = list(map(split_layout, graded.texts)), graded.screened.essays
    listed = [[(line, "heading") for line in layout.heading] for layout in layouts]
    for row in (graded.screened.reasons != "").nonzero()[0]:
        essay, reason = essays.sentence_essays[row], graded.screened.reasons[row]
        if reason == COPIED_FROM_SOURCE and not graded.screened.flags[reason][essay]:
            reason = "the words of the question or the reading"
        listed[essay].append((essays.sentences[row], reason))
    for own, layout in zip(listed, layouts, strict=True):
        own += [(line, "signature") for line in layout.signature]
        own += [(line, "reference") for line in layout.references]
    return listed


def mark_text(mark: Any) -> str:
    """Write a level's name, or its number without needless digits."""
    return (
        mark if isinstance(mark, str) else f"{round(mark, 2):g}".replace("nan", "none")
    )
