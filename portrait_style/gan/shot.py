"""A shot of video in the GAN engine: a drawing bends gently with its sitter, and gets its features from cels."""

import dataclasses
import math
from collections import deque

import cv2
import numpy as np

from portrait_style.engine import Engine, KeyPainting, Painting, Shot, chosen_face, result_size
from portrait_style.filters import blend, sample, smooth, square
from portrait_style.gan.cels import Cel, Feature, features_of
from portrait_style.motion import Motion, pixel_grid, ramp
from portrait_style.parsing.faces import Face, overlaps
from portrait_style.parsing.geometry import by_triples, scaling, shrink, transform
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region
from portrait_style.result import Trace
from portrait_style.settings import Settings

# Frames are watched at about these sizes.
AVATAR_PIXELS, PHOTO_PIXELS = 192 * 192, 320 * 320
PLACES = (48, 48)  # The grid on which a frame's places in the photo are worked out.
# In eye distances: how tightly a drawing bends, and how far what moves it may stray from the rest of its sitter.
SUPPLENESS, STRAYS = 0.2, (0.18, 0.4)
KEPT_KEYS = 32
EASING = 0.08  # Of the way to a key frame's own reading of a face.


class Drawing(KeyPainting):
    def steered(self, motion: Motion, frame: Portrait) -> Motion:
        """Drawn hair and outlines lie beyond the photo's, where its flow would tear them. So would a passing hand's."""
        cells = motion.flow.shape[1::-1]
        size = cells[0] // 4, cells[1] // 4
        flow, unit = shrink(motion.flow, *size), frame.face_side / 2 * size[0] / frame.rgb.shape[1]
        people = cv2.resize(1 - frame.probability(Region.BACKGROUND), size)
        inner = cv2.erode((people > 0.7).astype(np.float32), square(0.08 * unit))
        if len(frame.faces) == 1 and inner.any():
            strays = np.linalg.norm(flow - np.median(flow[inner > 0], 0), axis=2) / np.float32(4 * unit)
            inner *= 1 - ramp(strays, *STRAYS)
        weighted = cv2.merge([flow * inner[..., None], inner])
        sums = smooth(weighted, SUPPLENESS * unit) + 0.02 * smooth(weighted, 4 * SUPPLENESS * unit)
        near = smooth(cv2.dilate(people, square(0.6 * unit)), 0.3 * unit).clip(0, 1)
        flow = blend(smooth(flow, SUPPLENESS * unit), sums[..., :2] / (sums[..., 2:] + 1e-6), near)
        return Motion(cv2.resize(flow, cells, interpolation=cv2.INTER_CUBIC), motion.novelty)


class DrawnShot(Shot):
    """For a generator that places features as it sees fit. Every frame is a key."""

    fade_frames = 2

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def framed(self, photo: Portrait, settings: Settings) -> Portrait:
        extent, (width, height) = photo.rgb.shape[1::-1], result_size(photo, settings)
        is_small = settings.avatar and settings.background == "paint"  # Any other background is made from this.
        scale = math.sqrt((AVATAR_PIXELS if is_small else PHOTO_PIXELS) / (width * height))
        size = max(round(width * scale), 8), max(round(height * scale), 8)
        grid = transform(pixel_grid(*PLACES), scaling(PLACES, extent))
        places = cv2.resize(self._engine.in_frame(grid, photo, settings), size)

        def seen(pixels: np.ndarray, at: np.ndarray = places) -> np.ndarray:
            return sample(pixels, cv2.transform(at, scaling(extent, pixels.shape[1::-1])))

        faces = (chosen_face(photo, settings),) if settings.avatar else photo.faces
        drawn = tuple(Face(_found_in(places, face.landmarks), face.score) for face in faces)
        halvings = max(math.floor(math.log2(faces[0].frame.side / drawn[0].frame.side)), 0)
        small = photo.fitted(max(extent) >> halvings).picture
        alpha = None if small.alpha is None else seen(small.alpha)
        picture = dataclasses.replace(small, rgb=seen(small.rgb), alpha=alpha)
        probabilities = by_triples(lambda part: seen(part, places[1::3, 1::3]), photo.probabilities)
        return dataclasses.replace(photo, picture=picture, faces=drawn, known_probabilities=probabilities)

    def can_touch_up(self, frame: Portrait) -> bool:
        return False

    def paint_key(
        self, photo: Portrait, frame: Portrait, motion: Motion | None, settings: Settings, trace: Trace
    ) -> KeyPainting:
        return Drawing(self._engine.paint(photo, settings, trace))


def _found_in(places: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The pixels at which a smooth map of places has those points, by Newton's method with one slope."""
    last = np.array(places.shape[1::-1], np.float32) - 1
    nearest = cv2.minMaxLoc(np.square(places[::4, ::4] - points.mean(0)).sum(2))[2]
    found = (4 * np.array([nearest], np.float32)).clip(0, last - 2)
    here, right, below = sample(places, found + np.array([[(0, 0), (2, 0), (0, 2)]], np.float32))[0]
    inverse = np.linalg.pinv(np.array([right - here, below - here]) / 2)
    for _ in range(8):
        within = found.clip(0, last)
        found = within + 0.8 * (points - sample(places, within[None])[0]) @ inverse
    return found


class InkedShot(DrawnShot):
    fade_frames = 3

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        # Both are by key, the newest first. The first runs ahead of the painting.
        self._expected: deque[list[Feature]] = deque(maxlen=KEPT_KEYS)
        self._cels: deque[list[Cel]] = deque(maxlen=KEPT_KEYS)
        self._faces: tuple[Face, ...] = ()

    def can_touch_up(self, frame: Portrait) -> bool:
        return all(any(now.unlike(one) <= 1 for key in self._expected for one in key) for now in features_of(frame))

    def expect_key(self, frame: Portrait) -> None:
        self._expected.appendleft(features_of(frame))

    def paint_key(
        self, photo: Portrait, frame: Portrait, motion: Motion | None, settings: Settings, trace: Trace
    ) -> KeyPainting:
        self._faces = tuple(map(self._steadied, photo.faces))
        steadied = dataclasses.replace(photo, faces=self._faces, known_probabilities=photo.probabilities)
        painting = self._engine.paint(steadied, settings, trace)
        to_drawing = scaling(frame.rgb.shape[1::-1], painting.rgb.shape[1::-1])
        self._cels.appendleft([Cel.cut(painting.rgb, feature, to_drawing) for feature in features_of(frame)])
        return _WithCels(painting, [cel for key in self._cels for cel in key])

    def _steadied(self, face: Face) -> Face:
        """A turn of the head must not change its skin, its age or its beard."""
        for earlier in self._faces:
            if face.sample and earlier.sample and overlaps(face.frame, [earlier.frame]):
                return dataclasses.replace(face, sample=face.sample.eased_from(earlier.sample, EASING))
        return face


class _WithCels(Drawing):
    def __init__(self, painting: Painting, cels: list[Cel]) -> None:
        super().__init__(painting)
        self._cels = cels

    def touch_up(self, moved: np.ndarray, frame: Portrait, stale: np.ndarray | None) -> None:
        to_drawing = scaling(frame.rgb.shape[1::-1], moved.shape[1::-1])
        for feature in features_of(frame):
            self._cel_for(feature).paste(moved, feature, to_drawing)

    def _cel_for(self, feature: Feature) -> Cel:
        """The newest that will do. A live view, which does not wait for keys, may have to take the nearest."""
        fitting = (cel for cel in self._cels if feature.unlike(cel.feature) <= 1)
        return next(fitting, None) or min(self._cels, key=lambda cel: feature.unlike(cel.feature))
