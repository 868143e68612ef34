"""Measure whether some subgroups of students are scored higher than others."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.linalg import norm
from scipy import stats

from sklearn_lsa.arrays import Scores
from sklearn_lsa.folds import number_labels
from sklearn_lsa.rating_scale.paired_scores import PairedScores

_MAX_LABELS = 200
_MISSING = "(missing)"
_MIN_STANDARD_ERROR = 1e-9
_COLUMNS = ["n", "human_mean", "machine_mean", "qwk", "smd", "smd_low", "smd_high", "p"]


def check_subgroups(subgroups: Any, n_essays: int) -> pd.DataFrame:
    """Return a categorical column of labels for each attribute."""
    subgroups = subgroups.to_pandas() if hasattr(subgroups, "to_pandas") else subgroups
    shape: Any = getattr(subgroups, "shape", ())
    if isinstance(subgroups, Mapping | pd.DataFrame):
        columns = list(subgroups.items())
    elif len(shape) == 2 and shape[1] > 1:
        columns = [(f"column {n}", c) for n, c in enumerate(np.asarray(subgroups).T)]
    else:
        name = getattr(subgroups, "name", None) or "subgroup"
        columns = [] if subgroups is None else [(name, subgroups)]

    table = pd.DataFrame(index=range(n_essays))
    for attribute, column in columns:
        if str(attribute) in table:
            raise ValueError("subgroups has two columns of one name. Rename one.")
        numbers, names = number_labels(column, "subgroups", n_essays)
        if len(names) > _MAX_LABELS:
            raise ValueError(
                f"subgroups has {len(names)} different labels in {attribute!r}; the "
                f"limit is {_MAX_LABELS}. Merge them into a few subgroups."
            )
        texts = np.array([str(name) or _MISSING for name in [*names, ""]], object)
        order = dict.fromkeys([*texts[texts != _MISSING], _MISSING])
        table[str(attribute)] = pd.Categorical(texts[numbers], list(order))
    return table


def subgroup_table(
    essays: pd.DataFrame, labels: pd.DataFrame, sign: int = 1
) -> pd.DataFrame:
    """Measure each subgroup among the essays; ``sign`` is -1 if lower is better."""
    essays, found = essays[essays["weight"] > 0], {}
    clusters = pd.factorize(essays["cluster"])[0]
    scores = essays[["human", "machine", "rounded", "weight"]].to_numpy(float)
    human, machine, rounded, weights = scores.T
    averaged = essays.filter(["human", "rounded", "flag"]).to_numpy(float)
    for attribute, column in labels.iloc[essays.index].items() if len(essays) else ():
        spread = PairedScores(human, machine, weights / weights.mean()).pooled_spread()
        errors = sign * (machine - human) / (spread or np.nan)
        for label in column.unique().sort_values():
            own = weights * (is_own := (column == label).to_numpy())
            smd, influence, n_own = _mean(errors, own, clusters)
            rest, rest_influence, n_rest = _mean(errors, weights - own, clusters)
            margin = stats.t.ppf(0.975, n_own - 1) * norm(influence)
            # A t-test against all others. Skewed errors can make a small subgroup's own
            # variance far too low, so the pooled variance sets a floor.
            pooled = errors.std() / np.sqrt(is_own.sum() * np.mean(~is_own) or np.nan)
            gap_error = np.max(
                [norm(influence - rest_influence), pooled, _MIN_STANDARD_ERROR]
            )
            p = 2 * stats.t.sf(abs(smd - rest) / gap_error, min(n_own, n_rest) - 1)
            n, means = essays.index[is_own].nunique(), np.average(averaged, 0, own)
            kappa = float(PairedScores(human, rounded, own).kappa())
            bias = smd, smd - margin, smd + margin, p
            found[attribute, label] = n, *means[:2], kappa, *bias, *means[2:]
    index = pd.MultiIndex.from_tuples(found, names=["attribute", "subgroup"])
    columns = _COLUMNS + ["flag_rate"] * ("flag" in essays)
    return pd.DataFrame(list(found.values()), index, columns)


def _mean(values: Scores, weights: Scores, clusters: Any) -> tuple[Any, Scores, int]:
    """Return a mean, each cluster's share of its error, and the number of clusters."""
    shares = weights / (weights.sum() or np.nan)
    mean, n = shares @ values, len(np.unique(clusters[weights > 0]))
    influence = np.bincount(clusters, shares * (values - mean))
    return mean, influence * np.sqrt(n / max(n - 1, 1)), n
