"""What EssayGrader does to honest work: lost sentences, flags, and few marks.

Usage: python benchmarks/honest.py [screen intervals two_levels] [--development]
"""

import sys

import numpy as np
import pandas as pd
from harness import read, show
from protocols import PROMPTS, SMALL, TUNING_PROMPTS, asap_aes_splits, ellipse_splits

from sklearn_lsa import EssayGrader

DEVELOPMENT = "--development" in sys.argv
JUDGED = TUNING_PROMPTS if DEVELOPMENT else PROMPTS
SPANISH = 'As Cervantes said, "El que lee mucho y anda mucho, ve mucho y sabe mucho."'


def screen() -> None:
    splits = asap_aes_splits(JUDGED, n_train=SMALL, development=DEVELOPMENT)
    tables = []
    for split in [*splits, *ellipse_splits(SMALL, development=DEVELOPMENT)]:
        grader = EssayGrader().fit(split.train["text"], split.train["score"])
        texts, scores = split.test["text"], split.test["score"]
        found = grader.assess(texts)
        lost = [bool(each.not_counted) for each in grader.feedback_for_all(texts)]
        is_best = scores.rank(pct=True, method="first") > 0.9
        columns = {
            "lose a sentence unflagged": ~found["needs_review"] & np.array(lost),
            "flagged": found["needs_review"],
            "best tenth off topic": found["reasons"].str.contains("off topic")[is_best],
            "flagged with a quotation": grader.assess(texts + " " + SPANISH)[
                "reasons"
            ].str.contains("off topic|scrambled"),
        }
        tables.append(
            pd.DataFrame(columns).astype(float).assign(prompt=str(split.prompt))
        )
    show("Percentage of essays", 100 * pd.concat(tables).groupby("prompt").mean())


def intervals() -> None:
    held = {}
    for prompt, rows in read("essays/asap_aes.csv.gz").groupby("prompt"):
        for seed in range(100) if prompt in JUDGED else ():
            train, test = (drawn := rows.sample(74, random_state=seed))[:14], drawn[14:]
            found = (
                EssayGrader().fit(train["text"], train["score"]).assess(test["text"])
            )
            width = (found["high"] - found["low"]).mean() / rows["score"].std()
            held[prompt, seed] = (
                test["score"].between(found["low"], found["high"]).mean(),
                width,
            )
    table = pd.DataFrame(held, ["held", "width in SDs"]).T.groupby(level=0).mean()
    show("90% intervals from 14 essays", table.T)


def two_levels() -> None:
    rows = read("answers/powergrading.csv.gz").sample(frac=1, random_state=0)
    is_graded = rows.groupby("prompt").cumcount() < 10
    train, test = rows[is_graded], rows[~is_graded]
    grader = EssayGrader(text_column="text", prompt_column="prompt")
    found = grader.fit(train, train["score"]).assess(test)
    right = found["score"] == test["score"]
    figures = {
        "right": right.mean(),
        "right by passing all": np.mean(test["score"] == test["score"].max()),
        "flagged": found["needs_review"].mean(),
        "right among the unflagged": right[~found["needs_review"]].mean(),
    }
    show("Powergrading, ten marks a question", pd.Series(figures))


if __name__ == "__main__":
    parts = [screen, intervals, two_levels]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
