"""The space's time, error and memory beside scikit-learn's and gensim's.

Usage: python benchmarks/speed.py [paper] [text] [scorer] [sweep]
"""

import sys
import tracemalloc
from collections.abc import Callable

import numpy as np
import pandas as pd
from gensim.models import LsiModel
from harness import read, seconds, show
from scipy import sparse
from scipy.sparse.linalg import svds
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.utils.extmath import randomized_svd

from sklearn_lsa import (
    KNNEssayScorer,
    LogEntropyTransformer,
    LSASpace,
    LSAVectorizer,
    WordCounter,
)

K = 300


def weighted(texts: pd.Series):
    return LogEntropyTransformer().fit_transform(
        CountVectorizer(min_df=2).fit_transform(texts)
    )


def solvers(X) -> dict[str, Callable[[], np.ndarray]]:
    single = X.astype(np.float32)
    by_column = sparse.csc_matrix(single.T)
    words = dict(enumerate(map(str, range(X.shape[1]))))
    return {
        "LSASpace": lambda: LSASpace(K).fit(X).singular_values_,
        "TruncatedSVD": lambda: TruncatedSVD(K, random_state=0).fit(X).singular_values_,
        "TruncatedSVD, float32": lambda: (
            TruncatedSVD(K, random_state=0).fit(single).singular_values_
        ),
        "gensim, float32 CSC": lambda: (
            LsiModel(by_column, K, words, dtype=np.float32, random_seed=0).projection.s
        ),
        # These two are about as accurate as ours.
        "ARPACK, float32": lambda: np.sort(
            svds(single, K, tol=0.03, return_singular_vectors="vh")[1]
        )[::-1],
        "randomized_svd, float32": lambda: randomized_svd(
            single, K, n_oversamples=100, n_iter=9, random_state=0
        )[1],
    }


def compare_solvers(title: str, texts: pd.Series, repeats: int) -> None:
    X = weighted(texts)
    exact = np.sort(svds(X, K, tol=1e-6, return_singular_vectors=False))[::-1]
    results = {}
    for name, solve in solvers(X).items():
        tracemalloc.start()
        error = np.abs(solve() / exact - 1).max()
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        results[name] = {
            "seconds": seconds(solve, repeats),
            "worst error %": 100 * error,
            "peak MB": peak,
        }
    table = pd.DataFrame(results).T
    table["times ours"] = table["seconds"] / table["seconds"].iloc[0]
    show(f"{title}: {X.shape[0]:,} x {X.shape[1]:,}, {K} dimensions", table)


def paper() -> None:
    essays = read("essays/asap_aes.csv.gz")
    compare_solvers("ASAP prompt 1", essays["text"][essays["prompt"] == 1], repeats=5)
    compare_solvers("Wikipedia", read("corpora/wikipedia_5m.csv.gz")["text"], repeats=2)


def peer_vectorizer(k: int) -> list:
    return [TfidfVectorizer(min_df=2), TruncatedSVD(k, random_state=0)]


def text() -> None:
    texts = read("corpora/wikipedia_5m.csv.gz")["text"].tolist()
    ours = seconds(lambda: LSAVectorizer(K).fit_transform(texts), 2)
    peer = seconds(lambda: make_pipeline(*peer_vectorizer(K)).fit_transform(texts), 2)
    times = {"LSAVectorizer": ours, "TF-IDF + TruncatedSVD": peer, "ratio": peer / ours}
    show("Wikipedia, text to vectors, seconds", pd.Series(times))


def scorer() -> None:
    """Fit 1,000 essays and score the other 783, beside two ridges."""
    essays = read("essays/asap_aes.csv.gz").query("prompt == 1")
    train, test = essays[:1000], essays["text"][1000:]
    ngrams = TfidfVectorizer(analyzer="char", ngram_range=(2, 5), sublinear_tf=True)
    models = {
        "KNNEssayScorer": make_pipeline(
            WordCounter(), LogEntropyTransformer(), LSASpace(K), KNNEssayScorer()
        ),
        "TruncatedSVD and ridge": make_pipeline(*peer_vectorizer(K), Ridge()),
        "character n-gram ridge": make_pipeline(ngrams, Ridge()),
    }
    times = pd.Series(
        {
            name: seconds(
                lambda m=model: m.fit(train["text"], train["score"]).predict(test), 3
            )
            for name, model in models.items()
        }
    )
    show(
        "Text to scores",
        pd.DataFrame({"seconds": times, "times ours": times / times.iloc[0]}),
    )


def time_pipeline(model, texts: list[str], scores: np.ndarray) -> pd.Series:
    repeats = 3 if len(texts) < 2000 else 1
    times = {
        "fit": seconds(lambda: model.fit(texts, scores), repeats),
        "score all": seconds(lambda: model.predict(texts), repeats),
        "score one": seconds(lambda: model.predict(texts[:1]), 10),
    }
    return pd.Series(times)


def sweep() -> None:
    """Time text-to-score pipelines on inputs of many shapes."""
    essays, books = (
        read("essays/asap_aes.csv.gz"),
        read("corpora/openstax_passages.csv.gz"),
    )
    prompt, chemistry = (
        essays[essays["prompt"] == 2],
        books[books["book"] == "chemistry"],
    )
    inputs = [
        ("150 essays", prompt[:150], 100),
        ("1,800 essays", prompt, 10),
        ("1,800 essays", prompt, 300),
        ("3,930 paragraphs", chemistry, 1000),
        ("20,000 paragraphs", books[:20_000], 300),
        ("6,980 three-word answers", read("answers/powergrading.csv.gz"), 100),
        ("942 Chinese answers", read("answers/chinese.csv.gz"), 100),
    ]
    results = {}
    for name, rows, k in inputs:
        texts = rows["text"].tolist()
        scores = np.random.default_rng(0).integers(6, size=len(texts))
        counter, svd = peer_vectorizer(k)
        if "Chinese" in name:
            counter.set_params(analyzer="char", ngram_range=(1, 2))
        peer = make_pipeline(counter, svd, KNeighborsRegressor(10, metric="cosine"))
        ours = time_pipeline(
            make_pipeline(LSAVectorizer(k), KNNEssayScorer()), texts, scores
        )
        ratios = time_pipeline(peer, texts, scores) / ours
        results[name, k] = pd.concat({"seconds": ours, "peer's times ours": ratios})
    show("LSAVectorizer + KNNEssayScorer, by dimensions", pd.DataFrame(results).T)


if __name__ == "__main__":
    parts = [paper, text, scorer, sweep]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
