"""Turn whatever holds a user's texts into a list of strings."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from sklearn.utils import Tags

from sklearn_lsa.text.sequences import TokenizedTexts

_SURROGATE = re.compile("[\ud800-\udfff]")


def check_documents(documents: Any, name: str = "X") -> list[str]:
    """Return the texts in a sequence, generator, Series or one-column table."""
    if isinstance(documents, TokenizedTexts):
        return documents
    texts = rows_of(documents, name)
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise not_text_error(text, f"Row {row} of {name}")
    return list(map(_without_surrogates, texts))


def pieces_of(documents: Any, name: str = "X") -> list[Sequence[str]]:
    """Return each text as a list: of its words or sentences if it comes so."""
    rows = rows_of(documents, name)
    for row, text in enumerate(rows):
        if isinstance(text, list | tuple | np.ndarray):
            rows[row] = check_documents(text, f"{name}[{row}]")
        else:
            rows[row] = [check_text(text, f"Row {row} of {name}")]
    if len(rows) > 1 and len(set(map(len, rows))) == 1:
        # An id or a name beside each text would be counted as part of it.
        columns = zip(*rows, strict=True)
        if len({any(" " in cell for cell in column) for column in columns}) > 1:
            raise ValueError(
                f"{name} looks like a table of {len(rows[0])} columns, and not like "
                "lists of words or sentences. Select the column that holds the text."
            )
    return rows


def join_pieces(documents: Any, name: str = "X") -> list[str]:
    """Return texts, joining those that come as lists of words or of sentences."""
    if isinstance(documents, TokenizedTexts):
        return documents
    rows = rows_of(documents, name)
    if all(isinstance(row, str) for row in rows):
        return rows
    return [
        ("\u2029" if any(" " in piece for piece in pieces) else " ").join(pieces)
        for pieces in pieces_of(rows, name)
    ]


def check_text(text: Any, name: str) -> str:
    """Return ``text`` if it is one string."""
    if not isinstance(text, str):
        raise not_text_error(text, name)
    return _without_surrogates(text)


def _without_surrogates(text: str) -> str:
    """Replace what is left of an emoji that was cut in half: pandas cannot hold it."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def one_or_many(texts: Any, name: str) -> list[str]:
    """Return the texts of an argument that takes one string or several."""
    return [texts] if isinstance(texts, str) else check_documents(texts, name)


def rows_of(documents: Any, name: str = "X") -> list[Any]:
    """List the rows of a one-column container without looking inside them."""
    if type(documents) is list:
        return documents.copy()
    if isinstance(documents, np.ndarray) and documents.ndim == 0:
        documents = documents.item()
    if isinstance(documents, str | bytes):
        raise TypeError(
            f"{name} must be a collection of texts, but is one "
            f"{type(documents).__name__}. For a single text, pass [text]."
        )
    shape = getattr(documents, "shape", ())
    if len(shape) > 1:
        if shape[1:] != (1,):
            raise ValueError(
                f"{name} must be one column of texts, but has shape {shape}. "
                "Select the column that holds the text."
            )
        return np.asarray(documents, dtype=object).ravel().tolist()
    # A set has no order to match scores by, and a mapping would yield its keys.
    if isinstance(documents, Set | Mapping) or not isinstance(documents, Iterable):
        raise TypeError(
            f"{name} must be a list or column of texts, got {type(documents).__name__}."
        )
    for to_list in ("tolist", "to_pylist"):
        if hasattr(documents, to_list):
            return getattr(documents, to_list)()
    return list(documents)


def index_of(*columns: Any) -> Any:
    """Return the index of the first Series or DataFrame, for a result to keep."""
    import pandas as pd  # slow to import, and only results that are tables need it

    tables = (c for c in columns if isinstance(c, pd.Series | pd.DataFrame))
    return next((table.index for table in tables), None)


def not_text_error(value: Any, place: str) -> Exception:
    """Build the error for a ``value`` found at ``place`` where text belongs."""
    import pandas as pd  # slow to import, and only needed to word the error

    if isinstance(value, bytes):
        return TypeError(f"{place} is bytes, not text. Decode it first.")
    if pd.isna(value) is True:
        return ValueError(
            f"{place} is missing ({value!r}). Drop it, or use '' for an empty text."
        )
    return TypeError(f"{place} must be a string, got {type(value).__name__}.")


class TextInputMixin:
    """Tell scikit-learn that an estimator's ``X`` is a column of texts."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.string = True
        tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags
