"""Write one HTML file that prints a page for each student."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from sklearn_lsa.atomic import atomic_path
from sklearn_lsa.files.documents.formats import as_plain_text

#: Tells an earlier feedback file from the essays in the same folder.
SIGNATURE = '<meta name="generator" content="sklearn-lsa">'
NOTHING_READ = "No text could be read. If you handed in work, tell your teacher."
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("sklearn_lsa.files.documents", ""),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass
class Section:
    """What a student is told about one essay. It holds nothing of anybody else's."""

    prompt: str
    text: str
    #: A sentence in place of a judgement, if there is none.
    notice: str = ""
    #: The mark on each trait. An empty one is for the teacher to write in.
    marks: dict[str, str] = field(default_factory=dict)
    by_teacher: bool = False
    comment: str = ""
    strength: str = ""
    reading: Sequence[str] = ()
    ideas: list[str] = field(default_factory=list)
    #: A rubric's points, each with its status and the student's sentence.
    points: list[tuple[str, str, str]] = field(default_factory=list)
    misconception: str = ""


def write_feedback(path: Path, pages: list[tuple[str, list[Section]]]) -> None:
    """Write a page for each pair of a student's name and that student's sections."""
    page = _TEMPLATES.get_template("feedback.html").render(
        pages=pages, plain=as_plain_text, signature=SIGNATURE
    )
    with atomic_path(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")
