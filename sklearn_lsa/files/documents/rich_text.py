"""Read a document in Rich Text Format, by following its groups and control words."""

import codecs
import re
from contextlib import ExitStack, suppress
from typing import Any

from sklearn_lsa.files.documents.visible import (
    DAMAGED,
    WHITE,
    Look,
    UnreadableError,
    VisibleText,
)

_TOKEN = re.compile(
    r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|[^\\{}])++)|\\(.)|([{}])",
    re.DOTALL,
)
_BYTE = re.compile(r"\\'(..)|[\r\n]")
_COLOUR = re.compile(r"(?:[^;]*?\\red(\d+) ?\\green(\d+) ?\\blue(\d+))?[^;]*;")
_FONT = re.compile(r"\\f(\d+)[^;{}]{,99}?\\fcharset(\d+)")
_CHARACTERS = {
    "line": "\n",
    "tab": " ",
    "~": " ",
    "_": "-",
    "emdash": "—",
    "endash": "–",
}
_CHARACTERS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}
_CHARACTERS |= {"bullet": "•", "\\": "\\", "{": "{", "}": "}", "mden": "/", "msup": "^"}
_ENDS_OF_PARAGRAPH = {"par", "\n", "\r", "cell", "nestcell", "row", "sect", "page"}
# Groups that are no text. So is any that begins with "\*", unless it is in _SHOWN.
_NOT_SHOWN = re.compile(
    r"fonttbl|colortbl|stylesheet|info|(header|footer)[lrf]?|pict|fldinst|sp|shprslt"
    r"|object|mmathPict|nonshppict|annotation|m\w+Pr"
)
_SHOWN = {"footnote", "shpinst", "shppict", "moMath", "moMathPara", "ud"}
_SWITCHES = {"v": "is_hidden", "super": "is_raised"}
_SWITCHES |= dict.fromkeys(["strike", "striked", "deleted"], "is_struck")
# The code page of each character set that a font may have.
_CODE_PAGES = {77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "big5"}
_CODE_PAGES |= {161: "cp1253", 162: "cp1254", 177: "cp1255", 178: "cp1256"}
_CODE_PAGES |= {186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250"}


def read_rich_text(content: bytes) -> VisibleText:
    """Read the body, its text boxes and its notes, but no header or comment."""
    source = content.decode("latin-1")
    if not source.lstrip().startswith("{\\rtf"):
        raise UnreadableError(DAMAGED)
    reader = _Reader(source)
    for token in _TOKEN.finditer(source):
        reader.read(*token.groups())
    visible = reader.visible
    # A character such as an emoji is written as two halves.
    text = f"<p>{visible.html}</p>".encode("utf-16", "surrogatepass")
    visible.pieces, visible.notes = [text.decode("utf-16", "replace")], []
    return visible


class _Reader:
    def __init__(self, source: str) -> None:
        table = source.partition("\\colortbl")[2].partition("}")[0]
        self.colours = {
            number: tuple(int(part) / 255 for part in parts)
            for number, parts in enumerate(_COLOUR.findall(table))
            if parts[0]
        }
        self.fonts = {
            int(n): _CODE_PAGES.get(int(own)) for n, own in _FONT.findall(source)
        }
        self.visible, self.code_page, self.n_to_skip = VisibleText(), "cp1252", 0
        #: The background of each cell that is still to come in a table's row.
        self.cells: list[Any] = []
        self.cell_fill: Any = None
        #: What holds in each open group.
        self.groups: list[dict[str, Any]] = [{"look": Look(), "uc": 1}]

    def read(self, word: Any, number: Any, text: Any, symbol: Any, brace: Any) -> None:
        group = self.groups[-1]
        if brace == "{":
            self.groups.append(group | {"exit": None})
        elif brace and len(self.groups) > 1:
            (self.groups.pop()["exit"] or ExitStack()).close()
        elif group.get("is_skipped"):
            return
        elif text:
            text = _BYTE.sub(
                lambda found: chr(int(found[1], 16)) if found[1] else "", text
            )
            encoded, self.n_to_skip = text.encode("latin-1")[self.n_to_skip :], 0
            self._write(encoded.decode(group.get("font") or self.code_page, "replace"))
        elif symbol == "*":
            group["is_starred"] = True
        elif (name := word or symbol or "") and (
            _NOT_SHOWN.fullmatch(name)
            or (group.pop("is_starred", 0) and name not in _SHOWN)
        ):
            group["is_skipped"] = True
            self.visible.has_picture |= name == "pict"
            self.visible.has_unread_part |= name == "object"
        else:
            self._control(group, name, 1 if number is None else int(number))

    def _control(self, group: dict[str, Any], name: str, number: int) -> None:
        changes: dict[str, Any] = {}
        match name:
            case _ if name in _CHARACTERS:
                self._write(_CHARACTERS[name])
            case _ if name in _ENDS_OF_PARAGRAPH:
                self.visible.pieces.append("</p><p>")
                del self.cells[: name == "cell"]
            case _ if name in _SWITCHES:
                changes[_SWITCHES[name]] = bool(number)
            case "u":
                self._write(chr(number % 65536))
                self.n_to_skip = group["uc"]
            case "uc":
                group["uc"] = number
            case "ansicpg":
                with suppress(LookupError):
                    self.code_page = codecs.lookup(
                        "mac_roman" if number == 10000 else f"cp{number}"
                    ).name
            case "f":
                group["font"] = self.fonts.get(number)
            case "plain":
                changes = Look()._asdict()
            case "nosupersub" | "sub":
                changes["is_raised"] = False
            case "fs":
                changes["size"] = number / 2
            case "cf":
                changes["colour"] = self.colours.get(number)
            case "cb" | "highlight" | "chcbpat":
                changes["background"] = self.colours.get(number, WHITE)
            case "cbpat" | "pard":
                group["fill"] = self.colours.get(number) if name == "cbpat" else None
            case "trowd":
                self.cells = []
            case "clcbpat":
                self.cell_fill = self.colours.get(number)
            case "cellx":
                self.cells.append(self.cell_fill)
                self.cell_fill = None
            case "intbl":
                group["fill"] = group.get("fill") or next(iter(self.cells), None)
            case "footnote" | "shptxt":
                group["exit"], changes = ExitStack(), Look()._asdict()
                group["exit"].enter_context(
                    self.visible.block("note" if name == "footnote" else "div")
                )
                # A shape's fill is not read, so light text may well show on it.
                group["is_in_shape"] = name == "shptxt"
        group["look"] = group["look"]._replace(**changes)

    def _write(self, text: str) -> None:
        group = self.groups[-1]
        if (look := group["look"]).background == WHITE:
            paper = None if group.get("is_in_shape") else WHITE
            look = look._replace(background=group.get("fill") or paper)
        self.visible.write(text, look)
