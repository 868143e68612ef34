"""Read a folder or zip of documents as a table with a row for each submission."""

import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from tqdm import tqdm

from sklearn_lsa.files import limits
from sklearn_lsa.files.authors import find_authors, name_authors, words_of
from sklearn_lsa.files.documents.feedback_page import SIGNATURE
from sklearn_lsa.files.documents.formats import (
    DOCUMENT_SUFFIXES,
    as_plain_text,
    extract,
)
from sklearn_lsa.files.documents.visible import PART_NOT_READ, SCANNED, UnreadableError
from sklearn_lsa.files.joining import rows_of_files
from sklearn_lsa.files.messages import listed
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.cells import Row
from sklearn_lsa.files.tables.reading import TABLE_SUFFIXES
from sklearn_lsa.files.tables.table import Table

# Hidden files, Office's lock files, and what macOS and Windows add to folders.
SYSTEM_FILE = re.compile(r"(^|/)(\.|~\$|__MACOSX/|Thumbs\.db$|desktop\.ini$)")
_NOT_ESSAYS = (*TABLE_SUFFIXES, ".grader", ".lsa")
_OWN_PAGES = SIGNATURE.encode(), b"<title>Agreement report"
_PAGE_HEAD_BYTES = 1000
_UTF8_FLAG = 0x800
_CANVAS_PAGE = re.compile(r"(?:_\d+|\banon_\w+)_(text|link)\.html$")
# Blackboard adds a receipt for each attempt, which holds any text that was typed in.
_RECEIPT = re.compile(r"_attempt_\d{4}(-\d\d){5}\.txt$")
_TYPED_IN = re.compile(
    r"Submission Field:\s*(?!\s|There is no student)(.*)\nComments:", re.S
)
# Beside an essay, a text of under this many words is a note, such as "see attached".
_MAX_NOTE_WORDS = 15
# Texts that share this much of their words are one essay in two formats.
_SAME_ESSAY = 0.98
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError

# Each file's size, and a function that reads it.
_Files = dict[str, tuple[int, Callable[[], bytes]]]


class _Document(NamedTuple):
    file: str
    text: str = ""
    #: Why it cannot be scored, and why a person should look at it although it can.
    problem: str = ""
    caution: str = ""


def is_essay(path: Path) -> bool:
    """Tell a student's file in a folder from a table or page that may be replaced."""
    with path.open("rb") as file:
        is_own = _is_own_page(file.read(_PAGE_HEAD_BYTES))
    return not (is_own or path.name.lower().endswith(_NOT_ESSAYS))


def read_documents(
    path: Path, options: ReadOptions, grades: Table | None = None
) -> tuple[Table, pd.DataFrame]:
    """Return a table of the submissions in order of name, and what is in each.

    Files that fit one row of ``grades`` are one student's.
    """
    found = []
    with _open(path, options) as files:
        limits.check_count(path, len(files), limits.MAX_DOCUMENTS, "files")
        size = sum(size for size, _ in files.values())
        limits.check_size(f"{path} holds", size, limits.MAX_FOLDER_BYTES)
        others = sorted(name for name in files if name.lower().endswith(_NOT_ESSAYS))
        # Brightspace lists the students' folders on a page beside them.
        outside = [name for name in files.keys() - others if "/" not in name]
        if outside == ["index.html"] and len(files) > 1:
            others.append("index.html")
        names = sorted(files.keys() - others, key=_natural_order)
        for name in tqdm(names, "Reading", unit="file", disable=None, leave=False):
            try:
                found += _read(name, *files[name], options.encoding)
            except UnreadableError as error:
                found.append(_Document(name, problem=f"not read: {error}"))
    unread = [f"{name} ({problem})" for name, _, problem, _ in found if problem]
    if len(unread) == len(found):
        kinds = ", ".join(DOCUMENT_SUFFIXES)
        raise ValueError(f"{path} holds no readable {kinds} file. {listed(unread, 1)}")
    paths, by_author = [document.file for document in found], defaultdict(list)
    authors: list[object] = list(find_authors(paths))
    # Where the platform tells the authors apart, even two of one name stay so.
    if grades and not any(re.search(r"\d(_| - )$", str(author)) for author in authors):
        listed_rows = rows_of_files(paths, grades, options.join)
        by_row = {authors[file]: row for file, row in listed_rows.items()}
        authors = [by_row.get(author, author) for author in authors]
    for author, document in zip(authors, found, strict=True):
        by_author[author].append(document)
    found = list(map(_one_submission, by_author.values()))
    passed_over = sorted(set(paths) - {document.file for document in found})
    essays = pd.DataFrame(found, dtype=object)
    essays["student"] = name_authors(list(essays["file"]))

    rows: list[Row] = [["File", "Student", "Words", "Folder"]]
    for (name, text, *_), student in zip(found, essays["student"], strict=True):
        rows.append([name, student, len(text.split()), name.rpartition("/")[0] or "."])
    # Folders that each hold many files may be classes or questions.
    if not 1 < len({row[-1] for row in rows[1:]}) <= len(found) / limits.MIN_GROUP_SIZE:
        rows = [row[:-1] for row in rows]
    table = Table(str(path), rows, 0)
    if others:
        table.notes.append(f"{path}: left out, as no essays: {listed(others)}.")
    if passed_over := [name for name in passed_over if not _RECEIPT.search(name)]:
        table.notes.append(
            f"{path}: taken for a student's further files, and not scored: "
            f"{listed(passed_over, 5)}."
        )
    if problems := [f"{name} ({problem})" for name, _, problem, _ in found if problem]:
        table.notes.append(f"{path}: {listed(problems, 5)}.")
    if cautions := [f"{name} ({caution})" for name, *_, caution in found if caution]:
        table.notes.append(f"{path}: look at {listed(cautions, 5)}.")
    if path.suffix.lower() == ".zip" and not options.encoding and _has_code_page(path):
        table.notes.append(
            f"{path} does not say how its names are spelled. If letters look wrong, "
            "name their encoding, as in --encoding cp850."
        )
    return table, essays.assign(row=table.data_rows)


