"""Open the pickles of 0.1.0 and 0.2.0, whose classes have moved or changed since."""

import bz2
import gzip
import io
import json
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from joblib.numpy_pickle import NumpyUnpickler

import sklearn_lsa
from sklearn_lsa.legacy import estimators_0_1
from sklearn_lsa.legacy.grader_files import upgrade_model
from sklearn_lsa.matching.wordings import Wordings
from sklearn_lsa.pickles import VERSION_KEY

_CHANGED_SINCE_0_1 = ("evaluation", "scoring", "semantics", "tutoring")
_UNCHANGED_SINCE_0_1 = ("scoring.knn", "scoring.neighbours")
# What joblib's compressed files begin with.
_DECOMPRESSORS: dict[bytes, Callable[[bytes], bytes]] = {
    b"\x1f\x8b": gzip.decompress,
    b"x": zlib.decompress,
    b"BZh": bz2.decompress,
    b"\xfd7zXZ": lzma.decompress,
    b"]\x00\x00": lzma.decompress,
}


def migrate_pickle(path: str | os.PathLike[str]) -> Any:
    """Open a file that pickle, joblib or skops wrote with sklearn-lsa 0.1.0 or 0.2.0.

    Each estimator that has changed is rebuilt from what it holds, wherever it is: in
    a pipeline, a search or a dict. A grader of 0.1.0 is fitted again. Like
    ``pickle.load``, this runs code from the file, so open only files that you trust.

    Parameters
    ----------
    path : str or path
        The file, which is left as it is.

    Returns
    -------
    stored : object
        What was stored, ready to use and to save again.

    Examples
    --------
    >>> from sklearn_lsa import migrate_pickle
    >>> grader = migrate_pickle("grader.pickle")  # doctest: +SKIP
    """
    data = Path(path).read_bytes()
    for start, decompress in _DECOMPRESSORS.items():
        if data.startswith(start):
            data = decompress(data)
    if data.startswith(b"PK"):
        return _load_skops(data)
    place_of = _place_of_0_2 if VERSION_KEY.encode() in data else _place_of_0_1

    class Unpickler(NumpyUnpickler):
        def find_class(self, module: str, name: str) -> Any:
            return super().find_class(*place_of(module, name))

    # It reads plain pickles too. The type of its third parameter varies by release.
    return Unpickler(os.fspath(path), io.BytesIO(data), None).load()


def _place_of_0_1(module: str, name: str) -> tuple[str, str]:
    """Return the module and name of the class that takes an old class's state."""
    package, _, inner = module.partition(".")
    is_changed = (
        inner.startswith(_CHANGED_SINCE_0_1) and inner not in _UNCHANGED_SINCE_0_1
    )
    if package != "sklearn_lsa" or not is_changed:
        return module, name
    if hasattr(estimators_0_1, f"Old{name}"):
        return estimators_0_1.__name__, f"Old{name}"
    return (
        (package, name)
        if name in dir(sklearn_lsa)
        else (estimators_0_1.__name__, "Part")
    )


def _place_of_0_2(module: str, name: str) -> tuple[str, str]:
    """Do the same for 0.2.0. Later pickles name none of these private classes."""
    if module.startswith("sklearn_lsa.grading"):
        if name == "EssayGrader":
            return __name__, "_Grader"
        return (module, name) if name in dir(sklearn_lsa) else (__name__, "_Attributes")
    if name == "Wordings":
        return __name__, "_Wordings"
    for moved in "matching", "word_vectors":
        if module.startswith(f"sklearn_lsa.tutoring.{moved}"):
            return module.replace("tutoring", "matching").replace(
                ".matching.matching", ".matching"
            ), name
    return module, name


class _Attributes(dict[str, Any]):
    """A private part of a grader, as plain data."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.update(state)


class _Wordings(estimators_0_1.Old):
    def rebuild(self) -> Any:
        new = object.__new__(Wordings)
        vars(new).update(vars(self))
        new.find_stems()  # 0.2.0 had another stemmer
        new.terms.is_lone_negator = np.ones_like(new.terms.is_content)
        new.find_requirements()
        new.meaning *= 0.15  # a related word earned about this share of today's credit
        return new


class _Grader(estimators_0_1.Old):
    def rebuild(self) -> Any:
        state = dict(vars(self))
        if "_model" in state:
            state["_fitted"] = upgrade_model(state.pop("_model"), state.pop("_columns"))
        new: Any = sklearn_lsa.EssayGrader()
        new.__setstate__(state)
        return new


def _load_skops(data: bytes) -> Any:
    import skops.io  # whoever has such a file has skops

    def rename(node: dict[str, Any]) -> dict[str, Any]:
        if isinstance(node.get("__module__"), str) and "__class__" in node:
            place = place_of(node["__module__"], node["__class__"])
            node["__module__"], node["__class__"] = place
        return node

    renamed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(renamed, "w") as new:
        is_0_1 = VERSION_KEY.encode() not in old.read("schema.json")
        place_of = _place_of_0_1 if is_0_1 else _place_of_0_2
        for name in old.namelist():
            content = old.read(name)
            if name == "schema.json":
                content = json.dumps(json.loads(content, object_hook=rename)).encode()
            new.writestr(name, content)
    data = renamed.getvalue()
    return skops.io.loads(data, trusted=skops.io.get_untrusted_types(data=data))
