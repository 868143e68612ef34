"""Tell whether new essays are like the ones that the grader learned from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind_from_stats

from sklearn_lsa.arrays import Scores
from sklearn_lsa.grading.fitted import Graded

# The chance of a false alarm, over all measures and prompts together.
_SIGNIFICANCE = 0.02
# In a large batch, smaller shifts are significant but harmless.
_MIN_SCORE_SHIFT = 0.2
_MIN_TEXT_SHIFT = 0.4
_TEXT_MEASURES = "log length", "unknown words"


@dataclass(frozen=True, repr=False, eq=False)
class Drift:
    """The result of ``EssayGrader.drift``.

    Attributes
    ----------
    measures : DataFrame
        A row for each ``measure`` and ``prompt``: each score, "log length" and the
        share of "unknown words". The columns are the mean in ``training`` and in the
        ``batch``, the ``shift`` in training's standard deviations, its ``p_value``
        after Bonferroni's correction, and whether it has ``drifted``.

    Examples
    --------
    >>> from sklearn_lsa import EssayGrader
    >>> from sklearn_lsa.datasets import load_heart
    >>> heart = load_heart()
    >>> grader = EssayGrader().fit(heart.essays[:60], heart.scores[:60])
    >>> grader.drift(heart.essays[60:])
    No drift: these essays are like the scored ones.
    """

    measures: pd.DataFrame

    @property
    def drifted(self) -> bool:
        """Whether any measure has moved beyond chance, and far enough to matter."""
        return bool(self.measures["drifted"].any())

    def __repr__(self) -> str:
        lines = []
        for row in self.measures[self.measures["drifted"]].to_dict("records"):
            place = f"Drift on prompt {row['prompt']}" if row["prompt"] else "Drift"
            way = "up" if row["shift"] > 0 else "down"
            change = (
                f"{row['measure']} {way} by {abs(row['shift']):.1f} standard deviations"
            )
            if np.isnan(row["shift"]):
                change = "too few scored essays to compare with"
            lines.append(f"{place}: {change}.")
        return (
            "\n".join(dict.fromkeys(lines))
            or "No drift: these essays are like the scored ones."
        )


def measure_drift(batches: Iterable[Graded], traits: list[str]) -> Drift:
    """Test each prompt's new essays against its scored ones, by t-tests."""
    new, prompts = defaultdict(list), {}
    for batch in batches:
        prompts[batch.prompt_name] = batch.prompt
        statistics = batch.screened.word_statistics()
        new[batch.prompt_name].append(_measures(batch.numbers(), *statistics))
    tables = []
    for name, prompt in prompts.items():
        found = pd.concat(new[name])
        usual = found.iloc[:0]
        if examples := prompt.examples:
            scores = {
                trait: own.scale.orient(examples.held_out[:, traits.index(trait)])
                for trait, own in prompt.traits.items()
            }
            usual = _measures(scores, examples.n_words, examples.unknown_shares)
        # Without drift, the batch has training's spread, even if it is a single essay.
        before, after, spread = usual.mean(), found.mean(), usual.std().clip(lower=1e-9)
        test = ttest_ind_from_stats(
            before, spread, len(usual) or np.nan, after, spread, len(found)
        )
        table = pd.DataFrame({"prompt": name, "training": before, "batch": after})
        tables.append(
            table.assign(shift=(after - before) / spread, p_value=test.pvalue)
        )
    table = pd.concat(tables).reset_index(names="measure")
    table["p_value"] = (table["p_value"] * len(table)).clip(upper=1)
    limits = np.where(
        table["measure"].isin(_TEXT_MEASURES), _MIN_TEXT_SHIFT, _MIN_SCORE_SHIFT
    )
    moved = (table["p_value"] < _SIGNIFICANCE) & (table["shift"].abs() > limits)
    return Drift(table.assign(drifted=moved | table["training"].isna()))


def _measures(
    scores: dict[str, Scores], n_words: Scores, unknown_shares: Scores
) -> pd.DataFrame:
    named = {trait or "score": values for trait, values in scores.items()}
    return pd.DataFrame(
        named
        | dict(zip(_TEXT_MEASURES, (np.log1p(n_words), unknown_shares), strict=True))
    )
