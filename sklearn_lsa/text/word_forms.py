"""Reduce words to their stems, and tell function words from content words."""

from functools import cache, partial
from typing import Any

import Stemmer

from sklearn_lsa.arrays import Mask

#: The length of a stem when the language is not known.
STEM_LETTERS = 4
_MIN_FUNCTION_SHARE = 0.005

# Without the library's own cache, which slows it on lists of distinct words.
_snowball = cache(partial(Stemmer.Stemmer, maxCacheSize=0))


def stem(word: str, language: str | None = None) -> str:
    """Stem a word by its language's Snowball rules, or else cut it to four letters.

    Examples
    --------
    >>> stem("circulating", "english"), stem("circulating")
    ('circul', 'circ')
    """
    return _snowball(language).stemWord(word) if language else word[:STEM_LETTERS]


def stem_all(words: list[str], language: str) -> list[str]:
    """Stem many words by their language's Snowball rules."""
    return _snowball(language).stemWords(words)


def is_function_word(
    n_letters: Any, share_of_all_words: Any, max_letters: int = 4
) -> Mask:
    """Tell which words are short and frequent, as function words always are."""
    return (n_letters <= max_letters) & (share_of_all_words >= _MIN_FUNCTION_SHARE)
