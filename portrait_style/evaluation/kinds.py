"""The kinds of track, paintings and avatars: all that an evaluation does differently for each engine."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

import numpy as np

from portrait_style.engine import AVATAR_SIZE
from portrait_style.evaluation.following import cheek_lightness
from portrait_style.evaluation.samples import Sample, View, whole_view
from portrait_style.evaluation.skin_tone import skin_lightness
from portrait_style.gan.alignment import aligned_crop, reference_crop
from portrait_style.images import Picture
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.geometry import avatar_frame, transform
from portrait_style.parsing.portrait import Portrait

Parser = Callable[[Sample], Portrait]


class TrackKind(ABC):
    engine: str
    title: str
    styles_option: str  # The field of `Plan` that names its folder of styles.
    size: int | None  # Of the outputs. None is the photo's.
    full_size: int | None  # Of the outputs that people are shown. None where those are the ones measured.
    own_measures: tuple[str, ...]  # Those that no other kind gets.
    faceless_style: str  # What becomes of a style that shows no face.

    @abstractmethod
    def photo_view(self, portrait: Portrait) -> View: ...

    @abstractmethod
    def full_size_photo(self, portrait: Portrait) -> np.ndarray: ...

    @abstractmethod
    def style_view(self, portrait: Portrait) -> View | None:
        """None for a picture that cannot serve."""

    @abstractmethod
    def stylizer_style(self, style: Sample, parse: Parser) -> Portrait | Path:
        """What a Stylizer takes to give the pictures that `stylize` gives."""

    @abstractmethod
    def cheek_lightness(self, rgb: np.ndarray, photo: Sample) -> float:
        """Of the photo's view, or of an output."""


class Paintings(TrackKind):
    engine, title, styles_option, size = "exemplar", "Paintings", "exemplars", None
    full_size = None
    own_measures = ("sitter", "energy")
    faceless_style = "left out"

    def photo_view(self, portrait: Portrait) -> View:
        return whole_view(portrait)

    def full_size_photo(self, portrait: Portrait) -> np.ndarray:
        return portrait.rgb

    def style_view(self, portrait: Portrait) -> View | None:
        return whole_view(portrait) if portrait.faces else None

    def stylizer_style(self, style: Sample, parse: Parser) -> Portrait:
        artwork = parse(style)
        _ = artwork.probabilities  # Now, so that it is no part of a photo's time.
        return artwork

    def cheek_lightness(self, rgb: np.ndarray, photo: Sample) -> float:
        return skin_lightness(dataclasses.replace(photo.portrait, picture=Picture(rgb)))


class Avatars(TrackKind):
    engine, title, styles_option, size = "gan", "Anime avatars", "references", SIZE
    full_size = AVATAR_SIZE
    own_measures = ("avatar-likeness", "following", "fid", "diversity")
    faceless_style = "taken for a tight crop, with no style gain"

    def photo_view(self, portrait: Portrait) -> View:
        return _head(portrait, aligned_crop(portrait.rgb, avatar_frame(portrait.faces[0].anchors)))

    def full_size_photo(self, portrait: Portrait) -> np.ndarray:
        return aligned_crop(portrait.rgb, avatar_frame(portrait.faces[0].anchors), AVATAR_SIZE)

    def style_view(self, portrait: Portrait) -> View:
        return _head(portrait, reference_crop(portrait))

    def stylizer_style(self, style: Sample, parse: Parser) -> Path:
        return style.path  # Each generator crops a reference at a size of its own.

    def cheek_lightness(self, rgb: np.ndarray, photo: Sample) -> float:
        return cheek_lightness(rgb)


KINDS: dict[str, TrackKind] = {kind.engine: kind for kind in (Paintings(), Avatars())}


def measures_of(kind: TrackKind, wanted: tuple[str, ...]) -> set[str]:
    """Those of `wanted` that apply to this kind."""
    return set(wanted).difference(*(other.own_measures for other in KINDS.values() if other is not kind))


def _head(portrait: Portrait, crop: np.ndarray) -> View:
    if not portrait.faces:
        return View(crop, None)
    face = portrait.faces[0]
    return View(crop, transform(face.landmarks, avatar_frame(face.anchors).to_crop(SIZE)))
