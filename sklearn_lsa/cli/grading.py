"""Set up, fit and load the grader that the options describe."""

import hashlib
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
from sklearn.frozen import FrozenEstimator

from sklearn_lsa import EssayGrader, LSAVectorizer, PretrainedEncoder
from sklearn_lsa.cli.rubrics import read_references
from sklearn_lsa.files.documents.formats import as_plain_text, read_document
from sklearn_lsa.files.essays import SCORE, Submissions
from sklearn_lsa.files.limits import check_exists
from sklearn_lsa.files.messages import listed, row_list
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.cells import as_key, as_text, quoted
from sklearn_lsa.files.tables.notation import as_mark
from sklearn_lsa.rating_scale import OutlierWarning, RatingScale
from sklearn_lsa.report.raters import match_raters
from sklearn_lsa.text.words import split_words

_DIGEST_BYTES = 8


def load_space(options: ReadOptions) -> FrozenEstimator | None:
    """Read the space named after --space, if any."""
    if options.space is None:
        return None
    check_exists(options.space)
    return FrozenEstimator(LSAVectorizer.load(options.space))


def make_grader(found: Submissions, options: ReadOptions) -> EssayGrader:
    """Return an unfitted grader, having read its sources, space and encoder."""
    _check_raters(found)
    levels = [mark.number for mark in map(as_mark, options.levels) if mark]
    # Named levels are in the scores' own type.
    numeric = found.scores.select_dtypes(float).columns

    def by_trait(setting: Any) -> Any:
        if not setting or numeric.empty:
            return None
        return dict.fromkeys(numeric, setting) if found.scores.shape[1] > 1 else setting

    return EssayGrader(
        load_space(options),
        _read_sources(found, options),
        by_trait(options.scale) or (None if options.levels else _written_ranges(found)),
        levels=by_trait(len(levels) == len(options.levels) and levels),
        encoder=_make_encoder(options),
        **read_references(found, options),
        language=options.language,
        text_column="text",
        prompt_column="prompt" if any(found.essays["prompt"]) else None,
    )


def check_direction(found: Submissions, options: ReadOptions) -> None:
    """Ask which end is best, if longer essays clearly got lower marks."""
    numbers = found.scores[found.graded].select_dtypes(float)
    for prompt, own in (
        () if options.levels else numbers.groupby(found.essays["prompt"])
    ):
        lengths = found.essays["text"][own.index].map(
            lambda text: len(split_words(text))
        )
        for trait, marks in own.dropna(axis=1, how="all").items():
            scale = RatingScale.infer(marks, lengths=lengths)
            # Nobody writes 1/6 for the best work.
            if not (scale.is_direction_known or prompt in found.maxima[str(trait)]):
                low, high = map(as_text, scale.range)
                raise ValueError(
                    f"In {found.table.name}, longer answers got lower marks"
                    f"{f' on {quoted(prompt)}' * bool(prompt)}. Is {low} or {high} the "
                    f"best? List your marks from worst to best: --levels {low}..{high} "
                    f"or --levels {high}..{low}, or one by one with commas."
                )


@contextmanager
def noting_outliers(found: Submissions | None) -> Iterator[None]:
    """Turn the warning on outlying marks into a note with the sheet's row numbers."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", OutlierWarning)
        yield
    for warning in (each.message for each in caught):
        if not isinstance(warning, OutlierWarning):
            warnings.warn(warning, stacklevel=1)
        elif found:
            rows = found.essays["row"][found.graded].iloc[warning.rows].tolist()
            found.table.notes.append(
                f"{found.table.name}: marks far from what their essays earn, such as a "
                f"0 for late work, were not learned from ({row_list(rows)})."
            )


def fit_grader(found: Submissions, options: ReadOptions) -> EssayGrader:
    """Fit a grader once, and note in ``metadata_`` what scoring will need."""
    check_direction(found, options)
    grader = make_grader(found, options)
    with noting_outliers(found):
        grader.fit(found.essays[found.graded], found.scores[found.graded])
    grader.metadata_ = {
        "examples": found.examples,
        "prompt_heading": found.prompt_heading,
        "score_headings": found.score_headings,
    }
    return grader


def load_grader(options: ReadOptions) -> EssayGrader:
    """Read the grader named after --model."""
    assert options.model is not None
    check_exists(options.model)
    grader = EssayGrader.load(options.model, encoder=_make_encoder(options))
    if grader.feature_columns:
        raise ValueError(
            f"{options.model} needs feature columns, so use it from Python."
        )
    return grader


def as_input(grader: EssayGrader, essays: pd.DataFrame) -> Any:
    """Give essays as a grader takes them, even one that was fitted in Python."""
    if grader.text_column is None:
        return essays["text"]
    names = {"text": grader.text_column, "prompt": grader.prompt_column}
    return pd.DataFrame(
        {name: essays[own] for own, name in names.items() if name is not None}
    )


def fingerprints(essays: pd.DataFrame) -> pd.Series:
    """Hash each essay with its author, so that another student's copy differs."""
    keys = [
        f"{student or row}\n{prompt}\n{text}".encode(errors="replace")
        for student, row, prompt, text in essays[
            ["student", "row", "prompt", "text"]
        ].to_numpy()
    ]
    digests = [
        hashlib.blake2b(key, digest_size=_DIGEST_BYTES).hexdigest() for key in keys
    ]
    return pd.Series(digests, essays.index)


def _written_ranges(found: Submissions) -> Any:
    """Make a ``score_range`` in which marks such as 3/4 bound their own question."""
    ranges: dict[str, Any] = {}
    for trait, maxima in found.maxima.items():
        for prompt, maximum in maxima.items():
            marks = found.scores[trait][found.essays["prompt"] == prompt]
            ranges.setdefault(trait, {})[prompt] = (
                min(marks.min(), 0),
                max(marks.max(), maximum),
            )
    ranges = {trait: own.get("", own) for trait, own in ranges.items()}
    return ranges.get(SCORE) if found.scores.shape[1] == 1 else ranges or None


def _check_raters(found: Submissions) -> None:
    if found.ratings is None or any(found.scores.dtypes == "category"):
        return
    for _, own in found.scores[found.graded].groupby(found.essays["prompt"]):
        try:
            match_raters(own[SCORE].to_numpy(), found.ratings.loc[own.index])
        except ValueError as error:
            raise ValueError(
                f"{found.table.name} has scores that are not one rater's marks, their "
                "mean or their sum. Check the columns after --score and --raters, and "
                "leave a missing rating empty."
            ) from error


def _make_encoder(options: ReadOptions) -> PretrainedEncoder | None:
    if options.encoder is None:
        return None
    # Fitting only loads the model, so a wrong name is refused before any long work.
    return PretrainedEncoder(options.encoder, verbose=sys.stderr.isatty()).fit()


def _read_sources(found: Submissions, options: ReadOptions) -> Any:
    prompts = found.essays["prompt"].unique().tolist()
    sources = []
    for prompt, path in options.source_files:
        if prompt is not None and as_key(prompt) not in map(as_key, prompts):
            names = listed(list(map(quoted, filter(None, prompts)))) or "none"
            raise ValueError(
                f"--source names the prompt {prompt!r}, but there are {names}."
            )
        sources.append((prompt, as_plain_text(read_document(path, options.encoding))))
    if all(prompt is None for prompt, _ in sources):
        return [text for _, text in sources] or None
    return {
        name: [
            text for prompt, text in sources if as_key(prompt or name) == as_key(name)
        ]
        for name in prompts
    }
