"""Writing files so that nothing is lost: whole or not at all, and never over an input."""

import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from portrait_style.errors import OutputError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, *, inputs: Iterable[PathLike] = (), overwrite: bool = False) -> Path:
    """Refuse, before the work, an output that cannot be written or would destroy something. Creates nothing."""
    path = Path(path)
    with _reporting(path):
        if path.exists():
            if any(_same_file(path, source) for source in inputs):
                raise OutputError(f"{path}: this is an input, and inputs are never overwritten; choose another name")
            _require_plain_file(path)
            if not overwrite:
                raise OutputError(f"{path}: the file exists; choose another name or pass --overwrite")
        # Only a trial tells: permission bits know nothing of read-only mounts, and root ignores them.
        tempfile.TemporaryFile(dir=_destination(path).parent).close()
    return path


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, with the same extension, that becomes `path` only if the block succeeds."""
    path = Path(path)
    with _reporting(path):
        destination = _destination(path)
        if destination.exists():
            _require_plain_file(path)
        temporary = destination.with_name(f".partial-{secrets.token_hex(8)}{path.suffix}")
        try:
            temporary.touch(exist_ok=False)
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            with suppress(OSError):  # There may be no old file, or a file system without permissions.
                temporary.chmod(destination.stat().st_mode & 0o777)
            temporary.replace(destination)
        finally:
            temporary.unlink(missing_ok=True)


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
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror or error}") from error
