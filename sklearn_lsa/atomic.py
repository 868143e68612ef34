"""Write a file so that readers see the old one or the new one, never a part."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_ACCESS_LIST = "system.posix_acl_access"


def check_target(path: str | os.PathLike[str]) -> Path:
    """Return the file that ``path`` leads to, or say why none can be written there."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: its folder does not exist.")
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a folder. Name a file.")
    if target.exists() and not target.is_file():
        raise OSError(f"Cannot replace {path}: it is a device or a pipe. Name a file.")
    return target


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path beside ``path``, which replaces ``path`` on success.

    The temporary path has the same suffix, for writers that go by it.
    A file that is replaced keeps its permissions, and a link keeps pointing to it.
    """
    target = check_target(path)
    # Not by tempfile, whose files and folders are readable by their owner alone.
    temporary = target.with_name(f".{secrets.token_hex(4)}{Path(path).suffix[:20]}")
    try:
        # While it is written, the file is no more open than the one that it replaces.
        temporary.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            _copy_access(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _copy_access(old: Path, new: Path) -> None:
    """Give ``new`` the group, access list and mode of ``old``, or else less access."""
    status = old.stat()
    mode = stat.S_IMODE(status.st_mode)
    try:
        if status.st_gid != new.stat().st_gid:
            os.chown(new, -1, status.st_gid)
        # With an access list, the mode's group bits are a mask over its entries.
        if _has_access_list(old):
            os.setxattr(new, _ACCESS_LIST, os.getxattr(old, _ACCESS_LIST))
        elif _has_access_list(new):  # inherited from the folder
            os.removexattr(new, _ACCESS_LIST)
    except OSError:
        mode &= stat.S_IRWXU
    new.chmod(mode)


def _has_access_list(path: Path) -> bool:
    # Python has this call on Linux alone, and some file systems refuse it.
    with suppress(AttributeError, OSError):
        return _ACCESS_LIST in os.listxattr(path)
    return False
