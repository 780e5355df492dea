"""An artwork, and the source that is laid out from it for a photo of a given size and pose."""

import dataclasses
import functools
import math
import weakref
from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.exemplar.guides import Subject, stroke_band
from portrait_style.exemplar.margins import painted_area
from portrait_style.exemplar.materials import GROUPS, choose_donors, materials, region_areas
from portrait_style.exemplar.skin import false_skin
from portrait_style.filters import disc, look_up
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import JAW, mirrored
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region
from portrait_style.settings import Settings
from portrait_style.threads import cached

LONGEST_SIDE = 4096
# Beyond this, enlarging an artwork only blurs it.
MOST_ENLARGEMENT = 2.5
# A mirrored copy of the face, this many face sides wide, offers its lines at the opposite slopes.
FACE_COPY_SIDE = 1.3


def head_turn(face: Face) -> float:
    """From −1, looking to the picture's left, to 1."""
    left, right = (float(np.linalg.norm(face.landmarks[JAW][end] - face.landmarks[30])) for end in (1, 15))
    return (left - right) / (left + right + 1e-6)


@dataclass(frozen=True)
class Placement:
    """What a source depends on. Its sizes are rounded, so that similar photos share one source."""

    unit: float
    pixels: float
    mirrored: bool
    guides: tuple[str, ...]
    published: bool
    brush: float
    # The settings that matter, since a Settings cannot be hashed.
    settings: tuple[tuple[str, object], ...]


@dataclass(frozen=True, eq=False)
class Piece:
    """A copy of the artwork: a (2, 3) map from the piece's pixels to the artwork's, and its width and height."""

    matrix: np.ndarray
    size: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Source:
    """Copies of an artwork side by side, with their guides and where patches may be taken."""

    rgb: np.ndarray
    usable: np.ndarray
    labels: np.ndarray
    guides: dict[str, np.ndarray]
    pieces: tuple[Piece, ...]
    boldness: dict[Region, float]
    donors: np.ndarray | None = None


class Artwork:
    def __init__(self, portrait: Portrait) -> None:
        self.name = portrait.picture.name
        self.portrait = portrait.fitted(LONGEST_SIDE)
        # Through a weak reference, or a cycle would hold each artwork's pixels until the next garbage collection.
        weak = weakref.proxy(self)
        self.source = functools.lru_cache(4)(functools.partial(Artwork._lay_out, weak))
        # A new brush size keeps the copy that paints the face.
        self._copy = functools.lru_cache(2)(functools.partial(Artwork._make_copy, weak))

    def __reduce__(self) -> tuple[type, tuple[Portrait]]:
        return Artwork, (self.portrait,)

    @cached
    def _painted_area(self) -> np.ndarray:
        return painted_area(self.portrait)

    def place(self, photo: Portrait, guides: tuple[str, ...], settings: Settings) -> Placement:
        turns = [head_turn(portrait.faces[0]) if portrait.faces else 0 for portrait in (photo, self.portrait)]
        relevant = ("preset", "vgg", "appearance_layer", "networks", "threads", "device")
        return Placement(
            unit=_rounded(face_unit(photo), 12),
            pixels=_rounded(photo.rgb.shape[0] * photo.rgb.shape[1], 2),
            mirrored=turns[0] * turns[1] < -0.004,
            guides=guides,
            published=settings.preset == "paper",
            brush=settings.brush,
            settings=tuple((name, getattr(settings, name)) for name in relevant),
        )

    def _lay_out(self, placement: Placement) -> Source:
        brush, placement = placement.brush, dataclasses.replace(placement, brush=1)
        height, width = self.portrait.rgb.shape[:2]
        filling = math.sqrt(placement.pixels / (height * width))
        if placement.published or not self.portrait.faces:
            scale = min(filling * brush, MOST_ENLARGEMENT * max(brush, 1))
            whole = self._copy(scale, False, placement)
            return dataclasses.replace(
                whole, donors=choose_donors(region_areas(whole.labels, whole.usable), placement.unit)
            )

        matching = min(placement.unit / self.portrait.faces[0].frame.side, MOST_ENLARGEMENT)
        main = self._copy(matching, placement.mirrored, placement)
        donors = choose_donors(region_areas(main.labels, main.usable), matching * self.portrait.faces[0].frame.side)
        face = self.portrait.faces[0].moved(cv2.invertAffineTransform(main.pieces[0].matrix))
        others = []
        # Around a small face, the surroundings still want strokes in proportion to the picture.
        surrounding = min(max(matching, 0.62 * filling), max(matching, 1.5)) * brush
        if abs(math.log(surrounding / matching)) > 0.2:
            other = self._copy(surrounding, placement.mirrored, placement)
            handed_over = (Region.BACKGROUND, Region.CLOTH) if brush == 1 else tuple(Region)[: Region.GLASSES]
            # The first copy keeps what lies near its features, or near the head, and the second gives the rest.
            reach = 0.06 * face.frame.side
            kept = [
                cv2.dilate(np.isin(part, handed_over, invert=True).view(np.uint8), disc(reach))
                for part in (main.labels, other.labels)
            ]
            if brush == 1:
                kept[1] = look_up(other.labels, (GROUPS == Region.SKIN).astype(np.uint8))
            main = dataclasses.replace(main, usable=main.usable * (kept[0] > 0))
            others.append(dataclasses.replace(other, usable=other.usable * (kept[1] == 0)))
        return _side_by_side([main, _mirrored_face(main, face), *others], donors)

    def _make_copy(self, scale: float, flipped: bool, placement: Placement) -> Source:
        """The artwork at `scale`, cut down around its face if that is much larger than the photo."""
        height, width = self.portrait.rgb.shape[:2]
        kept = min(math.sqrt(1.5 * placement.pixels / (height * width)) / scale, 1)
        extent = np.array([width, height]) * kept
        frame = self.portrait.faces[0].frame.scaled(1, 0.4) if self.portrait.faces else None
        middle = np.array([frame.x, frame.y] if frame else [width / 2, height / 2])
        corner = (middle - extent / 2).clip(0, np.array([width, height]) - extent)
        size = tuple(np.maximum(np.round(extent * scale), 8).astype(int).tolist())
        step = extent / size * (-1 if flipped else 1, 1)
        matrix = np.column_stack([np.diag(step), corner + (extent[0] * flipped, 0) + step / 2 - 0.5])
        portrait = self.portrait.viewed(matrix, size)
        if placement.published:
            labels, usable = portrait.labels, np.full(portrait.labels.shape, 255, np.uint8)
        else:
            labels = materials(portrait, in_artwork=True) if portrait.faces else np.zeros(size[::-1], np.uint8)
            usable = self.portrait.view_of_map(self._painted_area, matrix, size, cv2.INTER_NEAREST)
            if portrait.faces and portrait.known_labels is None:
                usable[false_skin(labels, portrait.rgb, portrait.faces[0])] = 0
        settings = Settings().replace(**dict(placement.settings))
        subject = Subject(portrait, labels, placement.unit, settings, GROUPS, usable, bool(portrait.faces))
        guides, boldness = subject.guides(placement.guides), stroke_band(portrait.rgb, subject)[1]
        return Source(portrait.rgb, usable, labels, guides, (Piece(matrix, size),), boldness)


