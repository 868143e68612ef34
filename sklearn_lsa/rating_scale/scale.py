"""The scale that raters use: its levels, its direction, and the rounding to it."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sklearn_lsa.arrays import Scores
from sklearn_lsa.rating_scale import inference
from sklearn_lsa.rating_scale.checks import (
    as_number,
    check_score_range,
    check_scores,
    declared_levels,
    is_missing,
    one_column,
    refuse_outside,
)

_NOT_LISTS = str, Set, Mapping


@dataclass(frozen=True)
class RatingScale:
    """The levels that raters give, and which end is best.

    A *mark* is what a rater wrote: a number or a name. Its *number* is that number,
    or a name's position from 0 for the worst. Models learn from ``orient(numbers)``,
    on which higher is always better. Make a scale with ``infer``.

    Attributes
    ----------
    low, high : float
        The smallest and the largest number.
    levels : tuple of float
        The numbers that can be given, ascending. Empty on a continuous scale.
    names : tuple or None
        The names of the levels from worst to best, if they have names.
    higher_is_better : bool
        False on a scale where 1 is best, which only ``levels`` can say.
    is_direction_known : bool
        False if longer essays clearly get lower marks, and no ``levels`` were given.
    are_ends_given : bool
        True if ``levels`` or ``score_range`` gave ``low`` and ``high``.

    Examples
    --------
    >>> from sklearn_lsa import RatingScale
    >>> RatingScale.infer([0, 5, 8, 10] * 5).round([1.9, 7.1, 12.0])
    array([ 0.,  8., 10.])
    >>> scale = RatingScale.infer(["C", "A"], levels=["C", "B", "A"])
    >>> scale.to_numbers(["A", "B"]), scale.to_marks([0.8]).tolist()
    (array([2., 1.]), ['B'])
    """

    low: float
    high: float
    levels: tuple[float, ...] = ()
    names: tuple[Any, ...] | None = None
    higher_is_better: bool = True
    is_direction_known: bool = True
    are_ends_given: bool = False

    @classmethod
    def infer(
        cls,
        y: Any,
        *,
        levels: Iterable[Any] | None = None,
        score_range: tuple[float, float] | None = None,
        lengths: ArrayLike | None = None,
        name: str = "y",
    ) -> Self:
        """Find the scale of one column of marks.

        Parameters
        ----------
        y : array-like of shape (n_essays,)
            The marks, with NaN for "not rated". An ordered Categorical gives
            ``levels``.
        levels : sequence, default=None
            The scale from worst to best, as numbers or names.
        score_range : (float, float), default=None
            The smallest and largest number; by default, those of the marks.
        lengths : array-like of shape (n_essays,), default=None
            Each essay's length. It serves only to set ``is_direction_known``.
        name : str, default="y"
            What error messages call the marks.

        Returns
        -------
        scale : RatingScale
            The scale.
        """
        if (levels := declared_levels(y) if levels is None else levels) is not None:
            scale = cls._from_levels(levels)
            if score_range is not None and tuple(score_range) != scale.range:
                raise ValueError(
                    f"score_range={score_range!r} differs from the ends of the levels. "
                    "Leave it out."
                )
            refuse_outside(scale.to_numbers(y, name), scale.range, name, "the levels")
            return scale

        marks = check_scores(y, name, allow_missing=True)
        if not (rated := ~np.isnan(marks)).any():
            raise ValueError(f"{name} holds no score. It needs at least one.")
        ends = None if score_range is None else check_score_range(score_range, marks)
        sizes = None if lengths is None else np.asarray(lengths, np.float64)[rated]
        marks = marks[rated]
        # A scale of 0 and one other mark is wrong and right, whatever their lengths.
        is_known = bool(marks.min() == 0 and len(np.unique(marks)) == 2)
        is_known = is_known or not inference.falls_with_length(marks, sizes)
        found = inference.find_levels(marks, ends).tolist()
        low, high = map(float, ends or (min(found or marks), max(found or marks)))
        return cls(low, high, tuple(found), None, True, is_known, ends is not None)

    @property
    def range(self) -> tuple[float, float]:
        """The smallest and the largest number."""
        return self.low, self.high

    @property
    def worst(self) -> float:
        """The number of the worst level, which an empty essay gets."""
        return self.low if self.higher_is_better else self.high

    def to_numbers(self, y: Any, name: str = "y") -> Scores:
        """Return the number of each mark, or NaN if it is missing.

        Parameters
        ----------
        y : array-like of shape (n_essays,)
            Marks. The case of a name and the spaces around it do not matter.
        name : str, default="y"
            What error messages call them.

        Returns
        -------
        numbers : ndarray of shape (n_essays,)
            Neither rounded nor clipped.
        """
        if self.names is None:
            return check_scores(y, name, allow_missing=True)
        cells = one_column(np.asarray(y, dtype=object), name, None)
        exact = {str(level): number for number, level in enumerate(self.names)}
        folded = {level.casefold(): number for level, number in exact.items()}
        numbers = np.full(len(cells), np.nan)
        for row in np.flatnonzero(~is_missing(cells)):
            mark = str(cells[row]).strip()
            numbers[row] = exact.get(mark, folded.get(mark.casefold(), np.nan))
            if np.isnan(numbers[row]):
                raise ValueError(
                    f"Row {row} of {name} is {cells[row]!r}, which is none of the "
                    f"levels {list(self.names)}. Correct it, or add it to the levels."
                )
        return numbers

    def to_marks(self, numbers: ArrayLike) -> Any:
        """Round numbers, and write them as the raters do.

        Parameters
        ----------
        numbers : array-like of shape (n_essays,)
            Predictions on this scale.

        Returns
        -------
        marks : ndarray or Categorical of shape (n_essays,)
            An ordered ``pandas.Categorical`` if the levels have names.
        """
        rounded = self.round(numbers)
        if self.names is None:
            return rounded
        import pandas as pd  # slow to import, and only names need it

        codes: Any = np.nan_to_num(rounded, nan=-1).astype(int)
        return pd.Categorical.from_codes(codes, pd.Index(self.names), ordered=True)

    def orient(self, numbers: ArrayLike) -> Scores:
        """Turn numbers so that higher is better; a second call turns them back.

        Parameters
        ----------
        numbers : array-like
            Numbers on this scale.

        Returns
        -------
        oriented : ndarray
            Mirrored within ``range`` if the lowest is best, and else unchanged.
        """
        numbers = np.asarray(numbers, dtype=np.float64)
        return numbers if self.higher_is_better else self.low + self.high - numbers

    def round(self, numbers: ArrayLike) -> Scores:
        """Clip numbers to the scale, then round them to the nearest level.

        Parameters
        ----------
        numbers : array-like
            Numbers on this scale, of any shape. NaN stays NaN.

        Returns
        -------
        rounded : ndarray
            Only clipped, on a continuous scale.
        """
        clipped = np.clip(np.asarray(numbers, dtype=np.float64), self.low, self.high)
        if len(self.levels) < 2:
            return clipped
        levels = np.array(self.levels)
        # Halves go to the even number, as with numpy.rint, counting from the worst.
        start = np.rint(self.low / (levels[1] - levels[0]))
        sign, origin = (1, 0) if self.higher_is_better else (-1, len(levels) - 1)
        from_worst = origin + sign * np.nan_to_num(self.positions(clipped))
        nearest = origin + sign * (np.rint(start + from_worst) - start)
        return np.where(np.isnan(clipped), np.nan, levels[nearest.astype(int)])

    def positions(self, numbers: ArrayLike) -> Scores:
        """Count levels from the lowest, so that adjacent levels are 1 apart.

        Parameters
        ----------
        numbers : array-like
            Numbers on this scale, of any shape.

        Returns
        -------
        positions : ndarray
            Fractional between levels, and continued past the ends. NaN on a
            continuous scale.
        """
        numbers = np.asarray(numbers, dtype=np.float64)
        if len(self.levels) < 2:
            return numbers - (self.low if self.levels else np.nan)
        levels = np.array(self.levels)
        below = (levels.searchsorted(numbers) - 1).clip(0, len(levels) - 2)
        return below + (numbers - levels[below]) / np.diff(levels)[below]

    def off_level(self, numbers: ArrayLike) -> NDArray[np.bool_]:
        """Tell which numbers are no level, such as one half mark among whole ones.

        Parameters
        ----------
        numbers : array-like of shape (n_essays,)
            Numbers on this scale.

        Returns
        -------
        off_level : ndarray of shape (n_essays,)
            False for NaN.
        """
        gaps = np.abs(self.round(numbers) - np.asarray(numbers, dtype=np.float64))
        return gaps.round(inference.DECIMALS - 1) > 0

    def require_direction(self, rows: NDArray[np.intp]) -> None:
        """Refuse to give the worst score while it is unknown which that is.

        Parameters
        ----------
        rows : ndarray of int
            The essays that have nothing to count, and so would get it.
        """
        if len(rows) and not self.is_direction_known:
            raise ValueError(
                f"Row {rows[0]} of X has nothing to count, and so earns the worst "
                "score. But longer essays got lower marks, so either end of the scale "
                "may be the worst. Fit with levels=, listed from worst to best."
            )

    @classmethod
    def _from_levels(cls, levels: Any) -> Self:
        is_list = isinstance(levels, Iterable) and not isinstance(levels, _NOT_LISTS)
        listed = np.array(list(levels) if is_list else [], dtype=object)
        if listed.ndim != 1 or len(listed) < 2 or is_missing(listed).any():
            raise ValueError(
                f"levels must list at least two, from worst to best; got {levels!r}."
            )
        numbers = np.array([as_number(level) for level in listed])
        if not np.isfinite(numbers).all():
            names = tuple(str(level).strip() for level in listed)
            if len(set(names)) < len(names):
                raise ValueError(f"levels lists a level twice: {levels!r}.")
            positions = tuple(map(float, range(len(names))))
            return cls(
                positions[0], positions[-1], positions, names, are_ends_given=True
            )
        gaps = np.diff(numbers)
        if not ((gaps > 0).all() or (gaps < 0).all()):
            raise ValueError(f"levels must rise or fall throughout, got {levels!r}.")
        ordered = tuple(sorted(numbers.tolist()))
        return cls(
            ordered[0], ordered[-1], ordered, None, bool(gaps[0] > 0), True, True
        )
