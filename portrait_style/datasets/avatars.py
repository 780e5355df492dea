"""Folders of photos and anime, aligned once for training the GAN.

An aligned folder holds `anime/N.webp`, and `photos/N.webp` beside `photos/N.png`. The PNG's channels are the coarse
regions, the mouth's outline and the mouth's opening.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image
from rich.console import Console
from rich.progress import track

from portrait_style.datasets.listing import training_pictures
from portrait_style.errors import InputError, OutputError
from portrait_style.files import replacing
from portrait_style.gan.alignment import aligned_crop, avatar_position, reference_crop, reshaped_crop
from portrait_style.gan.architecture import SIZE
from portrait_style.parsing.geometry import avatar_frame, transform
from portrait_style.parsing.portrait import Portrait, parse
from portrait_style.parsing.refine import GAP_BOTTOM, GAP_TOP, SUBPIXEL_BITS, cubic, fixed_point
from portrait_style.parsing.regions import Region
from portrait_style.threads import Workers

ALIGNED_FORMAT = 1
MOUTH_SCALE = 0.62
# Lips that part by less than this share of the avatar's side are drawn as one line.
CLOSED_GAP = 0.016


def align_folders(photos: Sequence[Path], anime: Sequence[Path], folder: Path, reshaped: bool) -> None:
    """Fill `folder`, going on where an earlier call stopped. `reshaped` gives the photos anime proportions."""
    listed = {"photos": photos, "anime": anime}
    files = {domain: training_pictures(*sources) for domain, sources in listed.items()}
    _claim(
        folder, {"format": ALIGNED_FORMAT, "reshaped": reshaped, **{k: [str(p) for p in v] for k, v in listed.items()}}
    )
    if (folder / "complete").exists():
        return
    for domain, pictures in files.items():
        (folder / domain).mkdir(exist_ok=True)
        save = _photo_saver(reshaped) if domain == "photos" else _save_anime
        _align_each(pictures, folder / domain, save)
        if not any((folder / domain).glob("*.webp")):
            raise InputError(f"{', '.join(map(str, listed[domain]))}: no face found in any picture")
    (folder / "complete").touch()


def aligned_files(folder: Path, reshaped: bool) -> tuple[list[Path], list[Path]]:
    """The photos and the anime of a complete aligned folder."""
    if not (folder / "complete").exists():
        raise InputError(f"{folder}: not a complete folder of aligned pictures")
    settings = json.loads((folder / "aligned.json").read_text())
    if settings["format"] > ALIGNED_FORMAT or settings["reshaped"] != reshaped:
        raise InputError(f"{folder}: was aligned for another preset, or by a newer portrait-style")
    return sorted((folder / "photos").glob("[0-9]*.webp")), sorted((folder / "anime").glob("[0-9]*.webp"))


def _claim(folder: Path, settings: dict) -> None:
    record = folder / "aligned.json"
    if (
        folder.is_dir()
        and any(folder.glob("[!.]*"))
        and not (record.exists() and json.loads(record.read_text()) == settings)
    ):
        raise OutputError(f"{folder}: holds other pictures; choose another folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"{folder}: {error.strerror}") from None
    with replacing(record) as temporary:
        temporary.write_text(json.dumps(settings))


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


def _photo_saver(reshaped: bool) -> Callable[[Portrait, Path], None]:
    def save(portrait: Portrait, path: Path) -> None:
        if not portrait.faces:
            return
        frame = avatar_frame(portrait.faces[0].anchors)
        if reshaped:
            _save(photo_layout(portrait), path.with_suffix(".png"))
        _save((reshaped_crop if reshaped else aligned_crop)(portrait.rgb, frame), path, quality=85)

    return save


def photo_layout(portrait: Portrait) -> np.ndarray:
    """uint8 (SIZE, SIZE, 3) in anime proportions: coarse regions, the mouth's outline, the mouth's opening."""
    face = portrait.faces[0]
    frame = avatar_frame(face.anchors)
    masks = np.dstack(
        [portrait.coarse == region for region in (Region.BACKGROUND, Region.SKIN, Region.HAIR, Region.CLOTH)]
    )
    regions = reshaped_crop(masks.astype(np.uint8) * 255, frame).argmax(2).astype(np.uint8)

    points = (transform(face.landmarks, frame.to_crop(SIZE)) + 0.5) / SIZE
    top, bottom = (cubic(np.vstack([points[48], points[lip][1:-1], points[54]])) for lip in (GAP_TOP, GAP_BOTTOM))
    if np.linalg.norm(top - bottom, axis=1).max() < CLOSED_GAP:
        top = bottom = (top + bottom) / 2
    outline = np.vstack([top, bottom[::-1]])
    outline = np.array(avatar_position(*outline.mean(0))) + (outline - outline.mean(0)) * MOUTH_SCALE
    polygon = [fixed_point(outline * 4 * SIZE - 0.5)]
    line, opening = np.zeros((2, 4 * SIZE, 4 * SIZE), np.uint8)
    cv2.polylines(line, polygon, True, 255, 2, shift=SUBPIXEL_BITS)
    cv2.fillPoly(opening, polygon, 255, shift=SUBPIXEL_BITS)
    return np.dstack(
        [regions, *(cv2.resize(part, (SIZE, SIZE), interpolation=cv2.INTER_AREA) for part in (line, opening))]
    )
