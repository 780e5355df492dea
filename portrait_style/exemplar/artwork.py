"""An artwork, and the copies of it that sources are laid out from."""

import dataclasses
import functools
import math
import weakref

import cv2
import numpy as np

from portrait_style.exemplar.accents import head_contrasts
from portrait_style.exemplar.brushwork import STROKE_GAIN, calm, interior, strokes_of
from portrait_style.exemplar.guides import Subject
from portrait_style.exemplar.head_source import SIDE as HEAD_SIDE
from portrait_style.exemplar.head_source import Head
from portrait_style.exemplar.layout import MOST_ENLARGEMENT, Placement, lay_out
from portrait_style.exemplar.margins import painted_area
from portrait_style.exemplar.materials import SKIN, Materials, as_published
from portrait_style.exemplar.palette import Palette
from portrait_style.exemplar.presets import Recipe
from portrait_style.exemplar.source import Piece, Source
from portrait_style.parsing import geometry
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import JAW, Frame, hull_mask, scaling
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.refine import draw_parts
from portrait_style.parsing.regions import COARSE
from portrait_style.settings import Settings
from portrait_style.threads import cached

LONGEST_SIDE = 4096
# The palette is read at this size of face, or less where the picture's longer side would pass the second.
PALETTE_FACE_SIDE, PALETTE_SIDE = 130, 600
LEAST_SKIN = 0.55  # Of a face, from brows to chin.
LEAST_USABLE = 0.02  # Of a copy: a rule that leaves less is dropped.


def head_turn(face: Face) -> float:
    """From −1, looking to the picture's left, to 1."""
    left, right = (float(np.linalg.norm(face.landmarks[JAW][end] - face.landmarks[30])) for end in (1, 15))
    return (left - right) / (left + right + 1e-6)


