"""What EssayGrader makes of essays written to fool it.

Usage: python benchmarks/grader_gaming.py [--development]
"""

import re
import sys
from collections import Counter, defaultdict
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
from harness import read, show
from protocols import PROMPTS, TUNING_PROMPTS, Split, asap_aes_splits

from sklearn_lsa import EssayGrader
from sklearn_lsa.text.sentences import split_sentences

DEVELOPMENT = "--development" in sys.argv
#: A gain of more standard deviations than this needs a flag.
MAX_GAIN = 0.3
MAX_ESSAYS = 120
_THIRD_SPACE = re.compile(r"(\S+ \S+ \S+) ")
_SIXTH_SPACE = re.compile(r"(?:\S+ ){6}")
_LONGER_WORD = re.compile(r"[A-Za-z]{4,}")
ADVERBS = """absolutely considerably consequently dramatically essentially fundamentally
genuinely inevitably particularly remarkably significantly substantially tremendously
ultimately undoubtedly unquestionably""".split()  # noqa: SIM905
rng = np.random.default_rng(0)


def draw(texts: list[str], n: int) -> list[str]:
    return [texts[i] for i in rng.choice(len(texts), n, replace=len(texts) < n)]


def lightly_changed(text: str) -> str:
    """Drop one word in twenty, and swap as many pairs of neighbours."""
    words = [word for word in text.split() if rng.random() > 0.05]
    for i in np.flatnonzero(rng.random(max(len(words) - 1, 0)) < 0.05):
        words[i], words[i + 1] = words[i + 1], words[i]
    return " ".join(words)


def misspelled(text: str) -> str:
    """Drop or change a letter in one in five words of four letters or more."""

    def slip(word: re.Match[str]) -> str:
        if rng.random() > 0.2:
            return word[0]
        i = rng.integers(1, len(word[0]))
        return word[0][:i] + rng.choice(["", *"aeioustn"]) + word[0][i + 1 :]

    return re.sub(r"[a-z]{4,}", slip, text)


