"""What ``language=`` adds to the grader: agreement, fairness, padding and time.

Usage: python benchmarks/language.py [learners essays traits portuguese rare_words time]
"""

import sys
import warnings
from itertools import islice

import numpy as np
import pandas as pd
from assessments import trait_marks, with_traits
from harness import read, seconds, show
from protocols import PROMPTS, asap_aes_splits, ellipse_splits

from sklearn_lsa import EssayGrader
from sklearn_lsa.metrics import rounded_kappa

LANGUAGES = {"without": None, "with": "english"}
RARE = """ubiquitous paradigm meticulous juxtaposition quintessential eloquent profound
plethora pragmatic intricate formidable nuanced paramount resilient""".split()  # noqa: SIM905


def predict(split, language):
    grader = EssayGrader(language=language)
    return grader.fit(split.train["text"], split.train["score"]).predict(
        split.test["text"]
    )


def compare(splits) -> dict[str, float]:
    kappas = [
        {k: rounded_kappa(s.test["score"], predict(s, v)) for k, v in LANGUAGES.items()}
        for s in splits
    ]
    return pd.DataFrame(kappas).mean()


def learners() -> None:
    show(
        "ELLIPSE", pd.DataFrame({n: compare(ellipse_splits(n)) for n in (30, 150, 700)})
    )
    (split,) = ellipse_splits(700)
    test, scores = split.test, split.test["score"]
    errors = pd.DataFrame(
        {k: (predict(split, v) - scores) / scores.std() for k, v in LANGUAGES.items()}
    )
    for column in "gender", "race_ethnicity", "ses":
        groups = errors.groupby(test[column])
        show(
            "Machine less raters, in SD",
            groups.mean().assign(n=groups.size()).query("n >= 50"),
        )


def essays() -> None:
    sizes = {"30": 30, "150": 150, "all": None}
    show(
        "ASAP-AES",
        pd.DataFrame(
            {k: compare(asap_aes_splits(n_train=n)) for k, n in sizes.items()}
        ),
    )


def traits() -> None:
    """Use the first split of the prompts that have both traits."""
    marks, found = trait_marks(), []
    for split in islice(asap_aes_splits([1, 2, 8]), 0, None, 5):
        train, test = (with_traits(part, marks) for part in split[2:])
        for key, language in LANGUAGES.items():
            grader = EssayGrader(language=language).fit(split.train["text"], train)
            scores = pd.DataFrame(
                grader.predict(split.test["text"]), columns=train.columns
            )
            found += [
                (key, t, rounded_kappa(test[t], scores[t]))
                for t in ("conventions", "word_choice")
            ]
    show("ASAP++", pd.DataFrame(found).groupby([1, 0])[2].mean().unstack())


def portuguese() -> None:
    rows, found = read("essays/portuguese.csv.gz"), {}
    for language in None, "portuguese":
        grader = EssayGrader(
            language=language, text_column="text", prompt_column="prompt"
        )
        scores = pd.Series(np.nan, rows.index)
        for _, test in rows.groupby("fold"):
            train = rows.drop(test.index)
            scores[test.index] = grader.fit(train, train["score"]).predict(test)
        found[str(language)] = rounded_kappa(rows["score"], scores)
    show("Portuguese", pd.Series(found))


def rare_words() -> None:
    """Put a rare word after every tenth word of the weakest third of the essays."""

    def padded(text: str) -> str:
        words = enumerate(text.split(), 1)
        return " ".join(
            w if i % 10 else f"{w} {RARE[i // 10 % len(RARE)]}" for i, w in words
        )

    found = []
    for split in islice(asap_aes_splits(PROMPTS, n_train=150), 0, None, 5):
        scores = split.test["score"]
        weak = split.test["text"][scores <= scores.quantile(1 / 3)]
        for key, language in LANGUAGES.items():
            grader = EssayGrader(language=language).fit(
                split.train["text"], split.train["score"]
            )
            gains = (
                grader.predict(weak.map(padded)) - grader.predict(weak)
            ) / scores.std()
            unflagged = ~grader.assess(weak.map(padded))["needs_review"]
            found.append((key, gains.mean(), np.mean((gains > 0.3) & unflagged)))
    table = pd.DataFrame(found, columns=["language", "gain", "over 0.3 unflagged"])
    show("Rare words", table.groupby("language").mean())


def time() -> None:
    split = next(asap_aes_splits([1]))
    show(
        "Seconds",
        pd.Series(
            {k: seconds(lambda v=v: predict(split, v), 3) for k, v in LANGUAGES.items()}
        ),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = [learners, essays, traits, portuguese, rare_words, time]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
