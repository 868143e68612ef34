"""Expectations as vectors, and their coverage by many answers or by a growing one."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_lsa.matching.matcher import Matcher, Reading
from sklearn_lsa.matching.tokens import Indices, owners_of
from sklearn_lsa.matching.word_vectors import NgramColumns
from sklearn_lsa.pickles import VersionedPickleMixin
from sklearn_lsa.span import Floats, Span, coverage_from
from sklearn_lsa.text.batches import batch_by_size
from sklearn_lsa.tutoring.encoders import Contributions, TextEncoder, VectorEncoder
from sklearn_lsa.tutoring.judging import Judge, second_opinion
from sklearn_lsa.tutoring.projection import count_negative, passes_gate, project
from sklearn_lsa.tutoring.vectors import GroupProducts, Vectors

#: Memory grows with the square of the contributions that count in one answer.
MAX_CONTRIBUTIONS = 3000
_MAX_BATCH_CHARACTERS = 500_000
# A dialogue keeps this many for each expectation, so that late turns cost no more.
_MAX_KEPT_CONTRIBUTIONS = 100


class Rubric(VersionedPickleMixin):
    """All that ``SpanCoverage.fit`` learns. It never changes, so dialogues share it.

    ``expectations`` are lists of wordings, and each wording is a target. Texts have a
    ``matcher``. It measures coverage if ``by_matching``; otherwise the span does.
    """

    judge: Judge | None = None
    #: The author's hints for each expectation, if any were given.
    hints: Sequence[list[str]] = ()

    def __init__(
        self,
        expectations: Any,
        encoder: TextEncoder | VectorEncoder,
        positive: bool,
        gate: float,
        matcher: Matcher | None = None,
        by_matching: bool = False,
    ) -> None:
        self.encoder, self.positive = encoder, positive
        self.matcher, self.by_matching = matcher, by_matching
        self.owners = owners_of(expectations)
        self.starts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        self.gate = gate if positive else 0.0
        columns = NgramColumns()
        self.parts = encoder.encode(list(chain(*expectations)), columns)
        self.ngrams = list(columns)
        self.targets = self.parts.turn_vectors().normalize()
        self.parts.vectors.normalize()
        if len(empty := np.flatnonzero(self.targets.lengths() == 0)):
            raise ValueError(
                f"Row {self.owners[empty[0]]} of expectations is a zero vector, which "
                "nothing can cover. Remove it or, if it is text, use a meaning below 1."
            )

    def best_wordings(self, values: Floats) -> Indices:
        """Return, for each expectation, the wording with the highest of ``values``."""
        order = np.lexsort((-values, np.broadcast_to(self.owners, values.shape)))
        return order[..., self.starts]

    def best(self, values: Floats) -> Floats:
        """Return the highest of ``values`` among each expectation's wordings."""
        return np.maximum.reduceat(values, self.starts, axis=-1)

    def new_columns(self) -> NgramColumns:
        """Return n-gram columns that agree with the expectations' own."""
        return NgramColumns(zip(self.ngrams, range(len(self.ngrams)), strict=True))

    def best_cosines(self, units: Vectors) -> Floats:
        """Return each unit's best cosine with a sentence or word of each expectation.

        With the whole expectation, the gate would shut out its own short sentences.
        """
        parts = self.parts.sequences
        cosines = units.products(self.parts.vectors)[:, parts.ids]
        return np.maximum.reduceat(cosines, parts.offsets[:-1], axis=1)

    def project(
        self, units: Vectors, admitted: NDArray[np.bool_], answers: NDArray[np.intp]
    ) -> Floats:
        """Return the coverage by the admitted units, up to the last of ``answers``."""
        products, cosines = GroupProducts(units, answers), units.products(self.targets)
        return coverage_from(project(products, cosines, admitted, self.positive))

    def judged(self, answers: list[str], coverage: Floats) -> Floats:
        """Return the judged coverage of each closest wording, and 0 for the others."""
        assert self.judge is not None
        assert self.matcher is not None
        closest = self.best_wordings(coverage)
        texts = np.array(self.matcher.wordings.texts, object)[closest].tolist()
        revised = np.zeros_like(coverage)
        values = second_opinion(self.judge, answers, texts, self.best(coverage))
        np.put_along_axis(revised, closest, values, axis=1)
        return revised

    def read(self, answers: Sequence[Any]) -> Iterator[tuple[Reading, Floats]]:
        """Yield each batch's reading by the matcher, and its coverage of wordings."""
        assert self.matcher is not None
        for reading, coverage in self.matcher.read_batches(answers):
            if self.judge is not None:
                coverage = self.judged(reading.claims(len(coverage)), coverage)
            yield reading, coverage

    def cover(self, answers: Sequence[Any]) -> Floats:
        """Return the coverage of each wording by each list of checked turns."""
        if self.matcher and self.by_matching:
            return np.vstack([each for _, each in self.read(answers)])
        coverage = np.zeros((len(answers), len(self.targets)))
        lengths = (sum(map(len, turns)) for turns in answers)
        for rows in batch_by_size(lengths, _MAX_BATCH_CHARACTERS):
            said = self.encoder.encode(list(chain(*answers[rows])), self.new_columns())
            found = said.sequences
            bounds = found.offsets[np.cumsum([0, *map(len, answers[rows])])]
            owners = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
            _, firsts = np.unique(
                owners * len(found.words) + found.ids, return_index=True
            )
            owners, ids = owners[np.sort(firsts)], found.ids[np.sort(firsts)]

            cosines = self.best_cosines(said.vectors.normalize())[ids]
            negative = count_negative(cosines)
            starts = np.searchsorted(owners, owners)
            negative -= np.pad(negative, [(0, 0), (1, 0), (0, 0)])[:, starts]
            admitted = passes_gate(cosines, self.gate, negative)
            if (kept := admitted.any(axis=1)).any():
                sizes = np.bincount(owners[kept])
                _check_size(sizes.max(), f"Row {rows.start + sizes.argmax()} of X")
                coverage[rows][: len(sizes)] = self.project(
                    said.vectors[ids[kept]], admitted[kept], owners[kept]
                )
        return coverage


