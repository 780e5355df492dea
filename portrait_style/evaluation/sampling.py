"""Draws pictures from the folders, parses each once, and pairs photos with styles."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from portrait_style.errors import InputError
from portrait_style.evaluation.avatar_likeness import PEOPLE
from portrait_style.evaluation.kinds import KINDS, TrackKind
from portrait_style.evaluation.likeness import GALLERY
from portrait_style.evaluation.samples import Pair, Sample
from portrait_style.gan.alignment import reference_crop
from portrait_style.images import Picture, list_pictures, read_picture
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.portrait import Portrait, parse
from portrait_style.pipelines.stamps import digest, file_digest
from portrait_style.settings import Settings
from portrait_style.styles.files import SUFFIX, read_style

DIVERSITY_REFERENCES = 10
Item = TypeVar("Item")


class Pool(NamedTuple):
    """Pictures to draw from."""

    name: str  # For messages.
    pictures: dict[Path, str]  # Each with a name of its own.

    @classmethod
    def of(cls, folder: Path) -> "Pool":
        return cls(str(folder), picture_names(folder))


def draw_pairs(photos: Sequence[Item], styles: Sequence[Item], count: int) -> list[tuple[Item, Item]]:
    """Distinct pairs that use both lists evenly. A larger count keeps the pairs of a smaller one."""
    cycle = math.lcm(len(photos), len(styles))
    turns = range(min(count, len(photos) * len(styles)))
    return [(photos[turn % len(photos)], styles[(turn + turn // cycle) % len(styles)]) for turn in turns]


def diversity_pairs(pairs: list[Pair], references: list[Sample], count: int) -> list[list[Pair]]:
    """For each of the first `count` photos, its pairs with ten references, or with all if there are fewer."""
    photos = list(dict.fromkeys(pair.photo for pair in pairs))[:count]
    each = min(DIVERSITY_REFERENCES, len(references))
    return [
        [Pair(photo, references[(index * each + turn) % len(references)]) for turn in range(each)]
        for index, photo in enumerate(photos)
    ]


def likeness_pairs(photos: list[Sample], reference: Sample) -> list[Pair]:
    """The people for avatar likeness, all under one reference. It takes at least two."""
    pairs = [Pair(photo, reference) for photo in photos if photo.alone][:PEOPLE]
    return pairs if len(pairs) > 1 else []


def people_needed(measures: Collection[str]) -> int:
    return max(GALLERY * ("likeness" in measures), PEOPLE * ("avatar-likeness" in measures))


def fitted(rgb: np.ndarray, longest: int) -> np.ndarray:
    """Made smaller if its longer side is over `longest`."""
    scale = longest / max(rgb.shape[:2])
    return rgb if scale >= 1 else shrink(rgb, *(max(round(side * scale), 1) for side in rgb.shape[1::-1]))


def picture_names(folder: Path) -> dict[Path, str]:
    """The pictures in `folder`, each with a name of its own that suits a file."""
    flat = {path: Path("_".join(path.relative_to(folder).parts)) for path in list_pictures(folder)}
    stems = Counter(name.stem.casefold() for name in flat.values())
    names = {path: name.stem if stems[name.stem.casefold()] == 1 else name.name for path, name in flat.items()}
    name, count = Counter(name.casefold() for name in names.values()).most_common(1)[0]
    if count > 1:
        raise InputError(f"{folder}: {count} pictures would be named {name}; rename one")
    return names


class Sampler:
    """Reads only as many pictures as are asked for, in a seeded order. What it leaves out goes into `notes`."""

    def __init__(self, settings: Settings, notes: list[str]) -> None:
        self._settings, self._notes = settings, notes

    def photos(self, pool: Pool, count: int | None, people: int, longest: int) -> list[Sample]:
        """`count` of them, or all; and more, until `people` show one person alone."""
        photos: list[Sample] = []
        for path, name, picture in self._read(pool, "photo"):
            portrait = self._parse(Picture(fitted(picture.rgb, longest), name=picture.name), largest_only=False)
            if not portrait.faces:
                self._notes.append(f"{path}: no face found, so it is left out")
                continue
            if len(portrait.faces) > 1 and people:
                self._notes.append(f"{path}: shows {len(portrait.faces)} faces, so it gets no likeness")
            views = {engine: kind.photo_view(portrait) for engine, kind in KINDS.items()}
            photos.append(Sample(name, path, file_digest(path), portrait, views))
            if len(photos) >= (count or math.inf) and sum(photo.alone for photo in photos) >= people:
                break
        if not photos:
            raise InputError(f"{pool.name}: no readable picture shows a face")
        return photos

    def styles(self, pool: Pool, kind: TrackKind, count: int) -> list[Sample]:
        styles: list[Sample] = []
        for path, name, picture in self._read(pool, "style"):
            portrait = self._parse(picture, largest_only=True)
            if not portrait.faces:
                self._notes.append(f"{path}: no face found, so it is {kind.faceless_style}")
            if (view := kind.style_view(portrait)) is not None:
                styles.append(Sample(name, path, file_digest(path), portrait, {kind.engine: view}))
            if len(styles) == count:
                break
        if not styles:
            raise InputError(f"{pool.name}: no readable picture shows a face")
        return styles

    def anime(self, pool: Pool, count: int) -> list[np.ndarray]:
        """Real anime, aligned as references are."""
        crops = []
        for _, _, picture in self._read(pool, "style"):
            crops.append(reference_crop(self._parse(picture, largest_only=True)))
            if len(crops) == count:
                break
        return crops

    def _read(self, pool: Pool, role: str) -> Iterator[tuple[Path, str, Picture]]:
        # By name, so that a picture added to the folder leaves the others in their order.
        for path, name in sorted(pool.pictures.items(), key=lambda entry: digest(self._settings.seed, role, entry[1])):
            try:
                yield path, name, read_style(path, str(path)).picture if path.suffix == SUFFIX else read_picture(path)
            except InputError as error:
                self._notes.append(f"{error}; it is left out")

    def _parse(self, picture: Picture, *, largest_only: bool) -> Portrait:
        return parse(picture, largest_only=largest_only, **self._settings.parsing)
