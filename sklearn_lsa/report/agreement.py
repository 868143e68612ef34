"""Judge a model's scores against the raters', as the field does."""

import os
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sklearn_lsa.atomic import atomic_path
from sklearn_lsa.embedding.nested import refuse_lost_training
from sklearn_lsa.folds import check_rows
from sklearn_lsa.rating_scale import check_scores
from sklearn_lsa.rating_scale.paired_scores import match_columns
from sklearn_lsa.rating_scale.traits import trait_table
from sklearn_lsa.report import bootstrap, page, tables, verdict
from sklearn_lsa.report.assembly import assemble
from sklearn_lsa.report.fitting import cross_predict
from sklearn_lsa.report.inputs import Part, ReportInputs
from sklearn_lsa.text.documents import check_documents, index_of


def agreement_report(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    ratings: Any = None,
    subgroups: Any = None,
    groups: ArrayLike | None = None,
    cv: Any = 5,
    *,
    prompts: Any = None,
    levels: Any = None,
    sample_weight: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> "AgreementReport":
    """Cross-validate a model and report how well it agrees with the raters.

    Every essay is scored by a copy of the model that never saw it.

    Parameters
    ----------
    estimator : estimator
        Any regressor. It is cloned, and stays as it is.
    X : iterable of str, DataFrame, or {array-like, sparse array}
        What the estimator takes. Texts also give a word-count baseline.
    y : array-like of shape (n_essays,), or DataFrame
        The scores to learn: one rater's marks, or the ratings' mean or sum. A
        DataFrame has a column for each trait, with NaN for "not rated".
    ratings : array-like of shape (n_essays, n_raters), default=None
        A column for each rater, with NaN for a missing rating. Essays with two give
        the raters' own agreement and PRMSE. With traits, a dict of these by trait.
    subgroups : array-like of shape (n_essays,), DataFrame or dict, default=None
        Labels, such as first language, to check for bias; a column per attribute.
    groups : array-like of shape (n_essays,), default=None
        Essays of one group, such as one student's, stay in one fold and are
        resampled together, as copies of an essay always are.
    cv : int, splitter or iterable of splits, default=5
        A number means shuffled folds that do not depend on the order of rows. Each
        essay must be in exactly one test fold.
    prompts : array-like of shape (n_essays,), or str, default=None
        Each essay's prompt, or the column of ``X`` that has it; by default, the
        estimator's ``prompt_column``. Each prompt is judged on its own scale.
    levels : sequence or dict, default=None
        The scale from worst to best, or a dict of scales by trait or prompt. By
        default the estimator's, or else read from ``y``.
    sample_weight : array-like of shape (n_essays,), default=None
        How much each essay counts, in fitting and in the measures of agreement.
    n_jobs : int, default=None
        How many folds to run at once, through joblib.

    Returns
    -------
    report : AgreementReport
        Print it, show it in a notebook, or call ``to_html``.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_lsa import KNNEssayScorer, LSAVectorizer, agreement_report
    >>> from sklearn_lsa.datasets import load_heart
    >>> heart = load_heart()
    >>> model = make_pipeline(LSAVectorizer(30), KNNEssayScorer())
    >>> report = agreement_report(model, heart.essays, heart.scores)
    >>> bool(report.metrics.loc["qwk", "machine"] > 0.7)
    True
    """
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise TypeError(
            f"estimator must have fit and predict methods, got {estimator!r}. For "
            "ready predictions, use AgreementReport.from_predictions."
        )
    refuse_lost_training(estimator)
    options = ratings, subgroups, groups, cv, prompts, levels, sample_weight
    # Fitting is the slow part, so bad input is refused before it.
    inputs = ReportInputs(estimator, check_rows(X), y, *options)
    inputs.add_predictions(*cross_predict(estimator, inputs, n_jobs))
    return assemble(AgreementReport, inputs, index_of(X, y, inputs.y))


@dataclass(frozen=True, repr=False, eq=False)
class AgreementReport:
    """How well a machine's scores agree with the raters'.

    Get one from ``agreement_report``, or from ``AgreementReport.from_predictions``.

    Attributes
    ----------
    metrics : DataFrame
        The rows are "qwk", "r", "rmse", "exact", "adjacent", "smd" and "prmse". The
        columns "machine" and "word_count" are against ``y``. With second ratings,
        "machine_vs_rater", "word_count_vs_rater" and "raters" are against single
        ratings, on their scale. All but PRMSE are of rounded predictions. SMD is
        positive when the machine gives better marks. With prompts or traits, these
        are means over ``parts``.
    low, high : DataFrame
        The ends of each figure's 95% bootstrap interval.
    predictions : DataFrame
        A row for each essay: the "human" score, the "machine"'s, that "rounded" to
        the scale, and the score by "word_count". Each has a column for each trait.
    subgroups : DataFrame
        A row for each subgroup: its size, mean scores, QWK, unrounded SMD, the "p"
        of its difference from the other essays, and any "flag_rate".
    checks : DataFrame
        A row for each acceptance limit. "result" is "met", "missed", "not judged" or
        "unsure"; "clear" says whether the whole interval is on that side of the limit.
    passed : bool
        Whether agreement could be judged and no limit was missed.
    verdict : str
        The checks in plain words.
    notes : list of str
        How the figures were made, and why any are missing.
    parts : dict
        A report for each prompt, trait or (prompt, trait), if there are several.
    trait_correlations : DataFrame or None
        For each pair of traits, its correlation in the "human" and in the "machine"
        scores. "difference_r" correlates their gaps between the two traits.
    r_at_equal_length : float
        The partial correlation of the machine's scores with the raters', with the
        number of words held constant. It is NaN without texts.
    evidence : Series
        Each kind of evidence's share of the variance of the scores. It is empty unless
        the model has ``contributions``. Both are means over any ``parts``.
    card : dict
        The kind of model, and the version of this package.
    """

    metrics: pd.DataFrame
    low: pd.DataFrame
    high: pd.DataFrame
    predictions: pd.DataFrame
    subgroups: pd.DataFrame
    checks: pd.DataFrame
    passed: bool
    verdict: str
    notes: list[str]
    parts: dict[Any, "AgreementReport"] = field(default_factory=dict)
    trait_correlations: pd.DataFrame | None = None
    r_at_equal_length: float = np.nan
    evidence: pd.Series = field(default_factory=pd.Series)
    card: dict[str, str] = field(default_factory=dict)
    _parts: list[Part] = field(default_factory=list)

    @classmethod
    def from_predictions(
        cls,
        y: ArrayLike,
        predictions: ArrayLike,
        *,
        texts: Any = None,
        ratings: Any = None,
        subgroups: Any = None,
        groups: ArrayLike | None = None,
        cv: Any = 5,
        prompts: Any = None,
        levels: Any = None,
        sample_weight: ArrayLike | None = None,
        flags: ArrayLike | None = None,
    ) -> Self:
        """Report on predictions that you already have.

        Parameters
        ----------
        y, ratings, subgroups, groups, prompts, levels, sample_weight
            As for ``agreement_report``.
        predictions : array-like of the shape of y
            Unrounded scores from models that did not train on these essays.
        texts : iterable of str, default=None
            The essays, for the word-count baseline.
        cv : int, splitter or iterable of splits, default=5
            The folds of the word-count baseline.
        flags : array-like of bool, default=None
            Which essays were flagged for review, to compare between subgroups.

        Examples
        --------
        >>> from sklearn_lsa import AgreementReport
        >>> report = AgreementReport.from_predictions([1, 2, 3] * 9, [1, 2.2, 2.9] * 9)
        >>> report.verdict
        'The machine meets every acceptance limit checked.'
        """
        n_essays = len(trait_table(y, "y"))
        X = np.zeros(n_essays) if texts is None else check_documents(texts, "texts")
        traits = trait_table(y, "y", len(X)).columns
        scores = trait_table(predictions, "predictions", n_essays)
        if len(traits) != scores.shape[1]:
            raise ValueError(f"predictions must have {len(traits)} columns, like y.")
        scores = scores[match_columns(traits, scores.columns)].set_axis(traits, axis=1)
        flags = None if flags is None else check_scores(flags, "flags", n_essays)
        options = ratings, subgroups, groups, cv, prompts, levels, sample_weight
        inputs = ReportInputs(None, X, y, *options, tie_breakers=[scores, flags])
        inputs.add_predictions(scores, flags)
        return assemble(cls, inputs, index_of(y, inputs.y))

    @property
    def outcome(self) -> str:
        """The verdict in a word: "met", "missed", "unsure" or "not judged"."""
        return verdict.outcome(self.checks)

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each of ``parts``: its size, QWK, baseline, SMD and outcome."""
        rows = []
        for part in self.parts.values() or [self]:
            qwk, low, high = (t.loc["qwk"] for t in (part.metrics, part.low, part.high))
            row = {"n": len(part.predictions), "qwk": qwk["machine"]}
            row |= {"qwk_low": low["machine"], "qwk_high": high["machine"]}
            row["word_count"] = qwk.get("word_count", np.nan)
            row |= {"smd": part.metrics["machine"]["smd"], "outcome": part.outcome}
            rows.append(row | part._labels)
        names = list(self._labels)
        return pd.DataFrame(rows).set_index(names) if names else pd.DataFrame(rows)

    def compare(self, other: "AgreementReport") -> pd.DataFrame:
        """Compare two models on the same essays, with a paired bootstrap.

        Parameters
        ----------
        other : AgreementReport
            A report on the same essays and scores, in the same order.

        Returns
        -------
        comparison : DataFrame
            A row for each measure: "this" model's figure, the "other"'s, their
            "difference", and the "low" and "high" ends of its 95% interval.

        Examples
        --------
        >>> from sklearn_lsa import AgreementReport
        >>> y = [1, 2, 3] * 9
        >>> good = AgreementReport.from_predictions(y, y)
        >>> poor = AgreementReport.from_predictions(y, [2, 2, 3] * 9)
        >>> bool(good.compare(poor).loc["qwk", "low"] > 0)
        True
        """
        if not isinstance(other, AgreementReport):
            raise TypeError(f"other must be a report, got {type(other).__name__}.")
        return bootstrap.compare(self._parts, other._parts)

    def to_html(self, path: str | os.PathLike[str], title: str | None = None) -> None:
        """Write the report as one page with plots, which needs no other file.

        This needs matplotlib, from the ``plot`` extra.

        Parameters
        ----------
        path : str or path-like
            The file to write or replace.
        title : str, default=None
            The page's heading; by default, "Agreement report".
        """
        html = page.render(self, title or "Agreement report")
        with atomic_path(path) as temporary:
            temporary.write_text(html, encoding="utf-8")

    @property
    def _labels(self) -> dict[str, Any]:
        return self._parts[0].labels if self._parts else {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Earlier releases lack some of these.
        newer: Any = {"parts": {}, "_parts": [], "evidence": pd.Series(), "card": {}}
        vars(self).update(newer | state)

    def __repr__(self) -> str:
        return tables.as_text(self)

    def _repr_html_(self) -> str:
        return page.render(self)
