"""Match a list of grades with the essays, one to one or not at all."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import regex

from sklearn_lsa.files.messages import listed
from sklearn_lsa.files.tables.cells import (
    Row,
    as_key,
    as_number,
    as_text,
    filled,
    is_prose,
    quoted,
)
from sklearn_lsa.files.tables.headings import heading_words
from sklearn_lsa.files.tables.notation import is_not_graded
from sklearn_lsa.files.tables.table import Table


class _Attempt(NamedTuple):
    """Columns of the grades and, for each of its rows, the essays they could name."""

    columns: list[int]
    candidates: list[set[int]]
    #: The rows that match only if accents, or the order of names, are ignored.
    inexact: Collection[int] = ()


_KEY_KINDS = "name", "id", "text", "prompt", None
_DOMAIN_OR_ACCENT = regex.compile(r"@.*|[\u0300-\u036f]")
_WORD_OR_NUMBER = regex.compile(r"[\p{L}\p{M}]+|\d{1,30}")
_MAX_NAME_WORDS = 6
_MAX_LISTED = 200


def student_names(table: Table) -> list[str]:
    """Give each data row's name and id as far as the table has them, or ""."""
    names, ids = (
        table.joined(_name_columns(table)),
        table.joined(table.of_kind("id")[:1]),
    )
    pairs = zip(names, ids, strict=True)
    return [f"{name} ({id_})" if name and id_ else name or id_ for name, id_ in pairs]


def match_rows(
    table: Table,
    aliases: Iterable[list[str]] | None,
    grades: Table,
    marks: list[int],
    join: str | None,
) -> tuple[dict[int, int], list[int], list[int]]:
    """Map rows of ``table`` to rows of ``grades``, by the column ``join`` or the best.

    Also list the rows of ``table`` that are in doubt, and the columns joined on.
    ``aliases`` are the names of documents' authors, and ``marks`` are the columns of
    scores. Inexact matches, and grades that were not used, are listed in the notes.
    """
    usable = [i for i in grades.of_kind(*_KEY_KINDS) if i not in marks]
    # Numbers that only count the rows would fit any other class, or order, as well.
    n_rows = max(len(table.data_rows), len(grades.data_rows))
    running = [i for i in usable if _is_running_number(grades.cells(i), n_rows)]
    usable = [i for i in usable if i not in running]
    if join:
        usable = [grades.require(join, "--join")]
    if aliases is None:
        attempts = list(_match_tables(table, grades, usable))
    else:
        attempts = list(_match_files(table, list(aliases), grades, usable))
    matches = [_one_to_one(attempt.candidates) for attempt in attempts]
    if not any(matches):
        doubt = (
            f" {grades.quote(running)} may only count the rows; if it does name the "
            "essays, add --join with its name."
        )
        raise ValueError(
            f"No row of {grades.name} matches an essay in {table.name}. It needs a "
            "column of file names, students' names or ids, as the essays have them."
            + doubt
            * bool(running and not join)
        )
    best, (columns, candidates, inexact) = max(
        zip(matches, attempts, strict=True),
        key=lambda pair: (len(pair[0]), -len(pair[0].keys() & pair[1].inexact)),
    )
    # Where another good column gives a grade to another essay, neither is believed.
    rivals = [other for other in matches if 2 * len(other) >= len(best)]
    best = {g: e for g, e in best.items() if all(o.get(g, e) == e for o in rivals)}

    unused, in_doubt = defaultdict(list), set()
    names = grades.joined(columns[:2])
    for g, row in enumerate(grades.data_rows):
        if g not in best and not all(is_not_graded(grades.rows[row][i]) for i in marks):
            fault = (
                "fit several essays, or share one" if candidates[g] else "fit no essay"
            )
            unused[fault].append(f"{quoted(names[g])} (row {row + 1})")
            in_doubt |= candidates[g]
    table.notes += [
        f"{grades.name}: these grades {fault}, and were not used: "
        f"{listed(own, _MAX_LISTED)}."
        for fault, own in unused.items()
    ]
    essays = table.texts(0) if aliases is not None else student_names(table)
    if loose := [
        f"{quoted(names[g])} to {quoted(essays[best[g]])}" for g in inexact if g in best
    ]:
        table.notes.append(
            f"{grades.name}: check these matches, which are not exact: "
            f"{listed(loose, _MAX_LISTED)}."
        )
    rows = {table.data_rows[e]: grades.data_rows[g] for g, e in best.items()}
    return rows, [table.data_rows[e] for e in in_doubt], columns


