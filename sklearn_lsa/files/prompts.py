"""Find the column that says which question each essay answers, or note its lack."""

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
# The least Cohen's kappa between an essay's label and that of the essay most like it.
_MIN_KAPPA = 0.5
_N_NEIGHBOURS = 5
_MIN_TOPIC_SHARE = 0.08
_MIN_TOPIC_WORDS = 30


def find_prompt_column(
    table: Table,
    texts: pd.Series,
    options: ReadOptions,
    taken: list[int],
) -> int | None:
    """Find the column that is named or headed as the prompt. Only suggest others."""
    if options.prompt is not None:
        return table.require(options.prompt, "--prompt")
    if options.one_model:
        return None
    skipped = taken + table.of_kind("score", "maybe score", "name", "id")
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
    _note_mixed_prompts(table, texts, possible)
    return None


def _note_mixed_prompts(
    table: Table, texts: pd.Series, labels: dict[int, list[str]]
) -> None:
    """Say so if similar essays share a column's ``labels``, or fall into groups."""
    has_words = texts.map(lambda text: any(map(str.isalpha, text[:_MAX_CHARACTERS])))
    sample = texts[has_words].drop_duplicates()
    if len(sample) < _MIN_ESSAYS:
        return
    sample = sample.sample(min(len(sample), _MAX_SAMPLE), random_state=0)
    neighbours = _nearest_neighbours(sample)
    kappas = {
        i: _kappa(pd.Series(own)[sample.index], neighbours[:, 0])
        for i, own in labels.items()
    }
    if columns := [column for column, kappa in kappas.items() if kappa >= _MIN_KAPPA]:
        evidence = f"see {table.quote(columns)}"
    elif len(firsts := _topics(sample, neighbours)) > 1:
        evidence = f"compare {row_list([table.data_rows[first] for first in firsts])}"
    else:
        return
    table.notes.append(
        f"The essays in {table.name} seem to answer different questions ({evidence}), "
        "but were scored as one, which makes agreement look better than it is. If so, "
        "name a column of questions with --prompt; for subfolders, that is Folder."
    )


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
    """Measure how far similar essays share labels."""
    codes = pd.factorize(labels)[0]
    chance = np.sum((np.bincount(codes) / len(codes)) ** 2)
    return (np.mean(codes == codes[nearest]) - chance) / (1 - chance or 1)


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
