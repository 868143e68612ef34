"""Clean and split each essay once for all the fits of a cross-validation.

Scores and other essays have no part in that work, so no fold learns from it.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property

import numpy as np

from sklearn_lsa.grading.essays import TokenizedEssays


class _SharedEssays:
    def __init__(self, texts: Iterable[str]) -> None:
        self.rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}

    @cached_property
    def tokenized(self) -> TokenizedEssays:
        # Not before it is asked for: the model under test may not be a grader.
        return TokenizedEssays.from_texts(list(self.rows))


# scikit-learn clones each model and slices its input, so neither could carry this.
_shared: ContextVar[_SharedEssays | None] = ContextVar("shared essays", default=None)


@contextmanager
def tokenize_once(texts: Iterable[str]) -> Iterator[None]:
    """Let all graders within the block share the tokenization of ``texts``."""
    token = _shared.set(_shared.get() or _SharedEssays(texts))
    try:
        yield
    finally:
        _shared.reset(token)


def tokenize(texts: list[str]) -> TokenizedEssays:
    """Tokenize essays, or take them from an enclosing ``tokenize_once``."""
    shared = _shared.get()
    if shared is None or not texts or not all(text in shared.rows for text in texts):
        return TokenizedEssays.from_texts(texts)
    return shared.tokenized.take(np.array([shared.rows[text] for text in texts]))
