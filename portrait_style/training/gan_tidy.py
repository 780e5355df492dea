"""The default recipe's second stage: the generator learns to put its own eyes and hair into a clean cel drawing."""

import copy

import torch
from torch.nn import functional as F

from portrait_style.datasets.filters import blur, channels_last
from portrait_style.errors import InputError
from portrait_style.training.gan import GanTask, varied
from portrait_style.training.gan_cel import draw_cel, under_wig
from portrait_style.training.gan_draft import LayoutMasks, reference_colours
from portrait_style.training.options import GanOptions
from portrait_style.training.perceptual import PerceptualLoss
from portrait_style.training.task import Statistics

# Rows and columns that hold both eyes.
EYES = (slice(52, 76), slice(32, 96))
LOSS_WEIGHTS = {"cel": 1.0, "lines": 3.0, "eyes": 0.25, "perceptual": 0.04}
AVERAGE_WEIGHT = 0.01


class TidyGanTask(GanTask):
    """Its teacher is the generator that it starts from."""

    def __init__(self, options: GanOptions, device: torch.device) -> None:
        super().__init__(options, device)
        if self.layout_version < 2:
            raise InputError(
                f"{options.aligned}: has no sketches of the faces to tidy towards; align into a new folder"
            )
        self.teacher = copy.deepcopy(self.average)
        self.perceptual = self.place(PerceptualLoss(options.backbones))
        self.add_optimizer(
            "generator", torch.optim.AdamW, self.generator, options.rate, betas=(0.9, 0.99), weight_decay=0
        )

    def start_from(self, init: str) -> None:
        super().start_from(init)
        self.teacher.load_state_dict(self.average.state_dict())

    def step(self) -> Statistics:
        photos, masks, flat = self.draw(self.options.batch, self.photos).split([3, 4, 3], 1)
        layout = LayoutMasks(*masks.split(1, 1))
        references, drawn = self.references_for(photos)
        wigged, faces = channels_last(under_wig(photos, layout)), channels_last(torch.cat([varied(photos), masks], 1))
        with self.mixed_precision():
            taught, avatars = self.teacher(wigged, references), self.generator(faces, references)
        wanted = draw_cel(flat, layout, taught, *reference_colours(references, layout, drawn))
        with self.mixed_precision():
            perceptual = self.perceptual(avatars[:, :, *EYES], wanted[:, :, *EYES])
        difference = avatars - wanted
        on_sitter = 0.4 + 0.6 * F.max_pool2d(layout.hair + layout.skin, 3, 1, 1)
        statistics = {
            "cel": (difference.abs() * on_sitter).mean(),
            "lines": ((difference - blur(difference, 1.2)).abs() * on_sitter).mean(),
            "eyes": difference[:, :, *EYES].abs().mean(),
            "perceptual": perceptual,
        }
        total = torch.stack([weight * statistics[name] for name, weight in LOSS_WEIGHTS.items()]).sum()
        self.descend("generator", total)
        self.update_average(self.generator, AVERAGE_WEIGHT)
        return statistics
