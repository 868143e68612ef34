"""Function words, negators and opposites, for the language of a rubric."""

import tomllib
from collections import Counter
from functools import cache
from importlib.resources import files
from itertools import chain
from typing import Any

import regex

from sklearn_lsa.matching.quantities import has_other_unit, number_in
from sklearn_lsa.text.word_forms import is_function_word, stem
from sklearn_lsa.text.words import normalize, split_words

QUESTION_MARKS = ("?", "？", "؟")
# One word proves little: "die" is also a German article.
_MIN_FUNCTION_WORDS = 2
# A word in this share of the texts tells which language they are in.
_MIN_DOCUMENT_FREQUENCY = 0.2
# In a language without a list, this many texts show its function words.
_MIN_TEXTS = 20
_MAX_TEXTS = 200
_NEGATING_PREFIXES = ("un", "non", "dis")
# Shorter rests are mostly accidents, as in "unless" and "display".
_MIN_NEGATED_LETTERS = 5
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
# "Bulb A" and "A is larger" name a thing.
_A_AS_NAME = regex.compile(r"\p{Ll},? A\b|\bA (?:is|has|and|[<>=])")


@cache
def word_lists() -> dict[str, dict[str, Any]]:
    """Return the lists of each language, English first."""
    path = files(__package__) / "languages.toml"
    return tomllib.loads(normalize(path.read_text(encoding="utf-8")))


class Language:
    """The word lists that apply to a rubric and to the texts that it is fitted on.

    Function words are those of one language. The other lists hold all languages,
    because a short rubric may not show which it is in.
    """

    def __init__(self, rubric: str, texts: list[str]) -> None:
        sample = sorted(set(texts))
        sample = sample[:: len(sample) // _MAX_TEXTS + 1]
        documents = [set(split_words(text)) for text in [rubric, *sample]]
        counts = Counter(chain(*documents))
        min_count = _MIN_DOCUMENT_FREQUENCY * len(documents)
        common = documents[0] | {word for word, n in counts.items() if n >= min_count}
        english, *others = (
            set(each["function_words"].split()) for each in word_lists().values()
        )
        others = [
            w for w in others if len((w & common) - english) >= _MIN_FUNCTION_WORDS
        ]
        words = max([english, *others], key=lambda each: sum(counts[w] for w in each))
        self.is_listed = len(words & common) >= _MIN_FUNCTION_WORDS
        self.negators = _words("negators") - words
        if not self.is_listed and len(sample) >= _MIN_TEXTS:
            uses = Counter(chain(*map(split_words, sample)))
            total = uses.total()
            frequent = (w for w in common if is_function_word(len(w), uses[w] / total))
            words |= {word for word in frequent if len(word) > 1 and word.isalpha()}
        self.function_words = words - {"a"} if _A_AS_NAME.search(rubric) else words

        self.hedges, self.pivots = _words("hedges"), _words("pivots")
        self.conjunctions = _words("conjunctions")
        self.quantifiers = _words("quantifiers")
        self.idioms, self.requests = _phrases("idioms"), _phrases("requests")

    def asks(self, turn: str) -> bool:
        """Tell if a turn is a question, or holds a phrase such as "I don't know"."""
        words = f" {' '.join(split_words(turn))} "
        return turn.rstrip().endswith(QUESTION_MARKS) or any(
            f" {' '.join(phrase)} " in words for phrase in [*self.requests, *doubts()]
        )


def _words(kind: str) -> set[str]:
    return {w for lists in word_lists().values() for w in lists.get(kind, "").split()}


@cache
def _phrases(kind: str) -> list[list[str]]:
    return [split_words(phrase.replace("_", " ")) for phrase in sorted(_words(kind))]


@cache
def doubts() -> list[list[str]]:
    """List the phrases, such as "not sure if", after which nothing is claimed."""
    return [[*p, word] for p in _phrases("doubts") for word in _words("whether")]


@cache
def _opposites() -> dict[str, tuple[str, int, bool]]:
    return {
        stem(word, "english"): (line, sign, kind == "comparisons")
        for lists in word_lists().values()
        for kind in ("comparisons", "opposites")
        for line in lists.get(kind, [])
        for sign, side in zip((1, -1), line.split("|"), strict=True)
        for word in side.split()
    }


def analyze(word: str) -> tuple[str, int, bool]:
    """Return a word's stem, its sign, and whether it is a comparison.

    Forms of a word and listed synonyms share a stem and a sign. Opposites share a
    stem and differ in sign. The stem of a number starts with "#".

    Examples
    --------
    >>> analyze("stopped"), analyze("unbalanced"), analyze("-5.0")
    (('stop', 1, False), ('balanc', -1, False), ('#5', -1, False))
    """
    if word in _NUMBER_WORDS:
        word = str(_NUMBER_WORDS.index(word))
    if not word.isalpha():
        if has_other_unit(word):
            return f"#{word}", 1, False
        if (number := number_in(word)) is not None:
            return f"#{abs(number)}", -1 if number < 0 else 1, False
    root = stem(word, "english")
    if root in _opposites():
        return _opposites()[root]
    for prefix in _NEGATING_PREFIXES:
        if word.startswith(prefix) and len(word) >= len(prefix) + _MIN_NEGATED_LETTERS:
            return stem(word.removeprefix(prefix), "english"), -1, False
    return root, 1, False
