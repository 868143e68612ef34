"""Compute the agreement measures on the essays, and on bootstrap samples of them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sklearn_lsa.arrays import Scores
from sklearn_lsa.rating_scale import RatingScale
from sklearn_lsa.rating_scale.paired_scores import PairedScores, weighted_prmse
from sklearn_lsa.report.inputs import Part

MEASURES = ["qwk", "r", "rmse", "exact", "adjacent", "smd", "prmse"]
N_SAMPLES = 1000
_MIN_SHARE_DEFINED = 0.75
_WEIGHTS_PER_BATCH = 2**21


def resample(parts: list[Part]) -> list[pd.DataFrame]:
    """Measure each part on the essays (row 0), then on the same samples of clusters.

    The columns are (comparison, measure). A comparison is a column of the report's
    metrics, or "qwk_minus" for the machine's QWK minus the raters' or the baseline's.
    """
    clusters = np.unique(np.concatenate([part.essays["cluster"] for part in parts]))
    batches: list[list[pd.DataFrame]] = [[] for _ in parts]
    for counts in _draws(len(clusters), max(len(part.essays) for part in parts)):
        for part, found in zip(parts, batches, strict=True):
            weights = part.essays["weight"].to_numpy()
            drawn = counts.take(clusters.searchsorted(part.essays["cluster"]), axis=1)
            drawn *= weights / (weights.mean() or 1)
            found.append(pd.DataFrame(_measure(part, drawn)))
    return [pd.concat(found, ignore_index=True) for found in batches]


def average(samples: list[pd.DataFrame], parts: list[Part]) -> pd.DataFrame:
    """Average the parts' figures, each part counting by its number of essays."""
    if len(samples) == 1:
        return samples[0]
    columns = pd.concat([table[:0] for table in samples]).columns
    values = np.array([table.reindex(columns=columns) for table in samples])
    sizes = [part.essays["weight"].sum() for part in parts]
    means: Any = np.ma.average(np.ma.masked_invalid(values), axis=0, weights=sizes)
    # Resampling a small part biases its figures, and averaging does not cancel that.
    means[1:] += means[0] - means[1:].mean(axis=0)
    return pd.DataFrame(means.filled(np.nan), columns=columns)


def intervals(samples: Any, n_essays: float = np.inf) -> pd.DataFrame:
    """Give each figure a row: its value, and the ends of its 95% interval."""
    value, drawn = samples.iloc[0], samples.iloc[1:]
    is_defined = value.notna() & (drawn.count() > _MIN_SHARE_DEFINED * N_SAMPLES)
    ends = np.where(is_defined, drawn.quantile([0.025, 0.975]), np.nan)
    # No resample shows an error that none of a few essays happened to have.
    is_agreement = value.index.get_level_values(-1).isin(
        ["qwk", "r", "exact", "adjacent"]
    )
    least = np.minimum(ends[0], value * 0.025 ** (1 / n_essays))
    ends[0] = np.where(is_agreement & (n_essays < np.inf), least, ends[0])
    return pd.DataFrame({"value": value, "low": ends[0], "high": ends[1]})


def compare(ours: list[Part], theirs: list[Part]) -> pd.DataFrame:
    """Measure two machines on the same samples of the same essays, and subtract."""
    others = [
        replace(a, essays=a.essays.assign(machine=b.essays["machine"]))
        for a, b in zip(ours, theirs, strict=False)
        if a.essays["human"].equals(b.essays["human"])
    ]
    if not 0 < len(others) == len(ours) == len(theirs):
        raise ValueError(
            "The two reports must be on the same essays, scores, prompts and traits, "
            "in the same order."
        )
    a, b = (average(resample(parts), parts)["machine"] for parts in (ours, others))
    gaps = intervals(a - b).rename(columns={"value": "difference"})
    return pd.DataFrame({"this": a.iloc[0], "other": b.iloc[0], **gaps}, MEASURES)


def _draws(n_clusters: int, n_essays: int) -> Iterator[Scores]:
    """Yield batches of samples, as how often each cluster was drawn."""
    rng = np.random.default_rng(0)
    size = max(20, _WEIGHTS_PER_BATCH // max(n_clusters, n_essays))
    for start in range(0, N_SAMPLES + 1, size):
        n_samples = min(size, N_SAMPLES + 1 - start)
        draws = rng.integers(n_clusters, size=(n_samples, n_clusters))
        if start == 0:
            draws[0] = np.arange(n_clusters)
        yield np.array([np.bincount(row, minlength=n_clusters) for row in draws], float)


def _measure(part: Part, weights: Scores) -> dict[tuple[str, str], Scores]:
    """Compute all figures, for each row of weights."""
    scores, raters = part.essays["human"].to_numpy(), part.raters
    models: Any = part.essays.filter(["machine", "word_count"]).to_dict("series")
    figures = {}

    def add(name: str, a: Scores, b: Scores, w: Scores, scale: RatingScale) -> None:
        pair = PairedScores(a, b, w)
        figures[name, "qwk"] = pair.kappa()
        figures[name, "r"] = pair.correlation()
        figures[name, "rmse"] = pair.rmse()
        figures[name, "exact"] = pair.share_within(0, scale)
        figures[name, "adjacent"] = pair.share_within(1, scale)
        figures[name, "smd"] = part.sign * pair.smd()

    for name, predictions in models.items():
        add(name, scores, part.scale.round(predictions), weights, part.scale)
    if raters is not None:
        pair_weights = weights.take(raters.rows, axis=1)
        # The machine takes each rater's place in turn, on the very same essays.
        marks = np.concatenate([raters.first, raters.second])
        mark_weights = np.tile(pair_weights, 2)
        for name, predictions in models.items():
            single = predictions.to_numpy() / raters.factor
            own_marks = np.tile(raters.scale.round(single)[raters.rows], 2)
            add(f"{name}_vs_rater", marks, own_marks, mark_weights, raters.scale)
            figures[name, "prmse"] = weighted_prmse(raters.ratings, single, weights)
        add("raters", raters.first, raters.second, pair_weights, raters.scale)
    for ours, theirs in ("machine_vs_rater", "raters"), ("machine", "word_count"):
        if (theirs, "qwk") in figures:
            figures["qwk_minus", theirs] = figures[ours, "qwk"] - figures[theirs, "qwk"]
    return figures
