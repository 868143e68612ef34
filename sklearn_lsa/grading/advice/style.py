"""Measures that a student can act on, each with an example from the student's text."""

from collections.abc import Callable
from itertools import islice
from textwrap import shorten

import numpy as np

from sklearn_lsa.arrays import Mask, Scores
from sklearn_lsa.grading.features.vocabulary import Vocabulary
from sklearn_lsa.grading.screening.screen import Screened

#: Given an essay's row, returns text to quote in its advice, or "" if there is none.
Example = Callable[[int], str]

# In words.
_MAX_SENTENCE = 45
_MAX_LISTED = 6
_OPENING_CHARACTERS = 70


def measure_style(
    screened: Screened, vocabulary: Vocabulary | None
) -> tuple[dict[str, Scores], dict[str, Example]]:
    """Return each measure, for which more is better, and what gives its example."""
    essays, frequencies = screened.counted, screened.frequencies
    n_words, owners = essays.per_essay(), essays.sentence_essays
    # The later pieces of an overlong sentence count with its first.
    opens, whole_lengths = essays.whole_sentences()
    lengths = np.zeros(len(opens))
    lengths[opens] = whole_lengths
    n_sentences = essays.sum_sentences(opens).clip(1)
    is_long = lengths > _MAX_SENTENCE
    is_lower = opens & np.array([text[0].islower() for text in essays.sentences], bool)
    # After a question or a cry in dialogue, the sentence rightly goes on.
    follows_stop = np.roll([text[-1] == "." for text in essays.sentences], 1) > 0
    is_lower &= follows_stop | (np.diff(owners, prepend=-1) > 0)

    def words(row: int, among: Mask) -> list[str]:
        own = slice(*essays.texts.words.offsets[row : row + 2])
        return [essays.vocabulary[i] for i in essays.word_ids[own][among[own]]]

    def sentence(row: int, among: Mask, least: int) -> str:
        rows = np.arange(*owners.searchsorted([row, row + 1]))
        if len(rows := rows[among[rows]]) < least:
            return ""
        longest = essays.sentences[rows[lengths[rows].argmax()]]
        return shorten(longest, _OPENING_CHARACTERS, placeholder=" …")

    measures = {
        "length": n_words,
        "capitals": -essays.sum_sentences(is_lower) / n_sentences,
        "long_sentences": -essays.sum_sentences(lengths * is_long) / n_words.clip(1),
    }
    examples: dict[str, Example] = {
        "length": str,
        "capitals": lambda row: sentence(row, is_lower, 2),
        "long_sentences": lambda row: sentence(row, is_long, 1),
    }
    if vocabulary:
        is_wrong = vocabulary.misspelled(essays, frequencies)
        measures["spelling"] = -essays.per_essay(is_wrong) / n_words.clip(1)
        examples["spelling"] = lambda row: ", ".join(
            islice(
                filter(vocabulary.is_surely_misspelled, words(row, is_wrong)),
                _MAX_LISTED,
            )
        )
    return measures, examples
