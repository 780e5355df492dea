"""The exemplar engine as the Stylizer sees it."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from portrait_style.engine import Engine, Painting, Shot
from portrait_style.errors import InputError, SettingError
from portrait_style.exemplar.artwork import Artwork
from portrait_style.exemplar.collection import Collection
from portrait_style.exemplar.layers import Layers, paint_layers
from portrait_style.exemplar.painting import paint
from portrait_style.exemplar.shot import ExemplarShot
from portrait_style.parsing.faces import Face
from portrait_style.parsing.portrait import Portrait, parse
from portrait_style.parsing.regions import NETWORK_REGIONS, Region
from portrait_style.result import Trace
from portrait_style.settings import Settings
from portrait_style.styles.files import Style, is_folder, open_style


class ExemplarEngine(Engine):
    def __init__(self, style: Any, settings: Settings) -> None:
        if is_folder(style) and not (settings.style_labels is None and settings.style_points is None):
            raise SettingError("style_labels and style_points belong to one artwork, not to a folder")
        self._style = _prepare(style, settings, settings.style_labels, settings.style_points)
        self._region_styles = {name: _prepare(style, settings) for name, style in settings.region_styles.items()}

    def paint(self, photo: Portrait, settings: Settings, trace: Trace) -> Painting:
        return paint_layers(photo, self._layers_for, paint, settings, trace)

    def start_shot(self, sitter: Portrait) -> Shot:
        return ExemplarShot(self._layers_for(sitter))

    def style_portrait(self, photo: Portrait) -> Portrait:
        return _chosen(self._style, photo).portrait

    def _layers_for(self, photo: Portrait) -> Layers:
        by_region = {name: _chosen(style, photo) for name, style in self._region_styles.items()}
        return Layers(_chosen(self._style, photo), by_region)

    def prepared_style(self) -> Style:
        if isinstance(self._style, Collection) or self._region_styles:
            raise SettingError("a style file holds one artwork, not a folder or a style for each region")
        portrait = self._style.portrait
        prepared = {"landmarks": portrait.faces[0].landmarks} if portrait.faces else {}
        if portrait.known_labels is None:
            prepared["shares"] = portrait.probabilities
        else:
            prepared["labels"] = portrait.known_labels
        return Style(portrait.picture, "exemplar", prepared)


def _chosen(style: Artwork | Collection, photo: Portrait) -> Artwork:
    return style.best_for(photo) if isinstance(style, Collection) else style


def _prepare(style: Any, settings: Settings, labels: Any = None, points: Any = None) -> Artwork | Collection:
    if is_folder(style):
        return Collection(Path(style), functools.partial(open_artwork, settings=settings))
    return open_artwork(style, settings, labels, points)


def open_artwork(source: Any, settings: Settings, labels: Any = None, points: Any = None) -> Artwork:
    if not isinstance(source, Portrait):
        style = open_style(source, "exemplar")
        source = style.picture if style.engine is None else _stored_portrait(style, settings)
    portrait = parse(source, points=points, largest_only=True, **settings.parsing)
    portrait = portrait if labels is None else portrait.with_labels(labels)
    return Artwork(portrait.turned(portrait.turns))


def _stored_portrait(style: Style, settings: Settings) -> Portrait:
    landmarks = style.array("landmarks", np.float32, 68, 2)
    probabilities = style.array("shares", np.float32, None, None, None)
    if probabilities is not None and probabilities.shape[2] != len(NETWORK_REGIONS):
        probabilities = None  # They are an earlier parser's, which knew no beards.
    labels = style.array("labels", np.uint8, None, None)
    reach = 4 * max(style.picture.rgb.shape[:2])
    if (landmarks is not None and np.abs(landmarks).max() > reach) or (
        labels is not None and labels.max() > max(Region)
    ):
        raise InputError(f"{style.picture.name}: damaged style file: its face or labels do not fit its picture")
    faces = () if landmarks is None else (Face(landmarks),)
    return Portrait(style.picture, faces, settings.threads, settings.device, probabilities, labels, settings.networks)
