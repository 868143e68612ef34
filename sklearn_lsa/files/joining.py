"""Match a list of grades with the essays, one to one or not at all."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from sklearn_lsa.files.authors import naming_parts, title_words, words_of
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
from sklearn_lsa.files.tables.notation import is_not_graded, level_key
from sklearn_lsa.files.tables.table import Table


class _Attempt(NamedTuple):
    """Columns of the grades and, for each of its rows, the essays they could name."""

    columns: list[int]
    candidates: list[set[int]]
    #: The rows that match only if accents, or the order of names, are ignored.
    inexact: Collection[int] = ()
    #: Whether several rows may share an essay, as the members of a team do.
    is_by_team: bool = False


_KEY_KINDS = "name", "id", "text", "prompt", None
_NUMBERED = re.compile(r"\D+ \d+")
_MAX_NAME_WORDS = 6
_MAX_LISTED = 200
# A word in more paths than this is no one student's.
_MAX_FILES = 10
_TEAM_WORDS = {"group", "team", "grupo", "groupe", "gruppe", "equipo", "équipe"}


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
    paths: list[str] | None,
    grades: Table,
    marks: list[int],
    join: str | None,
) -> tuple[dict[int, int], list[int], list[int]]:
    """Map rows of ``grades`` to rows of ``table``, by the column ``join`` or the best.

    Also list the rows of ``table`` that are in doubt, and the columns joined on.
    ``paths`` are those of a table of documents, and ``marks`` are the columns of
    scores. Inexact matches, and grades that were not used, are listed in the notes.
    """
    usable, running = _key_columns(grades, len(table.data_rows), join)
    usable = [i for i in usable if i not in marks]
    if paths is None:
        attempts = list(_match_tables(table, grades, usable))
    else:
        attempts = _match_files(paths, grades, usable)
    matches = list(map(_one_to_one, attempts))
    if not any(matches):
        doubt = (
            f" {grades.quote(running)} may only count the rows; if it does name the "
            "essays, add --join with its name."
        )
        raise ValueError(
            f"No row of {grades.name} matches an essay in {table.name}. It needs a "
            "column of file names, students' names or ids, as the essays have them."
            + doubt * bool(running and not join)
            + "".join(f" {note}" for note in table.notes)
        )
    best, (columns, candidates, inexact, _) = max(
        zip(matches, attempts, strict=True),
        key=lambda pair: (
            len(set(pair[0].values())),
            -len(pair[0].keys() & pair[1].inexact),
        ),
    )
    # Where another good column gives a grade to another essay, neither is believed.
    rivals = [other for other in matches if 2 * len(other) >= len(best)]
    best = {g: e for g, e in best.items() if all(o.get(g, e) == e for o in rivals)}

    given: dict[int, set[tuple[str, ...]]] = defaultdict(set)
    for g, essay in best.items():
        cells = [grades.rows[grades.data_rows[g]][i] for i in marks]
        given[essay] |= (
            set() if all(map(is_not_graded, cells)) else {tuple(map(level_key, cells))}
        )
    # The members of a team may have different marks, and then none is the essay's.
    best = {g: essay for g, essay in best.items() if len(given[essay]) <= 1}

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
    essays = table.texts(0) if paths is not None else student_names(table)
    if loose := [
        f"{quoted(names[g])} to {quoted(essays[best[g]])}" for g in inexact if g in best
    ]:
        table.notes.append(
            f"{grades.name}: check these matches, which are not exact: "
            f"{listed(loose, _MAX_LISTED)}."
        )
    rows = {grades.data_rows[g]: table.data_rows[e] for g, e in best.items()}
    return rows, [table.data_rows[e] for e in in_doubt], columns


def _is_running_number(cells: Row, n_rows: int) -> bool:
    numbers = [as_number(as_text(cell).strip("#. ")) for cell in filled(cells)]
    return bool(numbers) and all(n is not None and n <= 2 * n_rows for n in numbers)


def rows_of_files(paths: list[str], grades: Table, join: str | None) -> dict[int, int]:
    """Give each file that names exactly one student the position of that row."""
    attempts = _match_files(paths, grades, _key_columns(grades, len(paths), join)[0])
    owners = [
        _sole_claims(
            [
                set() if g in each.inexact else own
                for g, own in enumerate(each.candidates)
            ]
        )
        for each in attempts
    ]
    return max(owners, key=lambda own: len(set(own.values())), default={})


def _key_columns(
    grades: Table, n_essays: int, join: str | None
) -> tuple[list[int], list[int]]:
    """List the columns that may name the essays, and those that only count the rows."""
    usable, n_rows = grades.of_kind(*_KEY_KINDS), max(n_essays, len(grades.data_rows))
    # Running numbers would fit any other class, or order, as well.
    running = [i for i in usable if _is_running_number(grades.cells(i), n_rows)]
    usable = [i for i in usable if i not in running]
    return [grades.require(join, "--join")] if join else usable, running


def _match_files(paths: list[str], grades: Table, usable: list[int]) -> list[_Attempt]:
    """Match each row with the files whose path holds its name, id or team as words."""
    files = [{as_key(path), as_key(path.rpartition("/")[2])} for path in paths]
    for column in usable:
        keys = [{as_key(text.replace("\\", "/"))} for text in grades.texts(column)]
        if any(found := _candidates(files, keys)):
            return [_Attempt([column], found)]
    attempts = _match_students(naming_parts(paths), grades, usable)
    is_found = any(any(attempt.candidates) for attempt in attempts)
    return attempts if is_found else _match_students(paths, grades, usable)


def _match_students(
    paths: list[str], grades: Table, usable: list[int]
) -> list[_Attempt]:
    by_words, by_number = list[_Attempt](), list[_Attempt]()
    for columns in [_name_columns(grades), *([i] for i in usable)]:
        if columns and set(columns) <= set(usable):
            names = grades.joined(columns)
            attempt = _Attempt(columns, *_match_paths(paths, names))
            if _TEAM_WORDS & set(heading_words(grades.headings[columns[0]])):
                attempt = attempt._replace(is_by_team=True)
            has_letters = any(map(str.isalpha, "".join(names)))
            (by_words if has_letters else by_number).append(attempt)
            if has_letters and all(map(_NUMBERED.fullmatch, filter(None, names))):
                numbers = [name and name.split()[-1] for name in names]
                by_number.append(_Attempt(columns, *_match_paths(paths, numbers)))
    # A path has dates and other numbers, so a number alone is weaker evidence. It is
    # no evidence at all where the files are named after teams.
    for attempt in by_words:
        is_named = 2 * len(set(_one_to_one(attempt).values())) > len(paths)
        if attempt.is_by_team and is_named:
            return by_words
    return by_words + by_number


def _match_paths(
    paths: list[str], names: list[str]
) -> tuple[list[set[int]], list[int]]:
    """Return each name's files, and the rows that match only loosely or in part."""
    phrases = _phrases(tuple(paths))
    whole, parts, loose = (
        _candidates(own, map(keys, names))
        for own, keys in zip(
            phrases, (_exact_keys, _exact_keys, _loose_keys), strict=True
        )
    )
    # "Jo Ann Lee.docx" is not Ann Lee's, if Jo Ann Lee is listed too.
    taken = set[int]().union(*whole)
    found = [
        own or (part or other) - taken
        for own, part, other in zip(whole, parts, loose, strict=True)
    ]
    return found, [row for row, own in enumerate(whole) if not own]


