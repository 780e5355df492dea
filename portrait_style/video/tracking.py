"""Follows faces and regions through a video.

The flow predicts where each has moved, and the networks correct the prediction. So their noise is smoothed away, while
real movement shows without lag.
"""

import dataclasses
import itertools
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from portrait_style.images import Picture
from portrait_style.motion import Motion, Watcher
from portrait_style.parsing.faces import Face, measure_face
from portrait_style.parsing.geometry import by_triples
from portrait_style.parsing.portrait import Portrait, parse, remeasured
from portrait_style.settings import Settings
from portrait_style.video.fades import Levels

FLOW_SIDE = 256
# In frames: how often to look for newcomers, and how long a lost face is carried on.
SEARCH_PERIOD = 12
PATIENCE = 6
# A key frame comes at least this often, and whenever this share of a face or of the frame is new.
KEY_PERIOD = 3
KEY_NOVELTY = 0.012
# The least share of a correction that is taken, and the correction, in face sides, that is taken whole.
LANDMARK_GAIN = 0.25
CERTAIN_STEP = 0.03
REGION_GAIN = 0.4


@dataclass(frozen=True)
class Sighting:
    portrait: Portrait  # Its faces keep their order through a shot: largest first, then newcomers.
    starts_shot: bool
    is_key: bool  # Key frames are parsed and searched. The others only move what is there.
    numbers: tuple[int, ...] = ()  # Of its faces. One keeps its number when another leaves.
    is_blank: bool = False  # All black, or all white.


class _Track(NamedTuple):
    face: Face
    unseen: int  # Frames since it was last seen.
    number: int


class Tracker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._landmarker = settings.models.load("landmarks")
        self._watcher = Watcher(FLOW_SIDE)
        self._tracks: list[_Track] = []
        self._probabilities: np.ndarray | None = None
        self._age = self._since_key = 0

    def see(self, picture: Picture) -> Sighting:
        if Levels.of(picture.rgb).is_blank:
            self._watcher = Watcher(FLOW_SIDE)
            return Sighting(Portrait(picture, ()), starts_shot=True, is_key=False, is_blank=True)
        motion = self._watcher.see(picture.rgb)
        if motion is None or motion.is_cut:
            motion, self._tracks, self._probabilities, self._age = None, [], None, 0
        else:
            followed = (self._follow(track, picture.rgb, motion) for track in self._tracks)
            self._tracks = [track for track in followed if track.unseen <= PATIENCE]
        if self._age % SEARCH_PERIOD == 0 or all(track.unseen for track in self._tracks):
            self._search(picture)
        settings = self._settings
        portrait = Portrait(
            picture,
            tuple(track.face for track in self._tracks),
            settings.threads,
            settings.device,
            networks=settings.networks,
        )
        is_key = motion is None or self._since_key + 1 >= KEY_PERIOD or _novelty(portrait, motion) > KEY_NOVELTY
        self._since_key = 0 if is_key else self._since_key + 1
        self._probabilities = self._regions(portrait, motion, is_key)
        portrait = dataclasses.replace(portrait, known_probabilities=self._probabilities)
        self._age += 1
        return Sighting(portrait, motion is None, is_key, tuple(track.number for track in self._tracks))

    def _follow(self, track: _Track, rgb: np.ndarray, motion: Motion) -> _Track:
        expected = Face(motion.carry_points(track.face.landmarks, rgb.shape[1::-1]), track.face.score)
        found = measure_face(rgb, expected.frame, self._landmarker)
        if found is None:
            return _Track(expected, track.unseen + 1, track.number)
        found = remeasured(rgb, found, self._settings.landmarks, self._settings.device)
        steps = found.landmarks - expected.landmarks
        gains = np.linalg.norm(steps, axis=1, keepdims=True) / np.float32(CERTAIN_STEP * found.frame.side)
        return _Track(Face(expected.landmarks + steps * gains.clip(LANDMARK_GAIN, 1), found.score), 0, track.number)

    def _search(self, picture: Picture) -> None:
        """Add newcomers, find lost faces again, and drop a track that has run into an older one."""
        found = parse(picture, **self._settings.parsing).faces
        tracks: list[_Track] = []
        for face, unseen, number in [*self._tracks, *((face, 0, None) for face in found)]:
            same = next((index for index, other in enumerate(tracks) if _same_place(face, other.face)), None)
            if same is None:
                free = (number for number in itertools.count() if all(number != other.number for other in tracks))
                tracks.append(_Track(face, unseen, next(free) if number is None else number))
            elif unseen < tracks[same].unseen:
                tracks[same] = _Track(face, unseen, tracks[same].number)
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
