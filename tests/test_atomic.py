import os
import struct

import pytest

from sklearn_lsa.atomic import atomic_path


def test_the_file_changes_only_at_the_end(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("old")
    with atomic_path(path) as temporary:
        temporary.write_text("new")
        assert (temporary.suffix, path.read_text()) == (".csv", "old")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new"]


def test_an_interruption_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_path(tmp_path / "a") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_links_and_permissions_survive(tmp_path):
    path, link = tmp_path / "private", tmp_path / "link"
    path.touch(mode=0o600)
    mode = path.stat().st_mode
    link.symlink_to(path)
    with atomic_path(link) as temporary:
        temporary.write_text("new")
    assert link.is_symlink()
    assert (path.read_text(), path.stat().st_mode) == ("new", mode)


def access_list(path, kind="access"):
    """Let user 1 read and write, and the file's group do nothing."""
    entries = (1, 6, -1), (2, 6, 1), (4, 0, -1), (16, 6, -1), (32, 0, -1)
    value = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *e) for e in entries)
    try:
        os.setxattr(path, f"system.posix_acl_{kind}", value)
    except (AttributeError, OSError):
        pytest.skip("there are no access lists here")
    return value


def test_an_access_list_survives(tmp_path):
    (path := tmp_path / "a").touch()
    entries = access_list(path)
    with atomic_path(path) as temporary:
        temporary.write_text("new")
    assert os.getxattr(path, "system.posix_acl_access") == entries


def test_the_folders_access_list_is_not_added(tmp_path):
    (path := tmp_path / "a").touch(mode=0o640)
    access_list(tmp_path, "default")
    with atomic_path(path) as temporary:
        temporary.write_text("new")
    assert "system.posix_acl_access" not in os.listxattr(path)


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="needs root")
def test_the_group_survives_or_loses_its_access(tmp_path, monkeypatch):
    def replace():
        with atomic_path(path) as temporary:
            temporary.write_text("new")
        return path.stat().st_gid, path.stat().st_mode & 0o777

    def refuse(*_):
        raise PermissionError

    (path := tmp_path / "a").touch(mode=0o640)
    os.chown(path, -1, 1)
    assert replace() == (1, 0o640)
    monkeypatch.setattr(os, "chown", refuse)
    assert replace() == (os.getegid(), 0o600)


@pytest.mark.parametrize(
    ("name", "message"), [("absent/a", "folder does not exist"), (".", "is a folder")]
)
def test_a_path_that_cannot_be_a_file(tmp_path, name, message):
    with pytest.raises(OSError, match=message), atomic_path(tmp_path / name):
        pass
