"""Check turns, cut them into contributions, and give each contribution a vector."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from sklearn_lsa.embedding import is_sum_of_words, unit_vectors
from sklearn_lsa.matching.language import word_lists
from sklearn_lsa.matching.word_vectors import (
    NgramColumns,
    one_each,
    spell,
    word_vectors,
)
from sklearn_lsa.span import Floats
from sklearn_lsa.text.documents import check_documents, check_text, rows_of
from sklearn_lsa.text.sentences import split_sentences
from sklearn_lsa.text.sequences import WordSequences
from sklearn_lsa.text.tally import read_words
from sklearn_lsa.text.words import split_words
from sklearn_lsa.tutoring.vectors import Vectors

Unit = Literal["auto", "sentence", "word"]

_FUNCTION_WORDS = frozenset(word_lists()["english"]["function_words"].split())
_FUNCTION_WORD_WEIGHT = 0.25
# Longer words are rarer, and so more telling, up to this many letters.
_LENGTH_EXPONENT = 0.25
_MAX_WEIGHTED_LETTERS = 10


@dataclass
class Contributions:
    """The distinct contributions in some turns, and a vector for each."""

    sequences: WordSequences
    vectors: Vectors

    def turn_vectors(self) -> Vectors:
        """Sum each turn's distinct contributions."""
        return self.vectors.weighted_sums(_presence(self.sequences))


class TextEncoder:
    """Join what a text means to a vectorizer with how its words are spelled."""

    check_turn = staticmethod(check_text)

    def __init__(
        self, expectations: list[str], vectorizer: Any, unit: Unit, meaning: float
    ) -> None:
        self.vectorizer, self.unit = vectorizer, unit
        # Document frequency: a word in many expectations tells little about any one.
        words = (dict.fromkeys(split_words(text)) for text in expectations)
        self.frequencies = dict(Counter(word for each in words for word in each))

        # Words on one topic have similar vectors, so their sum is longer than that of
        # their spellings. Unscaled, any word that a tiny space knows would cover much.
        found = self._split(expectations)
        semantic, spelling = (
            float(np.linalg.norm(Contributions(found, part).turn_vectors().lengths()))
            for part in self._parts(found.words, NgramColumns())
        )
        self.meaning_scale = math.sqrt(meaning) * spelling / max(semantic, spelling)
        self.spelling_scale = math.sqrt(1 - meaning)

    @staticmethod
    def check_turns(answer: Any, name: str) -> list[str]:
        """Return the turns of one answer; a string is one turn."""
        if isinstance(answer, str | bytes) or not isinstance(answer, Iterable):
            return [check_text(answer, name)]
        return check_documents(without_records(answer), name)

    @classmethod
    def check_answers(cls, X: Any) -> list[list[str]]:
        """Return the turns of each answer."""
        rows = enumerate(rows_of(X))
        return [cls.check_turns(answer, f"Row {row} of X") for row, answer in rows]

    def encode(self, turns: list[str], columns: NgramColumns) -> Contributions:
        """Cut turns into sentences or words, adding new spellings to ``columns``."""
        found = self._split(turns)
        semantic, spelling = self._parts(found.words, columns)
        semantic.dense_part *= self.meaning_scale
        semantic.sparse_part.data *= self.meaning_scale
        spelling.sparse_part.data *= self.spelling_scale
        rest = spelling.sparse_part
        if semantic.sparse_part.shape[1]:
            rest = sparse.hstack([semantic.sparse_part, rest], format="csr")
        return Contributions(found, Vectors(semantic.dense_part, rest))

    def _split(self, turns: list[str]) -> WordSequences:
        return read_words(turns, split_sentences if self.unit == "sentence" else None)

    def _parts(
        self, texts: list[str], columns: NgramColumns
    ) -> tuple[Vectors, Vectors]:
        """Return the meaning and the spelling of sentences or words."""
        found = read_words(texts) if self.unit == "sentence" else one_each(texts)
        words, is_sum = (
            found.words,
            self.vectorizer is None or is_sum_of_words(self.vectorizer),
        )
        frequencies = np.array([self.frequencies.get(word, 1) for word in words])
        weights = _word_weights(words) / np.sqrt(frequencies)
        parts = [Vectors.of(spell(words, columns)).scale(weights)]
        if is_sum:
            # Our word weights can then replace the space's own.
            weights *= [word not in _FUNCTION_WORDS for word in words]
            parts.append(
                Vectors.of(word_vectors(self.vectorizer, words)).scale(weights)
            )
        if self.unit == "sentence":
            parts = [part.weighted_sums(_presence(found)) for part in parts]
        if not is_sum:
            semantic = Vectors.of(unit_vectors(self.vectorizer, texts))
            parts.append(semantic.scale(parts[0].lengths()))
        return parts[1], parts[0]


