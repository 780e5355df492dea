"""Draws pictures from the folders, parses each once, and pairs photos with styles."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from portrait_style.errors import InputError
from portrait_style.evaluation.likeness import GALLERY
from portrait_style.evaluation.plan import Plan
from portrait_style.gan.alignment import aligned_crop, reference_crop
from portrait_style.images import Picture, list_pictures, read_picture
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.geometry import avatar_frame, shrink, transform
from portrait_style.parsing.portrait import Portrait, parse
from portrait_style.pipelines.stamps import digest, file_digest

DIVERSITY_REFERENCES = 10
Item = TypeVar("Item")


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


@dataclass(frozen=True)
class Pair:
    photo: Sample
    style: Sample

    @property
    def name(self) -> str:
        return f"{self.photo.name}__{self.style.name}"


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
    """Reads only as many pictures as the plan needs, in a seeded order. What it leaves out goes into `notes`."""

    def __init__(self, plan: Plan, notes: list[str]) -> None:
        self._plan, self._notes = plan, notes

    def photos(self) -> list[Sample]:
        """Enough for the pairs, and for a full gallery of people."""
        folder, gallery = Path(self._plan.photos), GALLERY if "likeness" in self._plan.measures else 0
        photos: list[Sample] = []
        for path, name, picture in self._read(folder, "photo"):
            capped = Picture(fitted(picture.rgb, self._plan.max_size), name=picture.name)
            portrait = self._parse(capped, largest_only=False)
            if not portrait.faces:
                self._notes.append(f"{path}: no face found, so it is left out")
                continue
            if len(portrait.faces) > 1 and gallery:
                self._notes.append(f"{path}: shows {len(portrait.faces)} faces, so it gets no likeness")
            head = _head(portrait, aligned_crop(portrait.rgb, avatar_frame(portrait.faces[0].anchors)))
            views = {"exemplar": View(portrait.rgb, portrait.faces[0].landmarks), "gan": head}
            photos.append(Sample(name, path, file_digest(path), portrait, views))
            if len(photos) >= (self._plan.pairs or math.inf) and sum(photo.alone for photo in photos) >= gallery:
                break
        if not photos:
            raise InputError(f"{folder}: no readable picture shows a face")
        return photos

    def styles(self, folder: Path, engine: str, count: int) -> list[Sample]:
        styles: list[Sample] = []
        for path, name, picture in self._read(folder, "style"):
            portrait = self._parse(picture, largest_only=True)
            if not portrait.faces:
                fate = "taken for a tight crop, with no style gain" if engine == "gan" else "left out"
                self._notes.append(f"{path}: no face found, so it is {fate}")
            if engine == "gan":
                view = _head(portrait, reference_crop(portrait))
            elif portrait.faces:
                view = View(portrait.rgb, portrait.faces[0].landmarks)
            else:
                continue
            styles.append(Sample(name, path, file_digest(path), portrait, {engine: view}))
            if len(styles) == count:
                break
        if not styles:
            raise InputError(f"{folder}: no readable picture shows a face")
        return styles

    def anime(self, folder: Path, count: int) -> list[np.ndarray]:
        """Real anime, aligned as references are."""
        crops = []
        for _, _, picture in self._read(folder, "style"):
            crops.append(reference_crop(self._parse(picture, largest_only=True)))
            if len(crops) == count:
                break
        return crops

    def _read(self, folder: Path, role: str) -> Iterator[tuple[Path, str, Picture]]:
        named = picture_names(folder).items()
        # By name, so that a picture added to the folder leaves the others in their order.
        for path, name in sorted(named, key=lambda entry: digest(self._plan.seed, role, entry[1])):
            try:
                yield path, name, read_picture(path)
            except InputError as error:
                self._notes.append(f"{error}; it is left out")

    def _parse(self, picture: Picture, *, largest_only: bool) -> Portrait:
        return parse(picture, largest_only=largest_only, threads=self._plan.threads, device=self._plan.device)


def _head(portrait: Portrait, crop: np.ndarray) -> View:
    if not portrait.faces:
        return View(crop, None)
    face = portrait.faces[0]
    return View(crop, transform(face.landmarks, avatar_frame(face.anchors).to_crop(SIZE)))
