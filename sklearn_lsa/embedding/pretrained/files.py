"""Find a model's files, in a folder or on the Hugging Face Hub, and their revision."""

import hashlib
import os
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from sklearn_lsa.extras import import_extra

# No Python file is ever fetched. Weights in PyTorch's format are read as tensors only.
_WEIGHTS, _OLDER_WEIGHTS = "*.safetensors", "pytorch_model*.bin"
_FILES = ["*.json", "*.txt", "*.model", _WEIGHTS]


def find_model(model: str | os.PathLike[str], revision: str | None) -> tuple[Path, str]:
    """Return the folder that holds a model, and its commit or its files' digest."""
    if not isinstance(model, str | os.PathLike) or model == "":
        raise TypeError(
            f"model must be a Hugging Face name or a folder, got {model!r}."
        )
    folder = Path(model).expanduser()
    if isinstance(model, str) and not folder.is_dir():
        folder = _download(model, revision)
        return folder, folder.name
    if not (folder / "config.json").is_file():
        raise FileNotFoundError(
            f"{model} is not a model's folder: it has no config.json."
        )
    paths = _find(folder, *_FILES, _OLDER_WEIGHTS)
    digest = _digest(
        tuple((path.absolute(), path.stat().st_ctime_ns) for path in paths)
    )
    if revision not in (None, digest):
        raise ValueError(
            f"The model in {model} is revision {digest}, not {revision}. Its files "
            "have changed: restore them, or train again with this model."
        )
    return folder, digest


@cache
def _download(name: str, revision: str | None) -> Path:
    hub = import_extra("huggingface_hub", "pretrained")
    fetch = partial(
        hub.snapshot_download, name, revision=revision, ignore_patterns="*/*"
    )
    # Once downloaded, a model needs no network, and does not change by itself.
    with suppress(OSError, ValueError):
        folder = Path(fetch(allow_patterns=_FILES, local_files_only=True))
        if _find(folder, _WEIGHTS, _OLDER_WEIGHTS) and _find(folder, "tokenizer*"):
            return folder
    try:
        folder = Path(fetch(allow_patterns=_FILES))
        if not _find(folder, _WEIGHTS):
            fetch(allow_patterns=_OLDER_WEIGHTS)
    except Exception as error:  # a proxy's refusal is an error of the HTTP library
        version = f" at revision {revision}" if revision else ""
        raise OSError(
            f"The model {name!r}{version} is not a folder, and could not be fetched "
            "from the Hugging Face Hub. Check the name and the network, or give the "
            f"folder of a downloaded model. The cause: {error}"
        ) from error
    return folder


def _find(folder: Path, *patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in folder.glob(pattern))


@cache
def _digest(files: tuple[tuple[Path, int], ...]) -> str:
    """Hash the files' contents. Their times are there to renew the cached answer."""
    digest = hashlib.sha256()
    for path, _ in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
