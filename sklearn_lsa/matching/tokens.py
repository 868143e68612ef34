"""Read turns into words, and find what is negated and what is compared."""

import re
from collections.abc import Callable, Collection, Iterable
from itertools import chain, groupby

import numpy as np
from numpy.typing import NDArray

from sklearn_lsa.matching.language import QUESTION_MARKS, Language, doubts
from sklearn_lsa.text.sentences import split_sentences
from sklearn_lsa.text.tally import read_clean_words

Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

_CLAUSE_END = re.compile(r"[,;:，、；：،](?!(?<=[,;:])\d)")


def split_statements(text: str) -> list[str]:
    """Split a text into sentences, but not at a full stop after every word."""
    sentences = split_sentences(text)
    if len(sentences) <= 1:
        return sentences
    groups = groupby(
        sentences, lambda s: s[-1] == "." and s.count(" ") == s.count(". ")
    )
    return [
        statement
        for are_words, group in groups
        for statement in ([" ".join(group)] if are_words else group)
    ]


class Tokens:
    """The words of several turns in reading order, less the ``ignored`` phrases.

    Each sentence is first passed through ``restate``. With ``claims_only``, questions
    and doubts are left out too. Otherwise punctuation only bounds what a negation or a
    comparison applies to.

    Attributes
    ----------
    words, sentences : list of str
        The distinct words, and the sentences of all turns.
    ids, sentence, turn : ndarray
        Each token's position in ``words``, in ``sentences`` and among the turns.
    is_content, in_negative_clause, in_clause_of_zero : ndarray of bool
        For each token.
    is_negated, is_quantified, follows_negated_verb : ndarray of bool
        Whether a negator applies to the token; whether that is "no" or "without"; and
        whether any other negator applies to the content token before it.
    is_lone_negator : ndarray of bool
        Whether the token is a negator with nothing in its clause to negate, as "No."
    side : ndarray
        -1 up to and 1 after the "than" or "<" of a sentence that has one; else 0.
    """

    def __init__(
        self,
        turns: list[str],
        language: Language,
        ignored: Iterable[list[str]],
        restate: Callable[[str], str],
        claims_only: bool = False,
    ) -> None:
        by_turn = list(map(split_statements, turns))
        self.sentences = list(chain.from_iterable(by_turn))
        by_sentence = list(map(_CLAUSE_END.split, map(restate, self.sentences)))
        clauses = list(chain.from_iterable(by_sentence))
        found = read_clean_words(clauses)
        clause = found.owners()
        sentence = owners_of(by_sentence)[clause]
        turn = owners_of(by_turn)[sentence]

        self.words, self.ids = found.words, found.ids
        kept = ~self._find_phrases(ignored, turn)
        if claims_only:
            kept &= ~self._find_doubts(clauses, clause)
        self.ids, self.sentence, self.turn = self.ids[kept], sentence[kept], turn[kept]
        self.is_content = ~self._among(language.function_words | language.negators)
        self._find_negations(language, clause[kept])
        n_content = np.bincount(clause[kept], self.is_content)[clause[kept]]
        self.is_lone_negator = self._among(language.negators) & (n_content == 0)

        pivots = np.flatnonzero(self._among(language.pivots))
        n_pivots = np.bincount(self.sentence[pivots], minlength=len(self.sentences))
        pivot = np.zeros(len(self.sentences), np.intp)
        pivot[self.sentence[pivots]] = pivots
        self.side = np.where(np.arange(len(self.ids)) > pivot[self.sentence], 1, -1)
        self.side *= n_pivots[self.sentence] == 1

    def is_unrelated(self, forms: Flags) -> Flags:
        """Tell which content tokens have nothing in their word's row of ``forms``."""
        return self.is_content & (forms.sum(axis=1) == 0)[self.ids]

    def negate_past_verb(self, words: Flags) -> None:
        """Move a negation from its verb to any of ``words`` that follows the verb."""
        content = np.flatnonzero(self.is_content)
        rows = np.flatnonzero((self.follows_negated_verb & words[self.ids])[content])
        self.is_negated[content[rows - 1]] = False
        self.follows_negated_verb[content[rows]] = False
        self.is_negated[content[rows]] = True

    def _among(self, words: Collection[str]) -> Flags:
        return np.fromiter(map(words.__contains__, self.words), bool)[self.ids]

    def _find_phrases(self, phrases: Iterable[list[str]], group: Indices) -> Flags:
        numbers = dict(zip(self.words, range(len(self.words)), strict=True))
        inside = np.zeros(len(self.ids), bool)
        for phrase in phrases:
            if all(word in numbers for word in phrase):
                n_starts = max(len(self.ids) - len(phrase) + 1, 0)
                starts = np.flatnonzero(self.ids[:n_starts] == numbers[phrase[0]])
                for step, word in enumerate(phrase):
                    starts = starts[self.ids[starts + step] == numbers[word]]
                starts = starts[group[starts] == group[starts + len(phrase) - 1]]
                inside[starts[:, None] + np.arange(len(phrase))] = True
        return inside

    def _find_doubts(self, clauses: list[str], clause: Indices) -> Flags:
        """Mark questions, and the tokens from "I don't know if" up to "but"."""
        asks = np.array([text.endswith(QUESTION_MARKS) for text in clauses], bool)
        part = clause + np.cumsum(self._among(["but"]))
        doubted = np.where(self._find_phrases(doubts(), clause), part, -1)
        return asks[clause] | (np.maximum.accumulate(doubted) == part)

    def _find_negations(self, language: Language, clause: Indices) -> None:
        in_idiom = self._find_phrases(language.idioms, self.turn)
        negates = self._among(language.negators) & ~in_idiom
        # "Not never" and "not non-zero" deny nothing.
        doubled = np.flatnonzero(
            negates[1:] & self._among(["not"])[:-1] & (np.diff(clause) == 0)
        )
        negates[doubled] = negates[doubled + 1] = False
        negators = np.flatnonzero(negates)
        clause = clause + np.cumsum(self._among(language.conjunctions))
        flags = np.zeros((2, clause.max(initial=0) + 1), bool)
        flags[0, clause[negators]] = flags[1, clause[self._among(["zero", "0"])]] = True
        self.in_negative_clause, self.in_clause_of_zero = flags[:, clause]
        flags = np.zeros((3, len(clause)), bool)
        self.is_negated, self.is_quantified, self.follows_negated_verb = flags
        if not len(negators):
            return
        # In Chinese, a pair of characters that holds a negator is a word too.
        pairs = {w for w in self.words if not language.negators.isdisjoint(w)}
        content = np.flatnonzero(
            self.is_content & ~self._among(language.hedges | pairs)
        )
        if not len(content):
            return
        # The content word before each negator, and the two after it.
        steps = content.searchsorted(negators) + np.arange(-1, 2)[:, None]
        last, first, second = near = content.take(steps, mode="clip")
        has_last, has_first, has_second = clause[near] == clause[negators]
        negated = np.where(has_first, first, last)
        self.is_negated[negated[has_first | has_last]] = True
        quantifies = self._among(language.quantifiers)[negators]
        self.is_quantified[first[has_first & quantifies]] = True
        self.follows_negated_verb[second[has_second & ~quantifies]] = True
        self.follows_negated_verb &= ~self.is_negated


def owners_of(groups: Collection[Collection[object]]) -> Indices:
    """Return the position of the group of each item."""
    return np.repeat(np.arange(len(groups)), np.fromiter(map(len, groups), np.intp))
