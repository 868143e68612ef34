"""The file of a fitted grader: its parts as JSON, with their numbers in plain arrays.

A part is written as its kind and its attributes. The kinds below and the names of their
attributes are the format: renaming either needs a new version and a migration.
"""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from sklearn_lsa.archive import ArchiveFormat, Arrays, FilePath, Header
from sklearn_lsa.embedding.pretrained import PretrainedEncoder
from sklearn_lsa.grading import frequencies, ngram_index
from sklearn_lsa.grading.features import transformer, wording
from sklearn_lsa.grading.model import encoder_kernel, kernel, regressor, trees
from sklearn_lsa.grading.prompts import errors, models, phrases, scales, traits
from sklearn_lsa.grading.screening import (
    copies,
    flags,
    screen,
    source,
    topic,
    topic_words,
    word_order,
)
from sklearn_lsa.rating_scale import RatingScale
from sklearn_lsa.space.storage import check_tokenizer
from sklearn_lsa.space.vectorizer import LSAVectorizer
from sklearn_lsa.text.tally import Tokenizer

GRADER_FILE = ArchiveFormat("grader", 2, "EssayGrader.save")

_KINDS: dict[str, type] = {
    "grader": models.GraderModel,
    "prompt": models.PromptModel,
    "model": models.EssayModel,
    "trait": traits.TraitModel,
    "prompt scale": scales.PromptScale,
    "rating scale": RatingScale,
    "errors": errors.ErrorModel,
    "screen": screen.Screen,
    "source": source.Source,
    "word order": word_order.WordOrder,
    "topic": topic.TopicModel,
    "topic words": topic_words.TopicWords,
    "flagger": flags.Flagger,
    "copies": copies.CopyFinder,
    "document frequencies": frequencies.DocumentFrequencies,
    "n-gram counts": ngram_index.NgramCounts,
    "n-gram index": ngram_index.NgramIndex,
    "features": transformer.FeatureTransformer,
    "regressor": regressor.EssayRegressor,
    "kernel": kernel.EssayKernel,
    "wording kernel": wording.WordingKernel,
    "encoder kernel": encoder_kernel.EncoderKernel,
    "standardizer": kernel.Standardizer,
    "trees": trees.TreeSum,
    "examples": models.ScoredExamples,
    "phrases": phrases.KeyPhrases,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def write_grader(path: FilePath, state: dict[str, Any], *, keep_texts: bool) -> None:
    """Write a grader's parameters and what it has learned."""
    parameters = state["parameters"]
    encoder, vectorizer = parameters.pop("encoder"), parameters.pop("vectorizer")
    packer = _Packer(keep_texts=keep_texts)
    header = {"state": packer.pack(state), "parts": packer.parts}
    # The parts show that the vectorizer is LSA, and hold its parameters.
    header["vectorizer"] = (
        "frozen" if isinstance(vectorizer, FrozenEstimator) else vectorizer and "given"
    )
    header["encoder"] = encoder and _describe(encoder)
    GRADER_FILE.write(path, header, packer.arrays)


def read_grader(
    path: FilePath, encoder: Any, tokenizer: Tokenizer | None
) -> dict[str, Any]:
    """Read the state that ``write_grader`` was given."""
    header, arrays = GRADER_FILE.read(path)
    with GRADER_FILE.reporting_damage(path):
        spaces = [part["header"] for part in header["parts"] if part["kind"] == "space"]
        first_space, saved_encoder = spaces[0], header["encoder"]
    check_tokenizer(first_space, tokenizer, path)
    with GRADER_FILE.reporting_damage(path):
        state = _Unpacker(header["parts"], arrays, tokenizer).unpack(header["state"])
        space = state["model"].pooled.transformer.vectorizer
        wrap = {"frozen": FrozenEstimator, "given": clone}.get(header["vectorizer"])
        state["parameters"]["vectorizer"] = wrap and wrap(space)
    state["parameters"]["encoder"] = _same_encoder(saved_encoder, encoder, path)
    return state


def _describe(encoder: Any) -> Header:
    """Return what decides an encoder's vectors."""
    if not isinstance(encoder, PretrainedEncoder):
        raise TypeError(
            "A grader's file holds no code, so its encoder must be a PretrainedEncoder."
        )
    return {
        "model": os.fspath(encoder.model),
        "revision": encoder.revision_,
        "layer": encoder.layer_,
        "pooling": encoder.pooling,
        "precision": encoder.precision,
    }


def _same_encoder(saved: Header | None, given: Any, path: FilePath) -> Any:
    """Load the encoder that the file names, or check that ``given`` is that one."""
    saved = saved and {"pooling": "mean"} | saved  # the only one in format version 1
    if given is None:
        return saved and PretrainedEncoder(**saved).fit()
    given = clone(given).fit()
    # A folder may move, since its revision is a digest of its files, and another
    # machine may need another precision.
    found = _describe(given)
    deciding = "revision", "layer", "pooling"
    if saved is None or any(found[key] != saved[key] for key in deciding):
        raise ValueError(
            f"{path} was fitted with the encoder {saved}, not {found}. "
            "Leave out encoder, or fit the grader anew."
        )
    return given


class _Packer:
    """Turn values into JSON, collecting their ``parts`` and ``arrays``."""

    def __init__(self, *, keep_texts: bool) -> None:
        self.keep_texts = keep_texts
        self.parts: list[Header] = []
        self.arrays: Arrays = {}
        self._numbers: dict[int, int] = {}

    def pack(self, value: Any) -> Any:
        """Return a plain value as it is, and any other as a dict of its form."""
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list):
            return list(map(self.pack, value))
        if isinstance(value, tuple):
            return {"tuple": self.pack(list(value))}
        if isinstance(value, Mapping):
            return {"dict": self.pack(list(map(list, value.items())))}
        # Parameters may come in any container.
        if isinstance(value, range | pd.Series | pd.Index) or _holds_strings(value):
            return self.pack(list(value))
        if isinstance(value, np.ndarray):
            return self._pack_array(value)
        if sparse.issparse(value):
            parts = [value.data, value.indices, value.indptr]
            return {"csr": self.pack(parts), "shape": value.shape}
        # Prompts share parts, which are written once.
        if id(value) not in self._numbers:
            self.parts.append(self._pack_part(value))
            self._numbers[id(value)] = len(self.parts) - 1
        return {"part": self._numbers[id(value)]}

    def _pack_array(self, array: np.ndarray) -> Header:
        name, stored = str(len(self.arrays)), array
        if array.dtype == bool:
            stored = np.packbits(array)
        elif array.dtype.kind == "i" and array.min(initial=0) >= 0:
            stored = array.astype(np.min_scalar_type(array.max(initial=0)))
        self.arrays[name] = stored
        return {"array": name, "dtype": array.dtype.name, "shape": array.shape}

    def _pack_part(self, part: Any) -> Header:
        if type(part) in _NAMES:
            if isinstance(part, models.ScoredExamples) and not self.keep_texts:
                part = replace(part, texts=[""] * len(part.texts))
            return {"kind": _NAMES[type(part)], "attributes": self.pack(vars(part))}
        if type(part) is not LSAVectorizer:
            raise TypeError(
                f"A grader's file holds no code, so it cannot hold a "
                f"{type(part).__name__}. Use an LSAVectorizer, or pickle the grader."
            )
        header, arrays = part._pack()
        return {"kind": "space", "header": header, "arrays": self.pack(arrays)}


