"""Check figures against the limits of Williamson, Xi and Breyer (2012)."""

import math
from typing import Any

import pandas as pd

from sklearn_lsa.report.inputs import Part

MIN_QWK = 0.70
MAX_QWK_BELOW_RATERS = 0.10
MAX_SMD = 0.15
MAX_SUBGROUP_SMD = 0.10
#: Fewer essays than these say too little to miss a limit, and to meet one.
MIN_ESSAYS = 10
MIN_ESSAYS_TO_PASS = 20
#: The chance, at most, that a report finds bias against some subgroup where none is.
ALPHA = 0.05
# A smaller gap between two mean correlations is not worth a remark.
_MIN_CORRELATION_GAP = 0.05

_QWK = "QWK"
_SINGLE_RATER_QWK = "QWK with a single rater"
_BELOW_RATERS = "QWK minus the raters'"
_COLUMNS = ["check", "value", "low", "high", "limit", "result", "clear"]


def check_limits(
    part: Part | None, estimates: Any, subgroups: Any, alpha: float
) -> pd.DataFrame:
    """List the part's limits, then the subgroups', with each figure and result."""
    checks = []
    if part is not None:
        figures, raters, n = estimates.T, part.raters, len(part.essays)
        n_double = 0 if raters is None else len(set(raters.rows.tolist()))
        # A mean or sum of ratings is less noisy than one, and so easier to agree with.
        if raters is not None and raters.combined and n_double >= MIN_ESSAYS:
            qwk = figures["machine_vs_rater", "qwk"]
            checks.append((_SINGLE_RATER_QWK, *_check(qwk, n_double, MIN_QWK)))
        else:
            checks.append((_QWK, *_check(figures["machine", "qwk"], n, MIN_QWK)))
        if raters is not None:
            gap, least = figures["qwk_minus", "raters"], -MAX_QWK_BELOW_RATERS
            checks.append((_BELOW_RATERS, *_check(gap, n_double, least)))
        checks.append(("SMD", *_check(figures["machine", "smd"], n, -MAX_SMD, MAX_SMD)))
    # Bonferroni's correction: the more subgroups, the more of them differ by chance.
    alpha /= max(1, (subgroups["n"] >= MIN_ESSAYS).sum())
    for key, row in subgroups.iterrows():
        smd = row[["smd", "smd_low", "smd_high"]]
        found = _check(smd, row["n"], -MAX_SUBGROUP_SMD, MAX_SUBGROUP_SMD)
        if "missed" in found and not row["p"] < alpha:
            found[-2:] = "unsure", False
        checks.append(("SMD for {} = {}".format(*key), *found))
    return pd.DataFrame(checks, columns=_COLUMNS).set_index("check")


def has_passed(checks: pd.DataFrame) -> bool:
    """Tell if agreement could be judged, and no limit was missed."""
    results = checks["result"].to_numpy()
    is_qwk = checks.index.str.endswith((_QWK, _SINGLE_RATER_QWK))
    return "met" in results[is_qwk] and "missed" not in results


def outcome(checks: pd.DataFrame) -> str:
    """Sum up the checks in a word. One clear miss decides, whatever else is unsure."""
    results, clear = checks["result"].to_numpy(), checks["clear"].to_numpy()
    if "missed" in results[clear]:
        return "missed"
    if {"missed", "unsure"}.isdisjoint(results) and not has_passed(checks):
        return "not judged"
    return "met" if clear[results != "not judged"].all() else "unsure"


def write_verdict(
    checks: Any, estimates: Any, parts: dict[str, str], correlations: Any
) -> str:
    """Say in a few sentences whether the machine's scores are fit for use.

    ``parts`` has each prompt's or trait's outcome. ``correlations`` are the traits'.
    """
    if (overall := outcome(checks)) == "not judged":
        return (
            f"The machine cannot be judged: that takes at least {MIN_ESSAYS} essays"
            f"{' on a prompt' * bool(parts)}, with scores that differ."
        )
    judged = checks[checks["result"] != "not judged"]
    result = "meets every acceptance limit checked"
    if n_missed := (judged["result"] == "missed").sum():
        result = f"misses {n_missed} of the {len(judged)} acceptance limits checked"
    elif "unsure" in set(judged["result"]):
        result = "misses no acceptance limit by more than chance"
    sentences = [f"The machine {result}."]
    # The parts' checks begin with their names, and their own verdicts explain them.
    own = checks[~checks.index.str.startswith(tuple(f"{name}: " for name in parts))]
    if missed := own["value"][own["result"] == "missed"].to_dict():
        faults = [_fault(*check) for check in missed.items()]
        sentences.append(f"It {_listed(faults, 'misses {} more')}.")
    if names := [name for name in parts if parts[name] == "missed"]:
        sentences.append(f"It clearly misses a limit on {_listed(names)}.")
    if n_unclear := (~judged["clear"]).sum():
        doubt = f"essays could change {n_unclear} of the results"
        if overall == "unsure":
            sentences.insert(0, f"Unsure: more {doubt}.")
        else:
            sentences.append(f"More {doubt}.")
    skipped = [name for name in parts if parts[name] == "not judged"]
    if skipped := skipped + own.index[own["result"] == "not judged"].tolist():
        sentences.append(f"There is too little to judge {_listed(skipped)}.")
    if ("qwk_minus", "word_count") in estimates.index:
        sentences.append(_against_word_count(*estimates.T["qwk_minus", "word_count"]))
    if correlations is not None and len(
        pairs := correlations[["human", "machine"]].dropna()
    ):
        human, machine = pairs.mean()
        is_higher = machine - human > _MIN_CORRELATION_GAP
        echo = ": they echo each other more" if is_higher else ""
        sentences.append(
            f"Its traits correlate at {machine:.2f} on average, against the raters' "
            f"{human:.2f}{echo}."
        )
    return " ".join(sentences)


def _check(figure: Any, n: int, least: float, most: float = math.inf) -> list[Any]:
    """Return a row of the checks, less its name, for a figure and its interval."""
    value, low, high = figure
    limit = f"at least {least:.2f}" if most == math.inf else f"within ±{most:.2f}"
    # Rounding error must not decide a figure that lies on its limit.
    least, most = least - 1e-9, most + 1e-9
    if n < MIN_ESSAYS or math.isnan(value):
        return [value, low, high, limit, "not judged", False]
    if least <= value <= most and n < MIN_ESSAYS_TO_PASS:
        return [value, low, high, limit, "unsure", False]
    if least <= value <= most:
        return [value, low, high, limit, "met", least <= low and high <= most]
    return [value, low, high, limit, "missed", high < least or low > most]


def _fault(check: str, value: float) -> str:
    """Say what missing a limit means for the essays."""
    if check == _BELOW_RATERS:
        return f"agrees less than another rater does (QWK {-value:.3f} lower)"
    if check.startswith("QWK"):
        return f"agrees too little with the raters ({check} {value:.3f})"
    essays = check.replace("SMD for", "essays with", 1) if check != "SMD" else "essays"
    return f"marks {essays} too {'high' if value > 0 else 'low'} (SMD {value:.3f})"


def _against_word_count(gap: float, low: float, high: float) -> str:
    if low > 0:
        return f"It beats counting words by {gap:.3f} in QWK."
    if high < 0:
        return f"Counting words does better, by {-gap:.3f} in QWK."
    return "It is not clearly better than counting words."


def _listed(items: list[str], rest: str = "{} more", most: int = 4) -> str:
    if len(items) > most:
        items = [*items[: most - 1], rest.format(len(items) - most + 1)]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
