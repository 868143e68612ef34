"""Whether explanations add up, probabilities are calibrated and advice is true.

Usage: python benchmarks/feedback.py [probabilities advice time] [--development]
"""

import sys
import warnings

import numpy as np
import pandas as pd
from assessments import trait_marks
from harness import read, seconds, show
from protocols import PROMPTS, SMALL, TUNING_PROMPTS, asap_aes_splits

from sklearn_lsa import EssayGrader

DEVELOPMENT = "--development" in sys.argv
JUDGED = TUNING_PROMPTS if DEVELOPMENT else PROMPTS
#: The traits that each kind of advice is about. A prompt's first one is used.
TRAITS = {
    "length": ["content"],
    "reading": ["content"],
    "spelling": ["conventions", "language"],
    "capitals": ["conventions", "language"],
    "long_sentences": ["sentence_fluency", "language", "conventions"],
}


def graders(n_train=None):
    tasks = read("essays/asap_aes_prompts.csv").set_index("prompt")
    for split in asap_aes_splits(JUDGED, n_train=n_train, development=DEVELOPMENT):
        reading = tasks["source_text"][split.prompt] or None
        grader = EssayGrader(source=reading, language="english")
        yield split, grader.fit(split.train["text"], split.train["score"])


def probabilities() -> None:
    for n_train in SMALL, None:
        cells, held = [], []
        for split, grader in graders(n_train):
            texts, scores = split.test["text"], split.test["score"]
            chances, found = grader.level_probabilities(texts), grader.assess(texts)
            is_given = scores.to_numpy()[:, None] == chances.columns.to_numpy()
            cells.append(
                pd.DataFrame({"chance": chances.stack(), "share": is_given.ravel()})
            )
            wrong, inside = (
                found["score"] != scores,
                scores.between(found["low"], found["high"]),
            )
            held.append(found.assign(wrong=wrong, held=inside, prompt=split.prompt))
        cells, held = pd.concat(cells), pd.concat(held)
        fifths = pd.cut(cells["chance"], np.linspace(0, 1, 6), include_lowest=True)
        show(
            f"Chance of a level, {n_train or 'all'} essays",
            cells.groupby(fifths).mean(),
        )
        show("Risk", held.groupby(pd.qcut(held["risk"], 5))[["risk", "wrong"]].mean())
        show("Intervals hold", held.groupby("prompt")["held"].mean().to_frame().T)


def advice() -> None:
    marks, tables = trait_marks(), []
    for split, grader in graders():
        pages = grader.feedback_for_all(split.test["text"])
        given = {kind: [kind in page.kinds for page in pages] for kind in TRAITS}
        given["reading"] = [bool(page.reading) for page in pages]
        given["praise"] = [bool(page.strength) for page in pages]
        tables.append(split.test[["id", "prompt", "score"]].assign(**given))
    table = pd.concat(tables).join(marks, on="id")
    show("Share of pages", table.groupby("prompt")[[*TRAITS, "praise"]].mean())
    results = {}
    for kind, traits in TRAITS.items():
        parts = []
        for _, own in table.groupby("prompt"):
            trait = own[traits].dropna(axis=1, how="all").iloc[:, 0].dropna()
            both = pd.DataFrame(
                {"mark": trait / trait.std(), "advised": own[kind] * 1.0}
            ).dropna()
            parts.append(both - both.groupby(own["score"]).transform("mean"))
        mark, advised = pd.concat(parts).T.to_numpy()
        if size := advised @ advised:
            gap, error = (
                mark @ advised / size,
                np.sqrt((mark * advised) @ (mark * advised)) / size,
            )
            results[kind] = {"advised": table[kind].sum(), "gap": gap, "error": error}
    show(
        "Trait mark less that of others with the same score, in SD",
        pd.DataFrame(results).T,
    )


def time() -> None:
    split, grader = next(graders())
    calls = "predict", "contributions", "level_probabilities", "feedback_for_all"
    for texts in split.test["text"], split.test["text"][:1]:
        times = pd.Series(
            {c: seconds(lambda c=c, t=texts: getattr(grader, c)(t)) for c in calls}
        )
        show(f"Times predict, on {len(texts)}", times / times["predict"])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = [probabilities, advice, time]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
