"""Undo hard line wrapping and hyphenation."""

from statistics import mode

import regex

from sklearn_lsa.text.cleaning.scripts import UNSPACED

# In columns. Narrower lines are verse or a list, and wider ones are paragraphs.
_MIN_WIDTH, _MAX_WIDTH = 35, 200
# In a proportional font, full lines differ in their number of letters.
_MIN_FILL = 0.85

_LINE_BREAKS = regex.compile(r"(\n\s*+)")
_HYPHEN = regex.compile(r"[-‐]\ ?\n")
_HYPHENATED = regex.compile(
    r"\b(\p{L}++)[-‐]\ ?\n[\n\ ]*+(\p{Ll}\p{L}*+|(?<=\p{Lu}[-‐]\s+)\p{Lu}{2,}+)"
)
# The commonest English words that take a hyphen, unless a suffix follows.
_COMPOUND = regex.compile(
    r"(well|self|half|two|three|four)-(?!ish|less|ness|fold|teen|th$|way)"
)
_LETTERS = regex.compile(r"\p{L}+")
UNSPACED_LETTER = regex.compile(UNSPACED, regex.V1)
_ENDS_SENTENCE = regex.compile(r"(?r)[\p{Sentence_Terminal}:]\p{SB=Close}*")
_LIST_ITEM = regex.compile(r"(?:[-*•]|\d{1,2}[.)])\s")


def unwrap(text: str) -> str:
    """Join hyphenated words, and the full lines of a text that is wrapped.

    Other line breaks stay, since they may part a heading, a list or paragraphs.
    """
    if _HYPHEN.search(text):
        text = join_hyphenated(text)
    parts = _LINE_BREAKS.split(text)
    lines = [line.rstrip() for line in parts[::2]]
    widths = list(map(_width, lines))
    if not (wide := sorted(width for width in widths if width >= _MIN_WIDTH)):
        return text
    # The upper quartile: some lines end a paragraph, and a few overflow.
    if (width := wide[len(wide) * 3 // 4]) > _MAX_WIDTH:
        return text
    full = [
        row
        for row, following in enumerate(lines[1:])
        if following
        and widths[row] <= _MAX_WIDTH
        and widths[row] + len(following.partition(" ")[0]) >= _MIN_FILL * width
    ]
    running_on = sum(
        not _ENDS_SENTENCE.match(lines[row])
        and not lines[row + 1][0].isupper()
        and not _LIST_ITEM.match(lines[row + 1])
        for row in full
    )
    if not running_on or 3 * running_on < len(full):
        return text
    # Any other gap than the usual one parts paragraphs.
    spacing = mode(parts[2 * row + 1].count("\n") for row in full)
    for row in full:
        gap, following = parts[2 * row + 1], lines[row + 1]
        if gap.count("\n") == spacing and not _LIST_ITEM.match(following):
            parts[2 * row] = lines[row]
            parts[2 * row + 1] = "" if UNSPACED_LETTER.match(following) else " "
    return "".join(parts)


def _width(line: str) -> int:
    # Chinese and Japanese characters take two columns.
    return len(line) + (0 if line.isascii() else len(UNSPACED_LETTER.findall(line)))


def join_hyphenated(text: str) -> str:
    """Keep the hyphen of a compound, as far as the rest of the text shows one."""
    words = set(_LETTERS.findall(_HYPHENATED.sub(" ", text).lower()))

    def join(found: regex.Match[str]) -> str:
        first, second = found[1].lower(), found[2].lower()
        is_compound = {first, second} <= words or bool(
            _COMPOUND.match(f"{first}-{second}")
        )
        is_compound &= first + second not in words
        return ("-" if is_compound else "").join(found.groups())

    return _HYPHENATED.sub(join, text)
