"""The similarity of essays to the landmarks, which are some or all scored essays."""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import iadd
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils import gen_batches
from sklearn.utils.extmath import safe_sparse_dot

from sklearn_lsa.arrays import Scores
from sklearn_lsa.cosines import unit_rows
from sklearn_lsa.grading.features.blocks import Features
from sklearn_lsa.grading.features.form import LENGTH_COLUMNS, SIZE_COLUMNS
from sklearn_lsa.threads import thread_map

# An essay could be pieced together from the set of its n-grams. So a landmark keeps
# only the common ones, which this share of the landmarks have, and at least this many.
_COMMON_SHARE = 0.2
_MIN_COMMON_DF = 10
# The weight of the cosine of the other n-grams.
_RARE_WORDING_WEIGHT = 2.0
# Exact weights would tell which landmarks have an n-gram, so they are rounded to this
# many steps on either side of 0.
_WEIGHT_STEPS = 127
# A dense product is quicker for n-grams in more than this share of the essays.
_DENSE_SHARE = 0.05
_DENSE_COLUMNS = 2048


@dataclass
class EssayKernel:
    """``content * (1 + form) + form_weight * form``, plus linear terms.

    Content is the squared cosine of common n-grams, plus the cosine in the space. Form
    is a Gaussian of the measures of form. Length and the other measures are linear,
    since few essays can fit that.
    """

    wording_weight: float = 2.0
    meaning_weight: float = 0.35
    form_weight: float = 2.0
    form_gamma: float = 0.15
    length_weight: float = 0.3

    def fit(self, landmarks: Features, common: sparse.csr_array) -> Self:
        """Keep what is needed of the landmarks, given their ``common`` n-grams."""
        # Single precision is ample, and halves the saved file.
        self.form_, self.measures_, self.directions_ = (
            block.astype(np.float32).astype(float)
            for block in (
                landmarks["form"],
                measures_of(landmarks),
                unit_rows(landmarks["meaning"]),
            )
        )
        self.n_ngrams_ = landmarks["wording"].sum(axis=1)
        self.ngrams_ = common
        return self

    def transform(self, features: Features) -> Scores:
        """Return a row for each essay and a column for each landmark."""
        kernel, meaning, form = self._factors(features)
        kernel += meaning
        kernel += (kernel + self.form_weight) * form
        linear = self._linear_terms(features["form"], measures_of(features))
        kernel += linear @ self._linear_terms(self.form_, self.measures_).T
        return kernel

    def split(self, features: Features, coefficients: Scores) -> dict[str, Scores]:
        """Split ``transform(features) @ coefficients`` by block, less the measures."""
        wording, meaning, form = self._factors(features)
        lengths = np.outer(length_of(features["form"]), length_of(self.form_))
        return {
            "wording": (wording * (1 + form)) @ coefficients,
            "meaning": (meaning * (1 + form)) @ coefficients,
            "form": (self.form_weight * form + self.length_weight * lengths)
            @ coefficients,
        }

    def landmarks(self, n: int | None = None, ngrams: Any = slice(-1)) -> Features:
        """Rebuild the features of the first ``n`` landmarks, from some ``ngrams``."""
        common = self.ngrams_[ngrams][:, :n].T.tocsr()
        n_others = (self.n_ngrams_[:n] - common.sum(axis=1)).astype(np.int32)
        return {
            "wording": sparse.hstack(
                [common, sparse.csr_array(n_others[:, None])], "csr"
            ),
            "meaning": self.directions_[:n],
            "form": self.form_[:n],
            "measures": self.measures_[:n],
        }

    def cosines(self, features: Features) -> Scores:
        """Return the cosines with the landmarks in the semantic space."""
        directions = unit_rows(features["meaning"])
        return safe_sparse_dot(directions, self.directions_.T, dense_output=True)

    @cached_property
    def _overlap(self) -> "_Overlap":
        return _Overlap(self.ngrams_)

    def _factors(self, features: Features) -> tuple[Scores, Scores, Scores]:
        """Return the similarities of wording, of meaning and of form."""
        ngrams, form = features["wording"], features["form"]
        wording = np.square(self._overlap(ngrams), dtype=float)
        wording *= self.wording_weight / ngrams.sum(axis=1)[:, np.newaxis]
        wording /= self.n_ngrams_
        distances = cdist(form, self.form_, "sqeuclidean")
        distances *= -self.form_gamma / form.shape[1]
        return wording, self.meaning_weight * self.cosines(features), np.exp(distances)

    def _linear_terms(self, form: Scores, measures: Scores) -> Scores:
        return np.column_stack([length_of(form) * self.length_weight**0.5, measures])