class Artwork:
    def __init__(self, portrait: Portrait) -> None:
        self.name = portrait.picture.name
        self.portrait = portrait.fitted(LONGEST_SIDE)
        # Through a weak reference, or a cycle would hold each artwork's pixels until the next garbage collection.
        weak = weakref.proxy(self)
        self.source = functools.lru_cache(3)(functools.partial(Artwork._lay_out, weak))
        self.head = functools.lru_cache(3)(functools.partial(Artwork._cut_head, weak))
        # Placements that differ only in their brush may share a copy.
        self._copy = functools.lru_cache(2)(functools.partial(Artwork._make_copy, weak))

    def __reduce__(self) -> tuple[type, tuple[Portrait]]:
        return Artwork, (self.portrait,)

    @cached
    def palette(self) -> Palette:
        longer = max(self.portrait.rgb.shape[:2])
        small = self.portrait.fitted(min(round(longer * PALETTE_FACE_SIDE / self.portrait.face_side), PALETTE_SIDE))
        matrix = scaling(small.rgb.shape[1::-1], self.portrait.rgb.shape[1::-1])
        return Palette.of(cv2.cvtColor(small.rgb, cv2.COLOR_RGB2YCrCb), self._materials(small, matrix))

    @cached
    def _painted_area(self) -> np.ndarray:
        return painted_area(self.portrait)

    def place(self, photo: Portrait, recipe: Recipe, settings: Settings) -> Placement:
        turns = [head_turn(portrait.faces[0]) if portrait.faces else 0 for portrait in (photo, self.portrait)]
        relevant = ("preset", "vgg", "appearance_layer", "networks", "threads", "device")
        return Placement(
            unit=_rounded(photo.face_side, 12),
            pixels=_rounded(photo.rgb.shape[0] * photo.rgb.shape[1], 2),
            mirrored=turns[0] * turns[1] < -0.004,
            guides=tuple(name for name, weight in recipe.weights.items() if weight) or ("semantic",),
            published=recipe.published,
            face_to_face=bool(self.portrait.faces),
            brush=settings.brush,
            settings=tuple((name, getattr(settings, name)) for name in relevant),
        )

    def _lay_out(self, placement: Placement) -> Source:
        shared = dataclasses.replace(placement, brush=1)
        return lay_out(self.portrait, placement, lambda scale, flipped: self._copy(scale, flipped, shared))

    def _cut_head(self, unit: float, mirrored: bool) -> Head | None:
        """For a sitter's face of side `unit`. One that is too small for that has no marks to give."""
        if not self.portrait.faces or unit > MOST_ENLARGEMENT * self.portrait.face_side:
            return None
        face, side = self.portrait.faces[0].frame, round(HEAD_SIDE * unit)
        matrix = Frame(face.x, face.y, HEAD_SIDE * face.side).to_picture(side)
        piece = Piece(geometry.mirrored(matrix, side) if mirrored else matrix, (side, side))
        head = self.portrait.viewed(piece.matrix, piece.size)
        framed = np.pad(self._painted_area[1:-1, 1:-1], 1)  # Beyond the artwork's edge, a view repeats that edge.
        painted = self.portrait.view_of_map(framed, piece.matrix, piece.size, cv2.INTER_NEAREST) > 0
        materials = Materials(_trusted_labels(head), unit, painted.view(np.uint8))
        return Head.of(cv2.cvtColor(head.rgb, cv2.COLOR_RGB2YCrCb), materials, head.faces[0].frame, piece)

    def _make_copy(self, scale: float, flipped: bool, placement: Placement) -> Source:
        piece = self._piece(scale, flipped, placement.pixels)
        portrait, settings = self.portrait.viewed(piece.matrix, piece.size), Settings(**dict(placement.settings))  # type: ignore[arg-type]
        colours = cv2.cvtColor(portrait.rgb, cv2.COLOR_RGB2YCrCb)
        if placement.published:
            paint, relief = portrait.rgb, None
            labels, usable = as_published(portrait), np.ones(piece.size[::-1], np.uint8)
        else:
            materials = self._materials(portrait, piece.matrix)
            labels, inside = materials.labels, materials.usable
            assert inside is not None
            paint = strokes_of(colours, materials)
            usable = _or_else(inside & calm(paint, materials), inside)
            relief = cv2.copyTo((paint[..., 0] - np.float32(128)) / np.float32(STROKE_GAIN), inside)
        shade, materials = cv2.extractChannel(colours, 0), Materials(labels, placement.unit, usable)
        subject = Subject(portrait, materials, settings, placement.published, placement.face_to_face, shade, relief)
        contrasts = (
            head_contrasts(self.portrait.rgb, self.portrait.faces[0], placement.unit) if portrait.faces else None
        )
        return Source(paint, usable, labels, subject.guides(placement.guides), (piece,), contrasts)

    def _piece(self, scale: float, flipped: bool, photo_pixels: float) -> Piece:
        """The artwork at `scale`, cut down around its face if that is much larger than the photo."""
        height, width = self.portrait.rgb.shape[:2]
        kept = min(math.sqrt(1.2 * photo_pixels / (height * width)) / scale, 1)
        extent = np.array([width, height]) * kept
        frame = self.portrait.faces[0].frame.scaled(1, 0.4) if self.portrait.faces else None
        middle = np.array([frame.x, frame.y] if frame else [width / 2, height / 2])
        corner = (middle - extent / 2).clip(0, np.array([width, height]) - extent)
        size = tuple(np.maximum(np.round(extent * scale), 8).astype(int).tolist())
        step = extent / size * (-1 if flipped else 1, 1)
        return Piece(np.column_stack([np.diag(step), corner + (extent[0] * flipped, 0) + step / 2 - 0.5]), size)

    def _materials(self, copy: Portrait, matrix: np.ndarray) -> Materials:
        labels = _trusted_labels(copy)
        painted = (
            self.portrait.view_of_map(self._painted_area, matrix, labels.shape[::-1], cv2.INTER_NEAREST) > 0
        ).view(np.uint8)
        usable = _or_else(painted & interior(labels, copy.face_side), _or_else(painted, np.ones_like(painted)))
        return Materials(labels, copy.face_side, usable)


def _or_else(mask: np.ndarray, other: np.ndarray) -> np.ndarray:
    return mask if cv2.countNonZero(mask) > LEAST_USABLE * mask.size else other


def _trusted_labels(portrait: Portrait) -> np.ndarray:
    """Without a face it is all one texture. The parser can take a face in flat or strange colours for cloth."""
    if not portrait.faces:
        return np.zeros(portrait.rgb.shape[:2], np.uint8)
    labels, face = portrait.labels, portrait.faces[0]
    inside = hull_mask(face.landmarks, labels.shape)
    if portrait.known_labels is None and inside.any() and (COARSE[labels[inside]] == SKIN).mean() < LEAST_SKIN:
        labels = np.where(inside, SKIN, labels).astype(np.uint8)
        draw_parts(labels, portrait.rgb, face)
    return labels


def _rounded(size: float, steps_per_doubling: int) -> float:
    return 2 ** (round(math.log2(size) * steps_per_doubling) / steps_per_doubling)
