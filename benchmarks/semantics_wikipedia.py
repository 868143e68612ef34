"""Word meaning, document similarity and coherence in a space trained on Wikipedia.

Usage: python benchmarks/semantics_wikipedia.py [SPACE]

The space takes about a minute to fit. If SPACE is named, it is kept in that file.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from harness import read, show
from scipy.stats import pearsonr, spearmanr
from semantics import interval, sit_test
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import roc_auc_score

from sklearn_lsa import (
    Coherence,
    LSAVectorizer,
    SemanticSearch,
    antonym_axis,
    category_cohesion,
    match_texts,
)
from sklearn_lsa.text.sentences import split_sentences

WIKIPEDIA = "corpora/wikipedia_5m.csv.gz", "corpora/wikipedia_rest.csv.gz"


def wikipedia_space(path: Path | None) -> LSAVectorizer:
    if path and path.exists():
        return LSAVectorizer.load(path)
    space = LSAVectorizer(700).fit(pd.concat(map(read, WIKIPEDIA))["text"])
    if path:
        space.save(path)
    return space


def pair_cosines(space: LSAVectorizer, first, second) -> pd.Series:
    return space.similarity(list(first), list(second), paired=True)


def word_tests(space: LSAVectorizer) -> dict[str, object]:
    row = {}
    for name in "simlex999", "wordsim353", "men3000":
        pairs = read(f"words/{name}.csv")
        cosines = pair_cosines(space, pairs["word1"], pairs["word2"]).fillna(0)
        row[name] = spearmanr(cosines, pairs["score"])[0]
    for name in "esl40", "toefl80":
        items = read(f"words/{name}.csv")
        row[name] = sit_test(items, space)
    return row | {"toefl 95% interval": interval(row["toefl80"], len(items))}


def opposites(space: LSAVectorizer) -> None:
    pairs = read("words/synonym_antonym_pairs.csv")
    pairs["cosine"] = pair_cosines(space, pairs["word1"], pairs["word2"])
    pairs = pairs.dropna()
    shuffled = pairs["word2"].sample(frac=1, random_state=0)
    means = pairs.groupby("relation")["cosine"].mean()
    means["unrelated"] = pair_cosines(space, pairs["word1"], shuffled).mean()
    show(f"Mean cosine of {len(pairs)} known pairs", means)

    synonyms = {}
    for a, b in pairs.query("relation == 'synonym'")[["word1", "word2"]].to_numpy():
        synonyms.setdefault(a, set()).add(b)
        synonyms.setdefault(b, set()).add(a)
    shares = []
    for a, b in pairs.query("relation == 'antonym'")[["word1", "word2"]].to_numpy():
        near_a, near_b = synonyms.get(a, set()), synonyms.get(b, set())
        near_a, near_b = sorted(near_a - near_b - {b}), sorted(near_b - near_a - {a})
        if min(len(near_a), len(near_b)) >= 3:
            axis = antonym_axis(a, b, space, near_a + near_b).set_index("word")
            left, right = axis.loc[near_a].to_numpy(), axis.loc[near_b].to_numpy()
            shares.append(np.mean(left < right.T))
    print(f"Synonyms in order on {len(shares)} antonym axes: {np.mean(shares):.3f}")


def categories(space: LSAVectorizer) -> None:
    rows = {}
    for name in "battig", "ap":
        words = read(f"words/categories_{name}.csv").groupby("category")["word"]
        table = category_cohesion(words.agg(list), space)
        rows[name] = {
            "categories": len(table),
            "within": table["within"].mean(),
            "between": table["between"].mean(),
            "tighter within": (table["within"] > table["between"]).sum(),
        }
    show("Word categories", pd.DataFrame.from_dict(rows, "index"))


def illustrations(space: LSAVectorizer) -> None:
    linda = (
        "Linda is a young woman who is single, outspoken, and deeply concerned with "
        "issues of discrimination and social justice."
    )
    jobs = ["bank teller", "feminist bank teller"]
    show("Conjunction error (one example)", space.similarity(linda, jobs).iloc[0])


def lee_documents(wikipedia: LSAVectorizer) -> None:
    documents = read("levels/lee_docs.csv")["text"]
    background = read("levels/lee_background.csv")["text"]
    rated = read("levels/lee_similarities.csv")
    pairs = rated["doc1"] - 1, rated["doc2"] - 1
    spaces = {
        "background": LSAVectorizer().fit(background),
        "background and documents": LSAVectorizer().fit([*background, *documents]),
        "Wikipedia, 300": wikipedia.truncate(300),
        "Wikipedia, 700": wikipedia,
    }
    rows = {}
    for name, space in spaces.items():
        search = SemanticSearch(FrozenEstimator(space)).fit(documents)
        scores = search.similarity(documents)
        tables = {"cosine": space.similarity(documents), "search": scores + scores.T}
        rows[name] = {
            method: pearsonr(table.to_numpy()[pairs], rated["similarity"])[0]
            for method, table in tables.items()
        }
    show("Lee documents, Pearson r, by training text", pd.DataFrame(rows).T)


def shuffling(space: LSAVectorizer) -> None:
    wikipedia = pd.concat(map(read, WIKIPEDIA)).sort_values(["article", "position"])
    articles = wikipedia.groupby("article")["text"].agg("\n\n".join)
    news = read("levels/onestopenglish.csv.gz")["text"]
    tests = {
        "Wikipedia, fitted on their sentences": (
            articles.sample(300, random_state=0),
            None,
        ),
        "OneStopEnglish, fitted on their sentences": (news, None),
        "OneStopEnglish, Wikipedia space": (news, FrozenEstimator(space)),
    }
    rng = np.random.default_rng(0)
    rows = {}
    for name, (texts, vectorizer) in tests.items():
        sentences = texts.map(split_sentences)
        # A blank line always ends a sentence, so both orders split the same way.
        real = sentences.map("\n\n".join)
        shuffled = sentences.map(lambda text: "\n\n".join(rng.permutation(text)))
        coherence = Coherence(vectorizer).fit(real)
        gain = coherence.transform(real) - coherence.transform(shuffled)
        share = (gain["adjacent_mean"] > 0).mean()
        rows[name] = len(texts), share, interval(share, len(texts))
    columns = ["texts", "real wins", "95% interval"]
    table = pd.DataFrame.from_dict(rows, "index", columns=columns)
    show("Articles against their sentences shuffled", table)


def levels(space: LSAVectorizer) -> None:
    articles = read("levels/onestopenglish.csv.gz")
    measures = Coherence(FrozenEstimator(space)).fit_transform(articles["text"])
    words = articles["text"].str.split().str.len()
    difficulty = {
        "match_texts": level_positions(articles, space),
        "falling adjacent_mean": -measures["adjacent_mean"],
        "falling givenness": -measures["givenness"],
        "word count": words,
        "words per sentence": words / measures["n_sentences"],
    }
    rows = {name: in_order(articles, values) for name, values in difficulty.items()}
    show("OneStopEnglish levels", pd.DataFrame.from_dict(rows, "index"))


def level_positions(articles: pd.DataFrame, space: LSAVectorizer) -> pd.Series:
    """Place each article on a line marked by the three levels of other articles."""
    folds = articles["article"].factorize()[0] % 5
    parts = []
    for fold in range(5):
        others = articles[folds != fold].groupby("level_rank")["text"].agg(" ".join)
        parts.append(match_texts(articles["text"][folds == fold], others, space))
    return pd.concat(parts)["position"].sort_index()


def in_order(articles: pd.DataFrame, values: pd.Series) -> dict[str, float]:
    table = articles.assign(value=values).pivot_table("value", "article", "level_rank")
    ends = articles["level_rank"] != 2
    return {
        "all three in order": (np.diff(table, axis=1) > 0).all(axis=1).mean(),
        "AUC across articles": roc_auc_score(
            articles["level_rank"][ends] == 3, values[ends]
        ),
    }


if __name__ == "__main__":
    # Unknown words are counted or left out as the tables say.
    warnings.filterwarnings("ignore", "The space knows no word|Cannot answer")
    largest = wikipedia_space(Path(sys.argv[1]) if sys.argv[1:] else None)
    for part in opposites, categories, illustrations, lee_documents, shuffling, levels:
        part(largest)
