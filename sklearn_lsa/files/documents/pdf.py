"""Find the runs of text that show on each page of a PDF, by drawing the page."""

import ctypes
import math
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from sklearn_lsa.files import limits
from sklearn_lsa.files.documents.pdf_layout import Run, write_paragraphs
from sklearn_lsa.files.documents.visible import (
    MIN_CONTRAST,
    Look,
    UnreadableError,
    VisibleText,
)

# Pages are drawn with about this many pixels along their longer side.
_PIXELS = 600
# In points: the thickest line that crosses text out, and how far it may overshoot.
_MAX_LINE_WIDTH = 2.5
_MAX_OVERSHOOT = 12
# TeX prints an accent as a character of its own, above the letter.
_ACCENTS = dict(
    zip("´`¨ˆ˜¸ˇ", "\u0301\u0300\u0308\u0302\u0303\u0327\u030c", strict=True)
)
# PDFium joins a word that is hyphenated across two lines with one of these.
_HYPHENS = str.maketrans(dict.fromkeys("\2\ufffe", "-\n"))
_MAX_UNKNOWN_CHARACTERS = 20
# Pictures that cover this share of a page may hold writing.
_LARGE_SHARE = 0.25


def read_pdf(content: bytes) -> VisibleText:
    """Read the text, with what was typed into forms and onto the pages."""
    visible, pages = VisibleText(), []
    with pdfium.PdfDocument(content) as document:
        if len(document) > limits.MAX_PAGES:
            raise UnreadableError(f"it has over {limits.MAX_PAGES:,} pages, the limit")
        document.init_forms()
        for number in range(len(document)):
            page = document[number]
            if raw.FPDFPage_GetAnnotCount(page):
                _read_annotations(page, visible)
                # This makes their text part of the page, once that is loaded again.
                raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
                page.close()
                page = document[number]
            pages.append((list(_visible_runs(page, visible)), page.get_bbox()))
            page.close()
    if not any(runs for runs, _ in pages) and not (
        visible.notes or visible.has_picture
    ):
        raise UnreadableError("it has no text that shows; it may be handwritten")
    # PDFium cannot order a right-to-left script that is drawn a letter at a time.
    sizes = [
        len(run.text.strip())
        for runs, _ in pages
        for run in runs
        if unicodedata.bidirectional(run.text[:1] or " ") in ("R", "AL")
    ]
    visible.has_unread_part |= 2 * sizes.count(1) > len(sizes) > _MAX_UNKNOWN_CHARACTERS
    write_paragraphs(pages, visible)
    visible.has_unread_part |= visible.html.count("\ufffd") > _MAX_UNKNOWN_CHARACTERS
    return visible


