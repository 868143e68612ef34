"""Put a PDF's runs of text together as paragraphs, by where they are on the page."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from sklearn_lsa.files.documents.visible import Look, VisibleText
from sklearn_lsa.text.cleaning.markup import SUPERSCRIPTS
from sklearn_lsa.text.cleaning.wrapping import UNSPACED_LETTER, join_hyphenated

# Headers and footers lie in this share of the page's height, at either end.
_MARGIN = 0.15
_MAX_MARGIN_WORDS = 12
_PAGE_NUMBER = re.compile(r"\W*(\w+\.? )?#( ?(\w{1,3}|/) ?#)?[^\w.]*")
# Print of under this share of the usual size is a footnote or an exponent.
_SMALL = 0.92
# Lines that are this many times further apart than usual are in two paragraphs.
_PARAGRAPH_GAP = 1.25
_NOTE_NUMBER = re.compile(r"(\d{1,3}|[*†‡]|[ivx]{1,4}\b)\.? ?")
_ITEM = re.compile(r"[•◦▪●\uf0b7]|[-–*] |\(?(\d{1,2}|[a-z])[.)] ")


class Run(NamedTuple):
    """Text in one style on one line, and its edges in points from the bottom left."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    size: float


class _Line(NamedTuple):
    runs: list[Run]
    #: The text of all runs, with their extent and the main run's height and size.
    whole: Run


def write_paragraphs(
    sheets: list[tuple[list[Run], tuple[float, ...]]], visible: VisibleText
) -> None:
    """Write the runs of each page, which come with its edges."""
    pages = _without_margins([(_lines(runs), box) for runs, box in sheets])
    sizes: Counter[int] = Counter()
    for run in (line.whole for lines in pages for line in lines):
        sizes[round(run.size)] += len(run.text)
    usual, body, notes = max(sizes, key=sizes.__getitem__, default=0), [], []
    for lines in pages:
        start, numbers = _find_notes(lines, usual)
        body += [_as_run(line, numbers) for line in lines[:start]]
        for run in (line.whole for line in lines[start:]):
            number = _NOTE_NUMBER.match(run.text)
            is_new = number and number[1] in numbers
            notes.append(
                f"\n\n{run.text[number.end() :]}"
                if number and is_new
                else f" {run.text}"
            )
    text = join_hyphenated(_join(body) + "".join(notes))
    for paragraph in text.split("\n\n"):
        with visible.block("p"):
            visible.write(paragraph.replace("-\n", "-"), Look())


def _lines(runs: list[Run]) -> list[_Line]:
    lines: list[list[Run]] = [[]]
    for run in runs:
        # PDFium also ends a line at an exponent, so the place of the next run decides.
        last = lines[-1][-1] if lines[-1] else run
        overlap = min(run.top, last.top) - max(run.bottom, last.bottom)
        if "\n" in last.text and (
            overlap < min(run.size, last.size) / 3 or run.left < last.left
        ):
            lines.append([])
        lines[-1].append(run)
    found = []
    for line in lines:
        if text := _text(line):
            main = max(line, key=lambda run: len(run.text))
            left, right = min(run.left for run in line), max(run.right for run in line)
            found.append(_Line(line, main._replace(text=text, left=left, right=right)))
    return found


def _text(runs: list[Run]) -> str:
    parts = []
    for run, following in zip(runs, [*runs[1:], *runs[-1:]], strict=True):
        is_apart = following.left - run.right > run.size / 8
        parts.append(run.text.replace("\n", " " * is_apart))
    return " ".join("".join(parts).split())


def _without_margins(
    pages: list[tuple[list[_Line], tuple[float, ...]]],
) -> list[list[_Line]]:
    """Drop page numbers, and short lines that recur in one place in the margins."""

    def key(run: Run, box: tuple[float, ...]) -> tuple[str, int] | None:
        height = (run.bottom - box[1]) / (box[3] - box[1])
        if _MARGIN < height < 1 - _MARGIN or len(run.text.split()) > _MAX_MARGIN_WORDS:
            return None
        return re.sub(r"\d+", "#", run.text), round(run.bottom)

    counts = Counter(key(line.whole, box) for lines, box in pages for line in lines)
    return [
        [
            line
            for line in lines
            if not (own := key(line.whole, box))
            or not (
                counts[own] > 1 or (len(lines) > 1 and _PAGE_NUMBER.fullmatch(own[0]))
            )
        ]
        for lines, box in pages
    ]


def _find_notes(lines: list[_Line], usual_size: float) -> tuple[int, set[str]]:
    """Find the line where a page's footnotes begin, and their numbers."""
    marks = {
        run.text.strip()
        for line in lines
        for run in line.runs[1:]
        if _is_raised(run, line)
    }
    start, numbers = len(lines), set()
    for row in reversed(range(len(lines))):
        if lines[row].whole.size > _SMALL * usual_size:
            break
        if (number := _NOTE_NUMBER.match(lines[row].whole.text)) and number[1] in marks:
            start = row
            numbers.add(number[1])
    return start, numbers


def _is_raised(run: Run, line: _Line) -> bool:
    main = line.whole
    return run.size < _SMALL * main.size and run.bottom > main.bottom + main.size / 8


def _as_run(line: _Line, numbers: set[str]) -> Run:
    """Drop the marks of footnotes, and write other raised digits as exponents."""
    runs = []
    for run in line.runs:
        if _is_raised(run, line):
            mark = run.text.strip()
            exponent = "" if mark in numbers else mark.translate(SUPERSCRIPTS)
            run = run._replace(text=run.text.replace(mark, exponent))
        runs.append(run)
    return line.whole._replace(text=_text(runs))


def _join(lines: list[Run]) -> str:
    """Join the lines of each paragraph, and put an empty line between paragraphs."""
    gaps = [above.bottom - below.bottom for above, below in pairwise(lines)]
    usual_gap = median_low([gap for gap in gaps if gap > 0] or [0])
    right, parts = (
        max((line.right for line in lines), default=0),
        [lines[0].text] if lines else [],
    )
    for (above, below), gap in zip(pairwise(lines), gaps, strict=True):
        word = len(below.text.partition(" ")[0]) + 3
        is_full = (
            above.right
            + word * (below.right - below.left) / len(below.text or " ") * 1.3
            > right
        )
        is_apart = gap > _PARAGRAPH_GAP * usual_gap or abs(above.size - below.size) > 1
        is_apart |= below.left > above.left + below.size and above.text[-1:] in ".?!"
        runs_on = below.text[:1].islower() and above.text[-1:] not in ".?!:"
        if above.text.endswith("-"):
            parts.append("\n")
        elif _ITEM.match(below.text) and not (is_full and above.text[-1:].isalpha()):
            parts.append("\n\n")
        elif runs_on or (is_full and not is_apart):
            parts.append("" if UNSPACED_LETTER.match(below.text) else " ")
        else:
            parts.append("\n\n")
        parts.append(below.text)
    return "".join(parts)
