"""The GAN engine as the Stylizer sees it."""

import dataclasses
from typing import Any

import numpy as np

from portrait_style.engine import Engine, Painting, Shot
from portrait_style.errors import SettingError
from portrait_style.files import PathLike
from portrait_style.gan.alignment import reference_crop
from portrait_style.gan.generator import Generator, GeneratorFile
from portrait_style.gan.inking import Inking
from portrait_style.gan.shot import DrawnShot, InkedShot
from portrait_style.gan.translation.translator import Translator
from portrait_style.images import Picture
from portrait_style.models import Models
from portrait_style.parsing.portrait import Portrait, parse
from portrait_style.result import Trace
from portrait_style.settings import Settings
from portrait_style.styles.files import Style, is_folder, open_style


def open_generator(weights: PathLike | None, models: Models) -> Generator:
    file = GeneratorFile(models.load("gan", weights), models.device)
    return Inking(file, models) if file.architecture.inks else Translator(file, models)


class GanEngine(Engine):
    def __init__(self, style: Any, settings: Settings) -> None:
        self._generator = open_generator(settings.weights, settings.models)
        self._notes: list[str] = []
        self._styles = [self._prepare(one, settings) for one in (style, settings.blend_with) if one is not None]

    def _prepare(self, source: Any, settings: Settings) -> Style:
        """The aligned reference, with the numbers that stand for it."""
        if is_folder(source):
            raise SettingError(f"{source}: only the exemplar engine chooses from a folder; name one reference")
        style = Style(source.picture) if isinstance(source, Portrait) else open_style(source, "gan")
        name = style.picture.name
        if style.engine is None:
            found = parse(style.picture, largest_only=True, **settings.replace(landmarks="shipped").parsing)
            if not found.faces:
                self._notes.append(f"{name}: no face found, so the whole picture was taken for one")
            style = Style(Picture(reference_crop(found, self._generator.reference_size), name=name), "gan")
        prepared = self._generator.prepare(style)
        return dataclasses.replace(style, prepared=prepared, fingerprint=self._generator.file.fingerprint)

    def prepared_style(self) -> Style:
        if len(self._styles) > 1:
            raise SettingError("a style file holds one reference, not a blend")
        return self._styles[0]

    def paint(self, photo: Portrait, settings: Settings, trace: Trace) -> Painting:
        trace.style = " + ".join(style.picture.name for style in self._styles)
        trace.notes += self._notes
        return self._generator.paint(photo, self._styles, settings, trace)

    def in_frame(self, area: np.ndarray, photo: Portrait, settings: Settings) -> np.ndarray:
        return self._generator.in_frame(area, photo, self._styles, settings)

    def start_shot(self, sitter: Portrait) -> Shot:
        return InkedShot(self) if isinstance(self._generator, Inking) else DrawnShot(self)
