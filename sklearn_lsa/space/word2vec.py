"""Read and write word vectors in the word2vec formats, and match texts with them."""

import bz2
import codecs
import gzip
import re
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sklearn_lsa.archive import FilePath
from sklearn_lsa.atomic import atomic_path
from sklearn_lsa.space.solvers.lanczos import Floats
from sklearn_lsa.space.unknown import quote
from sklearn_lsa.text.counter import WordCounter
from sklearn_lsa.text.documents import check_documents, join_pieces
from sklearn_lsa.text.sequences import WordSequences
from sklearn_lsa.text.tally import read_words
from sklearn_lsa.text.words import normalize, split_words

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
_BINARY = np.dtype("<f4")
# No text file has control characters, or other than ASCII in its first vector.
_BINARY_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1f]|\A\S+ \S*[\x80-\xff]")
# word2vec cuts long words at a number of bytes, which breaks a few.
_MAX_BROKEN_SHARE = 0.01
_SAMPLE_BYTES = 4096
_ENDS_IN_NUMBER = re.compile(rb"\s-?[\d.]*\d$")


class ImportedWordCounter(WordCounter):
    """Count words that another tool chose, which may be cased or be phrases.

    A text that is exactly one of the words, such as "New_York", is that word. In other
    texts a word matches its folded spelling, or else the first word that folds to it.
    """

    def _read_words(self, X: Any) -> WordSequences:
        if self.tokenizer is not None:
            return super()._read_words(X)
        return read_words(join_pieces(X), self._split)

    def _split(self, text: str) -> list[str]:
        if text in self.vocabulary_:
            return [text]
        return [self._spellings.get(word, word) for word in split_words(text)]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        folded = ((normalize(word), word) for word in reversed(self.words_.tolist()))
        return {key: word for key, word in folded if key not in self.vocabulary_}


def read_word2vec(path: FilePath, limit: int | None) -> tuple[list[str], Floats]:
    """Read the first ``limit`` words of a text or binary file, or of GloVe's."""
    words, vectors = [], bytearray()
    if zipfile.is_zipfile(path):
        raise ValueError(
            f"{path} is a zip, or a saved space. Unzip it, and name a file in it."
        )
    with _OPENERS.get(Path(path).suffix.lower(), open)(path, "rb") as file:
        try:
            for word, vector in islice(_entries(file), limit):
                words.append(word.decode(errors="replace"))
                vectors += vector
            if not words:
                raise ValueError("it holds no words")
            if broken := [word for word in words if "\ufffd" in word]:
                if len(broken) > min(
                    _MAX_BROKEN_SHARE * len(words) + 1, len(words) - 1
                ):
                    raise ValueError("many words are in another encoding")
                warnings.warn(
                    f"{path} has words that are cut in mid-letter: {quote(broken)}.",
                    stacklevel=3,
                )
            return words, np.frombuffer(vectors, _BINARY).reshape(len(words), -1)
        except (ValueError, EOFError, OSError, zlib.error) as error:
            raise ValueError(
                f"Cannot read word {len(words) + 1} of {path} ({error}). It must be a "
                "whole word2vec file in UTF-8, as gensim's save_word2vec_format "
                "writes. For a table, use from_word_vectors."
            ) from error


def _entries(file: Any) -> Iterator[tuple[bytes, bytes]]:
    """Yield each word, and its vector as binary floats."""
    first = file.readline().removeprefix(codecs.BOM_UTF8)
    fields = first.split()
    if len(fields) != 2 or not all(map(bytes.isdigit, fields)):
        yield from _text_entries(chain([first], file), len(fields) - 1)
        return
    (n_words, width), start = map(int, fields), file.tell()
    is_binary = _BINARY_BYTES.search(file.read(_SAMPLE_BYTES))
    file.seek(start)
    n_read = 0
    for entry in (_binary_entries if is_binary else _text_entries)(file, width):
        n_read += 1
        yield entry
    if n_read != n_words:
        raise ValueError(f"the first line promises {n_words} words")


def _text_entries(lines: Iterable[bytes], width: int) -> Iterator[tuple[bytes, bytes]]:
    for line in filter(bytes.strip, lines):
        word, *numbers = line.rsplit(None, width)
        if not 0 < len(numbers) == width or _ENDS_IN_NUMBER.search(word):
            raise ValueError(f"its line is not a word and {width} numbers")
        yield word.strip(), np.array(numbers, _BINARY).tobytes()


def _binary_entries(file: Any, width: int) -> Iterator[tuple[bytes, bytes]]:
    size = width * _BINARY.itemsize
    while word := b"".join(takewhile(b" ".__ne__, _bytes_of(file))).strip():
        if len(vector := file.read(size)) < size:
            raise ValueError("the file is cut short")
        yield word, vector


def _bytes_of(file: Any) -> Iterator[bytes]:
    return iter(lambda: file.read(1), b"")


def read_table(table: Any) -> tuple[list[str], Floats]:
    """Take the words and vectors out of a mapping or a DataFrame."""
    if isinstance(table, Mapping):
        table = pd.DataFrame(list(table.values()), list(table))
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise ValueError("table must be a DataFrame or a dict, with at least one word.")
    if isinstance(table.iloc[0, 0], str):
        table = table.set_index(table.columns[0])
    return check_documents(table.index, "the words"), table.to_numpy(np.float32)


def write_word2vec(words: Iterable[str], vectors: Floats, path: FilePath) -> None:
    """Write a line with the sizes, then a line for each word."""
    # White space separates the fields, but a custom tokenizer may keep it in a word.
    names = ["_".join(word.split()) or "_" for word in words]
    if clashes := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(
            f"Several words become {quote(clashes)} once their spaces are written as "
            "underscores. Use a tokenizer that keeps them apart."
        )
    line = "%s" + " %.7g" * vectors.shape[1] + "\n"
    with (
        atomic_path(path) as temporary,
        _OPENERS.get(temporary.suffix.lower(), open)(
            temporary, "wt", encoding="utf-8", newline="\n"
        ) as file,
    ):
        file.write(f"{len(names)} {vectors.shape[1]}\n")
        for name, vector in zip(names, vectors, strict=True):
            file.write(line % (name, *vector.tolist()))
