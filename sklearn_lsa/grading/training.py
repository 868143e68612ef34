"""Fit the grader: each prompt's stages, the pooled ones, and then each trait."""

from contextlib import nullcontext
from typing import Any

import numpy as np
import pandas as pd

from sklearn_lsa.arrays import Indices, Mask, Scores
from sklearn_lsa.grading.advice.adviser import Adviser
from sklearn_lsa.grading.advice.key_words import find_key_words
from sklearn_lsa.grading.essays import Essays, distinct_essays, essay_batches
from sklearn_lsa.grading.features import blocks
from sklearn_lsa.grading.features.vocabulary import Vocabulary
from sklearn_lsa.grading.features.wording import MAX_LANDMARKS
from sklearn_lsa.grading.fitted import FittedGrader, Prompt, ScoredExamples, Stages
from sklearn_lsa.grading.frequencies import without_own_group
from sklearn_lsa.grading.inputs import EssayRows, InputColumns, list_prompts
from sklearn_lsa.grading.model.regressor import EssayRegressor
from sklearn_lsa.grading.model.trait import HeldOut, TraitModel, blend
from sklearn_lsa.grading.reference import Reference, fit_priors
from sklearn_lsa.grading.screening.copies import CopyFinder
from sklearn_lsa.grading.screening.screen import Screen, Screened
from sklearn_lsa.grading.screening.source import SourceCheck
from sklearn_lsa.rating_scale.prompt_scales import MIN_MARKS, assign_scales
from sklearn_lsa.rating_scale.traits import setting_for
from sklearn_lsa.text.documents import one_or_many
from sklearn_lsa.threads import borrow_blas_threads

# With fewer scored essays, a prompt is left to the pooled stages, if there are any.
_MIN_ESSAYS_FOR_OWN_STAGES = 6
# The pooled stages take about this many essays, evenly from the prompts, but at least
# this many of each. A prompt that has more can rely on its own.
_POOLED_ESSAYS = 2000
_MIN_POOLED_PER_PROMPT = 30
_ESSAYS_FOR_SHIFT = 200


