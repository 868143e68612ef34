"""Coverage by matched words, for many answers at once or for a growing one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from sklearn_lsa.matching.denial import find_conflicts
from sklearn_lsa.matching.matches import Matches
from sklearn_lsa.matching.tokens import Flags, Indices, Tokens, owners_of
from sklearn_lsa.matching.wordings import MIN_SAME_WORD, Wordings
from sklearn_lsa.span import Floats
from sklearn_lsa.text.batches import batch_by_size

# The coverage that a denial or a misconception must reach to be reported.
_MIN_DENIAL = 0.5
_MIN_MISCONCEPTION = 0.6
# A wording with more content words is a paragraph, which is never denied as a whole.
_MAX_DENIED_WORDS = 40
# Two points can be confused if saying one covers this much of the other.
_MIN_CONFUSABLE = 0.3
# A denial also holds for the other wordings, if it lacks under half of what they lack.
_MAX_SHORTFALL_RATIO = 0.5
# Coverage added for each word of a wording, too little to do more than break a tie.
_TIE_BREAK = 1e-6
_MAX_BATCH_CHARACTERS = 4_000_000
_MAX_BATCH_CHARACTERS_TIMES_TERMS = 100_000_000


@dataclass
class Reading:
    """What the turns of some answers say."""

    tokens: Tokens
    #: The answer of each turn.
    answers: Indices
    #: Which of the distinct words are forms of which of the rubric's.
    forms: Flags
    #: The matches that count, and the conflicts that deny a wording.
    matches: Matches
    denials: Matches
    #: Each turn's coverage of each wording, and of the misconceptions that it voices.
    said: Floats
    mistaken: Floats

    def claims(self, n_answers: int) -> list[str]:
        """Return each answer without the sentences that only ask, doubt or paste."""
        tokens, found = self.tokens, [list[str]() for _ in range(n_answers)]
        for sentence, token in zip(
            *np.unique(tokens.sentence, return_index=True), strict=True
        ):
            found[self.answers[tokens.turn[token]]].append(tokens.sentences[sentence])
        return list(map(" ".join, found))


class Matcher:
    """Match answers with the wordings of ``n_expectations`` and of misconceptions."""

    def __init__(self, wordings: Wordings, n_expectations: int) -> None:
        self.wordings, point, terms = wordings, wordings.point, wordings.terms
        self.is_expected = point < n_expectations
        self._alternatives = point[:, None] == point
        similarity = wordings.compare(terms.words)[0][:, terms.ids]
        credits = np.maximum.reduceat(similarity[terms.ids], wordings.starts)
        close = wordings.coverage(credits) >= _MIN_CONFUSABLE
        self._confusable = self._alternatives @ (close | close.T) @ self._alternatives

    def read_batches(
        self, answers: Sequence[list[str]]
    ) -> Iterator[tuple[Reading, Floats]]:
        """Yield each batch's reading, and its coverage of the expected wordings."""
        size = _MAX_BATCH_CHARACTERS_TIMES_TERMS // len(self.wordings.weights)
        lengths = (sum(map(len, turns)) for turns in answers)
        for rows in batch_by_size(lengths, min(size, _MAX_BATCH_CHARACTERS)):
            reading = self.read([list(dict.fromkeys(turns)) for turns in answers[rows]])
            matches, answer = reading.matches, reading.answers[reading.tokens.turn]
            credits, n_answers = matches.credits(self.wordings), rows.stop - rows.start
            coverage = matches.cover(self.wordings, credits, answer, n_answers)
            yield reading, coverage[:, self.is_expected]

    def read(self, answers: Sequence[list[str]], n_unrelated: int = 0) -> Reading:
        """Read lists of turns that follow ``n_unrelated`` unrelated words."""
        wordings, owners = self.wordings, owners_of(answers)
        tokens = wordings.tokenize(list(chain(*answers)))
        similarity, is_opposite, is_other_number = wordings.compare(tokens.words)
        # "Does not act horizontally" agrees with "acts vertically".
        is_same = (similarity == 1) & ~is_opposite
        tokens.negate_past_verb(is_opposite.any(axis=1) & ~is_same.any(axis=1))
        forms = (similarity >= MIN_SAME_WORD) & ~is_opposite & ~is_other_number
        matches = Matches.find(wordings, tokens, owners, similarity, forms, n_unrelated)
        pairs = tokens.ids[matches.token], wordings.terms.ids[matches.term]
        credits, conflicts, n_near = find_conflicts(
            wordings, tokens, matches, is_opposite[pairs], is_other_number[pairs]
        )
        said, denied, doubtful = (
            matches.cover(wordings, credits * rows, tokens.turn, len(owners))
            for rows in (n_near == 0, n_near == 1, n_near > 0)
        )
        # Among the many statements of a paragraph, some conflict by chance.
        denied[:, wordings.window > _MAX_DENIED_WORDS] = 0
        doubtful[:, wordings.window > _MAX_DENIED_WORDS] = 0
        # A conflict in passing costs only its own word, and a denial all around it.
        cells = tokens.turn[matches.token], wordings.terms.turn[matches.term]
        is_lost = (n_near > 0) & (conflicts | (doubtful >= _MIN_DENIAL)[cells])
        kept = (credits > 0) & ~is_lost
        denied, is_void = self._sure_denials(said, denied)
        denials = matches[conflicts & (n_near == 1) & (denied > 0)[cells]]
        mistaken = np.zeros_like(said)
        if not self.is_expected.all():
            rest = matches[kept & ~is_void[cells]]
            mistaken = self._voiced_misconceptions(rest, tokens, len(owners))
            is_void |= (mistaken > 0) @ self._confusable
        matches = matches[kept & ~is_void[cells]]
        said = said * ~is_void
        return Reading(tokens, owners, forms, matches, denials, said, mistaken)

    def misconceptions(self, reading: Reading, n_answers: int) -> NDArray[np.object_]:
        """Return the first wording of each answer's misconception, or ""."""
        best = np.zeros((n_answers, len(self.is_expected)))
        np.maximum.at(best, reading.answers, reading.mistaken)
        firsts = self._alternatives.argmax(axis=1)[best.argmax(axis=1)]
        texts = np.array(self.wordings.texts, object)
        return np.where(best.any(axis=1), texts[firsts], "")

    def _sure_denials(self, said: Floats, denied: Floats) -> tuple[Floats, Flags]:
        """Drop the doubtful denials, and mark the wordings that a turn earns none of.

        Both tables have a row for each turn and a column for each wording.
        """
        # A turn may mean a similar wording instead; of two equal ones, the longer.
        tie_break = _TIE_BREAK * self.wordings.window
        rival = _best_of((said + tie_break) * self.is_expected, self._confusable)
        denied = denied * ((denied >= _MIN_DENIAL) & (denied + tie_break > rival))
        denial = _best_of(denied, self._alternatives)
        return denied, (denial > 0) & (1 - denial <= _MAX_SHORTFALL_RATIO * (1 - said))

    def _voiced_misconceptions(
        self, matches: Matches, tokens: Tokens, n_turns: int
    ) -> Floats:
        """Return each turn's coverage of the misconceptions that it is closest to."""
        credits = matches.credits(self.wordings)
        coverage = matches.cover(self.wordings, credits, tokens.turn, n_turns)
        is_closer = coverage > _best_of(coverage * self.is_expected, self._confusable)
        return coverage * (is_closer & (coverage >= _MIN_MISCONCEPTION))


