"""The most accurate essay scores, and the essays that a person must read."""

import warnings
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.metrics import r2_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_lsa.archive import FilePath
from sklearn_lsa.arrays import Mask, Scores
from sklearn_lsa.embedding import VectorizerMixin, fitted_vectorizer
from sklearn_lsa.grading.feedback.contributions import contributions
from sklearn_lsa.grading.feedback.explanation import (
    Explanation,
    explain_essay,
    sentence_effects,
)
from sklearn_lsa.grading.feedback.student import Feedback, write_feedback
from sklearn_lsa.grading.fitted import FittedGrader, Graded
from sklearn_lsa.grading.inputs import (
    MAX_ESSAYS,
    EssayRows,
    InputColumns,
    trait_columns,
)
from sklearn_lsa.grading.review.assessment import (
    as_marks,
    assessment_table,
    join_batches,
    level_probabilities,
)
from sklearn_lsa.grading.review.drift import Drift, measure_drift
from sklearn_lsa.grading.storage import file, records
from sklearn_lsa.grading.training import Training
from sklearn_lsa.parameters import check_choice, check_count, check_sample_weight
from sklearn_lsa.pickles import VersionedPickleMixin
from sklearn_lsa.rating_scale import RatingScale
from sklearn_lsa.rating_scale.checks import as_number
from sklearn_lsa.rating_scale.outliers import fit_without_outliers
from sklearn_lsa.rating_scale.traits import UNNAMED, name_of_marks, prompt_key
from sklearn_lsa.text.documents import TextInputMixin, index_of
from sklearn_lsa.text.tally import Tokenizer


