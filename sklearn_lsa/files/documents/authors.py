"""Tell from their paths which files have one author, and what that person is called."""

import re
from collections import Counter

import regex

_WORD = regex.compile(r"[\p{L}\p{M}]+|\d{1,30}")
# Platforms begin all paths of one student alike, up to a folder or a number.
_END_OF_AUTHOR = re.compile(r"/|\d(?=_| - )")
# Nearly all paths have such a beginning, and a student has this many files on average.
_MIN_SHARE = 0.8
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
        n_authors = len(set(authors))
        if n_authors > 1 and _MAX_FILES_EACH * n_authors >= len(paths):
            return authors
    return paths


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
