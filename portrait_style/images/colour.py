"""Pixels of any depth, mode and colour profile to 8-bit sRGB."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

from portrait_style.errors import InputError
from portrait_style.images.profiles import NamedSpace

DEEP_GREY_MODES = ("I;16", "I;16L", "I;16B", "I;16N", "I", "F")
_PROFILE_SPACES = {"L": "GRAY", "RGB": "RGB ", "CMYK": "CMYK"}
# Resampling and arithmetic leave floats a little outside 0–1; values on another scale miss by far more.
_FLOAT_SLACK = 0.01


def to_eight_bits(values: np.ndarray, name: str) -> np.ndarray:
    """uint8, uint16 or 0–1 floats as uint8, rounded to the nearest level."""
    if values.dtype == np.uint8:
        return values
    if values.dtype.kind == "u" and values.dtype.itemsize == 2:
        levels = np.rint(np.arange(65536) / 257).astype(np.uint8)
        return levels[values]
    if values.dtype.kind != "f":
        raise InputError(f"{name}: pixels must be uint8, uint16 or floats from 0 to 1, not {values.dtype}")
    low, high = values.min(), values.max()
    if not (np.isfinite(low) and np.isfinite(high)):
        raise InputError(f"{name}: some pixels are NaN or infinite")
    if low < -_FLOAT_SLACK or high > 1 + _FLOAT_SLACK:
        raise InputError(f"{name}: float pixels must lie from 0 to 1, but these run from {low:g} to {high:g}")
    scaled = np.multiply(values, 255, dtype=np.float32)
    return np.rint(scaled.clip(0, 255, out=scaled), out=scaled).astype(np.uint8)


def split_alpha(image: Image.Image, name: str) -> tuple[Image.Image, Image.Image | None]:
    """The 8-bit colours (L, RGB, CMYK or LAB) and the alpha, whatever form the transparency has."""
    if image.mode in DEEP_GREY_MODES:
        return _split_deep_grey(image, name)
    if image.mode in ("CMYK", "LAB"):
        return image, None
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    if not image.has_transparency_data:
        return _in_mode(image, mode), None
    image = _in_mode(image, mode + "A")
    return image.convert(mode), image.getchannel("A")


def to_srgb(colours: Image.Image, profile: bytes | NamedSpace | None) -> Image.Image:
    """RGB pixels that look in sRGB as `colours` looks under its profile."""
    if isinstance(profile, NamedSpace):
        if colours.mode == "RGB":
            return Image.fromarray(profile.to_srgb(np.asarray(colours)))
        profile = None
    transform = _transform(profile, colours.mode) if profile else None
    return transform.apply(colours) if transform else _in_mode(colours, "RGB")


def on_white(colours: Image.Image, alpha: Image.Image) -> Image.Image:
    canvas = Image.new("RGB", colours.size, "white")
    canvas.paste(colours, mask=alpha)
    return canvas


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    return image if image.mode == mode else image.convert(mode)


def _split_deep_grey(image: Image.Image, name: str) -> tuple[Image.Image, Image.Image | None]:
    values = np.asarray(image)
    if image.mode == "I":  # 32 bits hold what Pillow widened: 16-bit PGM files, or any image after convert("I").
        if values.min() < 0 or values.max() > 65535:
            raise InputError(f"{name}: signed and 32-bit integer pixels are not supported; save it with 8 or 16 bits")
        values = values.astype(np.uint16 if values.max() > 255 else np.uint8)
    key = image.info.get("transparency")
    alpha = None if key is None else Image.fromarray(values != key).convert("L")
    return Image.fromarray(to_eight_bits(values, name)), alpha


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for sRGB itself, and for a profile that is broken or made for another mode: viewers ignore those too."""
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        if source.profile.xcolor_space != _PROFILE_SPACES.get(mode):
            return None
        # Without its one-pixel cache a transform can be shared between threads.
        flags = ImageCms.Flags.NOCACHE
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=flags)
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """sRGB comes in dozens of profiles under as many names, so it is told by its effect."""
    grid = np.moveaxis(np.mgrid[0:256:17, 0:256:17, 0:256:17], 0, -1).reshape(1, -1, 3)
    return bool(np.abs(np.asarray(transform.apply(Image.fromarray(grid.astype(np.uint8)))) - grid).max() <= 1)
