"""Spelling and the range of vocabulary, judged by a list of word frequencies."""

from string import ascii_lowercase

import numpy as np
import regex

from sklearn_lsa.arrays import Mask, Scores
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.features.measures import Measures
from sklearn_lsa.grading.features.word_list import (
    lacks_common_words,
    list_digest,
    zipf_frequencies,
)
from sklearn_lsa.grading.frequencies import WordFrequencies
from sklearn_lsa.text.tally import read_clean_words
from sklearn_lsa.text.words import split_words

# Zipf frequencies. Below the first, most of what students write is misspelled. The
# words from there up to the second show the range of a writer's vocabulary.
_MIN_SPELLED = 2.9
_MAX_UNCOMMON = 4.7
# A student is told of a word only if one edit makes a word that is this much more
# frequent. Otherwise it may be a name, or merely rare.
_MIN_CORRECTION_GAIN = 2.0
# From this frequency on, a word is too plain to be worth pasting in.
_MIN_EVERYDAY = 4.2
# Rarity is counted from this frequency down.
_VERY_COMMON = 5.0
# A word that this share of the scored essays use, and this many, belongs to the topic.
_TOPIC_SHARE = 0.1
_MIN_TOPIC_DF = 3
# A short text counts as if it had this many more words, none of them misspelled.
_SMOOTHING = 20
_NAME = regex.compile(r"(?<=[\w,] @?)\p{Lu}\w+")
# A blank before a comma or full stop, none after it, or a sentence with no capital.
_SLIP = regex.compile(
    r"[,.!?](?:(?<= [,.])(?![\d.])|(?<=\p{Ll}[,.])\p{L}\p{Ll}"
    r"|(?<=\p{Ll}{3}[.!?]) \p{Ll})"
)
# An inflected word is a word of at least this frequency, plus up to three letters.
_MIN_BASE_FORM = 3.5
# Each measure's slope before any mark is seen, in standard deviations of the marks and
# in the order of the class's docstring.
_PRIOR_SLOPES = np.array([-0.2, 0.1, 0.05, -0.2, 0.15])
# The measures are scaled down by this, so that few marks move their slopes little.
_WEIGHT = 0.2


class Vocabulary(Measures):
    """Misspellings, uncommon words, their rarity, slips of punctuation, and inflection.

    Names, numbers and the words of the topic and the ``source`` are no misspellings.
    ``y`` holds the scored essays' marks.
    """

    def __init__(self, language: str, source: list[str], y: Scores) -> None:
        self.digest, self.language = list_digest(language), language
        self.source_words = sorted({w for text in source for w in split_words(text)})
        self.y = y

    def fit_transform(self, essays: Essays, frequencies: WordFrequencies) -> Scores:
        """Learn each measure's mean and spread, if the essays are in the language."""
        if lacks_common_words(essays.texts.words, self.language):
            raise ValueError(
                f"The essays do not seem to be in {self.language.title()}: they lack "
                "its commonest words. Correct the language."
            )
        # Where length decides the marks, the raters care little for correctness.
        with np.errstate(invalid="ignore"):
            r = np.nan_to_num(np.corrcoef(np.sqrt(essays.per_essay()), self.y)[0, 1])
        self.prior_slopes = _PRIOR_SLOPES / _WEIGHT * (1 - r**2) ** 2
        return _WEIGHT * super().fit_transform(essays, frequencies)

    def transform(self, essays: Essays, frequencies: WordFrequencies) -> Scores:
        """Return scaled z-scores, if the word list is still the same."""
        if list_digest(self.language) != self.digest:
            raise ValueError(
                "This grader was fitted with another version of wordfreq's list, and "
                "would now give other scores. Install that version, or fit it anew."
            )
        return _WEIGHT * super().transform(essays, frequencies)

    def measure(self, essays: Essays, frequencies: WordFrequencies) -> Scores:
        """Return a column for each measure. A word counts once in an essay."""
        zipf = zipf_frequencies(essays.vocabulary, self.language)[essays.word_ids]
        words = _first_uses_of_alphabetic_words(essays, frequencies)
        spelled = words & (zipf >= _MIN_SPELLED)
        # A rare word earns nothing unless a scored essay has it too. Otherwise any
        # list of impressive words would raise a score.
        credited = spelled & ((frequencies.word_df > 0) | (zipf >= _MIN_EVERYDAY))
        uncommon = credited & (zipf < _MAX_UNCOMMON)
        bases = [
            word[:-n] if len(word) - n > 2 else ""
            for word in essays.vocabulary
            for n in (1, 2, 3)
        ]
        has_base = (
            zipf_frequencies(bases, self.language).reshape(-1, 3) >= _MIN_BASE_FORM
        )
        slips = [len(_SLIP.findall(text)) for text in essays.texts]
        total, n_words = essays.per_essay, essays.per_essay(words) + _SMOOTHING
        return np.transpose(
            [
                np.sqrt(total(self.misspelled(essays, frequencies)) / n_words),
                np.sqrt(total(uncommon)),
                total(credited * (_VERY_COMMON - zipf).clip(0)) / n_words,
                np.sqrt(slips / (total() + _SMOOTHING)),
                total(credited & has_base.max(axis=1)[essays.word_ids]) / n_words,
            ]
        )

    def misspelled(self, essays: Essays, frequencies: WordFrequencies) -> Mask:
        """Mark each essay's first use of each word that is probably misspelled."""
        zipf = zipf_frequencies(essays.vocabulary, self.language)[essays.word_ids]
        words = _first_uses_of_alphabetic_words(essays, frequencies)
        words &= zipf < _MIN_SPELLED
        return words & ~self._is_exempt(essays, frequencies)

    def is_surely_misspelled(self, word: str) -> bool:
        """Tell if one changed, added, dropped or swapped letter makes a common word."""
        cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
        edits = [a + b[1::-1] + b[2:] for a, b in cuts]
        for letter in {"", *word, *ascii_lowercase}:
            edits += [a + letter + b[n:] for a, b in cuts for n in (0, 1)]
        own, *others = zipf_frequencies([word, *edits], self.language)
        # Most short words, right or wrong, are one edit from a common one.
        is_telling = len(word) > 4 or own < _MIN_CORRECTION_GAIN
        return is_telling and max(others) >= max(
            own + _MIN_CORRECTION_GAIN, _MIN_SPELLED
        )

    def _is_exempt(self, essays: Essays, frequencies: WordFrequencies) -> Mask:
        """Mark the words of the topic and the source, and each essay's own names."""
        given = set(self.source_words)
        exempt = np.fromiter(map(given.__contains__, essays.vocabulary), bool)[
            essays.word_ids
        ]
        exempt |= frequencies.word_df >= max(
            _TOPIC_SHARE * frequencies.n_documents, _MIN_TOPIC_DF
        )
        names = read_clean_words(
            [" ".join(_NAME.findall(text)) for text in essays.texts]
        )
        ids = dict(zip(essays.vocabulary, range(len(essays.vocabulary)), strict=True))
        name_ids = np.array([ids.get(name, -1) for name in names.words], int)[names.ids]
        stride = len(ids) + 1
        named = names.owners() * stride + name_ids
        return exempt | np.isin(essays.word_essays * stride + essays.word_ids, named)


def _first_uses_of_alphabetic_words(
    essays: Essays, frequencies: WordFrequencies
) -> Mask:
    is_plain = np.fromiter(map(str.isalpha, essays.vocabulary), bool)
    return frequencies.new_word & is_plain[essays.word_ids]
