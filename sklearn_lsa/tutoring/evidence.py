"""Show what an answer has and lacks: its sentences, its missing words, and hints."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import regex

from sklearn_lsa.matching.matcher import Matcher, Reading
from sklearn_lsa.matching.matches import Matches
from sklearn_lsa.matching.tokens import Indices
from sklearn_lsa.matching.wordings import MIN_SAME_WORD, Wordings
from sklearn_lsa.span import Floats
from sklearn_lsa.text.cleaning import clean_text
from sklearn_lsa.text.words import split_words
from sklearn_lsa.tutoring.rubric import Rubric

#: The gain, or the coverage by one turn, that a tutor should notice. The paper calls
#: a turn with a gain of 0.43 almost correct, and one of 0.175 marginal.
MIN_NOTICED = 0.3
# One character of a script without spaces, or else a word or symbol.
_BLANKABLE = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]\p{M}*|(?<!\w)-?\w+(?:['’.,/]\w+)*|\S"
)
_BLANK = "___"
# The first letter of a shorter word would give it away.
_MIN_LETTERS_FOR_INITIAL = 4


def check_rubric(
    rubric: Rubric,
    matcher: Matcher,
    answers: list[list[str]],
    threshold: float | Floats,
) -> pd.DataFrame:
    """Build the table of ``SpanCoverage.check``."""
    n_done, tables = 0, []
    for reading, by_wording in rubric.read(answers):
        size = len(by_wording)
        if not rubric.by_matching:
            by_wording = rubric.cover(answers[n_done : n_done + size])
        coverage, closest = rubric.best(by_wording), rubric.best_wordings(by_wording)
        covered = coverage >= threshold
        said, saying = _best_sentences(matcher, reading, reading.matches, size)
        denied, denying = _best_sentences(matcher, reading, reading.denials, size)
        contradicted = (denied > 0) & ~covered
        saying[~covered & (np.minimum(said, coverage) < MIN_NOTICED)] = ""
        rows, columns = np.indices(coverage.shape).reshape(2, -1)
        table = {
            "answer": n_done + rows,
            "expectation": columns,
            "coverage": coverage.ravel(),
            "covered": covered.ravel(),
            "contradicted": contradicted.ravel(),
            "sentence": np.where(contradicted, denying, saying).ravel(),
            "missing_words": _missing_words(matcher.wordings, reading, closest),
            "misconception": matcher.misconceptions(reading, size)[rows],
        }
        tables.append(pd.DataFrame(table))
        n_done += size
    return pd.concat(tables, ignore_index=True)


def _best_sentences(
    matcher: Matcher, reading: Reading, matches: Matches, n_answers: int
) -> tuple[Floats, Any]:
    """Find each answer's sentence whose ``matches`` cover most of each expectation."""
    tokens, wordings = reading.tokens, matcher.wordings
    owners = wordings.point[matcher.is_expected]
    alone = matches.cover(
        wordings, matches.similarity, tokens.sentence, len(tokens.sentences)
    )
    sentence, wording = np.nonzero(alone[:, matcher.is_expected])
    answer = reading.answers[tokens.turn[tokens.sentence.searchsorted(sentence)]]
    cells, values = (answer, owners[wording]), alone[sentence, wording]
    best = np.zeros((n_answers, owners[-1] + 1))
    np.maximum.at(best, cells, values)
    first = np.full(best.shape, len(alone))
    np.minimum.at(first, cells, np.where(values == best[cells], sentence, len(alone)))
    return best, np.array([*tokens.sentences, ""], object)[first]


def _missing_words(wordings: Wordings, reading: Reading, chosen: Indices) -> list[Any]:
    """List the content words that each answer lacks of its ``chosen`` wordings."""
    tokens, terms = reading.tokens, wordings.terms
    ids = np.split(np.where(terms.is_content, terms.ids, -1), wordings.starts[1:])
    content = [dict.fromkeys(each[each >= 0].tolist()) for each in ids]
    bounds = reading.answers[tokens.turn].searchsorted(np.arange(len(chosen) + 1))
    missing = []
    for (start, stop), row in zip(pairwise(bounds), chosen.tolist(), strict=True):
        has: Any = reading.forms[tokens.ids[start:stop]].any(axis=0).tolist()
        missing += [[terms.words[i] for i in content[w] if not has[i]] for w in row]
    return missing


def write_hint(wordings: Wordings, wording: int, credits: Floats, limit: float) -> str:
    """Return a wording with blanks for at least half of the words that are missing.

    There are always so many blanks that the rest covers less than ``limit``.
    """
    terms = wordings.terms
    is_missing = terms.is_content & ~wordings.is_given & (credits < MIN_SAME_WORD)
    is_missing &= terms.turn == wording
    # The end of a sentence tends to hold its point, so that is hidden first.
    rows = np.flatnonzero(terms.turn == wording)[::-1].tolist()
    rows.sort(key=lambda row: (not is_missing[row], not terms.is_content[row]))
    shown = np.ones(len(credits), bool)
    for row in rows:
        shown[terms.ids == terms.ids[row]] = False
        hides_half = (is_missing & shown).sum() <= is_missing.sum() / 2
        if hides_half and wordings.coverage(shown.astype(float))[wording] < limit:
            break
    hidden = {terms.words[i] for i in terms.ids[~shown]}

    def blank(found: regex.Match[str]) -> str:
        word = found[0]
        if hidden.isdisjoint(split_words(word)):
            return word
        keeps_initial = word.isalpha() and len(word) >= _MIN_LETTERS_FOR_INITIAL
        return word[0] + _BLANK if keeps_initial else _BLANK

    return _BLANKABLE.sub(blank, clean_text(wordings.texts[wording]))
