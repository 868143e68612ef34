"""Fit the grader: each prompt's model, the pooled one, and the blend of the two."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from sklearn_lsa.grading.essays import (
    Mask,
    TokenizedEssays,
    distinct_essays,
    essay_batches,
)
from sklearn_lsa.grading.features.surface import surface_measures
from sklearn_lsa.grading.features.transformer import (
    CountedEssays,
    EssayFeatures,
    FeatureTransformer,
)
from sklearn_lsa.grading.frequencies import WordFrequencies, without_own_group
from sklearn_lsa.grading.inputs import EssayRows
from sklearn_lsa.grading.model.regressor import EssayRegressor, HeldOut
from sklearn_lsa.grading.model.selection import length_residuals
from sklearn_lsa.grading.ngram_index import Indices
from sklearn_lsa.grading.prompts.models import (
    EssayModel,
    GraderModel,
    PromptModel,
    ScoredExamples,
    predict_screened,
    with_encoding,
    word_statistics,
)
from sklearn_lsa.grading.prompts.phrases import KeyPhrases
from sklearn_lsa.grading.prompts.scales import MIN_MARKS, Prompt, PromptScale
from sklearn_lsa.grading.prompts.traits import HeldOutTrait, TraitModel, blend
from sklearn_lsa.grading.screening.flags import Flagger
from sklearn_lsa.grading.screening.screen import Screen, ScreenedEssays
from sklearn_lsa.rating_scale import Scores
from sklearn_lsa.threads import borrow_blas_threads

# With fewer scored essays, a prompt is left to the pooled model, if there is one.
_MIN_ESSAYS_FOR_OWN_MODEL = 6
# The pooled model takes about this many essays, evenly from the prompts, but at least
# this many of each. A prompt that has more can rely on its own model.
_POOLED_ESSAYS, _MIN_POOLED_PER_PROMPT = 2000, 30
_ESSAYS_FOR_SHIFT = 200
# An essay is unusual if it is a little less similar to any scored essay than the least
# similar of them are to the others, or much longer than the longest.
_UNUSUAL_SHARE, _SIMILARITY_MARGIN, _LENGTH_MARGIN = 0.005, 0.95, 1.5


@dataclass
class _Prompt:
    """One prompt's distinct scored essays, and what has been fitted to them so far."""

    name: Prompt
    #: All its rows in ``X``, and the position of each among the distinct essays.
    rows: Indices
    positions: Indices
    first_rows: Indices
    targets: Scores
    weights: Scores
    counted: CountedEssays
    gradable: Mask
    #: Held-out z-scores, as in ``HeldOutTrait``.
    own: Scores
    pooled: Scores
    unseen: Scores
    model: EssayModel | None = None
    phrases: KeyPhrases | None = None
    statistics: tuple[Scores, ...] = ()


