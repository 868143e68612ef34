"""Time the search over dimensions, and the agreement report.

Run ``python benchmarks/tuning.py``, or name parts: ``search``, ``report``, ``leak``.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from harness import read, seconds, show
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from sklearn_lsa import (
    AgreementReport,
    DimensionSearchCV,
    KNNEssayScorer,
    LSAVectorizer,
    agreement_report,
)
from sklearn_lsa.metrics import qwk_scorer

DIMENSIONS = [10, 20, 30, 50, 75, 100, 150, 200, 250, 300]


def search(essays: pd.DataFrame) -> None:
    options = {"scoring": qwk_scorer, "cv": KFold(5, shuffle=True, random_state=0)}
    ours = make_pipeline(LSAVectorizer(), KNNEssayScorer())
    peer = make_pipeline(
        TfidfVectorizer(),
        TruncatedSVD(random_state=0),
        KNeighborsRegressor(10, metric="cosine"),
    )
    searches = {
        "DimensionSearchCV": DimensionSearchCV(ours, DIMENSIONS, **options),
        "GridSearchCV, ours": GridSearchCV(
            ours, {"lsavectorizer__n_components": DIMENSIONS}, **options
        ),
        "GridSearchCV, peer": GridSearchCV(
            peer, {"truncatedsvd__n_components": DIMENSIONS}, **options
        ),
    }
    texts, scores = essays["text"].tolist(), essays["score"].to_numpy()
    times = pd.Series(
        {
            name: seconds(partial(s.fit, texts, scores), 1)
            for name, s in searches.items()
        }
    )
    means = pd.DataFrame(
        {name: s.cv_results_["mean_test_score"] for name, s in searches.items()},
        index=DIMENSIONS,
    )
    speed = {"seconds": times, "speed-up": times.iloc[-1] / times}
    show("Search, with refit", pd.DataFrame(speed | {"best QWK": means.max()}))
    show("Mean QWK by dimensions", means)
    gap = (means.iloc[:, 0] - means.iloc[:, 1]).abs().max()
    print(f"\nLargest gap between our two searches: {gap:.4f}")


def report(essays: pd.DataFrame) -> None:
    rng = np.random.default_rng(0)
    times = {}
    for n_essays in 200, 2_000, 20_000:
        rows = essays.sample(n_essays, replace=True, random_state=0)
        job = partial(
            AgreementReport.from_predictions,
            rows["score"],
            rows["score"] + rng.normal(size=n_essays),
            texts=rows["text"],
            ratings=rows[["rater1", "rater2"]],
            subgroups=rng.integers(5, size=n_essays),
        )
        times[n_essays] = seconds(job, 1)
    show("Seconds for a report on ready predictions, by essays", pd.Series(times))


def leak(essays: pd.DataFrame) -> None:
    model = make_pipeline(LSAVectorizer(), KNNEssayScorer())
    tuned = DimensionSearchCV(model, [10, 50], scoring=qwk_scorer, cv=3)
    shuffled = np.random.default_rng(0).permutation(essays["score"])
    found = agreement_report(tuned, essays["text"], shuffled)
    parts = {"QWK": found.metrics, "low": found.low, "high": found.high}
    table = pd.DataFrame({name: part.loc["qwk"] for name, part in parts.items()})
    show("A report on a nested search, with the scores shuffled", table)


if __name__ == "__main__":
    prompt = read("essays/asap_aes.csv.gz").query("prompt == 1")
    parts = {"search": search, "report": report, "leak": leak}
    for name in sys.argv[1:] or parts:
        parts[name](prompt)
