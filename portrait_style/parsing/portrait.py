"""A parsed picture: all that an engine learns of it."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from portrait_style.errors import InputError, NoFaceError
from portrait_style.files import PathLike
from portrait_style.filters import look_up
from portrait_style.images import Picture, PictureSource, read_labels, read_picture
from portrait_style.models import Models
from portrait_style.parsing.faces import Face, find_faces
from portrait_style.parsing.fan import measured_by_fan
from portrait_style.parsing.geometry import by_triples, quarter_turns, scaling, shrink, turned, view
from portrait_style.parsing.lines import picture_lines
from portrait_style.parsing.matte import person_matte
from portrait_style.parsing.points import PointSource, faces_at
from portrait_style.parsing.refine import draw_parts
from portrait_style.parsing.regions import CHANNELS, COARSE, NETWORK_REGIONS, PALETTE, Region
from portrait_style.parsing.sample import FaceSample
from portrait_style.parsing.segment import decide_regions, region_probabilities
from portrait_style.settings import check_choice
from portrait_style.threads import cached

MOST_TILT = 60  # In degrees.


@dataclass(frozen=True, eq=False)
class Portrait:
    """A picture, its faces (largest first) and its regions, which are worked out when first asked for."""

    picture: Picture
    faces: tuple[Face, ...]
    threads: int | None = None
    device: str = "cpu"
    # Regions that are already known, at any resolution: the network's probabilities, or a user's labels.
    known_probabilities: np.ndarray | None = None
    known_labels: np.ndarray | None = None
    networks: PathLike | None = None
    # Where a user corrected the labels: the same picture with the network's own.
    uncorrected: "Portrait | None" = None
    # uint8 at any resolution, where a drawing has outlines of its own. Only resizing keeps it.
    known_matte: np.ndarray | None = None

    def __post_init__(self) -> None:
        faces = (
            face if face.sample else dataclasses.replace(face, sample=FaceSample(self.rgb, face.landmarks, self.models))
            for face in self.faces
        )
        object.__setattr__(self, "faces", tuple(faces))

    @property
    def rgb(self) -> np.ndarray:
        return self.picture.rgb

    @property
    def models(self) -> Models:
        return Models(self.networks, self.threads, self.device)

    @property
    def turns(self) -> int:
        """The quarter turns against the clock that set the sitter upright; 0 for a head that is only tilted."""
        angle = math.degrees(self.faces[0].frame.angle) if self.faces else 0
        return round(angle / 90) if abs(angle) > MOST_TILT else 0

    @cached
    def probabilities(self) -> np.ndarray:
        """float32 (h, w, 7), smaller than the picture: the probability of each of NETWORK_REGIONS."""
        if self.known_probabilities is not None:
            return self.known_probabilities
        if self.known_labels is not None:
            size = self.size_with_longer_side(256)
            labels = cv2.resize(self.known_labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
            return np.eye(len(NETWORK_REGIONS), dtype=np.float32)[look_up(labels, CHANNELS)]
        upright = self.turned(self.turns)
        return turned(region_probabilities(upright.rgb, upright.faces, self.models.load("parser")), -self.turns)

    def probability(self, *regions: Region) -> np.ndarray:
        """float32 (h, w): of being any of these network regions."""
        return np.take(self.probabilities, CHANNELS[list(regions)], 2).sum(2)

    @cached
    def labels(self) -> np.ndarray:
        """uint8 (H, W) of Region."""
        if self.known_labels is not None:
            return cv2.resize(self.known_labels, self.rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        labels = decide_regions(self.rgb, self.probabilities)
        for face in reversed(self.faces):
            draw_parts(labels, self.rgb, face)
        if self.picture.alpha is not None:
            labels[self.picture.alpha == 0] = Region.BACKGROUND
        return labels

    @cached
    def coarse(self) -> np.ndarray:
        """uint8 (H, W): 0 background, 1 skin with the facial parts and glasses, 2 hair, 3 cloth with hats."""
        return cv2.LUT(self.labels, np.resize(COARSE, 256))

    @cached
    def matte(self) -> np.ndarray:
        """uint8 (H, W): how much of each pixel is a person, with wisps of hair."""
        if self.known_matte is not None:
            return cv2.resize(self.known_matte, self.rgb.shape[1::-1])
        return person_matte(self.rgb, 1 - self.probability(Region.BACKGROUND), self.probability(Region.HAIR))

    @cached
    def lines(self) -> np.ndarray:
        """float32 (H, W) in 0–1: where an artist would draw a line."""
        upright, network = self.turned(self.turns), None if self.models.forbidden else self.models.load("lines")
        frames = [face.frame for face in upright.faces]
        return turned(picture_lines(upright.rgb, frames, self.face_side, network), -self.turns)

    @property
    def face_side(self) -> float:
        """Of the largest face, in pixels; without one, of a face that would suit the picture."""
        return max(self.faces[0].frame.side if self.faces else min(self.rgb.shape[:2]) / 3, 8)

    def mask(self, *regions: Region, softness: float | None = None) -> np.ndarray:
        """float32 (H, W) in 0–1 with a soft edge. `softness` is a σ in pixels, by default 1% of the largest face."""
        if softness is None:
            softness = 0.01 * (self.faces[0].frame.side if self.faces else min(self.rgb.shape[:2]))
        hard = cv2.LUT(self.labels, np.isin(np.arange(256), regions).astype(np.float32))
        return cv2.GaussianBlur(hard, (0, 0), softness) if softness > 0 else hard

    def largest_face(self) -> Face:
        if not self.faces:
            raise NoFaceError(f"{self.picture.name}: no face found")
        return self.faces[0]

    def led_by(self, face: Face) -> "Portrait":
        """With one of its faces put first, where the engines look for the sitter."""
        faces = (face, *(other for other in self.faces if other is not face))
        return dataclasses.replace(self, faces=faces, known_probabilities=self.probabilities)

    def turned(self, turns: int) -> "Portrait":
        """By quarter turns against the clock."""
        if turns % 4 == 0:
            return self
        matrix = quarter_turns(self.rgb.shape[1::-1], turns)
        probabilities, labels = (
            None if known is None else turned(known, turns) for known in (self.known_probabilities, self.known_labels)
        )
        return dataclasses.replace(
            self,
            picture=turned_picture(self.picture, turns),
            faces=tuple(face.moved(matrix) for face in self.faces),
            known_probabilities=probabilities,
            known_labels=labels,
            known_matte=None,
            uncorrected=self.uncorrected and self.uncorrected.turned(turns),
        )

    def resized(self, width: int, height: int) -> "Portrait":
        """The same portrait at another size, without running a network again."""
        if (height, width) == self.rgb.shape[:2]:
            return self
        alpha = self.picture.alpha
        picture = dataclasses.replace(
            self.picture,
            rgb=shrink(self.rgb, width, height),
            alpha=None if alpha is None else shrink(alpha, width, height),
        )
        faces = tuple(face.moved(scaling(self.rgb.shape[1::-1], (width, height))) for face in self.faces)
        return self._reframed(picture, faces, known_probabilities=self.probabilities, known_matte=self.known_matte)

    def fitted(self, longest: int) -> "Portrait":
        """Made smaller if its longer side is over `longest`."""
        return self if max(self.rgb.shape[:2]) <= longest else self.resized(*self.size_with_longer_side(longest))

    def size_with_longer_side(self, side: int) -> tuple[int, int]:
        height, width = self.rgb.shape[:2]
        return max(round(width * side / max(height, width)), 1), max(round(height * side / max(height, width)), 1)

    def viewed(self, matrix: np.ndarray, size: tuple[int, int]) -> "Portrait":
        """Cropped, turned or mirrored: the result's pixel p shows this portrait at `matrix` @ p."""
        alpha = self.picture.alpha
        picture = dataclasses.replace(
            self.picture,
            rgb=view(self.rgb, matrix, size, cv2.INTER_CUBIC),
            alpha=None if alpha is None else view(alpha, matrix, size),
        )
        faces = tuple(face.moved(cv2.invertAffineTransform(matrix)) for face in self.faces)
        if self.known_labels is not None:
            labels = self.view_of_map(self.known_labels, matrix, size, cv2.INTER_NEAREST)
            return self._reframed(picture, faces, known_labels=labels, known_probabilities=None)
        cell = self.rgb.shape[1] / self.probabilities.shape[1] / np.hypot(*matrix[:, 0])
        grid = max(round(size[0] / max(cell, 1)), 1), max(round(size[1] / max(cell, 1)), 1)
        from_grid = matrix @ np.vstack([scaling(grid, size), [0, 0, 1]])
        probabilities = by_triples(lambda part: self.view_of_map(part, from_grid, grid), self.probabilities)
        return self._reframed(picture, faces, known_probabilities=probabilities)

    def _reframed(self, picture: Picture, faces: tuple[Face, ...], **known: Any) -> "Portrait":
        known.setdefault("known_matte", None)
        return dataclasses.replace(self, picture=picture, faces=faces, uncorrected=None, **known)

    def view_of_map(
        self, cells: np.ndarray, matrix: np.ndarray, size: tuple[int, int], method: int = cv2.INTER_LINEAR
    ) -> np.ndarray:
        """The same view of a map that covers this portrait at any resolution."""
        to_cells = scaling(self.rgb.shape[1::-1], cells.shape[1::-1])
        return view(np.ascontiguousarray(cells), to_cells @ np.vstack([matrix, [0, 0, 1]]), size, method)

    def with_labels(self, source: PictureSource) -> "Portrait":
        """With corrected labels: an array of Region, or a label file as an image editor saved it."""
        labels = read_labels(source, PALETTE)
        require_shape_of(self, labels.shape, "the labels are")
        uncorrected = None if self.models.forbidden else self.uncorrected or self
        return dataclasses.replace(self, known_labels=labels, known_probabilities=None, uncorrected=uncorrected)


