"""Turn parts with their predictions into reports."""

from importlib.metadata import version
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from sklearn_lsa.report import bootstrap, verdict
from sklearn_lsa.report.inputs import Part, ReportInputs, describe
from sklearn_lsa.report.subgroups import subgroup_table

_OVERALL_NOTE = (
    "Each prompt or trait is judged on its own scale. Overall figures are means over "
    "those that have them, weighted by size. Subgroups' mean scores are in standard "
    "deviations from the raters' mean, and higher is better."
)


def assemble(report_type: Any, inputs: ReportInputs, index: Any) -> Any:
    """Report on each part and, if they are prompts or traits, on all of them."""

    def report(parts: list[Part], sample: Any, alpha: float, reports: Any) -> Any:
        part = None if reports else parts[0]
        estimates = bootstrap.intervals(sample, sum(len(p.essays) for p in parts))
        essays = _standardize(parts) if part is None else part.essays
        subgroups = subgroup_table(essays, inputs.subgroups, part.sign if part else 1)
        checks = verdict.check_limits(part, estimates, subgroups, alpha)
        named = [(describe(r._labels), r) for r in reports.values()]
        if named:
            tables = [r.checks.rename(f"{n}: ".__add__) for n, r in named]
            checks = pd.concat([checks] * (not checks.empty) + tables)
        pairs = _trait_correlations(essays) if "trait" in essays else None
        drivers = pd.DataFrame([own.drivers for own in parts], dtype=float).mean()
        outcomes = {name: r.outcome for name, r in named}
        return report_type(
            *_metric_tables(estimates),
            predictions=_predictions(
                parts, index, inputs.y if "trait" in essays else ()
            ),
            subgroups=subgroups,
            checks=checks,
            passed=verdict.has_passed(checks),
            verdict=verdict.write_verdict(checks, estimates, outcomes, pairs),
            notes=_notes(part, estimates) if part else [_OVERALL_NOTE],
            parts=reports,
            trait_correlations=pairs,
            r_at_equal_length=drivers.get("r_at_equal_length", np.nan),
            evidence=drivers.drop("r_at_equal_length", errors="ignore"),
            card={
                "Model": inputs.model or "not known",
                "Version": f"sklearn-lsa {version('sklearn-lsa')}",
            },
            _parts=parts,
        )

    parts, samples = inputs.parts, bootstrap.resample(inputs.parts)
    if not parts[0].labels:
        return report(parts, samples[0], verdict.ALPHA, {})
    # Half of the chance of a false alarm is for all essays, and half for the parts.
    alpha, reports = verdict.ALPHA / 2, {}
    for part, sample in zip(parts, samples, strict=True):
        key = tuple(part.labels.values())
        own = report([part], sample, alpha / len(parts), {})
        reports[key if len(key) > 1 else key[0]] = own
    return report(parts, bootstrap.average(samples, parts), alpha, reports)


def _metric_tables(estimates: Any) -> list[pd.DataFrame]:
    """Lay out the figures, and the two ends of their intervals."""
    columns = [name for name, measure in estimates.index if measure == "rmse"]
    tables = (estimates[side].unstack(0) for side in estimates)
    return [table.reindex(bootstrap.MEASURES, columns=columns) for table in tables]


def _predictions(parts: list[Part], index: Any, traits: Any) -> pd.DataFrame:
    tables: dict[Any, list[pd.DataFrame]] = {trait: [] for trait in traits}
    by_trait = bool(tables)
    for part in parts:
        table = part.essays.filter(["human", "machine", "rounded", "word_count"])
        for column in ("human", "rounded") if part.scale.names else ():
            table = table.assign(**{column: part.scale.to_marks(table[column])})
        tables.setdefault(part.labels.get("trait", ""), []).append(table)
    table = pd.concat({t: pd.concat(found) for t, found in tables.items()}, axis=1)
    table = table.swaplevel(axis=1) if by_trait else table.droplevel(0, axis=1)
    if by_trait:
        table = table[table.columns.unique(0)].reindex(range(len(index)))
    return table.sort_index().set_axis(index[np.sort(table.index)])


def _standardize(parts: list[Part]) -> pd.DataFrame:
    """Stack the parts' essays, with scores in SDs better than each part's mean."""
    tables = []
    for part in parts:
        human, scores = part.essays["human"], ["human", "machine", "rounded"]
        gains = part.sign * (part.essays[scores] - human.mean())
        standard = gains / (human.std() or np.nan)
        labels = {kind: [label] * len(human) for kind, label in part.labels.items()}
        tables.append(part.essays.assign(**standard, **labels))
    # Where the raters gave a single score, there is no unit to measure by.
    return pd.concat(tables).dropna(subset="human")


def _trait_correlations(essays: pd.DataFrame) -> pd.DataFrame | None:
    """Correlate each pair of traits within prompts, in the scores that students get."""
    by_part = essays.groupby(essays.filter(["prompt", "trait"]).columns.tolist())
    centred = essays["rounded"] - by_part["rounded"].transform("mean")
    wide = essays.assign(rounded=centred).pivot(columns="trait")
    found = {}
    for a, b in combinations(essays["trait"].unique(), 2):
        human, machine = wide["human"], wide["rounded"]
        gaps = human[a] - human[b], machine[a] - machine[b]
        table = np.column_stack([human[a], human[b], machine[a], machine[b], *gaps])
        r = pd.DataFrame(table).corr(min_periods=verdict.MIN_ESSAYS).to_numpy()
        if not np.isnan(r[0, 1]):
            found[a, b] = {
                "human": r[0, 1],
                "machine": r[2, 3],
                "difference_r": r[4, 5],
            }
    return pd.DataFrame(found).T if found else None


def _notes(part: Part, estimates: Any) -> list[str]:
    scale, raters = part.scale, part.raters
    n_essays, n_clusters = len(part.essays), part.essays["cluster"].nunique()
    ends = scale.to_marks(scale.orient(scale.range))
    worst, best = (end if scale.names else f"{end:g}" for end in ends)
    rounding = f". Predictions are rounded to the scale's {len(scale.levels):,} levels."
    if not scale.levels:
        rounding = " on a continuous scale, which has no exact or adjacent agreement."
    drawn = "essays" if n_clusters == n_essays else "groups, with copies kept together"
    end = " (worst)" * scale.is_direction_known
    notes = [
        f"{n_essays:,} essays, scored from {worst}{end} to {best}{rounding}",
        f"Ranges are 95% intervals from {bootstrap.N_SAMPLES:,} bootstrap samples of "
        f"the {n_clusters:,} {drawn}.",
    ]
    if not scale.higher_is_better:
        notes.append("A positive SMD, or marking too high, means better marks.")
    if not scale.is_direction_known:
        notes.append(
            "Longer essays got lower marks. If the lowest is best, pass levels."
        )
    if raters is None:
        notes.append(
            "PRMSE and the raters' own agreement are missing, because no essay has a "
            "second rating. They need ratings with a column for each rater."
        )
    else:
        divided = f", divided by {raters.factor}," * (raters.factor > 1)
        notes.append(
            f"The score is {raters.relation}. On the {len(np.unique(raters.rows)):,} "
            f"essays with two or more ratings, predictions{divided} are rounded to the "
            "raters' levels and compared with each rater. PRMSE takes them unrounded."
        )
        if np.isnan(estimates["value"]["machine", "prmse"]):
            notes.append("PRMSE is missing: the essays differ only by rater error.")
    if "word_count" not in part.essays:
        notes.append("There is no word-count baseline: it needs texts to learn from.")
    return notes
