"""Plot the machine's scores against the raters'."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sklearn_lsa.folds import setting
from sklearn_lsa.metrics import quadratic_weighted_kappa
from sklearn_lsa.plots.display import Display, literal
from sklearn_lsa.rating_scale import RatingScale, check_scores, declared_levels

_MAX_BINS = 40
_MAX_BINS_WITH_NUMBERS = 13
_MAX_AXIS_CHARACTERS = 40


class AgreementDisplay(Display):
    """A confusion matrix: how many essays got each pair of human and machine scores.

    Agreement lies on the diagonal. A long scale is shown in bins of several levels.

    Parameters
    ----------
    y_true : array-like of shape (n_essays,)
        The human scores.
    y_pred : array-like of shape (n_essays,)
        The machine's, which are rounded to the raters' levels.
    levels : sequence or RatingScale, default=None
        The scale from worst to best, as numbers or names; by default, read from y.

    Attributes
    ----------
    counts : ndarray of shape (n_bins, n_bins)
        Essays by human score (rows) and machine score (columns).
    edges : ndarray of shape (n_bins + 1,)
        Where the bins meet.
    kappa : float
        The quadratic weighted kappa.
    ax_, figure_ : matplotlib Axes and Figure
        What was drawn on.

    Examples
    --------
    >>> from sklearn_lsa import AgreementDisplay
    >>> AgreementDisplay([1, 1, 2], [1.2, 1.9, 2.1]).counts
    array([[1, 1],
           [0, 1]])
    """

    def __init__(
        self, y_true: ArrayLike, y_pred: ArrayLike, *, levels: Any = None
    ) -> None:
        levels = declared_levels(y_pred) if levels is None else levels
        scale = (
            levels
            if isinstance(levels, RatingScale)
            else RatingScale.infer(y_true, levels=levels)
        )
        human = check_scores(scale.to_numbers(y_true, "y_true"), "y_true")
        if np.asarray(y_pred).dtype.kind not in "biuf":
            y_pred = scale.to_numbers(y_pred, "y_pred")
        machine = scale.round(check_scores(y_pred, "y_pred", len(human)))
        self.kappa = quadratic_weighted_kappa(human, machine)
        self._ticks: dict[float, str] = {}
        # With a stray mark beyond the scale, the levels would not cover the axis.
        if (marks := scale.levels) and (human.clip(*scale.range) == human).all():
            self.edges = _bin_edges(np.array(marks))
            if len(marks) <= _MAX_BINS_WITH_NUMBERS:
                names = scale.names or [f"{round(mark, 2):zg}" for mark in marks]
                self._ticks = dict(zip(marks, map(literal, names), strict=True))
        else:
            self.edges = np.histogram_bin_edges([human, machine], _MAX_BINS // 2)
        self.counts = np.histogram2d(human, machine, [self.edges] * 2)[0].astype(int)
        self._centres = np.array(
            list(self._ticks) or (self.edges[:-1] + self.edges[1:]) / 2
        )

    @classmethod
    def from_predictions(
        cls, y_true: ArrayLike, y_pred: ArrayLike, *, levels: Any = None, ax: Any = None
    ) -> Self:
        """Plot predictions, such as a report's, on ``ax`` or in a new figure."""
        return cls(y_true, y_pred, levels=levels).plot(ax)

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: ArrayLike, *, ax: Any = None
    ) -> Self:
        """Plot a fitted regressor's scores for essays ``X`` that it has not seen."""
        levels = setting(estimator, "levels")
        return cls(y, estimator.predict(X), levels=levels).plot(ax)

    def _draw(self, ax: Any) -> None:
        most, ends = self.counts.max(), self.edges[[0, -1]]
        cells = np.ma.masked_equal(self.counts.T, 0)
        mesh = ax.pcolormesh(
            self.edges, self.edges, cells, cmap="Blues", vmin=-0.12 * most, vmax=most
        )
        ax.plot(ends, ends, color="0.5", linewidth=0.7, alpha=0.5)
        if self._ticks:
            for human, machine in np.argwhere(self.counts):
                count = self.counts[human, machine]
                colour = "white" if count > 0.55 * most else "black"
                style = {"ha": "center", "va": "center", "size": "small", "c": colour}
                ax.text(*self._centres[[human, machine]], count, **style)
            ax.set_yticks(list(self._ticks), self._ticks.values())
        else:
            ax.figure.colorbar(mesh, ax=ax, label="Essays").ax.set_ylim(0, most)
        ax.set(xlabel="Human score", ylabel="Machine score", xlim=ends, ylim=ends)
        ax.set_title(f"QWK {self.kappa:.3f} on {self.counts.sum():,} essays")

    def plot_distributions(self, ax: Any = None) -> Self:
        """Draw how often each score is given, on ``ax`` or in a new figure."""
        ax = self._use_axes(ax)
        width = 0.4 * np.diff(self.edges).min()
        human, machine = self.counts.sum(axis=1), self.counts.sum(axis=0)
        ax.bar(self._centres - width / 2, human, width, label="Human", color="0.65")
        ax.bar(self._centres + width / 2, machine, width, label="Machine")
        ax.set(xlabel="Score", ylabel="Essays", title="Use of the scale")
        ax.locator_params("y", integer=True)
        ax.margins(y=0.2)
        ax.legend(frameon=False, ncols=2)
        return self

    def _use_axes(self, ax: Any) -> Any:
        ax = super()._use_axes(ax)
        if self._ticks:
            labels = list(self._ticks.values())
            is_crowded = len(labels) * max(map(len, labels)) > _MAX_AXIS_CHARACTERS
            tilt = {"rotation": 30, "ha": "right"} if is_crowded else {}
            ax.set_xticks(list(self._ticks), labels, **tilt)
        return ax


def _bin_edges(levels: Any) -> Any:
    """Give each bin the same number of levels, or wider bins would look fuller."""
    gaps = np.diff(levels) if len(levels) > 1 else np.ones(1)
    middles = (levels[:-1] + levels[1:]) / 2
    edges = np.r_[levels[0] - gaps[0] / 2, middles, levels[-1] + gaps[-1] / 2]
    per_bin = -(-len(levels) // _MAX_BINS)
    return np.append(edges[:-1:per_bin], edges[-1])
