"""Paths, PIL images and arrays to Pictures."""

import os
from pathlib import Path

import numpy as np
from PIL import Image

from portrait_style.errors import InputError
from portrait_style.images.colour import split_alpha, to_eight_bits, to_srgb
from portrait_style.images.decoding import check_size, decode_file, load
from portrait_style.images.metadata import upright, upright_dpi
from portrait_style.images.picture import Picture, PictureSource

# Below this alpha a colour is hardly seen and often junk, so it fades to white. Above it, the colour stays
# as it is: an output gets the same alpha again, and would otherwise have a pale fringe.
_VISIBLE_ALPHA = 64
_COLOUR_SHARE = [min(255, alpha * 255 // _VISIBLE_ALPHA) for alpha in range(256)]


def read_picture(source: PictureSource, name: str = "photo") -> Picture:
    """Upright 8-bit sRGB pixels of their own. Messages call a file by its path and anything else by `name`."""
    if isinstance(source, Picture):
        return source
    return from_pil(*open_source(source, name))


def open_source(source: PictureSource, name: str) -> tuple[Image.Image, str]:
    """A loaded Pillow image, and what messages call it."""
    if isinstance(source, str | os.PathLike):
        return decode_file(Path(source)), str(source)
    if isinstance(source, Image.Image):
        name = os.fsdecode(getattr(source, "filename", "") or name)
        return load(source, name), name
    if isinstance(source, np.ndarray):
        return _array_to_pil(source, name), name
    raise InputError(f"{name}: expected a path, a PIL image or a NumPy array, not {type(source).__name__}")


def from_pil(image: Image.Image, name: str) -> Picture:
    colours, alpha = split_alpha(upright(image), name)
    colours = to_srgb(colours, image.info.get("icc_profile"))
    if alpha is not None:
        colours = on_white(colours, alpha.point(_COLOUR_SHARE))
    return Picture(np.array(colours), None if alpha is None else np.array(alpha), upright_dpi(image), name)


def on_white(colours: Image.Image, alpha: Image.Image) -> Image.Image:
    canvas = Image.new("RGB", colours.size, "white")
    canvas.paste(colours, mask=alpha)
    return canvas


def _array_to_pil(array: np.ndarray, name: str) -> Image.Image:
    if array.ndim != 2 and not (array.ndim == 3 and 1 <= array.shape[2] <= 4):
        raise InputError(f"{name}: expected an array shaped (H, W), (H, W, 3) or (H, W, 4), not {array.shape}")
    check_size(array.shape[1], array.shape[0], name)
    if array.shape[2:] == (1,):
        array = array[..., 0]
    return Image.fromarray(to_eight_bits(array, name))