class GrowingAnswer:
    """The distinct contributions of a dialogue that have passed the gate."""

    def __init__(self, rubric: Rubric) -> None:
        n_targets = len(rubric.targets)
        self.rubric, self.coverage = rubric, np.zeros(n_targets)
        self.seen: set[str] = set()
        self.units = rubric.targets[np.arange(0)]
        self.admitted = np.zeros((0, n_targets), bool)
        self.plain_span = Span(n_targets)
        self.negative = np.zeros((2, 1, n_targets))

    def extend(self, said: Contributions) -> None:
        """Add a turn's contributions, and update the coverage that they affect."""
        fresh = np.flatnonzero([key not in self.seen for key in said.sequences.words])
        units = said.vectors[fresh].normalize()
        cosines = self.rubric.best_cosines(units)
        negative = self.negative + count_negative(cosines)
        admitted = passes_gate(cosines, self.rubric.gate, negative)
        kept = np.flatnonzero(admitted.any(axis=1))
        _check_size(len(self.units) + len(kept), "The dialogue")
        self.seen.update(said.sequences.words)
        self.negative = negative[:, -1:] if len(fresh) else self.negative
        if not len(kept):
            return
        units, targets = units[kept], self.rubric.targets
        self.units = self.units.stacked(units)
        if not self.rubric.positive:
            for row in zip(
                self.units.products(units).T, units.products(targets), strict=True
            ):
                self.plain_span.add(*row)
            self.coverage = coverage_from(self.plain_span.inside)
            return
        self.admitted = np.vstack([self.admitted, admitted[kept]])
        changed = self.admitted & admitted.any(axis=0)
        rows = np.flatnonzero(changed.any(axis=1))
        [coverage] = self.rubric.project(self.units[rows], changed[rows], 0 * rows)
        self.coverage = np.maximum(self.coverage, coverage)
        if self.admitted.sum(axis=0).max() > _MAX_KEPT_CONTRIBUTIONS:
            cosines = np.where(self.admitted, self.units.products(targets), -np.inf)
            self.admitted &= (
                cosines >= np.sort(cosines, axis=0)[-_MAX_KEPT_CONTRIBUTIONS]
            )
            kept = np.flatnonzero(self.admitted.any(axis=1))
            self.units, self.admitted = self.units[kept], self.admitted[kept]


def _check_size(n_contributions: int, name: str) -> None:
    if n_contributions > MAX_CONTRIBUTIONS:
        raise ValueError(
            f"{name} has {n_contributions} different contributions to weigh, and the "
            f"limit is {MAX_CONTRIBUTIONS}. Split it into shorter parts."
        )
