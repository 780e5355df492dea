"""What the GAN recipes share: aligned data, sample sheets and KID."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from portrait_style.datasets.avatars import align_folders, aligned_files, read_aligned
from portrait_style.datasets.bank import load_all, to_device
from portrait_style.metrics.distribution import InceptionFeatures, kid
from portrait_style.networks.architecture import SIZE
from portrait_style.runtime import to_pictures
from portrait_style.training.options import GanOptions
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Task

SHEET_PHOTOS, SHEET_REFERENCES = 8, 4


class GanTask(Task):
    model = "gan"
    options: GanOptions

    @classmethod
    def prepare(cls, options: GanOptions, folder: Path) -> GanOptions:
        aligned = options.aligned or folder / "aligned"
        if options.anime:
            align_folders(options.photos, options.anime, aligned)
        return dataclasses.replace(options, aligned=aligned)

    def __init__(self, options: GanOptions, device: torch.device) -> None:
        super().__init__(options, device)
        assert options.aligned is not None
        self.files = aligned_files(options.aligned)
        self._kid_yardstick: tuple[InceptionFeatures, np.ndarray, float] | None = None

    def stacked(self, files: Sequence[Path], size: int = SIZE) -> Tensor:
        """uint8 (N, 3, size, size) on the device."""
        return to_device(load_all(lambda file: read_aligned(file, size), files), self.device)

    def shown(self, files: Sequence[Path]) -> Tensor:
        """(N, 3, SIZE, SIZE) in 0–1, no sharper than the generator draws."""
        return self.stacked(files) / 255

    def translated(self, photos: Sequence[Path], references: Sequence[Path]) -> Tensor:
        """(N, 3, SIZE, SIZE): the averaged generator's picture of each pair."""
        raise NotImplementedError

    def report(self, sheet: Path) -> dict[str, float]:
        photos, references = spread(self.files.photos, SHEET_PHOTOS), spread(self.files.anime, SHEET_REFERENCES)
        shown = self.shown(photos)
        rows = [torch.ones_like(shown[:1]), shown]
        for reference in references:
            rows += [self.shown([reference]), self.translated(photos, [reference] * len(photos))]
        write_sheet(sheet, torch.cat(rows), len(photos) + 1)
        return self._kid() if self.options.kid_samples else {}

    def _kid(self) -> dict[str, float]:
        """On training pictures, beside the untouched photos' KID."""
        count = self.options.kid_samples
        photos = spread(self.files.photos, count)
        if self._kid_yardstick is None:
            inception = InceptionFeatures(str(self.device))
            real, untouched = (
                inception(to_pictures(self.shown(files).cpu().numpy()))
                for files in (spread(self.files.anime, count), photos)
            )
            self._kid_yardstick = inception, real, kid(untouched, real)
        inception, real, of_photos = self._kid_yardstick
        # Other references than the real sample, where there are any, so that copying them earns nothing.
        references = spread(self.files.anime, count, offset=1)
        avatars = torch.cat(
            [self.translated(photos[at : at + 16], references[at : at + 16]) for at in range(0, count, 16)]
        )
        return {"kid": kid(inception(to_pictures(avatars.cpu().numpy())), real), "kid_of_photos": of_photos}


def spread(files: Sequence[Path], count: int, offset: int = 0) -> list[Path]:
    return [files[(index * len(files) // count + offset) % len(files)] for index in range(count)]
