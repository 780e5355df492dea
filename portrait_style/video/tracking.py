"""Follows faces and regions through a video.

The flow predicts where each has moved, and the networks correct the prediction. So their noise is smoothed away, while
real movement shows without lag.
"""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from portrait_style.images import Picture
from portrait_style.motion import Motion, Watcher
from portrait_style.parsing.faces import SURE_CONFIDENCE, Face, landmarks_in, measure_face
from portrait_style.parsing.geometry import by_triples
from portrait_style.parsing.portrait import Portrait, parse, remeasured
from portrait_style.parsing.regions import Region
from portrait_style.parsing.sizes import LANDMARK_CROP, LANDMARK_MARGIN
from portrait_style.settings import Settings
from portrait_style.video.fades import Levels

FLOW_PIXELS = 256 * 256
# In frames: how often to look for newcomers, and how long a lost face is carried on.
SEARCH_PERIOD = 24
PATIENCE = 6
# `see` parses at least this often, and whenever this share of a face or of the frame is new.
PARSE_PERIOD = 3
PARSE_NOVELTY = 0.012
# The least share of a correction that is taken, and the correction, in face sides, that is taken whole.
LANDMARK_GAIN = 0.25
CERTAIN_STEP = 0.03
# Lids and the lips' inner edges move too quickly for the flow, and by too little for that step.
CERTAIN_STEPS = np.full((68, 1), CERTAIN_STEP, np.float32)
CERTAIN_STEPS[[37, 38, 40, 41, 43, 44, 46, 47]], CERTAIN_STEPS[[61, 62, 63, 65, 66, 67]] = 0.007, 0.015
REGION_GAIN = 0.4


@dataclass(frozen=True)
class Sighting:
    portrait: Portrait  # Its faces keep their order through a shot: largest first, then newcomers.
    motion: Motion | None  # From the last frame. None as a shot begins.
    numbers: tuple[int, ...] = ()  # Of its faces. One keeps its number when another leaves.
    is_blank: bool = False  # All black, or all white.


class _Track(NamedTuple):
    face: Face
    unseen: int  # Frames since it was last seen.
    number: int


def watcher_for(rgb: np.ndarray) -> Watcher:
    """It looks at as many pixels whatever the frame's shape."""
    return Watcher(round(math.sqrt(FLOW_PIXELS * max(rgb.shape[:2]) / min(rgb.shape[:2]))))


