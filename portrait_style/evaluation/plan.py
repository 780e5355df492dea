"""What an evaluation is asked to do. The command builds its flags from this class."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, NamedTuple

from portrait_style.engines import ENGINES
from portrait_style.errors import SettingError
from portrait_style.settings import LARGEST_SIZE, Settings, unknown

MEASURES = (
    "likeness",
    "style",
    "sitter",
    "skin",
    "avatar-likeness",
    "following",
    "fid",
    "diversity",
    "energy",
    "time",
    "memory",
)
MOST_SAMPLES = 50_000
_RANGES = {
    "pairs": (1, MOST_SAMPLES),
    "costly_pairs": (1, MOST_SAMPLES),
    "shown_pairs": (1, MOST_SAMPLES),
    "anime_samples": (4, MOST_SAMPLES),
    "max_size": (128, LARGEST_SIZE),
}


class Rival(NamedTuple):
    name: str
    folder: Path
    engines: tuple[str, ...]  # The one that was named, or else all that run.


@dataclass(frozen=True, kw_only=True)
class Plan:
    photos: Annotated[Path, "A folder of photos, one for each person."]
    exemplars: Annotated[Path | None, "A folder of artworks. Without it the exemplar engine is left out."] = None
    references: Annotated[Path | None, "A folder of anime faces. Without it the GAN is left out."] = None
    anime: Annotated[Path | None, "A folder of other real anime, for FID and KID. [the references]"] = None
    variant: Annotated[tuple[str, ...], "'NAME SETTING=VALUE ...'; A,B,C as a value tries each. Repeatable."] = ()
    compare: Annotated[Mapping[str, str], "[ENGINE:]NAME=DIR: another method's outputs. Repeatable."] = field(
        default_factory=dict
    )
    pairs: Annotated[int | None, "Random pairs of a photo and a style, for each engine. [one for each photo]"] = None
    costly_pairs: Annotated[int, "How many of the pairs get diversity, energy and time."] = 6
    shown_pairs: Annotated[int, "How many of the pairs also get avatars at full size, for sheets and studies."] = 50
    anime_samples: Annotated[int, "The most real anime to take for FID and KID."] = 500
    max_size: Annotated[int, "Photos are shrunk to this longer side."] = 800
    measure: Annotated[tuple[str, ...], f"Take only this: {', '.join(MEASURES)}. Repeatable. [all]"] = ()
    skip: Annotated[tuple[str, ...], "Leave out this measure. Repeatable."] = ()
    inception: Annotated[Path | None, "TensorFlow's Inception weights, for FID on the published scale."] = None
    seed: Annotated[int, "Draws the pairs, and seeds the engines."] = 0
    threads: Annotated[int | None, "The cores that the engines use. [all]"] = None
    device: Annotated[str, "cpu, or cuda for the measures and the engines' networks."] = "cpu"

    def __post_init__(self) -> None:
        if not self.style_folders:
            raise SettingError("give --exemplars, --references or both")
        if self.anime is not None and self.references is None:
            raise SettingError("--anime is for scoring the GAN, which needs --references")
        for name in (*self.measure, *self.skip):
            if name not in MEASURES:
                raise SettingError(unknown("measure", name, MEASURES))
        for name, (low, high) in _RANGES.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise SettingError(f"{name} must be from {low} to {high}, not {value}")
        self.settings()

    def settings(self) -> Settings:
        """What all variants start from."""
        return Settings(seed=self.seed, threads=self.threads, device=self.device)

    @property
    def style_folders(self) -> dict[str, Path]:
        """By engine, for the engines that run."""
        folders = {"exemplar": self.exemplars, "gan": self.references}
        return {engine: Path(folder) for engine, folder in folders.items() if folder is not None}

    @property
    def rivals(self) -> list[Rival]:
        rivals = []
        for label, folder in self.compare.items():
            engine, named, name = label.rpartition(":")
            if named and engine not in ENGINES:
                raise SettingError(f"--compare {label}: {unknown('engine', engine, ENGINES)}")
            rivals.append(Rival(name, Path(folder), (engine,) if named else tuple(self.style_folders)))
        return rivals

    @property
    def measures(self) -> tuple[str, ...]:
        return tuple(name for name in MEASURES if name in (self.measure or MEASURES) and name not in self.skip)
