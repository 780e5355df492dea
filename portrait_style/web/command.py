"""The command line that paints what the page shows, and the files that it names."""

import hashlib
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np

from portrait_style.images import Picture, encode_labels, encode_png
from portrait_style.parsing.faces import Face
from portrait_style.parsing.points import encode_points
from portrait_style.parsing.regions import PALETTE
from portrait_style.settings import flag_name
from portrait_style.web.scene import Scene

LONGEST_STEM = 40


@dataclass(frozen=True)
class Input:
    """A file that the page uploaded, or else one that `encode` makes."""

    flag: str
    name: str
    upload: str | None = None
    encode: Callable[[], bytes] = bytes


def download_name(scene: Scene, mark: str = "") -> str:
    return f"{_stem(scene.portrait.picture.name)}-{_stem(scene.style_name)}{mark}.{scene.job.format}"


def command_line(scene: Scene) -> str:
    photo, *files = inputs(scene)
    words = ["portrait-style", "stylize", _as_path(photo.name)]
    words += ["--style", _as_path(files.pop(0).name) if scene.upload else scene.style_name]
    for name, value in scene.settings.changed().items():
        words += _words(flag_name(name), value)
    for file in files:
        words += [file.flag, _as_path(file.name)]
    # The output is named after all that decides it, so --overwrite can replace nothing but this same picture.
    output = download_name(scene, _mark(repr([words, scene.job.photo.file, scene.job.style]).encode()))
    return shlex.join([*words, "-o", _as_path(output), "--overwrite"])


def inputs(scene: Scene) -> list[Input]:
    """The photo, then the style if it is an upload, then the corrections."""
    photo, picture = scene.job.photo, scene.portrait.picture
    stem = _stem(picture.name)
    files = [Input("", picture.name, photo.file)]
    if photo.turns:
        name = f"{stem}-turned{_mark(f'{photo.file}/{photo.turns}'.encode())}.png"
        files = [Input("", name, encode=partial(encode_png, picture))]
    if scene.upload is not None:
        clash = scene.style_name.casefold() == files[0].name.casefold()
        files.append(Input("--style", "artwork-" * clash + scene.style_name, scene.job.style))
    return [*files, *_corrections(scene, stem, _stem(scene.style_name))]


def _corrections(scene: Scene, photo: str, artwork: str) -> Iterator[Input]:
    points = np.array([face.landmarks for face in scene.portrait.faces]) if scene.has_points else None
    made: list[tuple[str, str, np.ndarray | None, Callable[[np.ndarray], bytes]]] = [
        ("--labels", f"{photo}-regions.png", scene.labels, _label_file),
        ("--points", f"{photo}-points.json", points, _points_file),
        *(("--retake", f"{photo}-retake.png", mask, _mask_file) for mask in scene.retakes),
        ("--style-labels", f"{artwork}-regions.png", scene.style_labels, _label_file),
        ("--style-points", f"{artwork}-points.json", scene.style_points, _points_file),
    ]
    for flag, name, array, encode in made:
        if array is not None:
            # Named after its content, so that a file that was saved earlier is never taken for this one.
            stem, _, suffix = name.rpartition(".")
            yield Input(flag, f"{stem}{_mark(array.tobytes())}.{suffix}", encode=partial(encode, array))


def _label_file(labels: np.ndarray) -> bytes:
    return encode_labels(labels, PALETTE)


def _points_file(points: np.ndarray) -> bytes:
    return encode_points(map(Face, points))


def _mask_file(mask: np.ndarray) -> bytes:
    return encode_png(Picture(np.dstack([mask] * 3)))


def _words(flag: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [flag if value else flag.replace("--", "--no-", 1)]
    if isinstance(value, Mapping):
        value = tuple(f"{name}={one}" for name, one in value.items())
    return [word for one in (value if isinstance(value, tuple) else [value]) for word in (flag, str(one))]


def _mark(content: bytes) -> str:
    return f"-{hashlib.sha256(content).hexdigest()[:6]}"


def _stem(name: str) -> str:
    """Without what a browser would change as it saves the file."""
    return re.sub(r"\W+", "-", PurePath(name).stem).strip("-")[:LONGEST_STEM] or "picture"


def _as_path(name: str) -> str:
    """A file's name in a form that cannot be taken for a flag or a built-in style."""
    return f"./{name}" if name.startswith("-") or not PurePath(name).suffix else name
