"""Trains the network that reads a face's traits."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.augmentations import grain, lighting, out_of_focus
from portrait_style.datasets.face_bank import FaceBank
from portrait_style.datasets.filters import channels_last
from portrait_style.datasets.sampler import Sampler, on_some
from portrait_style.errors import InputError
from portrait_style.networks.export import Example
from portrait_style.networks.parsing import TraitReader
from portrait_style.parsing.sizes import TRAITS_CROP, TRAITS_MARGIN
from portrait_style.parsing.traits import Traits
from portrait_style.training.options import TraitOptions
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Statistics, SupervisedTask

DARK_ODDS = 1.5
BAR = 4  # On a sample sheet, in pixels.


class TraitTask(SupervisedTask):
    model = "traits"

    def __init__(self, options: TraitOptions, device: torch.device) -> None:
        super().__init__(options, device, TraitReader())
        self.faces = FaceBank(options.faces, device)
        for name, column in zip(Traits._fields, self.faces.traits.T, strict=True):
            if column.isnan().all() or (column < 0).any() or (column > 1).any():
                raise InputError(f"{', '.join(map(str, options.faces))}: needs a column {name}, with values in 0–1")
        # Faces that have a trait are few, and are drawn more often.
        marked = self.faces.traits.nan_to_num() ** 2
        odds = (marked / (marked.sum(0) + 1e-6)).sum(1) + 3 / len(marked)
        # So are dark ones, whose beards are the hardest to see.
        odds *= 1 + DARK_ODDS * (self.faces.tones.nan_to_num() - 3).clamp(0, 1.5)
        self.bounds = (odds.cumsum(0) / odds.sum())[:-1]

    def _batch(self, count: int) -> tuple[Tensor, Tensor]:
        index = torch.searchsorted(self.bounds, Sampler(count, self.device).uniform())
        crops = on_some(self.faces.crops(index, TRAITS_CROP, TRAITS_MARGIN), (0.12, out_of_focus), (0.12, grain))
        return channels_last(on_some(crops, (0.8, lighting))), self.faces.traits[index]

    def losses(self) -> Statistics:
        crops, wanted = self._batch(self.options.batch)
        with self.mixed_precision():
            logits = self.network(crops)
        return {"traits": F.binary_cross_entropy_with_logits(logits, wanted.nan_to_num(), wanted.isfinite().float())}

    def report(self, sheet: Path) -> dict[str, float]:
        """A bar for each trait, in order: its label on the left, and the answer on the right."""
        crops, wanted = self._batch(40)
        along = torch.linspace(0, 1, TRAITS_CROP // 2, device=self.device)
        bars = torch.cat([along < values[..., None] for values in (wanted, self.average(crops).sigmoid())], 2)
        crops[:, :, -BAR * bars.shape[1] :] = bars.repeat_interleave(BAR, 1)[:, None].float()
        write_sheet(sheet, crops, 8)
        return {}

    def examples(self) -> Sequence[Example]:
        return [(torch.rand(2, 3, TRAITS_CROP, TRAITS_CROP), (0,))]
