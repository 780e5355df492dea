"""Where each place of a frame is in the key's frame, and how far that can be trusted.

The flow from frame to frame carries the places along. Its errors would add up, so each frame is also compared with the
key's own. Where the flow has lost a place, the camera's movement or a face's landmarks may find it again.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from portrait_style.filters import blend, disc, sample, smooth
from portrait_style.motion import Motion, Watcher, beyond_edge, camera_flow, largest_channel, pixel_grid, ramp
from portrait_style.parsing.geometry import hull_mask, scaling, shrink, transform
from portrait_style.video.propagation.face_flow import face_flow
from portrait_style.video.propagation.scene import WHOLE, Scene, Window

# The maps have half a frame's sides, within these numbers of pixels. Lengths below are in their pixels.
MAP_PIXELS = (65_000, 150_000)
LEAST_SIDE, LEAST_FACE = 32, 12
# Grey levels by which a place may differ from the key's: up to the first it is the same, from the second it is new.
MISMATCH_LEVELS = (10.0, 20.0)
LIGHT_SIGMA = 10
MOST_LIGHT = 25  # A broad change of up to this many levels is one of light, and leaves the painting as it is.
# The painting may be drawn out in one direction by the first factor. From the second it is torn.
STRETCHES = (1.8, 2.4)
MOST_ZOOM = 4
HEALING = 0.34  # Doubt falls by at most this much in a frame.
# A correction is taken in part where it improves the fit by the first of these grey levels, and whole from the second.
CORRECTION_LEVELS = (0.1, 1.2)
SAME_FIT = 1.0  # In grey levels.
CAMERA_FIT = 3.0  # The background follows the camera unless that fits worse by this much.
# The flow's noise would wrinkle the painting on bare skin. Each frame irons out this share, up to this height.
IRONING, IRONING_SIGMA, WRINKLES = 0.6, 4, (1.0, 2.5)
# In each frame, bare skin takes on this share of the face's shape, and moves by this share of that to its landmarks.
FACE_PULL, FACE_DRIFT = 0.5, 0.15
ASTRAY = (0.04, 0.08)  # In face sides: this far from the landmarks, the flow has lost its place.


class Match(NamedTuple):
    step: Motion  # To the frame before.
    to_key: Motion  # Its novelty is the doubt: 1 where the key's frame does not show this place, or shows it otherwise.


class Correspondence:
    """Takes the frames in order, going away from the key in either direction."""

    def __init__(self, key: Scene) -> None:
        height, width = key.rgb.shape[:2]
        scale = min(math.sqrt(np.clip(height * width / 4, *MAP_PIXELS) / (height * width)), 1)
        self._size = max(round(width * scale), LEAST_SIDE), max(round(height * scale), LEAST_SIDE)
        self._to_map = scaling((width, height), self._size)
        self._grid = pixel_grid(*self._size)
        self._key = shrink(key.rgb, *self._size)
        self._faces = [transform(points, self._to_map) for points in key.faces]
        self._watcher = Watcher(max(self._size))
        self._watcher.see(self._key)
        self._corrector = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._corrector.setFinestScale(0)
        self._corrector.setPatchStride(5)
        self._corrector.setVariationalRefinementIterations(0)
        self._to_key = Motion(np.zeros_like(self._grid), np.zeros(self._size[::-1], np.float32))
        self._light = np.zeros(self._key.shape, np.float32)

    def follow(self, scene: Scene) -> Match:
        now = shrink(scene.rgb, *self._size)
        step = self._watcher.see(now)
        assert step is not None
        flow, doubt = step.flow + step.carry(self._to_key.flow), step.carry(self._to_key.novelty)
        unlit = cv2.subtract(now, step.carry(self._light), dtype=cv2.CV_8U)
        for points in scene.faces:
            self._fit_face(flow, doubt, unlit, transform(points, self._to_map))
        flow, is_still = self._recovered(flow, doubt, unlit, scene)
        flow = self._corrected(self._ironed(flow, unlit), unlit, is_still)
        unseen = ramp(beyond_edge(flow), 0.5, 1.5)
        doubt = np.maximum.reduce([self._mismatch(flow, now), _tearing(flow), unseen, doubt - HEALING])
        self._to_key = Motion(flow, doubt)
        return Match(step, self._to_key)

    def _seen(self, flow: np.ndarray) -> np.ndarray:
        return sample(self._key, self._grid + flow)

    def _misfit(self, flow: np.ndarray, now: np.ndarray, window: Window = WHOLE) -> np.ndarray:
        seen = sample(self._key, self._grid[window] + flow)
        return cv2.blur(largest_channel(cv2.absdiff(seen, now[window])).astype(np.float32), (7, 7))

    def _recovered(
        self, flow: np.ndarray, doubt: np.ndarray, now: np.ndarray, scene: Scene
    ) -> tuple[np.ndarray, np.ndarray]:
        """The flow, with simpler explanations where they do as well, and where that is the camera's."""
        misfit, is_lost = self._misfit(flow, now), cv2.dilate(doubt, disc(3)) > 0.5
        has_people = scene.regions is not None and bool(scene.faces)
        background = np.ones_like(doubt)
        if scene.regions is not None and has_people:
            background = 1 - cv2.resize(scene.regions.sum(2, np.float32) / 255, self._size)
        camera = camera_flow(flow, cv2.cvtColor(now, cv2.COLOR_RGB2GRAY), background, tolerance=1)
        by_camera = self._misfit(camera, now)
        if not has_people:
            background = 1 - _enclosed(by_camera > misfit + 2 * SAME_FIT)
        guess = _filled(flow, (1 - doubt) * (1 - background))
        by_guess = self._misfit(guess, now)
        found = is_lost & (by_guess < misfit + SAME_FIT)
        flow, misfit = _mixed(flow, guess, found), np.where(found, by_guess, misfit)
        is_still = np.where(background > 0.5, by_camera < misfit + CAMERA_FIT, is_lost & (by_camera < misfit / 2))
        return _mixed(flow, camera, is_still), is_still

    def _fit_face(self, flow: np.ndarray, doubt: np.ndarray, now: np.ndarray, points: np.ndarray) -> None:
        """Draws `flow` towards what a face's landmarks say. It is taken for the key's face that the flow leads to."""
        side = float(np.ptp(points, axis=0).max())
        arrival = (points + sample(flow, points[None])[0]).mean(0)
        key = min(self._faces, key=lambda other: float(np.linalg.norm(other.mean(0) - arrival)), default=None)
        corners = np.array([points.min(0) - 0.15 * side, points.max(0) + 0.15 * side]).clip(0, self._size).astype(int)
        size = tuple((corners[1] - corners[0]).tolist())
        if key is None or np.linalg.norm(key.mean(0) - arrival) > side or min(size) < LEAST_FACE:
            return
        window = slice(*corners[:, 1]), slice(*corners[:, 0])
        points, key = (part - corners[0].astype(np.float32) for part in (points, key))
        own, by_landmarks = flow[window], face_flow(points, key, size)
        on_face = smooth(hull_mask(points, size[::-1]).astype(np.float32), 0.05 * side)
        is_astray = ramp(largest_channel(cv2.absdiff(own, by_landmarks)) / side, *ASTRAY)
        # Landmarks are a pixel or two out. Where the flow holds, it tells by how much.
        errors = (own - by_landmarks).clip(-ASTRAY[1] * side, ASTRAY[1] * side)
        guess = by_landmarks + (1 - FACE_DRIFT) * _filled(errors, on_face * (1 - doubt[window]) * (1 - is_astray))
        loss = ramp(self._misfit(guess, now, window) - self._misfit(own, now, window), SAME_FIT, 4 * SAME_FIT)
        flow[window] = blend(own, guess, np.maximum(is_astray, FACE_PULL) * on_face * smooth(1 - loss, 2))

    def _ironed(self, flow: np.ndarray, now: np.ndarray) -> np.ndarray:
        flat = smooth(flow, IRONING_SIGMA)
        is_edge = ramp(cv2.dilate(largest_channel(cv2.absdiff(flat, flow)), disc(2)), *WRINKLES)
        loss = ramp(self._misfit(flat, now) - self._misfit(flow, now), 0, SAME_FIT)
        return blend(flow, flat, IRONING * smooth(1 - np.maximum(is_edge, loss), 1.5))

    def _corrected(self, flow: np.ndarray, now: np.ndarray, is_still: np.ndarray) -> np.ndarray:
        wanted, seen = _detail(now), _detail(self._seen(flow))
        rest = smooth(self._corrector.calc(wanted, seen, None), 1.5)  # type: ignore[call-overload]
        before, after = (cv2.absdiff(wanted, guess) for guess in (seen, sample(seen, self._grid + rest)))
        gain = cv2.blur(cv2.subtract(before, after, dtype=cv2.CV_32F), (9, 9))
        corrected = rest + sample(flow, self._grid + rest)
        share = ramp(gain - is_still * np.float32(SAME_FIT), *CORRECTION_LEVELS)
        return blend(flow, corrected, smooth(share, 2))

    def _mismatch(self, flow: np.ndarray, now: np.ndarray) -> np.ndarray:
        seen = self._seen(flow)
        change = cv2.subtract(now, seen, dtype=cv2.CV_32F)
        overall = np.median(change[::8, ::8], (0, 1))
        self._light = smooth((change - overall).clip(-MOST_LIGHT, MOST_LIGHT), LIGHT_SIGMA) + overall
        # Beside an edge, a fraction of a pixel makes a large difference.
        slack = cv2.morphologyEx(cv2.cvtColor(seen, cv2.COLOR_RGB2GRAY), cv2.MORPH_GRADIENT, disc(1)) * np.float32(0.1)
        mismatch = ramp(smooth(largest_channel(np.abs(change - self._light)) - slack, 1), *MISMATCH_LEVELS)
        return cv2.dilate(mismatch, disc(1))  # A painted eye is larger than a filmed one.