class GrowingMatches:
    """The best credit of each term in a dialogue, and its latest matches as context."""

    def __init__(self, matcher: Matcher) -> None:
        self.matcher = matcher
        self.recent: Matches | None = None
        self.credits = np.zeros(len(matcher.wordings.weights))
        self.coverage = np.zeros(matcher.is_expected.sum())
        self.n_unrelated = self.n_words = 0
        self.seen: set[str] = set()

    def extend(self, turn: str) -> Reading:
        """Add a turn, unless it is a repetition, and return its reading."""
        wordings = self.matcher.wordings
        reading = self.matcher.read([[turn]], self.n_unrelated)
        if turn not in self.seen:
            self.seen.add(turn)
            matches, tokens = reading.matches, reading.tokens
            matches.position += self.n_words
            self.n_words += int(tokens.is_content.sum())
            self.n_unrelated += int(tokens.is_unrelated(reading.forms).sum())
            matches = self.recent.joined(matches) if self.recent else matches
            np.maximum.at(self.credits, matches.term, matches.credits(wordings))
            self.coverage = wordings.coverage(self.credits)[self.matcher.is_expected]
            # A match within one window of the next turn needs the window before it.
            start = self.n_words - 2 * wordings.window.max()
            self.recent = matches[matches.position >= start]
        return reading


def _best_of(coverage: Floats, related: Flags) -> Floats:
    """Return, for each row and wording, the best coverage of its related wordings."""
    rows, columns = related.nonzero()
    starts = rows.searchsorted(np.arange(len(related)))
    return np.maximum.reduceat(coverage[:, columns], starts, axis=1)
