"""Everything that can be set about a job. The command builds its flags from this class."""

import dataclasses
import difflib
import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from portrait_style.engines import ENGINES, EngineKind
from portrait_style.errors import SettingError

if TYPE_CHECKING:
    from portrait_style.models import Models

GUIDE_NAMES = ("semantic", "position", "appearance", "tone", "contrast", "alignment", "orientation")
STYLED_REGIONS = ("background", "skin", "hair", "cloth")
LARGEST_SIZE = 16_384

CHOICES = {
    "engine": tuple(ENGINES),
    "preset": ("default", "paper"),
    "frame": (None, "photo", "face", "bust"),
    "colours": ("sitter", "artwork", "photo"),
    "background": ("paint", "keep", "clear"),
    "hair": ("reference", "photo"),
    "skin": (None, "photo", "reference"),
    "landmarks": ("shipped", "face-alignment"),
    "device": ("cpu", "cuda"),
}
RANGES = {"strength": (0, 1), "brush": (0.25, 4), "blend": (0, 1), "scene": (0, 1), "dpi": (1, 10_000)}
WHOLE_RANGES = {"seed": (0, math.inf), "size": (16, LARGEST_SIZE), "threads": (1, 1024), "appearance_layer": (1, 5)}
# A Stylizer reads these when it prepares the style, so one call cannot change them.
PREPARED = (
    "engine",
    "weights",
    "blend_with",
    "region_styles",
    "style_labels",
    "style_points",
    "landmarks",
    "networks",
    "device",
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    engine: Annotated[str, "exemplar repaints the photo in an artwork's strokes; gan draws the face as anime."] = (
        "exemplar"
    )
    preset: Annotated[str, "default, or paper for the method as published."] = "default"
    strength: Annotated[float | None, "0 is near the photo and 1 near the style. [exemplar: 0.5, gan: 1]"] = None
    seed: Annotated[int, "Another seed gives another take."] = 0
    frame: Annotated[str | None, "photo keeps its frame; face and bust are square. [exemplar: photo, gan: face]"] = None
    size: Annotated[int | None, "The longer side in pixels. [the photo's; 512 for a square]"] = None
    faces: Annotated[tuple[int, ...], "Paint only this person, counting from 0, the largest. Repeatable. [all]"] = ()
    background: Annotated[str, "paint it, keep the photo's, or clear it."] = "paint"
    dpi: Annotated[float | None, "The resolution that the file states, for print. [the photo's]"] = None
    landmarks: Annotated[str, "shipped, or face-alignment for that package's network."] = "shipped"
    networks: Annotated[Any, "A folder of your own trained networks, or none to run no network. [the shipped ones]"] = (
        None
    )

    colours: Annotated[str, "Exemplar: the sitter's own colours, all the artwork's, or all the photo's."] = "sitter"
    scene: Annotated[float | None, "Exemplar: how much of the background is depicted, 0 to 1. [by the face's size]"] = (
        None
    )
    brush: Annotated[float, "Exemplar: the size of the strokes, from 0.25 to 4."] = 1.0
    guide_weights: Annotated[Mapping[str, float], f"Exemplar: GUIDE=X, for {', '.join(GUIDE_NAMES)}. Repeatable."] = (
        field(default_factory=dict)
    )
    region_styles: Annotated[Mapping[str, Any], f"Exemplar: REGION=STYLE, for {', '.join(STYLED_REGIONS)}."] = field(
        default_factory=dict
    )
    style_labels: Annotated[Any, "Exemplar: the artwork's corrected labels, as `parse` writes them."] = None
    style_points: Annotated[Any, "Exemplar: the artwork's landmarks, as `parse --save-points` writes them."] = None
    vgg: Annotated[Path | None, "Exemplar: a folder of full-size VGG weights for the appearance guide."] = None
    appearance_layer: Annotated[int, "Exemplar: the layer of those weights, N in reluN_1."] = 3

    skin: Annotated[str | None, "GAN: the photo's skin tone, or the reference's. [photo; paper: reference]"] = None
    hair: Annotated[str, "GAN: the reference's hair colour, or the photo's."] = "reference"
    weights: Annotated[Path | None, "GAN: a generator that `train gan` or `import-anigan` wrote."] = None
    blend_with: Annotated[Any, "GAN: a second style."] = None
    blend: Annotated[float, "GAN: the second style's share."] = 0.5

    threads: Annotated[int | None, "The cores to use. [all]"] = None
    device: Annotated[str, "cpu, or cuda for the networks, with onnxruntime-gpu."] = "cpu"

    def __post_init__(self) -> None:
        for name in CHOICES:
            check_choice(name, getattr(self, name))
        for kind, ranges in ((Real, RANGES), (Integral, WHOLE_RANGES)):
            for name, (low, high) in ranges.items():
                if not (getattr(self, name) is None is _DEFAULTS[name]):
                    _check_number(name, getattr(self, name), kind, low, high)
        self._check_collections()
        self._check_combinations()

    def _check_collections(self) -> None:
        object.__setattr__(self, "faces", tuple(self.faces) if isinstance(self.faces, Iterable) else (self.faces,))
        for index in self.faces:
            _check_number("a face's number", index, Integral, 0, math.inf)
        for setting, kind, names in (
            ("guide_weights", "guide", GUIDE_NAMES),
            ("region_styles", "region", STYLED_REGIONS),
        ):
            if not isinstance(getattr(self, setting), Mapping):
                raise SettingError(f"{setting} must be a dictionary by {kind}")
            object.__setattr__(self, setting, dict(getattr(self, setting)))
            for name in getattr(self, setting):
                if name not in names:
                    raise SettingError(unknown(kind, name, names))
        for name, weight in self.guide_weights.items():
            _check_number(f"the {name} guide's weight", weight, Real, 0, 1e6)
        for name in ("vgg", "weights", "networks"):
            if not isinstance(getattr(self, name), str | os.PathLike | None):
                raise SettingError(f"{name} must be a path")

    def _check_combinations(self) -> None:
        changed = self.changed()
        for engine, kind in ENGINES.items():
            for name in kind.options:
                if engine != self.engine and name in changed:
                    raise SettingError(f"{name} is a setting of the {engine} engine, not of the {self.engine} engine")
        if self.preset in self.kind.presets_needing_weights and self.weights is None:
            raise SettingError("no generator of the paper's size ships, so that preset needs --weights")
        if "appearance_layer" in changed and self.vgg is None:
            raise SettingError("the shipped appearance network is relu3_1; another layer needs --vgg")

    def changed(self) -> dict[str, Any]:
        """The settings that are not at their defaults."""
        values = {name: getattr(self, name) for name in _DEFAULTS}
        return {
            name: value
            for name, value in values.items()
            if (value is not None if _DEFAULTS[name] is None else value != _DEFAULTS[name])
        }

    def replace(self, **changes: Any) -> "Settings":
        for name in changes:
            if name not in _DEFAULTS:
                raise SettingError(unknown("setting", name, _DEFAULTS))
        return dataclasses.replace(self, **changes)

    @property
    def parsing(self) -> dict[str, Any]:
        """The keywords that `parse` takes."""
        return {"landmarks": self.landmarks, "networks": self.networks, "threads": self.threads, "device": self.device}

    @property
    def models(self) -> "Models":
        from portrait_style.models import Models  # The command's help must not wait for ONNX Runtime.

        return Models(self.networks, self.threads, self.device)

    @property
    def kind(self) -> EngineKind:
        return ENGINES[self.engine]

    @property
    def chosen_frame(self) -> str:
        return self.frame or self.kind.frame

    @property
    def chosen_skin(self) -> str:
        return self.skin or ("reference" if self.preset == "paper" else "photo")

    @property
    def anime_strength(self) -> float:
        return 1.0 if self.strength is None else self.strength

    def leaves_out(self, people: int) -> bool:
        """Whether some of a photo's people stay as they are."""
        return not self.avatar and 0 < len(set(self.faces)) < people

    @property
    def avatar(self) -> bool:
        return self.chosen_frame != "photo"

    @property
    def synthesizes(self) -> bool:
        return self.kind.synthesizes


_DEFAULTS: dict[str, Any] = {
    entry.name: {} if entry.default is dataclasses.MISSING else entry.default for entry in dataclasses.fields(Settings)
}


def unknown(kind: str, given: object, known: Iterable[str]) -> str:
    """A message that suggests the near names, or else lists them all."""
    names = list(known)
    near = difflib.get_close_matches(str(given), names)
    return f"unknown {kind} {given!r}: " + (f"did you mean {' or '.join(near)}?" if near else f"use {', '.join(names)}")


def check_choice(name: str, value: object) -> None:
    if value not in CHOICES[name]:
        raise SettingError(unknown(name, value, filter(None, CHOICES[name])))


def _check_number(name: str, value: Any, kind: type, low: float, high: float) -> None:
    if not (isinstance(value, kind) and low <= value <= high):  # type: ignore[operator]
        limits = f"of at least {low}" if high == math.inf else f"from {low:g} to {high:g}"
        raise SettingError(f"{name} must be a {'whole ' if kind is Integral else ''}number {limits}, not {value!r}")


def flag_name(field: str) -> str:
    return f"--{field.replace('_', '-')}"