def _is_running_number(cells: Row, n_rows: int) -> bool:
    numbers = [as_number(as_text(cell).strip("#. ")) for cell in filled(cells)]
    return bool(numbers) and all(n is not None and n <= 2 * n_rows for n in numbers)


def _match_files(
    table: Table, aliases: list[list[str]], grades: Table, usable: list[int]
) -> Iterator[_Attempt]:
    """Try each column as the files' names, and then as their authors' names or ids."""
    files = [{as_key(n), as_key(n.rpartition("/")[2])} for n in table.texts(0)]
    for column in usable:
        names = [{as_key(text.replace("\\", "/"))} for text in grades.texts(column)]
        yield _Attempt([column], _candidates(files, names))
    for columns in [_name_columns(grades), *([i] for i in usable)]:
        if set(columns) <= set(usable):
            yield _match_names(aliases, grades, columns)


def _match_tables(table: Table, grades: Table, usable: list[int]) -> Iterator[_Attempt]:
    """Try all the columns that both tables have, and then names and ids."""

    def keys(source: Table, columns: list[int]) -> list[set[str]]:
        # Written to CSV, a text may have gained an apostrophe in front.
        return [{as_key(text.replace("'", ""))} for text in source.joined(columns)]

    shared = {i: found[0] for i in usable if (found := table.named(grades.headings[i]))}
    # The essays themselves may have been edited since they were copied.
    labels = [i for i in shared if not any(map(is_prose, grades.cells(i)))]
    for theirs in list(shared), labels:
        ours = [shared[column] for column in theirs]
        yield _Attempt(theirs, _candidates(keys(table, ours), keys(grades, theirs)))
    pairs = [(_name_columns(table), _name_columns(grades))]
    if not all(pairs[0]) or len(usable) == 1:
        pairs += [([i], [j]) for i in table.of_kind("id") for j in grades.of_kind("id")]
    for ours, theirs in pairs:
        if set(theirs) <= set(usable):
            yield _match_names([[name] for name in table.joined(ours)], grades, theirs)


def _match_names(
    aliases: list[list[str]], grades: Table, columns: list[int]
) -> _Attempt:
    """Match names as they are written, and then the rest more loosely."""
    names = grades.joined(columns)
    exact, loose = (
        _candidates((set().union(*map(keys, own)) for own in aliases), map(keys, names))
        for keys in (_exact_keys, _loose_keys)
    )
    taken = set(_one_to_one(exact).values())
    inexact = [row for row, found in enumerate(exact) if not found]
    for row in inexact:
        exact[row] = loose[row] - taken
    return _Attempt(columns, exact, inexact)


def _candidates(ours: Iterable[set[str]], theirs: Iterable[set[str]]) -> list[set[int]]:
    positions = defaultdict(set)
    for position, keys in enumerate(ours):
        for key in keys - {""}:
            positions[key].add(position)
    found = ([positions[key] for key in keys if key in positions] for keys in theirs)
    # A single set is not copied, since a key such as a class's name fits every essay.
    return [sets[0] if len(sets) == 1 else set().union(*sets) for sets in found]


def _one_to_one(candidates: list[set[int]]) -> dict[int, int]:
    sole = {g: min(found) for g, found in enumerate(candidates) if len(found) == 1}
    claims = Counter(sole.values())
    return {g: essay for g, essay in sole.items() if claims[essay] == 1}


def _exact_keys(name: str) -> set[str]:
    """Make "Doe, José", "José Doe" and "josé_doe" alike, and "007" and "7"."""
    last, _, first = as_key(name).partition("@")[0].partition(",")
    words = _WORD_OR_NUMBER.findall(f"{first} {last}")
    key = " ".join(str(int(word)) if word.isdecimal() else word for word in words)
    # Canvas names the files of "Doe, Jo" by "doejo".
    return {key, "".join(_WORD_OR_NUMBER.findall(last + first)) if first else key}


def _loose_keys(name: str) -> set[str]:
    """Make "José Doe", "doe_jose" and "doejose@a.org" alike."""
    name = _DOMAIN_OR_ACCENT.sub("", unicodedata.normalize("NFKD", name).casefold())
    words = _WORD_OR_NUMBER.findall(name)
    if len(words) > _MAX_NAME_WORDS or any(map(str.isdigit, words)):
        return set()
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def _name_columns(table: Table) -> list[int]:
    """Find the columns of first and last names, or else the one of whole names."""
    words = [set(heading_words(heading)) - {"name"} for heading in table.headings]
    first, last = (
        [i for i in table.columns if words[i] and words[i] <= known][:1]
        for known in ({"first", "given", "forename"}, {"last", "family", "surname"})
    )
    return first + last if first and last else table.of_kind("name")[:1]
