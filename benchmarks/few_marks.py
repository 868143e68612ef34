"""Short answers with a model answer and ten marks a question, and groups of answers.

Usage: python benchmarks/few_marks.py [few_marks powergrading groups all_marks]
"""

import sys
import warnings

import numpy as np
import pandas as pd
from harness import read, seconds, show
from protocols import agreement_by_prompt, asap_sas_splits, predict_splits

from sklearn_lsa import AnswerGroups, EssayGrader

DEVELOPMENT = "--development" in sys.argv


def assess(name: str, n_marks: int = 10) -> dict[str, pd.DataFrame]:
    """Learn from each question's first marks, and assess its next answers."""
    rows = read(f"answers/{name}.csv.gz").sample(frac=1, random_state=0)
    if "label" in rows:
        rows["score"] = 1.0 * (rows["label"] == "correct")
    if DEVELOPMENT:
        rows = rows[rows["prompt"].isin(sorted(set(rows["prompt"]))[::2])]
    rows = rows.groupby("prompt").head(60)
    is_marked, firsts = (
        rows.groupby("prompt").cumcount() < n_marks,
        rows.groupby("prompt").first(),
    )
    reference = firsts["reference"].str.strip().str.split("\n").str[0].to_dict()
    settings = {
        "without": {},
        "with": {"reference": reference, "question": firsts["question"].to_dict()},
    }
    results, new = {}, rows[~is_marked]
    for key, options in settings.items():
        grader = EssayGrader(text_column="text", prompt_column="prompt", **options)
        grader.fit(rows[is_marked], rows["score"][is_marked])
        results[key] = grader.assess(new).assign(
            predicted=grader.predict(new), mark=new["score"], prompt=new["prompt"]
        )
    return results


def few_marks() -> None:
    found = {}
    for name in "mohler", "scientsbank", "beetle", "arabic":
        for key, rows in assess(name).items():
            varied = (own for _, own in rows.groupby("prompt") if np.ptp(own["mark"]))
            found[key, name] = {
                "r": np.mean(
                    [np.nan_to_num(q["predicted"].corr(q["mark"])) for q in varied]
                ),
                "RMSE": np.sqrt(np.mean((rows["predicted"] - rows["mark"]) ** 2)),
                "held": rows["mark"].between(rows["low"], rows["high"]).mean(),
                "flagged": rows["needs_review"].mean(),
            }
    table = pd.DataFrame(found).T.sort_index()
    show("Ten marks a question, by reference", table)
    show("Means", table.groupby(level=0).mean())


def powergrading() -> None:
    found = {
        key: {
            "right": (rows["score"] == rows["mark"]).mean(),
            "flagged": rows["needs_review"].mean(),
        }
        for key, rows in assess("powergrading").items()
    }
    show("Powergrading, ten marks a question", pd.DataFrame(found))


def groups() -> None:
    found, questions = {}, list(read("answers/powergrading.csv.gz").groupby("prompt"))
    for prompt, rows in questions[:: 1 + DEVELOPMENT]:
        marks = rows["score"].groupby(AnswerGroups().fit_predict(rows["text"]))
        agreeing = marks.agg(lambda own: own.value_counts().max()).sum()
        found[prompt] = {
            "groups an answer": marks.ngroups / len(rows),
            "agree": agreeing / len(rows),
        }
    show("Powergrading", pd.DataFrame(found).mean(axis=1))
    texts = pd.concat(read(f"answers/asap_sas_{p}.csv.gz") for p in ("train", "test"))[
        "text"
    ][:20_000]
    show(
        "Seconds",
        pd.Series({len(texts): seconds(lambda: AnswerGroups().fit(texts), 1)}),
    )


def all_marks() -> None:
    points = read("coverage/expectations.csv").query("set == 'asap_sas'")
    references = points.groupby(points["question"].astype(int))["expectation"].agg(list)
    splits = [split for split in asap_sas_splits() if split.prompt in references]
    for title, chosen in ("Without", {}), ("With", references):

        def predict(split, chosen=chosen):
            grader = EssayGrader(reference=chosen.get(split.prompt))
            return grader.fit(split.train["text"], split.train["score"]).predict(
                split.test["text"]
            )

        show(
            f"{title} a reference", agreement_by_prompt(predict_splits(splits, predict))
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = [few_marks, powergrading, groups, all_marks]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
