"""The words of the essays that score well for their length."""

from typing import Any

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from sklearn_lsa.arrays import Scores
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.model.selection import association, length_residuals
from sklearn_lsa.text.copies import originals
from sklearn_lsa.text.word_forms import is_function_word

# More essays would take longer, and find the same words.
_MAX_ESSAYS = 500
_MAX_WORDS = 100
_BEST_SHARE = 1 / 3
# A key word is in this many essays, so that it is no one student's, and in this share
# of the best ones.
_MIN_ESSAYS = 4
_MIN_SHARE = 0.15


def find_key_words(essays: Essays, marks: Scores, form: Scores) -> list[Any]:
    """List words, the most telling first, with their shares of the best and others."""
    essays = essays.take(np.arange(min(essays.n_essays, _MAX_ESSAYS)))
    # Several drafts of one essay must not make its words look common.
    rows = np.sort(originals(essays.index_ngrams(3)))
    counts, marks, form = essays.texts.words.counts()[rows], marks[rows], form[rows]
    uses = counts.sum(axis=0)
    common = np.flatnonzero(counts.astype(bool).sum(axis=0) >= _MIN_ESSAYS)
    postings = counts[:, common].T.tocsr().astype(bool).astype(float)
    best = (marks >= np.quantile(marks, 1 - _BEST_SHARE)) & (marks > marks.min())
    in_best, in_rest = (postings @ (own / max(own.sum(), 1)) for own in (best, ~best))
    residuals = length_residuals(marks[:, np.newaxis], form)
    (strength,) = association(postings, residuals, np.ones_like(best)).T
    is_key = (strength > 0) & (in_best >= _MIN_SHARE) & (in_best > in_rest)
    found = []
    for row in np.flatnonzero(is_key)[np.argsort(-strength[is_key], kind="stable")]:
        word = essays.vocabulary[common[row]]
        # In bytes, of which a Chinese character has three, since it says more.
        size, share = len(word.encode()), uses[common[row]] / uses.sum()
        is_slight = size <= 2 or len(word) == 1 or is_function_word(size, share)
        if word.isalpha() and not (is_slight or word in ENGLISH_STOP_WORDS):
            found.append([word, float(in_best[row]), float(in_rest[row])])
    return found[:_MAX_WORDS]