class VectorEncoder:
    """Take turns that are vectors already; each is one contribution."""

    def __init__(self, n_dimensions: int) -> None:
        self.n_dimensions = n_dimensions

    def check_turn(self, turn: Any, name: str) -> list[float]:
        """Return one turn."""
        turns = self.check_turns(turn, name)
        if len(turns) != 1:
            raise ValueError(f"{name} must be one vector, got {len(turns)}.")
        return turns[0].tolist()

    def check_turns(self, answer: Any, name: str) -> Floats:
        """Return the turns of one answer; a lone vector is one turn."""
        turns = check_vectors(without_records(answer), name)
        if turns.size == 0:
            return np.zeros((0, self.n_dimensions))
        if turns.shape[1] != self.n_dimensions:
            raise ValueError(
                f"{name} has vectors of {turns.shape[1]} dimensions, but the "
                f"expectations have {self.n_dimensions}. Use one space for both."
            )
        return turns

    def check_answers(self, X: Any) -> list[Floats]:
        """Return the turns of each answer."""
        rows = enumerate(np.asarray(X) if hasattr(X, "__array__") else rows_of(X))
        return [self.check_turns(answer, f"Row {row} of X") for row, answer in rows]

    def encode(self, turns: Any, columns: NgramColumns) -> Contributions:
        """Make each turn a contribution, named by its numbers."""
        rows = np.reshape(turns, (-1, self.n_dimensions)).astype(np.float64)
        found = read_words([row.tobytes().hex() for row in rows], str.split)
        _, firsts = np.unique(found.ids, return_index=True)
        return Contributions(found, Vectors.of(rows[firsts]))


def is_skip_or_hint(turn: Any) -> bool:
    """Tell if an entry of ``Dialogue.turns`` records a skip or a hint."""
    return isinstance(turn, dict) and turn.keys() in ({"skip"}, {"hint"})


def without_records(turns: Any) -> Any:
    """Return only what the student said."""
    return (
        [t for t in turns if not is_skip_or_hint(t)]
        if isinstance(turns, list)
        else turns
    )


def check_vectors(vectors: Any, name: str) -> Floats:
    """Return one vector or several as the rows of a finite array."""
    try:
        rows = np.array(vectors, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"With vectorizer='passthrough', {name} must hold dense vectors of "
            "numbers, all of one length."
        ) from error
    if rows.ndim not in (1, 2):
        raise ValueError(
            f"{name} must be a vector or a list of vectors, but has shape {rows.shape}."
        )
    if not np.isfinite(rows).all():
        raise ValueError(f"{name} holds NaN or infinity. An empty turn is all zeros.")
    return np.atleast_2d(rows)


def _word_weights(words: list[str]) -> Floats:
    """Weigh long words a little more, and English function words much less.

    Weights learned from answers would discount the words that right answers share.
    """
    lengths = np.fromiter(map(len, words), float, len(words))
    is_function = np.fromiter(
        map(_FUNCTION_WORDS.__contains__, words), bool, len(words)
    )
    weights = np.minimum(lengths, _MAX_WEIGHTED_LETTERS) ** _LENGTH_EXPONENT
    return np.where(is_function, _FUNCTION_WORD_WEIGHT * weights, weights)


def _presence(sequences: WordSequences) -> sparse.csr_array:
    """Mark with 1 what each sequence holds; saying a thing twice adds nothing."""
    return sequences.counts().astype(bool).astype(float)