def face_unit(photo: Portrait) -> float:
    return max(photo.faces[0].frame.side if photo.faces else min(photo.rgb.shape[:2]) / 3, 8)


def _rounded(size: float, steps_per_doubling: int) -> float:
    return 2 ** (round(math.log2(size) * steps_per_doubling) / steps_per_doubling)


def _mirrored_face(main: Source, face: Face) -> Source:
    frame = face.frame
    side = max(round(frame.side * FACE_COPY_SIDE), 8)
    matrix = mirrored(np.array([[1.0, 0, round(frame.x - side / 2)], [0, 1, round(frame.y - side / 2)]]), side)

    def cut(pixels: np.ndarray) -> np.ndarray:
        return cv2.warpAffine(pixels, matrix, (side, side), flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)

    guides = {name: cut(guide) for name, guide in main.guides.items()}
    if "alignment" in guides:
        guides["alignment"][..., 0] = 255 - guides["alignment"][..., 0]
    piece = Piece(main.pieces[0].matrix @ np.vstack([matrix, [0, 0, 1]]), (side, side))
    return Source(cut(main.rgb), cut(main.usable), cut(main.labels), guides, (piece,), main.boldness)


def _side_by_side(parts: list[Source], donors: np.ndarray) -> Source:
    sizes = [part.pieces[0].size for part in parts]
    usable = [cv2.copyMakeBorder(part.usable[1:-1, 1:-1], 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0) for part in parts]
    return Source(
        rgb=pack([part.rgb for part in parts], sizes),
        usable=pack(usable, sizes),
        labels=pack([part.labels for part in parts], sizes),
        guides={name: pack([part.guides[name] for part in parts], sizes) for name in parts[0].guides},
        pieces=tuple(part.pieces[0] for part in parts),
        boldness=parts[0].boldness,
        donors=donors,
    )


def corners(sizes: list[tuple[int, int]]) -> tuple[list[tuple[int, int]], tuple[int, int]]:
    """Where pieces go when they fill columns as tall as the tallest, and the width and height of it all."""
    tallest, placed, x, y, right = max(height for _, height in sizes), [], 0, 0, 0
    for width, height in sizes:
        if y + height > tallest:
            x, y = right, 0
        placed.append((x, y))
        y, right = y + height, max(right, x + width)
    return placed, (right, tallest)


def pack(pictures: list[np.ndarray], sizes: list[tuple[int, int]]) -> np.ndarray:
    places, (width, height) = corners(sizes)
    sheet = np.zeros((height, width, *pictures[0].shape[2:]), np.uint8)
    for picture, (x, y) in zip(pictures, places, strict=True):
        sheet[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
    return sheet