class EssayGrader(
    VersionedPickleMixin, VectorizerMixin, TextInputMixin, RegressorMixin, BaseEstimator
):
    """Score essays as their raters would, and flag doubtful ones.

    Repeated, off-topic and copied stretches are set aside first. The rest is compared
    with the scored essays by its wording, its meaning and its form. No dictionary or
    pretrained model is needed, so any language serves.

    Parameters
    ----------
    vectorizer : text transformer, default=None
        The semantic space. None is LSA with ``n_components``. An unfitted
        transformer is cloned and fitted on the training essays. Pass one trained on
        other text as ``FrozenEstimator(vectorizer)``.
    source : str, list of str or dict, default=None
        The prompt and any reading that students had before them, so that copying it
        earns nothing. A dict gives them for each prompt.
    score_range : (float, float) or dict, default=None
        The smallest and largest score; by default, those of the training essays. A
        dict gives them by trait, by prompt, or by one within the other.
    n_components : int, default=50
        The most dimensions of the default space, which also has no more than one for
        every ten scored essays. A ``vectorizer`` has its own.
    reference : str, list or dict, default=None
        A model answer, or rubric points as ``SpanCoverage`` takes them. It gives a
        first guess that the marks correct, so few are needed. A dict is by prompt.
    question : str or dict, default=None
        What the ``reference`` answers. Its words cover little of that.
    language : str, default=None
        The essays' language, such as "english". Spelling and vocabulary are then also
        judged by a list of word frequencies, which needs the extra ``language``.
    levels : sequence or dict, default=None
        The scale from worst to best, as numbers or names; a dict as for
        ``score_range``. An ordered Categorical ``y`` does the same. By default the
        scale is inferred, as by ``RatingScale.infer``.
    encoder : PretrainedEncoder, default=None
        A language model whose vectors join the evidence, as far as they help.
    text_column : column label, default=None
        The essays' column, when ``X`` is a DataFrame. Only named columns are read.
    prompt_column : column label, default=None
        The column that says which prompt each essay answers.
    feature_columns : list of column labels, default=None
        Columns of your own numeric measures.

    Attributes
    ----------
    traits_ : list of str
        The columns of ``y``, or ``["score"]`` if it has one.
    prompts_ : list of str
        The prompts that have scored essays; empty without ``prompt_column``.
    vectorizer_ : text transformer
        The fitted space; with several prompts, that of the pooled model.
    score_range_ : (float, float)
        The range of the scores, over all traits and prompts. See ``rating_scale``.
    held_out_scores_ : ndarray of shape (n_essays,) or (n_essays, n_traits)
        Each training essay's score as a number, predicted without its own marks.
    metadata_ : dict
        What was passed to ``save``, if the grader was loaded; else empty.

    Notes
    -----
    An essay may have 100,000 characters, and ``fit`` and ``assess`` take 200,000
    essays. A fitted grader holds its training essays; the file of ``save`` does not.

    Examples
    --------
    >>> from sklearn_lsa import EssayGrader
    >>> from sklearn_lsa.datasets import load_heart
    >>> heart = load_heart()
    >>> grader = EssayGrader().fit(heart.essays, heart.scores)
    >>> grader.assess([""]).drop(columns="risk")
       score  low  high  needs_review reasons
    0    1.0  1.0   1.0          True   empty
    """

    def __init__(
        self,
        vectorizer: Any = None,
        source: Any = None,
        score_range: Any = None,
        *,
        n_components: int = 50,
        reference: Any = None,
        question: Any = None,
        language: str | None = None,
        levels: Any = None,
        encoder: Any = None,
        text_column: Hashable | None = None,
        prompt_column: Hashable | None = None,
        feature_columns: Sequence[Hashable] | None = None,
    ) -> None:
        self.vectorizer = vectorizer
        self.source = source
        self.score_range = score_range
        self.n_components = n_components
        self.reference = reference
        self.question = question
        self.language = language
        self.levels = levels
        self.encoder = encoder
        self.text_column = text_column
        self.prompt_column = prompt_column
        self.feature_columns = feature_columns

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from scored essays.

        Parameters
        ----------
        X : iterable of str, or DataFrame
            The essays; 150 or more on a prompt give dependable scores.
        y : array-like of shape (n_essays,) or (n_essays, n_traits)
            Their marks, with a column for each trait. NaN is "not rated".
        sample_weight : array-like of shape (n_essays,), default=None
            How much each essay counts, relative to the others.

        Returns
        -------
        self : object
            The fitted grader.
        """
        check_count(self.n_components, "n_components")
        labels = () if self.feature_columns is None else self.feature_columns
        features = np.ravel(np.array(labels, object)).tolist()
        columns = InputColumns(self.text_column, self.prompt_column, features)
        essays = columns.read(X, MAX_ESSAYS)
        marks = trait_columns(y, len(essays.texts))
        weights = check_sample_weight(sample_weight, len(essays.texts))
        encoder = self.encoder
        if hasattr(encoder, "fit"):
            encoder = clone(encoder).fit(essays.texts)
        encoder = None if encoder is None else fitted_vectorizer(encoder)
        settings = self.get_params(deep=False) | {"encoder": encoder}

        def fit(left_out: Mask) -> Scores:
            kept = {
                t: own.mask(left_out[:, i]) for i, (t, own) in enumerate(marks.items())
            }
            fitted, held_out = Training(essays, kept, weights, settings).fit(columns)
            self._set_fitted(fitted, encoder)
            if (unused := np.asarray(np.isnan(held_out).all(axis=1))).any():
                held_out[unused] = self._predict_numbers(
                    essays.take(unused), strict=False
                )
            self.held_out_scores_ = (
                held_out if held_out.shape[1] > 1 else held_out[:, 0]
            )
            return held_out

        # Named levels are never outliers.
        numbers = np.transpose([list(map(as_number, own)) for own in marks.values()])
        numbers[weights == 0] = np.nan
        lengths = np.fromiter(map(len, essays.texts), float)
        names = list(map(name_of_marks, marks))
        fit_without_outliers(
            fit, numbers, lengths, list(essays.prompts.values()), names
        )
        return self

    def predict(self, X: Any) -> Any:
        """Score essays. An essay's score never depends on the others in ``X``.

        Parameters
        ----------
        X : iterable of str, or DataFrame
            The essays.

        Returns
        -------
        scores : ndarray of shape (n_essays,) or (n_essays, n_traits)
            Continuous scores on the raters' scale; the worst for an essay with nothing
            to count, and NaN for a trait that its prompt is not rated on. Named levels
            come as an ordered Categorical or, for traits, as a DataFrame.
        """
        essays = self._read(X)
        numbers = self._predict_numbers(essays)
        marks = {
            trait: as_marks(self._fitted, essays, trait, column)
            for trait, column in zip(self._fitted.traits, numbers.T, strict=True)
        }
        if len(marks) == 1:
            return marks.popitem()[1]
        is_numeric = all(column.dtype == float for column in marks.values())
        return numbers if is_numeric else pd.DataFrame(marks, index=index_of(X))

    def score(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Measure R² on the rated cells, averaged over the traits and the prompts.

        Parameters
        ----------
        X : iterable of str, or DataFrame
            The essays.
        y : array-like of shape (n_essays,) or (n_essays, n_traits)
            Their marks. Named levels count by their positions.
        sample_weight : array-like of shape (n_essays,), default=None
            How much each essay counts.

        Returns
        -------
        score : float
            1 is perfect, and 0 is no better than the mean. Prompts that share a scale
            are measured together.
        """
        essays = self._read(X)
        weights = check_sample_weight(sample_weight, len(essays.texts))
        marks, results = trait_columns(y, len(essays.texts)), []
        traits = self._fitted.traits
        if len(marks) != len(traits) or 0 < len(marks.keys() & traits) < len(traits):
            raise ValueError(
                f"y has the columns {list(marks)}, but the traits are {traits}."
            )
        columns = [marks[t] for t in traits] if traits[0] in marks else marks.values()
        for trait, column, predicted in zip(
            self._fitted.traits, columns, self._predict_numbers(essays).T, strict=True
        ):
            for scale, rows in self._fitted.rows_by_scale(essays, trait).items():
                true = scale.to_numbers(column.iloc[rows])
                if (rated := ~np.isnan(true)).any():
                    rows = rows[rated]
                    results.append(
                        r2_score(
                            true[rated], predicted[rows], sample_weight=weights[rows]
                        )
                    )
        return float(np.mean(results))

    def assess(self, X: Any) -> pd.DataFrame:
        """Score essays on the raters' levels, and say which a person must read.

        Parameters
        ----------
        X : iterable of str, or DataFrame
            The essays.

        Returns
        -------
        assessment : DataFrame
            A row for each essay, with the index of ``X`` if it has one.

            - ``score``: the prediction, rounded to the raters' levels. It is NaN for an
              essay with nothing to count, if the scale's direction is unknown.
            - ``low``, ``high``: a range that holds a rater's score 90% of the time.
            - ``needs_review``: whether there is any reason to read the essay.
            - ``reasons``: those reasons, such as "off topic", joined by "; ".
            - ``risk``: the chance that a rater would give another score; 1 if the
              grader cannot judge the essay.

            Each trait has ``<trait>``, ``<trait>_low``, ``<trait>_high`` and
            ``<trait>_risk`` in place of the first three, and ``risk`` is their mean.
        """
        essays = self._read(X, MAX_ESSAYS)
        table = assessment_table(self._fitted, essays, self._grade(essays))
        return table if (index := index_of(X)) is None else table.set_axis(index)

    def contributions(self, X: Any) -> pd.DataFrame:
        """Split each score into a baseline and what each kind of evidence adds.

        Parameters
        ----------
        X : iterable of str, or DataFrame
            The essays.

        Returns
        -------
        contributions : DataFrame
            Each row sums to ``predict``, or to its position among named levels. The
            columns are ``baseline``, ``length``, ``wording``, ``meaning`` and ``form``;
            ``encoder``, ``language``, ``reference`` and each of ``feature_columns``,
            if there are any; and the ``adjustment`` that fits the sum to the scale.
            With traits, they stand under each trait's name.
        """
        batches = self._grade(self._read(X), warn=True)
        return join_batches(
            (contributions(self._fitted, b) for b in batches), index_of(X)
        )

    def level_probabilities(self, X: Any) -> pd.DataFrame:
        """Give the chance that a rater gives each level, as ``assess`` relies on.

        Parameters
        ----------
        X : iterable of str, or DataFrame
            The essays.

        Returns
        -------
        probabilities : DataFrame
            A column for each level, under each trait's name if there are traits. A
            continuous scale has 11. All are equally likely if the grader cannot judge.
        """
        batches = self._grade(self._read(X), warn=True)
        return join_batches(map(level_probabilities, batches), index_of(X))

    def explain(self, text: Any, prompt: Hashable | None = None) -> Explanation:
        """Show a teacher what stands behind one essay's score.

        Parameters
        ----------
        text : str, or one row of a DataFrame
            The essay.
        prompt : label, default=None
            Its prompt, if ``text`` is a string and the grader has ``prompt_column``.

        Returns
        -------
        explanation : Explanation
            What each kind of evidence and each sentence adds, the chance of each
            level, and the nearest scored essays. It prints as a short summary.
        """
        check_is_fitted(self)
        essays = self._fitted.columns.read_one(text, prompt)
        (graded,) = self._grade(essays)
        assessed = assessment_table(self._fitted, essays, [graded]).iloc[0]
        return explain_essay(
            graded,
            self._fitted.traits,
            assessed,
            contributions=join_batches([contributions(self._fitted, graded)]).iloc[0],
            probabilities=join_batches([level_probabilities(graded)]).iloc[0],
            sentences=sentence_effects(
                self._fitted, graded, essays.measures, self.encoder_
            ),
        )

    def feedback(self, text: Any, prompt: Hashable | None = None) -> Feedback:
        """Write feedback for a student. It holds nothing of any other student's.

        Parameters
        ----------
        text : str, or one row of a DataFrame
            The essay.
        prompt : label, default=None
            Its prompt, if ``text`` is a string and the grader has ``prompt_column``.

        Returns
        -------
        feedback : Feedback
            The level on each trait, a sentence that worked well, any rubric points,
            and up to two next steps. It prints as a short note.
        """
        check_is_fitted(self)
        (graded,) = self._grade(self._fitted.columns.read_one(text, prompt), warn=True)
        return write_feedback(graded)[0]

    def feedback_for_all(self, X: Any) -> list[Feedback]:
        """Write ``feedback`` for many essays, far quicker than one at a time.

        Parameters
        ----------
        X : iterable of str, or DataFrame
            The essays.

        Returns
        -------
        feedback : list of Feedback
            In the order of ``X``.
        """
        by_row: dict[int, Feedback] = {}
        for graded in self._grade(self._read(X), warn=True):
            by_row.update(
                zip(graded.rows.tolist(), write_feedback(graded), strict=True)
            )
        return [by_row[row] for row in sorted(by_row)]

    def drift(self, X: Any) -> Drift:
        """Tell whether a batch of essays differs from the scored ones, without scores.

        Parameters
        ----------
        X : iterable of str, or DataFrame
            The batch.

        Returns
        -------
        drift : Drift
            ``drifted``, and the ``measures`` behind it. After drift, have people
            score a sample, and check agreement again.
        """
        batches = self._grade(self._read(X))
        return measure_drift(batches, self._fitted.traits)

    def rating_scale(
        self, trait: Hashable | None = None, prompt: Hashable | None = None
    ) -> RatingScale | None:
        """Return the scale that the grader scores on.

        Parameters
        ----------
        trait : label, default=None
            One of ``traits_``; by default, the first.
        prompt : label, default=None
            A prompt; by default, any that training did not see.

        Returns
        -------
        scale : RatingScale or None
            None if the prompt is not rated on the trait.
        """
        check_is_fitted(self)
        if trait is not None:
            check_choice(str(trait), "trait", self.traits_)
        column = 0 if trait is None else self.traits_.index(str(trait))
        own = self._fitted.prompt(UNNAMED if prompt is None else prompt_key(prompt))
        found = own.traits.get(self._fitted.traits[column])
        return found.scale if found else None

    def save(
        self,
        path: FilePath,
        *,
        keep_texts: bool = False,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        """Write the fitted grader to one file of plain arrays and JSON, with no pickle.

        Parameters
        ----------
        path : str or path
            The file to write. One that exists is replaced only on success.
        keep_texts : bool, default=False
            Also store the scored essays, so that ``explain`` can show them.
        metadata : dict, default=None
            Plain values of your own, which come back as ``metadata_``.
        """
        check_is_fitted(self)
        parameters = self.get_params(deep=False) | {"encoder": self.encoder_}
        metadata = self.metadata_ if metadata is None else metadata
        saved = file.Saved(parameters, self._fitted, self.held_out_scores_, metadata)
        file.write_grader(path, saved, keep_texts=keep_texts)

    @classmethod
    def load(
        cls, path: FilePath, *, encoder: Any = None, tokenizer: Tokenizer | None = None
    ) -> Self:
        """Read a grader that ``save`` wrote. No code in the file is ever run.

        Parameters
        ----------
        path : str or path
            The file to read.
        encoder : PretrainedEncoder, default=None
            By default, the model and revision that the file names. Pass one to choose
            its device or folder; any other model or revision is refused.
        tokenizer : callable, default=None
            The custom tokenizer of the grader's ``vectorizer``, if it had one.

        Returns
        -------
        grader : EssayGrader
            The fitted grader, which gives the same results as the saved one.

        Raises
        ------
        ValueError
            If the file is damaged, is of another kind, or needs a later release.
        """
        saved = file.read_grader(path, encoder, tokenizer)
        with file.GRADER_FILE.reporting_damage(path):
            grader = cls(**saved.parameters)
            grader._set_fitted(saved.fitted, grader.encoder)
        grader.held_out_scores_, grader.metadata_ = saved.held_out, saved.metadata
        return grader

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if "_fitted" in state:
            state["_fitted"] = records.to_record(self._fitted)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickles of 0.2.0 lack the newer parameters.
        super().__setstate__(EssayGrader().get_params() | state)
        if "_fitted" in state:
            self._fitted: FittedGrader = records.from_record(state["_fitted"])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _set_fitted(self, fitted: FittedGrader, encoder: Any) -> None:
        self._fitted, self.encoder_ = fitted, encoder
        self.vectorizer_ = fitted.stages().features.meaning.space_
        self.traits_ = [trait or "score" for trait in fitted.traits]
        self.prompts_ = [
            name for name, p in fitted.prompts.items() if name and p.n_scored
        ]
        ranges = [
            t.scale.range for p in fitted.prompts.values() for t in p.traits.values()
        ]
        self.score_range_ = float(np.min(ranges)), float(np.max(ranges))
        self.metadata_: dict[str, Any] = {}

    def _read(self, X: Any, limit: float = np.inf) -> EssayRows:
        check_is_fitted(self)
        return self._fitted.columns.read(X, limit)

    def _grade(self, essays: EssayRows, *, warn: bool = False) -> Iterator[Graded]:
        """Score essays; ``warn`` of a doubtful scale where no flag would show it."""
        for prompt in essays.prompts if warn else ():
            traits = self._fitted.prompt(prompt).traits.values()
            if not all(trait.is_scale_known for trait in traits):
                warnings.warn(
                    f"Prompt {prompt!r} has no marks, and the other prompts' scales "
                    f"differ, so its scale is a guess. Fit with score_range="
                    f"{{{prompt!r}: (low, high)}}.",
                    stacklevel=4,
                )
        return self._fitted.grade(essays, self.encoder_)

    def _predict_numbers(self, essays: EssayRows, *, strict: bool = True) -> Scores:
        numbers = np.full((len(essays.texts), len(self.traits_)), np.nan)
        for graded in self._grade(essays, warn=True):
            for trait, values in graded.numbers().items():
                if strict:
                    scale = graded.prompt.traits[trait].scale
                    scale.require_direction(graded.rows[~graded.screened.gradable])
                numbers[graded.rows, self._fitted.traits.index(trait)] = values
        return numbers
