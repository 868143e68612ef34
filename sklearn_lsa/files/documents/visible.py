"""Collect what the reader of a document sees, whatever its format."""

import html
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

#: Red, green and blue, from 0 to 1.
Colour = tuple[float, ...]

WHITE = 1.0, 1.0, 1.0
HIDDEN_TEXT = "hidden text"
PART_NOT_READ = "a part could not be read"
SCANNED = "it is a scan or a photo, in whole or in part"
DAMAGED = "it is damaged or locked with a password"
#: A picture of this many square points, two fifths of a page, may hold writing.
LARGE_PICTURE = 200_000
#: Print below this many points cannot be read.
MIN_SIZE = 4.5
#: The least difference from the background, in any of red, green and blue.
MIN_CONTRAST = 0.15
# Templates hide a character here and there, which is no reason to suspect anybody.
_MIN_HIDDEN_LETTERS = 4


class UnreadableError(ValueError):
    """A document gives no text to judge. The message says why."""


class Look(NamedTuple):
    """How a run of text is formatted."""

    #: None is the automatic colour, which programs set against the background.
    colour: Colour | None = None
    #: None for a picture, a gradient or the like, against which any text may show.
    background: Colour | None = WHITE
    size: float = 12
    is_hidden: bool = False
    is_struck: bool = False
    is_raised: bool = False

    @property
    def is_visible(self) -> bool:
        """Whether a reader can make the text out."""
        if self.is_hidden or self.size < MIN_SIZE:
            return False
        if self.colour is None or self.background is None:
            return True
        pairs = zip(self.colour, self.background, strict=True)
        return max(abs(ink - paper) for ink, paper in pairs) >= MIN_CONTRAST


@dataclass
class VisibleText:
    """The visible text as plain HTML, and what else was found."""

    pieces: list[str] = field(default_factory=list)
    #: Footnotes follow the text.
    notes: list[str] = field(default_factory=list)
    n_hidden_letters: int = 0
    has_picture: bool = False
    has_unread_part: bool = False

    @property
    def html(self) -> str:
        """The text, with tags for paragraphs, headings, lists and tables."""
        return "".join([*self.pieces, *self.notes])

    @property
    def cautions(self) -> list[str]:
        """The reasons why a person should look at the document."""
        is_hiding = self.n_hidden_letters >= _MIN_HIDDEN_LETTERS
        return [HIDDEN_TEXT] * is_hiding + [PART_NOT_READ] * self.has_unread_part

    def write(self, text: str | None, look: Look) -> None:
        """Add a run of text, if it is visible and not crossed out."""
        if not text:
            return
        if look.is_visible and not look.is_struck:
            text = html.escape(text, quote=False).replace("\n", "<br>")
            self.pieces.append(f"<sup>{text}</sup>" if look.is_raised else text)
        elif not look.is_struck:
            self.n_hidden_letters += sum(map(str.isalnum, text))
            # White letters still leave a gap between two words.
            self.pieces.append("" if look.is_hidden else " ")

    def add_picture(self, area: float = 0) -> None:
        """Note a picture of so many square points."""
        self.has_picture = True
        self.has_unread_part |= area >= LARGE_PICTURE

    @contextmanager
    def block(self, tag: str | None) -> Iterator[None]:
        """Put what is written meanwhile in an HTML element, or in a "note"."""
        start = len(self.pieces)
        self.pieces.append(f"<{tag}>" if tag else "")
        yield
        self.pieces.append(f"</{tag}>" if tag else "")
        if tag == "note":
            self.notes += ["<div>", *self.pieces[start + 1 : -1], "</div>"]
            del self.pieces[start:]


def hex_colour(digits: str | None) -> Colour | None:
    """Read "FF0000" or "#ff0000". Anything else, such as "auto", gives None."""
    try:
        red, green, blue = bytes.fromhex((digits or "").lstrip("#")[:6])
    except ValueError:
        return None
    return red / 255, green / 255, blue / 255


def is_compound(term: str) -> bool:
    """Tell if a part of an equation needs brackets when it is written in a line."""
    return any(sign in term.strip()[1:] for sign in "+-−×·*/")
