"""What can be set about a training run. Free of torch, since the command builds its flags from these classes."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from portrait_style.errors import SettingError
from portrait_style.networks.architecture import ABLATIONS, SIZE, Architecture, choose_architecture
from portrait_style.training.gan_recipes import RECIPES, GanRecipe

Paths = tuple[Path, ...]
Batch = Annotated[int, "Pictures per step and process."]
Rate = Annotated[float, "The peak learning rate."]


@dataclass(frozen=True, kw_only=True)
class Budget:
    """How long and where to train. Unlike the options, it may change when a run resumes."""

    steps: Annotated[int, "Stop at this step."] = 100_000
    minutes: Annotated[float, "Stop after this much training in all. The rate falls towards the nearer limit."] = (
        math.inf
    )
    save_minutes: Annotated[float, "Time between checkpoints."] = 5.0
    device: Annotated[str, "auto, cpu or cuda."] = "auto"
    compile: Annotated[bool, "Use torch.compile, and on one GPU a CUDA graph: a slower start for faster steps."] = False

    def __post_init__(self) -> None:
        if not (self.steps > 0 and self.minutes > 0 and self.save_minutes >= 0):
            raise SettingError("steps and minutes must be above 0")


@dataclass(frozen=True, kw_only=True)
class TaskOptions:
    """Everything that decides what a run learns. Saved with the run, and compared when it resumes.

    A model's options name its `task`: the class that trains it, within this package.
    """

    batch: Batch = 64
    rate: Rate = 2e-3
    seed: Annotated[int, "Seeds the weights and the draws."] = 0
    init: Annotated[str | None, 'An exported file to start from, or "shipped".'] = None
    backbones: Annotated[Path | None, "A folder of timm weights, NAME.safetensors, in place of a download."] = None

    def __post_init__(self) -> None:
        if not (self.batch > 0 and 0 < self.rate < math.inf):
            raise SettingError("batch and rate must be above 0")


@dataclass(frozen=True, kw_only=True)
class ParsingOptions(TaskOptions):
    artworks: Annotated[Paths, "A folder of styles to repaint the photos in. Repeatable."] = ()
    vgg: Annotated[Path | None, "The folder of the full-size relu3_1 pair, which does that repainting."] = None
    frozen: Annotated[
        int, "Leave this many of the backbone's first stages as they are: faster, and enough after init."
    ] = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.artworks) != (self.vgg is not None):
            raise SettingError("artworks and vgg go together: give both or neither")


@dataclass(frozen=True, kw_only=True)
class DetectorOptions(ParsingOptions):
    """The face detector."""

    task = "detector.DetectorTask"
    faces: Annotated[Paths, "A CSV list of faces, as `train label` writes. Repeatable."]


@dataclass(frozen=True, kw_only=True)
class LandmarkOptions(ParsingOptions):
    """The 68 landmarks."""

    task = "landmarks.LandmarkTask"
    faces: Annotated[Paths, "A CSV list of faces with landmarks. Repeatable."]
    model_labelled: Annotated[Paths, "A list from `train label`, which is drawn from less often. Repeatable."] = ()
    false_faces: Annotated[Paths, "A list of things that were taken for faces. Repeatable."] = ()


@dataclass(frozen=True, kw_only=True)
class ParserOptions(ParsingOptions):
    """The portrait parser. Each folder holds pictures with their labels, NAME.png."""

    task = "parser.ParserTask"
    regions: Annotated[Paths, "A folder labelled with Region values. Repeatable."] = ()
    celebamask: Annotated[Paths, "A folder with CelebAMask-HQ's 19 labels. Repeatable."] = ()
    synthetics: Annotated[Paths, "A folder with Face Synthetics' labels. Repeatable."] = ()
    allowed: Annotated[Paths, "A folder whose labels have a bit for each region that a pixel may be. Repeatable."] = ()
    person: Annotated[Paths, "A folder labelled 1 for a person and 0 elsewhere. Repeatable."] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.regions or self.celebamask or self.synthetics or self.allowed):
            raise SettingError("the parser needs a folder that is labelled with regions")


@dataclass(frozen=True, kw_only=True)
class LineOptions(TaskOptions):
    """The network that finds where an artist would draw a line."""

    task = "lines.LineTask"
    drawings: Annotated[Paths, "A folder of photos, each with its tracing as NAME-sketch. Repeatable."]
    batch: Batch = 8
    rate: Rate = 3e-3


@dataclass(frozen=True, kw_only=True)
class SkinOptions(TaskOptions):
    """The network that reads a skin's colour in any light."""

    task = "skin.SkinTask"
    faces: Annotated[Paths, "A CSV list of faces in photos, as `train label` writes. Repeatable."]
    batch: Batch = 32


