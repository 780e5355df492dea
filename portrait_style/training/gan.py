"""What the GAN recipes share: aligned data on the device, sample sheets, KID and the export."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from portrait_style.datasets.augmentations import grain, out_of_focus
from portrait_style.datasets.avatars import align_folders, aligned_files
from portrait_style.datasets.bank import load_all, to_device
from portrait_style.datasets.filters import channels_last
from portrait_style.datasets.sampler import Sampler, on_some
from portrait_style.filters import flattened
from portrait_style.gan.layout import layout_masks
from portrait_style.images import read_picture
from portrait_style.metrics.distribution import InceptionFeatures, kid
from portrait_style.networks.generator import Generator
from portrait_style.networks.generator_files import export_generator
from portrait_style.runtime import to_pictures
from portrait_style.training.gan_recipes import RECIPES
from portrait_style.training.options import GanOptions
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Task

SHEET_PHOTOS, SHEET_REFERENCES = 12, 6


def read_face(file: Path, layout_version: int | None = None, flat: bool = False) -> np.ndarray:
    """RGB; the layout's masks, for a generator that takes them; and if `flat`, the RGB without its texture."""
    rgb = read_picture(file).rgb
    if layout_version is None:
        return rgb
    masks = layout_masks(read_picture(file.with_suffix(".png")).rgb, layout_version)
    return np.dstack([rgb, masks, flattened(rgb)] if flat else [rgb, masks])


def varied(photos: Tensor) -> Tensor:
    return on_some(photos, (0.15, grain), (0.15, out_of_focus))


class GanTask(Task):
    model = "gan"
    options: GanOptions
    average: Generator

    @classmethod
    def prepare(cls, options: GanOptions, folder: Path) -> GanOptions:
        aligned = options.aligned or folder / "aligned"
        if options.photos:
            align_folders(options.photos, options.anime, aligned, RECIPES[options.preset].reshaped)
        return dataclasses.replace(options, aligned=aligned)

    def __init__(self, options: GanOptions, device: torch.device) -> None:
        super().__init__(options, device)
        assert options.aligned is not None
        self.recipe = RECIPES[options.preset]
        self.generator = self.adopt(Generator(options.architecture))
        photos, anime, self.layout_version = aligned_files(options.aligned, self.recipe.reshaped)
        version = self.layout_version if options.architecture.takes_layout else None
        self.photos = to_device(load_all(lambda file: read_face(file, version, options.tidy), photos), device)
        self.anime = to_device(load_all(read_face, anime), device)
        self._kid_yardstick: tuple[InceptionFeatures, np.ndarray, float] | None = None

    @property
    def _faces(self) -> Tensor:
        """The photos as the generator takes them."""
        return self.photos[:, : self.options.architecture.inputs]

    def draw(self, count: int, stack: Tensor) -> Tensor:
        """Random rows of a uint8 stack, half of them mirrored, in 0–1."""
        rows = stack[Sampler(count, self.device).index(len(stack))] / 255
        mirrored = Sampler.per_picture(rows).happens(0.5)
        return channels_last(torch.where(mirrored, rows.flip(3), rows))

    def references_for(self, photos: Tensor) -> tuple[Tensor, Tensor]:
        """And which of them are anime. Some photos are their own, which teaches a code that keeps their colours."""
        drawn = ~Sampler.per_picture(photos).happens(0.08)
        own = photos**self.recipe.own_reference_gamma
        return channels_last(torch.where(drawn, self.draw(len(photos), self.anime), own)), drawn

    def compile_networks(self) -> None:
        self.generator.compile()

    def export(self, path: Path, **facts: Any) -> None:
        facts |= {"reshaped": self.recipe.reshaped, "own_reference_gamma": self.recipe.own_reference_gamma}
        export_generator(self.average, path, layout=self.layout_version, **facts)

    def report(self, sheet: Path) -> dict[str, float]:
        photos, references = _spread(self._faces, SHEET_PHOTOS), _spread(self.anime, SHEET_REFERENCES)
        rows = [torch.cat([torch.ones_like(photos[:1]), photos])[:, :3]]
        rows += [torch.cat([one, self.average(photos, one.expand_as(photos[:, :3]))]) for one in references.split(1)]
        write_sheet(sheet, torch.cat(rows), len(photos) + 1)
        return self._kid() if self.options.kid_samples else {}

    def _kid(self) -> dict[str, float]:
        """On training pictures, beside the untouched photos' KID."""
        photos, anime = (_spread(stack, self.options.kid_samples) for stack in (self._faces, self.anime))
        if self._kid_yardstick is None:
            inception = InceptionFeatures(str(self.device))
            real = inception(to_pictures(anime.cpu().numpy()))
            self._kid_yardstick = inception, real, kid(inception(to_pictures(photos[:, :3].cpu().numpy())), real)
        inception, real, untouched = self._kid_yardstick
        # Other references than the real sample, where there are any, so that copying them earns nothing.
        references = _spread(self.anime, self.options.kid_samples, offset=1)
        avatars = torch.cat([self.average(*pair) for pair in zip(photos.split(32), references.split(32), strict=True)])
        return {"kid": kid(inception(to_pictures(avatars.cpu().numpy())), real), "kid_of_photos": untouched}


def _spread(stack: Tensor, count: int, offset: int = 0) -> Tensor:
    """`count` evenly spaced pictures, in 0–1."""
    return stack[(torch.arange(count) * len(stack) // count + offset) % len(stack)] / 255