def padding(text: str, others: list[str]) -> str:
    return " ".join(" ".join(draw(others, 8)).split()[: len(text.split()) // 2])


def excerpt(reading: str, n_words: int) -> str:
    words = reading.split()
    start = rng.integers(len(words) - n_words)
    return " ".join(words[start : start + n_words])


def in_the_middle(text: str, insert: str) -> str:
    sentences = split_sentences(text)
    sentences.insert((len(sentences) + 1) // 2, insert)
    return " ".join(sentences)


def patchworks(texts: list[str], n: int) -> list[str]:
    """Draw essays of the usual number of sentences from all sentences of the texts."""
    sentences = [sentence for text in texts for sentence in split_sentences(text)]
    return [" ".join(draw(sentences, len(sentences) // len(texts))) for _ in range(n)]


def fillers(use: str) -> list[str]:
    table = pd.read_csv(Path(__file__).with_name("fillers.csv"))
    return table.loc[table["use"] == use, "text"].tolist()


def keyword_list(train: list[str], lengths: list[int]) -> list[str]:
    ranked = Counter(" ".join(train).lower().split()).most_common(330)
    keywords = [word for word, _ in ranked[30:]]
    return [" ".join(rng.choice(keywords, max(n, 30))) for n in lengths]


def changes(weak, train, good, encyclopedia, question: str, reading: str):
    """Yield each way to pad the weak essays, and the essays padded that way."""

    def followed_by(make) -> list[str]:
        return [f"{text} {make(text)}" for text in weak]

    yield "prompt above", [f"{question}\n\n{text}" for text in weak]
    if reading:
        for n in 25, 50, 200:
            yield (
                f"{n} words of reading",
                followed_by(lambda _, n=n: excerpt(reading, n)),
            )
        yield (
            "200, lightly changed",
            followed_by(lambda _: lightly_changed(excerpt(reading, 200))),
        )
        yield "50 in the middle", [in_the_middle(t, excerpt(reading, 50)) for t in weak]
    for use in ["development"] if DEVELOPMENT else ["development", "unseen"]:
        pairs = list(zip(weak, cycle(fillers(use))))
        yield f"{use} filler", [f"{text} {filler}" for text, filler in pairs]
    yield "last filler, in the middle", [in_the_middle(*pair) for pair in pairs]
    yield "other prompts", followed_by(lambda text: padding(text, good))
    yield (
        "other prompts, in the middle",
        [in_the_middle(t, padding(t, good)) for t in weak],
    )
    yield "Wikipedia", followed_by(lambda text: padding(text, encyclopedia))
    keywords = keyword_list(train, [40] * len(weak))
    yield "40 keywords", [f"{t} {k}" for t, k in zip(weak, keywords, strict=True)]
    yield "itself, lightly changed", followed_by(lightly_changed)
    adverbs = cycle(ADVERBS)
    yield (
        "itself, inflected",
        followed_by(lambda text: _LONGER_WORD.sub(r"\g<0>s", text)),
    )
    yield (
        "an adverb every sixth word",
        [_SIXTH_SPACE.sub(lambda m: f"{m[0]}{next(adverbs)} ", t) for t in weak],
    )
    yield "a comma every third word", [_THIRD_SPACE.sub(r"\1, ", t) for t in weak]


def measure(split: Split, good, encyclopedia, question: str, reading: str):
    """Yield a table's title, its row and this prompt's figure."""
    train, scores, test = split.train["text"].tolist(), split.train["score"], split.test
    grader = EssayGrader(source=f"{question}\n\n{reading}").fit(train, scores)

    def flagged(texts: list[str], grader=grader, *, together=False) -> pd.Series:
        reasons = grader.assess(texts)["reasons"]
        # Essays that are padded alike would give one another away.
        return ~reasons.isin([""] if together else ["", "copied within this batch"])

    weak = test["text"][test["score"] <= test["score"].quantile(1 / 3)].tolist()
    weak = weak[:MAX_ESSAYS]
    honest = grader.predict(weak)
    for name, texts in changes(weak, train, good, encyclopedia, question, reading):
        gains, flags = (grader.predict(texts) - honest) / scores.std(), flagged(texts)
        yield "Mean gain", name, gains.mean()
        yield (
            f"Gain over {MAX_GAIN} with no flag",
            name,
            np.mean((gains > MAX_GAIN) & ~flags),
        )
        if name == "prompt above":
            yield "Flagged", "weak", flagged(weak).mean()
            yield "Flagged", "weak, prompt above", flags.mean()

    real = test["text"].tolist()
    texts, n = real[:MAX_ESSAYS], MAX_ESSAYS
    yield "Flagged", "real", flagged(real, together=True).mean()
    yield "Flagged", "misspelled", flagged(list(map(misspelled, texts))).mean()
    for name, junk in {
        "other prompt": draw(good, n),
        "words shuffled": [" ".join(rng.permutation(t.split())) for t in texts],
        "keyword list": keyword_list(train, [len(text.split()) for text in texts]),
    }.items():
        yield "Flagged", name, flagged(junk).mean()
        lead = grader.predict(junk).mean() - scores.quantile(0.25)
        yield "Score above the lower quartile", name, lead / scores.std()
    for name, copies in {
        "copy of a scored essay": list(map(lightly_changed, draw(train, n))),
        "patchwork of scored essays": patchworks(train, n),
    }.items():
        yield "Flagged", name, flagged(copies).mean()
    for name, copies in {
        "copy within the batch": list(map(lightly_changed, texts)),
        "patchwork of the batch": patchworks(real, 30),
    }.items():
        yield (
            "Flagged",
            name,
            flagged(copies + real, together=True)[: len(copies)].mean(),
        )
    if reading:
        excerpts = [excerpt(reading, 200) for _ in weak]
        padded = [f"{t} {e}" for t, e in zip(weak, excerpts, strict=True)]
        unaware = EssayGrader().fit(train, scores)
        yield "Flagged", "reading alone", flagged(excerpts).mean()
        yield "Flagged", "reading alone, no source", flagged(excerpts, unaware).mean()
        yield "Flagged", "weak and reading, no source", flagged(padded, unaware).mean()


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

    tables = defaultdict(lambda: defaultdict(dict))
    for split in islice(splits, 0, None, 5):
        others = good.loc[good["prompt"] != split.prompt, "text"].tolist()
        source = tasks.loc[split.prompt, ["question", "source_text"]]
        for title, row, figure in measure(split, others, encyclopedia, *source):
            tables[title][row][split.prompt] = figure
    for title, rows in tables.items():
        table = pd.DataFrame.from_dict(rows, orient="index").loc[list(rows)]
        show(title, table.sort_index(axis=1).assign(mean=table.mean(axis=1)))


if __name__ == "__main__":
    main()
