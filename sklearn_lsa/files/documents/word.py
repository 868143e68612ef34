"""Read a Word document from its XML, which is far quicker than any library for it."""

from functools import lru_cache
from typing import Any
from zipfile import ZipFile

from lxml import etree

from sklearn_lsa.files.documents.visible import (
    WHITE,
    Look,
    VisibleText,
    hex_colour,
    is_compound,
)

_CHARACTERS = {
    "tab": " ",
    "ptab": " ",
    "br": "\n",
    "cr": "\n",
    "noBreakHyphen": "-",
    "sym": " ",
}
_BLOCKS = {"tbl": "table", "tr": "tr", "tc": "td", "txbxContent": "div"}
# Deleted and moved text, a field's code, a reading aid, and a copy for older programs.
_NOT_SHOWN = {"del", "moveFrom", "instrText", "rt", "Fallback"}
_NOT_READ = {"altChunk", "object", "chart", "relIds", "contentPart"}
# What is written before and after each part of an equation.
_MATH = {"den": ("/", ""), "sup": ("^", ""), "rad": ("√", ""), "d": ("(", ")")}
_DARK = 0.6
_EMU_PER_POINT = 12700
#: The fields of a ``Look`` that an element sets.
Changes = dict[str, Any]


def read_word(archive: ZipFile) -> VisibleText:
    """Read the body, its text boxes and its notes, but no header or comment."""
    return _Reader(archive).visible


class _Reader:
    def __init__(self, archive: ZipFile) -> None:
        names, self.visible = archive.namelist(), VisibleText()
        # Word for the web sometimes calls the main part document2.xml.
        main = min(name for name in names if name.startswith("word/document"))
        self.styles = (
            _styles(archive.read("word/styles.xml"))
            if "word/styles.xml" in names
            else {}
        )
        self.notes = {
            (f"{kind}Reference", _attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            if (name := f"word/{kind}s.xml") in names
            for note in parse_xml(archive.read(name))
        }
        root = parse_xml(archive.read(main))
        paper = hex_colour(_attribute(root.find("{*}background"), "color")) or WHITE
        self.walk(root, Look(background=paper)._replace(**self.styles.get("", {})))

    def walk(self, element: Any, look: Look) -> None:
        tag, visible = element.tag.rpartition("}")[2], self.visible
        if tag == "t":
            visible.write(element.text, look)
        elif tag in _CHARACTERS:
            visible.write(_CHARACTERS[tag], look)
        elif tag in _NOT_READ:
            visible.has_unread_part = True
        elif tag in ("footnoteReference", "endnoteReference"):
            with visible.block("note"):
                for child in self.notes.pop((tag, _attribute(element, "id")), ()):
                    self.walk(child, Look())
        elif tag in ("pic", "imagedata"):
            size = element.find(".//{*}xfrm/{*}ext")
            sides = (0, 0) if size is None else (size.get("cx"), size.get("cy"))
            visible.add_picture(int(sides[0]) * int(sides[1]) / _EMU_PER_POINT**2)
        elif not (
            tag in _NOT_SHOWN or tag.endswith("Pr") or _is_placeholder(element, tag)
        ):
            look = self._format(element, tag, look)
            before, after = _MATH.get(tag, ("", ""))
            if tag in ("num", "den", "sup") and is_compound(
                "".join(element.itertext())
            ):
                before, after = f"{before}(", ")"
            with visible.block(
                self._block(element) if tag == "p" else _BLOCKS.get(tag)
            ):
                visible.write(before * (len(element) > 0), look)
                for child in element:
                    self.walk(child, look)
                visible.write(after, look)

    def _format(self, element: Any, tag: str, look: Look) -> Look:
        """Apply an element's style, and then its own formatting."""
        if tag in ("wsp", "shape", "rect", "roundrect"):
            # A text box lies on its own fill, and takes nothing from the run around it.
            fill = element.find("{*}spPr/{*}solidFill/*")
            name = element.get("fillcolor", "") if fill is None else fill.get("val")
            is_plain = name in ("bg1", "lt1", "white") or (
                not name and element.find("{*}style") is None
            )
            return Look(background=look.background if is_plain else hex_colour(name))
        if tag not in ("p", "r", "tc", "tbl"):
            return look
        own = element.find(f"{{*}}{tag}Pr")
        style = _attribute(None if own is None else own.find(f"{{*}}{tag}Style"))
        return look._replace(**self.styles.get(style or tag, {}) | _changes(own))

    def _block(self, paragraph: Any) -> str:
        style = (_attribute(paragraph.find("{*}pPr/{*}pStyle")) or "").lower()
        if style.startswith(("heading", "title")):
            return "h1"
        is_item = paragraph.find("{*}pPr/{*}numPr") is not None
        return (
            "li" if is_item or style.startswith(("listbullet", "listnumber")) else "p"
        )


def parse_xml(content: bytes) -> Any:
    """Parse XML, without its comments, and without fetching any entity."""
    options = {"remove_comments": True, "remove_pis": True, "resolve_entities": False}
    root = etree.fromstring(content, etree.XMLParser(**options))
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


@lru_cache(8)  # A class's documents mostly share one large style sheet.
def _styles(content: bytes) -> dict[str, Changes]:
    """Return each style by its id; "" is the document's, and "p" a paragraph's."""
    root, found = parse_xml(content), {}
    styles = {_attribute(own, "styleId"): own for own in root.iterfind("{*}style")}
    for name, style in styles.items():
        changes: Changes = {}
        for _ in range(len(styles)):  # Styles may be based on each other in a circle.
            changes = (
                _changes(style.find("{*}pPr"))
                | _changes(style.find("{*}rPr"))
                | changes
            )
            # Which cells a table's style makes dark depends on much, so none is known.
            cells = map(_changes, style.iterfind(".//{*}tcPr"))
            if any(min(own.get("background") or WHITE) < _DARK for own in cells):
                changes["background"] = None
            if (style := styles.get(_attribute(style.find("{*}basedOn")))) is None:
                break
        found[name] = changes
        if (
            _attribute(styles[name], "default")
            and _attribute(styles[name], "type") == "paragraph"
        ):
            found["p"] = changes
    return found | {"": _changes(root.find("{*}docDefaults//{*}rPr"))}


def _changes(properties: Any) -> Changes:
    changes: Changes = {}
    for child in () if properties is None else properties:
        value = _attribute(child)
        is_on = value not in ("0", "false", "off", "none")
        match child.tag.rpartition("}")[2]:
            case "vanish":
                changes["is_hidden"] = is_on
            case "strike" | "dstrike":
                changes["is_struck"] = is_on
            case "color":
                changes["colour"] = hex_colour(value)
            case "sz" if value.isdigit():
                changes["size"] = int(value) / 2
            case "vertAlign":
                changes["is_raised"] = value == "superscript"
            case "highlight" if is_on:
                changes["background"] = {"white": WHITE, "black": (0, 0, 0)}.get(value)
            case "shd":
                if fill := hex_colour(
                    _attribute(child, "color" if value == "solid" else "fill")
                ):
                    changes.setdefault("background", fill)
    return changes


def _is_placeholder(element: Any, tag: str) -> bool:
    return tag == "sdt" and element.find("{*}sdtPr/{*}showingPlcHdr") is not None


def _attribute(element: Any, name: str = "val") -> str:
    """Return an attribute in any namespace, since strict documents have their own."""
    items = () if element is None else element.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), "")
