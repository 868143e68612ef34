"""Turn a fitted grader into the records that ``format.toml`` lists, and back."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from pkgutil import resolve_name
from typing import Any

import numpy as np
from scipy import sparse

FORMAT = tomllib.loads((files(__package__) / "format.toml").read_text("utf-8"))
_CLASSES = {kind: "sklearn_lsa." + FORMAT[kind].pop("_class") for kind in FORMAT}
_NUMBERS: dict[str, Any] = {"float": float, "int": int, "bool": bool, "hash": np.uint64}
_ARRAY = re.compile(r"(\w+)\[(.+)\](?: < (\w+))?")


def to_record(value: Any, kind: str = "grader") -> Any:
    """Return a fitted part as dicts, lists, numbers, arrays and spaces."""
    if value is None:
        return None
    kind, (container, _, item) = kind.removesuffix(" or none"), kind.partition(" of ")
    if container == "list":
        return [to_record(each, item) for each in value]
    if container == "dict":
        return {key: to_record(each, item) for key, each in value.items()}
    if kind in FORMAT:
        return {name: to_record(getattr(value, a), k) for name, a, k in _fields(kind)}
    if kind.startswith("postings"):
        return {"indices": value.indices, "indptr": value.indptr, "shape": value.shape}
    return _NUMBERS[kind](value) if kind in _NUMBERS else value


def from_record(
    record: Any, kind: str = "grader", sizes: dict[str, int] | None = None
) -> Any:
    """Undo ``to_record``, and refuse a record that does not match the format."""
    if record is None and kind.endswith(" or none"):
        return None
    kind, (container, _, item) = kind.removesuffix(" or none"), kind.partition(" of ")
    sizes = {"traits": len(record["traits"])} if sizes is None else sizes
    if container == "list":
        return [from_record(each, item, dict(sizes)) for each in record]
    if container == "dict":
        return {key: from_record(v, item, dict(sizes)) for key, v in record.items()}
    if kind in FORMAT:
        if wrong := record.keys() ^ FORMAT[kind].keys():
            raise ValueError(f"a record of {kind} has or lacks {min(wrong)!r}")
        # These occur more than once in their parent, each with sizes of its own.
        sizes = dict(sizes) if kind in ("counts", "index") else sizes
        part: Any = object.__new__(resolve_name(_CLASSES[kind]))
        for name, attribute, field_kind in _fields(kind):
            vars(part)[attribute] = from_record(record[name], field_kind, sizes)
        return part
    if found := _ARRAY.fullmatch(kind):
        return _check_array(record, found[1], found[2], found[3], sizes)
    return _NUMBERS[kind](record) if kind in _NUMBERS else record


def _fields(kind: str) -> Iterator[tuple[str, str, str]]:
    """Yield each field's stored name, its attribute and its type."""
    for name, entry in FORMAT[kind].items():
        attribute, _, field_kind = entry.rpartition(": ")
        yield name, attribute or name, field_kind


def _check_array(
    stored: Any, dtype: str, shape: str, bound: str | None, sizes: dict[str, int]
) -> Any:
    if dtype == "postings":
        ones = np.ones(len(stored["indices"]), np.int32)
        array = sparse.csr_array(
            (ones, stored["indices"], stored["indptr"]), stored["shape"]
        )
        # SciPy's products do not check that indices are in bounds.
        array.check_format()
    else:
        array = stored.astype(_NUMBERS[dtype], casting="same_kind", copy=False)
    for name, size in zip(shape.split(", "), array.shape, strict=True):
        if size != (int(name) if name.isdigit() else sizes.setdefault(name, size)):
            raise ValueError(f"an array of {shape} has the shape {array.shape}")
    if bound and not ((array >= 0) & (array < sizes[bound])).all():
        raise ValueError(f"an array points past the {bound}")
    return array