def _holds_strings(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "OUT"


class _Unpacker:
    """Undo ``_Packer``. Only known kinds are made, and none of their code is run."""

    def __init__(
        self, parts: list[Header], arrays: Arrays, tokenizer: Tokenizer | None
    ) -> None:
        self.arrays = arrays
        self.parts: list[Any] = []
        for part in parts:
            if part["kind"] == "space":
                space = part["header"], self.unpack(part["arrays"]), tokenizer
                self.parts.append(LSAVectorizer._unpack(*space))
            else:
                made: Any = object.__new__(_KINDS[part["kind"]])
                vars(made).update(self.unpack(part["attributes"]))
                self.parts.append(made)

    def unpack(self, packed: Any) -> Any:
        """Return the value that ``_Packer.pack`` was given."""
        match packed:
            case list():
                return list(map(self.unpack, packed))
            case {"tuple": items}:
                return tuple(self.unpack(items))
            case {"dict": pairs}:
                return dict(self.unpack(pairs))
            case {"array": name, "dtype": dtype, "shape": shape}:
                array = self.arrays[name]
                if dtype == "bool":
                    array = np.unpackbits(array, count=int(np.prod(shape)))
                return array.astype(dtype, copy=False).reshape(shape)
            case {"csr": parts, "shape": shape}:
                matrix = sparse.csr_array(tuple(self.unpack(parts)), tuple(shape))
                # SciPy's products do not check that indices are in bounds.
                matrix.check_format()
                return matrix
            case {"part": number}:
                return self.parts[number]
        return packed
