"""The default generator, in torch: AniGAN's decoder, which turns a draft of any size into a drawing."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from portrait_style.networks.architecture import Architecture
from portrait_style.networks.generator import ASCBlock, convolution, initialize, upsampling_blocks
from portrait_style.networks.norms import Style
from portrait_style.networks.upscaler import Upscaler

FIRST_INK = 0.7  # How dark lines are before the network has had its say.


def plainly_inked(drafts: Tensor) -> Tensor:
    return drafts[:, :3] * (1 - FIRST_INK * drafts[:, 3:])


class Inker(nn.Module):
    """A draft is flat colours and lines; a reference is RGB and what its lines take. All are in 0–1."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.shape = shape
        widths = (shape.encoder[-1], *shape.decoder)
        self.styled_widths = [widths[0], widths[0], *(shape.decoder if shape.fst else ())]
        self.down = nn.ModuleList(convolution(*pair, 4, shape.padding) for pair in pairwise((7, *shape.encoder)))
        self.style = nn.ModuleList(convolution(*pair, 4, shape.padding) for pair in pairwise((6, *shape.style)))
        self.to_code = nn.Linear(sum(shape.style), shape.code)
        self.mlp = nn.Sequential(
            nn.Linear(shape.code, shape.hidden), nn.ReLU(), nn.Linear(shape.hidden, 2 * sum(self.styled_widths))
        )
        self.asc = nn.ModuleList(ASCBlock(widths[0], shape) for _ in range(2))
        self.fst = upsampling_blocks(widths, shape)
        self.shortcuts = nn.ModuleList(convolution(width, width, 3, shape.padding) for width in shape.decoder)
        self.last = convolution(widths[-1], widths[-1], 3, shape.padding)
        self.to_rgb = convolution(widths[-1], 12, 3, shape.padding)
        initialize(self)
        with torch.no_grad():  # Start near γ = 1 and the plainly inked draft.
            self.mlp.get_parameter("2.weight").mul_(0.1)
            self.to_rgb.weight.mul_(0.05)
        self.enlarger = Upscaler(width=16, depth=4, factor=2)

    def encode(self, references: Tensor) -> Tensor:
        z, means = torch.cat([references[:, :3] - 0.5, references[:, 3:] * 6], 1), []
        for layer in self.style:
            z = layer(z).relu()
            means.append(z.mean((2, 3)))
        return self.to_code(torch.cat(means, 1))

    def decode(self, drafts: Tensor, codes: Tensor) -> Tensor:
        """At the drafts' size, whose sides are multiples of eight."""
        colours = drafts[:, :3]
        # Shading is faint beside colour, so it gets channels of its own.
        shading = colours - F.avg_pool2d(F.pad(colours, (2,) * 4, mode="replicate"), 5, 1)
        z, maps = torch.cat([colours * 2 - 1, drafts[:, 3:] * 3, shading * 12], 1), []
        for layer in self.down:
            z = F.leaky_relu(layer(z), 0.2)
            maps.append(z)
        styles = self._styles(codes)
        for block in self.asc:
            z = block(z, styles.pop(0))
        for block, shortcut, seen in zip(self.fst, self.shortcuts, maps[-2::-1], strict=True):
            z = block(z, styles.pop(0) if styles else None, shortcut(seen))
        # Past the norms, which know nothing of how dark a line or a colour was.
        z = F.leaky_relu(self.last(z + maps[0]), 0.2)
        return plainly_inked(drafts) + 0.2 * F.pixel_shuffle(self.to_rgb(z).float(), 2)

    def _styles(self, codes: Tensor) -> list[Style]:
        parts = self.mlp(codes).float().split([2 * width for width in self.styled_widths], 1)
        return [(1 + gamma, beta) for gamma, beta in (part.chunk(2, 1) for part in parts)]

    def forward(self, drafts: Tensor, references: Tensor) -> Tensor:
        return self.decode(drafts, self.encode(references))


class ExportedInker(Inker):
    """Both halves side by side. It draws at twice the drafts' size."""

    def forward(self, drafts: Tensor, codes: Tensor, references: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        return self.enlarger(self.decode(drafts, codes).clamp(0, 1)), self.encode(references)
