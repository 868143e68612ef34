"""The weighted words of a rubric, and how well other words match them."""

from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.utils.extmath import safe_sparse_dot

from sklearn_lsa.matching.language import QUESTION_MARKS, Language, analyze
from sklearn_lsa.matching.quantities import Quantities, space_units
from sklearn_lsa.matching.required import RequiredTerms
from sklearn_lsa.matching.tokens import (
    Flags,
    Indices,
    Tokens,
    owners_of,
    split_statements,
)
from sklearn_lsa.matching.word_vectors import NgramColumns, spell, word_vectors
from sklearn_lsa.span import Floats, coverage_from
from sklearn_lsa.text.words import split_words

#: From this similarity on, two words are taken as forms of one word.
MIN_SAME_WORD = 0.5
# Coverage is an S-curve of the weighted share of a wording that is said. It reaches
# the default threshold at a share that is smaller for a longer wording, because
# students put more of that in their own words.
_DEFAULT_THRESHOLD = 0.6
_TYPICAL_SHARE, _TYPICAL_TERMS = 0.44, 5
_LENIENCY = 0.2
_STEEPNESS = 1.1
_FUNCTION_WORD_WEIGHT = 0.16
_QUESTION_WORD_WEIGHT = 0.06
# Longer words are rarer, and so more telling, up to this many letters.
_MAX_WEIGHTED_LETTERS = 10
_LENGTH_EXPONENT = 0.2
# Without a list of function words, words shorter than this weigh much less.
_MIN_CONTENT_LETTERS = 4
# Favours the words on which the wordings of one expectation agree.
_AGREEMENT_EXPONENT = 0.6
# Two words are related from this cosine in a space on. With the default ``meaning``,
# their similarity then rises to 1 at a cosine of 1.
_MIN_RELATED = 0.5
_DEFAULT_MEANING = 0.25
# The alphabets before Hebrew in Unicode inflect at the end of a word, so words that
# start differently are seldom forms of one word.
_LAST_SUFFIXING_LETTER = "\u058f"
_OTHER_START_FACTOR = 0.5
_MIN_WINDOW = 3
# Stems that start so are numbers or relations, and exclude the others of their kind.
_KINDS = {"#": 0, ">": 1, "≥": 1, "=": 1}


