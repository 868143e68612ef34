"""Read an OpenDocument text from its XML."""

import re
from typing import Any
from zipfile import ZipFile

from sklearn_lsa.files.documents.visible import Look, VisibleText, hex_colour
from sklearn_lsa.files.documents.web import points
from sklearn_lsa.files.documents.word import parse_xml

_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_BLOCKS = {
    "p": "p",
    "h": "h1",
    "list-item": "li",
    "text-box": "div",
    "note-body": "note",
}
_BLOCKS |= {"table": "table", "table-row": "tr", "table-cell": "td"}
# Comments, deleted text, a note's number, and the title and description of a picture.
_NOT_SHOWN = {
    "annotation",
    "tracked-changes",
    "note-citation",
    "title",
    "desc",
    "placeholder",
}


def read_open_document(archive: ZipFile) -> VisibleText:
    """Read the body, its text boxes and its notes, but no header or comment."""
    visible, names = VisibleText(), archive.namelist()
    roots = [
        parse_xml(archive.read(n)) for n in ("styles.xml", "content.xml") if n in names
    ]
    styles = {
        _attributes(s).get("name"): s for r in roots for s in r.iterfind("*/{*}style")
    }

    def walk(element: Any, look: Look) -> None:
        tag, own = element.tag.rpartition("}")[2], _attributes(element)
        if tag in _CHARACTERS:
            visible.write(_CHARACTERS[tag], look)
        elif tag == "image":
            frame = _attributes(element.getparent())
            visible.add_picture(
                points(frame.get("width", ""), 0) * points(frame.get("height", ""), 0)
            )
        elif tag in ("object", "object-ole"):
            name = f"{own.get('href', '').strip('./')}/content.xml"
            formula = parse_xml(archive.read(name)) if name in names else element
            # An equation keeps what was typed for it as its annotation.
            visible.write(
                typed := formula.findtext(".//{*}semantics/{*}annotation"), look
            )
            visible.has_unread_part |= typed is None
        elif tag not in _NOT_SHOWN:
            look = Look() if tag == "note-body" else look
            for properties in _inherited(styles, own.get("style-name")):
                look = _format(look, properties)
            look = (
                look._replace(is_hidden=True) if own.get("display") == "none" else look
            )
            with visible.block(_BLOCKS.get(tag)):
                visible.write(_spaced(element.text), look)
                for child in element:
                    walk(child, look)
                    visible.write(_spaced(child.tail), look)

    paper = roots[0].find(".//{*}page-layout-properties")
    walk(
        roots[-1].find("{*}body"),
        _format(Look(), {} if paper is None else _attributes(paper)),
    )
    return visible


def _inherited(styles: dict[Any, Any], name: str | None) -> list[dict[str, str]]:
    """List the properties of a style, after those of its parents."""
    chain: list[Any] = []
    while name and (style := styles.get(name)) is not None and style not in chain:
        chain.insert(0, style)
        name = _attributes(style).get("parent-style-name")
    return [_attributes(properties) for style in chain for properties in style]


def _format(look: Look, properties: dict[str, str]) -> Look:
    changes: dict[str, Any] = {}
    for name, value in properties.items():
        match name:
            case "display":
                changes["is_hidden"] = value == "none"
            case "text-line-through-style":
                changes["is_struck"] = value != "none"
            case "color" if properties.get("use-window-font-color") != "true":
                changes["colour"] = hex_colour(value)
            case "use-window-font-color" if value == "true":
                changes["colour"] = None
            case "font-size":
                changes["size"] = points(value, look.size)
            case "text-position":
                changes["is_raised"] = bool(re.match("super|[1-9]", value))
            case "background-color" | "fill-color" if properties.get("fill") != "none":
                changes["background"] = hex_colour(value) or look.background
    if properties.get("fill") in ("gradient", "bitmap", "hatch"):
        changes["background"] = None
    return look._replace(**changes)


def _spaced(text: str | None) -> str | None:
    """Take a line end in the source for the space that it is."""
    return text and text.replace("\n", " ")


def _attributes(element: Any) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.items()}
