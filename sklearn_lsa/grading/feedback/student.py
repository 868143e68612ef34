"""Feedback that a student can be handed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sklearn_lsa.grading.fitted import Graded
from sklearn_lsa.grading.layout import split_layout
from sklearn_lsa.grading.screening.screen import COPIED_FROM_SOURCE

_IDEAS = 5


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
        Each sentence that earned nothing, and the reason.
    ideas : list of str
        Phrases that many better essays have and this one lacks.

    Examples
    --------
    >>> from sklearn_lsa import Feedback
    >>> Feedback({"score": 3}, {"score": 6}, [("I ran.", "off topic")], ["left atrium"])
    Score: 3 (the best is 6)
    Not counted (off topic): I ran.
    Better essays also write about: left atrium
    """

    levels: dict[str, Any]
    best_levels: dict[str, Any]
    not_counted: list[tuple[str, str]]
    ideas: list[str]

    def __repr__(self) -> str:
        lines = [
            f"{trait[:1].upper()}{trait[1:]}: {mark_text(level)}"
            + (
                ""
                if (best := self.best_levels[trait]) is None
                else f" (the best is {mark_text(best)})"
            )
            for trait, level in self.levels.items()
        ]
        lines += [f"Not counted ({why}): {text}" for text, why in self.not_counted]
        if self.ideas:
            lines.append(f"Better essays also write about: {'; '.join(self.ideas)}")
        return "\n".join(lines)


def write_feedback(graded: Graded) -> list[Feedback]:
    """Write feedback on each essay of a batch."""
    levels, top, best = {}, {}, {}
    for name, numbers in graded.numbers().items():
        scale = graded.prompt.traits[name].scale
        if not scale.is_direction_known:
            numbers[~graded.screened.gradable] = np.nan
        key = name or "score"
        levels[key] = scale.to_marks(numbers).tolist()
        (top[key],) = scale.to_marks(scale.orient([scale.high])).tolist()
        best[key] = (
            top[key] if scale.are_ends_given and scale.is_direction_known else None
        )
    has_direction = all(
        t.scale.is_direction_known for t in graded.prompt.traits.values()
    )
    not_counted = list_not_counted(graded)
    words, examples = graded.screened.essays.texts.words, graded.prompt.examples
    feedback = []
    for row in range(len(graded.rows)):
        own, ideas = {name: marks[row] for name, marks in levels.items()}, []
        if examples and has_direction and own != top:
            used = words.ids[words.offsets[row] : words.offsets[row + 1]].tolist()
            ideas = examples.phrases.missing_ideas(
                [words.words[i] for i in set(used)], _IDEAS
            )
        feedback.append(Feedback(own, dict(best), not_counted[row], ideas))
    return feedback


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
    return mark if isinstance(mark, str) else f"{mark:g}".replace("nan", "none")
