"""A folder of artworks, from which each photo gets the one that suits it best."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from portrait_style.exemplar.artwork import Artwork, head_turn
from portrait_style.images import list_pictures
from portrait_style.parsing.geometry import mirrored, transform
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region

HEAD_CROP = 32


@dataclass(frozen=True, eq=False)
class Traits:
    """Of the largest face, mirrored so that every head turns the same way."""

    turn: float
    shape: np.ndarray  # The landmarks, in face sides.
    hair: np.ndarray  # Where there is hair around the head.
    areas: np.ndarray  # Of each network region in the picture, in squared face sides.

    @classmethod
    def of(cls, portrait: Portrait) -> "Traits":
        face = portrait.faces[0]
        turn, matrix = head_turn(face), face.frame.scaled(3).to_picture(HEAD_CROP)
        if turn < 0:
            matrix = mirrored(matrix, HEAD_CROP)
        head = portrait.viewed(matrix, (HEAD_CROP, HEAD_CROP))
        shape = transform(head.faces[0].landmarks, np.eye(2, 3) * 3 / HEAD_CROP)
        small = portrait.fitted(128)
        areas = np.bincount(small.labels.ravel(), minlength=len(Region)) / small.faces[0].frame.side ** 2
        return cls(abs(turn), shape, head.labels == Region.HAIR, areas)

    def unsuitability(self, artwork: "Traits") -> float:
        """Each term is about 1 for a pair that is a poor match in that respect."""
        pose = abs(self.turn - artwork.turn) / 0.35
        likeness = np.linalg.norm(self.shape - artwork.shape, axis=1).mean() / 0.12
        hair = (self.hair != artwork.hair).mean() / 0.3
        needed = (Region.BACKGROUND, Region.HAIR, Region.CLOTH)
        lacking = sum(max(min(self.areas[part], 0.6) - artwork.areas[part], 0) for part in needed) / 0.8
        glasses = (self.areas[Region.GLASSES] > 0.03) != (artwork.areas[Region.GLASSES] > 0.03)
        return float(pose + likeness + hair + lacking + 0.4 * glasses)


class Collection:
    """Keeps each artwork's traits, and the pixels of only the last few that were chosen."""

    def __init__(self, folder: Path, open_artwork: Callable[[Path], Artwork]) -> None:
        self._open = functools.lru_cache(4)(open_artwork)
        self._files = list_pictures(folder)
        portraits = ((file, self._open(file).portrait) for file in self._files)
        self._traits = {file: Traits.of(portrait) for file, portrait in portraits if portrait.faces}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_open": self._open.__wrapped__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _open=functools.lru_cache(4)(state["_open"]))

    def best_for(self, photo: Portrait) -> Artwork:
        if not self._traits:
            return self._open(self._files[0])
        wanted = Traits.of(photo)
        return self._open(min(self._traits, key=lambda file: wanted.unsuitability(self._traits[file])))
