"""Try to rebuild the training essays from a saved grader, knowing the code.

Usage: python benchmarks/privacy.py [OLD_FILE]

OLD_FILE is a grader that 0.2.0 saved after training on the first 80 essays of prompt 2.
"""

import sys
import tempfile
import warnings
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from sklearn_lsa import EssayGrader
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.storage.file import GRADER_FILE
from sklearn_lsa.legacy.grader_files import _unpack
from sklearn_lsa.text.ngram_index import HASH_BITS, NgramCounts
from sklearn_lsa.text.ngrams import hash_ngrams, hash_strings
from sklearn_lsa.text.words import split_words

N = 5
# Shorter sentences, such as "Thank you.", are anyone's.
MIN_SENTENCE_WORDS = 6


def read_tables(path: Path) -> tuple[NgramCounts, NgramCounts, list[NgramCounts]]:
    """Return the file's hashes of words, of word pairs, and of 5-grams."""
    stages = EssayGrader.load(path)._fitted.stages()
    ngrams = [stages.copies.passages_, stages.copies.fingerprints_]
    header, arrays = GRADER_FILE.read(path)
    if header["version"] < 3:
        (old,) = (p for p in header["parts"] if p["kind"] == "n-gram index")
        old = _unpack(old["attributes"], arrays, [])
        ngrams = [NgramCounts(old["hashes"], old["counts"], HASH_BITS)]
    return (
        stages.screen.frequencies_.words_,
        stages.screen.frequencies_.bigrams_,
        ngrams,
    )


def rebuild(path: Path, word_list: list[str], n_walks: int) -> list[list[str]]:
    """Find 5-grams by random walks over known word pairs, and then extend each."""
    known_words, known_pairs, known_ngrams = read_tables(path)
    tokens = hash_strings(word_list)

    def are_known(rows: np.ndarray, tables: list[NgramCounts]) -> np.ndarray:
        n = rows.shape[1]
        ((hashes, _),) = hash_ngrams(tokens[rows].ravel(), rows.ravel(), [n])
        return np.any(
            [t.document_frequencies(hashes[n - 1 :: n]) for t in tables], axis=0
        )

    words = np.flatnonzero(are_known(np.arange(len(tokens))[:, None], [known_words]))
    pairs = np.array(np.meshgrid(words, words)).reshape(2, -1).T
    pairs = pairs[are_known(pairs, [known_pairs])]
    graph = sparse.csr_array((np.ones(len(pairs)), pairs.T), (len(tokens),) * 2)

    rng = np.random.default_rng(0)
    walks = pairs[rng.integers(len(pairs), size=n_walks)]
    for _ in range(N - 2):
        walks = walks[np.diff(graph.indptr)[walks[:, -1]] > 0]
        places = rng.integers(
            graph.indptr[walks[:, -1]], graph.indptr[walks[:, -1] + 1]
        )
        walks = np.column_stack([walks, graph.indices[places]])

    runs, seen = [], set()
    for seed in np.unique(walks[are_known(walks, known_ngrams)], axis=0)[
        :20_000
    ].tolist():
        run = seed
        while (last := tuple(run[-N:])) not in seen:
            seen.add(last)
            options = np.array(
                [[*last[1:], word] for word in graph[[last[-1]]].indices], int
            )
            found = options[are_known(options, known_ngrams)] if len(options) else []
            run = run + [row[-1] for row in found[:1]]
        if len(run) > N or last == tuple(seed):
            runs.append([word_list[i] for i in run])
    return runs


def judge(runs: list[list[str]], texts: list[str]) -> dict[str, float]:
    """Compare with the text that at most two of the essays have."""

    def ngrams(words: list[str], n: int) -> set[tuple[str, ...]]:
        return set(zip(*(words[i:] for i in range(n)), strict=False))

    def own(n: int) -> set[tuple[str, ...]]:
        df = pd.Series(
            list(chain(*(ngrams(split_words(t), n) for t in texts)))
        ).value_counts()
        return set(df.index[df < 3])

    found, long_runs = (set().union(*(ngrams(run, n) for run in runs)) for n in (N, 10))
    sentences = [
        ngrams(words, N)
        for words in map(split_words, Essays.from_texts(texts).sentences)
        if len(words) >= MIN_SENTENCE_WORDS
    ]
    true = own(N)
    return {
        "5-grams recovered": len(found & true) / len(true),
        "guesses that are right": len(found & true) / max(len(found), 1),
        "runs of ten words": len(long_runs & own(10)),
        "whole sentences": sum(s <= found and bool(s & true) for s in sentences),
    }


def main() -> None:
    from harness import read, show

    essays = read("essays/asap_aes.csv.gz").query("prompt == 2")
    scored = essays[:80]
    # The attacker knows every word that other students used on this prompt.
    word_list = sorted(set(chain(*map(split_words, essays["text"][80:]))))
    with tempfile.TemporaryDirectory() as folder:
        paths = {"version 3": Path(folder, "new")}
        EssayGrader().fit(scored["text"], scored["score"]).save(paths["version 3"])
        for old in sys.argv[1:]:
            paths |= {
                "version 2": Path(old),
                "version 2, saved again": Path(folder, "again"),
            }
            with warnings.catch_warnings(action="ignore"):
                EssayGrader.load(old).save(Path(folder, "again"))
        results = {
            name: judge(rebuild(path, word_list, 5_000_000), scored["text"].tolist())
            for name, path in paths.items()
        }
    show("Rebuilt from the file", pd.DataFrame(results))


if __name__ == "__main__":
    main()
