"""Plot how the evidence leads from the baseline to one essay's score."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from sklearn_lsa.parameters import check_choice
from sklearn_lsa.plots.display import Display, literal


@dataclass(eq=False, repr=False)
class ContributionDisplay(Display):
    """A waterfall chart, with a bar for each kind of evidence.

    Parameters
    ----------
    contributions : Series
        One row of ``EssayGrader.contributions``, for one trait.

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
        What was drawn on.
    bars_ : matplotlib BarContainer
        Each bar begins where the one above it ends.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_lsa import ContributionDisplay
    >>> row = pd.Series({"baseline": 3.0, "length": 1.0, "wording": -0.5})
    >>> ContributionDisplay(row).plot().ax_.get_title()
    'From a baseline of 3.00 to a score of 3.50'
    """

    contributions: pd.Series
    _figure_size = 6.4, 3.4

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        text: Any,
        prompt: Hashable | None = None,
        *,
        trait: str | None = None,
        ax: Any = None,
    ) -> Self:
        """Explain one essay and plot it.

        Parameters
        ----------
        estimator : EssayGrader
            A fitted grader.
        text, prompt
            As for ``EssayGrader.explain``.
        trait : str, default=None
            The trait to show, if the grader has several.
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.
        """
        row = estimator.explain(text, prompt).contributions
        if row.index.nlevels > 1:
            check_choice(trait, "trait", row.index.unique(0).tolist())
            row = row[trait]
        return cls(row).plot(ax)

    def _draw(self, ax: Any) -> None:
        ends, steps = (
            self.contributions.to_numpy().cumsum(),
            self.contributions.iloc[1:],
        )
        colours = np.where(steps > 0, "C0", "C1")
        self.bars_ = ax.barh(
            list(map(literal, steps.index)), steps, left=ends[:-1], color=colours
        )
        ax.bar_label(self.bars_, [f"{step:+z.2f}" for step in steps], padding=3)
        ax.axvline(ends[0], c="grey", ls=":", lw=1)
        ax.use_sticky_edges = False
        ax.margins(x=0.15)
        ax.invert_yaxis()
        title = f"From a baseline of {ends[0]:.2f} to a score of {ends[-1]:.2f}"
        ax.set(title=title, xlabel="Score")
