"""Load the bundled essays on the heart."""

from importlib.resources import files

import pandas as pd
from sklearn.utils import Bunch


def load_heart() -> Bunch:
    """Load 150 short scored essays on how the heart works.

    The texts are model-written and the scores model-labelled. They show how to use
    the library, and say nothing about its accuracy on students' work.

    Returns
    -------
    heart : Bunch
        With these entries:

        - ``essays``: list of 150 strings.
        - ``scores``: ndarray of their scores, 1 to 6.
        - ``passages``: list of 42 instructional passages.
        - ``titles``: list of the passages' titles.
        - ``expectations``: list of the 6 points that a full answer makes.

    Examples
    --------
    >>> from sklearn_lsa.datasets import load_heart
    >>> heart = load_heart()
    >>> len(heart.essays), int(heart.scores.min()), int(heart.scores.max())
    (150, 1, 6)
    """
    essays, passages = _read("essays.csv"), _read("passages.csv")
    return Bunch(
        essays=essays["text"].tolist(),
        scores=essays["score"].to_numpy(copy=True),
        passages=passages["text"].tolist(),
        titles=passages["title"].tolist(),
        expectations=_read("expectations.csv")["expectation"].tolist(),
    )


def _read(name: str) -> pd.DataFrame:
    with (files("sklearn_lsa.datasets") / "heart" / name).open("rb") as file:
        return pd.read_csv(file, keep_default_na=False)
