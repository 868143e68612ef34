"""Spelling and the range of vocabulary, judged by a list of word frequencies."""

import numpy as np
import regex

from sklearn_lsa.arrays import Mask, Scores
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.features.measures import Measures
from sklearn_lsa.grading.features.word_list import list_digest, zipf_frequencies
from sklearn_lsa.grading.frequencies import WordFrequencies
from sklearn_lsa.text.tally import read_clean_words
from sklearn_lsa.text.words import split_words

# Zipf frequencies. Below the first, most of what students write is misspelled. The
# words from there up to the second show the range of a writer's vocabulary.
_MIN_SPELLED = 2.9
_MAX_UNCOMMON = 4.7
# From this frequency on, a word is too plain to be worth pasting in.
_MIN_EVERYDAY = 4.2
# In text of the right language, over a third of the words are at least this frequent.
_VERY_COMMON = 5.0
_MIN_VERY_COMMON_SHARE = 0.33
# A word that this share of the scored essays use, and this many, belongs to the topic.
_TOPIC_SHARE = 0.1
_MIN_TOPIC_DF = 3
# A short text counts as if it had this many more words, none of them misspelled.
_SMOOTHING = 20
_NAME = regex.compile(r"(?<=[\w,] @?)\p{Lu}\w+")
# Each measure's slope before any mark is seen, in standard deviations of the marks.
_PRIOR_SLOPES = np.array([-0.2, 0.1, 0.1])
# The measures are scaled down by this, so that few marks move their slopes little.
_WEIGHT = 0.3


class Vocabulary(Measures):
    """The share of misspellings, the number of uncommon words, and their mean rarity.

    Names, numbers and the words of the topic and the ``source`` are no misspellings.
    """

    def __init__(self, language: str, source: list[str]) -> None:
        self.digest, self.language = list_digest(language), language
        self.source_words = sorted({w for text in source for w in split_words(text)})
        self.prior_slopes = _PRIOR_SLOPES / _WEIGHT

    def fit_transform(self, essays: Essays, frequencies: WordFrequencies) -> Scores:
        """Learn each measure's mean and spread, if the essays are in the language."""
        zipf = zipf_frequencies(essays.vocabulary, self.language)[essays.word_ids]
        if (share := np.mean(zipf >= _VERY_COMMON)) < _MIN_VERY_COMMON_SHARE:
            raise ValueError(
                f"The essays do not seem to be in {self.language.title()}: only "
                f"{share:.0%} of their words are common in it. Correct the language."
            )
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
        is_plain = np.fromiter(map(str.isalpha, essays.vocabulary), bool)
        words = frequencies.new_word & is_plain[essays.word_ids]
        spelled, n_words = words & (zipf >= _MIN_SPELLED), essays.per_essay(words)
        misspelled = words & ~spelled & ~self._is_exempt(essays, frequencies)
        # A rare word earns nothing unless a scored essay has it too. Otherwise any
        # list of impressive words would raise a score.
        credited = spelled & ((frequencies.word_df > 0) | (zipf >= _MIN_EVERYDAY))
        uncommon = credited & (zipf < _MAX_UNCOMMON)
        rarity = essays.per_essay(credited * (_VERY_COMMON - zipf).clip(0))
        return np.transpose(
            [
                np.sqrt(essays.per_essay(misspelled) / (n_words + _SMOOTHING)),
                np.sqrt(essays.per_essay(uncommon)),
                rarity / (n_words + _SMOOTHING),
            ]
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
