"""How frequent each word is in a language, from the package wordfreq."""

import hashlib
import re
from functools import cache
from heapq import nlargest
from itertools import repeat
from pathlib import Path

import numpy as np

from sklearn_lsa.arrays import Scores
from sklearn_lsa.extras import import_extra
from sklearn_lsa.parameters import check_choice
from sklearn_lsa.text.sequences import WordSequences
from sklearn_lsa.text.words import normalize

# The list has Chinese, Japanese and Korean too, but splits their words in another way.
LANGUAGES = dict(
    pair.split(":")
    for pair in """arabic:ar bengali:bn bulgarian:bg catalan:ca czech:cs danish:da
    dutch:nl english:en filipino:fil finnish:fi french:fr german:de greek:el hebrew:he
    hindi:hi hungarian:hu icelandic:is indonesian:id italian:it latvian:lv lithuanian:lt
    macedonian:mk malay:ms norwegian:nb persian:fa polish:pl portuguese:pt romanian:ro
    russian:ru serbo-croatian:sh slovak:sk slovenian:sl spanish:es swedish:sv tamil:ta
    turkish:tr ukrainian:uk urdu:ur vietnamese:vi""".split()  # noqa: SIM905
)

# The list has fewer uses of British spellings, so they take the American one's.
_AMERICAN = {"is": "iz", "ys": "yz", "our": "or", "ae": "e", "oe": "e", "tre": "ter"}
_BRITISH = re.compile(
    r"(?<=...)([iy]s(?=e[drs]?$|ing$|ation)|our|tre(?=s?$))|(?<=[hmnp])ae|^oe"
)
# A word is all but lacking below this share of its usual frequency.
_MIN_USE = 0.03
_MIN_MEAN_WORDS = 8


def zipf_frequencies(words: list[str], language: str) -> Scores:
    """Return log10 of each word's uses in a billion words; 0 if it is not listed."""
    return np.fromiter(map(_load(language).get, words, repeat(0)), float)


@cache
def list_digest(language: str) -> str:
    """Return a hash of the list, by which a grader can tell that it has changed."""
    check_choice(language, "language", list(LANGUAGES))
    paths = import_extra("wordfreq", "language").available_languages("best")
    return hashlib.sha256(Path(paths[LANGUAGES[language]]).read_bytes()).hexdigest()


@cache
def _load(language: str) -> dict[str, float]:
    # Each list of words is a hundredth of a Zipf unit rarer than the one before.
    by_rarity = import_extra("wordfreq", "language").get_frequency_list(
        LANGUAGES[language]
    )
    zipf = {
        word if word.isascii() else normalize(word): 9 - rarity / 100
        for rarity in reversed(range(len(by_rarity)))
        for word in by_rarity[rarity]
    }
    for word in list(filter(_BRITISH.search, zipf)) if language == "english" else ():
        american = _BRITISH.sub(lambda found: _AMERICAN[found[0]], word)
        zipf[word] = max(zipf[word], zipf.get(american, 0))
    return zipf


@cache
def _commonest(language: str) -> list[str]:
    return nlargest(10, zipf := _load(language), key=zipf.__getitem__)


def lacks_common_words(found: WordSequences, language: str) -> bool:
    """Tell if texts all but lack half of a language's ten commonest words."""
    counts = np.bincount(found.ids, minlength=len(found.words))
    uses, commonest = dict(zip(found.words, counts, strict=True)), _commonest(language)
    expected = 10 ** (zipf_frequencies(commonest, language) - 9) * len(found.ids)
    is_lacking = [uses.get(word, 0) for word in commonest] < _MIN_USE * expected
    # Of short answers, most words may rightly be nouns.
    return (
        len(found.ids) > _MIN_MEAN_WORDS * len(found.offsets)
        and is_lacking.mean() >= 0.5
    )
