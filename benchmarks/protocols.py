"""How the essay benchmarks split their data and sum up predictions."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from harness import read
from numpy.typing import ArrayLike

from sklearn_lsa.metrics import quadratic_weighted_kappa

PROMPTS = (1, 2, 3, 4, 5, 6, 7, 8)
#: Settings are chosen on these alone, so that the rest stay a fair test.
TUNING_PROMPTS = (1, 3, 5, 7)
UNSEEN_PROMPTS = (2, 4, 6, 8)
#: The number of training essays under the small-sample protocol.
SMALL = 150

_N_FOLDS = 5


class Split(NamedTuple):
    """Essays to fit on and essays to score, with the columns text and score."""

    prompt: int | str
    fold: int
    train: pd.DataFrame
    test: pd.DataFrame


def asap_aes_splits(
    prompts: Collection[int] = PROMPTS,
    *,
    n_train: int | None = None,
    development: bool = False,
) -> Iterator[Split]:
    """Yield each prompt's five splits: three folds train, one develops, one tests.

    ``n_train`` draws that many training essays with a fixed seed. ``development``
    puts the development fold in the test fold's place.
    """
    essays = read("essays/asap_aes.csv.gz")
    for prompt in prompts:
        rows = essays[essays["prompt"] == prompt]
        for fold in range(_N_FOLDS):
            previous = (fold - 1) % _N_FOLDS
            train = rows[~rows["fold"].isin([fold, previous])]
            if n_train is not None:
                train = train.sample(n_train, random_state=_N_FOLDS * prompt + fold)
            test = rows[rows["fold"] == (previous if development else fold)]
            yield Split(prompt, fold, train, test)


def asap_sas_splits() -> Iterator[Split]:
    """Yield each short-answer prompt's one published split."""
    train, test = (
        read(f"answers/asap_sas_{part}.csv.gz") for part in ("train", "test")
    )
    for prompt, rows in train.groupby("prompt"):
        yield Split(prompt, 0, rows, test[test["prompt"] == prompt])


def ellipse_splits(n_train: int, *, development: bool = False) -> Iterator[Split]:
    """Yield five draws from the first 700 essays by learners, as one prompt."""
    essays = read("essays/ellipse.csv.gz").sample(frac=1, random_state=0)
    test = essays[700:1500] if development else essays[1500:]
    for draw in range(_N_FOLDS if n_train < 700 else 1):
        yield Split(
            "ELLIPSE", draw, essays[:700].sample(n_train, random_state=draw), test
        )


def predictions_table(split: Split, predictions: ArrayLike) -> pd.DataFrame:
    """Set predictions beside the test essays' scores and ratings."""
    return split.test.drop(columns="text").assign(
        fold=split.fold, prediction=np.asarray(predictions, dtype=float)
    )


def predict_splits(
    splits: Iterable[Split], predict: Callable[[Split], ArrayLike]
) -> pd.DataFrame:
    """Collect what ``predict`` gives for the test essays of each split."""
    return pd.concat([predictions_table(split, predict(split)) for split in splits])


def agreement_by_prompt(predictions: pd.DataFrame) -> pd.DataFrame:
    """Measure each split, then average each prompt's splits.

    ``qwk`` is on rounded predictions. ``bias`` is the mean prediction less the mean
    score, in the raters' standard deviations.
    """
    measures = {}
    for split, rows in predictions.groupby(["prompt", "fold"]):
        score, prediction = rows["score"], rows["prediction"]
        measures[split] = {
            "qwk": quadratic_weighted_kappa(score, np.rint(prediction)),
            "pearson": score.corr(prediction) if prediction.nunique() > 1 else 0.0,
            "bias": (prediction.mean() - score.mean()) / score.std(ddof=0),
        }
    table = pd.DataFrame.from_dict(measures, orient="index")
    return table.groupby(level=0).mean().rename_axis("prompt")


def qwk_interval(
    predictions: pd.DataFrame, n_resamples: int = 1000
) -> tuple[float, float]:
    """Bootstrap the test essays for a 95% interval on the mean QWK."""
    rng = np.random.default_rng(0)
    kappas = []
    for _, rows in predictions.groupby(["prompt", "fold"]):
        drawn = rng.integers(len(rows), size=(len(rows), n_resamples))
        score = rows["score"].to_numpy()[drawn]
        rounded = np.rint(rows["prediction"].to_numpy())[drawn]
        gap = score.mean(axis=0) - rounded.mean(axis=0)
        chance = score.var(axis=0) + rounded.var(axis=0) + gap**2
        kappas.append(1 - np.mean((score - rounded) ** 2, axis=0) / chance)
    low, high = np.percentile(np.mean(kappas, axis=0), [2.5, 97.5])
    return float(low), float(high)
