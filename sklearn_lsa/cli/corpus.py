"""Cut text files into the passages that a space is trained on."""

import re
from collections.abc import Iterator
from pathlib import Path

from sklearn_lsa.cli.plain_text import read_text
from sklearn_lsa.text.sentences import split_sentences

TEXT_SUFFIXES = (".txt", ".md")

# In characters. A passage should be about a paragraph: a heading alone puts no words
# together, and a whole chapter puts all of them together.
_SHORTEST, _TYPICAL, _LONGEST = 200, 1000, 2000


def list_text_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """List the text files in and below a folder, and the other visible files."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    texts = [path for path in files if path.suffix.lower() in TEXT_SUFFIXES]
    if not texts:
        raise ValueError(f"{folder} holds no .txt or .md file.")
    return texts, sorted(set(files).difference(texts))


def read_passages(path: Path, encoding: str | None = None) -> list[str]:
    """Read a text file as passages."""
    return cut_passages(read_text(path, encoding)[0])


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
        if len(paragraph) <= _LONGEST:
            pieces.append(paragraph.strip())
        else:
            pieces.extend(_join(_small_pieces(paragraph), _TYPICAL))
    return _join(filter(None, pieces), _SHORTEST)


def _small_pieces(paragraph: str) -> Iterator[str]:
    """Yield sentences, or the words of one that does not end, as in a transcript."""
    for sentence in split_sentences(paragraph):
        yield from [sentence] if len(sentence) <= _LONGEST else sentence.split()


def _join(pieces: Iterator[str], length: int) -> list[str]:
    """Join neighbours until each group has about ``length`` characters."""
    groups: list[list[str]] = []
    size = length
    for piece in pieces:
        if size >= length:
            groups.append([])
            size = 0
        groups[-1].append(piece)
        size += len(piece) + 1
    return [" ".join(group) for group in groups]
