"""Finds faces: the detector proposes them, and the landmark network confirms and measures them."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from portrait_style.errors import InputError
from portrait_style.images import Picture
from portrait_style.parsing.geometry import (
    ANCHOR_WEIGHTS,
    MIRRORED_LANDMARKS,
    PADDING_GREY,
    Frame,
    face_frame,
    mirrored,
    quarter_turns,
    shrink,
    transform,
    turned,
    view,
)
from portrait_style.parsing.sample import FaceSample
from portrait_style.parsing.sizes import DETECTOR_STRIDE, LANDMARK_CROP, LANDMARK_MARGIN
from portrait_style.runtime import Network, sigmoid, to_batch

MOST_FACES = 300
# The picture's longer side in each pass of the detector, which sees faces of 10 to 240 px.
PASS_SIDES = (208, 512, 1280)
# Quarter turns, and how many passes may find nothing. The finest costs most, so every turn gets a glance before it.
SEARCHES = ((0, 2), (2, 1), (1, 1), (3, 1), (0, 3), (2, 3), (1, 3), (3, 3))
LEAST_SCORE = 0.28  # Of the detector.
LEAST_CONFIDENCE, SURE_CONFIDENCE = 0.6, 0.95  # Of the landmark network.
# A face's score is the geometric mean of both. Under this it is looked at again, and may give way to a better find.
SURE_SCORE = 0.68


@dataclass(frozen=True, eq=False)
class Face:
    landmarks: np.ndarray  # float32 (68, 2): x and y in pixels, in the iBUG order.
    score: float = 1.0
    sample: FaceSample | None = field(default=None, repr=False)  # Its Portrait fills this in.

    @property
    def skin_colour(self) -> np.ndarray:
        """float32 sRGB in 0–255, as under even white light."""
        if self.sample is None:
            raise InputError("a face that belongs to no Portrait has no skin colour")
        return self.sample.skin_colour

    @property
    def box(self) -> tuple[float, float, float, float]:
        """x0, y0, x1, y1 of the landmarks: from the brows to the chin."""
        (x0, y0), (x1, y1) = self.landmarks.min(0).tolist(), self.landmarks.max(0).tolist()
        return x0, y0, x1, y1

    @property
    def anchors(self) -> np.ndarray:
        return ANCHOR_WEIGHTS @ self.landmarks

    @property
    def frame(self) -> Frame:
        return face_frame(self.anchors)

    def moved(self, matrix: np.ndarray) -> "Face":
        """The face after a (2, 3) affine map of its picture, which may mirror it."""
        order = MIRRORED_LANDMARKS if np.linalg.det(matrix[:, :2]) < 0 else slice(None)
        return Face(transform(self.landmarks[order], matrix), self.score, self.sample)


def find_faces(picture: Picture, detector: Network, landmarker: Network, largest_only: bool = False) -> list[Face]:
    """Largest first. The picture is turned only while it shows no sure face, or none but for the finest pass."""
    doubtful: list[Face] = []
    for turns, patience in SEARCHES:
        rgb = turned(picture.rgb, turns)
        found = _upright_faces(rgb, picture.name, detector, landmarker, largest_only, patience)
        faces = [face.moved(quarter_turns(rgb.shape[1::-1], -turns)) for face in found]
        if any(face.score >= SURE_SCORE for face in faces):
            return faces
        doubtful = doubtful or faces
    return doubtful


def _upright_faces(
    rgb: np.ndarray, name: str, detector: Network, landmarker: Network, largest_only: bool, patience: int
) -> list[Face]:
    """Each finer pass runs only while it may matter."""
    faces: list[Face] = []
    longer = max(rgb.shape[:2])
    for passes, side in enumerate(PASS_SIDES, 1):
        proposals = propose(rgb, detector, side, LEAST_SCORE)
        if len(proposals) > MOST_FACES:
            raise InputError(f"{name}: shows more than {MOST_FACES} faces, which is the limit")
        for frame, score in proposals:
            if not overlaps(frame, [one.frame for one in faces if one.score >= SURE_SCORE]):
                face = measure_face(rgb, frame, landmarker, score)
                if face is not None and not overlaps(
                    face.frame, [one.frame for one in faces if one.score >= face.score]
                ):
                    faces = [one for one in faces if not overlaps(one.frame, [face.frame])] + [face]
        faces.sort(key=lambda face: -face.frame.side)
        # Beside a face of this size in the pass, what the pass could not see is a bystander.
        enough = 24 if largest_only else 44
        if side >= longer or (faces[0].frame.side * side / longer > enough if faces else passes == patience):
            break
    return faces[:1] if largest_only else faces


def measure_face(rgb: np.ndarray, frame: Frame, landmarker: Network, prior: float = 1.0) -> Face | None:
    """The face that is roughly in `frame`, if there is one. `prior` is the detector's score for it."""
    for _ in range(2):  # The second crop follows the first one's landmarks.
        face = landmarks_in(rgb, frame.scaled(LANDMARK_MARGIN).to_picture(LANDMARK_CROP), landmarker)
        if face.score < 0.1:
            return None
        frame = face.frame
    confidence = face.score
    if math.sqrt(prior * confidence) < SURE_SCORE or confidence < SURE_CONFIDENCE:
        tilted = Frame(frame.x, frame.y, frame.side * LANDMARK_MARGIN * 1.1, frame.angle + 0.25)
        again = landmarks_in(rgb, mirrored(tilted.to_picture(LANDMARK_CROP), LANDMARK_CROP), landmarker)
        confidence = math.sqrt(confidence * again.score)
    return Face(face.landmarks, math.sqrt(prior * confidence)) if confidence >= LEAST_CONFIDENCE else None


def landmarks_in(rgb: np.ndarray, matrix: np.ndarray, landmarker: Network) -> Face:
    """One look by the landmark network, through a (2, 3) map from its crop to the picture."""
    seen = view(rgb, matrix, (LANDMARK_CROP, LANDMARK_CROP), border=cv2.BORDER_CONSTANT)
    points, logit = landmarker(to_batch(seen[None]))
    return Face((points[0] + 1) * LANDMARK_CROP / 2 - 0.5, float(sigmoid(logit)[0])).moved(matrix)


def propose(rgb: np.ndarray, detector: Network, side: int, least: float) -> list[tuple[Frame, float]]:
    """The peaks of the detector's heat map, best first."""
    extent = np.array(rgb.shape[1::-1])
    width, height = np.maximum(np.round(extent * side / extent.max()), 1).astype(int).tolist()
    left, top = (-width % 32) // 2, (-height % 32) // 2
    padding = top, -height % 32 - top, left, -width % 32 - left
    padded = cv2.copyMakeBorder(shrink(rgb, width, height), *padding, cv2.BORDER_CONSTANT, value=(PADDING_GREY,) * 3)
    cells = detector(to_batch(padded[None]))[0][0]
    heat = sigmoid(cells[0])
    proposals = []
    for y, x in np.argwhere((heat > least) & (heat == cv2.dilate(heat, np.ones((3, 3), np.uint8)))):
        centre = np.array([x + 0.5, y + 0.5]) * DETECTOR_STRIDE - (left, top)
        anchors = centre + cells[2:, y, x].reshape(3, 2) * 64 * np.exp(cells[1, y, x])
        proposals.append((face_frame(anchors * extent / (width, height) - 0.5), float(heat[y, x])))
    return sorted(proposals, key=lambda proposal: -proposal[1])


def overlaps(frame: Frame, others: list[Frame]) -> bool:
    return any(
        math.hypot(frame.x - other.x, frame.y - other.y) < 0.55 * max(frame.side, other.side) for other in others
    )
