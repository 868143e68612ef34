"""The commands that look texts up in a space: similarity, neighbours and coherence."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.frozen import FrozenEstimator

from sklearn_lsa import Coherence, LSAVectorizer
from sklearn_lsa.cli.results import check_outputs, mark_as_output
from sklearn_lsa.cli.terminal import print_notes
from sklearn_lsa.files import limits
from sklearn_lsa.files.documents.formats import (
    DOCUMENT_SUFFIXES,
    as_plain_text,
    read_document,
)
from sklearn_lsa.files.messages import count, listed
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.columns import find_text_columns
from sklearn_lsa.files.tables.reading import TABLE_SUFFIXES, read_table
from sklearn_lsa.files.tables.table import Table
from sklearn_lsa.files.tables.writing import check_fits, write_table

_MAX_MATRIX_TEXTS = 1000


def run(
    job: str,
    items: Sequence[str],
    output: Path | None,
    options: ReadOptions,
    **settings: Any,
) -> None:
    """Write or print the results of one command for texts, or a table's columns."""
    paths = [Path(item) for item in items if item.lower().endswith(TABLE_SUFFIXES)]
    texts = [_read(item, options) for item in items if Path(item) not in paths]
    if len(paths) > 1 or (paths and texts and job != "similarity"):
        raise ValueError("Give either texts or one table.")
    if output:
        check_outputs(output, None, [*paths, *options.files])
    table, columns = None, []
    if paths:
        table = read_table(paths[0], options, is_word_list=True)
        is_single = not options.text and len(table.columns) == 1
        chosen = [0] if is_single else find_text_columns(table, options)
        columns = list(map(table.texts, chosen))
    space: Any = None
    if options.space:
        limits.check_exists(options.space)
        space = LSAVectorizer.load(options.space)
    if len(columns) > (2 if job == "similarity" and not texts else 1):
        raise ValueError("There are too many columns of texts. Choose with --text.")
    with warnings.catch_warnings():
        # All unknown words are listed together below.
        warnings.filterwarnings("ignore", "The space (knows no word|does not know)")
        results = _JOBS[job](space, texts, columns, **settings)
    notes = table.notes if table else []
    if unknown := space and space._unknown_words(
        [*texts, *(t for c in columns for t in c)]
    ):
        notes.append(
            f"The space does not know {count(len(unknown), 'word')}: "
            f"{listed(unknown, 50)}."
        )
    if space and results.isna().any(axis=None) and job == "similarity":
        notes.append("A text with only unknown words or stop words has no cosine.")
    results = results.map(
        lambda cell: round(cell, 4) + 0 if isinstance(cell, float) else cell
    )
    if output:
        notes += _write(results, table if job != "neighbours" else None, output)
    else:
        print(results.to_string(index=False, na_rep="", max_colwidth=40))
    print_notes(notes)


def _read(item: str, options: ReadOptions) -> str:
    """Return the text of a document that is named, or else the argument itself."""
    if item.lower().endswith(DOCUMENT_SUFFIXES):
        return as_plain_text(read_document(Path(item), options.encoding))
    return item


def _similarity(
    space: Any, texts: list[str], columns: list[list[str]], matrix: bool
) -> pd.DataFrame:
    """Compare pairs, some texts with many, or all with all."""
    if len(columns) == 2 and matrix:
        columns, texts = columns[:1], columns[1]
    if len(columns) == 2:
        cosines = space.similarity(*columns, paired=True)
        return pd.DataFrame(
            {"text": columns[0], "other": columns[1], "cosine": cosines}
        )
    if columns:
        rows, others = columns[0], texts or columns[0]
    elif len(texts) < 2:
        raise ValueError(
            "Give at least two texts, each in quotation marks, or a table."
        )
    else:
        rows, others = (texts, texts) if matrix else (texts[1:], texts[:1])
    limits.check_count("A matrix", len(others), _MAX_MATRIX_TEXTS, "texts")
    return space.similarity(rows, others).reset_index(
        names="text", allow_duplicates=True
    )


def _neighbours(
    space: Any, texts: list[str], columns: list[list[str]], n: int
) -> pd.DataFrame:
    return space.nearest_words(texts or columns[0], n)


def _coherence(space: Any, texts: list[str], columns: list[list[str]]) -> pd.DataFrame:
    texts = texts or columns[0]
    measures = Coherence(space and FrozenEstimator(space)).fit_transform(texts)
    return measures.set_axis(texts).reset_index(names="text")


_JOBS: dict[str, Any] = {
    "similarity": _similarity,
    "neighbours": _neighbours,
    "coherence": _coherence,
}


def _write(results: pd.DataFrame, table: Table | None, output: Path) -> list[str]:
    """Append the numeric results to the input table, or write a new table."""
    if table:
        results = results.select_dtypes("number")
    names = list(map(str, results.columns))
    cells = results.astype(object).where(results.notna(), "").to_numpy().tolist()
    rows = dict(zip(table.data_rows, cells, strict=True)) if table else {}
    whole = table or Table("The results", [names, *cells], 0)
    check_fits(whole, output)
    notes = write_table(whole, names if table else [], rows, output)
    mark_as_output(output)
    print(f"Wrote {output}: {count(len(cells), 'row')}.")
    return notes