def _detail(rgb: np.ndarray) -> np.ndarray:
    """Without the shading, which moves over a turning head and not with it."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return cv2.addWeighted(grey, 1.5, smooth(grey, 4), -1.5, 128)


def _mixed(flow: np.ndarray, other: np.ndarray, where: np.ndarray) -> np.ndarray:
    return blend(flow, other, cv2.blur(cv2.medianBlur(where.view(np.uint8), 5).astype(np.float32), (3, 3)))


def _enclosed(moving: np.ndarray) -> np.ndarray:
    """With the gaps closed: a bare surface shows no movement, but moves with its outline."""
    small = cv2.resize(moving.astype(np.float32), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    closed = cv2.morphologyEx((small > 0.3).view(np.uint8), cv2.MORPH_CLOSE, disc(8), borderValue=0)
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.resize(cv2.drawContours(closed, outlines, -1, 1, cv2.FILLED).astype(np.float32), moving.shape[::-1])


def _filled(flow: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A smooth flow everywhere, from the places that have weight."""
    size, weights = weights.shape[::-1], weights + np.float32(1e-4)
    weighted = shrink(cv2.merge([*(part * weights for part in cv2.split(flow)), weights]), size[0] // 4, size[1] // 4)
    sums = smooth(weighted, 1) + np.float32(0.02) * smooth(weighted, 5)
    return cv2.resize(sums[..., :2] / sums[..., 2:], size)


def _tearing(flow: np.ndarray) -> np.ndarray:
    (xx, yx), (xy, yy) = (cv2.split(cv2.Sobel(smooth(flow, 1), -1, *order, scale=1 / 8)) for order in ((1, 0), (0, 1)))
    # The singular values of the map's Jacobian are the sum and the difference of these. A fold makes that negative.
    turning, shearing = cv2.magnitude(2 + xx + yy, yx - xy) / 2, cv2.magnitude(xx - yy, yx + xy) / 2
    stretch = (turning + shearing) / np.maximum(turning - shearing, 1e-3)
    return np.maximum(ramp(stretch, *STRETCHES), turning < 1 / MOST_ZOOM)
