"""What a fitted grader has learned, and the way that an essay takes through it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sklearn_lsa.arrays import Indices, Mask, Scores
from sklearn_lsa.grading.advice.adviser import Adviser
from sklearn_lsa.grading.essays import Essays, essay_batches
from sklearn_lsa.grading.features.blocks import FeatureBlocks, Features
from sklearn_lsa.grading.inputs import EssayRows, InputColumns
from sklearn_lsa.grading.model.regressor import EssayRegressor
from sklearn_lsa.grading.model.trait import TraitModel, blend
from sklearn_lsa.grading.reference import Reference
from sklearn_lsa.grading.screening.copies import CopyFinder
from sklearn_lsa.grading.screening.screen import UNUSUAL, Screen, Screened
from sklearn_lsa.grading.screening.source import SourceCheck
from sklearn_lsa.rating_scale import RatingScale
from sklearn_lsa.rating_scale.traits import UNNAMED


@dataclass
class Stages:
    """The stages that are fitted on one set of essays: a prompt's, or all prompts'."""

    screen: Screen
    features: FeatureBlocks
    regressor: EssayRegressor
    copies: CopyFinder

    def describe(self, counted: Essays) -> Features:
        """Return the features of essays that another screen has passed."""
        frequencies = self.screen.frequencies_.transform(counted)
        return self.features.transform(counted, frequencies)

    def predict(self, features: Features) -> tuple[Scores, Mask]:
        """Predict z-scores, and mark the essays that are unlike any scored one."""
        scores, is_unusual = self.regressor.predict(features)
        return scores + self.features.prior(features), is_unusual


@dataclass
class ScoredExamples:
    """The scored essays that ``explain``, ``feedback`` and ``drift`` compare with."""

    #: Positions in the training data.
    rows: Indices
    texts: list[str]
    #: As from ``Screened.word_statistics``.
    n_words: Scores
    unknown_shares: Scores
    #: The raters' scores, and the machine's held-out ones, oriented and by trait.
    marks: Scores
    held_out: Scores
    #: Words of the better essays, each with its share of those and of the rest.
    key_words: list[Any]
    #: None in a grader of 0.2.0.
    adviser: Adviser | None


@dataclass
class Prompt:
    """What is known of one prompt."""

    n_scored: int
    source: SourceCheck
    #: Without the traits that this prompt is not rated on.
    traits: dict[str, TraitModel]
    #: Both are None with too few scored essays. The pooled stages then serve.
    stages: Stages | None = None
    examples: ScoredExamples | None = None
    reference: Reference | None = None


@dataclass(frozen=True)
class Graded:
    """One batch of essays on one prompt, screened and scored."""

    #: Positions in ``X``.
    rows: Indices
    texts: list[str]
    prompt_name: str
    prompt: Prompt
    screened: Screened
    features: Features
    #: Empty unless the prompt borrows from the pooled stages.
    pooled_features: Features
    #: The z-scores that the prompt's reference adds.
    prior: Scores
    #: By trait. They are oriented, and not yet clipped.
    scores: dict[str, Scores]

    def numbers(self) -> dict[str, Scores]:
        """Return each trait's continuous scores, as the raters would write them."""
        return {
            name: trait.scale.orient(
                trait.finish(self.scores[name], self.screened.gradable)
            )
            for name, trait in self.prompt.traits.items()
        }


@dataclass
class FittedGrader:
    """Everything that ``EssayGrader.fit`` learns."""

    columns: InputColumns
    traits: list[str]
    prompts: dict[str, Prompt]
    #: None if only one prompt has scored essays.
    pooled: Stages | None

    def prompt(self, name: str) -> Prompt:
        """Return a prompt, or what stands for those that training did not see."""
        return self.prompts.get(name) or self.prompts[UNNAMED]

    def stages(self, prompt: Prompt | None = None) -> Stages:
        """Return a prompt's own stages, or else those that serve any prompt."""
        if found := (prompt and prompt.stages) or self.pooled:
            return found
        only = next(p.stages for p in self.prompts.values() if p.stages)
        return replace(only, screen=only.screen.for_other_prompts())

    def rows_by_scale(self, rows: EssayRows, trait: str) -> dict[RatingScale, Indices]:
        """Group the rows whose prompts are rated on a trait by its scale."""
        groups = defaultdict(list)
        for name, own in rows.prompts.items():
            if found := self.prompt(name).traits.get(trait):
                groups[found.scale].append(own)
        return {scale: np.concatenate(parts) for scale, parts in groups.items()}

    def grade(self, rows: EssayRows, encoder: Any) -> Iterator[Graded]:
        """Screen and score essays, a prompt and a batch at a time."""
        for name, own in rows.prompts.items():
            for batch in essay_batches([rows.texts[row] for row in own]):
                yield self._grade(rows, own[batch], name, encoder)

    def _grade(
        self, rows: EssayRows, batch: Indices, name: str, encoder: Any
    ) -> Graded:
        prompt, texts = self.prompt(name), [rows.texts[row] for row in batch]
        stages = self.stages(prompt)
        essays = Essays.from_texts(texts, rows.measures[batch])
        screened = stages.screen.transform(essays, prompt.source)
        counted = screened.counted.encode(encoder)
        features = stages.features.transform(counted, screened.frequencies)
        own, is_unusual = stages.predict(features)
        screened.flags[UNUSUAL] |= is_unusual & screened.gradable

        pooled, pooled_features, prior = own, {}, np.zeros_like(own)
        borrows = any(trait.pooled_share for trait in prompt.traits.values())
        if self.pooled and prompt.stages and borrows:
            pooled_features = self.pooled.describe(counted)
            pooled, _ = self.pooled.predict(pooled_features)
        if reference := prompt.reference:
            prior = reference.prior(reference.similarity(list(counted.texts)))
        scores = {
            trait_name: trait.predict(
                blend(own[:, i], pooled[:, i], trait.pooled_share) + prior[:, i]
            )
            for i, trait_name in enumerate(self.traits)
            if (trait := prompt.traits.get(trait_name))
        }
        return Graded(
            batch,
            texts,
            name,
            prompt,
            screened,
            features,
            pooled_features,
            prior,
            scores,
        )
