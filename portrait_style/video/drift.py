"""How far a shot has moved and changed since its last key frame, and when it needs another."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.filters import sample, square, to_bytes
from portrait_style.motion import Motion, largest_channel, pixel_grid, ramp
from portrait_style.parsing.geometry import JAW, scaling, shrink
from portrait_style.parsing.portrait import Portrait
from portrait_style.video.canvas import mirrored_sample

COMPARED_PIXELS = 360 * 360
# Grey levels by which a place may differ from the moved key frame: up to the first it is the same, from the second new.
STALE_LEVELS = (9, 25)
STRAINS = (0.5, 1.0)  # Likewise, by how much the flow may stretch, squeeze or shear it.
STRAIN_CELL = 4  # In the flow's pixels.
# Wear is the stale share of the frame. Added to it are the shares that are stale in broad patches, stale on a face's
# features, strained, and strained on a face beyond what a turn does to it, as when a hand passes.
BROAD_WEIGHT, FEATURE_WEIGHT, STRAINED_WEIGHT, CROSSED_WEIGHT = 2.0, 0.2, 0.6, 2.0
TURNING_STRAIN = 0.06
FEATURES = slice(JAW.stop, None)
# A key is due when wear, summed over the frames since the last, reaches the first; or in one frame, the second.
MOST_WEAR, SUDDEN_WEAR = 0.3, 0.14
LONGEST_GAP = 30  # In frames.
FACE_CROP = (72, 72)
# The share of a face's correction that is taken in one frame. It falls off towards the crop's edges.
CORRECTING = 0.7 * ramp(np.abs(pixel_grid(*FACE_CROP) / (FACE_CROP[0] - 1) - 0.5), 0.5, 0.4).prod(2, keepdims=True)


@dataclass(frozen=True, eq=False)
class Drift:
    key: np.ndarray  # The key frame, small.
    motion: Motion | None = None  # From it to this frame. Its novelty is where it has worn the key out.
    stale: np.ndarray | None = None  # uint8: 0 where the moved key frame shows this one, and 255 where it does not.
    age: int = 0
    wear: float = 0
    total_wear: float = 0

    @classmethod
    def at_key(cls, frame: Portrait) -> "Drift":
        height, width = frame.rgb.shape[:2]
        scale = min(math.sqrt(COMPARED_PIXELS / (width * height)), 1)
        return cls(_small(frame.rgb, max(round(width * scale), 1), max(round(height * scale), 1)))

    def after(self, step: Motion, frame: Portrait) -> "Drift":
        size = self.key.shape[1::-1]
        now, flow = _small(frame.rgb, *size), step.flow.copy()
        if self.motion is not None:
            flow += step.carry(self.motion.flow)
        if frame.faces:
            _correct(flow, self.key, now, np.multiply(frame.faces[0].box, flow.shape[1] / frame.rgb.shape[1]))
        moved = mirrored_sample(self.key, Motion(flow, step.novelty).origins(size))
        change = largest_channel(cv2.absdiff(moved, now))
        low, high = STALE_LEVELS
        stale = to_bytes(cv2.GaussianBlur(change, (5, 5), 1.1), 255 / (high - low), -255 * low / (high - low))
        strained = _strained(flow)
        wear = _wear(stale, strained, frame)
        cells = flow.shape[1::-1]
        worn = cv2.max(cv2.resize(cv2.dilate(strained, square(1)), cells), cv2.resize(stale, cells) / np.float32(255))
        return Drift(self.key, Motion(flow, worn), stale, self.age + 1, wear, self.total_wear + wear)

    @property
    def needs_key(self) -> bool:
        return self.age >= LONGEST_GAP or self.wear > SUDDEN_WEAR or self.total_wear > MOST_WEAR


def _small(rgb: np.ndarray, width: int, height: int) -> np.ndarray:
    """With a fourth channel, which OpenCV moves twice as fast."""
    return cv2.cvtColor(shrink(rgb, width, height), cv2.COLOR_RGB2RGBA)


def _correct(flow: np.ndarray, key: np.ndarray, now: np.ndarray, box: np.ndarray) -> None:
    """In place. Lips and lids are too fine for a whole frame's flow, so a face is matched with the key's up close."""
    cells = flow.shape[1::-1]
    corners = box.reshape(2, 2) + np.outer((-0.16, 0.04), (0.5, 1)) * (box[3] - box[1])
    (x0, y0), (x1, y1) = corners.clip(0, cells).astype(int).tolist()
    size, window = (x1 - x0, y1 - y0), np.s_[y0:y1, x0:x1]
    if min(size) < 8:
        return
    places = cv2.resize(pixel_grid(*cells)[window], FACE_CROP)
    seen, expected = (
        cv2.cvtColor(sample(pixels, cv2.transform(at, scaling(cells, key.shape[1::-1]))), cv2.COLOR_RGBA2GRAY)
        for pixels, at in ((now, places), (key, places + cv2.resize(flow[window], FACE_CROP)))
    )
    matcher = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    matcher.setFinestScale(0)
    rest = matcher.calc(seen, expected, None) * CORRECTING  # type: ignore[call-overload]
    rest = cv2.resize(rest * np.divide(size, FACE_CROP, dtype=np.float32), size)
    flow[window] = rest + sample(flow, pixel_grid(*cells)[window] + rest)


def _strained(flow: np.ndarray) -> np.ndarray:
    """A small map in 0–1."""
    coarse = shrink(flow, *(side // STRAIN_CELL for side in flow.shape[1::-1])) / np.float32(STRAIN_CELL)
    return ramp(largest_channel(np.abs(Motion(coarse, coarse[..., 0]).strain())), *STRAINS)


def _wear(stale: np.ndarray, strained: np.ndarray, frame: Portrait) -> float:
    broad = cv2.erode(stale, square(0.012 * max(stale.shape)))
    new = cv2.mean(stale)[0] + BROAD_WEIGHT * cv2.mean(broad)[0] + FEATURE_WEIGHT * _on_faces(stale, frame, FEATURES)
    crossed = max(_on_faces(strained, frame, JAW) - TURNING_STRAIN, 0)
    return new / 255 + STRAINED_WEIGHT * cv2.mean(strained)[0] + CROSSED_WEIGHT * crossed


def _on_faces(values: np.ndarray, frame: Portrait, landmarks: slice) -> float:
    """A map's mean in the box around those landmarks, on the face where that is greatest."""
    scale = np.divide(values.shape[::-1], frame.rgb.shape[1::-1])
    outlines = (face.landmarks[landmarks] * scale for face in frame.faces)
    corners = (np.array([points.min(0), points.max(0) + 1]).clip(0).astype(int) for points in outlines)
    parts = (values[y0:y1, x0:x1] for (x0, y0), (x1, y1) in corners)
    return max((cv2.mean(part)[0] for part in parts if part.size), default=0)
