"""Ways to change the look of an essay and nothing that it says."""

import html
import random
import re
import textwrap
from collections.abc import Callable

_LOOK_ALIKES = str.maketrans("aeopcxy", "аеорсху")
_TYPESET = {"'": "’", " - ": "—", "--": "—", "...": "…"}
_PARAGRAPH = '<p dir="ltr"><span style="font-size:11pt">{}</span></p>'
_HEADINGS = [
    "Name: A. Student\nDate: 3/5/2026\nPeriod: 4\n\n",
    "Any Student\nMs. Teacher\nEnglish 8, Period 3\nMarch 5, 2026\n\nMy Essay\n\n",
    "Any Student\n5 March 2026\n",
    "Name: Any Student    Class: 8B    Date: 2026-03-05\n",
]
_REFERENCES = [
    '\n\nWorks Cited\nAuthor, Any. "An Article." A Journal, vol. 3, 2019, pp. 4-9.\n'
    '"A Page." A Site, www.example.org/page. Accessed 5 Mar. 2026.',
    "\n\nReferences\n\nAuthor, A., & Other, B. (2018). A book on it. A Press.\n\n"
    "Writer, C. (n.d.). A page. Retrieved from https://example.com/page",
    "\nSources:\n- example.com/page\n- https://example.org",
]


def some_words(change: Callable[[str], str]) -> Callable[[str], str]:
    """Change about a third of the longer words, the same ones in every run."""

    def change_text(text: str) -> str:
        draw = random.Random(text).random
        return re.sub(
            r"(?<![\w@'’])[a-zA-Z]{5,}(?![\w'’])",
            lambda word: change(word[0]) if draw() < 1 / 3 else word[0],
            text,
        )

    return change_text


def paragraphs(text: str) -> list[str]:
    sentences = re.split(r"(?<=[a-z]{4}[.!?]) +(?=[A-Z])", text)
    return [" ".join(sentences[i : i + 3]) for i in range(0, len(sentences), 3)]


def as_html(text: str) -> str:
    escaped = (html.escape(part).replace(". ", ".&nbsp;") for part in paragraphs(text))
    return "<p><br></p>".join(map(_PARAGRAPH.format, escaped))


def wrap(text: str, width: int, line_break: str) -> str:
    return line_break.join(textwrap.wrap(text, width))


def hyphenate(text: str, width: int = 60) -> str:
    lines = [""]
    for word in text.split():
        room = width - len(lines[-1]) - 1
        if len(word) <= room:
            lines[-1] += f"{word} "
        elif 2 <= room <= len(word) - 3 and word.isalpha():
            lines[-1:] = f"{lines[-1]}{word[:room]}-", f"{word[room:]} "
        else:
            lines.append(f"{word} ")
    return "\n".join(lines)


def typeset(text: str) -> str:
    for typed, mark in _TYPESET.items():
        text = text.replace(typed, mark)
    return re.sub(r'"(?=\w)', "“", text).replace('"', "”")


def pick(choices: list[str], text: str) -> str:
    return random.Random(text).choice(choices)


FORMATS: dict[str, Callable[[str], str]] = {
    "an editor's HTML": as_html,
    "Markdown emphasis": some_words("**{}**".format),
    "paragraphs": lambda text: "\n\n\t".join(paragraphs(text)),
    "wrapped, with CRLF": lambda text: wrap(text, 72, "\r\n"),
    "a blank line after every line": lambda text: wrap(text, 72, "\n\n"),
    "hyphenated across lines": hyphenate,
    "curly quotes and dashes": typeset,
    "mojibake": lambda text: typeset(text).encode().decode("cp1252", "replace"),
    "double and no-break spaces": lambda text: text.replace(" ", " \xa0"),
    "zero-width spaces": some_words("\u200b".join),
    "Cyrillic look-alikes": some_words(lambda word: word.translate(_LOOK_ALIKES)),
    "a heading": lambda text: pick(_HEADINGS, text) + text,
    "a pledge": lambda text: f"{text}\nI certify that this essay is my own work.",
    "works cited": lambda text: text + pick(_REFERENCES, text),
    "heading, works cited, double spacing": lambda text: (
        pick(_HEADINGS, text) + wrap(text, 85, "\n\n") + pick(_REFERENCES, text)
    ),
}
