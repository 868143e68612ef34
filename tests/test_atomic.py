import pytest

from sklearn_lsa.atomic import atomic_path


def test_the_file_changes_only_at_the_end(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("old")
    with atomic_path(path) as temporary:
        temporary.write_text("new")
        assert (temporary.name, path.read_text()) == ("scores.csv", "old")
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


@pytest.mark.parametrize(
    ("name", "message"), [("absent/a", "folder does not exist"), (".", "is a folder")]
)
def test_a_path_that_cannot_be_a_file(tmp_path, name, message):
    with pytest.raises(OSError, match=message), atomic_path(tmp_path / name):
        pass
