"""Files of a JSON header and named arrays in a ZIP archive, which hold no code."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_lsa.atomic import atomic_path

FilePath = str | os.PathLike[str]
Header = dict[str, Any]
Arrays = dict[str, NDArray[Any]]

_HEADER = "header.json"
# What zipfile, json and NumPy raise on broken bytes, and readers on wrong contents.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(AttributeError, LookupError, TypeError, ValueError),
)


@dataclass(frozen=True)
class ArchiveFormat:
    """A kind of file: what it holds, its latest version, and the method to write it."""

    kind: str
    version: int
    writer: str
    compression: int = zipfile.ZIP_STORED

    def write(self, path: FilePath, header: Header, arrays: Mapping[str, Any]) -> None:
        """Write the whole file or, on an error, leave ``path`` as it was."""
        stamp = {"format": f"sklearn-lsa {self.kind}", "version": self.version}
        text = json.dumps(stamp | header, default=_to_json)
        with (
            atomic_path(path) as temporary,
            zipfile.ZipFile(
                temporary, "w", self.compression, compresslevel=1
            ) as archive,
        ):
            # ZipInfo leaves out the time, so the same contents give the same bytes.
            archive.writestr(zipfile.ZipInfo(_HEADER), text, self.compression)
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)

    def read(self, path: FilePath) -> tuple[Header, Arrays]:
        """Read a file of this or an earlier version; ``header["version"]`` tells."""
        with Path(path).open("rb") as file, self.reporting_damage(path):
            header, arrays = _read_members(file)
            is_ours = header.get("format") == f"sklearn-lsa {self.kind}"
            is_newer = is_ours and header["version"] > self.version
        if not is_ours:
            raise ValueError(
                f"{path} is not a saved {self.kind}. Pass a file that {self.writer} "
                "wrote; pickles and other libraries' models are not read."
            )
        if is_newer:
            raise ValueError(
                f"{path} has format version {header['version']}, but this release "
                f"reads up to version {self.version}. Upgrade sklearn-lsa."
            )
        return header, arrays

    @contextmanager
    def reporting_damage(self, path: FilePath) -> Iterator[None]:
        """Turn any error in using the contents into one that names ``path``."""
        try:
            yield
        except _DAMAGE as error:
            raise ValueError(
                f"{path} is damaged ({error}). Copy it again, or fit and save the "
                f"{self.kind} anew."
            ) from error


def _read_members(file: Any) -> tuple[Header, Arrays]:
    """Return the header and the arrays, or nothing for a file without a header."""
    if file.read(4) != b"PK\x03\x04":
        return {}, {}
    file.seek(0)
    with np.load(file, allow_pickle=False) as archive:
        if _HEADER not in archive.files:
            return {}, {}
        # NumPy trusts an array's own header, so checksums come before any parsing.
        if broken := archive.zip.testzip():
            raise ValueError(f"{broken} fails its checksum")
        arrays = dict(archive)
    return json.loads(arrays.pop(_HEADER)), arrays


def _to_json(value: Any) -> Any:
    """Turn NumPy values and other collections into what JSON holds."""
    return value.tolist() if hasattr(value, "tolist") else sorted(value)