@dataclass(frozen=True)
class Training:
    """The checked input of ``EssayGrader.fit``."""

    essays: EssayRows
    #: The rows with any mark to learn from. Some prompts have none.
    prompts: dict[Prompt, Indices]
    tokenized: dict[Prompt, TokenizedEssays]
    #: Z-scores, with a column for each trait of ``scales``.
    targets: Scores
    weights: Scores
    scales: dict[str, dict[Prompt, PromptScale]]
    sources: dict[Prompt, list[str]]
    vectorizer: Any
    encoder: Any

    def fit(self) -> tuple[GraderModel, Scores]:
        """Return the model, and each row's held-out scores; NaN if it was not used."""
        is_pooled = sum(len(rows) > 0 for rows in self.prompts.values()) > 1
        prompts = [self._fit_prompt(name, is_pooled) for name in self.prompts]
        scored = [prompt for prompt in prompts if len(prompt.rows)]
        pooled, shifts = scored[0].model, np.zeros(len(self.scales))
        if is_pooled:
            pooled, shifts = self._fit_pooled(scored)
        assert pooled is not None

        traits = self._fit_traits(prompts, pooled, shifts)
        held_out = np.full(self.targets.shape, np.nan)
        models = {}
        for prompt, own_traits in zip(prompts, traits, strict=True):
            models[prompt.name], scores = self._finish(prompt, own_traits, pooled)
            held_out[prompt.rows] = scores[prompt.positions]
        return GraderModel(list(self.scales), models, pooled), held_out

    def _fit_prompt(self, name: Prompt, is_pooled: bool) -> _Prompt:
        rows = self.prompts[name]
        # Copies become one weighted essay, so that none stands in for its twin.
        text = self.tokenized[name]
        first, positions = distinct_essays(text, self.essays.measures[rows])
        targets, weights = _merge_copies(
            self.targets[rows], self.weights[rows], positions
        )
        text = text.take(first)
        gradable = text.per_essay() > 0
        if len(rows) and not is_pooled:
            _check_enough(gradable)

        screened = None
        if gradable.sum() >= (_MIN_ESSAYS_FOR_OWN_MODEL if is_pooled else 1):
            screen = Screen()
            screened = screen.fit_transform(text, self.sources[name])
            text, gradable = screened.counted, screened.gradable
        counted = with_encoding(text, self.essays.measures[rows[first]], self.encoder)
        prompt = _Prompt(
            name, rows, positions, rows[first], targets, weights, counted, gradable,
            *np.full((3, *targets.shape), np.nan),
        )  # fmt: skip
        if screened is not None:
            frequencies = screened.counted_frequencies
            features, prompt.model, held_out = self._fit_model(
                screen, screened, frequencies, counted, targets, weights
            )
            prompt.own = held_out.predictions
            prompt.statistics = word_statistics(screened)
            residuals = length_residuals(targets, features.surface).mean(axis=1)
            prompt.phrases = KeyPhrases(text, np.nanmean(targets, axis=1), residuals)
            # The n-grams are large, and only the kernel needs them from here on.
            prompt.counted = CountedEssays(text, counted.measures, counted.encoded)
        return prompt

    def _fit_pooled(self, prompts: list[_Prompt]) -> tuple[EssayModel, Scores]:
        """Fit on the first essays of each prompt, which are a random sample of them.

        Also return how far each trait's predictions move on a prompt that is new.
        """
        sizes = [len(prompt.targets) for prompt in prompts]
        ranks = np.concatenate(list(map(np.arange, sizes)))
        last_rank = np.sort(ranks)[:_POOLED_ESSAYS].max()
        limit = max(last_rank + 1, _MIN_POOLED_PER_PROMPT)
        sizes = np.minimum(sizes, limit).tolist()
        # The prompts take turns, so that the landmarks cover them all.
        order = np.argsort(ranks[ranks < limit], kind="stable")
        owners = np.repeat(np.arange(len(prompts)), sizes)[order]
        counted = CountedEssays.concatenate(
            [p.counted.take(np.arange(n)) for p, n in zip(prompts, sizes, strict=True)]
        ).take(order)
        targets = np.vstack([prompt.targets[:limit] for prompt in prompts])[order]
        weights = np.concatenate([prompt.weights[:limit] for prompt in prompts])[order]
        _check_enough(counted.text.per_essay() > 0)

        screen = Screen(topical=False)
        screened = screen.fit_transform(counted.text, [])
        frequencies = screen.frequencies.look_up(counted.text, training=True)
        features, model, held_out = self._fit_model(
            screen, screened, frequencies, counted, targets, weights, owners
        )
        for number, prompt in enumerate(prompts):
            own = np.flatnonzero(owners == number)
            prompt.pooled[: len(own)] = held_out.predictions[own]
            own = own[own < len(held_out.group_predictions)]
            prompt.unseen[: len(own)] = held_out.group_predictions[own]

        # A new prompt's topic words are unknown, and would pass for misspellings.
        surface = surface_measures(
            counted.text, without_own_group(frequencies, counted.text, owners)
        )
        rows = np.arange(min(len(owners), _ESSAYS_FOR_SHIFT))
        as_seen = features.take(rows)
        as_new = replace(features, surface=surface).take(rows)
        new, seen = (model.regressor.predict(each)[0] for each in (as_new, as_seen))
        return model, (new - seen).mean(axis=0)

    def _fit_model(
        self,
        screen: Screen,
        screened: ScreenedEssays,
        frequencies: WordFrequencies,
        counted: CountedEssays,
        targets: Scores,
        weights: Scores,
        groups: Indices | None = None,
    ) -> tuple[EssayFeatures, EssayModel, HeldOut]:
        transformer, regressor = FeatureTransformer(), EssayRegressor()
        transformer.fit(counted.text, self.vectorizer, np.nanmean(targets, axis=1))
        features = transformer.transform(counted, frequencies)
        # Past the landmarks, most of the work is in BLAS, which has its own threads.
        is_small = len(targets) <= regressor.max_landmarks
        with borrow_blas_threads() if is_small else nullcontext():
            held_out = regressor.fit_held_out(features, targets, weights, groups)
        usable = screened.gradable | ~screened.gradable.any()
        least = np.quantile(held_out.similarities[usable], _UNUSUAL_SHARE)
        longest = screened.essays.per_essay().max()
        limits = float(_SIMILARITY_MARGIN * least), float(_LENGTH_MARGIN * longest)
        flagger = Flagger(screened)
        model = EssayModel(screen, flagger, transformer, regressor, *limits)
        return features, model, held_out

    def _fit_traits(
        self, prompts: list[_Prompt], pooled: EssayModel, shifts: Scores
    ) -> list[dict[str, TraitModel]]:
        """For each prompt and trait, blend the two models and calibrate the result."""
        shares = np.zeros((len(prompts), len(self.scales)))
        for column, shift in enumerate(shifts):
            trait = self._held_out(prompts, column, shift)
            shares[:, column] = list(map(trait.pooled_share, range(len(prompts))))
        for prompt in compress(prompts, map(np.any, shares)):
            _predict_the_rest(pooled, prompt)

        traits: list[dict[str, TraitModel]] = [{} for _ in prompts]
        for column, (name, scales) in enumerate(self.scales.items()):
            trait = self._held_out(prompts, column, shifts[column])
            blended = blend(trait.own, trait.pooled, shares[trait.prompts, column])
            for number, prompt in enumerate(prompts):
                marks, share = prompt.targets[:, column], shares[number, column]
                # Many essays without a single mark show that the trait does not apply.
                if len(marks) < MIN_MARKS or not np.isnan(marks).all():
                    scale = scales[prompt.name]
                    own = TraitModel(trait, blended, number, share, scale)
                    traits[number][name] = own
        return traits

    def _held_out(
        self, prompts: list[_Prompt], column: int, shift: float
    ) -> HeldOutTrait:
        scales = list(self.scales.values())[column]
        owners = np.repeat(np.arange(len(prompts)), [len(p.targets) for p in prompts])
        weights = np.concatenate([prompt.weights for prompt in prompts])
        return HeldOutTrait(
            weights=weights / weights.mean(),
            gradable=np.concatenate([prompt.gradable for prompt in prompts]),
            prompts=owners,
            unseen_shift=shift,
            scales=np.array([scales[prompt.name].group for prompt in prompts])[owners],
            **{
                name: np.concatenate([getattr(p, name)[:, column] for p in prompts])
                for name in ("targets", "own", "pooled", "unseen")
            },
        )

    def _finish(
        self, prompt: _Prompt, traits: dict[str, TraitModel], pooled: EssayModel
    ) -> tuple[PromptModel, Scores]:
        """Return a prompt's model, and the held-out scores of its distinct essays."""
        marks, oriented, scores = np.full((3, *prompt.targets.shape), np.nan)
        for i, name in enumerate(self.scales):
            if trait := traits.get(name):
                blended = blend(prompt.own[:, i], prompt.pooled[:, i], trait.share)
                oriented[:, i] = trait.clip(trait.predict(blended), prompt.gradable)
                scores[:, i] = trait.scale.scale.orient(oriented[:, i])
                marks[:, i] = (
                    trait.scale.mean + trait.scale.spread * prompt.targets[:, i]
                )
        own, examples = prompt.model, None
        if own is None:
            screen = pooled.screen.with_source(self.sources[prompt.name])
            flagger = pooled.flagger
        else:
            screen, flagger, n = own.screen, own.flagger, own.regressor.max_landmarks
            texts = [self.essays.texts[row] for row in prompt.first_rows[:n]]
            columns = *prompt.statistics, marks.round(9), oriented
            examples = ScoredExamples(
                prompt.first_rows[:n], texts, *(c[:n] for c in columns)
            )
        model = PromptModel(
            screen, flagger, own, examples, prompt.phrases, traits, len(marks)
        )
        return model, scores


def _merge_copies(
    targets: Scores, weights: Scores, positions: Indices
) -> tuple[Scores, Scores]:
    """Give each distinct essay its copies' mean marks and total weight."""
    rated = ~np.isnan(targets) * weights[:, np.newaxis]
    sums, totals = (
        pd.DataFrame(table).groupby(positions).sum()
        for table in (np.nan_to_num(targets) * rated, rated)
    )
    means = (sums / totals).to_numpy().round(12)
    return means, np.bincount(positions, weights).astype(float)


def _predict_the_rest(pooled: EssayModel, prompt: _Prompt) -> None:
    """Fill in the pooled predictions of the essays that were not in its sample."""
    rest = np.flatnonzero(np.isnan(prompt.pooled[:, 0]))
    texts = prompt.counted.text.texts
    for batch in essay_batches([texts[row] for row in rest]) if len(rest) else ():
        prompt.pooled[rest[batch]] = predict_screened(
            pooled, prompt.counted.take(rest[batch])
        )


def _check_enough(has_words: Mask) -> None:
    if has_words.sum() < 2:
        raise ValueError(
            f"EssayGrader needs at least 2 different essays with words, got "
            f"{has_words.sum()}. Dependable scores take about 150."
        )
