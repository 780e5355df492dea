"""A whole photo as anime: the GAN draws the faces, and the synthesizer carries their look over the rest."""

import math

import cv2
import numpy as np

from portrait_style.filters import blend, smooth, to_bytes
from portrait_style.gan.alignment import CHEEK_ZONE, position_in_scene
from portrait_style.gan.architecture import SIZE
from portrait_style.gan.engine import GanEngine
from portrait_style.parsing.geometry import Frame, avatar_frame, shrink, transform
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region
from portrait_style.patchsynth import Guide, synthesize
from portrait_style.result import Trace
from portrait_style.settings import Settings

WORKING_PIXELS = 600_000
AVATAR_SIDE = 512


def paint_hybrid(
    engine: GanEngine, photo: Portrait, size: tuple[int, int], settings: Settings, trace: Trace
) -> np.ndarray:
    faces = [photo.faces[index] for index in sorted(set(settings.faces))] or list(photo.faces)
    drawn = [engine.draw(photo, face, AVATAR_SIDE, settings, trace) for face in faces]
    with trace.stage("synthesis"):
        small = photo.resized(*photo.size_with_longer_side(_working_side(size)))
        shrinking = small.rgb.shape[1] / photo.rgb.shape[1]
        frames = [avatar_frame(face.anchors) for face in faces]
        scene = _scene(small, [_resized(frame, shrinking) for frame in frames], drawn, settings)
    painting = cv2.resize(scene, size, interpolation=cv2.INTER_CUBIC)
    for frame, (avatar, head) in reversed(list(zip(frames, drawn, strict=True))):
        _paste(painting, avatar, head, _resized(frame, size[0] / photo.rgb.shape[1]), engine.translator.compact)
    return painting


def _working_side(size: tuple[int, int]) -> int:
    return round(max(size) * min(math.sqrt(WORKING_PIXELS / (size[0] * size[1])), 1))


def _resized(frame: Frame, factor: float) -> Frame:
    return Frame((frame.x + 0.5) * factor - 0.5, (frame.y + 0.5) * factor - 0.5, frame.side * factor, frame.angle)


def _region_masks(portrait: Portrait, sigma: float) -> list[np.ndarray]:
    """Of skin, hair and cloth."""
    return [
        smooth((portrait.coarse == region).astype(np.float32), sigma)
        for region in (Region.SKIN, Region.HAIR, Region.CLOTH)
    ]


def _scene(
    photo: Portrait, frames: list[Frame], drawn: list[tuple[np.ndarray, Portrait]], settings: Settings
) -> np.ndarray:
    """The photo in flat colours, under lines and strands that are taken from the largest avatar."""
    side = int(np.clip(frames[0].side, 160, 768))
    pixel = side / SIZE  # One of the generator's pixels.
    flat = _flat_colours(photo, frames, drawn, pixel)
    avatar, head = shrink(drawn[0][0], side, side), drawn[0][1].resized(side, side)

    def lines(rgb: np.ndarray) -> np.ndarray:
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32) + 30
        return np.log(grey / smooth(grey, 2 * pixel))

    def regions(portrait: Portrait) -> np.ndarray:
        return to_bytes(np.dstack(_region_masks(portrait, pixel)), 200, 0)

    outside_face = np.ones((side, side), np.uint8)
    outside_face[round(0.36 * side) : round(0.76 * side), round(0.25 * side) : round(0.75 * side)] = 0
    source, target = (to_bytes(smooth(lines(rgb), 0.5 * pixel), 300) for rgb in (avatar, flat))
    carried = synthesize(
        to_bytes(lines(avatar), 128),
        [Guide(regions(head), regions(photo), 0.6), Guide(source, target, 1.5)],
        uniformity=150,
        seed=settings.seed,
        threads=settings.threads,
        vote="contrast",
        source_mask=outside_face,
    )
    shading = np.exp((carried - np.float32(128)) / 128 - 0.6 * lines(flat))
    return ((flat + np.float32(30)) * shading[..., None] - 29.5).clip(0, 255).astype(np.uint8)


