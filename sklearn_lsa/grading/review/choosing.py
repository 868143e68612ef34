"""Choose the essays that people should grade first."""

from collections.abc import Iterable

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats.qmc import Halton

from sklearn_lsa.arrays import Indices
from sklearn_lsa.grading.essays import Essays, distinct_essays
from sklearn_lsa.grading.inputs import MAX_ESSAYS, check_essays
from sklearn_lsa.grading.screening.screen import Screen
from sklearn_lsa.grading.screening.source import SourceCheck
from sklearn_lsa.parameters import check_count

# An essay that loses more of its words to the screen is no fair example of its length.
_MAX_LOST_SHARE = 0.25
# Up to this many essays are spread wider than the rest by this share, so that their
# scores reach the ends of the scale. More of them need less of that.
_FEW_ESSAYS = 20
_WIDENING = 0.3


def choose_essays_to_grade(texts: Iterable[str], n: int) -> Indices:
    """Choose the essays on one prompt whose scores would teach a grader the most.

    They spread from the essays that say least to those that say most, so that
    even a few show the whole scale and its middle. Copies, empty essays and essays
    that are much repeated or off topic come last.

    Parameters
    ----------
    texts : iterable of str
        The essays, none of which needs a score.
    n : int
        How many to choose.

    Returns
    -------
    positions : ndarray of shape (n,)
        Most useful first: the first few are themselves well spread.

    Examples
    --------
    >>> from sklearn_lsa import choose_essays_to_grade
    >>> from sklearn_lsa.datasets import load_heart
    >>> heart = load_heart()
    >>> chosen = choose_essays_to_grade(heart.essays, 20)
    >>> print(heart.scores[chosen].min(), heart.scores[chosen].max())
    1 6
    """
    texts = check_essays(texts, MAX_ESSAYS)
    if check_count(n, "n", minimum=0) > len(texts):
        raise ValueError(f"n is {n}, but there are only {len(texts)} essays.")
    essays = Essays.from_texts(texts)
    rows, _ = distinct_essays(essays)
    rows = rows[essays.per_essay()[rows] > 0]
    if len(rows) > 1:
        screened = Screen().fit_transform(
            essays.take(rows), SourceCheck().fit([], essays)
        )
        frequencies, counted = screened.frequencies, screened.counted
        known = frequencies.new_word & (frequencies.word_df > 0)
        sizes = counted.per_essay(known * counted.word_lengths)
        fair = counted.per_essay() > (1 - _MAX_LOST_SHARE) * screened.essays.per_essay()
        rows = rows[fair][np.argsort(sizes[fair], kind="stable")]
        rows = rows[_spread_out(len(rows), min(n, len(rows)))]
    return np.append(rows, np.setdiff1d(np.arange(len(texts)), rows))[:n]


def _spread_out(n_items: int, n: int) -> Indices:
    """Take ``n`` quantiles of sorted items, each next one in the widest gap."""
    widening = 1 + _WIDENING * _FEW_ESSAYS / max(n, _FEW_ESSAYS)
    quantiles = ndtr(widening * ndtri((np.arange(n) + 0.5) / max(n, 1)))
    # Counting only the items left over keeps the choices distinct.
    chosen = (quantiles * (n_items - n)).round().astype(np.intp) + np.arange(n)
    # After 0, these are 1/2, 1/4, 3/4, 1/8 and so on.
    points = Halton(1, scramble=False).random(n + 1)[1:, 0]
    return chosen[np.argsort(np.argsort(points))]
