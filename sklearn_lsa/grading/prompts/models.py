"""A fitted grader: a model for each prompt, and one pooled over all of them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sklearn_lsa.embedding import vectorize
from sklearn_lsa.grading.essays import Mask, TokenizedEssays, essay_batches
from sklearn_lsa.grading.features.transformer import (
    CountedEssays,
    EssayFeatures,
    FeatureTransformer,
)
from sklearn_lsa.grading.inputs import EssayRows
from sklearn_lsa.grading.layout import split_layout
from sklearn_lsa.grading.model.regressor import EssayRegressor
from sklearn_lsa.grading.ngram_index import Indices
from sklearn_lsa.grading.prompts.phrases import KeyPhrases
from sklearn_lsa.grading.prompts.scales import Prompt
from sklearn_lsa.grading.prompts.traits import TraitModel, blend
from sklearn_lsa.grading.reuse import tokenize
from sklearn_lsa.grading.screening.flags import Flagger
from sklearn_lsa.grading.screening.screen import Screen, ScreenedEssays
from sklearn_lsa.rating_scale import RatingScale, Scores


@dataclass(frozen=True)
class EssayModel:
    """All that is learned from one set of scored essays: a prompt's, or the pool's."""

    screen: Screen
    flagger: Flagger
    transformer: FeatureTransformer
    regressor: EssayRegressor
    #: Past these, an essay is unlike any scored one.
    min_similarity: float
    max_words: float


@dataclass(frozen=True)
class ScoredExamples:
    """The scored essays that ``explain`` and ``drift`` compare with."""

    #: Positions in the training data.
    rows: Indices
    texts: list[str]
    #: As from ``word_statistics``.
    n_words: Scores
    unknown_shares: Scores
    #: The raters' scores, and the machine's held-out ones, oriented and by trait.
    marks: Scores
    held_out: Scores


@dataclass(frozen=True)
class PromptModel:
    """How one prompt's essays are screened, scored and explained."""

    screen: Screen
    flagger: Flagger
    #: None with too few scored essays, and then so are the examples and phrases.
    own: EssayModel | None
    examples: ScoredExamples | None
    phrases: KeyPhrases | None
    #: Without the traits that this prompt is not rated on.
    traits: dict[str, TraitModel]
    n_scored: int


@dataclass(frozen=True)
class GradedEssays:
    """One batch of essays on one prompt."""

    rows: Indices
    texts: list[str]
    prompt: str
    model: PromptModel
    screened: ScreenedEssays
    features: EssayFeatures
    #: Oriented, and not yet clipped.
    scores: dict[str, Scores]
    is_unusual: Mask

    def list_not_counted(self) -> list[list[tuple[str, str]]]:
        """List the sentences of each essay that earned nothing, with the reasons."""
        layouts = map(split_layout, self.texts)
        return [
            [(line, "heading") for line in layout.heading]
            + screened_out
            + [(line, "reference") for line in layout.references]
            for layout, screened_out in zip(
                layouts, self.screened.list_not_counted(), strict=True
            )
        ]

    def numbers(self) -> dict[str, Scores]:
        """Return each trait's continuous scores, as the raters would write them."""
        return {
            name: trait.scale.scale.orient(
                trait.clip(self.scores[name], self.screened.gradable)
            )
            for name, trait in self.model.traits.items()
        }


@dataclass(frozen=True)
class GraderModel:
    """Everything that a fitted grader has learned."""

    traits: list[str]
    prompts: dict[Prompt, PromptModel]
    #: With one prompt, this is its own model.
    pooled: EssayModel

    def prompt_model(self, prompt: Prompt) -> PromptModel:
        """Return a prompt's model, or the one for prompts that training did not see."""
        return self.prompts.get(prompt) or self.prompts[None]

    def rows_by_scale(
        self, essays: EssayRows, trait: str
    ) -> dict[RatingScale, Indices]:
        """Group the rows whose prompts are rated on a trait by its scale."""
        rows = defaultdict(list)
        for prompt, own in essays.prompts.items():
            if found := self.prompt_model(prompt).traits.get(trait):
                rows[found.scale.scale].append(own)
        return {scale: np.concatenate(parts) for scale, parts in rows.items()}

    def grade(self, essays: EssayRows, encoder: Any) -> Iterator[GradedEssays]:
        """Screen and score essays, a prompt and a batch at a time."""
        for prompt, rows in essays.prompts.items():
            texts = [essays.texts[row] for row in rows]
            for batch in essay_batches(texts):
                tokenized = tokenize(texts[batch])
                screened = self.prompt_model(prompt).screen.transform(tokenized)
                counted = with_encoding(
                    screened.counted, essays.measures[rows[batch]], encoder
                )
                yield self._grade(rows[batch], texts[batch], prompt, screened, counted)

    def _grade(
        self,
        rows: Indices,
        texts: list[str],
        prompt: str,
        screened: ScreenedEssays,
        counted: CountedEssays,
    ) -> GradedEssays:
        model = self.prompt_model(prompt)
        closest = model.own or self.pooled
        features = closest.transformer.transform(counted, screened.counted_frequencies)
        own, similarities = closest.regressor.predict(features)
        borrows = closest is not self.pooled and any(
            t.share for t in model.traits.values()
        )
        pooled = predict_screened(self.pooled, counted) if borrows else own
        scores = {
            name: trait.predict(blend(own[:, column], pooled[:, column], trait.share))
            for column, name in enumerate(self.traits)
            if (trait := model.traits.get(name))
        }
        is_unusual = similarities < closest.min_similarity
        is_unusual |= screened.essays.per_essay() > closest.max_words
        return GradedEssays(
            rows, texts, prompt, model, screened, features, scores, is_unusual
        )


def with_encoding(
    text: TokenizedEssays, measures: Scores, encoder: Any
) -> CountedEssays:
    """Join the counted text of essays with their measures and encoded vectors."""
    encoded = np.empty((text.n_essays, 0))
    if encoder is not None and text.n_essays:
        encoded = vectorize(encoder, text.texts)
    return CountedEssays(text, measures, encoded)


def predict_screened(model: EssayModel, essays: CountedEssays) -> Scores:
    """Predict the z-scores of essays that another model's screen has passed."""
    frequencies = model.screen.frequencies.look_up(essays.text, training=False)
    return model.regressor.predict(model.transformer.transform(essays, frequencies))[0]


def word_statistics(screened: ScreenedEssays) -> tuple[Scores, Scores]:
    """Return the number of counted words, and the share of all that earn nothing."""
    counted = screened.counted
    n_known = counted.per_essay(screened.counted_frequencies.word_df > 0)
    return counted.per_essay(), 1 - n_known / screened.essays.per_essay().clip(1)
