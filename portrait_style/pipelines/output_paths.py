"""Which photos there are, and where each one's results go."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from portrait_style.errors import InputError, OutputError
from portrait_style.images import list_pictures
from portrait_style.pipelines.stamps import read_stamp
from portrait_style.video.formats import is_video


@dataclass(frozen=True)
class Entry:
    photo: Path
    result: Path  # Below a style's folder.
    error: InputError | None = None  # Of a folder that could not be listed.


class OutputPaths:
    """One folder is mirrored in `output` itself. Several keep their names, and several styles get a folder each."""

    def __init__(self, inputs: Sequence[Path], style_names: Sequence[str], output: Path) -> None:
        if output.exists() and not output.is_dir():
            raise OutputError(f"{output}: this is a file, and several results need a folder")
        names = unique_names([Path(name) for name in style_names], [""] * len(style_names))
        self.folders = [output / name for name in names] if len(names) > 1 else [output]
        self._inputs: dict[tuple[int, int], Path] = {}
        found = [entry for path in dict.fromkeys(inputs) for entry in self._find(path, output, len(inputs) > 1)]
        suffixes = [".mp4" if is_video(entry.photo) else ".png" for entry in found]
        results = unique_names([entry.result for entry in found], suffixes)
        self.entries = [Entry(entry.photo, result, entry.error) for entry, result in zip(found, results, strict=True)]
        self.protect(entry.photo for entry in self.entries)

    def _find(self, path: Path, output: Path, named: bool) -> list[Entry]:
        if not os.path.isdir(path):  # noqa: PTH112, which unlike Path.is_dir never raises.
            return [Entry(path, Path(path.name))]
        root, inner = _real(path), _real(output)
        if root == inner:
            raise OutputError(f"{output}: this folder is an input; choose another, which may lie inside it")
        top = Path(root.name if named else "")
        try:
            photos = list_pictures(path)
        except InputError as error:
            return [Entry(path, Path(root.name or "root"), error)]
        if not root.is_relative_to(inner):
            within = {photo for photo in photos if _real(photo.parent).is_relative_to(inner)}
            self.protect(photo for photo in within if read_stamp(photo) is None)
            photos = [photo for photo in photos if photo not in within]
        if not photos:
            return [Entry(path, Path(root.name), InputError(f"{path}: holds no pictures outside {output}"))]
        return [Entry(photo, top / photo.relative_to(path)) for photo in photos]

    def protect(self, files: Iterable[Path]) -> None:
        for file in files:
            with suppress(OSError, ValueError):  # A missing input is reported where it is read.
                self._inputs[_identity(file)] = file

    def inputs_at(self, output: Path) -> list[Path]:
        """The input that `output` is another name for, if any. Comparing with each would take quadratic time."""
        with suppress(OSError, KeyError):
            return [self._inputs[_identity(output)]]
        return []


def style_name(style: Any, number: int = 1) -> str:
    return (Path(os.path.abspath(style)).name if isinstance(style, str | os.PathLike) else "") or f"style-{number}"  # noqa: PTH100


def unique_names(paths: Sequence[Path], suffixes: Sequence[str]) -> list[Path]:
    """With new suffixes. Paths that would then collide, even on a disk that ignores case, keep their old one too."""
    short = [path.parent / (path.stem + suffix) for path, suffix in zip(paths, suffixes, strict=True)]
    counts = Counter(str(path).casefold() for path in short)
    taken = {name for name, count in counts.items() if count == 1}
    names = []
    for path, suffix, name in zip(paths, suffixes, short, strict=True):
        if counts[str(name).casefold()] > 1:
            name, number = path.parent / (path.name + suffix), 1
            while str(name).casefold() in taken:
                number += 1
                name = path.parent / f"{path.name}-{number}{suffix}"
            taken.add(str(name).casefold())
        names.append(name)
    return names


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
