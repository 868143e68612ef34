"""The ways to write a mark: 4, 4/6, 67%, 4 pts, Level 4, B+ or Proficient."""

import re
from collections.abc import Collection
from typing import NamedTuple

from sklearn_lsa.files.tables.cells import (
    NUMBER,
    Cell,
    as_key,
    as_number,
    as_text,
    is_prose,
)

_NUMERIC = re.compile(
    rf"(?P<prefix>(?:level|band|grade)\s*)?(?P<number>{NUMBER.pattern})(?P<suffix>\s*"
    rf"(?:(?:/|out of|of)\s*(?P<maximum>{NUMBER.pattern})|(?P<percent>%))?"
    r"\s*(?:pts?\.?|points?|marks?)?)",
    re.IGNORECASE,
)
_MAX_DECIMALS = 4
# What Moodle, Canvas and Google Forms export in place of a mark.
_NOT_GRADED = re.compile(
    r"[-–—]*(?: ?/ ?[\d.,]+)?|not yet graded|requires grading|ex|n/a"
)
# Worst first. A | parts alternatives for one level.
_SCALES = [
    {word: i for i, level in enumerate(scale.split(", ")) for word in level.split("|")}
    for scale in (
        "u, f, e-, e, e+, d-, d, d+, c-, c, c+, b-, b, b+, a-, a, a+|a*",
        "beginning|novice, emerging, developing|approaching, proficient|meeting, "
        "advanced|exemplary|exceeding|distinguished",
        "below basic, basic, proficient, advanced",
        "very poor, poor|unsatisfactory, fair, satisfactory, good, very good, "
        "excellent, outstanding",
        "below expectations, approaching expectations|approaches expectations, "
        "meets expectations|meeting expectations, "
        "exceeds expectations|exceeding expectations",
        "fail, pass, merit|credit, distinction, high distinction",
        "incorrect|wrong, partial|partially correct, correct",
        "incomplete, complete",
        "low, medium, high",
    )
]  # fmt: skip


class NumericMark(NamedTuple):
    """A mark's number, and what it is out of if the mark says so."""

    number: float
    maximum: float | None


def as_mark(cell: Cell) -> NumericMark | None:
    """Read a mark that has a number."""
    if (number := as_number(cell)) is not None:
        return NumericMark(number, None)
    if not (match := _NUMERIC.fullmatch(as_text(cell).strip())):
        return None
    maximum = 100 if match["percent"] else as_number(match["maximum"] or "")
    number = as_number(match["number"])
    return None if number is None else NumericMark(number, maximum)


def is_mark(cell: Cell) -> bool:
    """Tell whether a cell could be a mark, by itself."""
    return not is_prose(cell) and bool(as_mark(cell) or order_names([as_text(cell)]))


def is_not_graded(cell: Cell) -> bool:
    """Tell whether a cell is empty, or says that there is no mark."""
    return not is_prose(cell) and bool(_NOT_GRADED.fullmatch(as_key(cell)))


def level_key(cell: Cell) -> str:
    """Give a level's name in a form that ignores how it was typed."""
    return re.sub(r" ?[-−–]$", "-", as_key(cell)).replace(" +", "+")


def order_names(names: Collection[str]) -> list[str] | None:
    """Sort letters or words from worst to best, if they are one well-known scale."""
    words = {name: re.sub(r"^\d+\W+", "", level_key(name)) for name in names}
    for scale in _SCALES:
        ranks = {name: scale[word] for name, word in words.items() if word in scale}
        if len(set(ranks.values())) == len(names):
            return sorted(names, key=ranks.__getitem__)
    return None


def write_like(example: str | None, number: float) -> float | str:
    """Write a number as the teacher wrote ``example``.

    Examples
    --------
    >>> write_like("4.00 / 6", 5), write_like("67%", 72.5), write_like("4", 5.0)
    ('5.00 / 6', '72.5%', 5.0)
    """
    match = _NUMERIC.fullmatch(example or "")
    if not match or not (match["prefix"] or match["suffix"]):
        return round(number, _MAX_DECIMALS)
    _, *decimals = re.split("[.,]", match["number"])
    is_padded = decimals and decimals[0].endswith("0")
    digits = f"{number:.{len(decimals[0])}f}" if is_padded else f"{number:g}"
    point = "," if "," in match[0] else "."
    return f"{match['prefix'] or ''}{digits.replace('.', point)}{match['suffix']}"
