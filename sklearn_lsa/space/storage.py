"""The fitted steps of an ``LSAVectorizer`` as a JSON header and arrays, and back."""

from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from sklearn_lsa.archive import ArchiveFormat, Arrays, FilePath, Header
from sklearn_lsa.parameters import check_choice, check_count
from sklearn_lsa.space.decomposition import LSASpace
from sklearn_lsa.space.solvers.lanczos import Floats
from sklearn_lsa.space.weighting import LogEntropyTransformer
from sklearn_lsa.space.word2vec import ImportedWordCounter
from sklearn_lsa.text.counter import WordCounter
from sklearn_lsa.text.tally import Tokenizer

Steps = tuple[WordCounter, LogEntropyTransformer, LSASpace]

SPACE_FILE = ArchiveFormat("space", 3, "LSAVectorizer.save")
_SPACE_ARRAYS = (
    "columns",
    "column_vectors",
    "singular_values",
    "explained_variance_ratio",
)


def parameters_of(steps: Steps) -> dict[str, Any]:
    """Return the parameters of the fit, whatever was set on the vectorizer since."""
    return {k: v for step in steps for k, v in step.get_params(deep=False).items()}


def new_steps(parameters: dict[str, Any]) -> Steps:
    """Build unfitted steps, refusing bad parameters before any long work."""
    steps = WordCounter(), LogEntropyTransformer(), LSASpace()
    for step in steps:
        names = step.get_params().keys() & parameters.keys()
        step.set_params(**{name: parameters[name] for name in names})
        step._check_parameters()
    return steps


def pack(steps: Steps) -> tuple[Header, Arrays]:
    """Describe fitted steps."""
    counter, weighting, space = steps
    parameters = parameters_of(steps)
    if not isinstance(parameters["random_state"], Integral):
        parameters["random_state"] = None
    header = {
        "custom_tokenizer": parameters.pop("tokenizer") is not None,
        "parameters": parameters,
        "word_rules": _word_rules(counter),
        "n_passages": weighting._n_passages,
        "words": counter.words_.tolist(),
        "language_stop_words": counter._language_stop_words,
    }
    arrays = {name: getattr(space, f"{name}_") for name in _SPACE_ARRAYS}
    arrays |= {
        "global_weights": weighting.global_weights_,
        "word_sums": weighting._word_sums,
        "column_moments": space._moments,
        "gram": space._gram,
    }
    return header, {name: a for name, a in arrays.items() if a is not None}


def unpack(header: Header, arrays: Arrays, tokenizer: Tokenizer | None) -> Steps:
    """Rebuild the steps that ``pack`` described."""
    _check_contents(header["words"], arrays)
    counter, weighting, space = new_steps(
        header["parameters"] | {"tokenizer": tokenizer}
    )
    rules = header.get("word_rules", "0.1")
    check_choice(rules, "word_rules", ["0.1", "0.2", "imported"])
    if rules == "imported":
        counter = ImportedWordCounter(tokenizer=tokenizer)
    counter._has_0_1_words = rules == "0.1"
    counter._language_stop_words = header.get("language_stop_words", ())
    counter.words_ = np.array(header["words"], dtype=object)
    weighting.global_weights_ = arrays["global_weights"]
    weighting.n_features_in_ = space.n_features_in_ = len(counter.words_)
    for name in _SPACE_ARRAYS:
        setattr(space, f"{name}_", arrays[name])
    space.n_components_ = len(space.singular_values_)
    space._gram = arrays.get("gram")
    if "word_sums" in arrays:
        weighting._word_sums, space._moments = (
            arrays["word_sums"],
            arrays["column_moments"],
        )
        weighting._n_passages = check_count(header["n_passages"], "n_passages")
    return counter, weighting, space


def imported_steps(words: list[str], vectors: Floats, tokenizer: Any) -> Steps:
    """Build steps that add up the given vectors; of a repeated word, the first."""
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        raise ValueError(
            f"The vector of {words[finite.argmin()]!r} has NaN or infinity."
        )
    first = ~pd.Index(words, dtype=object).duplicated()
    n_words, k = first.sum(), vectors.shape[1]
    header = {
        "word_rules": "imported",
        "parameters": {"n_components": k},
        "words": list(compress(words, first)),
    }
    arrays = {
        "global_weights": np.ones(n_words),
        "columns": np.arange(n_words),
        "column_vectors": np.ascontiguousarray(
            vectors if first.all() else vectors[first]
        ),
        "singular_values": np.ones(k, vectors.dtype),
        "explained_variance_ratio": np.zeros(k),
    }
    return unpack(header, arrays, tokenizer)


def _word_rules(counter: WordCounter) -> str:
    if isinstance(counter, ImportedWordCounter):
        return "imported"
    return "0.1" if counter._has_0_1_words else "0.2"


def check_tokenizer(header: Header, tokenizer: Any, path: FilePath) -> None:
    """Refuse to split texts in another way than the space was trained with."""
    if header.get("custom_tokenizer"):
        if not callable(tokenizer):
            raise ValueError(
                f"{path} was fitted with a custom tokenizer, and a file holds no code. "
                "Pass the same function: load(path, tokenizer=...)."
            )
    elif tokenizer is not None:
        raise ValueError(
            f"{path} was fitted with the built-in tokenizer. Leave out tokenizer."
        )


def _check_contents(words: Any, arrays: Arrays) -> None:
    """Refuse parts that do not fit together, which would give wrong vectors."""
    if not isinstance(words, list) or not all(isinstance(w, str) for w in words):
        raise ValueError("the words are not a list of strings")
    if len(set(words)) < len(words):
        raise ValueError("a word is listed twice")
    columns, values = arrays["columns"], arrays["singular_values"]
    shapes = {
        "global_weights": (len(words),),
        "columns": (columns.size,),
        "column_vectors": (columns.size, values.size),
        "singular_values": (values.size,),
        "explained_variance_ratio": (values.size,),
    }
    optional = {
        "word_sums": (3, len(words)),
        "column_moments": (2, columns.size),
        "gram": (values.size, values.size),
    }
    shapes |= {name: optional[name] for name in optional.keys() & arrays.keys()}
    for name, shape in shapes.items():
        if (array := arrays[name]).shape != shape:
            raise ValueError(f"{name} has shape {array.shape}, not {shape}")
        kind = "i" if name == "columns" else "f"
        if not array.size or array.dtype.kind != kind or not np.isfinite(array).all():
            raise ValueError(f"{name} does not hold usable numbers")
    if (np.diff(columns, prepend=-1, append=len(words)) <= 0).any():
        raise ValueError("columns does not point at the words in order")
    if values.min() <= 0:
        raise ValueError("a singular value is not positive")
