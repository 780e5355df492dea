"""Style files, and what a user's `style` argument refers to.

A style file is a NumPy .npz archive without pickles. It always holds the picture, so it outlives the weights that
prepared it.
"""

import json
import os
import zipfile
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from portrait_style.errors import InputError, OutputError, SettingError
from portrait_style.files import PathLike, replacing
from portrait_style.images import Picture, read_picture
from portrait_style.images.streams import is_stream, read_stream, stream_name
from portrait_style.settings import unknown
from portrait_style.styles import builtin_styles

STYLE_FORMAT = 1
SUFFIX = ".style"
MOST_BYTES = 200_000_000
_ZIP_SIGNATURE = b"PK\3\4"


@dataclass(frozen=True, eq=False)
class Style:
    """A picture, with whatever an engine has already worked out from it."""

    picture: Picture
    engine: str | None = None
    prepared: dict[str, np.ndarray] = field(default_factory=dict)
    fingerprint: str = ""  # Of the generator that a stored code belongs to.

    def array(self, name: str, kind: type, *shape: int | None) -> np.ndarray | None:
        """A prepared array, checked since the file may be a stranger's. None in `shape` allows any length."""
        found = self.prepared.get(name)
        if found is not None and not (
            found.dtype == kind
            and found.ndim == len(shape)
            and all(length > 0 and wanted in (None, length) for length, wanted in zip(found.shape, shape, strict=True))
            and np.isfinite(found).all()
        ):
            raise InputError(f"{self.picture.name}: damaged style file: its {name} cannot be used")
        return found


def is_folder(style: Any) -> bool:
    return isinstance(style, str | os.PathLike) and style not in ("", *builtin_styles()) and os.path.isdir(style)  # noqa: PTH112


def open_style(style: Any, engine: str) -> Style:
    """From a built-in name, a style file, or anything that `read_picture` takes."""
    if is_stream(style):
        name = stream_name(style, "style")
        content = read_stream(style, name)
        if content.startswith(_ZIP_SIGNATURE):
            return _for_engine(read_style(BytesIO(content), name), engine)
        return _plain_style(content, name)
    if not isinstance(style, str | os.PathLike):
        return Style(read_picture(style, "style"))
    builtins, name = builtin_styles(), os.fspath(style)
    if isinstance(style, str) and style in builtins:
        style = builtins[style].path
    elif name and Path(name).stem == name and not os.path.lexists(name):
        raise InputError(unknown("style", name, builtins))
    if Path(style).suffix.lower() != SUFFIX:
        return _plain_style(style, name)
    return _for_engine(read_style(Path(style), name), engine)


def _plain_style(source: PathLike | bytes, name: str) -> Style:
    picture = read_picture(source, name or "style")
    return Style(Picture(picture.rgb, picture.alpha, None, name))


def _for_engine(stored: Style, engine: str) -> Style:
    if stored.engine == "gan" and engine != "gan":
        raise SettingError(f"{stored.picture.name} is an anime style: use it with --engine gan")
    return stored if stored.engine == engine else Style(stored.picture)


def read_style(file: Path | BytesIO, name: str) -> Style:
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                raise InputError(f"{name}: unpacks to more than {MOST_BYTES // 10**6} MB, the limit for a style file")
        if isinstance(file, BytesIO):
            file.seek(0)
        with np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        about = json.loads(str(arrays.pop("about")))
        if about["format"] > STYLE_FORMAT:
            raise InputError(f"{name}: style format {about['format']} needs a newer portrait-style")
        return Style(read_picture(arrays.pop("picture"), name), about["engine"], arrays, about["fingerprint"])
    except (InputError, MemoryError):
        raise
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from None
    except Exception as error:  # A damaged archive can raise nearly anything.
        raise InputError(f"{name}: damaged, or not a style file") from error


def write_style(path: PathLike, style: Style, *, overwrite: bool | None = None) -> None:
    if Path(path).suffix.lower() != SUFFIX:
        raise OutputError(f"{path}: a style file's name must end in {SUFFIX}")
    about = json.dumps({"format": STYLE_FORMAT, "engine": style.engine, "fingerprint": style.fingerprint})
    rgb, alpha = style.picture.rgb, style.picture.alpha
    arrays: dict[str, Any] = {"about": about, "picture": rgb if alpha is None else np.dstack([rgb, alpha])}
    with replacing(path, overwrite=overwrite) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays | style.prepared)
