"""EssayGrader's time beside a character n-gram ridge, and how it grows.

Usage: python benchmarks/grader_speed.py [beside_peer calls growth]
"""

import resource
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from assessments import trait_marks, with_traits
from harness import read, seconds, show
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from sklearn_lsa import EssayGrader, choose_essays_to_grade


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


def calls(essays: pd.DataFrame) -> None:
    """Time the other calls on prompt 2, which had no part in any tuning."""
    results, marks = {}, trait_marks()
    for n in 100, 1000:
        rows = essays[essays["prompt"] == 2][:n]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.grader")
            results[n] = time_calls(rows["text"], with_traits(rows, marks), path)
    show("Seconds, by the number of essays", pd.DataFrame(results))


def time_calls(texts: pd.Series, y: pd.DataFrame, path: Path) -> dict[str, float]:
    grader = EssayGrader()
    jobs = {
        f"fit {y.shape[1]} traits": lambda: grader.fit(texts, y),
        "fit one": lambda: grader.fit(texts, y["score"]),
        "assess": lambda: grader.assess(texts),
        "feedback_for_all": lambda: grader.feedback_for_all(texts),
        "drift": lambda: grader.drift(texts),
        "explain one": lambda: grader.explain(texts.iloc[0]),
        "choose 20": lambda: choose_essays_to_grade(texts, 20),
        "save": lambda: grader.save(path),
        "load": lambda: EssayGrader.load(path),
    }
    times = {name: seconds(job, 1) for name, job in jobs.items()}
    return times | {"file, MB": path.stat().st_size / 1e6}


def growth(essays: pd.DataFrame) -> None:
    """Past ASAP's 12,978 essays, add ones that join the halves of two others."""
    texts = essays["text"]
    halves = [a[: len(a) // 2] + b[len(b) // 2 :] for a, b in pairwise(texts)]
    rank = essays.groupby("prompt")["score"].rank(pct=True)
    pool = pd.DataFrame({"text": [*texts, *halves], "score": [*rank, *rank[:-1]]})
    results = {}
    for n in 2_000, 20_000:
        rows = pool.sample(n, random_state=0)
        fit = seconds(
            lambda rows=rows: EssayGrader().fit(rows["text"], rows["score"]), 1
        )
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        results[n] = {"seconds": fit, "peak GB": peak}
    show("Fitting more essays", pd.DataFrame(results))


if __name__ == "__main__":
    parts = [beside_peer, calls, growth]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part(read("essays/asap_aes.csv.gz"))
