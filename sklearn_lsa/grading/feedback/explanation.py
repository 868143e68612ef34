"""What stands behind one essay's score."""

from dataclasses import dataclass
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import gen_batches

from sklearn_lsa.arrays import Indices, Scores
from sklearn_lsa.cosines import largest
from sklearn_lsa.grading.feedback.student import list_not_counted, mark_text
from sklearn_lsa.grading.fitted import FittedGrader, Graded, ScoredExamples
from sklearn_lsa.grading.inputs import EssayRows
from sklearn_lsa.rating_scale.traits import UNNAMED
from sklearn_lsa.text.word_forms import stem

_NEIGHBOURS = 10
_NEIGHBOURS_PRINTED = 3
_MISSING_WORDS = 10
_MAX_RUNS = 60
_OPENING_CHARACTERS = 50
# A difference of length can account for another score from this ratio on.
_MIN_LENGTH_RATIO = 1.2
# In standard deviations of the scores: a smaller gap needs no reason.
_MIN_GAP = 0.25


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """The result of ``EssayGrader.explain``.

    Attributes
    ----------
    score, low, high : float or str
        As in ``EssayGrader.assess``. With traits, each is a Series.
    reasons : str
        Why a person should read the essay; empty if there is no need.
    contributions, probabilities : Series
        The essay's rows of ``EssayGrader.contributions`` and ``level_probabilities``.
    sentences : DataFrame
        Each counted ``sentence``, and its ``effect`` (or one on each trait): the score,
        less the score without that sentence.
    nearest : DataFrame
        The ten nearest scored essays: their ``row`` in the training data, ``cosine``,
        ``score`` (or each trait) and ``text``, which is empty if the grader was saved
        without texts.
    differences : list of str
        For each of those, why it has another score than this essay; else empty.
    not_counted : DataFrame
        Each ``sentence`` that earned nothing, and the ``reason``.
    missing : DataFrame
        Up to ten words that mark high scores and that this essay lacks: ``word``, and
        its share of the ``best_essays`` (the top third) and of the ``other_essays``.

    Examples
    --------
    >>> from sklearn_lsa import EssayGrader
    >>> from sklearn_lsa.datasets import load_heart
    >>> heart = load_heart()
    >>> grader = EssayGrader().fit(heart.essays[:60], heart.scores[:60])
    >>> grader.explain(heart.essays[60]).nearest.shape
    (10, 4)
    """

    score: Any
    low: Any
    high: Any
    reasons: str
    contributions: pd.Series
    probabilities: pd.Series
    sentences: pd.DataFrame
    nearest: pd.DataFrame
    differences: list[str]
    not_counted: pd.DataFrame
    missing: pd.DataFrame

    def __repr__(self) -> str:
        traits = self.nearest.columns.drop(["row", "cosine", "text"])
        marks = np.column_stack(
            [
                np.array(each, object).ravel()
                for each in (self.score, self.low, self.high)
            ]
        )
        lines = [
            "{} {} (90% interval {} to {})".format(
                "Score" if trait == "score" else trait, *map(mark_text, row)
            )
            for trait, row in zip(traits, marks, strict=True)
        ]
        if self.reasons:
            lines.append(f"Needs review: {self.reasons}")
        # With traits, the summary is of their mean.
        parts = self.contributions.groupby(level=-1, sort=False).mean().round(2)
        terms = [f"{kind} {n:+.2f}" for kind, n in parts[1:].items() if n]
        lines.append(", ".join([f"Baseline {parts.iloc[0]:.2f}", *terms]))
        effects = self.sentences.iloc[:, 1:].mean(axis=1)
        effects = effects.set_axis(self.sentences.iloc[:, 0]).sort_values()
        for word, own in (
            ("Raised", effects[effects > 0][-1:]),
            ("Lowered", effects[effects < 0][:1]),
        ):
            lines += [f"{word} most ({n:+.2f}): {text}" for text, n in own.items()]
        printed = self.nearest.head(_NEIGHBOURS_PRINTED).to_dict("records")
        for near, difference in zip(printed, self.differences, strict=False):
            scored = ", ".join(mark_text(near[trait]) for trait in traits)
            opening = shorten(near["text"], _OPENING_CHARACTERS, placeholder=" ...")
            lines.append(
                f"Like row {near['row']}, scored {scored}: {opening}".rstrip(": ")
            )
            if difference:
                lines.append(f"  {difference}")
        for sentence, reason in self.not_counted.to_numpy():
            lines.append(f"Not counted ({reason}): {sentence}")
        if len(self.missing):
            lines.append(f"Better essays mention: {', '.join(self.missing['word'])}")
        return "\n".join(lines)