@dataclass(frozen=True, kw_only=True)
class TraitOptions(TaskOptions):
    """The network that reads how old a face looks, and how its hair and beard grow."""

    task = "traits.TraitTask"
    faces: Annotated[Paths, "A CSV list of faces with a column for each trait. Repeatable."]
    batch: Batch = 24


@dataclass(frozen=True, kw_only=True)
class AppearanceOptions(TaskOptions):
    """The small encoder and decoder of the appearance guide."""

    task = "appearance.AppearanceTask"
    pictures: Annotated[Paths, "A folder of photos or artworks. Repeatable."]
    vgg: Annotated[Path, "The folder of the full-size relu3_1 pair, its teacher."]
    batch: Batch = 16


@dataclass(frozen=True, kw_only=True)
class UpscalerOptions(TaskOptions):
    """The network that enlarges avatars to 512²."""

    task = "upscaler.UpscalerTask"
    anime: Annotated[Paths, "A folder of anime faces, 256² or larger. Repeatable."]
    batch: Batch = 24


@dataclass(frozen=True, kw_only=True)
class EyeOptions(TaskOptions):
    """The network that reads the manner of a reference's eyes."""

    task = "eyes.EyeTask"
    aligned: Annotated[Path, "A folder that `train gan` aligned."]
    batch: Batch = 32


@dataclass(frozen=True, kw_only=True)
class GanOptions(TaskOptions):
    """The anime generator."""

    published = True  # Whether its discriminator and its no-fst ablation are the paper's.

    photos: Annotated[Paths, "A folder of photos of people, which the default recipe only reports on. Repeatable."] = ()
    anime: Annotated[Paths, "A folder of anime faces. Repeatable."] = ()
    aligned: Annotated[Path | None, "Where the aligned faces are kept, if not in the run. Alone, it reuses them."] = (
        None
    )
    preset: Annotated[str, "default, or paper for the published size and recipe."] = "default"
    ablation: Annotated[str | None, f"One of {', '.join(ABLATIONS)}."] = None
    width: Annotated[float, "Multiplies the networks' widths."] = 1.0
    size: Annotated[int, "Paper recipe: the side that it learns at. 32 or 64 is faster, and blurs avatars."] = SIZE
    adversarial_weight: Annotated[float, "Default recipe: more invents more detail, less keeps to the draft."] = 0.12
    reconstruction_weight: Annotated[float, "Paper recipe: it has 2 for selfie2anime, and 1.2 for face2anime."] = 2.0
    kid_samples: Annotated[int, "Pictures for the KID at each checkpoint; 0 leaves it out."] = 200
    batch: Annotated[int, "Pictures per step and process; 0 takes the preset's."] = 0
    rate: Annotated[float, "The peak learning rate; 0 takes the preset's."] = 0.0

    def __post_init__(self) -> None:
        _ = self.architecture  # Refuses an unknown preset, ablation, width or size.
        object.__setattr__(self, "batch", self.batch or self.recipe.batch)
        object.__setattr__(self, "rate", self.rate or self.recipe.rate)
        super().__post_init__()
        if not (self.anime or (self.aligned and not self.photos)):
            raise SettingError("give anime, or a folder that is aligned already")
        if self.recipe.unpaired and self.anime and not self.photos:
            raise SettingError("the paper preset needs both photos and anime")
        if self.size != SIZE and not self.published:
            raise SettingError(f"this run has size {SIZE}, not {self.size}; choose another folder")
        if self.ablation == "one-branch" and not self.recipe.unpaired:
            raise SettingError("only the paper preset's discriminator has two branches")
        weights_fit = all(0 <= weight < math.inf for weight in (self.adversarial_weight, self.reconstruction_weight))
        if not (weights_fit and (self.kid_samples == 0 or self.kid_samples > 1)):
            raise SettingError("a loss's weight cannot be negative, and kid_samples must be 0 or above 1")

    @property
    def architecture(self) -> Architecture:
        return choose_architecture(self.preset, self.ablation, self.width, self.size)

    @property
    def recipe(self) -> GanRecipe:
        return RECIPES[self.preset]

    @property
    def task(self) -> str:
        return self.recipe.task