def _one_submission(documents: list[_Document]) -> _Document:
    """Choose a student's essay among the files, or leave it to the teacher."""
    main = max(
        documents, key=lambda document: (len(document.text), bool(document.problem))
    )
    words, rivals = Counter(words_of(main.text) if documents[1:] else ()), []
    cautions = [each for own in documents for each in own.caution.split("; ") if each]
    for other in documents:
        own = Counter(words_of(other.text) if other is not main else ())
        is_note = own.total() < _MAX_NOTE_WORDS < words.total()
        if own and not is_note and (own & words).total() < _SAME_ESSAY * own.total():
            rivals.append(other.file)
        # A picture beside an essay is most likely its illustration.
        is_illustration = SCANNED in other.problem and words.total() > _MAX_NOTE_WORDS
        if main.text and other.problem and not is_illustration:
            cautions.append(PART_NOT_READ)
    if rivals:
        question = f"{listed(rivals)} has another text by this student: remove one file"
        return _Document(main.file, problem=question)
    return main._replace(caution="; ".join(dict.fromkeys(cautions)))


def _has_code_page(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        unmarked = [
            m.filename for m in archive.infolist() if not m.flag_bits & _UTF8_FLAG
        ]
    return not "".join(unmarked).isascii()


@contextmanager
def _open(path: Path, options: ReadOptions) -> Iterator[_Files]:
    if path.is_dir():
        named = {file.resolve() for file in options.files}
        yield {
            name: (file.stat().st_size, file.read_bytes)
            for file in path.rglob("*")
            if not SYSTEM_FILE.search(name := file.relative_to(path).as_posix())
            and file.is_file()
            and file.resolve() not in named
        }
        return
    limits.check_exists(path)
    if path.suffix.lower() != ".zip":
        yield {path.name: (path.stat().st_size, path.read_bytes)}
        return
    import ftfy  # slow to import, and only a zip needs it

    try:
        archive = zipfile.ZipFile(path, metadata_encoding=options.encoding)
    except (zipfile.BadZipFile, UnicodeError):
        raise ValueError(
            f"{path} is damaged or no zip. Download it again, or check --encoding."
        ) from None
    with archive:
        files: _Files = {}
        for member in archive.infolist():
            # macOS writes names in UTF-8 without saying so, which ftfy repairs.
            name = (
                ftfy.fix_encoding(member.filename).replace("\\", "/").removeprefix("./")
            )
            if not (name.endswith("/") or SYSTEM_FILE.search(name)):
                while name in files:
                    name = f"again/{name}"
                files[name] = member.file_size, partial(archive.read, member)
        yield files


def _read(
    name: str, size: int, read: Callable[[], bytes], encoding: str | None
) -> list[_Document]:
    """Return a file's document, or none for a page that this program wrote."""
    if size > limits.MAX_FILE_BYTES:
        raise UnreadableError(f"it is {size / 1e6:,.0f} MB, over the limit")
    try:
        content = read()
    except _DAMAGE as error:
        raise UnreadableError("it is damaged, locked or not yours to open") from error
    if _is_own_page(content):
        return []
    text, cautions = extract(name, content, encoding)
    if _RECEIPT.search(name):
        text = typed[1] if (typed := _TYPED_IN.search(text)) else ""
    if page := _CANVAS_PAGE.search(name):
        if page[1] == "link":
            raise UnreadableError("it is empty but for a link")
        # Canvas puts the assignment's and the student's name above the text.
        text = re.sub("<h1>.*?</h1>", "", text, count=1)
    if len(text) <= limits.MAX_MARKUP_BYTES:
        text = as_plain_text(text)
    if len(text) > (limit := limits.MAX_ESSAY_LENGTH):
        raise UnreadableError(f"it has over {limit:,} characters, the limit")
    return [_Document(name, text, caution="; ".join(cautions))]


def _is_own_page(content: bytes) -> bool:
    return any(signature in content[:_PAGE_HEAD_BYTES] for signature in _OWN_PAGES)


def _natural_order(name: str) -> list[tuple[str, int]]:
    """Sort "essay 2" before "Essay 10", as file managers do."""
    parts = re.findall(r"(\D*)(\d{0,18})", name)
    return [*((text.casefold(), int(number or 0)) for text, number in parts), (name, 0)]
