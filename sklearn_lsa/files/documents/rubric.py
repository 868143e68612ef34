"""Read the points of a rubric from a document or a table."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import lxml.html

from sklearn_lsa.files.documents.formats import as_plain_text, read_document
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.cells import as_key
from sklearn_lsa.files.tables.headings import heading_kind
from sklearn_lsa.files.tables.reading import TABLE_SUFFIXES, read_table

_BULLET = re.compile(r"\s*(?:[-*–] |[•◦▪●\uf0b7]|\(?(?:\d{1,2}|[a-z])[.)]\s)\s*")
_LABEL = re.compile(
    r"(?:common )?(question|misconception)s?\s*(?::\s*|$)", re.IGNORECASE
)
_WORTH = re.compile(r"\s*[(\[]\d[\d.,]*\s*(?:pts?|points?|marks?)?[)\]]\s*$")
_TITLE = re.compile(r"\brubric\b|\bmark(ing)? scheme\b|:$", re.IGNORECASE)
_MAX_POINTS = 200


@dataclass
class RubricText:
    """What one question's answers should say. Each point has one or more wordings."""

    points: list[list[str]] = field(default_factory=list)
    misconceptions: list[str] = field(default_factory=list)
    question: str | None = None


def read_rubrics(path: Path, options: ReadOptions) -> dict[str, RubricText]:
    """Return the rubric of each prompt, or one for all under the key ""."""
    if path.suffix.lower() in TABLE_SUFFIXES:
        table = read_table(path, ReadOptions(encoding=options.encoding))
        prompts = [
            i for i in table.columns if heading_kind(table.headings[i]) == "prompt"
        ]
        others = [i for i in table.columns if i not in prompts] or prompts
        longest = max(others, key=lambda column: sum(map(len, table.texts(column))))
        keys = table.cells(prompts[0]) if prompts else [""] * len(table.data_rows)
        lines: dict[str, list[str]] = {}
        for key, text in zip(keys, table.texts(longest), strict=True):
            lines.setdefault(as_key(key), []).append(text)
    else:
        content = read_document(path, options.encoding)
        is_html = path.suffix.lower() != ".txt" and "</" in content
        lines = {"": _html_lines(content) if is_html else _text_lines(content)}
    rubrics = {prompt: _parse(own) for prompt, own in lines.items()}
    if not all(0 < len(rubric.points) <= _MAX_POINTS for rubric in rubrics.values()):
        raise ValueError(
            f"{path} must list 1 to {_MAX_POINTS} points, each as a sentence that a "
            "good answer could contain, on a line of its own."
        )
    return rubrics


def _html_lines(page: str) -> list[str]:
    """List the items and paragraphs, and the longest cell of each row of a table."""
    lines = []
    root = lxml.html.document_fromstring(
        page.encode(), lxml.html.HTMLParser(encoding="utf-8")
    )
    for block in root.xpath(
        "(//h1 | //h2 | //h3 | //p | //li | //tr)[not(ancestor::tr or parent::li)]"
    ):
        if block.tag == "tr":
            text = max((cell.text_content() for cell in block), key=len, default="")
            is_header = block.getprevious() is None and not re.search(
                r"\d|\.", block.text_content()
            )
            lines += [] if is_header else [f"- {text}"]
        elif block.tag.startswith("h"):
            lines.append(block.text_content().strip(" :") + ":")
        elif block.tag == "li":
            lines.append(
                "- " + "".join(block.xpath("text() | *[not(descendant::li)]//text()"))
            )
        else:
            lines += as_plain_text(
                lxml.html.tostring(block, encoding="unicode")
            ).splitlines()
    return lines


def _text_lines(text: str) -> list[str]:
    """List the lines, joining one that starts in lower case to an unfinished item."""
    lines: list[str] = []
    for line in filter(None, map(str.strip, text.splitlines())):
        runs_on = (
            lines
            and (_BULLET.match(lines[-1]) or lines[-1][0].isupper())
            and lines[-1][-1] not in ".?!:"
        )
        if runs_on and line[0].islower() and not _BULLET.match(line):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    return lines


def _parse(lines: list[str]) -> RubricText:
    rubric, section = RubricText(), ""
    # Around a list, plain paragraphs are instructions.
    has_list = any(map(_BULLET.match, lines))
    for line in lines:
        bullet = _BULLET.match(line)
        text = _WORTH.sub("", " ".join(line[bullet.end() if bullet else 0 :].split()))
        label = _LABEL.match(text)
        kind = label[1].lower() if label else section
        text = text[label.end() :].rstrip(":") if label else text
        if label and not text:
            section = kind
        elif not label and not bullet and _TITLE.search(text):
            section = ""
        elif text and kind == "question":
            rubric.question, section = text, ""
        elif text and kind:
            rubric.misconceptions.append(text)
        elif any(map(str.isalnum, text)) and (bullet or not has_list):
            rubric.points.append([part.strip() for part in text.split(" | ")])
    return rubric
