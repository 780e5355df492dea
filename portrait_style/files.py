"""Writing files so that nothing is lost: whole or not at all, and never over an input or another run's result."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from portrait_style.errors import OutputError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, *, inputs: Iterable[PathLike] = (), overwrite: bool = False) -> Path:
    """Refuse, before the work, an output that cannot be written or would destroy something. Creates nothing."""
    path = Path(path)
    with reporting_writes(path):
        if path.exists():
            if any(_same_file(path, source) for source in inputs):
                raise OutputError(f"{path}: this is an input, and inputs are never overwritten; choose another name")
            _require_plain_file(path)
            if not overwrite:
                raise _taken(path, "the file exists")
        # Only a trial tells: permission bits know nothing of read-only mounts, and root ignores them.
        try_writing_in(_destination(path).parent)
    return path


def try_writing_in(folder: Path) -> None:
    """Raise OSError unless a file can be made there. On Windows, `tempfile` would retry for ever (CPython 66305)."""
    _new_partial_file(folder, "").unlink()


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"{folder}: the folder cannot be made: {error.strerror}") from error


@contextmanager
def replacing(path: PathLike, *, overwrite: bool | None = None) -> Iterator[Path]:
    """Yield a temporary path, with the same extension, that becomes `path` only if the block succeeds.

    Pass the `overwrite` that `check_output` got, so that a file that has appeared since is kept. Without it, a file
    is replaced only if one is there as the block begins.
    """
    path = Path(path)
    with reporting_writes(path):
        destination = _destination(path)
        if destination.exists():
            _require_plain_file(path)
        if overwrite is None:
            overwrite = destination.exists()
        temporary = _new_partial_file(destination.parent, path.suffix)
        try:
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            with suppress(OSError):  # There may be no old file, or a file system without permissions.
                temporary.chmod(destination.stat().st_mode & 0o777)
            try:
                (os.replace if overwrite else _take_free_name)(temporary, destination)
            except FileExistsError:
                raise _taken(path, "another file has taken this name, and is kept") from None
        finally:
            temporary.unlink(missing_ok=True)


def write_file(path: PathLike, content: bytes, *, overwrite: bool | None = None) -> None:
    with replacing(path, overwrite=overwrite) as temporary:
        temporary.write_bytes(content)


def _new_partial_file(folder: Path, suffix: str) -> Path:
    file = folder / f".partial-{secrets.token_hex(8)}{suffix}"
    file.touch(exist_ok=False)
    return file


def _take_free_name(temporary: Path, destination: Path) -> None:
    """Of several writers exactly one succeeds, and the others get FileExistsError."""
    try:
        os.link(temporary, destination)
    except OSError:  # Memory cards and many network drives have no links. There the name is taken first.
        destination.touch(exist_ok=False)
        temporary.replace(destination)


def _taken(path: Path, problem: str) -> OutputError:
    return OutputError(f"{path}: {problem}; choose another name or pass --overwrite")


def _destination(path: Path) -> Path:
    """The file that writing to `path` changes: a symbolic link is written through, not replaced."""
    if "\0" in str(path):
        raise OutputError(f"{str(path)!r}: a file name cannot hold a null character")
    destination = Path(os.path.realpath(path))
    if not destination.parent.is_dir():
        raise OutputError(f"{path}: there is no folder {destination.parent}")
    return destination


def _require_plain_file(path: Path) -> None:
    if not path.is_file():
        raise OutputError(f"{path}: this is a {'folder' if path.is_dir() else 'device or pipe'}, not a file")


def _same_file(path: Path, other: PathLike) -> bool:
    try:
        return path.samefile(other)
    except (OSError, ValueError):  # An input that is missing is reported where it is read.
        return False


@contextmanager
def reporting_writes(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror or error}") from error
