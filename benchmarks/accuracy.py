"""How well KNNEssayScorer agrees with raters, beside its peers.

Run all parts, or name some: python benchmarks/accuracy.py essays small
"""

import sys
from collections import defaultdict
from functools import partial

import numpy as np
import pandas as pd
from gensim.corpora import Dictionary
from gensim.matutils import corpus2dense
from gensim.models import LogEntropyModel, LsiModel
from gensim.utils import simple_preprocess
from harness import read, show
from protocols import (
    SMALL,
    UNSEEN_PROMPTS,
    agreement_by_prompt,
    asap_aes_splits,
    asap_sas_splits,
    predictions_table,
    qwk_interval,
)
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from sklearn_lsa import (
    KNNEssayScorer,
    LogEntropyTransformer,
    LSASpace,
    LSAVectorizer,
    WordCounter,
)
from sklearn_lsa.rating_scale.calibration import split_at_knots


def fit_predict(split, *steps):
    model = make_pipeline(*steps).fit(split.train["text"], split.train["score"])
    return model.predict(split.test["text"])


def lsa(split, dimensions="auto", standard=True):
    steps = WordCounter(), LogEntropyTransformer(), LSASpace(dimensions)
    return fit_predict(split, *steps, KNNEssayScorer(standard=standard))


def in_space(split, space, length="weighted"):
    return fit_predict(split, space, KNNEssayScorer(length=length))


def as_in_the_paper(split, space=None):
    space = LSAVectorizer(weighting="landauer") if space is None else space
    return fit_predict(
        split, space, KNNEssayScorer(length="plain", rescale=False, standard=False)
    )


def word_count(split):
    """Put the log of the word count on the raters' mean and spread."""
    train, test = (
        np.log1p(part["text"].str.split().str.len())
        for part in (split.train, split.test)
    )
    scores = split.train["score"]
    scaled = scores.mean() + scores.std() * (test - train.mean()) / train.std()
    return scaled.clip(scores.min(), scores.max())


def truncated_svd(split):
    svd = TruncatedSVD(min(300, len(split.train)), random_state=0)
    neighbours = KNeighborsRegressor(10, metric="cosine")
    return fit_predict(split, TfidfVectorizer(), svd, neighbours)


def gensim_lsi(split):
    train, test = (
        list(map(simple_preprocess, part["text"])) for part in (split.train, split.test)
    )
    words = Dictionary(train)
    words.filter_extremes(no_below=2, no_above=1)
    train, test = (list(map(words.doc2bow, part)) for part in (train, test))
    weights = LogEntropyModel(train)
    lsi = LsiModel(weights[train], 300, words, random_seed=0)
    train, test = (corpus2dense(lsi[weights[part]], 300).T for part in (train, test))
    neighbours = KNeighborsRegressor(10, metric="cosine")
    return neighbours.fit(train, split.train["score"]).predict(test)


PEERS = {"word count": word_count, "TruncatedSVD + neighbours": truncated_svd}


def compare(title, splits, methods, *, has_unseen_prompts=True):
    tables = defaultdict(list)
    for split in splits:
        for name, predict in methods.items():
            tables[name].append(predictions_table(split, predict(split)))

    summary, kappas = {}, {}
    for name, parts in tables.items():
        predictions = pd.concat(parts)
        by_prompt = agreement_by_prompt(predictions)
        kappas[name] = by_prompt["qwk"]
        low, high = qwk_interval(predictions)
        summary[name] = {"qwk": kappas[name].mean(), "low": low, "high": high}
        if has_unseen_prompts:
            summary[name]["prompts 2468"] = kappas[name][list(UNSEEN_PROMPTS)].mean()
        summary[name] |= {
            "pearson": by_prompt["pearson"].mean(),
            "bias": by_prompt["bias"].mean(),
            "worst bias": max(by_prompt["bias"], key=abs),
        }
    show(title, pd.DataFrame(summary).T)
    show("QWK by prompt", pd.DataFrame(kappas).T)


def essays():
    methods = {
        "defaults": lsa,
        **{
            f"{k} dimensions": partial(lsa, dimensions=k) for k in (3, 10, 30, 100, 600)
        },
        "standard=False": partial(lsa, standard=False),
        "paper's form": as_in_the_paper,
    }
    compare("ASAP-AES", asap_aes_splits(), methods)


def peers():
    methods = PEERS | {"gensim LSI + neighbours": gensim_lsi}
    compare("ASAP-AES", asap_aes_splits(), methods)


def shares():
    """Split the variance of the predictions among the three measures."""
    found = {}
    for name, splits in ("essays", asap_aes_splits()), ("answers", asap_sas_splits()):
        for split in splits:
            model = make_pipeline(LSAVectorizer(), KNNEssayScorer())
            scorer = model.fit(split.train["text"], split.train["score"])[-1]
            parts = scorer.score_components(model[0].transform(split.test["text"]))
            terms = split_at_knots(parts.to_numpy(), scorer.knots_) * scorer.coef_
            owners = parts.columns.repeat([len(knots) + 1 for knots in scorer.knots_])
            covariances = pd.DataFrame(terms).cov().sum().groupby(owners).sum()
            found[name, split.prompt, split.fold] = covariances / covariances.sum()
    show("Share of the variance", pd.DataFrame(found).T.groupby(level=0).mean())


def small():
    methods = {"defaults": lsa, "standard=False": partial(lsa, standard=False)}
    for n in (SMALL, 30):
        compare(f"ASAP-AES, {n} training essays", asap_aes_splits(n_train=n), methods)


def wikipedia():
    passages = read("corpora/wikipedia_5m.csv.gz")["text"]
    ours, papers = (
        FrozenEstimator(LSAVectorizer(weighting=weighting).fit(passages))
        for weighting in ("dumais", "landauer")
    )
    methods = {
        "defaults": partial(in_space, space=ours),
        "plain length": partial(in_space, space=ours, length="plain"),
        "paper's form": partial(as_in_the_paper, space=papers),
    }
    compare("ASAP-AES, space trained on Wikipedia", asap_aes_splits(), methods)


def answers():
    methods = {"defaults": lsa, "standard=False": partial(lsa, standard=False)}
    compare("ASAP-SAS", asap_sas_splits(), methods, has_unseen_prompts=False)


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (essays, peers, shares, small, wikipedia, answers)
    }
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(f"The parts are: {', '.join(parts)}.")
    for name in sys.argv[1:] or parts:
        parts[name]()
