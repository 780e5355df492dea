"""The colour space that a file embeds or names, and the one that outputs state."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageCms

from portrait_style.images.code_points import code_points

_D65 = np.array([0.3127, 0.329, 0.3583]) / 0.329
_LINEAR_STEPS = 65535


@dataclass(frozen=True)
class NamedSpace:
    """An RGB space with a D65 white. Pillow can make no ICC profile of one."""

    primaries: tuple[tuple[float, float], ...]  # The CIE xy of red, green and blue.
    gamma: float | None = None  # None for sRGB's tone curve.

    def to_srgb(self, rgb: np.ndarray) -> np.ndarray:
        light = cv2.LUT(rgb, np.rint(self._light(np.arange(256)) * _LINEAR_STEPS).astype(np.uint16))
        light = cv2.transform(light, np.linalg.solve(SRGB._to_xyz(), self._to_xyz()))
        nearest_level = np.searchsorted(SRGB._light(np.arange(255) + 0.5) * _LINEAR_STEPS, np.arange(_LINEAR_STEPS + 1))
        return nearest_level.astype(np.uint8)[light.astype(np.uint16, copy=False)]

    def _light(self, levels: np.ndarray) -> np.ndarray:
        values = levels / 255
        if self.gamma is not None:
            return values**self.gamma
        return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)

    def _to_xyz(self) -> np.ndarray:
        colourants = np.array([[x, y, 1 - x - y] for x, y in self.primaries]).T
        return colourants * np.linalg.solve(colourants, _D65)


SRGB = NamedSpace(((0.64, 0.33), (0.3, 0.6), (0.15, 0.06)))
DISPLAY_P3 = NamedSpace(((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)))
ADOBE_RGB = NamedSpace(((0.64, 0.33), (0.21, 0.71), (0.15, 0.06)), 563 / 256)
BT_2020 = NamedSpace(((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)))

# By their code points in ITU-T H.273.
_CODED_SPACES = {9: BT_2020, 12: DISPLAY_P3}
_UNCALIBRATED = 0xFFFF


def profile_of(image: Image.Image) -> bytes | NamedSpace | None:
    """The embedded ICC profile, or the space that the metadata names. None means sRGB."""
    if isinstance(embedded := image.info.get("icc_profile"), bytes) and embedded:
        return embedded
    if space := _CODED_SPACES.get(code_points(image).primaries):
        return space
    return ADOBE_RGB if _camera_says_adobe_rgb(image) else None


@functools.cache
def srgb_profile() -> bytes:
    """With a fixed date in place of the present, so that the same picture gives the same file."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile[:24] + np.array([2000, 1, 1, 0, 0, 0], ">u2").tobytes() + profile[36:]


def _camera_says_adobe_rgb(image: Image.Image) -> bool:
    """Cameras set to Adobe RGB mark the JPEG as uncalibrated, with the interoperability index R03."""
    try:
        exif = image.getexif()
        return (
            exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) == _UNCALIBRATED
            and exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03"
        )
    except Exception:  # Missing or broken metadata says nothing.
        return False
