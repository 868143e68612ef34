"""Tell from their paths which files have one author, and what that person is called."""

import re
from collections import Counter
from statistics import median_high

import regex

_WORD = regex.compile(r"[\p{L}\p{M}\d]{1,99}")
# Platforms begin all paths of one student alike, up to a folder or an id. An id is a
# number between underscores, or a long one that is no year.
_END_OF_AUTHOR = re.compile(r"/|(?<=[^\d_]_)\d+_|(?<!\d)(?!(19|20)\d\d\D)\d{4,}(_| - )")
# Nearly all paths have such a beginning, and most students have few files.
_MIN_SHARE = 0.7
_MAX_FILES_EACH = 3
_MIN_FILES_WITH_TITLE = 3


def words_of(text: str) -> list[str]:
    """Split a name or path into words and numbers, taking "007" for "7"."""
    return [str(int(w)) if w.isdecimal() else w for w in _WORD.findall(text.casefold())]


def title_words(paths: list[str]) -> set[str]:
    """Return the words of most paths, which are the assignment's or platform's."""
    uses = Counter(word for path in paths for word in set(words_of(path)))
    least = max(_MIN_FILES_WITH_TITLE, len(paths) // 2 + 1)
    return {word for word, n_files in uses.items() if n_files >= least}


def find_authors(paths: list[str]) -> list[str]:
    """Return, for each file, the start of its path that its author's files share."""
    starts = [
        [path[: end.end()] for end in _END_OF_AUTHOR.finditer(path)] for path in paths
    ]
    for depth in range(max(map(len, starts))):
        if sum(len(own) > depth for own in starts) < _MIN_SHARE * len(paths):
            break
        authors = [
            (own[depth:] or [path])[0] for own, path in zip(starts, paths, strict=True)
        ]
        sizes = Counter(authors).values()
        # A folder may as well hold a small class, unless most folders have one file.
        most = 1 if authors[0].endswith("/") else _MAX_FILES_EACH
        if len(sizes) > 1 and median_high(sizes) <= most:
            return authors
    return paths


def naming_parts(paths: list[str]) -> list[str]:
    """Cut each path after its author's name, since the rest may name anybody."""
    title, parts = title_words(paths), []
    for path, author in zip(paths, find_authors(paths), strict=True):
        ends = [
            end.end()
            for end in _END_OF_AUTHOR.finditer(path)
            if end.end() >= len(author)
        ]
        named = (
            end
            for end in ends
            if any(not (w.isdecimal() or w in title) for w in words_of(path[:end]))
        )
        parts.append(path[: next(named, None)])
    return parts


def name_authors(paths: list[str]) -> list[str]:
    """Name the author of each path, one for each student, by its rarest part."""
    title, fields = title_words(paths), list(map(_fields, paths))
    uses, names = Counter(field for own in fields for field in set(own)), []
    for own in fields:
        telling = [
            field for field in own if not title.issuperset(words_of(field))
        ] or own
        # Two students may have one name, and that is still better than a number.
        name = min(
            telling, key=lambda f: (max(uses[f], 2), not any(map(str.isalpha, f)))
        )
        # With blind marking, all are called "Participant" and a number.
        before = own[: own.index(name)][-1:] if name.isdecimal() else []
        names.append(" ".join([*before, name]))
    return names


def _fields(path: str) -> list[str]:
    """Split a path at its folders, and at the separators that platforms use."""
    stem = re.sub(r"( ?\(\d+\))?(\.\w+)?$", "", path, count=1)
    return [
        field
        for part in stem.split("/")
        for field in (
            re.split(" [-–] |_", part) if re.search(r" |\d_", part) else [part]
        )
    ]
