"""The stamp at the end of a folder's every result, by which a later run knows what is done.

It is a PNG text chunk or an MP4 `free` box, so it is written with the result or not at all, and a file that was cut
short has none.
"""

import functools
import hashlib
import importlib.metadata
import json
import os
import pickle
import re
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import PngImagePlugin

from portrait_style.runtime import SHIPPED_WEIGHTS
from portrait_style.settings import Settings
from portrait_style.styles.sources import files_of, with_sources

_PREFIX = b"portrait-style\0format=1"
_PATTERN = re.compile(re.escape(_PREFIX) + rb" job=([0-9a-f]{64}) faces=(\d+)\.")
_TAIL_BYTES = 160
_END_BYTES = 12  # The IEND chunk.


@dataclass(frozen=True)
class Stamp:
    job: str  # A digest of the photo, the style, the settings and the release.
    faces: int


def stamped(png: bytes, stamp: Stamp) -> bytes:
    """Pillow's encoder puts text only before the pixels."""
    text = BytesIO()
    PngImagePlugin.putchunk(text, b"tEXt", _text(stamp))
    return png[:-_END_BYTES] + text.getvalue() + png[-_END_BYTES:]


def mp4_box(stamp: Stamp) -> bytes:
    """For the end of a video. Its text lies as far from the end as a picture's does."""
    body = b"free" + _text(stamp) + bytes(4 + _END_BYTES)
    return (4 + len(body)).to_bytes(4) + body


def _text(stamp: Stamp) -> bytes:
    return _PREFIX + f" job={stamp.job} faces={stamp.faces}.".encode()


def read_stamp(path: Path) -> Stamp | None:
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            file.seek(-_TAIL_BYTES, os.SEEK_END)
            tail = file.read()
    except OSError:
        return None
    found = _PATTERN.search(tail)
    whole = found is not None and len(tail) - found.end() == 4 + _END_BYTES
    return Stamp(found[1].decode(), int(found[2])) if found and whole else None


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.cache
def release_digest() -> str:
    weights = sorted(SHIPPED_WEIGHTS.glob("*.onnx"))
    return digest(importlib.metadata.version("portrait-style"), [file_digest(file) for file in weights])


def style_digest(style: Any, settings: Settings) -> str:
    """Of contents, not names: a style that was edited is another style, and one that was moved is the same."""
    return digest(release_digest(), _contents(style), with_sources(settings.replace(threads=None), _contents))


def _contents(source: Any) -> list[str]:
    return [file_digest(file) for file in files_of(source)] or [hashlib.sha256(pickle.dumps(source)).hexdigest()]
