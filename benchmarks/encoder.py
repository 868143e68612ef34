"""What PretrainedEncoder adds to EssayGrader, and what it costs.

Usage: python benchmarks/encoder.py PART... [--cache FOLDER] [--prompts 1 3]
       [--model NAME]
"""

import argparse
import resource
from functools import partial
from itertools import islice
from unittest.mock import patch

import grader_gaming
import numpy as np
import pandas as pd
from assessments import trait_marks, with_traits
from harness import read, seconds, show
from protocols import (
    PROMPTS,
    SMALL,
    Split,
    agreement_by_prompt,
    asap_aes_splits,
    asap_sas_splits,
    predict_splits,
    predictions_table,
    qwk_interval,
)
from sklearn.base import clone

from sklearn_lsa import EssayGrader, PretrainedEncoder
from sklearn_lsa.embedding.pretrained import cache
from sklearn_lsa.embedding.pretrained.model import MAX_WINDOW_TOKENS

MULTILINGUAL = "FacebookAI/xlm-roberta-base"
N_GAMED, N_TIMED, N_COMPARED = 20, 40, 100


def compare(title: str, encoder, predict) -> None:
    """Print QWK by prompt, given a function from an encoder to a predictions table."""
    without, with_it = predict(None), predict(encoder)
    table = pd.DataFrame(
        {
            "without": agreement_by_prompt(without)["qwk"],
            "with": agreement_by_prompt(with_it)["qwk"],
        }
    )
    table.loc["mean"] = table.mean()
    show(title, table.assign(gain=table["with"] - table["without"]))
    # An essay's traits would be resampled apart, which makes too narrow an interval.
    if title != "ASAP++":
        print("95% interval with it: {:.3f} to {:.3f}".format(*qwk_interval(with_it)))


def scores(splits: list[Split], encoder) -> pd.DataFrame:
    def predict(split: Split):
        grader = EssayGrader(encoder=encoder)
        grader.fit(split.train["text"], split.train["score"])
        return grader.predict(split.test["text"])

    return predict_splits(splits, predict)


def essays(encoder, prompts) -> None:
    splits = list(asap_aes_splits(prompts or PROMPTS))
    compare("ASAP-AES", encoder, partial(scores, splits))


def small(encoder, prompts) -> None:
    splits = list(asap_aes_splits(prompts or PROMPTS, n_train=SMALL))
    compare(f"ASAP-AES, {SMALL} training essays", encoder, partial(scores, splits))


def answers(encoder, prompts) -> None:
    splits = [s for s in asap_sas_splits() if not prompts or s.prompt in prompts]
    compare("ASAP-SAS", encoder, partial(scores, splits))


def traits(encoder, prompts) -> None:
    marks = trait_marks()

    def predict(encoder) -> pd.DataFrame:
        tables = []
        for split in asap_aes_splits(prompts or PROMPTS):
            y = with_traits(split.train, marks)
            grader = EssayGrader(encoder=encoder).fit(split.train["text"], y)
            for trait, found in zip(
                y, grader.predict(split.test["text"]).T, strict=True
            ):
                # Each trait of a fold is measured as a fold of its own.
                table = predictions_table(split, found).assign(
                    score=with_traits(split.test, marks)[trait],
                    fold=f"{split.fold} {trait}",
                )
                tables.append(table.dropna(subset="score"))
        return pd.concat(tables)

    compare("ASAP++", encoder, predict)


def portuguese(encoder, prompts) -> None:
    rows = read("essays/portuguese.csv.gz")
    rows = rows[rows["prompt"].isin(prompts or rows["prompt"])]

    def predict(encoder) -> pd.DataFrame:
        grader = EssayGrader(
            encoder=encoder, text_column="text", prompt_column="prompt"
        )
        found = pd.Series(np.nan, rows.index)
        for fold, test in rows.groupby("fold"):
            train = rows[rows["fold"] != fold]
            found[test.index] = grader.fit(train, train["score"]).predict(test)
        return rows.assign(prompt="all", fold=0, prediction=found)

    compare("Portuguese", clone(encoder).set_params(model=MULTILINGUAL), predict)


