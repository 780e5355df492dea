"""Folders of photos and anime, aligned once for training the GAN.

An aligned folder holds `anime/N.webp`, and `photos/N.webp` beside `photos/N.png`. The PNG is the photo's
layout, whose version is the folder's format.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from rich.console import Console
from rich.progress import track

from portrait_style.datasets.listing import training_pictures
from portrait_style.errors import InputError, OutputError
from portrait_style.files import replacing
from portrait_style.gan.alignment import aligned_head, reference_crop
from portrait_style.gan.layout import LAYOUT_VERSION, head_layout
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.portrait import Portrait, parse
from portrait_style.threads import Workers


def align_folders(photos: Sequence[Path], anime: Sequence[Path], folder: Path, reshaped: bool) -> None:
    """Fill `folder`, going on where an earlier call stopped. `reshaped` gives the photos anime proportions."""
    listed = {"photos": photos, "anime": anime}
    files = {domain: training_pictures(*sources) for domain, sources in listed.items()}
    version = _claim(folder, {"reshaped": reshaped, **{k: [str(p) for p in v] for k, v in listed.items()}})
    if (folder / "complete").exists():
        return
    for domain, pictures in files.items():
        (folder / domain).mkdir(exist_ok=True)
        save = _photo_saver(reshaped, version) if domain == "photos" else _save_anime
        _align_each(pictures, folder / domain, save)
        if not any((folder / domain).glob("*.webp")):
            raise InputError(f"{', '.join(map(str, listed[domain]))}: no face found in any picture")
    (folder / "complete").touch()


def aligned_files(folder: Path, reshaped: bool) -> tuple[list[Path], list[Path], int]:
    """The photos, the anime and the layouts' version of a complete aligned folder."""
    if not (folder / "complete").exists():
        raise InputError(f"{folder}: not a complete folder of aligned pictures")
    settings = json.loads((folder / "aligned.json").read_text())
    if settings["format"] > LAYOUT_VERSION or settings["reshaped"] != reshaped:
        raise InputError(f"{folder}: was aligned for another preset, or by a newer portrait-style")
    photos, anime = (sorted((folder / domain).glob("[0-9]*.webp")) for domain in ("photos", "anime"))
    return photos, anime, settings["format"]


def _claim(folder: Path, settings: dict) -> int:
    """Returns the format to write: a folder that was begun keeps its own."""
    record = folder / "aligned.json"
    if folder.is_dir() and any(folder.glob("[!.]*")):
        found = json.loads(record.read_text()) if record.exists() else {}
        version = found.pop("format", None)
        if found != settings or version not in range(1, LAYOUT_VERSION + 1):
            raise OutputError(f"{folder}: holds other pictures; choose another folder")
        return version
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"{folder}: {error.strerror}") from None
    with replacing(record) as temporary:
        temporary.write_text(json.dumps({"format": LAYOUT_VERSION, **settings}))
    return LAYOUT_VERSION


def _align_each(files: Sequence[Path], folder: Path, save: Callable[[Portrait, Path], None]) -> None:
    def align(index: int) -> None:
        path = folder / f"{index:06d}.webp"
        if not path.exists():
            save(parse(files[index], largest_only=True, threads=1), path)

    with Workers() as workers:
        for start in track(range(0, len(files), 32), f"Aligning {folder.name}", console=Console(stderr=True)):
            workers.map(align, range(start, min(start + 32, len(files))))


def _save(pixels: np.ndarray, path: Path, **settings: Any) -> None:
    with replacing(path) as temporary:
        Image.fromarray(pixels).save(temporary, **settings)


def _save_anime(portrait: Portrait, path: Path) -> None:
    _save(reference_crop(portrait), path, quality=94)


def _photo_saver(reshaped: bool, version: int) -> Callable[[Portrait, Path], None]:
    def save(portrait: Portrait, path: Path) -> None:
        if not portrait.faces:
            return
        head = aligned_head(portrait, portrait.faces[0], reshaped)
        if reshaped:
            _save(head_layout(head, version), path.with_suffix(".png"))
        _save(shrink(head.rgb, SIZE, SIZE), path, quality=85)

    return save
