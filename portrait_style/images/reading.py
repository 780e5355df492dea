"""Paths, bytes, open files, PIL images and arrays to Pictures."""

import os
import threading
from pathlib import Path

import numpy as np
from PIL import Image

from portrait_style.errors import InputError
from portrait_style.images.code_points import HDR_CURVES, code_points
from portrait_style.images.colour import on_white, split_alpha, to_eight_bits, to_srgb
from portrait_style.images.decoding import check_size, decode_bytes, decode_file, load
from portrait_style.images.hdr import tone_mapped
from portrait_style.images.metadata import upright, upright_dpi
from portrait_style.images.picture import Picture, PictureSource, to_pil
from portrait_style.images.profiles import profile_of
from portrait_style.images.streams import is_stream, read_stream, stream_name

# Below this alpha a colour is hardly seen and often junk, so it fades to white. Above it, the colour stays
# as it is: an output gets the same alpha again, and would otherwise have a pale fringe.
_VISIBLE_ALPHA = 64
_COLOUR_SHARE = [min(255, alpha * 255 // _VISIBLE_ALPHA) for alpha in range(256)]
_STRIP_PIXELS = 1 << 20

# Callers share one lazily opened image between threads, and Pillow's first load of it is not thread-safe.
_FIRST_LOAD = threading.Lock()


def read_picture(source: PictureSource, name: str = "photo") -> Picture:
    """Upright 8-bit sRGB pixels in new arrays. Messages call a file by its path and anything else by `name`."""
    if isinstance(source, Picture):
        return source
    return from_pil(*open_source(source, name), clear_hidden=True)


def open_source(source: PictureSource, name: str) -> tuple[Image.Image, str]:
    """A loaded Pillow image, and what messages call it."""
    if isinstance(source, str | os.PathLike):
        if not os.fspath(source):
            raise InputError(f"{name}: the path is empty")
        return decode_file(Path(source)), os.fspath(source)
    if isinstance(source, Image.Image):
        name = os.fsdecode(getattr(source, "filename", "") or name)
        with _FIRST_LOAD:
            return load(source, name), name
    if isinstance(source, np.ndarray):
        return _array_to_pil(source, name), name
    if isinstance(source, Picture):
        return to_pil(source), source.name
    if is_stream(source):
        name = stream_name(source, name)
        return decode_bytes(read_stream(source, name), name), name
    raise InputError(
        f"{name}: expected a path, bytes, an open file, a PIL image or a NumPy array, not {type(source).__name__}"
    )


def from_pil(image: Image.Image, name: str, *, clear_hidden: bool) -> Picture:
    colours, alpha = split_alpha(upright(image), name)
    if (codes := code_points(image)).curve in HDR_CURVES:
        colours = Image.fromarray(tone_mapped(_rgb_array(colours.convert("RGB")), codes, name))
    else:
        colours = to_srgb(colours, profile_of(image))
    if alpha is not None and clear_hidden:
        colours = on_white(colours, alpha.point(_COLOUR_SHARE))
    return Picture(_rgb_array(colours), None if alpha is None else np.array(alpha), upright_dpi(image), name)


def _rgb_array(image: Image.Image) -> np.ndarray:
    """np.array(image) in strips, because that holds two copies of its result at once."""
    width, height = image.size
    rows = max(1, _STRIP_PIXELS // width)
    if rows >= height:
        return np.array(image)
    array = np.empty((height, width, 3), np.uint8)
    for top in range(0, height, rows):
        array[top : top + rows] = np.asarray(image.crop((0, top, width, min(top + rows, height))))
    return array


def _array_to_pil(array: np.ndarray, name: str) -> Image.Image:
    if array.ndim < 2 or array.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(f"{name}: expected an array shaped (H, W), (H, W, 3) or (H, W, 4), not {array.shape}")
    check_size(array.shape[1], array.shape[0], name)
    if array.shape[2:] == (1,):
        array = array[..., 0]
    return Image.fromarray(to_eight_bits(array, name))
