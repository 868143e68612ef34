"""Split text into sentences, in any script."""

import regex

# Titles and the like, which are followed by a capital or a number in mid-sentence.
_ABBREVIATION = (
    r"(?<!\w)(?:(?i:mrs?|ms|dr|prof|st|mt|jr|sr|sra|mme|mlle|vs|cf|ca|approx|figs?"
    r"|eq|vol|pp|nr|bzw|e\.g|i\.e|z\.b|et al)|(?:\p{Lu}\.){1,4}\p{Lu})"
)
# "J. Smith" and "John F. Kennedy" go on, but "vitamin C. It" ends a sentence.
_INITIAL = r"(?:^\s?|\p{Lu}\p{Ll}{1,20}\ |\p{Lu}\.\ |[.!?]\ )[\p{Lu}--I]"
_CLOSERS = r"""["'”’»)\]」』）]*+"""

_BOUNDARY = regex.compile(
    rf"""
      [[\p{{Sentence_Terminal}}…]--.][\p{{Sentence_Terminal}}…]*+{_CLOSERS}
    | \.(?<!(?:{_ABBREVIATION}|{_INITIAL}|^\s{{0,8}}\d{{1,2}})\.)
      \p{{Sentence_Terminal}}*+(*SKIP){_CLOSERS}
      (?=\s|$|\p{{Lu}}\p{{Ll}}|I\s|\p{{Lo}})
    | \n[ \t\r]*+(?:\n\s*+|(?=[-*•]\s|\d{{1,2}}[.)]\s))
    | \u2029
    """,
    regex.V1 | regex.VERBOSE | regex.MULTILINE,
)
_HAS_WORD = regex.compile(r"[\p{L}\p{N}]")


def split_sentences(text: str) -> list[str]:
    """Split one text into its sentences, leaving out pieces without a word.

    A blank line or a list item also ends a sentence. A single line break does not,
    because text is often wrapped.

    Examples
    --------
    >>> split_sentences("Dr. Lee measured 3.5 cm. It grew.It died!")
    ['Dr. Lee measured 3.5 cm.', 'It grew.', 'It died!']
    """
    ends = [boundary.end() for boundary in _BOUNDARY.finditer(text)]
    pieces = map(text.__getitem__, map(slice, [0, *ends], [*ends, None]))
    return [piece.strip() for piece in pieces if _HAS_WORD.search(piece)]
