"""Folders of photos and anime, aligned once for training the GAN.

An aligned folder holds `photos/N.webp` and `anime/N.webp` in an avatar's frame, and `drawings/N.webp`: the same anime,
neither turned nor cut beyond its edge. Formats 1 and 2 have no drawings, their anime is half as large, and their photos
may be `reshaped` to anime's proportions.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from rich.console import Console
from rich.progress import track

from portrait_style.datasets.listing import training_pictures
from portrait_style.errors import InputError, OutputError
from portrait_style.files import make_folder, replacing
from portrait_style.gan.alignment import aligned_crop, reference_crop
from portrait_style.images import read_picture
from portrait_style.networks.architecture import DRAFT_SIZE
from portrait_style.parsing.geometry import avatar_frame, shrink
from portrait_style.parsing.portrait import Portrait, parse
from portrait_style.threads import Workers

ALIGNED_FORMAT = 3


class AlignedFiles(NamedTuple):
    photos: list[Path]
    anime: list[Path]
    drawings: list[Path]
    reshaped: bool


def align_folders(photos: Sequence[Path], anime: Sequence[Path], folder: Path) -> None:
    """Fill `folder`, going on where an earlier call stopped."""
    listed = {"photos": photos, "anime": anime}
    files = {domain: training_pictures(*sources) for domain, sources in listed.items() if sources}
    _claim(folder, {domain: [str(path) for path in sources] for domain, sources in listed.items()})
    if (folder / "complete").exists():
        return
    for domain, pictures in files.items():
        _align_each(pictures, folder / domain, _save_photo if domain == "photos" else _save_anime)
        if not any((folder / domain).glob("*.webp")):
            raise InputError(f"{', '.join(map(str, listed[domain]))}: no face found in any picture")
    (folder / "complete").touch()


def aligned_files(folder: Path) -> AlignedFiles:
    if not (folder / "complete").exists():
        raise InputError(f"{folder}: not a complete folder of aligned pictures; `train gan --aligned` makes one")
    settings = json.loads((folder / "aligned.json").read_text())
    if settings["format"] > ALIGNED_FORMAT:
        raise InputError(f"{folder}: was aligned by a newer portrait-style")
    photos, anime = (sorted((folder / domain).glob("[0-9]*.webp")) for domain in ("photos", "anime"))
    drawings = [folder / "drawings" / file.name for file in anime] if settings["format"] > 2 else anime
    return AlignedFiles(photos, anime, drawings, settings.get("reshaped", False))


def read_aligned(file: Path, side: int) -> np.ndarray:
    return shrink(read_picture(file).rgb, side, side)


def _claim(folder: Path, sources: dict) -> None:
    record = folder / "aligned.json"
    if folder.is_dir() and any(folder.glob("[!.]*")):
        found = json.loads(record.read_text()) if record.exists() else {}
        if {name: found.get(name) for name in sources} != sources or found["format"] > ALIGNED_FORMAT:
            raise OutputError(f"{folder}: holds other pictures; choose another folder")
        return
    make_folder(folder)
    with replacing(record) as temporary:
        temporary.write_text(json.dumps({"format": ALIGNED_FORMAT, **sources}))


def _align_each(files: Sequence[Path], folder: Path, save: Callable[[Portrait, Path], None]) -> None:
    def align(index: int) -> None:
        path = folder / f"{index:06d}.webp"
        if not path.exists():
            portrait = parse(files[index], largest_only=True, threads=1)
            save(portrait.turned(portrait.turns), path)

    with Workers() as workers:
        for start in track(range(0, len(files), 32), f"Aligning {folder.name}", console=Console(stderr=True)):
            workers.map(align, range(start, min(start + 32, len(files))))


def _save(pixels: np.ndarray, path: Path, quality: int) -> None:
    make_folder(path.parent)
    with replacing(path) as temporary:
        Image.fromarray(pixels).save(temporary, quality=quality)


def _save_anime(portrait: Portrait, path: Path) -> None:
    height, width = portrait.rgb.shape[:2]
    side, middle = min(height, width), np.array([width, height]) / 2
    if portrait.faces:
        frame = avatar_frame(portrait.faces[0].anchors)
        side, middle = min(side, max(round(1.1 * frame.side), DRAFT_SIZE)), np.array([frame.x, frame.y])
    x, y = np.clip(middle - side / 2, 0, (width - side, height - side)).astype(int)
    drawing = shrink(portrait.rgb[y : y + side, x : x + side], DRAFT_SIZE, DRAFT_SIZE)
    _save(drawing, path.parent.with_name("drawings") / path.name, 97)
    _save(reference_crop(portrait, DRAFT_SIZE), path, 97)


def _save_photo(portrait: Portrait, path: Path) -> None:
    if portrait.faces:
        _save(aligned_crop(portrait.rgb, avatar_frame(portrait.faces[0].anchors)), path, 90)
