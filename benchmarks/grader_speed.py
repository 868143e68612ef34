"""EssayGrader's time beside a character n-gram ridge, and how it grows.

Usage: python benchmarks/grader_speed.py [--growth]
"""

import resource
import sys
from itertools import pairwise

import numpy as np
import pandas as pd
from harness import read, seconds, show
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from sklearn_lsa import EssayGrader


def beside_peer(essays: pd.DataFrame) -> None:
    rows = essays[essays["prompt"] == 1]
    train, test = rows[:1000], rows["text"][1000:].tolist()
    peer = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(2, 5)), Ridge())

    def times(model) -> dict[str, float]:
        return {
            "fit 1,000": seconds(lambda: model.fit(train["text"], train["score"]), 2),
            f"score {len(test)}": seconds(lambda: model.predict(test), 2),
            "score one": np.median(
                [seconds(lambda one=one: model.predict([one]), 1) for one in test[:30]]
            ),
        }

    show(
        "Seconds",
        pd.DataFrame({"EssayGrader": times(EssayGrader()), "peer": times(peer)}),
    )


def growth(essays: pd.DataFrame) -> None:
    """Past ASAP's 12,978 essays, add ones that join the halves of two others."""
    texts = essays["text"]
    halves = [a[: len(a) // 2] + b[len(b) // 2 :] for a, b in pairwise(texts)]
    rank = essays.groupby("prompt")["score"].rank(pct=True)
    pool = pd.DataFrame({"text": [*texts, *halves], "score": [*rank, *rank[:-1]]})
    results = {}
    for n in 2_000, 5_000, 10_000, 20_000:
        rows = pool.sample(n, random_state=0)
        fit = seconds(
            lambda rows=rows: EssayGrader().fit(rows["text"], rows["score"]), 1
        )
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        results[n] = {"seconds": fit, "peak GB": peak}
    show("Fitting more essays", pd.DataFrame(results))


if __name__ == "__main__":
    (growth if "--growth" in sys.argv else beside_peer)(read("essays/asap_aes.csv.gz"))
