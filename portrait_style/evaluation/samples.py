"""The pictures of an evaluation, once they are read and parsed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from portrait_style.parsing.portrait import Portrait


@dataclass(frozen=True, eq=False)
class View:
    """A picture as a method takes it: whole for painting, and an aligned head for anime."""

    rgb: np.ndarray
    landmarks: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    path: Path
    digest: str
    portrait: Portrait
    views: dict[str, View]  # By engine.

    @property
    def alone(self) -> bool:
        return len(self.portrait.faces) == 1

    @property
    def whole(self) -> View:
        return whole_view(self.portrait)


@dataclass(frozen=True)
class Pair:
    photo: Sample
    style: Sample

    @property
    def name(self) -> str:
        return f"{self.photo.name}__{self.style.name}"


def whole_view(portrait: Portrait) -> View:
    return View(portrait.rgb, portrait.faces[0].landmarks if portrait.faces else None)
