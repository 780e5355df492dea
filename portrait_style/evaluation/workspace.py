"""An evaluation's folder: its pictures, and the figures already taken, from which a run resumes."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from portrait_style.errors import InputError, OutputError
from portrait_style.files import make_folder, write_file
from portrait_style.images import Picture, encode_png, read_picture
from portrait_style.pipelines.stamps import Stamp, digest, read_stamp, stamped

FORMAT = 1
# Format 2 has ties, participants' codes and attention checks.
_FORMATS = {"study key": 2, "study answers": 2}
RESULTS, REPORT = "results.json", "report.html"
_MARK = ".portrait-style-evaluation"
_OWN = (RESULTS, REPORT, "inputs", "outputs", "cache")
_MOST_JSON_BYTES = 500_000_000


def array_digest(*arrays: np.ndarray | None) -> str:
    return digest([None if one is None else (one.shape, hashlib.sha256(one.tobytes()).hexdigest()) for one in arrays])


def write_bytes(path: Path, content: bytes, *, overwrite: bool | None = None) -> None:
    make_folder(path.parent)
    write_file(path, content, overwrite=overwrite)


def format_of(kind: str) -> int:
    return _FORMATS.get(kind, FORMAT)


def write_document(path: Path, kind: str, content: dict[str, Any], *, overwrite: bool | None = None) -> None:
    text = json.dumps({"format": format_of(kind), "kind": kind} | content, indent=1, allow_nan=False)
    write_bytes(path, text.encode(), overwrite=overwrite)


def read_document(path: Path, kind: str) -> dict[str, Any]:
    try:
        if path.stat().st_size > _MOST_JSON_BYTES:
            raise InputError(f"{path}: larger than {_MOST_JSON_BYTES // 10**6} MB, the limit")
        content = json.loads(path.read_bytes())
        if content["kind"] != kind:
            raise InputError(f"{path}: not a file of {kind}")
        if content["format"] > format_of(kind):
            raise InputError(f"{path}: format {content['format']} needs a newer portrait-style")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: damaged, or not a file of {kind}") from None
    return dict(content)


class Workspace:
    """Nothing is created before `open`."""

    def __init__(self, folder: Path, inputs: Iterable[Path]) -> None:
        self.folder = folder
        place = Path(os.path.realpath(folder))
        for source in inputs:
            read = Path(os.path.realpath(source))
            if place.is_relative_to(read) or any(read.is_relative_to(place / name) for name in _OWN):
                raise OutputError(f"{folder}: the run would write into its input {source}; choose another folder")
        if not os.path.lexists(folder / _MARK):
            for name in _OWN:
                if os.path.lexists(folder / name):
                    raise OutputError(f"{folder / name}: exists, and is no evaluation's; choose another folder")

    def open(self) -> None:
        write_bytes(self.folder / _MARK, b"")

    def cache_file(self, key: Any, suffix: str) -> Path:
        return self.folder / "cache" / f"{digest(FORMAT, key)}{suffix}"

    def remembered(self, key: Any, compute: Callable[[], Any]) -> Any:
        """The JSON value stored under `key`, which is computed if it is absent or damaged."""
        path = self.cache_file(key, ".json")
        try:
            return json.loads(path.read_bytes())
        except (OSError, ValueError):
            value = compute()
        write_bytes(path, json.dumps(value).encode())
        return value

    def picture(self, place: str, key: Any, draw: Callable[[], np.ndarray]) -> np.ndarray:
        """The PNG at `place`, which is drawn unless it was already drawn for the same `key`."""
        path, stamp = self.folder / place, Stamp(digest(FORMAT, key), 1)
        if read_stamp(path) == stamp:
            return read_picture(path).rgb
        rgb = draw()
        write_bytes(path, stamped(encode_png(Picture(rgb)), stamp))
        return rgb
