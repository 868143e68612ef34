"""A second opinion on coverage, from a model of natural language inference."""

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.utils import gen_batches

from sklearn_lsa.embedding.pretrained.files import find_model
from sklearn_lsa.embedding.pretrained.model import load_network
from sklearn_lsa.extras import import_extra
from sklearn_lsa.span import Floats
from sklearn_lsa.text.documents import check_documents

_PAIRS_PER_BATCH = 16
_MAX_TOKENS = 512
# A longer answer is read in windows of this many words, which overlap by half.
_WINDOW_WORDS = 120
# The opinion is a logistic curve of the log odds of entailment against contradiction.
# It is flat, because the model is often sure and wrong on students' writing.
_NEUTRAL_LOG_ODDS = 1.0
_SLOPE = 0.3


@lru_cache(maxsize=2)
def _load_classifier(folder: Path, revision: str) -> tuple[Any, Any, int]:
    """Load a model once for each ``revision``, which changes with its files."""
    return load_network(folder, classifier=True)


class PretrainedJudge(BaseEstimator):
    """Judge whether answers say their expectations, for ``SpanCoverage(judge=...)``.

    It needs the extra ``pretrained``, and runs on the CPU. The default model knows
    only English.

    Parameters
    ----------
    model : str or path, default="cross-encoder/nli-deberta-v3-xsmall"
        A Hugging Face name or a folder, of a model of natural language inference.
    revision : str, default=None
        The commit to use, as for ``PretrainedEncoder``.

    Examples
    --------
    >>> from sklearn_lsa import PretrainedJudge, SpanCoverage
    >>> model = SpanCoverage(["Valves stop backflow."], judge=PretrainedJudge())
    >>> model.fit().transform(["Valves cause backflow."]) > 0.6  # doctest: +SKIP
    array([[False]])
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "cross-encoder/nli-deberta-v3-xsmall",
        *,
        revision: str | None = None,
    ) -> None:
        self.model = model
        self.revision = revision

    def __call__(self, pairs: Iterable[tuple[str, str]]) -> Floats:
        """Judge each pair.

        Parameters
        ----------
        pairs : iterable of (str, str)
            An answer, and the expectation that it may say.

        Returns
        -------
        opinions : ndarray of shape (n_pairs,)
            From 0, for surely not, to 1.
        """
        pairs = list(pairs)
        windows = [
            (row, window, expectation)
            for row, pair in enumerate(pairs)
            for answer, expectation in [check_documents(pair, f"Pair {row}")]
            for window in _windows(answer)
        ]
        # Pairs of like length need little padding.
        windows.sort(key=lambda each: len(each[1]) + len(each[2]))
        log_odds = np.full(len(pairs), -np.inf)
        for batch in gen_batches(len(windows), _PAIRS_PER_BATCH) if windows else ():
            rows, answers, expectations = map(list, zip(*windows[batch], strict=True))
            np.maximum.at(log_odds, rows, self._log_odds(answers, expectations))
        return expit(_SLOPE * (log_odds - _NEUTRAL_LOG_ODDS))

    def _log_odds(self, answers: list[Any], expectations: list[Any]) -> Floats:
        """Return the log odds that each answer entails rather than contradicts."""
        torch = import_extra("torch", "pretrained")
        tokenizer, network, _ = _load_classifier(*find_model(self.model, self.revision))
        labels = {name.lower(): i for i, name in network.config.id2label.items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise ValueError(
                f"The model {self.model} has the labels {[*labels]}. Use one with "
                "'entailment' and 'contradiction'."
            )
        tokens = tokenizer(
            answers,
            expectations,
            padding=True,
            truncation=True,
            max_length=_MAX_TOKENS,
            split_special_tokens=True,
            return_tensors="pt",
        )
        with torch.inference_mode():
            logits = network(**tokens).logits.numpy()
        return logits[:, labels["entailment"]] - logits[:, labels["contradiction"]]


def _windows(answer: str) -> list[str]:
    # The tokenizer cannot take half of a surrogate pair.
    words, step = answer.encode(errors="replace").decode().split(), _WINDOW_WORDS // 2
    starts = range(0, max(len(words) - step, 1), step)
    return [" ".join(words[start : start + _WINDOW_WORDS]) for start in starts]
