"""Find the column that says which question each essay answers, or note its lack."""

from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklearn_lsa.files.limits import MIN_GROUP_SIZE
from sklearn_lsa.files.messages import row_list
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.cells import as_key
from sklearn_lsa.files.tables.table import Table

_MAX_SAMPLE = 2500
_MAX_CHARACTERS = 1500
_MIN_ESSAYS = 16
# Cohen's kappa between an essay's label and that of the essay most like it.
# Classes that write differently can reach the second figure, if they are few.
_MIN_KAPPA, _MIN_KAPPA_AMONG_MANY, _MANY = 0.5, 0.25, 10
_MIN_STANDARD_ERRORS = 4
# Questions within topics are harder to tell apart than the topics.
_MIN_SHARE_OF_BEST = 0.7
# Goodman and Kruskal's lambda: a column that tells this much of the score is a mark.
_MAX_LAMBDA = 0.6
_N_NEIGHBOURS = 5
_MIN_TOPIC_SHARE = 0.08
_MIN_TOPIC_WORDS = 30


def find_prompt_column(
    table: Table,
    texts: pd.Series,
    options: ReadOptions,
    taken: list[int],
    scores: list[int],
) -> int | None:
    """Find prompts by heading, or else by which essays resemble each other."""
    if options.prompt is not None:
        return table.require(options.prompt, "--prompt")
    if options.one_model:
        return None
    skipped = taken + scores + table.of_kind("score", "maybe score")
    labels = {i: table.labels(i) for i in table.columns if i not in skipped}
    n_labels = {column: len(set(own) - {""}) for column, own in labels.items()}
    max_prompts = len(texts) / MIN_GROUP_SIZE
    if named := [column for column in table.of_kind("prompt") if n_labels.get(column)]:
        # Questions within a task, or a question's number beside its wording.
        finest = max(named, key=n_labels.__getitem__)
        n_together = len(set(map(as_key, table.joined(named))))
        if named[1:] and n_together > min(n_labels[finest], max_prompts):
            raise ValueError(
                f"{table.name} has several prompt columns: {table.quote(named)}. "
                "Choose one with --prompt."
            )
        return finest

    possible = {i: own for i, own in labels.items() if 1 < n_labels[i] <= max_prompts}
    found = _columns_by_content(table, texts, possible, scores)
    return max(found, key=n_labels.__getitem__, default=None)


def _columns_by_content(
    table: Table, texts: pd.Series, labels: dict[int, list[str]], scores: list[int]
) -> list[int]:
    """Find the columns whose ``labels`` similar essays share."""
    has_words = texts.map(lambda text: any(map(str.isalpha, text[:_MAX_CHARACTERS])))
    sample = texts[has_words].drop_duplicates()
    if len(sample) < _MIN_ESSAYS:
        return []
    sample = sample.sample(min(len(sample), _MAX_SAMPLE), random_state=0)
    neighbours = _nearest_neighbours(sample)
    marks = table.labels(scores[0]) if scores else None
    kappas = {
        column: _kappa(pd.Series(own)[sample.index], neighbours[:, 0])
        for column, own in labels.items()
        if not (marks and _foretells(own, marks))
    }
    least = _MIN_SHARE_OF_BEST * max(kappas.values(), default=0)
    if found := [i for i, kappa in kappas.items() if kappa and kappa >= least]:
        return found
    if len(firsts := _topics(sample, neighbours)) > 1:
        rows = row_list([table.data_rows[first] for first in firsts])
        table.notes.append(
            f"The essays in {table.name} seem to answer {len(firsts)} different "
            f"questions (compare {rows}), which makes agreement look better than it "
            "is. If so, give each question a subfolder, or add a column for --prompt."
        )
    return []


def _nearest_neighbours(texts: pd.Series) -> NDArray[np.intp]:
    """Give the positions of the texts most like each text, nearest first."""
    from sklearn.feature_extraction.text import TfidfTransformer

    from sklearn_lsa.cosines import largest
    from sklearn_lsa.text.counter import WordCounter

    counts = WordCounter().fit_transform([text[:_MAX_CHARACTERS] for text in texts])
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    cosines = (vectors @ vectors.T).toarray()
    np.fill_diagonal(cosines, -1)
    return largest(cosines, _N_NEIGHBOURS)


def _kappa(labels: pd.Series, nearest: NDArray[np.intp]) -> float:
    """Measure how far similar essays share labels; 0 if too little for prompts."""
    codes = pd.factorize(labels)[0]
    chance = np.sum((np.bincount(codes) / len(codes)) ** 2)
    if chance == 1:
        return 0.0
    kappa = (np.mean(codes == codes[nearest]) - chance) / (1 - chance)
    standard_error = np.sqrt(chance / (1 - chance) / len(codes))
    least = _MIN_KAPPA_AMONG_MANY if chance <= 1 / _MANY else _MIN_KAPPA
    return kappa if kappa >= max(least, _MIN_STANDARD_ERRORS * standard_error) else 0.0


def _foretells(labels: list[str], marks: list[str]) -> bool:
    """Tell whether a label all but gives the mark away, as another rater's would."""
    pairs = Counter(pair for pair in zip(labels, marks, strict=True) if pair[1])
    commonest = {label: n for (label, _), n in reversed(pairs.most_common())}
    blind = max(Counter(filter(None, marks)).values(), default=0)
    return sum(commonest.values()) - blind > _MAX_LAMBDA * (pairs.total() - blind)


def _topics(texts: pd.Series, neighbours: NDArray[np.intp]) -> list[int]:
    """Give the first essay of each large component of the nearest-neighbour graph."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    # Short answers to one question fall into groups too: the right and the wrong.
    if texts.str.split().map(len).median() < _MIN_TOPIC_WORDS:
        return []
    n = len(texts)
    edges = np.repeat(np.arange(n), _N_NEIGHBOURS), neighbours.ravel()
    graph = csr_array((np.ones(neighbours.size), edges), (n, n))
    groups = connected_components(graph, connection="strong")[1]
    large = np.bincount(groups) >= max(_MIN_TOPIC_SHARE * n, 2 * _N_NEIGHBOURS)
    return sorted(texts.index[groups == group].min() for group in np.flatnonzero(large))
