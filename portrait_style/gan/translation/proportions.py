"""A head as a translating generator takes it, and the fixed warp to anime's proportions that some were trained with."""

import dataclasses
import functools

import cv2
import numpy as np

from portrait_style.engine import AVATAR_SIZE
from portrait_style.gan.alignment import aligned_crop
from portrait_style.gan.translation.edges import completed
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import Frame, avatar_frame, by_triples
from portrait_style.parsing.portrait import Portrait

# Heights in an anime face (top, eyes, cheeks, mouth, chin, bottom), and those of the same parts in a photo.
ANIME_HEIGHTS = (0.0, 0.5, 0.56, 0.70, 0.81, 1.0)
PHOTO_HEIGHTS = (0.0, 0.5, 0.565, 0.78, 0.965, 1.17)
JAW_NARROWING = 0.2
# A crop this much wider than the avatar holds all that the warp pulls in.
WARP_MARGIN = 1.375


def _narrowing(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return 1 + JAW_NARROWING * np.interp(y, (0.52, 0.76), (0, 1)) * np.interp(np.abs(x - 0.5), (0.2, 0.5), (1, 0))


def photo_position(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the aligned photo shows what an avatar has at (x, y). All are shares of the avatar's side."""
    return 0.5 + (x - 0.5) * _narrowing(x, y), y + np.interp(
        y, ANIME_HEIGHTS, np.subtract(PHOTO_HEIGHTS, ANIME_HEIGHTS)
    )


def avatar_position(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `photo_position`, within the face."""
    y = np.interp(y, PHOTO_HEIGHTS, ANIME_HEIGHTS)
    return 0.5 + (x - 0.5) / _narrowing(x, y), y


@functools.lru_cache(8)
def _warp_maps(source_size: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    centres = (np.arange(size) + 0.5) / size
    x, y = (
        ((along - 0.5) / WARP_MARGIN + 0.5) * source_size - 0.5
        for along in photo_position(*np.meshgrid(centres, centres))
    )
    return x.astype(np.float32), y.astype(np.float32)


def anime_proportions(aligned: np.ndarray, size: int) -> np.ndarray:
    """Shorten and narrow the lower face, so that the generator finds each part where it has to draw it.

    `aligned` shows the avatar's frame scaled by WARP_MARGIN.
    """
    maps = _warp_maps(len(aligned), size)
    return cv2.remap(aligned, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def aligned_head(photo: Portrait, face: Face, reshaped: bool, frame: Frame | None = None) -> Portrait:
    """One head in the avatar's frame, at twice the generator's size, in anime proportions if `reshaped`."""
    size = 2 * SIZE
    wide_size = round(size * WARP_MARGIN)
    matrix = (frame or avatar_frame(face.anchors)).scaled(WARP_MARGIN).to_picture(wide_size)
    wide = photo.led_by(face).viewed(matrix, (wide_size, wide_size))
    if reshaped:
        wide = completed(wide, matrix, photo.rgb.shape[1::-1])

    def framed(pixels: np.ndarray) -> np.ndarray:
        side = round(len(pixels) / WARP_MARGIN)
        if reshaped:
            return anime_proportions(pixels, side)
        return aligned_crop(
            pixels, Frame((len(pixels) - 1) / 2, (len(pixels) - 1) / 2, len(pixels) / WARP_MARGIN), side
        )

    x, y = (((wide.faces[0].landmarks + 0.5) / wide_size - 0.5) * WARP_MARGIN + 0.5).T
    landmarks = np.column_stack(avatar_position(x, y) if reshaped else (x, y)) * size - 0.5
    alpha = wide.picture.alpha
    picture = dataclasses.replace(wide.picture, rgb=framed(wide.rgb), alpha=None if alpha is None else framed(alpha))
    probabilities = by_triples(framed, wide.probabilities)
    faces = (dataclasses.replace(face, landmarks=landmarks.astype(np.float32)),)
    return Portrait(picture, faces, photo.threads, photo.device, probabilities, networks=photo.networks)


def in_avatar(area: np.ndarray, photo: Portrait, face: Face, reshaped: bool) -> np.ndarray:
    """A map that covers the photo, moved to cover the avatar."""
    matrix = avatar_frame(face.anchors).scaled(WARP_MARGIN if reshaped else 1).to_picture(AVATAR_SIZE)
    seen = photo.view_of_map(area, matrix, (AVATAR_SIZE, AVATAR_SIZE))
    return anime_proportions(seen, AVATAR_SIZE) if reshaped else seen
