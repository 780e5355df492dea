"""Label maps as indexed PNGs that survive a trip through an image editor."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from portrait_style.errors import InputError, OutputError
from portrait_style.files import PathLike, write_file
from portrait_style.images.colour import DEEP_GREY_MODES, split_alpha, to_srgb
from portrait_style.images.decoding import check_size
from portrait_style.images.label_colours import labels_from_colours, nearest_colours
from portrait_style.images.metadata import upright
from portrait_style.images.picture import PictureSource
from portrait_style.images.png import srgb_info
from portrait_style.images.profiles import profile_of
from portrait_style.images.reading import open_source

_VERSION_KEY = "portrait-style labels"
_VERSION = "1"


def write_labels(path: PathLike, labels: np.ndarray, palette: np.ndarray, *, overwrite: bool | None = None) -> None:
    """Write (H, W) indices into an (N, 3) uint8 palette as an indexed PNG, whole or not at all."""
    if Path(path).suffix.lower() != ".png":
        raise OutputError(f"{path}: a label map must be a .png")
    write_file(path, encode_labels(labels, palette), overwrite=overwrite)


def encode_labels(labels: np.ndarray, palette: np.ndarray) -> bytes:
    image, png = Image.fromarray(_as_indices(labels, len(palette), "labels")), BytesIO()
    image.putpalette(np.asarray(palette, np.uint8).tobytes())
    text = srgb_info()
    text.add_text(_VERSION_KEY, _VERSION)
    image.save(png, "PNG", pnginfo=text)
    return png.getvalue()


def read_labels(source: PictureSource, palette: np.ndarray, name: str = "label map") -> np.ndarray:
    """uint8 (H, W) indices into `palette`, from its colours or from the indices themselves. Erased pixels are 0."""
    palette = np.asarray(palette, np.uint8)
    if isinstance(source, np.ndarray) and source.shape[2:] in ((), (1,)):
        return _as_indices(source.reshape(source.shape[:2]), len(palette), name)
    image, name = open_source(source, name)
    if (version := image.info.get(_VERSION_KEY, _VERSION)) != _VERSION:
        raise InputError(f"{name}: label format {version} is newer than this portrait-style reads; upgrade it")
    profile = profile_of(image)
    image = upright(image)
    if image.mode in DEEP_GREY_MODES and _are_indices(values := np.asarray(image), len(palette)):
        return values.astype(np.uint8)

    colours, alpha = split_alpha(image, name)
    erased = np.zeros(image.size[::-1], bool) if alpha is None else np.asarray(alpha) < 128
    stored = np.array(to_srgb(colours, None))
    stored[erased] = 0
    grey = stored[..., 0]
    # All black is a colour where the palette has it, and otherwise index 0.
    is_black_region = not stored.any() and not palette.any(axis=1).all()
    if _are_indices(stored, len(palette)) and (stored == grey[..., None]).all() and not is_black_region:
        return grey.copy()

    # An editor may convert the colours to its profile, or only attach the profile to them.
    readings = [stored, np.array(to_srgb(colours, profile))] if profile else [stored]
    for reading in readings:
        reading[erased] = palette[0]
    best = min(readings, key=lambda reading: nearest_colours(reading, palette)[1].mean()) if profile else stored
    return labels_from_colours(best, palette, name)


def _are_indices(values: np.ndarray, count: int) -> bool:
    whole = values.dtype.kind in "iub" or (values.dtype.kind == "f" and np.array_equal(values, values.round()))
    return bool(whole and values.min() >= 0 and values.max() < count)


def _as_indices(values: np.ndarray, count: int, name: str) -> np.ndarray:
    if values.ndim != 2:
        raise InputError(f"{name}: expected an array shaped (H, W), not {values.shape}")
    check_size(values.shape[1], values.shape[0], name)
    if not _are_indices(values, count):
        found = f" from {values.min()} to {values.max()}" if values.dtype.kind in "iuf" else ""
        raise InputError(f"{name}: labels must be whole numbers from 0 to {count - 1}, not {values.dtype}{found}")
    return values.astype(np.uint8, order="C")
