"""Follows faces and regions through a video.

The flow predicts where each has moved, and the networks correct the prediction. So their noise is smoothed away, while
real movement shows without lag.
"""

import dataclasses
from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.images import Picture
from portrait_style.motion import Motion, Watcher
from portrait_style.parsing.faces import Face, measure_face
from portrait_style.parsing.geometry import by_triples
from portrait_style.parsing.portrait import Portrait, parse, remeasured
from portrait_style.runtime import load_network
from portrait_style.settings import Settings

FLOW_SIDE = 256
# In frames: how often to look for newcomers, and how long a lost face is carried on.
SEARCH_PERIOD = 12
PATIENCE = 6
# A key frame comes at least this often, and whenever this share of a face or of the frame is new.
KEY_PERIOD = 3
KEY_NOVELTY = 0.012
# The least share of a correction that is taken, and the correction, in face sides, that is taken whole.
LANDMARK_GAIN = 0.2
CERTAIN_STEP = 0.03
REGION_GAIN = 0.4


@dataclass(frozen=True)
class Sighting:
    portrait: Portrait  # Its faces keep their order through a shot: largest first, then newcomers.
    starts_shot: bool
    is_key: bool  # Key frames are parsed and searched. The others only move what is there.


class Tracker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._landmarker = load_network("landmarks", threads=settings.threads, device=settings.device)
        self._watcher = Watcher(FLOW_SIDE)
        self._tracks: list[tuple[Face, int]] = []  # Each with the frames since it was last seen.
        self._probabilities: np.ndarray | None = None
        self._age = self._since_key = 0

    def see(self, picture: Picture) -> Sighting:
        motion = self._watcher.see(picture.rgb)
        if motion is None or motion.is_cut:
            motion, self._tracks, self._probabilities, self._age = None, [], None, 0
        else:
            followed = (self._follow(face, unseen, picture.rgb, motion) for face, unseen in self._tracks)
            self._tracks = [(face, unseen) for face, unseen in followed if unseen <= PATIENCE]
        if self._age % SEARCH_PERIOD == 0 or all(unseen for _, unseen in self._tracks):
            self._search(picture)
        settings = self._settings
        portrait = Portrait(picture, tuple(face for face, _ in self._tracks), settings.threads, settings.device)
        is_key = motion is None or self._since_key + 1 >= KEY_PERIOD or _novelty(portrait, motion) > KEY_NOVELTY
        self._since_key = 0 if is_key else self._since_key + 1
        if settings.synthesizes:  # An anime avatar's regions come from its own crop.
            self._probabilities = self._regions(portrait, motion, is_key)
            portrait = dataclasses.replace(portrait, known_probabilities=self._probabilities)
        self._age += 1
        return Sighting(portrait, motion is None, is_key)

    def _follow(self, face: Face, unseen: int, rgb: np.ndarray, motion: Motion) -> tuple[Face, int]:
        expected = Face(motion.carry_points(face.landmarks, rgb.shape[1::-1]), face.score)
        found = measure_face(rgb, expected.frame, self._landmarker)
        if found is None:
            return expected, unseen + 1
        found = remeasured(rgb, found, self._settings.landmarks, self._settings.device)
        steps = found.landmarks - expected.landmarks
        gains = np.linalg.norm(steps, axis=1, keepdims=True) / np.float32(CERTAIN_STEP * found.frame.side)
        return Face(expected.landmarks + steps * gains.clip(LANDMARK_GAIN, 1), found.score), 0

    def _search(self, picture: Picture) -> None:
        """Add newcomers, find lost faces again, and drop a track that has run into an older one."""
        found = parse(picture, **self._settings.parsing).faces
        tracks: list[tuple[Face, int]] = []
        for face, unseen in [*self._tracks, *((face, 0) for face in found)]:
            same = next((index for index, (other, _) in enumerate(tracks) if _same_place(face, other)), None)
            if same is None:
                tracks.append((face, unseen))
            elif unseen < tracks[same][1]:
                tracks[same] = face, unseen
        self._tracks = tracks

    def _regions(self, portrait: Portrait, motion: Motion | None, is_key: bool) -> np.ndarray:
        if motion is None or self._probabilities is None:
            return portrait.probabilities
        carried = by_triples(motion.carry, self._probabilities)
        if not is_key:
            return carried
        size = portrait.probabilities.shape[1::-1]
        expected = by_triples(lambda part: cv2.resize(part, size), carried)
        gain = np.maximum(cv2.resize(motion.novelty, size), REGION_GAIN)[..., None]
        return expected + (portrait.probabilities - expected) * gain


def _novelty(portrait: Portrait, motion: Motion) -> float:
    """Of the whole frame or of a face, whichever has more."""
    scale = len(motion.novelty) / len(portrait.rgb)
    boxes = (np.multiply(face.box, scale).clip(0).astype(int) for face in portrait.faces)
    parts = [motion.novelty, *(motion.novelty[y0:y1, x0:x1] for x0, y0, x1, y1 in boxes)]
    return max(float(part.mean()) for part in parts if part.size)


def _same_place(face: Face, other: Face) -> bool:
    first, second = face.frame, other.frame
    return bool(np.hypot(first.x - second.x, first.y - second.y) < 0.5 * max(first.side, second.side))
