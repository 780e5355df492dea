"""Finding the pictures in a folder."""

import os
from pathlib import Path

from portrait_style.errors import InputError
from portrait_style.files import PathLike
from portrait_style.images.decoding import PICTURE_SUFFIXES

# Archivers and network drives keep thumbnails in these, under the pictures' own names.
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found")


def list_pictures(folder: PathLike) -> list[Path]:
    """The files with a picture's extension in `folder` and below it, sorted, without hidden ones."""
    folder = Path(folder)
    pictures: list[Path] = []
    seen: set[Path] = set()
    for parent, subfolders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        place = Path(parent).resolve()
        if place in seen:  # Links can lead in a circle.
            subfolders.clear()
            continue
        seen.add(place)
        subfolders[:] = sorted(name for name in subfolders if not _is_hidden(name))
        paths = (Path(parent, name) for name in names if not _is_hidden(name))
        pictures += (path for path in paths if path.suffix.lower() in PICTURE_SUFFIXES)
    if not pictures:
        raise InputError(f"{folder}: the folder holds no pictures")
    return sorted(pictures)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _SYSTEM_FOLDERS


def _refuse(error: OSError) -> None:
    if isinstance(error, FileNotFoundError):
        raise InputError(f"{error.filename}: no such folder") from None
    if isinstance(error, NotADirectoryError):
        raise InputError(f"{error.filename}: this is a file, not a folder") from None
    raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from error