class Tracker:
    """Faces are measured in every `period`th frame, and in those that are parsed."""

    def __init__(self, settings: Settings, period: int = 1) -> None:
        self._settings, self._period = settings, period
        self._landmarker = settings.models.load("landmarks")
        self._watcher: Watcher | None = None
        self._tracks: list[_Track] = []
        self._probabilities: np.ndarray | None = None
        self._since_search = self._since_parse = self._since_measure = 0

    def see(self, picture: Picture) -> Sighting:
        """With regions that are always fresh."""
        sighting = self.follow(picture)
        if sighting.motion is None:
            return sighting
        is_due = self._since_parse >= PARSE_PERIOD or _novelty(sighting.portrait, sighting.motion) > PARSE_NOVELTY
        return self.parsed(sighting) if is_due else sighting

    def follow(self, picture: Picture) -> Sighting:
        """Regions are parsed as a shot begins, and after that only moved."""
        if Levels.of(picture.rgb).is_blank:
            self._watcher = self._probabilities = None
            return Sighting(Portrait(picture, ()), None, is_blank=True)
        self._watcher = self._watcher or watcher_for(picture.rgb)
        past = self._probabilities
        motion = self._watcher.see(picture.rgb, None if past is None else background_of(past))
        if motion is None or motion.is_cut or past is None:
            self._tracks, self._probabilities = [], None
            self._since_parse = self._since_measure = 0
            self._search(picture)
            self._probabilities = self._portrait(picture).probabilities
            return self._sighting(picture, None)
        self._since_search += 1
        self._since_parse += 1
        self._since_measure += 1
        self._probabilities = by_triples(motion.carry, past)
        size = picture.rgb.shape[1::-1]
        self._tracks = [
            track._replace(face=Face(motion.carry_points(track.face.landmarks, size), track.face.score))
            for track in self._tracks
        ]
        if self._since_measure >= self._period or any(track.unseen for track in self._tracks):
            self._measure(picture.rgb)
        if self._since_search >= (SEARCH_PERIOD if any(not track.unseen for track in self._tracks) else self._period):
            self._search(picture)
        return self._sighting(picture, motion)

    def parsed(self, sighting: Sighting) -> Sighting:
        """The last sighting, corrected by the networks."""
        picture, carried = sighting.portrait.picture, sighting.portrait.probabilities
        if sighting.motion is None:
            return sighting
        if self._since_measure:
            self._measure(picture.rgb)
        self._probabilities = None
        found = self._portrait(picture).probabilities
        size = found.shape[1::-1]
        expected = by_triples(lambda part: cv2.resize(part, size), carried)
        least = _gain_after(REGION_GAIN, self._since_parse / PARSE_PERIOD)
        gain = np.maximum(cv2.resize(sighting.motion.novelty, size), least)[..., None]
        self._probabilities, self._since_parse = expected + (found - expected) * gain, 0
        return self._sighting(picture, sighting.motion)

    def _portrait(self, picture: Picture) -> Portrait:
        faces, settings = tuple(track.face for track in self._tracks), self._settings
        return Portrait(
            picture, faces, settings.threads, settings.device, self._probabilities, networks=settings.networks
        )

    def _sighting(self, picture: Picture, motion: Motion | None) -> Sighting:
        return Sighting(self._portrait(picture), motion, tuple(track.number for track in self._tracks))

    def _measure(self, rgb: np.ndarray) -> None:
        least, self._since_measure = _gain_after(LANDMARK_GAIN, self._since_measure), 0
        measured = (self._measured(track, rgb, least) for track in self._tracks)
        self._tracks = [track for track in measured if track.unseen <= PATIENCE]

    def _measured(self, track: _Track, rgb: np.ndarray, least_gain: float) -> _Track:
        expected, frame = track.face, track.face.frame
        found: Face | None
        found = landmarks_in(rgb, frame.scaled(LANDMARK_MARGIN).to_picture(LANDMARK_CROP), self._landmarker)
        # One look is enough where the face was just as expected.
        if found.score < SURE_CONFIDENCE or np.abs(found.anchors - expected.anchors).max() > CERTAIN_STEP * frame.side:
            found = measure_face(rgb, frame, self._landmarker)
        if found is None:
            return track._replace(unseen=track.unseen + 1)
        found = remeasured(rgb, found, self._settings.landmarks, self._settings.device)
        steps = found.landmarks - expected.landmarks
        gains = np.linalg.norm(steps, axis=1, keepdims=True) / (CERTAIN_STEPS * np.float32(found.frame.side))
        return _Track(Face(expected.landmarks + steps * gains.clip(least_gain, 1), found.score), 0, track.number)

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
        self._tracks, self._since_search = tracks, 0


def background_of(probabilities: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(probabilities[..., Region.BACKGROUND])


def _gain_after(gain: float, steps: float) -> float:
    """The longer a prediction has gone uncorrected, the less it is trusted."""
    return 1 - (1 - gain) ** max(steps, 1)


def _novelty(portrait: Portrait, motion: Motion) -> float:
    """Of the whole frame or of a face, whichever has more."""
    scale = len(motion.novelty) / len(portrait.rgb)
    boxes = (np.multiply(face.box, scale).clip(0).astype(int) for face in portrait.faces)
    parts = [motion.novelty, *(motion.novelty[y0:y1, x0:x1] for x0, y0, x1, y1 in boxes)]
    return max(float(part.mean()) for part in parts if part.size)


def _same_place(face: Face, other: Face) -> bool:
    first, second = face.frame, other.frame
    return bool(np.hypot(first.x - second.x, first.y - second.y) < 0.5 * max(first.side, second.side))
