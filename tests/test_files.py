import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from portrait_style.errors import OutputError
from portrait_style.files import check_output, replacing


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.txt"
    path.write_text("old")
    return path


def test_the_file_changes_only_when_the_block_ends(old):
    with replacing(old) as temporary:
        temporary.write_text("new")
        assert (temporary.parent, temporary.suffix) == (old.parent, ".txt")
        assert old.read_text() == "old"
    assert old.read_text() == "new"
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize(
    ("failure", "raised", "message"),
    [
        (KeyboardInterrupt("stop"), KeyboardInterrupt, "stop"),
        (ValueError("bug"), ValueError, "bug"),
        (OSError(errno.ENOSPC, "No space left on device"), OutputError, r"old\.txt.*No space left"),
    ],
)
def test_a_failure_keeps_the_old_file_and_leaves_no_other(old, failure, raised, message):
    with pytest.raises(raised, match=message), replacing(old) as temporary:
        temporary.write_text("half")
        raise failure
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


def test_new_files_get_ordinary_permissions_and_old_ones_keep_theirs(old):
    new = old.with_name("new.txt")
    ordinary = old.stat().st_mode
    old.chmod(0o600)
    for path in (new, old):
        with replacing(path) as temporary:
            temporary.write_text("new")
    assert new.stat().st_mode == ordinary
    assert old.stat().st_mode & 0o777 == 0o600


def test_a_link_is_written_through(old):
    link = old.with_name("link.txt")
    link.symlink_to(old)
    with replacing(link) as temporary:
        temporary.write_text("new")
    assert link.is_symlink()
    assert old.read_text() == "new"


def test_the_longest_name_can_be_written(tmp_path):
    path = tmp_path / ("n" * 251 + ".txt")
    with replacing(check_output(path)) as temporary:
        temporary.write_text("new")
    assert path.read_text() == "new"


def test_an_existing_file_needs_overwrite(old):
    with pytest.raises(OutputError, match="--overwrite"):
        check_output(old)
    assert check_output(old, inputs=[old.with_name("missing.txt")], overwrite=True) == old
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_never_overwritten(old, link):
    alias = old.with_name("alias.txt")
    link(old, alias)
    for output, source in [(old, old), (alias, old), (old, alias)]:
        with pytest.raises(OutputError, match="is an input"):
            check_output(output, inputs=[source], overwrite=True)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing/out.txt", "no folder"),
        ("old.txt/out.txt", "no folder"),
        (".", "is a folder"),
        ("pipe", "device or pipe"),
        ("n" * 300, "too long"),
        ("null\0", "null character"),
    ],
)
def test_a_bad_path_is_refused_with_its_cause(old, name, cause):
    os.mkfifo(old.parent / "pipe")
    with pytest.raises(OutputError, match=cause):
        check_output(old.parent / name, overwrite=True)
    with pytest.raises(OutputError, match=cause), replacing(old.parent / name):
        pass


@pytest.fixture(params=["with links", "without links"])
def disk(request, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    if request.param == "without links":
        monkeypatch.setattr(os, "link", refuse)
    return tmp_path


@pytest.mark.parametrize("options", [{}, {"overwrite": False}])
def test_a_file_that_appears_meanwhile_is_kept(disk, options):
    path = disk / "a.txt"
    with pytest.raises(OutputError, match=r"a\.txt.*--overwrite"), replacing(path, **options) as temporary:
        temporary.write_text("second")
        path.write_text("first")
    assert [file.read_text() for file in disk.iterdir()] == ["first"]


def test_overwrite_replaces_a_file_that_appears_meanwhile(disk):
    with replacing(disk / "a.txt", overwrite=True) as temporary:
        temporary.write_text("second")
        (disk / "a.txt").write_text("first")
    assert [file.read_text() for file in disk.iterdir()] == ["second"]


def test_of_many_writers_exactly_one_succeeds(disk):
    together = threading.Barrier(8)

    def write(text):
        with replacing(disk / "a.txt", overwrite=False) as temporary:
            temporary.write_text(text)
            together.wait()

    with ThreadPoolExecutor(8) as pool:
        errors = {text: pool.submit(write, text) for text in "abcdefgh"}
    [winner] = [text for text, future in errors.items() if not isinstance(future.exception(), OutputError)]
    assert [file.read_text() for file in disk.iterdir()] == [winner]


def test_a_folder_that_refuses_files_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def refuse(path, *_):
        tries.append(path)
        assert len(tries) == 1
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(OutputError, match="Permission denied"):
        patch.setattr(os, "name", "nt")  # Where `tempfile` takes a refusal for a name that is in use.
        patch.setattr("portrait_style.files.Path", type(tmp_path))
        patch.setattr(os, "open", refuse)
        check_output(tmp_path / "a.txt")
