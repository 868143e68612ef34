"""Make a grader of 0.2.0 forget the wording that would give its essays away."""

import warnings
from typing import Any

import numpy as np

from sklearn_lsa.text.ngram_index import HASH_BITS

# The essay kernel's ridge penalty in 0.2.0, and the fewest essays of a kept n-gram.
_PENALTY = 1.7
_MIN_DF = 3


def redact(grader: Any) -> Any:
    """Change a fitted grader in place, if it holds all n-grams of each essay."""
    every = [grader.pooled, *(prompt.stages for prompt in grader.prompts.values())]
    old = [s for s in every if s and s.screen.frequencies_.bigrams_.n_bits == HASH_BITS]
    for stages in old:
        stages.screen.frequencies_.blur_bigrams()
        _refit_wording(stages.regressor, stages.features.wording)
    if old:
        warnings.warn(
            "This grader is from sklearn-lsa 0.2.0. It is saved without the wording "
            "that reveals its essays, so the file's scores differ slightly.",
            stacklevel=4,
        )
    return grader


def _refit_wording(regressor: Any, wording: Any) -> None:
    """Fit today's kernel to the targets that the old kernel's coefficients imply."""
    old, encoder_kernel = regressor.kernel_, regressor.encoder_kernel_
    penalty = _PENALTY * np.eye(len(old.form_))
    targets = (old.transform(old.landmarks()) + penalty) @ regressor.coefficients_[0]
    kept = np.flatnonzero(np.diff(old.ngrams_.indptr) >= _MIN_DF)
    new = old.landmarks(ngrams=kept)
    (matrix,), rare = regressor.fit_kernels(new, new, np.ones(len(targets), bool))
    coefficients = np.linalg.solve(matrix + penalty, targets)
    regressor.coefficients_ = np.array([coefficients, *regressor.coefficients_[1:]])
    regressor.ngram_weights_ = rare.ngram_weights(coefficients)
    regressor.selected_ = kept.searchsorted(regressor.selected_)
    regressor.encoder_kernel_ = encoder_kernel
    wording.hashes_ = wording.hashes_[[*kept, -1]]