class RareWordingKernel:
    """The cosine of the n-grams that ``EssayKernel`` leaves out. It serves in training.

    It is linear, so a regression on it comes down to a weight for each n-gram.
    """

    def fit(self, landmarks: Features, rare: sparse.csr_array) -> Self:
        """Keep the landmarks' ``rare`` n-grams."""
        self.ngrams_, self._overlap = rare, _Overlap(rare)
        self.scales_ = _RARE_WORDING_WEIGHT / ngram_norms(landmarks).T
        return self

    def transform(self, features: Features) -> Scores:
        """Return a row for each essay and a column for each landmark."""
        shared = self._overlap(features["wording"])
        return shared * self.scales_ / ngram_norms(features)

    def ngram_weights(self, coefficients: Scores) -> Scores:
        """Turn the landmarks' coefficients into weights for the n-grams."""
        weights = self.ngrams_ @ (coefficients * self.scales_.T)
        step = np.abs(weights).max(axis=0).clip(1e-12) / _WEIGHT_STEPS
        return np.rint(weights / step) * step


@dataclass
class EncoderKernel:
    """A Gaussian kernel on the encoder's vectors, plus a linear one on length."""

    weight: float = 4.0
    gamma: float = 0.15

    def fit(self, landmarks: Features) -> Self:
        """Keep what is needed of the landmarks."""
        self.vectors_ = landmarks["encoded"]
        self.lengths_ = landmarks["form"][:, LENGTH_COLUMNS]
        return self

    def transform(self, features: Features) -> Scores:
        """Return a row for each essay and a column for each landmark."""
        gamma = self.gamma / self.vectors_.shape[1]
        language = rbf_kernel(features["encoded"], self.vectors_, gamma)
        lengths = features["form"][:, LENGTH_COLUMNS]
        return self.weight * language + lengths @ self.lengths_.T


def measures_of(features: Features) -> Scores:
    """Join the blocks that have no term of their own in a kernel."""
    others = features.keys() - {"meaning", "wording", "form", "encoded"}
    return np.hstack([features[name] for name in sorted(others)])


def length_of(form: Scores) -> Scores:
    """Return the mean z-score of the measures of size."""
    return form[:, SIZE_COLUMNS].mean(axis=1)


def ngram_norms(features: Features) -> Scores:
    """Return a column of the lengths of the essays' vectors of n-grams."""
    return np.sqrt(features["wording"].sum(axis=1))[:, np.newaxis]


class _Overlap:
    """Count shared n-grams: whole numbers, so exact however essays are batched."""

    def __init__(self, postings: sparse.csr_array) -> None:
        df = np.diff(postings.indptr)
        is_dense = df > _DENSE_SHARE * postings.shape[1]
        self.dense_columns = np.flatnonzero(is_dense)
        self.dense = postings[self.dense_columns].astype(np.uint8).toarray()
        self.sparse_columns = np.flatnonzero(df * ~is_dense)
        self.sparse = postings[self.sparse_columns].astype(np.float32)

    def __call__(self, wording: sparse.csr_array) -> Any:
        """Return a row for each essay and a column for each landmark."""
        if wording.shape[0] == 1 and not self.sparse.nnz:
            rows = np.isin(self.dense_columns, wording.indices, kind="table")
            return self.dense[rows].sum(axis=0, dtype=np.uint16, keepdims=True)

        def count(part: slice | None) -> Any:
            if part is None:
                return (
                    wording[:, self.sparse_columns].astype(np.float32) @ self.sparse
                ).toarray()
            left = wording[:, self.dense_columns[part]].astype(np.float32).toarray()
            # Landmarks against themselves make a cheaper, symmetric product.
            is_same = np.array_equal(left.T, self.dense[part])
            return left @ (left.T if is_same else self.dense[part].astype(np.float32))

        parts = [None, *gen_batches(len(self.dense) or 1, _DENSE_COLUMNS)]
        return reduce(iadd, thread_map(count, parts))


def split_postings(postings: sparse.csr_array) -> list[sparse.csr_array]:
    """Split the landmarks of each n-gram into those of common and of rare n-grams."""
    df = np.diff(postings.indptr)
    is_common = df >= max(_COMMON_SHARE * postings.shape[1], _MIN_COMMON_DF)
    parts = []
    for kept in is_common, ~is_common:
        kept[-1] = False  # The last row counts unknown n-grams.
        entries = kept.repeat(df)
        bounds = np.append(0, np.cumsum(df * kept)).astype(np.int32)
        parts.append(
            sparse.csr_array(
                (postings.data[entries], postings.indices[entries], bounds),
                postings.shape,
            )
        )
    return parts
