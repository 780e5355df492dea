"""Label maps as indexed PNGs that survive a trip through an image editor."""

from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from portrait_style.errors import InputError, OutputError
from portrait_style.files import PathLike, replacing
from portrait_style.images.picture import PictureSource
from portrait_style.images.reading import read_picture

_VERSION_KEY = "portrait-style labels"
_VERSION = "1"


def write_labels(path: PathLike, labels: np.ndarray, palette: np.ndarray) -> None:
    """Write (H, W) indices into an (N, 3) uint8 palette as an indexed PNG, whole or not at all."""
    if Path(path).suffix.lower() != ".png":
        raise OutputError(f"{path}: a label map must be a .png")
    image = Image.fromarray(labels.astype(np.uint8))
    image.putpalette(palette.tobytes())
    text = PngImagePlugin.PngInfo()
    text.add_text(_VERSION_KEY, _VERSION)
    with replacing(path) as temporary:
        image.save(temporary, "PNG", pnginfo=text)


def read_labels(source: PictureSource, palette: np.ndarray, name: str = "label map") -> np.ndarray:
    """uint8 (H, W) indices into `palette`."""
    if isinstance(source, np.ndarray) and source.ndim == 2:
        if source.min() < 0 or source.max() >= len(palette):
            raise InputError(f"{name}: labels must run from 0 to {len(palette) - 1}")
        return source.astype(np.uint8)
    rgb = read_picture(source, name).rgb.astype(np.int32)
    return np.argmin([((rgb - colour) ** 2).sum(2) for colour in palette], axis=0).astype(np.uint8)
