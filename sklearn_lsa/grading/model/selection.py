"""Select the n-grams that go with a high or low score, beyond what length tells."""

import numpy as np
from scipy import sparse

from sklearn_lsa.arrays import Indices, Mask, Scores
from sklearn_lsa.grading.features.form import LENGTH_COLUMNS
from sklearn_lsa.threads import thread_map

_N_SELECTED = 200
# An n-gram can be selected if it is in at least this many essays, and this share.
_MIN_DF = 4
_MIN_DF_SHARE = 1 / 150
_CANDIDATES_PER_SELECTED = 2
_MAX_CORRELATION = 0.9
# Keeps an n-gram in a handful of essays from being selected by chance.
_SMOOTHING = 5


def length_residuals(targets: Scores, form: Scores) -> Scores:
    """Return the part of each trait that length does not explain; 0 where unrated."""
    design = np.column_stack([np.ones(len(targets)), form[:, LENGTH_COLUMNS]])
    residuals = np.zeros(targets.shape)
    for trait, y in enumerate(targets.T):
        rows = ~np.isnan(y)
        slopes = np.linalg.lstsq(design[rows], y[rows], rcond=None)[0]
        residuals[rows, trait] = y[rows] - design[rows] @ slopes
    return residuals


def association(postings: sparse.csr_array, targets: Scores, among: Mask) -> Scores:
    """Measure, for each trait, how far the essays with each n-gram lead the others."""
    centred = (targets - targets[among].mean(axis=0)) * among[:, np.newaxis]
    sums = postings @ np.column_stack([among, centred])
    df, lead = sums[:, :1], sums[:, 1:]
    return lead / np.sqrt(df * (1 - df / among.sum()) + _SMOOTHING)


def select_ngrams(
    wording: sparse.csr_array, targets: Scores, samples: list[Mask]
) -> list[Indices]:
    """Choose columns of ``wording`` on each sample of its essays."""
    df = np.bincount(wording.indices)[: wording.shape[1] - 1]
    usable = np.flatnonzero(df >= max(_MIN_DF, len(targets) * _MIN_DF_SHARE))
    postings = wording[:, usable].T.tocsr().astype(float)
    return thread_map(lambda among: usable[_select(postings, targets, among)], samples)


def _select(postings: sparse.csr_array, targets: Scores, among: Mask) -> Indices:
    """Choose rows that track the targets and differ from one another."""
    strength = np.linalg.norm(association(postings, targets, among), axis=1)
    best = np.argsort(-strength, kind="stable")[
        : _CANDIDATES_PER_SELECTED * _N_SELECTED
    ]
    present = postings[best].toarray()[:, among].astype(np.float32)
    # The n-grams within one word all occur in the same essays.
    both, each = present @ present.T, present.sum(axis=1)
    covariance = both - np.outer(each, each) / among.sum()
    spread = np.sqrt(np.maximum(covariance.diagonal(), 0))
    redundant = np.triu(covariance > _MAX_CORRELATION * np.outer(spread, spread), 1)
    return best[~redundant.any(axis=0)][:_N_SELECTED]