def gaming(encoder, prompts) -> None:
    """Run grader_gaming.py on fewer essays, with the same draws for both graders."""
    rows = read("essays/asap_aes.csv.gz")
    good = rows[
        rows["score"] >= rows.groupby("prompt")["score"].transform("quantile", 0.75)
    ]
    encyclopedia = read("corpora/wikipedia_5m.csv.gz")["text"].tolist()
    tasks = read("essays/asap_aes_prompts.csv").set_index("prompt")
    figures = []
    for name, own in ("without", None), ("with", encoder):
        with patch.multiple(
            grader_gaming,
            EssayGrader=partial(EssayGrader, encoder=own),
            MAX_ESSAYS=N_GAMED,
            rng=np.random.default_rng(0),
        ):
            for split in islice(asap_aes_splits(prompts or PROMPTS), 0, None, 5):
                others = good.loc[good["prompt"] != split.prompt, "text"].tolist()
                source = tasks.loc[split.prompt, ["question", "source_text"]]
                found = grader_gaming.measure(split, others, encyclopedia, *source)
                figures.extend((name, *figure) for figure in found)
    table = pd.DataFrame(figures, columns=["grader", "title", "row", "figure"])
    for title, part in table.groupby("title", sort=False):
        show(title, part.pivot_table("figure", "row", "grader", sort=False))


def precision(encoder, prompts) -> None:
    """Fit in one precision and score in another, as when a grader changes machines."""
    split = next(asap_aes_splits(prompts or [7]))
    grader = EssayGrader(encoder=encoder).fit(split.train["text"], split.train["score"])
    test = split.test[:N_COMPARED]
    quick = grader.predict(test["text"])
    grader.encoder_.set_params(precision="float32")
    exact = grader.predict(test["text"])
    change = pd.Series(exact - quick) / split.train["score"].std()
    show("float32 less int8, in standard deviations", change.describe())
    print(f"r with raters: int8 {np.corrcoef(quick, test['score'])[0, 1]:.3f}")
    print(f"r with raters: float32 {np.corrcoef(exact, test['score'])[0, 1]:.3f}")


def speed(encoder, _) -> None:
    from sentence_transformers import SentenceTransformer

    texts = read("essays/asap_aes.csv.gz")["text"].sample(N_TIMED, random_state=0)
    peer = SentenceTransformer(encoder.model)

    def ours(precision: str) -> None:
        cache._memory.cache_clear()
        clone(encoder).set_params(precision=precision, cache_dir=None).transform(texts)

    def theirs(batch_size: int) -> None:
        # It would cut off long essays, so it is given the same windows.
        windows = [
            peer.tokenizer.decode(window)
            for ids in peer.tokenizer(
                texts.tolist(), add_special_tokens=False
            ).input_ids
            for window in np.array_split(ids, -(len(ids) // -(MAX_WINDOW_TOKENS - 2)))
        ]
        peer.encode(windows, batch_size=batch_size)

    peer.encode(["Warm up."])
    for each in "auto", "float32":
        clone(encoder).set_params(precision=each).fit()
    jobs = {
        "PretrainedEncoder": partial(ours, "auto"),
        "PretrainedEncoder, float32": partial(ours, "float32"),
        "sentence-transformers, batches of 32": partial(theirs, 32),
        "sentence-transformers, batches of 4": partial(theirs, 4),
    }
    times = pd.Series({name: seconds(job, repeats=1) for name, job in jobs.items()})
    table = {"essays a second": N_TIMED / times, "time ratio": times / times.iloc[0]}
    show(f"{N_TIMED} essays", pd.DataFrame(table))


def memory(encoder, prompts) -> None:
    """Run this part alone: the peak is the whole process's."""
    rows = read("essays/asap_aes.csv.gz")
    rows = rows[rows["prompt"].isin(prompts or [6])][:1000]
    grader = EssayGrader(encoder=clone(encoder).set_params(cache_dir=None))
    grader.fit(rows["text"], rows["score"])
    grader.assess(rows["text"])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"Fitting and assessing {len(rows):,} essays took {peak:.2f} GB at most.")


if __name__ == "__main__":
    parts = essays, small, traits, answers, portuguese, gaming, precision, speed, memory
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=named)
    parser.add_argument("--cache", help="a folder that keeps vectors between runs")
    parser.add_argument("--model", default=PretrainedEncoder().model)
    parser.add_argument("--prompts", nargs="+", type=int)
    options = parser.parse_args()
    for name in options.parts:
        encoder = PretrainedEncoder(options.model, cache_dir=options.cache)
        named[name](encoder, options.prompts)