def _flat_colours(
    photo: Portrait, frames: list[Frame], drawn: list[tuple[np.ndarray, Portrait]], pixel: float
) -> np.ndarray:
    """The photo without its texture, with hair and skin in the colours of the nearest avatar."""
    height, width = photo.rgb.shape[:2]
    flat = shrink(photo.rgb, *(max(round(side / max(pixel / 2, 1)), 1) for side in (width, height)))
    for _ in range(3):
        flat = cv2.bilateralFilter(flat, 7, 38, 3)
    flat = cv2.resize(flat, (width, height), interpolation=cv2.INTER_CUBIC)
    light = cv2.cvtColor(flat, cv2.COLOR_RGB2GRAY) + np.float32(25)
    xs, ys = np.meshgrid(np.linspace(0, width, 64), np.linspace(0, height, 64))
    nearest = np.argmin([np.hypot(xs - frame.x, (ys - frame.y) / 3) / frame.side for frame in frames], 0)
    colours = np.array([_avatar_colours(*one) for one in drawn], np.float32)
    masks = _region_masks(photo, 0.4 * pixel)
    for index, (mask, depth) in enumerate(zip(masks[:2], (0.2, 0.3), strict=True)):
        shade = (light * mask.sum() / ((light * mask).sum() + 1e-3)).clip(0.4, 1.8) ** depth
        dyed = cv2.resize(colours[nearest, index], (width, height)) * shade[..., None]
        flat = blend(flat, dyed.clip(0, 255).astype(np.uint8), mask)
    outlines = np.max([4 * mask * (1 - mask) for mask in masks], 0)
    return (flat * (1 - 0.5 * outlines**2)[..., None]).astype(np.uint8)


def _avatar_colours(avatar: np.ndarray, head: Portrait) -> tuple[np.ndarray, np.ndarray]:
    """Of its skin and its hair."""
    small = shrink(avatar, SIZE, SIZE)
    hair = cv2.resize(head.shares[..., Region.HAIR], (SIZE, SIZE))
    return np.median(small[CHEEK_ZONE], (0, 1)), np.median(small[hair >= 0.9 * hair.max()], 0)


def _paste(painting: np.ndarray, avatar: np.ndarray, head: Portrait, frame: Frame, reshaped: bool) -> None:
    """In place: the avatar's person, fading out before the frame's edge."""
    along = (np.arange(SIZE, dtype=np.float32) + 0.5) / SIZE
    fade = np.outer(
        np.interp(along, (0, 0.14, 0.8, 0.88), (0, 1, 1, 0)), np.interp(along, (0, 0.16, 0.84, 1), (0, 1, 1, 0))
    )
    person = 1 - cv2.resize(head.shares[..., Region.BACKGROUND], (SIZE, SIZE))
    weight = np.pad((fade * (smooth(person, 2.0) * 2.5).clip(max=1)).astype(np.float32)[1:-1, 1:-1], 1)
    reach = 0.85 * frame.side
    x0, y0 = max(int(frame.x - reach), 0), max(int(frame.y - reach), 0)
    window = painting[y0 : max(int(frame.y + reach), 0), x0 : max(int(frame.x + reach), 0)]
    if window.size == 0:
        return
    height, width = window.shape[:2]
    grid = np.meshgrid(
        *((np.arange(SIZE) + 0.5) * side / SIZE - 0.5 + start for side, start in ((width, x0), (height, y0)))
    )
    x, y = np.moveaxis(transform(np.dstack(grid), frame.to_crop(1)) + 0.5, 2, 0)
    places = cv2.resize(np.dstack(position_in_scene(x, y) if reshaped else (x, y)).astype(np.float32), (width, height))
    avatar = shrink(avatar, *[min(round(1.3 * frame.side), AVATAR_SIDE)] * 2)
    over, mask = (
        cv2.remap(part, places * len(part) - 0.5, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
        for part in (avatar, weight)
    )
    window[:] = blend(window, over, mask)
