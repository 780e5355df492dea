"""The rows of a table: an engine under one variant of its settings, or a folder of another method's outputs."""

import dataclasses
import functools
from pathlib import Path
from typing import Any

import numpy as np

from portrait_style.errors import InputError
from portrait_style.evaluation.kinds import KINDS
from portrait_style.evaluation.places import output_place
from portrait_style.evaluation.samples import Pair, Sample
from portrait_style.evaluation.sampling import picture_names
from portrait_style.evaluation.variants import Variant
from portrait_style.evaluation.workspace import Workspace
from portrait_style.images import read_picture
from portrait_style.parsing.geometry import resized
from portrait_style.parsing.portrait import Portrait, remeasured
from portrait_style.pipelines.stamps import digest, file_digest, release_digest
from portrait_style.styles.sources import files_of, with_sources
from portrait_style.stylizer import Stylizer

_NOT_STYLIZING = ("cli", "datasets", "evaluation", "metrics", "pipelines", "training", "video", "web")


@functools.cache
def code_digest(package: Path = Path(__file__).parents[1]) -> str:
    """Of the code that stylizes, since a researcher edits it between runs without a new version number."""
    files = sorted(file for file in package.rglob("*.py") if file.relative_to(package).parts[0] not in _NOT_STYLIZING)
    return digest([file_digest(file) for file in files])


def contents(source: Any) -> list[str]:
    """Digests of the files behind a setting."""
    try:
        files = sorted(Path(source).rglob("*")) if Path(source).is_dir() else files_of(source)
        return [file_digest(file) for file in files if not file.is_dir()]
    except OSError as error:
        raise InputError(f"{source}: cannot be read: {error.strerror}") from None


class EngineMethod:
    def __init__(self, variant: Variant, workspace: Workspace) -> None:
        self.name, self.series, self.settings = variant.name, variant.series, variant.settings
        self.engine, self._workspace = variant.settings.engine, workspace
        self._kind = KINDS[self.engine]
        self._job = digest(release_digest(), code_digest(), with_sources(self.settings.replace(threads=None), contents))
        self._stylizer = functools.lru_cache(1)(self.prepare)
        self.parsed = functools.lru_cache(2)(self._parse)

    def describe(self) -> dict[str, Any]:
        return {"settings": with_sources(self.settings, lambda file: f"{file} ({digest(contents(file))[:8]})")}

    def has(self, pair: Pair) -> bool:
        return True

    def key(self, pair: Pair) -> list[Any]:
        """All that decides the output."""
        return [self._job, pair.photo.digest, pair.photo.portrait.rgb.shape, pair.style.digest]

    def prepare(self, style: Sample) -> Stylizer:
        return Stylizer(self._kind.stylizer_style(style, self.parsed), **self.settings.changed())

    def output(self, pair: Pair) -> np.ndarray:
        place = output_place(self.engine, self.name, pair)
        return self._workspace.picture(place, self.key(pair), lambda: self._render(pair))

    def output_at(self, place: str, pair: Pair, side: int) -> np.ndarray:
        return self._workspace.picture(place, [self.key(pair), side], lambda: self._render(pair, size=side))

    def as_anime(self, pair: Pair) -> np.ndarray:
        """The avatar for FID and KID. It takes the reference's skin, as real anime is the standard there."""
        if self.settings.chosen_skin == "reference":
            return self.output(pair)
        place = f"cache/{digest(self.key(pair))}.png"
        return self._workspace.picture(place, self.key(pair), lambda: self._render(pair, skin="reference"))

    def _parse(self, sample: Sample) -> Portrait:
        """With this method's landmarks. The measures keep the shipped ones, so that all methods are judged alike."""
        portrait, settings = sample.portrait, self.settings
        if settings.landmarks == "shipped":
            return portrait
        faces = tuple(remeasured(portrait.rgb, face, settings.landmarks, settings.device) for face in portrait.faces)
        return dataclasses.replace(portrait, faces=faces)

    def _render(self, pair: Pair, **changes: Any) -> np.ndarray:
        changes.setdefault("size", self._kind.size)
        return self._stylizer(pair.style).render(self.parsed(pair.photo), **changes).picture.rgb


class FolderMethod:
    """Outputs named PHOTO__STYLE, or PHOTO for a method that takes no style."""

    def __init__(self, name: str, folder: Path, engine: str, workspace: Workspace) -> None:
        self.name = self.series = name
        self.engine, self.folder, self._workspace = engine, folder, workspace
        self._files = {name: file for file, name in picture_names(folder).items()}

    def describe(self) -> dict[str, Any]:
        return {"folder": str(self.folder)}

    def follows_style(self, pair: Pair) -> bool:
        return pair.name in self._files

    def has(self, pair: Pair) -> bool:
        """Whether there is an output in the shape of the photo as this engine's methods take it."""
        file = self.file(pair)
        return file is not None and _same_shape(read_picture(file).rgb, pair.photo.views[self.engine].rgb)

    def output(self, pair: Pair) -> np.ndarray:
        size = pair.photo.views[self.engine].rgb.shape[1::-1]
        return self._copied(output_place(self.engine, self.name, pair), pair, size)

    as_anime = output

    def output_at(self, place: str, pair: Pair, side: int) -> np.ndarray:
        return self._copied(place, pair, (side, side))

    def file(self, pair: Pair) -> Path | None:
        return self._files.get(pair.name) or self._files.get(pair.photo.name)

    def _copied(self, place: str, pair: Pair, size: tuple[int, int]) -> np.ndarray:
        file = self.file(pair)
        assert file is not None
        return self._workspace.picture(place, [file_digest(file), size], lambda: resized(read_picture(file).rgb, *size))


Method = EngineMethod | FolderMethod


def _same_shape(a: np.ndarray, b: np.ndarray) -> bool:
    """To 5%, as networks round sizes to their strides."""
    return bool(abs(a.shape[0] * b.shape[1] / (a.shape[1] * b.shape[0]) - 1) < 0.05)
