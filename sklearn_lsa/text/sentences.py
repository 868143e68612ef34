"""Split text into sentences, in any script."""

from itertools import pairwise

import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from sklearn_lsa.text.cleaning import clean_text
from sklearn_lsa.text.words import split_clean_words

# Unicode's classes say what can end a sentence. They leave abbreviations to each
# language, so the patterns below list the full stops that end none.
_TITLE = (
    r"(?i:mrs?|ms|dr|prof|st|mt|jr|sr|sra|mme|mlle|vs|cf|ca|approx|figs?|eq|vol|pp|nr"
    r"|bzw|e\.g|i\.e|z\.\ ?b|d\.\ ?h)"
)
_GERMAN_ORDINAL = r"(?i:(?<!\bi\ )am|im|vom|zum|zur|beim|de[mnrs]|das|die)\ \d{1,2}"
_NUMBERED = "p|No|Jan|Feb|Mar|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec"
_LABEL = r"(?i:vitamin|type|plan|group|sample|point|grade|option|an?)\ "
_NO_BOUNDARY = rf"""
      (?<=\b(?:{_TITLE}|{_GERMAN_ORDINAL})\.|^\s{{0,8}}\d{{1,2}}\.)
    | (?<=\b(?:etc|usw|et\ al)\.)(?!\s*+\p{{Lu}})
    | (?<=\b(?:{_NUMBERED})\.)\ ?\d
    | (?<=\s\p{{Ll}}\.)\ \p{{L}}\.
    | (?<=\b\p{{L}}\.\p{{L}}\.)(?!\s*+(?=\p{{Lu}})\L<openers>\b(?!\.))
    | (?<=(?<![\w'’°]|\b{_LABEL})[\p{{Lu}}--I]\.)
      \s*+(?:\p{{Lu}}\.|(?!\L<openers>\b)\p{{Lu}}\p{{Ll}})
"""
# Quotation marks that open in one language close in another, so a space must follow.
_CLOSERS = r"""
    (?:(?:\[\d[\d,\ –-]{0,20}\]|\p{Sentence_Break=Close}|[⁰¹²³⁴-⁹]
    |\s»(?!\w)){1,9}+(?=\s|$)
    |["'\p{Pe}\p{Pf}]*+)
"""

_BOUNDARY = regex.compile(
    rf"""
      [[\p{{Sentence_Terminal}}…]--.](?!(?<=\d．)\d|(?<=!)=)
      [\p{{Sentence_Terminal}}…]*+{_CLOSERS}
    | \.(?!{_NO_BOUNDARY})\p{{Sentence_Terminal}}*+(*SKIP){_CLOSERS}
      (?=\s|$|\p{{Lu}}\p{{Ll}}|I\s|\p{{Lo}})
    | \n[ \t]*+(?:\n\s*+|(?=[-*•]\s|\d{{1,2}}[.)]\s))
    | \u2029
    """,
    regex.V1 | regex.VERBOSE | regex.MULTILINE,
    # After "vitamin C." or "the U.S.", these begin a sentence and not a name.
    openers=[word.capitalize() for word in ENGLISH_STOP_WORDS],
)


def split_sentences(text: str) -> list[str]:
    """Clean one text and split it into sentences, each with a word.

    A blank line or a list item also ends a sentence. A single line break does not,
    because text is often wrapped.

    Examples
    --------
    >>> split_sentences("Dr. Lee measured 3.5 cm. It grew.It died!")
    ['Dr. Lee measured 3.5 cm.', 'It grew.', 'It died!']
    """
    return split_clean_sentences(clean_text(text))


def split_clean_sentences(text: str) -> list[str]:
    """Split a text that ``clean_text`` has returned."""
    ends = [boundary.end() for boundary in _BOUNDARY.finditer(text)]
    pieces = [text[start:stop].strip() for start, stop in pairwise([0, *ends, None])]
    return [
        piece for piece in pieces if piece[:1].isalnum() or split_clean_words(piece)
    ]
