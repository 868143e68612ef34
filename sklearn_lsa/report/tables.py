"""Format a report's figures as tables of strings, and print them as plain text."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
import regex

from sklearn_lsa.report.inputs import describe

_WIDTH = 88
_MEASURES = {
    "qwk": "QWK",
    "r": "Pearson r",
    "rmse": "RMSE",
    "exact": "Exact",
    "adjacent": "Adjacent",
    "smd": "SMD",
    "prmse": "PRMSE",
}
_AGAINST_SCORES = {"machine": "Machine", "word_count": "Word count"}
_AGAINST_RATERS = {
    "machine_vs_rater": "Machine",
    "word_count_vs_rater": "Word count",
    "raters": "Another rater",
}
_COLUMNS = _AGAINST_SCORES | _AGAINST_RATERS
# In a label, these could move a terminal's cursor or reverse the rest of a line.
_CONTROLS = regex.compile(r"[\p{Cc}\p{Bidi_Control}\u2028\u2029]")


def tables(report: Any) -> dict[str, pd.DataFrame]:
    """Return, by title, the tables that an ``AgreementReport`` has figures for."""
    cells = _numbers(report.metrics, report.low, report.high)
    metrics = pd.DataFrame(cells, *report.metrics.axes).rename(_MEASURES)
    against_raters = metrics.filter(list(_AGAINST_RATERS)).drop("PRMSE")
    against_scores = metrics.filter(list(_AGAINST_SCORES))
    # The parts' checks follow the subgroups', and are shown with the parts.
    checks = report.checks[: len(report.subgroups) if report.parts else None]
    agreement = "Mean agreement" if report.parts else "Agreement"
    found = {
        "Overview": _summary(report.summary) if report.parts else checks[:0],
        "Acceptance limits": _limits(checks),
        f"{agreement} with the scores": against_scores,
        f"{agreement} with a single rater": against_raters,
        "What drives the scores": _drivers(report),
        "Subgroups": _subgroups(report.subgroups),
        "Correlations between traits": _correlations(report.trait_correlations),
    }
    return {
        title: table.rename(index=printable, columns=_COLUMNS).rename_axis(None)
        for title, table in found.items()
        if not table.empty
    }


def as_text(report: Any) -> str:
    """Lay out an ``AgreementReport`` for a terminal."""
    blocks = [f"{title}\n{t.to_string()}" for title, t in tables(report).items()]
    notes = (
        textwrap.fill(note, _WIDTH, initial_indent="- ", subsequent_indent="  ")
        for note in report.notes
    )
    verdict = textwrap.fill(printable(report.verdict), _WIDTH)
    return "\n\n".join([verdict, *blocks, "\n".join(notes)])


def printable(text: object) -> str:
    """Spell out the control characters in a user's text."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text))


def _limits(checks: pd.DataFrame) -> pd.DataFrame:
    sure = checks["clear"] | checks["result"].isin(["not judged", "unsure"])
    results = checks["result"].where(sure, checks["result"] + " (unsure)")
    values = _numbers(checks["value"], checks["low"], checks["high"])
    return pd.DataFrame({"Value": values, "Limit": checks["limit"], "Result": results})


def _summary(parts: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "Essays": parts["n"].map("{:,}".format),
        "QWK": _numbers(parts["qwk"], parts["qwk_low"], parts["qwk_high"]),
        "Word count QWK": _numbers(parts["word_count"]),
        "SMD": _numbers(parts["smd"]),
        "Limits": parts["outcome"],
    }
    names = parts.index.to_frame().to_dict("records")
    return pd.DataFrame(columns).set_axis([describe(labels) for labels in names])


def _drivers(report: Any) -> pd.DataFrame:
    cells = {f"Share of {kind}": f"{n:z.0%}" for kind, n in report.evidence.items()}
    if not np.isnan(report.r_at_equal_length):
        cells["Pearson r at equal length"] = f"{report.r_at_equal_length:z.3f}"
    return pd.DataFrame({"Machine": cells})


def _correlations(pairs: pd.DataFrame | None) -> pd.DataFrame:
    if pairs is None:
        return pd.DataFrame()
    names = [f"{a} and {b}" for a, b in pairs.index]
    return pd.DataFrame(_numbers(pairs), names, ["Raters", "Machine", "Difference r"])


def _subgroups(groups: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "Essays": groups["n"].map("{:,}".format),
        "Human mean": _numbers(groups["human_mean"]),
        "Machine mean": _numbers(groups["machine_mean"]),
        "QWK": _numbers(groups["qwk"]),
        "SMD": _numbers(groups["smd"], groups["smd_low"], groups["smd_high"]),
    }
    if "flag_rate" in groups:
        columns["Flagged"] = groups["flag_rate"].map("{:.1%}".format)
    return pd.DataFrame(columns).set_axis([" = ".join(key) for key in groups.index])


def _numbers(values: Any, low: Any = np.nan, high: Any = np.nan) -> Any:
    """Format an array of figures, with each interval that is known."""

    def number(value: float, low: float, high: float) -> str:
        interval = "" if np.isnan(low) else f" [{low:z.2f}, {high:z.2f}]"
        return "n/a" if np.isnan(value) else f"{value:z.3f}{interval}"

    return np.vectorize(number, otypes=[object])(values, low, high)