class Wordings:
    """Each word of each wording is a *term*, with a share of the wording's weight.

    ``points`` are the expectations and then the misconceptions, each a list of its
    wordings. The turns of ``terms`` are the wordings.
    """

    def __init__(
        self,
        points: list[list[str]],
        question: str,
        language: Language,
        vectorizer: Any,
        meaning: float,
        gate: float,
    ) -> None:
        self.vectorizer, self.meaning, self.gate = vectorizer, meaning, gate
        self.language, self.point = language, owners_of(points)
        self.texts = [text for wordings in points for text in wordings]
        # A phrase that the rubric itself uses has to count.
        own = " | ".join(f" {' '.join(split_words(text))} " for text in self.texts)
        asked = Quantities(self.texts).restate(question)
        pasted = map(split_words, [asked, *split_statements(asked)])
        self.ignored = [
            phrase
            for phrase in [*pasted, *language.requests]
            if phrase and f" {' '.join(phrase)} " not in own
        ]
        self.terms = terms = Tokens(self.texts, language, [], space_units)
        self.wording = terms.turn
        self.starts = terms.turn.searchsorted(np.arange(len(self.texts)))
        columns = NgramColumns()
        self._spellings = spell(terms.words, columns).T.tocsr()
        self._columns = dict(columns)
        self._vectors = word_vectors(vectorizer, terms.words)
        self.find_stems()
        self.is_comparison = np.array([analyze(w)[2] for w in terms.words])[terms.ids]

        content = np.flatnonzero(terms.is_content)
        adjacent = np.diff(terms.sentence[content]) == 0
        #: The content terms before and after each content term in its sentence, or -1.
        self.previous, self.next = np.full((2, len(terms.ids)), -1)
        self.previous[content[1:][adjacent]] = content[:-1][adjacent]
        self.next[content[:-1][adjacent]] = content[1:][adjacent]
        self.n_neighbours = (self.previous >= 0).astype(int) + (self.next >= 0)
        sizes = np.bincount(self.wording[content], minlength=len(self.texts))
        #: How many content words on either side of a match count as its context.
        self.window = np.maximum(sizes, _MIN_WINDOW)
        self._weigh(split_words(asked))
        n_effective = 1 / np.bincount(self.wording, self.weights**2)
        self._needed = _TYPICAL_SHARE * (_TYPICAL_TERMS / n_effective) ** _LENIENCY
        self.find_requirements()

    def find_requirements(self) -> None:
        """Find the rubric's quantities, and the terms that an answer must have."""
        self.quantities = Quantities(self.texts)
        self._required = RequiredTerms(self.terms, self.point, self.is_given)

    def tokenize(self, turns: list[str]) -> Tokens:
        """Read what students claim. Questions count only for a rubric of them."""
        claims_only = not all(text.endswith(QUESTION_MARKS) for text in self.texts)
        return Tokens(
            turns, self.language, self.ignored, self.quantities.restate, claims_only
        )

    def find_stems(self) -> None:
        """Describe the rubric's words by their stems."""
        self._stem_numbers: dict[str, int] = {}
        for word in self.terms.words:
            self._stem_numbers.setdefault(analyze(word)[0], len(self._stem_numbers))
        self._features = self._describe(self.terms.words)

    def compare(self, words: list[str]) -> tuple[Floats, Flags, Flags]:
        """Compare words with the rubric's distinct words.

        Returns their similarity from 0 to 1, which pairs are opposites, and which are
        other numbers or other relations (< for =). Both kinds have a similarity of 1.
        """
        stem, sign, start, kind, is_content = self._describe(words)[:, :, None]
        own_stem, own_sign, own_start, own_kind, own_is_content = self._features
        cosines = (spell(words, self._columns) @ self._spellings).toarray()
        cosines[(start != own_start) & (own_start != 0)] *= _OTHER_START_FACTOR
        similarity = (cosines - self.gate) / (1 - self.gate)
        vectors = word_vectors(self.vectorizer, words)
        semantic = safe_sparse_dot(vectors, self._vectors.T, dense_output=True)
        floor = max(_MIN_RELATED, self.gate)
        related = self.meaning / _DEFAULT_MEANING * (semantic - floor) / (1 - floor)
        # The words of one wording are close in a small space, but no synonyms.
        similarity = np.maximum(similarity, related * (stem < 0))
        similarity = similarity.clip(0, 1) * (is_content & own_is_content)
        same, alike = stem == own_stem, (kind == own_kind) & (kind >= 0)
        similarity[same | alike] = 1
        return similarity, same & (sign != own_sign), alike & ~same

    def coverage(self, credits: Floats) -> Floats:
        """Turn the credits of terms into the coverage of each wording."""
        shares = np.add.reduceat(credits * self.weights, self.starts, axis=-1)
        log_odds = logit(coverage_from(shares) ** 2) - logit(self._needed)
        coverage = expit(_STEEPNESS * log_odds + logit(_DEFAULT_THRESHOLD))
        return self._required.discount(coverage, credits)

    def _describe(self, words: list[str]) -> Indices:
        """Return rows of stem, sign, first two letters, kind and is content."""
        function, negators = self.language.function_words, self.language.negators
        rows = [
            (
                self._stem_numbers.get(stem, -1),
                sign,
                int.from_bytes(word[:2].encode()) * (word < _LAST_SUFFIXING_LETTER),
                _KINDS.get(stem[0], -1),
                word not in function and word not in negators,
            )
            for word, (stem, sign, _) in zip(words, map(analyze, words), strict=True)
        ]
        return np.fromiter(rows, (np.int64, 5)).T

    def _weigh(self, question: list[str]) -> None:
        terms, words = self.terms, self.terms.words
        counts = np.zeros((len(self.texts), len(words)))
        np.add.at(counts, (self.wording, terms.ids), 1)
        n_uses = counts[self.wording, terms.ids]
        n_wordings = np.zeros((self.point[-1] + 1, len(words)))
        np.add.at(n_wordings, self.point, counts > 0)
        # A word that is in many points tells little about any one of them.
        by_word = 1 / (n_wordings > 0).sum(axis=0) ** 2
        #: Each term's part in making a context relevant.
        self.context_weights = by_word[terms.ids] / n_uses * terms.is_content

        letters = np.fromiter(map(len, words), float)
        by_word *= letters.clip(max=_MAX_WEIGHTED_LETTERS) ** _LENGTH_EXPONENT
        if not self.language.is_listed:
            rows = [len(word) > 1 and word.isalpha() for word in words]
            by_word[rows] *= (letters[rows] / _MIN_CONTENT_LETTERS).clip(max=1) ** 2
        rows = [word in self.language.function_words for word in words]
        by_word[rows] *= _FUNCTION_WORD_WEIGHT
        similarity, opposite, other = self.compare(question)
        given = (similarity * ~(opposite | other)).max(axis=0, initial=0)
        by_word *= np.interp(given, [0, 1], [1, _QUESTION_WORD_WEIGHT**0.5]) ** 2
        self.is_given = given[terms.ids] >= MIN_SAME_WORD

        # The uses of a word share its weight; a function word's first use has it all.
        cells = self.wording * len(words) + terms.ids
        is_first = np.isin(range(len(cells)), np.unique(cells, return_index=True)[1])
        weights = by_word[terms.ids] * np.where(terms.is_content, 1 / n_uses, is_first)
        agreement = n_wordings[self.point[self.wording], terms.ids]
        weights *= agreement**_AGREEMENT_EXPONENT
        self.weights = weights / np.bincount(self.wording, weights)[self.wording]