def _read_annotations(page: Any, visible: VisibleText) -> None:
    """Note handwriting, and read typed notes that were saved without a drawing."""
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(note)
        visible.has_unread_part |= kind == raw.FPDF_ANNOT_INK
        is_hidden = raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if kind == raw.FPDF_ANNOT_FREETEXT and not raw.FPDFAnnot_HasKey(note, b"AP"):
            size = raw.FPDFAnnot_GetStringValue(note, b"Contents", None, 0)
            text = (raw.FPDF_WCHAR * (size // 2))()
            raw.FPDFAnnot_GetStringValue(note, b"Contents", text, size)
            with visible.block("note"):
                typed = bytes(text)[:-2].decode("utf-16-le", "replace")
                visible.write(typed, Look(is_hidden=bool(is_hidden)))
        raw.FPDFPage_CloseAnnot(note)


def _visible_runs(page: Any, visible: VisibleText) -> Iterator[Run]:
    """Yield the runs that change the drawing of the page, and are not crossed out."""
    page.set_rotation(0)
    runs, rules, area = list(_runs(page.get_textpage())), [], 0.0
    for shape in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        left, bottom, right, top = shape.get_bounds()
        if shape.type == raw.FPDF_PAGEOBJ_IMAGE:
            visible.has_picture, area = True, area + (right - left) * (top - bottom)
        elif top - bottom <= _MAX_LINE_WIDTH:
            rules.append((left, (top + bottom) / 2, right))
    x, _, _, y = page.get_bbox()
    scale = _PIXELS / max(page.get_size())
    printed = _draw(page, scale)
    for _, handle in runs:
        raw.FPDFPageObj_SetIsActive(handle, False)
    blank, n_shown = _draw(page, scale), 0
    for run, handle in runs:
        rows = slice(
            max(int((y - run.top) * scale), 0),
            max(math.ceil((y - run.bottom) * scale), 0),
        )
        columns = slice(
            max(int((run.left - x) * scale), 0),
            max(math.ceil((run.right - x) * scale), 0),
        )
        paper = blank[rows, columns]
        ink = np.abs(printed[rows, columns].astype(np.int16) - paper).max(initial=0)
        *colour, alpha = _colour(handle)
        mode = raw.FPDFTextObj_GetTextRenderMode(handle)
        look = Look(
            # Other text may lie in the same place, so the run's own colour counts too.
            tuple(colour) if mode == raw.FPDF_TEXTRENDERMODE_FILL else None,
            tuple(paper[0, 0] / 255)
            if paper.size and (paper == paper[0, 0]).all()
            else None,
            run.size * (2 if len(run.text) <= 3 else 1),  # An exponent is small.
            mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            or alpha < MIN_CONTRAST
            or ink < 64 * MIN_CONTRAST,
        )
        if not (look.is_visible or run.text.isspace()):
            visible.n_hidden_letters += sum(map(str.isalnum, run.text))
        elif not _is_struck(run, rules, runs):
            n_shown += len(run.text)
            yield run
            continue
        yield run._replace(text="\n" if "\n" in run.text else " ")
    # Beside a page's worth of text, a large picture is an illustration or a background.
    is_covered = area > _LARGE_SHARE * math.prod(page.get_size())
    visible.has_unread_part |= is_covered and n_shown < limits.MIN_TEXT_BESIDE_PICTURE


def _runs(text: Any) -> Iterator[tuple[Run, Any]]:
    """Yield each text object's characters, with the blanks that PDFium puts after."""
    handle, box, matrix = text.raw, raw.FS_RECTF(), raw.FS_MATRIX()

    def edges(index: int) -> tuple[float, float, float, float]:
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        return box.left, box.bottom, box.right, box.top

    n = text.count_chars()
    characters = [chr(raw.FPDFText_GetUnicode(handle, i) or 0xFFFD) for i in range(n)]
    printed = [i for i, character in enumerate(characters) if not character.isspace()]
    for i in printed:
        if (
            characters[i] in _ACCENTS
            and i + 1 < n
            and edges(i + 1)[0] < np.mean(edges(i)[::2])
        ):
            letter = characters[i + 1].replace("ı", "i")
            characters[i : i + 2] = (
                "",
                unicodedata.normalize("NFC", letter + _ACCENTS[characters[i]]),
            )
    objects = (raw.FPDFText_GetTextObject(handle, i) for i in printed)
    groups = [
        list(members)
        for _, members in groupby(
            zip(printed, objects, strict=True), lambda pair: bytes(pair[1])
        )
    ]
    for group, stop in zip(
        groups, [*(own[0][0] for own in groups[1:]), n], strict=False
    ):
        (first, shape), (last, _) = group[0], group[-1]
        low, high = np.sort([edges(first), edges(last)], axis=0).tolist()
        raw.FPDFText_GetMatrix(handle, first, matrix)
        size = raw.FPDFText_GetFontSize(handle, first) * math.sqrt(
            abs(matrix.a * matrix.d - matrix.b * matrix.c)
        )
        words = "".join(characters[first:stop]).translate(_HYPHENS).replace("\r", "")
        # A character such as an emoji may come as two halves.
        words = words.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield Run(words, low[0], low[1], high[2], high[3], abs(size)), shape


def _draw(page: Any, scale: float) -> Any:
    return page.render(scale, rev_byteorder=True).to_numpy()[..., :3]


def _colour(shape: Any) -> list[float]:
    """Return the red, green, blue and alpha that an object is filled with."""
    parts = [ctypes.c_uint(value) for value in (0, 0, 0, 255)]
    raw.FPDFPageObj_GetFillColor(shape, *parts)
    return [part.value / 255 for part in parts]


def _is_struck(run: Run, rules: list[Any], runs: list[tuple[Run, Any]]) -> bool:
    """Tell if a line runs through the text. A worksheet's lines go on past the text."""
    for left, y, right in rules:
        height = (y - run.bottom) / (run.top - run.bottom or 1)
        if (
            0.3 < height < 0.7
            and left - run.size < run.left
            and run.right < right + run.size
        ):
            line = [other for other, _ in runs if other.bottom < y < other.top]
            is_inside = left > min(other.left for other in line) - _MAX_OVERSHOOT
            if (
                is_inside
                and right < max(other.right for other in line) + _MAX_OVERSHOOT
            ):
                return True
    return False
