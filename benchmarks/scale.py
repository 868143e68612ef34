"""Fit a space on Dask at several corpus sizes, beside gensim's streamed LSI.

python benchmarks/scale.py --sizes 5 50 --gensim 5 50
python benchmarks/scale.py --agreement
"""

import argparse
import importlib
import re
import resource
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import dask.bag as db
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster
from harness import read, show

from sklearn_lsa import LSAVectorizer

DIMENSIONS = 300
WORDS_PER_FILE = 500_000


def passages() -> Iterator[list[str]]:
    """Yield the words of each real passage, and then of spliced ones without end.

    A spliced passage is the first half of a real one and the second half of another
    drawn from the same article, so it keeps to a topic but is seldom a copy.
    """
    real = pd.concat(
        [read(f"corpora/wikipedia_{part}.csv.gz") for part in ("5m", "rest")]
    )
    texts, articles = real["text"].tolist(), real["article"].tolist()
    yield from map(str.split, texts)
    rows_of_article = real.groupby("article").indices
    rng = np.random.default_rng(0)
    for text, article in cycle(zip(texts, articles, strict=True)):
        first = text.split()
        second = texts[rng.choice(rows_of_article[article])].split()
        yield first[: len(first) // 2] + second[len(second) // 2 :]


def write_corpus(folder: Path, millions: float) -> list[Path]:
    """Write a passage a line; a smaller corpus is the first files of a larger one."""
    source = passages()
    paths = [folder / f"{number}.txt" for number in range(n_files(millions))]
    for path in paths:
        with path.open("w", encoding="utf-8") as file:
            n_words = 0
            while n_words < WORDS_PER_FILE:
                words = next(source)
                n_words += len(words)
                file.write(" ".join(words) + "\n")
    return paths


def n_files(millions: float) -> int:
    return max(round(millions * 1e6 / WORDS_PER_FILE), 1)


def peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def load_library() -> None:
    importlib.import_module("sklearn_lsa.space.vectorizer")


def fit_on_dask(paths: list[Path], memory_limit: str) -> dict[str, float]:
    start = time.perf_counter()
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=memory_limit,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        workers = client.run(load_library)
        ready = time.perf_counter()
        texts = db.read_text(list(map(str, paths)), encoding="utf-8")
        vectorizer = LSAVectorizer(DIMENSIONS).fit(texts)
        done = time.perf_counter()
        peaks = client.run(peak_gigabytes)
    return {
        "vocabulary": len(vectorizer.counter_.words_),
        "start s": ready - start,
        "fit s": done - ready,
        "worker GB": max(peaks.values()),
        "client GB": peak_gigabytes(),
        "workers lost": len(workers.keys() - peaks.keys()),
    }


def fit_with_gensim(paths: list[Path]) -> dict[str, float]:
    from gensim.corpora import Dictionary
    from gensim.models import LogEntropyModel, LsiModel

    # A bare pattern and float32 are both quicker than gensim's own defaults.
    find_words = re.compile(r"\w+").findall

    def stream() -> Iterator[list[str]]:
        for path in paths:
            with path.open(encoding="utf-8") as file:
                yield from (find_words(line.lower()) for line in file)

    class Counts:
        def __iter__(self) -> Iterator[list[tuple[int, int]]]:
            return map(dictionary.doc2bow, stream())

    start = time.perf_counter()
    dictionary = Dictionary(stream())
    dictionary.filter_extremes(no_below=2, no_above=1.0, keep_n=None)
    weighting = LogEntropyModel(Counts(), normalize=False)
    weighted = time.perf_counter()
    LsiModel(
        weighting[Counts()],
        num_topics=DIMENSIONS,
        id2word=dictionary,
        dtype=np.float32,
        random_seed=0,
    )
    done = time.perf_counter()
    return {
        "vocabulary": len(dictionary),
        "Dictionary + LogEntropyModel s": weighted - start,
        "LsiModel s": done - weighted,
        "total s": done - start,
    }


def compare_times(sizes: list[float], gensim_sizes: list[float], limit: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = write_corpus(Path(folder), max(sizes + gensim_sizes))
        # Smallest first and gensim last, because a process's peak memory only rises.
        ours = by_size(
            {size: fit_on_dask(paths[: n_files(size)], limit) for size in sorted(sizes)}
        )
        show(f"LSAVectorizer on two workers of {limit} each", ours)
        if gensim_sizes:
            theirs = by_size(
                {size: fit_with_gensim(paths[: n_files(size)]) for size in gensim_sizes}
            )
            theirs["Dask / gensim"] = ours["fit s"] / theirs["total s"]
            show("gensim, streamed from the same files", theirs)


def by_size(rows: dict[float, dict[str, float]]) -> pd.DataFrame:
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("million words")


def compare_with_memory() -> None:
    texts = read("corpora/wikipedia_5m.csv.gz")["text"].tolist()
    expected = LSAVectorizer(DIMENSIONS).fit(texts)
    empty = db.from_sequence([""]).filter(bool)
    bags = {
        "1": db.from_sequence(texts, npartitions=1),
        "200": db.from_sequence(texts, npartitions=200),
        "3 uneven, 3 empty": db.concat(
            [
                bag
                for part in (texts[:1], texts[1:25_000], texts[25_000:])
                for bag in (empty, db.from_sequence(part, npartitions=1))
            ]
        ),
    }
    rows = {}
    for name, bag in bags.items():
        found = LSAVectorizer(DIMENSIONS).fit(bag)
        weights = found.weighting_.global_weights_ - expected.weighting_.global_weights_
        values = found.space_.singular_values_ / expected.space_.singular_values_
        rows[name] = {
            "same words": np.array_equal(
                found.counter_.words_, expected.counter_.words_
            ),
            "weights": f"{np.abs(weights).max():.0e}",
            "singular values %": 100 * np.abs(values - 1).max(),
        }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("partitions")
    show("Largest difference from the fit in memory", table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    millions = {"type": float, "metavar": "MILLION_WORDS"}
    parser.add_argument("--sizes", nargs="+", default=[5.0], **millions)
    parser.add_argument(
        "--gensim", nargs="*", help="sizes for gensim (default: the same)", **millions
    )
    parser.add_argument("--memory-limit", default="2GB", help="for each worker")
    parser.add_argument(
        "--agreement",
        action="store_true",
        help="compare with the fit in memory instead",
    )
    options = parser.parse_args()
    if options.agreement:
        compare_with_memory()
    else:
        gensim_sizes = options.sizes if options.gensim is None else options.gensim
        compare_times(options.sizes, gensim_sizes, options.memory_limit)


if __name__ == "__main__":
    main()