def require_shape_of(photo: Portrait, shape: tuple[int, ...], subject: str) -> None:
    """A map of the photo may have any resolution."""
    (height, width), (wanted_height, wanted_width) = shape[:2], photo.rgb.shape[:2]
    if abs(width * wanted_height - height * wanted_width) > wanted_height + wanted_width:
        raise InputError(
            f"{subject} {width}×{height}, which is not the shape of "
            f"{photo.picture.name} ({wanted_width}×{wanted_height})"
        )


def turned_picture(picture: Picture, turns: int) -> Picture:
    alpha = None if picture.alpha is None else turned(picture.alpha, turns)
    return dataclasses.replace(picture, rgb=turned(picture.rgb, turns), alpha=alpha)


def parse(
    photo: PictureSource | Portrait,
    *,
    points: PointSource | None = None,
    largest_only: bool = False,
    landmarks: str = "shipped",
    networks: PathLike | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> Portrait:
    """Find the faces and regions of a photo or an artwork. `faces` is empty where it shows none.

    `points` are the user's own landmarks, which take the place of looking for faces.
    """
    check_choice("landmarks", landmarks)
    check_choice("device", device)
    if isinstance(photo, Portrait) and points is None:
        return photo
    known = (
        photo if isinstance(photo, Portrait) else Portrait(read_picture(photo), (), threads, device, networks=networks)
    )
    if points is not None:
        faces = faces_at(points, known.picture)
        uncorrected = known.uncorrected and dataclasses.replace(known.uncorrected, faces=faces)
        return dataclasses.replace(known, faces=faces, uncorrected=uncorrected)
    found = find_faces(known.picture, known.models.load("detector"), known.models.load("landmarks"), largest_only)
    return dataclasses.replace(known, faces=tuple(remeasured(known.rgb, face, landmarks, device) for face in found))


def remeasured(rgb: np.ndarray, face: Face, landmarks: str, device: str) -> Face:
    """A face that the shipped networks found, with the chosen landmarks."""
    return measured_by_fan(rgb, face, device) if landmarks == "face-alignment" else face
