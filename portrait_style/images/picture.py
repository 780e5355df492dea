"""The form that every picture takes inside the library."""

from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from portrait_style.files import PathLike
from portrait_style.images.streams import Stream


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright sRGB pixels, with what an output must keep of its input."""

    rgb: np.ndarray = field(repr=False)
    """uint8 (H, W, 3), contiguous, not premultiplied."""
    alpha: np.ndarray | None = field(default=None, repr=False)
    """uint8 (H, W), or None for a picture without an alpha channel."""
    dpi: tuple[float, float] | None = None
    name: str = "picture"
    """What messages call it: the path, for a file."""


PictureSource = PathLike | Stream | Image.Image | np.ndarray | Picture


def to_pil(picture: Picture) -> Image.Image:
    """An RGB or RGBA image whose only metadata is the DPI."""
    image = Image.fromarray(picture.rgb)
    if picture.alpha is not None:
        image.putalpha(Image.fromarray(picture.alpha))
    if picture.dpi:
        image.info["dpi"] = picture.dpi
    return image
