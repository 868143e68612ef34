"""The file of a fitted grader: its records as JSON, with their arrays beside it."""

import os
import warnings
import zipfile
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from sklearn_lsa.archive import ArchiveFormat, Arrays, FilePath, Header
from sklearn_lsa.arrays import Scores
from sklearn_lsa.embedding.pretrained import PretrainedEncoder
from sklearn_lsa.grading.fitted import FittedGrader
from sklearn_lsa.grading.storage.records import from_record, to_record
from sklearn_lsa.legacy import grader_files, redaction
from sklearn_lsa.space.storage import check_tokenizer
from sklearn_lsa.space.vectorizer import LSAVectorizer
from sklearn_lsa.text.tally import Tokenizer

GRADER_FILE = ArchiveFormat("grader", 3, "EssayGrader.save", zipfile.ZIP_DEFLATED)


class Saved(NamedTuple):
    """What a grader's file holds."""

    parameters: dict[str, Any]
    fitted: FittedGrader
    held_out: Scores
    metadata: dict[str, Any]


def write_grader(path: FilePath, saved: Saved, *, keep_texts: bool) -> None:
    """Write a grader's parameters and what it has learned."""
    parameters = dict(saved.parameters)
    encoder, vectorizer = parameters.pop("encoder"), parameters.pop("vectorizer")
    # A copy, since a grader of an earlier release is changed in place.
    record = to_record(redaction.redact(from_record(to_record(saved.fitted))))
    for prompt in record["prompts"].values():
        if prompt["examples"] and not keep_texts:
            prompt["examples"]["texts"] = [""] * len(prompt["examples"]["texts"])
    kernel = saved.fitted.stages().regressor.kernel_
    n_essays, n_dimensions = kernel.directions_.shape
    if (
        isinstance(vectorizer, LSAVectorizer | FrozenEstimator)
        and not keep_texts
        and 3 * n_dimensions > n_essays
    ):
        warnings.warn(
            f"With {n_dimensions} dimensions for {n_essays} essays, the file shows "
            "which words each essay has. The default space does not.",
            stacklevel=3,
        )
    state = saved._asdict() | {"parameters": parameters, "fitted": record}
    arrays: Arrays = {}
    spaces: list[LSAVectorizer] = []
    header = {key: _pack(value, key, arrays, spaces) for key, value in state.items()}
    header["spaces"] = _pack([space._pack() for space in spaces], "spaces", arrays, [])
    # The spaces show that the vectorizer is LSA, and hold its parameters.
    is_frozen = isinstance(vectorizer, FrozenEstimator)
    header["vectorizer"] = "frozen" if is_frozen else vectorizer and "given"
    header["encoder"] = encoder and _describe(encoder)
    GRADER_FILE.write(path, header, arrays)


def read_grader(path: FilePath, encoder: Any, tokenizer: Tokenizer | None) -> Saved:
    """Read what ``write_grader`` was given, in this or an earlier release."""
    header, arrays = GRADER_FILE.read(path)
    with GRADER_FILE.reporting_damage(path):
        is_old = header["version"] < GRADER_FILE.version
        packed = (
            grader_files.spaces(header, arrays)
            if is_old
            else _unpack(header["spaces"], arrays, [])
        )
        first_space = packed[0][0]
    check_tokenizer(first_space, tokenizer, path)
    with GRADER_FILE.reporting_damage(path):
        spaces = [LSAVectorizer._unpack(own, a, tokenizer) for own, a in packed]
        state = (grader_files.upgrade if is_old else _unpack)(header, arrays, spaces)
        saved = Saved(*map(state.__getitem__, Saved._fields))
        saved = saved._replace(fitted=from_record(saved.fitted))
        wrap = {"frozen": FrozenEstimator, "given": clone}.get(state["vectorizer"])
        saved.parameters["vectorizer"] = wrap and wrap(spaces[0])
        saved_encoder = state["encoder"]
    saved.parameters["encoder"] = _same_encoder(saved_encoder, encoder, path)
    return saved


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


def _pack(value: Any, name: str, arrays: Arrays, spaces: list[LSAVectorizer]) -> Any:
    """Turn a value into JSON, collecting its spaces, and its arrays by their paths."""
    if isinstance(value, np.ndarray) and value.dtype.kind not in "OUT":
        is_count = value.dtype.kind == "i" and value.min(initial=0) >= 0
        arrays[name] = (
            value.astype(np.min_scalar_type(value.max(initial=0)))
            if is_count
            else value
        )
        return {"$array": name, "dtype": value.dtype.name}
    if value is None or isinstance(
        value, bool | int | float | str | np.number | np.bool_
    ):
        return value
    if isinstance(value, Mapping):
        if all(isinstance(key, str) and key.isidentifier() for key in value):
            return {
                k: _pack(v, f"{name}.{k}", arrays, spaces) for k, v in value.items()
            }
        return {"$dict": _pack(list(map(list, value.items())), name, arrays, spaces)}
    # Parameters may come in any container.
    if isinstance(value, list | tuple | range | np.ndarray | pd.Series | pd.Index):
        items = [_pack(v, f"{name}.{i}", arrays, spaces) for i, v in enumerate(value)]
        return {"$tuple": items} if isinstance(value, tuple) else items
    if type(value) is not LSAVectorizer:
        raise TypeError(
            f"A grader's file holds no code, so it cannot hold a "
            f"{type(value).__name__} (in {name.partition('.')[0]}). It takes plain "
            "values, and an LSAVectorizer as the space. Or else pickle the grader."
        )
    # Prompts may share a space, which is written once.
    if value not in spaces:
        spaces.append(value)
    return {"$space": spaces.index(value)}


def _unpack(packed: Any, arrays: Arrays, spaces: list[LSAVectorizer]) -> Any:
    match packed:
        case list():
            return [_unpack(item, arrays, spaces) for item in packed]
        case {"$tuple": items}:
            return tuple(_unpack(items, arrays, spaces))
        case {"$dict": pairs}:
            return dict(_unpack(pairs, arrays, spaces))
        case {"$array": name, "dtype": dtype}:
            return arrays[name].astype(dtype, copy=False)
        case {"$space": number}:
            return spaces[number]
        case dict():
            return {key: _unpack(item, arrays, spaces) for key, item in packed.items()}
    return packed
