"""Cut documents into the passages that a space is trained on."""

import bz2
import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from sklearn_lsa.extras import import_extra
from sklearn_lsa.files.documents.folders import SYSTEM_FILE
from sklearn_lsa.files.documents.formats import (
    DOCUMENT_SUFFIXES,
    as_plain_text,
    read_document,
)
from sklearn_lsa.files.limits import check_exists
from sklearn_lsa.files.messages import count
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.records import RECORD_SUFFIXES
from sklearn_lsa.text.sentences import split_sentences

# In characters. A passage should be about a paragraph: LSA learns from which words
# occur together, and a heading has too few of them and a chapter has nearly all.
_MIN_LENGTH, _TARGET_LENGTH, _MAX_LENGTH = 200, 1000, 2000
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}


def is_corpus_file(path: Path) -> bool:
    """Tell a document or a published corpus from a spreadsheet or any other file."""
    return path.suffix.lower() in (*DOCUMENT_SUFFIXES, *RECORD_SUFFIXES, *_OPENERS)


def list_corpus(corpus: Path) -> tuple[list[Path], list[str]]:
    """Return the documents of a corpus (none if it is a table), and any notes."""
    if not corpus.is_dir():
        return [corpus] if is_corpus_file(corpus) else [], []
    files = [
        path
        for path in sorted(corpus.rglob("*"))
        if path.is_file()
        and not SYSTEM_FILE.search(path.relative_to(corpus).as_posix())
    ]
    texts = list(filter(is_corpus_file, files))
    if not texts:
        raise ValueError(f"{corpus} holds no document, such as a .txt, .docx or .pdf.")
    if not (others := sorted(set(files).difference(texts))):
        return texts, []
    skipped = f"{count(len(others), 'file')}, such as {others[0].name}"
    return texts, [f"Only documents were read. Left out: {skipped}."]


def read_passages(path: Path, options: ReadOptions) -> list[str]:
    """Read a document, or a published corpus of any size, as passages."""
    if path.suffix.lower() in DOCUMENT_SUFFIXES:
        return cut_passages(as_plain_text(read_document(path, options.encoding)))
    check_exists(path)
    try:
        texts = _read_records_or_compressed(path, options)
    except (ValueError, KeyError, EOFError, OSError, zlib.error) as error:
        raise ValueError(
            f"Cannot read {path} ({error}). It must be whole and in UTF-8, and a table "
            "needs a column called text. Name others with --encoding and --text."
        ) from error
    return [
        passage
        for text in texts
        if isinstance(text, str)
        for passage in cut_passages(text)
    ]


def _read_records_or_compressed(path: Path, options: ReadOptions) -> Any:
    columns, suffix = list(options.text) or ["text"], path.suffix.lower()
    if suffix == ".parquet":
        import_extra("pyarrow", "parquet")
        return pd.read_parquet(path, columns=columns).to_numpy().ravel()
    kind = Path(path.stem).suffix.lower() if suffix in _OPENERS else suffix
    with _OPENERS.get(suffix, open)(
        path, "rt", encoding=options.encoding or "utf-8-sig"
    ) as file:
        if kind in (".jsonl", ".ndjson", ".json"):
            return (
                pd.read_json(file, lines=True, dtype=False)[columns].to_numpy().ravel()
            )
        if kind in (".csv", ".tsv"):
            table = pd.read_csv(
                file, sep="," if kind == ".csv" else "\t", usecols=columns
            )
            return table.to_numpy().ravel()
        if kind == ".xml":
            raise ValueError("it is wiki markup, and not plain text")
        return [file.read()]


def cut_passages(text: str) -> list[str]:
    r"""Cut text at blank lines, joining short paragraphs and dividing long ones.

    Examples
    --------
    >>> [len(passage) for passage in cut_passages("Title\n\n" + "It beats. " * 300)]
    [1005, 999, 999]
    """
    text = re.sub(r"\r\n?", "\n", text)
    pieces = []
    for paragraph in re.split(r"\n\s*\n", text):
        if len(paragraph) <= _MAX_LENGTH:
            pieces.append(paragraph.strip())
        else:
            pieces.extend(_join(_small_pieces(paragraph), _TARGET_LENGTH))
    return _join(filter(None, pieces), _MIN_LENGTH)


def _small_pieces(paragraph: str) -> Iterator[str]:
    """Yield sentences, or the words of one that does not end, as in a transcript."""
    for sentence in split_sentences(paragraph):
        yield from [sentence] if len(sentence) <= _MAX_LENGTH else sentence.split()


def _join(pieces: Iterator[str], length: int) -> list[str]:
    """Join neighbours until each group has at least ``length`` characters."""
    groups: list[list[str]] = []
    size = length
    for piece in pieces:
        if size >= length:
            groups.append([])
            size = 0
        groups[-1].append(piece)
        size += len(piece) + 1
    return [" ".join(group) for group in groups]
