"""General spaces: word meanings, priming, documents, coherence and time.

Usage: python benchmarks/vocabulary.py [spaces time]
"""

import sys
import warnings

import pandas as pd
from harness import read, seconds, show
from scipy.stats import pearsonr
from semantics_wikipedia import WIKIPEDIA, pair_cosines, word_tests
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import roc_auc_score

from sklearn_lsa import Coherence, LSAVectorizer

SETTINGS = {
    "defaults": {},
    "unit_words": {"unit_words": True},
    "language": {"language": "english"},
    "language and window": {"language": "english", "window": 5},
}
CAKE = "She put her cake in the oven."
OTHERS = {
    "keys": "She lost her keys at the airport.",
    "baker": "The baker baked bread.",
}


def evaluate(space: LSAVectorizer) -> dict[str, object]:
    rated = read("levels/lee_similarities.csv")
    cosines = space.similarity(read("levels/lee_docs.csv")["text"]).to_numpy()
    lee = pearsonr(cosines[rated["doc1"] - 1, rated["doc2"] - 1], rated["similarity"])
    pairs = read("words/priming.csv.gz")
    primed = pair_cosines(space, pairs["prime"], pairs["target"])
    known = primed.notna()
    row = word_tests(space) | {
        "lee": lee[0],
        "priming": roc_auc_score(pairs["related"], primed.fillna(0)),
        "priming, known pairs": roc_auc_score(pairs["related"][known], primed[known]),
        "share known": known.mean(),
    }
    row |= {name: space.similarity(CAKE, text) for name, text in OTHERS.items()}
    for split, stories in read("levels/cohesentia.csv.gz").groupby("split"):
        measures = Coherence(FrozenEstimator(space)).fit_transform(stories["text"])
        found = measures.corrwith(stories["holistic"], method="spearman")
        row |= (
            found[["adjacent_mean", "givenness", "word_overlap"]]
            .add_suffix(f", {split}")
            .to_dict()
        )
    return row


def spaces() -> None:
    texts = pd.concat(map(read, [*WIKIPEDIA, "corpora/openstax_passages.csv.gz"]))[
        "text"
    ]
    rows = {
        name: evaluate(LSAVectorizer(**own).fit(texts))
        for name, own in SETTINGS.items()
    }
    show("Spaces trained on Wikipedia and the textbooks", pd.DataFrame(rows))


def time() -> None:
    texts = read(WIKIPEDIA[0])["text"].tolist()
    times = {
        name: seconds(
            lambda own=SETTINGS[name]: LSAVectorizer(**own).fit_transform(texts)
        )
        for name in ("defaults", "language")
    }
    show("Seconds from text to vectors", pd.Series(times))


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The space knows no word|Cannot answer")
    for part in [part for part in (spaces, time) if part.__name__ in sys.argv] or (
        spaces,
        time,
    ):
        part()
