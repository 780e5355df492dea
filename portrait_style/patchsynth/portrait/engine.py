"""The exemplar engine as the Stylizer sees it."""

import copy
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from portrait_style.errors import InputError, SettingError
from portrait_style.filters import blend, smooth
from portrait_style.parsing.faces import Face
from portrait_style.parsing.portrait import Portrait, parse
from portrait_style.parsing.regions import COARSE, NETWORK_REGIONS, Region
from portrait_style.patchsynth.portrait.artwork import Artwork, face_unit
from portrait_style.patchsynth.portrait.collection import Collection
from portrait_style.patchsynth.portrait.painting import paint
from portrait_style.result import Trace
from portrait_style.settings import STYLED_REGIONS, Settings
from portrait_style.styles.files import Style, is_folder, open_style


class ExemplarEngine:
    def __init__(self, style: Any, settings: Settings) -> None:
        def prepare(style: Any, labels: Any = None) -> Artwork | Collection:
            if not is_folder(style):
                return open_artwork(style, settings, labels)
            if labels is not None:
                raise SettingError("style_labels belong to one artwork, not to a folder")
            return Collection(Path(style), lambda file: open_artwork(file, settings))

        self._style = prepare(style, settings.style_labels)
        self._region_styles = {name: prepare(style) for name, style in settings.region_styles.items()}
        self._paint: Callable[..., np.ndarray] = paint

    def artwork_for(self, photo: Portrait) -> Artwork:
        return _chosen(self._style, photo)

    def held_for(self, photo: Portrait, painter: Callable[..., np.ndarray]) -> "ExemplarEngine":
        """A copy for a video: it keeps the artworks that suit `photo`, and calls `painter` in place of `paint`."""
        held = copy.copy(self)
        held._style, held._paint = self.artwork_for(photo), painter
        held._region_styles = {name: _chosen(style, photo) for name, style in self._region_styles.items()}
        return held

    def paint(self, photo: Portrait, size: tuple[int, int], settings: Settings, trace: Trace) -> np.ndarray:
        with trace.stage("segmentation"):
            _ = photo.shares
        layers = [(name, _chosen(style, photo)) for name, style in self._region_styles.items()]
        main = self.artwork_for(photo)
        trace.style = main.name
        for artwork in (main, *(artwork for _, artwork in layers)):
            if not artwork.portrait.faces:
                trace.notes.append(f"{artwork.name}: no face found, so it is used as a texture")
        parts = len(layers) + 1
        painting = self._paint(photo, main, size, settings, trace, (0, 1 / parts))
        full = photo.resized(*size) if layers or settings.colours == "photo" else photo
        for index, (name, artwork) in enumerate(layers, 1):
            layer = self._paint(
                photo, artwork, size, settings, Trace(trace.progress), (index / parts, (index + 1) / parts)
            )
            regions = [region for region in Region if COARSE[region] == STYLED_REGIONS.index(name)]
            painting = blend(painting, layer, full.mask(*regions))
        return in_photo_colours(painting, full) if settings.colours == "photo" else painting

    def prepared_style(self) -> Style:
        if isinstance(self._style, Collection) or self._region_styles:
            raise SettingError("a style file holds one artwork, not a folder or a style for each region")
        portrait = self._style.portrait
        prepared = {"landmarks": portrait.faces[0].landmarks} if portrait.faces else {}
        if portrait.known_labels is None:
            prepared["shares"] = portrait.shares
        else:
            prepared["labels"] = portrait.known_labels
        return Style(portrait.picture, "exemplar", prepared)


def _chosen(style: Artwork | Collection, photo: Portrait) -> Artwork:
    return style.best_for(photo) if isinstance(style, Collection) else style


def open_artwork(source: Any, settings: Settings, labels: Any = None) -> Artwork:
    if isinstance(source, Portrait):
        portrait = source
    elif (style := open_style(source, "exemplar")).engine is None:
        portrait = parse(style.picture, largest_only=True, **settings.parsing)
    else:
        portrait = _stored_portrait(style, settings)
    return Artwork(portrait if labels is None else portrait.with_labels(labels))


def _stored_portrait(style: Style, settings: Settings) -> Portrait:
    landmarks = style.array("landmarks", np.float32, 68, 2)
    shares = style.array("shares", np.float32, None, None, len(NETWORK_REGIONS))
    labels = style.array("labels", np.uint8, None, None)
    reach = 4 * max(style.picture.rgb.shape[:2])
    if (landmarks is not None and np.abs(landmarks).max() > reach) or (
        labels is not None and labels.max() > max(Region)
    ):
        raise InputError(f"{style.picture.name}: damaged style file: its face or labels do not fit its picture")
    faces = () if landmarks is None else (Face(landmarks),)
    return Portrait(style.picture, faces, settings.threads, settings.device, shares, labels)


def in_photo_colours(painting: np.ndarray, photo: Portrait) -> np.ndarray:
    """The painting's strokes over the photo's broad light and its hues."""
    unit = face_unit(photo)
    painted, seen = (cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)) for rgb in (painting, photo.rgb))
    planes = []
    for ours, theirs, (sigma, strokes) in zip(painted, seen, ((0.03, 0.85), (0.012, 0.4), (0.012, 0.4)), strict=True):
        detail = cv2.subtract(ours, smooth(ours, sigma * unit), dtype=cv2.CV_16S)
        planes.append(cv2.addWeighted(smooth(theirs, sigma * unit), 1, detail, strokes, 0, dtype=cv2.CV_8U))
    return cv2.cvtColor(cv2.merge(planes), cv2.COLOR_YCrCb2RGB)
