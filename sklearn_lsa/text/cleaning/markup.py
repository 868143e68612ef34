"""Take HTML and Markdown out of text, and leave comparisons and arithmetic alone."""

import html
import re
from html.entities import html5
from html.parser import HTMLParser

_BLOCKS = "p", "div", "hr", "pre", "blockquote", "section", "article"
_ITEMS = "ul", "ol", "li", "dt", "dd", "tr", "td", "th", *(f"h{n}" for n in "123456")
# U+2029, the paragraph separator, is a break that unwrapping never removes.
_BREAKS = {
    "br": "\n",
    "img": "",
    **dict.fromkeys(_BLOCKS, "\n\n"),
    **dict.fromkeys(_ITEMS, "\u2029"),
}
_NOT_SHOWN = {"script", "style", "title", "xml"}
SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")

_NAME = r"[a-zA-Z][\w:-]*+"
_END_TAG = re.compile(rf"</({_NAME})\s*+>")
_ANGLE = re.compile(
    rf"""</?(?P<name>{_NAME})(?P<rest>(?:[\s/](?:[^<>"]|"[^<"]*+")*+)?)>
    | (?P<comment><!--(?:(?!<!--).)*?-->|<(?:!doctype|\?xml|!\[(?:end)?if\b)[^<>]*+>)
    | <""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_QUOTED_ATTRIBUTE = re.compile(r"""\w=["']""")
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,32};)")
_EMPHASIS = re.compile(
    r"([*_`](?<![\w`\\].)[*_]{0,2}+)(?=[^\s*_`])"
    r"((?:[^*_`]|(?<=[^\W_])_(?=[^\W_]))++)(?<=\S)\1(?!\w)"
)
_LINK = re.compile(r"\[([^][\n]++)\]\(https?://[^\s()]++\)")
_HEADING = re.compile(r"^#{1,6} (?!of )(.+)", re.MULTILINE)
_QUOTATION = re.compile(r"^(?:> )++(?!\d)", re.MULTILINE)


def strip_html(text: str) -> str:
    """Return the text that a browser would show, with line breaks between blocks."""
    closed = {name.lower() for name in _END_TAG.findall(text)}
    # An answer may mention tags that hide text. Only a page of HTML means them.
    is_page = text.lstrip().startswith("<") and bool(
        closed - _NOT_SHOWN or "<br" in text or "<!" in text[:99]
    )

    def escape_unless_tag(found: re.Match[str]) -> str:
        name, rest = (found["name"] or "").lower(), found["rest"] or ""
        # Neither "a<b and c>d" nor "List<String>" is a tag.
        is_element = name in closed or name in _BREAKS
        if not is_page and (name in _NOT_SHOWN or found["comment"]):
            return found[0].replace("<", "\0")
        if is_element and (not rest.strip("/ \n") or "=" in rest):
            return found[0]
        if found["comment"]:
            return ""
        return found[0] if _QUOTED_ATTRIBUTE.search(rest) else "\0" + found[0][1:]

    # The parser takes quadratic time over tags that never close, so it sees none.
    escaped = _ANGLE.sub(escape_unless_tag, text)
    if "<" not in escaped:
        return escaped.replace("\0", "<")
    parser = _TextExtractor(closed)
    parser.feed(escaped.replace("&", "&amp;").replace("\0", "&lt;"))
    parser.close()
    return "".join(parser.pieces).strip()


def decode_entities(text: str) -> str:
    """Decode whole entities such as ``&nbsp;``, but not the ``&not`` of ``a&note``."""

    def decode(found: re.Match[str]) -> str:
        name = found[1]
        return html.unescape(f"&{name}") if name in html5 or "#" in name else f"&{name}"

    return _ENTITY.sub(decode, text)


def strip_markdown(text: str) -> str:
    """Drop the marks of emphasis, code, links, headings and quotations."""
    text = _LINK.sub(r"\1", _EMPHASIS.sub(r"\2", text))
    if "# " in text or "> " in text:
        text = _HEADING.sub("\\1\u2029", _QUOTATION.sub("", text))
    return text


class _TextExtractor(HTMLParser):
    def __init__(self, closed: set[str]) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._closed, self._in_superscript = closed, False
        # The outermost element that is not shown, and how many of its kind are open.
        self._hidden, self._depth = "", 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        style = (dict(attrs).get("style") or "").replace(" ", "")
        is_hidden = tag in _NOT_SHOWN or "display:none" in style
        if is_hidden and not self._depth and tag in self._closed:
            self._hidden = tag
        self._depth += tag == self._hidden
        self._in_superscript |= tag == "sup"
        self.pieces.append(_BREAKS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self._depth -= tag == self._hidden
        self._hidden = self._hidden if self._depth else ""
        self._in_superscript &= tag != "sup"
        self.pieces.append("" if tag == "br" else _BREAKS.get(tag, ""))

    def handle_data(self, data: str) -> None:
        if not self._depth:
            self.pieces.append(
                data.translate(SUPERSCRIPTS) if self._in_superscript else data
            )
