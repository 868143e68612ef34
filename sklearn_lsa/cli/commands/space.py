"""The space command: train a space on a corpus and save it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tqdm import tqdm

from sklearn_lsa.cli.results import check_output
from sklearn_lsa.cli.terminal import print_notes
from sklearn_lsa.extras import import_extra
from sklearn_lsa.files.documents.corpus import list_corpus, read_passages
from sklearn_lsa.files.documents.formats import DOCUMENT_SUFFIXES
from sklearn_lsa.files.messages import count
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.columns import find_text_columns
from sklearn_lsa.files.tables.reading import read_table

_WINDOW = 5
_MIN_PASSAGES = 2
_PARTITION_BYTES = 16_000_000


def run(
    corpus: Path,
    output: Path,
    options: ReadOptions,
    dimensions: int | None,
    workers: int | None,
    word_meanings: bool,
) -> None:
    """Fit an ``LSAVectorizer`` on ``corpus`` and save it at ``output``."""
    files, notes = list_corpus(corpus)
    check_output(output, (), files or [corpus])
    if word_meanings and workers:
        raise ValueError(
            "--word-meanings needs all text in memory, so leave out --workers."
        )
    if corpus.suffix.lower() in DOCUMENT_SUFFIXES and (options.text or options.sheet):
        raise ValueError(f"{corpus} is not a table, so leave out --text and --sheet.")
    from sklearn_lsa import LSAVectorizer, WordCounter

    language = options.language and options.language.lower()
    # An unknown language is refused before the corpus is read.
    WordCounter(language=language)._check_parameters()
    vectorizer = LSAVectorizer(
        dimensions or "auto",
        language=language,
        window=_WINDOW if word_meanings else None,
        # Without stop words, function words would decide the similarity of sentences.
        unit_words=language is None,
    )
    passages: list[str] = []
    if not files:
        table = read_table(corpus, options)
        for column in find_text_columns(table, options):
            passages += filter(str.strip, table.texts(column))
        notes = table.notes

    if workers is None:
        for path in tqdm(files, "Reading", unit="file", disable=None, leave=False):
            passages += read_passages(path, options)
        _fit_and_save(passages, len(passages), corpus, output, vectorizer)
    else:
        with _local_cluster(workers):
            bag = _as_bag(files, passages, options, workers)
            _fit_and_save(bag, bag.count().compute(), corpus, output, vectorizer)
    print_notes(notes)


def _fit_and_save(
    passages: Any, n_passages: int, corpus: Path, output: Path, vectorizer: Any
) -> None:
    if n_passages < _MIN_PASSAGES:
        raise ValueError(
            f"{corpus} gives {count(n_passages, 'passage')}, too few for a space. "
            "Use at least a chapter of text."
        )
    print(f"Read {count(n_passages, 'passage')} from {corpus}.", flush=True)
    vectorizer.fit(passages).save(output)
    print(
        f"Wrote {output}: {count(len(vectorizer.counter_.words_), 'word')} in "
        f"{count(vectorizer.n_components_, 'dimension')}."
    )


@contextmanager
def _local_cluster(n_workers: int) -> Iterator[None]:
    """Run Dask on this machine alone, with a folder to spill to."""
    from sklearn_lsa.space.dask.partitions import large_graphs_allowed

    distributed = import_extra("distributed", "dask")
    with (
        TemporaryDirectory() as folder,
        distributed.LocalCluster(
            n_workers=n_workers,
            threads_per_worker=1,
            host="127.0.0.1",
            # Any free port, so that two runs at once do not collide.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=folder,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster),
        large_graphs_allowed(),
    ):
        yield


def _as_bag(
    files: list[Path], passages: list[str], options: ReadOptions, n_workers: int
) -> Any:
    """Make a bag of passages. Files are read by the workers, never by the client."""
    size = sum(path.stat().st_size for path in files) + sum(map(len, passages))
    n_partitions = max(n_workers, size // _PARTITION_BYTES)
    bag = import_extra("dask.bag", "dask").from_sequence(
        files or passages, npartitions=n_partitions
    )
    return bag.map(read_passages, options).flatten() if files else bag
