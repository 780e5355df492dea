"""Files as bytes, for workers that share no disk with the client."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from portrait_style.errors import PortraitStyleError
from portrait_style.onnx_files import read_model
from portrait_style.pipelines.jobs import Painted
from portrait_style.styles.sources import files_of, is_path


@dataclass(frozen=True, eq=False)
class PackedFiles:
    """A file, or a folder's files by their names in it."""

    name: str  # The path on the client.
    files: dict[str, bytes] = field(repr=False)
    is_folder: bool = False

    @classmethod
    def of_file(cls, path: Any) -> "PackedFiles":
        return cls(str(path), {Path(path).name: _content(Path(path))})


def pack(source: Any) -> Any:
    """Built-in names and arrays travel as they are."""
    if not is_path(source):
        return source
    if not Path(source).is_dir():
        return PackedFiles.of_file(source)
    return PackedFiles(
        str(source), {file.relative_to(source).as_posix(): _content(file) for file in files_of(source)}, True
    )


def _content(file: Path) -> bytes:
    return read_model(file) if file.suffix == ".onnx" else file.read_bytes()


class ScratchFolder:
    """A private temporary folder on the worker, which goes when this object does."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="portrait-style-")
        self._names: dict[str, str] = {}

    def close(self) -> None:
        self._folder.cleanup()

    def unpack(self, source: Any) -> Any:
        if not isinstance(source, PackedFiles):
            return source
        place = Path(tempfile.mkdtemp(dir=self._folder.name))
        for name, content in source.files.items():
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            (place / name).write_bytes(content)
        path = place if source.is_folder else place / next(iter(source.files))
        self._names[str(path)] = str(Path(source.name)) if source.is_folder else source.name
        return path

    def renamed(self, result: Painted | PortraitStyleError) -> Painted | PortraitStyleError:
        """With the client's paths in its words, in place of this folder's."""
        if isinstance(result, PortraitStyleError):
            return type(result)(*(self._renamed(str(part)) for part in result.args))
        notes = tuple(map(self._renamed, result.notes))
        return Painted(result.png, self._renamed(result.style), result.faces, result.timings, notes)

    def _renamed(self, text: str) -> str:
        for here, there in self._names.items():
            text = text.replace(here, there)
        return text