def explain_essay(
    graded: Graded, traits: list[str], assessed: pd.Series, **evidence: Any
) -> Explanation:
    """Explain the one essay of ``graded``, given its row of ``assess``.

    ``evidence`` holds its contributions, probabilities and sentences.
    """
    prompt, screened = graded.prompt, graded.screened
    (not_counted,) = list_not_counted(graded)
    near, cosines = _nearest(graded)
    examples = prompt.examples
    marks = examples.marks[near] if examples else np.empty((0, len(traits)))
    nearest = {"row": examples.rows[near] if examples else near, "cosine": cosines}
    levels, spreads = np.full((2, len(traits)), np.nan)
    numbers = graded.numbers()
    for column, name in enumerate(traits):
        if trait := prompt.traits.get(name):
            scale, spreads[column] = trait.scale, trait.spread
            (levels[column],) = scale.orient(scale.round(numbers[name]))
            own = scale.orient(marks[:, column])
            nearest[name or "score"] = (
                own if scale.names is None else scale.to_marks(own)
            )
    nearest["text"] = np.array(
        [examples.texts[row] for row in near] if examples else [], object
    )
    (n_words,) = screened.counted.per_essay()
    any_lost = n_words < screened.essays.per_essay()[0]

    def by_trait(suffix: str, heading: str) -> Any:
        if UNNAMED in numbers:
            return np.array(assessed[heading]).item()
        return pd.Series({name: assessed[name + suffix] for name in numbers})

    has_direction = all(t.scale.is_direction_known for t in prompt.traits.values())
    used = {stem(word, "english") for word in screened.essays.vocabulary}
    key_words = examples.key_words if examples and has_direction else []
    missing = [row for row in key_words if stem(row[0], "english") not in used]
    return Explanation(
        score=by_trait("", "score"),
        low=by_trait("_low", "low"),
        high=by_trait("_high", "high"),
        reasons=assessed["reasons"],
        **evidence,
        nearest=pd.DataFrame(nearest),
        differences=[
            _difference(examples, row, levels, spreads, n_words, any_lost)
            * has_direction
            for row in near
            if examples
        ],
        not_counted=pd.DataFrame(not_counted, columns=["sentence", "reason"]),
        missing=pd.DataFrame(
            missing[:_MISSING_WORDS], columns=["word", "best_essays", "other_essays"]
        ),
    )


def sentence_effects(
    model: FittedGrader, graded: Graded, measures: Scores, encoder: Any
) -> pd.DataFrame:
    """Score the one essay of ``graded`` again without each of its sentences."""
    sentences, is_counted = graded.screened.counted.sentences, graded.screened.gradable
    # A very long essay is taken in runs of sentences, which bounds the work.
    runs = list(gen_batches(len(sentences) or 1, len(sentences) // _MAX_RUNS + 1))
    texts = [" ".join(sentences[: run.start] + sentences[run.stop :]) for run in runs]
    texts.append(" ".join(sentences))
    prompts = {graded.prompt_name: np.arange(len(texts))}
    rows = EssayRows(texts, prompts, measures.repeat(len(texts), axis=0))
    scores = pd.concat(
        pd.DataFrame(batch.scores) for batch in model.grade(rows, encoder)
    )
    signs = [
        1 if t.scale.higher_is_better else -1 for t in graded.prompt.traits.values()
    ]
    effects = (scores.iloc[-1] - scores[:-1].reset_index(drop=True)) * signs
    effects.insert(0, "sentence", [" ".join(sentences[run]) for run in runs], True)
    return effects.rename(columns={UNNAMED: "effect"})[: None if is_counted[0] else 0]


def _nearest(graded: Graded) -> tuple[Indices, Scores]:
    """Find the scored essays on the same prompt that are nearest in the space."""
    if graded.prompt.stages is None:
        return np.empty(0, np.intp), np.empty(0)
    cosines = graded.prompt.stages.regressor.kernel_.cosines(graded.features)
    (near,) = largest(cosines, _NEIGHBOURS)
    near = near[cosines[0, near] > 0]
    return near, cosines[0, near].clip(max=1)


def _difference(
    examples: ScoredExamples,
    example: int,
    levels: Scores,
    spreads: Scores,
    n_words: float,
    any_lost: bool,
) -> str:
    """Say why an example's marks are not an essay's ``levels``, if they are not."""
    gaps = np.nan_to_num(
        (examples.marks[example] - levels) / np.where(spreads > 0, spreads, 1)
    )
    trait = np.abs(gaps).argmax()
    if abs(gaps[trait]) < _MIN_GAP:
        return ""
    better = gaps[trait] > 0
    mark, machine = examples.marks[example, trait], examples.held_out[example, trait]
    own, other = n_words, examples.n_words[example]
    longer, shorter = (other, own) if better else (own, other)
    if better and any_lost:
        why = "part of this essay was not counted"
    elif longer > _MIN_LENGTH_RATIO * shorter:
        why = f"it has {other:g} counted words, and this essay {own:g}"
    elif abs(machine - levels[trait]) < abs(machine - mark):
        why = "its raters differed from the machine, which scores the two alike"
    else:
        why = "it shares the subject, but not the wording and form that raters reward"
        if better:
            why = "it has more of the wording and form that raters reward"
    return f"It scored {'better' if better else 'worse'}: {why}."
