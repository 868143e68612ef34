"""Group the short answers that say the same thing, so that each is marked once."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from operator import ne
from typing import Any, Self

import numpy as np
import regex
from sklearn.base import BaseEstimator, ClusterMixin

from sklearn_lsa.matching.language import Language, analyze, word_lists
from sklearn_lsa.text.documents import TextInputMixin, check_documents
from sklearn_lsa.text.words import split_words

# A word may be a misspelling of one that is this many times as frequent.
_MIN_FREQUENCY_RATIO = 4
# Shorter words that differ by a letter are often different words.
_MIN_LETTERS = 5
_MAX_LETTERS = 30
# A word this short may be a label, as in "type II".
_MAX_LABEL_LETTERS = 3
_A_AS_NAME = regex.compile(r"[\w,] A\b|\bA(?:,| (?:is|has|and|or)\b| [<>=])")
# A word is dropped only from an answer with more words than the first number, since it
# would change too much of a shorter one, and with no more than the second.
_MIN_CORE_WORDS = 2
_MAX_WORDS = 30


class AnswerGroups(TextInputMixin, ClusterMixin, BaseEstimator):
    """Give one label to the answers to a question that say the same thing.

    Answers are joined if they have the same words in the same order, apart from case,
    punctuation, inflection, articles and the like, and slips of one letter. An answer
    that adds a word to a commoner one joins it too. Answers that differ by a denial, a
    number or a sign are never joined.

    Attributes
    ----------
    labels_ : ndarray of shape (n_answers,)
        Each answer's group. Groups are numbered from 0, largest first.

    Examples
    --------
    >>> from sklearn_lsa import AnswerGroups
    >>> AnswerGroups().fit_predict(["not the valves", "The valves.", "a valve"])
    array([1, 0, 0])
    """

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Group the answers to one question.

        Parameters
        ----------
        X : iterable of str
            The answers.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted clusterer.
        """
        texts = check_documents(X)
        words = {text: split_words(text) for text in set(texts)}
        counts = Counter(chain.from_iterable(map(words.__getitem__, texts)))
        negators = Language("", []).negators
        spellings = _usual_spellings(counts, negators)
        meanings = {word: analyze(spellings.get(word, word))[:2] for word in counts}
        fillers = {
            w for each in word_lists().values() for w in each.get("fillers", "").split()
        }

        def key(text: str) -> Any:
            # "A" at the end or as a capital within a sentence may name a thing.
            is_name = bool(_A_AS_NAME.search(text)) or words[text][-1:] == ["a"]
            kept = [
                w for w in words[text] if w not in fillers or (is_name and w == "a")
            ]
            return tuple(map(meanings.get, kept)) or text.strip().casefold()

        keys = {text: key(text) for text in words}
        deciding = {
            meanings[w]
            for w in counts
            if w in negators
            or not meanings[w][0].isalpha()
            or meanings[w][1] < 0
            or len(w) <= _MAX_LABEL_LETTERS
        }
        cores = _find_cores(Counter(map(keys.__getitem__, texts)), deciding)
        keys = {text: cores[key] for text, key in keys.items()}
        sizes = Counter(map(keys.__getitem__, texts))
        labels = {key: label for label, (key, _) in enumerate(sizes.most_common())}
        self.labels_ = np.array([labels[keys[text]] for text in texts], np.intp)
        return self


def _find_cores(sizes: Counter[Any], deciding: set[Any]) -> dict[Any, Any]:
    """Drop words from each answer while the shorter answer is at least as common."""
    cores: dict[Any, Any] = {}
    for key in sorted(sizes, key=len):
        # The first word stays, since it may turn the rest around: "rarely pumps blood".
        may_drop_word = (
            isinstance(key, tuple) and _MIN_CORE_WORDS < len(key) <= _MAX_WORDS
        )
        shorter = [
            key[:i] + key[i + 1 :]
            for i in range(1, len(key) * may_drop_word)
            if key[i] not in deciding
        ]
        found = [cores[each] for each in shorter if sizes[each] >= sizes[key]]
        cores[key] = max(found, key=sizes.__getitem__, default=key)
    return cores


def _usual_spellings(counts: Counter[str], negators: set[str]) -> dict[str, str]:
    """Map each word to a far more frequent one that is a slip of one letter away."""
    spellings: dict[str, str] = {}
    by_deletion: dict[str, str] = {}
    for word, count in counts.most_common():
        # A listed opposite, a number or a negator is itself, however rare.
        root, sign, _ = analyze(word)
        is_plain = (
            word.isalpha() and root.isalpha() and sign > 0 and word not in negators
        )
        if not (is_plain and _MIN_LETTERS <= len(word) <= _MAX_LETTERS):
            continue
        # The first letter stays, since "atypical" is no slip for "typical".
        forms = [word, *(word[:i] + word[i + 1 :] for i in range(1, len(word)))]
        usual = max(
            map(by_deletion.get, forms, [word] * len(forms)), key=counts.__getitem__
        )
        # "Mitosis" and "meiosis" have a form in common too, but differ in two letters.
        is_slip = (
            len(usual) != len(word)
            or sorted(usual) == sorted(word)
            or sum(map(ne, usual, word)) == 1
        )
        if is_slip and counts[usual] >= _MIN_FREQUENCY_RATIO * count:
            spellings[word] = usual
        else:
            by_deletion |= {form: word for form in forms if form not in by_deletion}
    return spellings
