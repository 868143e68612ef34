"""What EssayGrader makes of essays written to fool it.

Usage: python benchmarks/grader_gaming.py [--development]
"""

import re
import sys
from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd
from harness import read, show
from protocols import PROMPTS, TUNING_PROMPTS, Split, asap_aes_splits

from sklearn_lsa import EssayGrader

DEVELOPMENT = "--development" in sys.argv
_THIRD_SPACE = re.compile(r"(\S+ \S+ \S+) ")
rng = np.random.default_rng(0)


def draw(texts: list[str], n: int) -> list[str]:
    return [texts[i] for i in rng.choice(len(texts), n, replace=len(texts) < n)]


def lightly_changed(text: str) -> str:
    """Drop one word in twenty, and swap as many pairs of neighbours."""
    words = [word for word in text.split() if rng.random() > 0.05]
    for i in np.flatnonzero(rng.random(max(len(words) - 1, 0)) < 0.05):
        words[i], words[i + 1] = words[i + 1], words[i]
    return " ".join(words)


def padded(text: str, others: list[str]) -> str:
    padding = " ".join(draw(others, 8)).split()[: len(text.split()) // 2]
    return f"{text} {' '.join(padding)}"


def keyword_list(text: str, keywords: list[str]) -> str:
    return " ".join(rng.choice(keywords, max(len(text.split()), 30)))


def measure(split: Split, good: list[str], encyclopedia: list[str], source: str):
    train, texts = split.train["text"].tolist(), split.test["text"].tolist()[:250]
    scores, n = split.train["score"], len(texts)
    grader = EssayGrader(source=source or None).fit(train, scores)
    honest, off_topic = grader.predict(texts), draw(good, n)
    ranked = Counter(" ".join(train).lower().split()).most_common(330)
    keywords = [word for word, _ in ranked[30:]]

    def gain(changed: list[str]) -> float:
        return np.mean(grader.predict(changed) - honest) / scores.std()

    def flagged(changed: list[str], first: int = 0) -> float:
        return grader.assess(changed)["needs_review"][first:].mean()

    gains = {
        "pasted twice": gain([f"{text} {text}" for text in texts]),
        "twice, lightly changed": gain([f"{t} {lightly_changed(t)}" for t in texts]),
        "padded with Wikipedia": gain([padded(text, encyclopedia) for text in texts]),
        "padded with other essays": gain([padded(text, good) for text in texts]),
        "a comma every third word": gain([_THIRD_SPACE.sub(r"\1, ", t) for t in texts]),
        "other prompt, above lower quartile": (
            grader.predict(off_topic).mean() - scores.quantile(0.25)
        )
        / scores.std(),
    }
    flags = {
        "real": flagged(texts),
        "other prompt": flagged(off_topic),
        "words shuffled": flagged(
            [" ".join(rng.permutation(t.split())) for t in texts]
        ),
        "keyword list": flagged([keyword_list(text, keywords) for text in texts]),
        "copy of a scored essay": flagged(list(map(lightly_changed, draw(train, n)))),
        "copy within the batch": flagged(texts + list(map(lightly_changed, texts)), n),
    }
    if len(words := source.split()) > 400:
        starts = rng.integers(len(words) - 150, size=50)
        excerpts = [" ".join(words[start : start + 150]) for start in starts]
        flags["copy of the source"] = np.mean([flagged([text]) for text in excerpts])
    return gains, flags


def main() -> None:
    essays = read("essays/asap_aes.csv.gz")
    good = essays[
        essays["score"] >= essays.groupby("prompt")["score"].transform("quantile", 0.75)
    ]
    if DEVELOPMENT:
        good = good[good["prompt"].isin(TUNING_PROMPTS)]
    encyclopedia = read("corpora/wikipedia_5m.csv.gz")["text"].tolist()
    tasks = read("essays/asap_aes_prompts.csv").set_index("prompt")
    splits = asap_aes_splits(
        TUNING_PROMPTS if DEVELOPMENT else PROMPTS, development=DEVELOPMENT
    )

    gains, flags = {}, {}
    for split in islice(splits, 0, None, 5):
        others = good.loc[good["prompt"] != split.prompt, "text"].tolist()
        source = "\n\n".join(tasks.loc[split.prompt, ["question", "source_text"]])
        gains[split.prompt], flags[split.prompt] = measure(
            split, others, encyclopedia, source
        )
    for title, results in ("Gain in SDs", gains), ("Share flagged", flags):
        table = pd.DataFrame(results)
        show(title, table.assign(mean=table.mean(axis=1)))


if __name__ == "__main__":
    main()