@lru_cache(1)
def _phrases(paths: tuple[str, ...]) -> list[list[set[str]]]:
    """List each path's runs of words: whole names, all runs, and all without accents.

    A run is a whole name unless a word beside it may be a further part of the name.
    """
    title, found = (
        title_words(list(paths)),
        [[set[str]() for _ in paths] for _ in range(3)],
    )
    for path, whole, parts, loose in zip(paths, *found, strict=True):
        parts.update(re.findall(r"[1-9]\d{3,}", path))  # the id in "s12345"
        for words in _word_lists(path):
            is_name = [word.isalpha() and word not in title for word in words] + [False]
            for start, stop in combinations(range(len(words) + 1), 2):
                cuts = [is_name[end - 1] and is_name[end] for end in (start, stop)]
                # "Mary Ann Lee" alone is a name of its own, and not Ann Lee's.
                is_other = cuts == [True, False] and start == 1
                if stop - start <= _MAX_NAME_WORDS and not is_other:
                    parts.add(run := " ".join(words[start:stop]))
                    loose.add(_without_accents(run).replace(" ", ""))
                    whole.update([] if any(cuts) else [run])
    return found


def _word_lists(path: str) -> Iterator[list[str]]:
    """Yield the words of each folder and of the file's name, and of their fields."""
    for part in re.sub(r"\.\w+$", "", as_key(path)).split("/"):
        yield words_of(part)
        yield from map(words_of, re.split(" [-–] |_", part) if " " in part else [])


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
            yield _match_names(table.joined(ours), grades, theirs)


def _match_names(ours: list[str], grades: Table, columns: list[int]) -> _Attempt:
    """Match names as they are written, and then the rest more loosely."""
    names = grades.joined(columns)
    exact, loose = (
        _candidates(map(keys, ours), map(keys, names))
        for keys in (_exact_keys, _loose_keys)
    )
    taken = set(_one_to_one(_Attempt(columns, exact)).values())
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


def _one_to_one(attempt: _Attempt) -> dict[int, int]:
    """Map each row that fits one essay to it. Only a team may share an essay."""
    sole = {g: min(own) for g, own in enumerate(attempt.candidates) if len(own) == 1}
    claims = Counter(sole.values())
    return {g: e for g, e in sole.items() if claims[e] == 1 or attempt.is_by_team}


def _sole_claims(candidates: list[set[int]]) -> dict[int, int]:
    """Map each essay that only one row fits to that row."""
    claims = Counter(
        essay for own in candidates if len(own) <= _MAX_FILES for essay in own
    )
    return {
        e: g
        for g, own in enumerate(candidates)
        if len(own) <= _MAX_FILES
        for e in own
        if claims[e] == 1
    }


def _exact_keys(name: str) -> set[str]:
    """Make "Doe, José", "José Doe" and "josé_doe" alike, and "007" and "7"."""
    last, _, first = as_key(name).partition("@")[0].partition(",")
    key = " ".join(words_of(f"{first} {last}"))
    # Canvas names the files of "Doe, Jo" by "doejo".
    return {key, "".join(words_of(last + first)) if first else key}


def _loose_keys(name: str) -> set[str]:
    """Make "José Doe", "doe_jose" and "doejose@a.org" alike."""
    words = words_of(_without_accents(name.partition("@")[0]))
    if len(words) > _MAX_NAME_WORDS or any(map(str.isdigit, words)):
        return set()
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def _without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def _name_columns(table: Table) -> list[int]:
    """Find the columns of first and last names, or else the one of whole names."""
    words = [set(heading_words(heading)) - {"name"} for heading in table.headings]
    first, last = (
        [i for i in table.columns if words[i] and words[i] <= known][:1]
        for known in ({"first", "given", "forename"}, {"last", "family", "surname"})
    )
    return first + last if first and last else table.of_kind("name")[:1]
