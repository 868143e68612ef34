"""Take the visible text out of a Word, PDF, OpenDocument, RTF, HTML or text file.

Each reader is imported when a file first needs it, since some take a while.
"""

import io
import re
import zipfile
from pathlib import Path, PurePath

from sklearn_lsa.files import limits
from sklearn_lsa.files.documents.visible import (
    DAMAGED,
    SCANNED,
    UnreadableError,
    VisibleText,
)
from sklearn_lsa.files.plain_text import decode
from sklearn_lsa.text.cleaning import clean_text

DOCUMENT_SUFFIXES = (".docx", ".pdf", ".odt", ".rtf", ".html", ".htm", ".txt", ".md")
_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".heic", ".tif", ".tiff", ".webp")
_MAY_HIDE = re.compile(r"\b(style|color)=|<(s|del|strike)>| hidden[ >=]")
_PARAGRAPH_BREAK = re.compile(r"\u2029|\n *+\n")


def read_document(path: Path, encoding: str | None = None) -> str:
    """Return a file's content as HTML or text, or name the file in an error."""
    limits.check_file(path)
    # A text file may have any suffix, or none.
    name = path.name if path.suffix.lower() in DOCUMENT_SUFFIXES else f"{path.name}.txt"
    try:
        return extract(name, path.read_bytes(), encoding)[0]
    except UnreadableError as error:
        raise ValueError(f"Cannot read {path}: {error}.") from error


def as_plain_text(content: str) -> str:
    """Turn the result of ``extract`` into text with blank lines between paragraphs."""
    paragraphs = map(str.strip, _PARAGRAPH_BREAK.split(clean_text(content)))
    return "\n\n".join(filter(None, paragraphs))


def extract(
    name: str, content: bytes, encoding: str | None = None
) -> tuple[str, list[str]]:
    """Return a document as HTML or plain text, and any reasons to look at it."""
    suffix = PurePath(name).suffix.lower()
    if suffix in _PICTURE_SUFFIXES:
        raise UnreadableError(SCANNED)
    if suffix not in DOCUMENT_SUFFIXES:
        raise UnreadableError("this kind of file is not read; save it as .docx or .pdf")
    if suffix in (".txt", ".md", ".html", ".htm"):
        try:
            text = decode(content, "it", encoding)[0]
        except ValueError as error:
            raise UnreadableError(str(error).rstrip(".")) from error
        if suffix == ".txt":
            return text, []
        content = text.encode()
    try:
        visible = _read_visible(suffix, content)
    except (UnreadableError, ImportError, MemoryError):
        raise
    except Exception as error:  # each library fails in ways of its own
        raise UnreadableError(DAMAGED) from error
    html = re.sub("  +", " ", visible.html)
    if (
        visible.has_picture
        and len(as_plain_text(html)) < limits.MIN_TEXT_BESIDE_PICTURE
    ):
        raise UnreadableError(SCANNED)
    return html, visible.cautions


def visible_text(cell: str) -> tuple[str, str]:
    """Return what shows of an online editor's HTML, and any reasons to look at it."""
    if not (cell.lstrip().startswith("<") and _MAY_HIDE.search(cell)):
        return cell, ""
    visible = _read_visible(".html", cell.encode(errors="replace"))
    return visible.html, "; ".join(visible.cautions)


def _read_visible(suffix: str, content: bytes) -> VisibleText:
    if suffix == ".pdf":
        from sklearn_lsa.files.documents.pdf import read_pdf

        return read_pdf(content)
    if suffix == ".rtf":
        from sklearn_lsa.files.documents.rich_text import read_rich_text

        return read_rich_text(content)
    if suffix == ".docx":
        from sklearn_lsa.files.documents.word import read_word

        return read_word(_open_archive(content))
    if suffix == ".odt":
        from sklearn_lsa.files.documents.open_document import read_open_document

        return read_open_document(_open_archive(content))
    from markdown_it import MarkdownIt

    from sklearn_lsa.files.documents.web import read_web_page

    text = content.decode()
    markdown = MarkdownIt().enable(["table", "strikethrough"])
    return read_web_page(markdown.render(text) if suffix == ".md" else text)


def _open_archive(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = archive.infolist()
    markup = sum(p.file_size for p in parts if p.filename.endswith((".xml", ".rels")))
    whole = sum(part.file_size for part in parts)
    if markup > limits.MAX_MARKUP_BYTES or whole > limits.MAX_FILE_BYTES:
        raise UnreadableError(f"it unpacks to {whole / 1e6:,.0f} MB, over the limit")
    return archive
