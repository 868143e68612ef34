"""The file of a fitted ``LSAVectorizer``: a ZIP archive of JSON and plain arrays."""

from __future__ import annotations

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

import numpy as np
from numpy.lib.format import read_array, write_array
from numpy.typing import NDArray

from sklearn_lsa.atomic import atomic_path
from sklearn_lsa.text.tally import Tokenizer

if TYPE_CHECKING:
    from sklearn_lsa.space.vectorizer import LSAVectorizer

FilePath = str | os.PathLike[str]
_Vectorizer = TypeVar("_Vectorizer", bound="LSAVectorizer")

_FORMAT = "sklearn-lsa space"
_VERSION = 1
_HEADER = "header.json"
_ARRAYS = (
    "global_weights",
    "columns",
    "column_vectors",
    "singular_values",
    "explained_variance_ratio",
)
# What zipfile, json and NumPy raise on broken bytes, and our checks on wrong contents.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


def save(vectorizer: LSAVectorizer, path: FilePath) -> None:
    """Write a fitted vectorizer to ``path``."""
    counter, weighting = vectorizer.counter_, vectorizer.weighting_
    space = vectorizer.space_
    # The steps hold the parameters of the fit, whatever was set afterwards.
    parameters = (
        counter.get_params(deep=False) | weighting.get_params() | space.get_params()
    )
    if not isinstance(parameters["random_state"], Integral):
        parameters["random_state"] = None
    header = {
        "format": _FORMAT,
        "version": _VERSION,
        "custom_tokenizer": parameters.pop("tokenizer") is not None,
        "parameters": parameters,
        "words": counter.words_.tolist(),
    }
    with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        # ZipInfo leaves out the time, so the same space gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, default=_plain))
        for name in _ARRAYS:
            step = weighting if name == "global_weights" else space
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                write_array(member, getattr(step, f"{name}_"), allow_pickle=False)


def load(
    cls: type[_Vectorizer], path: FilePath, tokenizer: Tokenizer | None
) -> _Vectorizer:
    """Read the vectorizer that ``save`` wrote to ``path``."""
    with Path(path).open("rb") as file, _open_archive(file, path) as archive:
        header = _read_header(archive, path)
        _check_tokenizer(header, tokenizer, path)
        with _reporting_damage(path):
            arrays = {name: _read_array(archive, f"{name}.npy") for name in _ARRAYS}
            _check_contents(header["words"], arrays)
            vectorizer = cls(**header["parameters"], tokenizer=tokenizer)
            counter, weighting, space = vectorizer._new_steps()

    counter.words_ = np.array(header["words"], dtype=object)
    weighting.global_weights_ = arrays.pop("global_weights")
    weighting.n_features_in_ = space.n_features_in_ = len(counter.words_)
    for name, array in arrays.items():
        setattr(space, f"{name}_", array)
    space.n_components_ = len(space.singular_values_)
    vectorizer.counter_, vectorizer.weighting_ = counter, weighting
    vectorizer.space_ = space
    return vectorizer


def _plain(value: Any) -> Any:
    """Turn a NumPy number, or any collection of stop words, into what JSON holds."""
    return value.item() if isinstance(value, np.generic) else sorted(value)


@contextmanager
def _reporting_damage(path: FilePath) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise ValueError(
            f"{path} is damaged ({error}). Copy it again, or fit and save the space "
            "anew."
        ) from error


def _foreign_error(path: FilePath) -> ValueError:
    return ValueError(
        f"{path} is not a saved space. Pass a file that LSAVectorizer.save wrote; "
        "pickles and gensim models are not read."
    )


def _open_archive(file: BinaryIO, path: FilePath) -> zipfile.ZipFile:
    if file.read(2) != b"PK":
        raise _foreign_error(path)
    with _reporting_damage(path):
        return zipfile.ZipFile(file)


def _read_header(archive: zipfile.ZipFile, path: FilePath) -> dict[str, Any]:
    if _HEADER not in archive.namelist():
        raise _foreign_error(path)
    with _reporting_damage(path):
        # NumPy trusts an array's own header, so checksums come before any parsing.
        if broken := archive.testzip():
            raise ValueError(f"{broken} fails its checksum")
        header = json.loads(archive.read(_HEADER))
    if not isinstance(header, dict) or header.get("format") != _FORMAT:
        raise _foreign_error(path)
    with _reporting_damage(path):
        newer = header["version"] > _VERSION
    if newer:
        raise ValueError(
            f"{path} has format version {header['version']}, but this release reads "
            f"up to version {_VERSION}. Upgrade sklearn-lsa."
        )
    return header


def _check_tokenizer(
    header: dict[str, Any], tokenizer: Tokenizer | None, path: FilePath
) -> None:
    """Refuse to split texts in another way than the space was trained with."""
    if header.get("custom_tokenizer"):
        if not callable(tokenizer):
            raise ValueError(
                f"{path} was fitted with a custom tokenizer, and a file holds no code. "
                "Pass the same function: LSAVectorizer.load(path, tokenizer=...)."
            )
    elif tokenizer is not None:
        raise ValueError(
            f"{path} was fitted with the built-in tokenizer. Leave out tokenizer."
        )


def _read_array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(name) as member:
        return read_array(member, allow_pickle=False)


def _check_contents(words: Any, arrays: dict[str, NDArray[Any]]) -> None:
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
    for name, array in arrays.items():
        if array.shape != shapes[name]:
            raise ValueError(f"{name} has shape {array.shape}, not {shapes[name]}")
        kind = "i" if name == "columns" else "f"
        if not array.size or array.dtype.kind != kind or not np.isfinite(array).all():
            raise ValueError(f"{name} does not hold usable numbers")
    if (np.diff(columns, prepend=-1, append=len(words)) <= 0).any():
        raise ValueError("columns does not point at the words in order")
    if values.min() <= 0:
        raise ValueError("a singular value is not positive")
