"""The blocks of features, each of which gives an array with a row for each essay."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sklearn_lsa.arrays import Scores
from sklearn_lsa.embedding import fit_vectorizer, vectorize
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.features.form import comma_rates, measure_form
from sklearn_lsa.grading.features.measures import Measures
from sklearn_lsa.grading.features.vocabulary import Vocabulary
from sklearn_lsa.grading.features.wording import Wording
from sklearn_lsa.grading.frequencies import WordFrequencies
from sklearn_lsa.space.vectorizer import LSAVectorizer

#: Each block's array, by the block's name.
Features = dict[str, Any]

# In a space with more dimensions than that, training essays look unlike unseen ones.
_ESSAYS_PER_DIMENSION = 10


class Form(Measures):
    """Length, vocabulary, sentences and punctuation."""

    def measure(self, essays: Essays, frequencies: WordFrequencies) -> Scores:
        """Return a column for each measure."""
        return np.transpose(list(measure_form(essays, frequencies).values()))


class Encoded(Measures):
    """The encoder's vectors, less what commas add to them beyond those of prose."""

    def fit_transform(self, essays: Essays, frequencies: WordFrequencies) -> Scores:
        """Learn how commas move a vector, since strewing them would earn points."""
        rates, _ = comma_rates(essays)
        rates -= rates.mean()
        self.comma_slopes_ = rates @ essays.encoded / (rates @ rates or 1)
        return super().fit_transform(essays, frequencies)

    def measure(self, essays: Essays, frequencies: WordFrequencies) -> Scores:
        """Return a column for each of the encoder's dimensions."""
        return essays.encoded - np.outer(comma_rates(essays)[1], self.comma_slopes_)


@dataclass
class Meaning:
    """Vectors in the semantic space, dense or CSR."""

    vectorizer: Any
    n_components: int
    #: The scored essays' marks, in case ``vectorizer`` is supervised.
    y: Scores

    def fit_transform(self, essays: Essays, frequencies: WordFrequencies) -> Any:
        """Fit the user's ``vectorizer``, or else a space of up to ``n_components``."""
        size = np.clip(essays.n_essays // _ESSAYS_PER_DIMENSION, 1, self.n_components)
        # A word of one essay alone adds nothing, and is that student's own.
        df = essays.texts.words.counts().astype(bool).sum(axis=0)
        min_df = 2 if ((df > 1) & (df < essays.n_essays)).any() else 1
        default = LSAVectorizer(int(size), min_df=min_df)
        self.space_ = fit_vectorizer(self.vectorizer, essays.texts, self.y, default)
        return self.transform(essays, frequencies)

    def transform(self, essays: Essays, frequencies: WordFrequencies) -> Any:
        """Return the essays' vectors."""
        return vectorize(self.space_, essays.texts)


@dataclass
class FeatureBlocks:
    """All blocks. The model gives any further block of z-scores a slope a column."""

    meaning: Meaning
    wording: Wording = field(default_factory=Wording)
    form: Form = field(default_factory=Form)
    measures: Measures = field(default_factory=Measures)
    encoded: Encoded | None = None
    vocabulary: Vocabulary | None = None

    def prior(self, features: Features) -> Scores:
        """Return a column of the z-scores that are expected before any mark is seen."""
        if self.vocabulary is None:
            return np.zeros((len(features["form"]), 1))
        return features["vocabulary"] @ self.vocabulary.prior_slopes[:, np.newaxis]

    def fit_transform(self, essays: Essays, frequencies: WordFrequencies) -> Features:
        """Fit each block on the scored essays, and describe those."""
        blocks = vars(self).items()
        return {name: b.fit_transform(essays, frequencies) for name, b in blocks if b}

    def transform(self, essays: Essays, frequencies: WordFrequencies) -> Features:
        """Describe unseen essays."""
        blocks = vars(self).items()
        return {name: b.transform(essays, frequencies) for name, b in blocks if b}


def take_rows(features: Features, rows: slice) -> Features:
    """Return the features of some of the essays."""
    if not rows.start and rows.stop >= len(features["form"]):
        return features
    return {name: block[rows] for name, block in features.items()}