class Training:
    """One run of ``EssayGrader.fit``. ``settings`` are the grader's parameters.

    Marks become z-scores, and copies of an essay become one weighted essay, so that
    none stands in for its twin. The steps then fill in ``held_out``.
    """

    def __init__(
        self,
        rows: EssayRows,
        marks: dict[str, pd.Series],
        weights: Scores,
        settings: dict[str, Any],
    ) -> None:
        self.settings, self.texts = settings, rows.texts
        prompts = list_prompts(rows, marks, settings)
        essays = Essays.from_texts(rows.texts, rows.measures)
        self.scales, targets = {}, np.empty((len(weights), len(marks)))
        scale_settings = settings["levels"], settings["score_range"]
        for column, (trait, own) in enumerate(marks.items()):
            self.scales[trait], targets[:, column] = assign_scales(
                own, trait, prompts, essays.per_essay(), weights, *scale_settings
            )

        #: Each row's position among the distinct essays; -1 if it has no mark.
        self.positions = np.full(len(weights), -1)
        self.names = list(prompts)
        firsts: list[Indices] = []
        for members in prompts.values():
            rated = members[~np.isnan(targets[members]).all(axis=1)]
            first, positions = distinct_essays(essays.take(rated))
            self.positions[rated] = positions + sum(map(len, firsts))
            firsts.append(rated[first])
        #: The row of each distinct essay.
        self.rows = np.concatenate(firsts)
        self.essays = essays.take(self.rows)
        targets, weights = _merge_copies(targets, weights, self.positions)
        self.held_out = HeldOut(
            np.repeat(np.arange(len(firsts)), list(map(len, firsts))),
            weights / weights.mean(),
            self.essays.per_essay() > 0,
            targets,
            *np.full((3, *targets.shape), np.nan),
        )
        self.is_counted = np.ones(len(self.essays.sentences), bool)

    def fit(self, columns: InputColumns) -> tuple[FittedGrader, Scores]:
        """Return the result, and each row's held-out scores; NaN if it has no mark."""
        is_pooled = len(np.unique(self.held_out.prompts)) > 1
        if (n_written := self.held_out.gradable.sum()) < 2:
            raise ValueError(
                f"EssayGrader needs at least 2 different essays with words, got "
                f"{n_written}. Dependable scores take about 150."
            )
        least = _MIN_ESSAYS_FOR_OWN_STAGES if is_pooled else 1
        # The stages learn only what the references leave unexplained.
        held, references = self.held_out, self._read_references()
        texts = [self.texts[row] for row in self.rows]
        marks, self.priors = (
            held.targets,
            fit_priors(references, texts, held.prompts, held.targets, held.weights),
        )
        held.targets = marks - self.priors
        prompts = [self._fit_prompt(number, least) for number in range(len(self.names))]
        for number, reference in references.items():
            prompts[number].reference = reference
        pooled, shifts = (
            self._fit_pooled() if is_pooled else (None, np.zeros(len(self.scales)))
        )
        traits = map(self.held_out.trait, range(len(self.scales)))
        shares = np.array(
            [[t.pooled_share(p) for p in range(len(prompts))] for t in traits]
        )
        if pooled:
            self._predict_the_rest(
                pooled, (shares.sum(axis=0) > 0)[self.held_out.prompts]
            )
        held.targets = marks
        for predictions in held.own, held.pooled, held.as_new_prompt:
            predictions += self.priors
        scores = [
            self._fit_trait(prompts, i, shares[i], shift)
            for i, shift in enumerate(shifts)
        ]
        by_name = dict(zip(self.names, prompts, strict=True))
        held_out = np.vstack([np.transpose(scores), np.full(len(scores), np.nan)])
        return FittedGrader(columns, list(self.scales), by_name, pooled), held_out[
            self.positions
        ]

    def _read_references(self) -> dict[int, Reference]:
        """Return the reference of each prompt that has one, by the prompt's number."""
        return {
            number: Reference.read(
                given, setting_for(self.settings["question"], name), len(self.scales)
            )
            for number, name in enumerate(self.names)
            if (given := setting_for(self.settings["reference"], name)) is not None
        }

    def _fit_prompt(self, number: int, min_essays: int) -> Prompt:
        """Fit a prompt's source and, with ``min_essays``, its own stages."""
        held, in_prompt = self.held_out, self.held_out.prompts == number
        rows = np.flatnonzero(in_prompt)
        essays = self.essays.take(rows)
        prompt = Prompt(len(rows), SourceCheck().fit(self._source(number), essays), {})
        if held.gradable[rows].sum() < min_essays:
            return prompt

        screen = Screen()
        screened = screen.fit_transform(essays, prompt.source)
        prompt.stages, features, (held.own[rows], _) = self._fit_stages(
            screen, screened, rows
        )
        held.gradable[rows] = screened.gradable
        self.is_counted[in_prompt[self.essays.sentence_essays]] = screened.reasons == ""
        kept = self.rows[rows[:MAX_LANDMARKS]]
        scales = [own[self.names[number]] for own in self.scales.values()]
        by_trait = (held.targets + self.priors)[rows] * [s.spread for s in scales]
        overall = np.nanmean(by_trait + [s.mean for s in scales], axis=1)
        key_words = find_key_words(screened.counted, overall, features["form"])
        vocabulary = prompt.stages.features.vocabulary
        adviser = Adviser().fit(screened, vocabulary, self._source(number), overall)
        n_words, unknown = (each[: len(kept)] for each in screened.word_statistics())
        marks, scores = np.full((2, len(kept), len(self.scales)), np.nan)
        texts = [self.texts[row] for row in kept]
        prompt.examples = ScoredExamples(
            kept, texts, n_words, unknown, marks, scores, key_words, adviser
        )
        return prompt

    def _fit_pooled(self) -> tuple[Stages, Scores]:
        """Fit on the first essays of each prompt, which are a random sample of them.

        Also return how far each trait's predictions move on a prompt that is new.
        """
        held = self.held_out
        ranks = np.arange(len(held.prompts)) - held.prompts.searchsorted(held.prompts)
        limit = max(np.sort(ranks)[:_POOLED_ESSAYS].max() + 1, _MIN_POOLED_PER_PROMPT)
        # The prompts take turns, so that the landmarks cover them all.
        rows = np.argsort(ranks, kind="stable")[: (ranks < limit).sum()]
        essays, groups = (
            self.essays.keep(self.is_counted).take(rows),
            held.prompts[rows],
        )
        screen = Screen().for_other_prompts()
        screened = screen.fit_transform(essays, SourceCheck().fit([], essays))
        stages, features, predictions = self._fit_stages(screen, screened, rows, groups)
        held.pooled[rows], held.as_new_prompt[rows[:MAX_LANDMARKS]] = predictions

        # A new prompt's topic words are unknown, and would pass for misspellings.
        unfamiliar = without_own_group(screened.frequencies, screened.counted, groups)
        form = stages.features.form.transform(screened.counted, unfamiliar)
        new, seen = (
            stages.regressor.predict(blocks.take_rows(each, slice(_ESSAYS_FOR_SHIFT)))[
                0
            ]
            for each in (features | {"form": form}, features)
        )
        return stages, (new - seen).mean(axis=0)

    def _fit_stages(
        self,
        screen: Screen,
        screened: Screened,
        rows: Indices,
        groups: Indices | None = None,
    ) -> tuple[Stages, blocks.Features, tuple[Scores, Scores]]:
        """Fit what follows the screen; also give features and held-out predictions."""
        targets, weights = self.held_out.targets[rows], self.held_out.weights[rows]
        space = self.settings["vectorizer"], self.settings["n_components"]
        counted = screened.counted.encode(self.settings["encoder"])
        union = blocks.FeatureBlocks(
            blocks.Meaning(*space, np.nanmean(targets, axis=1)),
            encoded=blocks.Encoded() if counted.encoded.size else None,
            vocabulary=self._vocabulary(rows),
        )
        features = union.fit_transform(counted, screened.frequencies)
        regressor, prior = EssayRegressor(), union.prior(features)
        # Past the landmarks, most of the work is in BLAS, which has its own threads.
        with borrow_blas_threads() if len(rows) <= MAX_LANDMARKS else nullcontext():
            own, by_group = regressor.fit_predict(
                features, targets - prior, weights, counted.per_essay(), groups
            )
        predictions = own + prior, by_group + prior[: len(by_group)]
        return (
            Stages(screen, union, regressor, CopyFinder().fit(screened)),
            features,
            predictions,
        )

    def _vocabulary(self, rows: Indices) -> Vocabulary | None:
        """Return the block for ``language``, which knows the sources of ``rows``."""
        if (language := self.settings["language"]) is None:
            return None
        prompts = np.unique(self.held_out.prompts[rows])
        source = [text for number in prompts for text in self._source(number)]
        return Vocabulary(
            str(language).lower(), source, np.nanmean(self.held_out.targets[rows], 1)
        )

    def _source(self, number: int) -> list[str]:
        texts = setting_for(self.settings["source"], self.names[number])
        return [] if texts is None else one_or_many(texts, "source")

    def _predict_the_rest(self, pooled: Stages, borrows: Mask) -> None:
        """Fill in the pooled predictions of the essays that were not in its sample."""
        rest = np.flatnonzero(np.isnan(self.held_out.pooled[:, 0]) & borrows)
        counted = self.essays.keep(self.is_counted)
        for batch in (
            essay_batches([counted.texts[i] for i in rest]) if len(rest) else ()
        ):
            essays = counted.take(rest[batch]).encode(self.settings["encoder"])
            self.held_out.pooled[rest[batch]] = pooled.predict(pooled.describe(essays))[
                0
            ]

    def _fit_trait(
        self, prompts: list[Prompt], column: int, shares: Scores, shift: float
    ) -> Scores:
        """Calibrate one trait on each prompt, and return its held-out scores."""
        name, held = list(self.scales)[column], self.held_out.trait(column)
        scales = [self.scales[name][prompt] for prompt in self.names]
        groups = np.array([scale.group for scale in scales])[held.prompts]
        blended = blend(held.own, held.pooled, shares[held.prompts])
        scores = np.full(len(blended), np.nan)
        for number, (prompt, scale) in enumerate(zip(prompts, scales, strict=True)):
            in_prompt = held.prompts == number
            # Many essays without a single mark show that the trait does not apply.
            if in_prompt.sum() >= MIN_MARKS and np.isnan(held.targets[in_prompt]).all():
                continue
            trait = prompt.traits[name] = TraitModel(scale, shares[number])
            trait.fit(
                held, blended, scale.mean, in_prompt, groups == scale.group, shift
            )
            oriented = trait.finish(
                trait.predict(blended[in_prompt]), held.gradable[in_prompt]
            )
            scores[in_prompt] = trait.scale.orient(oriented)
            if examples := prompt.examples:
                marks = scale.mean + scale.spread * held.targets[in_prompt]
                examples.marks[:, column] = marks[:MAX_LANDMARKS].round(9)
                examples.held_out[:, column] = oriented[:MAX_LANDMARKS]
        return scores


def _merge_copies(
    targets: Scores, weights: Scores, positions: Indices
) -> tuple[Scores, Scores]:
    """Give each distinct essay its copies' mean marks and total weight."""
    rated = ~np.isnan(targets) * weights[:, np.newaxis]
    sums, totals, merged = (
        pd.DataFrame(table).groupby(positions).sum().loc[0:]
        for table in (np.nan_to_num(targets) * rated, rated, weights)
    )
    return (sums / totals).to_numpy().round(12), merged[0].to_numpy()
