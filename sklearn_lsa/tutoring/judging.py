"""Move coverage up or down by a judge's second opinion."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from sklearn_lsa.span import Floats

Judge = Callable[[list[tuple[str, str]]], ArrayLike]

# How far a judge that is sure moves coverage, either way.
_MAX_MOVE = 0.65


def second_opinion(
    judge: Judge, answers: list[str], wordings: list[list[str]], coverage: Floats
) -> Floats:
    """Return the judged coverage of each answer's ``wordings``, one an expectation."""
    rows = [row for row, answer in enumerate(answers) if answer]
    pairs = [(answers[row], wording) for row in rows for wording in wordings[row]]
    if not pairs:
        return coverage
    opinions = np.asarray(judge(pairs), float)
    if opinions.shape != (len(pairs),) or not ((opinions >= 0) & (opinions <= 1)).all():
        raise ValueError(
            "judge must take a list of (answer, expectation) pairs, and give a number "
            f"from 0 to 1 for each. For {len(pairs)} it gave {opinions!r:.80}."
        )
    judged = coverage.copy()
    judged[rows] += _MAX_MOVE * (2 * opinions.reshape(len(rows), -1) - 1)
    return judged.clip(0, 1)
