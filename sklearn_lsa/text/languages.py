"""Apply a language's stop words and stems, and keep whole words to show."""

from collections.abc import Collection, Mapping

import numpy as np
import Stemmer
import stop_words
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from sklearn_lsa.arrays import Indices
from sklearn_lsa.text.sequences import WordSequences
from sklearn_lsa.text.word_forms import stem_all
from sklearn_lsa.text.words import normalize

LANGUAGES = sorted(set(Stemmer.algorithms()) & set(stop_words.AVAILABLE_LANGUAGES))
# Content words that scikit-learn lists as stop words.
_CONTENT_WORDS = """amount back bill bottom call cry describe detail empty fill find
fire found front full give interest keep mill move name part serious show side sincere
system thick thin top"""


def stop_words_of(language: str) -> list[str]:
    """Return a language's stop words, spelled as ``split_words`` gives them."""
    listed = set(map(normalize, stop_words.get_stop_words(language)))
    # That package lists 1,300 English words, including "computer", so only its
    # contractions are used.
    if language == "english":
        listed = {word for word in listed if "'" in word} | ENGLISH_STOP_WORDS
        listed -= set(_CONTENT_WORDS.split())
    return sorted(listed)


def commonest_first(words: list[str], uses: Indices) -> list[int]:
    """Order words from the most used, and alphabetically among equals."""
    alphabetical = np.array(sorted(range(len(words)), key=words.__getitem__), np.intp)
    return alphabetical[np.argsort(-uses[alphabetical], kind="stable")].tolist()


def merge_forms(
    found: WordSequences,
    language: str,
    word_of_stem: Mapping[str, str],
    left_out: Collection[str],
) -> WordSequences:
    """Drop the words ``left_out``, and put one word in place of all that share a stem.

    That is the one in ``word_of_stem``, or else the commonest one in these texts.
    """
    uses = np.bincount(found.ids, minlength=len(found.words))
    order = [
        i for i in commonest_first(found.words, uses) if found.words[i] not in left_out
    ]
    words, numbers = [found.words[i] for i in order], dict[str, int]()
    merged, new_ids = list[str](), np.full(len(uses), -1, np.int32)
    for i, word, stem in zip(order, words, stem_all(words, language), strict=True):
        new_ids[i] = number = numbers.setdefault(stem, len(numbers))
        if number == len(merged):
            merged.append(word_of_stem.get(stem, word))
    ids = new_ids[found.ids]
    offsets = found.offsets - np.flatnonzero(ids < 0).searchsorted(found.offsets)
    return WordSequences(merged, ids[ids >= 0], offsets)
