"""Check a report's inputs, and divide them into parts: a trait on a prompt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from sklearn_lsa.folds import Folds, count_rows, nested_models, setting
from sklearn_lsa.parameters import check_sample_weight
from sklearn_lsa.rating_scale import RatingScale, check_scores
from sklearn_lsa.rating_scale.calibration import calibrate
from sklearn_lsa.rating_scale.prompt_scales import group_by_marks
from sklearn_lsa.rating_scale.traits import prompt_key, setting_for, trait_table
from sklearn_lsa.report.raters import Raters, match_raters
from sklearn_lsa.report.subgroups import check_subgroups


@dataclass(frozen=True)
class Part:
    """The essays that were rated for one trait on one prompt, and so share a scale."""

    #: The "prompt" and the "trait", as far as the report has them.
    labels: dict[str, Any]
    #: Indexed by row number: the "human" score, "weight" and bootstrap "cluster"; later
    #: also "machine", "rounded", "word_count" and any review "flag".
    essays: pd.DataFrame
    scale: RatingScale
    raters: Raters | None
    #: Agreement at equal length, and each kind of evidence's share of the variance.
    drivers: dict[str, float] = field(default_factory=dict)

    @property
    def sign(self) -> int:
        """The factor that makes a difference of scores positive when it is a gain."""
        return 1 if self.scale.higher_is_better else -1


class ReportInputs:
    """The checked arguments of ``agreement_report``.

    ``tie_breakers`` are as in ``Folds``.
    """

    def __init__(
        self,
        estimator: Any,
        X: Any,
        y: Any,
        ratings: Any,
        subgroups: Any,
        groups: Any,
        cv: Any,
        prompts: Any,
        levels: Any,
        sample_weight: Any,
        tie_breakers: Sequence[Any] = (),
    ) -> None:
        n_essays = count_rows(X)
        self.y = trait_table(y, "y", n_essays)
        if n_essays < 2:
            raise ValueError(f"A report needs at least 2 essays, got {n_essays}.")
        if ratings is not None and self.y.shape[1] == 1:
            ratings = {self.y.columns[0]: ratings}
        ratings = {} if ratings is None else ratings
        if not isinstance(ratings, Mapping) or set(ratings) - set(self.y):
            raise ValueError(f"ratings must be a dict by trait: {list(self.y)}.")
        self._ratings = {
            t: trait_table(ratings[t], "ratings", n_essays) for t in ratings
        }
        self.subgroups = check_subgroups(subgroups, n_essays)
        self.sample_weight = sample_weight
        weights = check_sample_weight(self.sample_weight, n_essays)
        ties = [*tie_breakers, self.subgroups, weights, *self._ratings.values()]
        folds = Folds(X, self.y, groups, estimator, prompts, ties)
        self.folds = folds
        models = [type(model).__name__ for model in nested_models(estimator)]
        self.model = " with ".join(models)
        self._essays = pd.DataFrame({"cluster": folds.clusters, "weight": weights})
        self._lengths = None if folds.words is None else np.diff(folds.words.offsets)
        self._options = {n: setting(estimator, n) for n in ("levels", "score_range")}
        if levels is not None:
            self._options = {"levels": levels}

        parts = [part for trait in self.y for part in self._parts_of(trait)]
        self.parts = [part for _, part in sorted(parts, key=lambda pair: pair[0])]
        if estimator is not None or folds.words is not None:
            self.splits = folds.partition(cv)

    def add_predictions(
        self, predictions: pd.DataFrame, flags: Any, evidence: Any = None
    ) -> None:
        """Put the machine's scores, and the baseline's, beside the raters'.

        ``evidence`` is as from ``EssayGrader.contributions``.
        """
        for part in self.parts:
            essays, scale, rows = part.essays, part.scale, part.essays.index
            column = predictions[part.labels.get("trait", self.y.columns[0])]
            scores: Any = column.iloc[rows].infer_objects()
            if scores.dtype.kind not in "biuf":
                scores = scale.to_numbers(scores, "predictions")
            essays["machine"] = check_scores(scores, "predictions")
            essays["rounded"] = scale.round(essays["machine"])
            if flags is not None:
                essays["flag"] = flags[rows]
            if self._lengths is not None:
                self._add_baseline(part, np.sqrt(self._lengths[rows])[:, np.newaxis])
                part.drivers["r_at_equal_length"] = _partial_r(
                    essays, self._lengths[rows]
                )
            if evidence is not None and not evidence.empty:
                trait = part.labels.get("trait")
                own = (evidence if trait is None else evidence[str(trait)]).loc[rows]
                # Covariances with the sum add up to its variance.
                own = own.drop(columns=["baseline", "adjustment"]).fillna(0)
                shares = (own - own.mean()).mul(own.sum(axis=1), axis=0).mean()
                part.drivers.update((shares / shares.sum()).to_dict())

    def _add_baseline(self, part: Part, roots: Any) -> None:
        """Predict each fold from the root of the word count, at the raters' spread."""
        scores, found = part.scale.orient(part.essays["human"]), np.empty(len(roots))
        for split in self.splits:
            train, test = (np.isin(part.essays.index, rows) for rows in split)
            if not (known := scores[train]).size:
                return
            slopes, offset = calibrate(roots[train], known, rescale=True)
            found[test] = (roots[test] @ slopes + offset).clip(known.min(), known.max())
        part.essays["word_count"] = part.scale.orient(found)

    def _parts_of(self, trait: Any) -> Iterator[tuple[int, Part]]:
        """Yield the number of each prompt that has marks for a trait, and its part."""
        marks, names = self.y[trait], self.folds.prompt_names
        if self.y.shape[1] > 1:
            marks = marks[marks.notna() & marks.ne("")]
        if marks.empty:
            raise ValueError(f"y has no score for {trait!r}.")
        by_prompt: Any = dict(list(marks.groupby(self.folds.prompts[marks.index])))
        # A small prompt's marks show little of its scale, so like prompts share one.
        scale_rows = {prompt: own.index for prompt, own in by_prompt.items()}
        if marks.dtype.kind in "iuf" and np.isfinite(marks.to_numpy(float)).all():
            numbers = {prompt: own.to_numpy(float) for prompt, own in by_prompt.items()}
            for group in group_by_marks(numbers):
                shared = np.concatenate([scale_rows[prompt] for prompt in group])
                scale_rows |= dict.fromkeys(group, shared)
        for prompt, own in by_prompt.items():
            labels = {"prompt": names[prompt]} if len(names) > 1 else {}
            labels |= {"trait": trait} if self.y.shape[1] > 1 else {}
            keys = [*reversed(labels.values()), *names[prompt : prompt + 1], trait]
            try:
                yield prompt, self._part(own, scale_rows[prompt], labels, keys)
            except ValueError as error:
                place = f"Among the marks for {describe(labels)}: " if labels else ""
                raise ValueError(f"{place}{error}") from None

    def _part(self, marks: Any, scale_rows: Any, labels: Any, keys: list[Any]) -> Part:
        rows, keys = marks.index, list(map(prompt_key, keys))
        options = {name: setting_for(v, *keys) for name, v in self._options.items()}
        if any(value is not None for value in options.values()):
            scale_rows = rows
        lengths = None if self._lengths is None else self._lengths[scale_rows]
        seen = self.y[marks.name].iloc[scale_rows]
        scale = RatingScale.infer(seen, lengths=lengths, **options)
        scores = check_scores(scale.to_numbers(marks))
        ratings = self._ratings.get(marks.name, self.y[[]]).iloc[rows]
        raters = match_raters(scores, ratings, scale if scale.names else None)
        if raters and raters.factor > 1 and scale.levels and options["levels"] is None:
            scale = replace(scale, levels=raters.possible_sums(scale))
        return Part(labels, self._essays.iloc[rows].assign(human=scores), scale, raters)


def _partial_r(essays: pd.DataFrame, lengths: Any) -> float:
    """Correlate the two sets of scores, less what length predicts of each."""
    design = np.vander(np.sqrt(lengths), 3)
    scores = essays[["human", "machine"]].to_numpy(float)
    residuals = scores - design @ np.linalg.lstsq(design, scores, rcond=None)[0]
    return pd.DataFrame(residuals.round(9)).corr().to_numpy()[0, 1]


def describe(labels: Mapping[Any, Any]) -> str:
    """Name a part, as in "prompt 3" or "style on prompt 3"."""
    trait = "{trait} on prompt {prompt}" if "prompt" in labels else "trait {trait}"
    return (trait if "trait" in labels else "prompt {prompt}").format_map(labels)
