"""Read a web page as a browser would show it, with the page's own style sheets."""

import re
from contextlib import suppress
from typing import Any

import cssselect2
import lxml.html
import tinycss2
from tinycss2.color3 import parse_color

from sklearn_lsa.files.documents.visible import Look, VisibleText, is_compound

_KEPT = {"p", "li", "table", "tr", "td", "th", *(f"h{n}" for n in "123456")}
_BLOCKS = {"div", "pre", "blockquote", "section", "article", "dt", "dd", "textarea"}
_BLOCKS |= {"header", "footer", "main", "aside", "nav", "figure", "figcaption"}
_BLOCKS |= {"caption", "summary"}
_NOT_SHOWN = {"script", "style", "title", "template", "xml", "annotation"}
_NOT_READ = {"iframe", "object", "embed", "canvas", "video", "audio"}
_MATH = {"mfrac": "/", "msup": "^"}
# What tags and old attributes mean in CSS.
_TAGS = dict.fromkeys(["s", "del", "strike"], ("text-decoration", "line-through"))
_TAGS["sup"] = "vertical-align", "super"
_ATTRIBUTES = {"color": "color", "text": "color", "bgcolor": "background"}
_POINTS = {"pt": 1, "px": 0.75, "in": 72, "cm": 28.35, "mm": 2.835, "pc": 12, "rem": 12}
_LENGTH = re.compile(r"(-?\d*\.?\d+)([a-z%]*)")
# Text that is moved this many points up or left is off the page.
_OFF_PAGE = -400
_MIN_OPACITY = 0.15
_NOTE_LINK = re.compile(r"#(sd(foot|end)note\d|_?(ftnt?|edn|fn)(_?ref)?[:-]?\d)")


def read_web_page(source: str) -> VisibleText:
    """Read the body, less any header, footer and marks of footnotes."""
    visible, matcher = VisibleText(), cssselect2.Matcher()
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True
    )
    content = source.encode(errors="replace") + b"<p></p>"  # lxml refuses an empty page
    root = lxml.html.document_fromstring(content, parser)
    for sheet in root.iter("style"):
        for rule in tinycss2.parse_stylesheet(sheet.text or "", True, True):
            with suppress(cssselect2.SelectorError):
                if rule.type == "qualified-rule":
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        matcher.add_selector(selector, _declarations(rule.content))

    def walk(node: Any, look: Look, keeps_lines: bool) -> None:
        element = node.etree_element
        tag, keeps_lines = (
            element.tag,
            keeps_lines or element.tag in ("pre", "textarea"),
        )
        # LibreOffice keeps a page's header and footer when it saves HTML.
        is_margin = tag == "div" and element.get("title") in ("header", "footer")
        if tag in _NOT_SHOWN or is_margin or _NOTE_LINK.match(element.get("href", "")):
            return
        style = {
            new: element.get(old)
            for old, new in _ATTRIBUTES.items()
            if element.get(old)
        }
        style.update([_TAGS[tag]] if tag in _TAGS else [])
        style |= {"display": "none"} if "hidden" in element.attrib else {}
        for *_, pseudo_element, declarations in matcher.match(node):
            style |= {} if pseudo_element else declarations
        look = _format(look, style | _declarations(element.get("style", "")))

        def write(text: str | None) -> None:
            visible.write(
                text if keeps_lines else text and re.sub(r"[\r\n\t]+", " ", text), look
            )

        visible.has_unread_part |= tag in _NOT_READ
        visible.has_picture |= tag in ("img", "svg")
        visible.write("\n" * (tag in ("br", "hr")), look)
        with visible.block(tag if tag in _KEPT else "div" if tag in _BLOCKS else None):
            is_typed = tag == "input" and element.get("type", "text") == "text"
            write(element.get("value") if is_typed else element.text)
            write("√" * (tag == "msqrt"))
            for place, child in enumerate(node.iter_children()):
                is_term = tag in _MATH and is_compound(
                    "".join(child.etree_element.itertext())
                )
                write(_MATH.get(tag, "") * (place == 1) + "(" * is_term)
                walk(child, look, keeps_lines)
                write(")" * is_term)
                write(child.etree_element.tail)

    walk(cssselect2.ElementWrapper.from_html_root(root), Look((0, 0, 0)), False)
    return visible


def points(length: str, inherited: float) -> float:
    """Turn a length such as "12px" or "80%" into points; a word keeps ``inherited``."""
    if not (found := _LENGTH.fullmatch(length)):
        return inherited
    units = _POINTS | {"em": inherited, "%": inherited / 100}
    return float(found[1]) * units.get(found[2], _POINTS["px"])


def _declarations(css: Any) -> dict[str, str]:
    return {
        each.lower_name: tinycss2.serialize(each.value).strip().lower()
        for each in tinycss2.parse_declaration_list(css, True, True)
        if each.type == "declaration"
    }


def _format(look: Look, style: dict[str, str]) -> Look:
    changes: dict[str, Any] = {}
    for name, value in style.items():
        match name, value:
            case ("display", "none") | ("visibility", "hidden" | "collapse"):
                changes["is_hidden"] = True
            case "opacity", _ if (
                _LENGTH.fullmatch(value)
                and points(value if "%" in value else f"{value}pt", 1) < _MIN_OPACITY
            ):
                changes["is_hidden"] = True
            case ("left" | "top" | "text-indent" | "margin-left", _) if (
                points(value, 12) < _OFF_PAGE
            ):
                changes["is_hidden"] = True
            case ("height" | "width" | "max-height", _) if (
                "hidden" in style.get("overflow", "") and points(value, 12) <= 1
            ):
                changes["is_hidden"] = True
            case "text-decoration" | "text-decoration-line", _ if (
                "line-through" in value
            ):
                changes["is_struck"] = True
            case "vertical-align", "super":
                changes["is_raised"] = True
            case "font-size", _:
                is_named = value.endswith(("small", "medium", "large", "initial"))
                changes["size"] = Look().size if is_named else points(value, look.size)
            case "color", _ if colour := _colour(value):
                changes["colour"] = colour[:3]
                changes |= {"is_hidden": True} if colour[3] < _MIN_OPACITY else {}
            case ("background" | "background-color" | "background-image", _):
                if "url(" in value or "gradient(" in value or "var(" in value:
                    changes["background"] = None
                elif (colour := _colour(value)) and colour[3] > _MIN_OPACITY:
                    changes["background"] = colour[:3]
    return look._replace(**changes)


def _colour(value: str) -> Any:
    """Return the red, green, blue and alpha of the first colour in a value, if any."""
    colours = map(parse_color, tinycss2.parse_component_value_list(value))
    return next((colour for colour in colours if isinstance(colour, tuple)), None)
