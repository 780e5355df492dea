"""The AniGAN generator, in torch. It takes and gives RGB in 0–1."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from portrait_style.networks.architecture import SIZE, Architecture
from portrait_style.networks.norms import Style, make_norm

COLOUR_CELLS = 16
MASK_GAIN = 5.0  # The layout says more than the pixels do, so it starts louder.


def convolution(inputs: int, outputs: int, kernel: int, padding: Any = "reflect", bias: bool = True) -> nn.Conv2d:
    """A kernel of 4 halves the picture; the others keep its size."""
    return nn.Conv2d(
        inputs, outputs, kernel, 2 if kernel == 4 else 1, (kernel - 1) // 2, bias=bias, padding_mode=padding
    )


def initialize(network: nn.Module) -> None:
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.kaiming_normal_(layer.weight)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)


def _downward(inputs: int, widths: tuple[int, ...], shape: Architecture) -> nn.ModuleList:
    first = convolution(inputs, widths[0], shape.outer_kernel, shape.padding)
    return nn.ModuleList([first, *(convolution(*pair, 4, shape.padding) for pair in pairwise(widths))])


class ContentEncoder(nn.Module):
    """Gives its map at each size, largest first."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        width = shape.encoder[-1]
        self.down = _downward(shape.inputs, shape.encoder, shape)
        self.first, self.second = (
            nn.ModuleList(convolution(width, width, 3, shape.padding) for _ in range(2)) for _ in range(2)
        )

    def forward(self, z: Tensor) -> list[Tensor]:
        maps = []
        for layer in self.down:
            z = F.instance_norm(layer(z)).relu()
            maps.append(z)
        for first, second in zip(self.first, self.second, strict=True):
            z = z + F.instance_norm(second(F.instance_norm(first(z)).relu()))
        return [*maps[:-1], z]


class StyleEncoder(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.down = _downward(3, shape.style, shape)
        self.cells = 4 if shape.compact else 1
        self.code = nn.Linear(shape.style[-1] * self.cells**2, shape.code)
        self.colours = nn.Linear(3 * COLOUR_CELLS**2, shape.code) if shape.compact else None

    def forward(self, pictures: Tensor) -> Tensor:
        z = pictures
        for layer in self.down:
            z = layer(z).relu()
        code = self.code(F.avg_pool2d(z, z.shape[-1] // self.cells).flatten(1))
        if self.colours is None:
            return code
        # Hues are faint beside lightness, and would be learned last without a short path of their own.
        cells = F.avg_pool2d(pictures, SIZE // COLOUR_CELLS)
        return code + self.colours((3 * cells - 2.5 * cells.mean(1, keepdim=True)).flatten(1))


class ASCBlock(nn.Module):
    """Two convolutions with AdaPoLIN. A residual connection would let the style be skipped, so it is an ablation."""

    def __init__(self, width: int, shape: Architecture) -> None:
        super().__init__()
        self.residual = not shape.asc
        self.first, self.second = (convolution(width, width, 3, shape.padding, bias=False) for _ in range(2))
        self.first_norm, self.second_norm = (make_norm(shape.adaptive_norm, width, adaptive=True) for _ in range(2))

    def forward(self, z: Tensor, style: Style) -> Tensor:
        styled = self.second_norm(self.second(self.first_norm(self.first(z), style).relu()), style)
        return z + styled if self.residual else styled


class UpBlock(nn.Module):
    """Upsample, convolution, PoLIN. An FST block goes on with a convolution and AdaPoLIN."""

    def __init__(self, inputs: int, width: int, shape: Architecture, norm: nn.Module, styled: bool) -> None:
        super().__init__()
        self.first = convolution(inputs, width, shape.decoder_kernel, shape.padding)
        self.first_norm = norm
        self.styled = styled
        if styled:
            self.second = convolution(width, width, shape.decoder_kernel, shape.padding)
            self.second_norm = make_norm(shape.adaptive_norm, width, adaptive=True)

    def forward(self, z: Tensor, style: Style | None, shortcut: Tensor | None) -> Tensor:
        z = self.first(F.interpolate(z, scale_factor=2).to(z.dtype))
        z = z if shortcut is None else z + shortcut
        if self.styled:
            return self.second_norm(self.second(self.first_norm(z).relu()), style).relu()
        return (self.first_norm(z) if style is None else self.first_norm(z, style)).relu()


def upsampling_blocks(widths: tuple[int, ...], shape: Architecture) -> nn.ModuleList:
    """Without FST, the blocks of releases 0.1 and 0.2 had no norm."""
    normed = shape.fst or shape.norm == "plain"
    return nn.ModuleList(
        UpBlock(inputs, width, shape, make_norm(shape.norm, width, False) if normed else nn.Identity(), shape.fst)
        for inputs, width in pairwise(widths)
    )


class Generator(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.shape = shape
        widths = (shape.encoder[-1], *shape.decoder)
        self.styled_widths = [widths[0], widths[0], *(widths[1:3] if shape.fst else ())]
        self.styled_widths += [widths[3]] * shape.compact
        self.content = ContentEncoder(shape)
        self.style = StyleEncoder(shape)
        self.mlp = nn.Sequential(
            nn.Linear(shape.code, shape.hidden),
            nn.ReLU(),
            nn.Linear(shape.hidden, shape.hidden),
            nn.ReLU(),
            nn.Linear(shape.hidden, 2 * sum(self.styled_widths) + shape.spare_outputs),
        )
        self.asc = nn.ModuleList(ASCBlock(widths[0], shape) for _ in range(2))
        self.fst = upsampling_blocks(widths[:3], shape)
        last_norm = make_norm(shape.adaptive_norm if shape.compact else shape.norm, widths[3], adaptive=shape.compact)
        self.last = UpBlock(widths[2], widths[3], shape, last_norm, styled=False)
        self.to_rgb = convolution(widths[3], 3, shape.outer_kernel, shape.padding)
        sources = shape.encoder[:0:-1] if shape.compact else ()
        self.shortcuts = nn.ModuleList(
            nn.Conv2d(seen + shape.inputs, width, 1) for seen, width in zip(sources, widths, strict=False)
        )
        initialize(self)
        if shape.compact:
            with torch.no_grad():  # Start near γ = 1 and a grey picture.
                for weight in (self.mlp.get_parameter("4.weight"), self.to_rgb.weight):
                    weight.mul_(0.1)

    def encode(self, references: Tensor) -> Tensor:
        return self.style(references * 2 - 1)

    def decode(self, faces: Tensor, codes: Tensor) -> Tensor:
        faces = torch.cat([faces[:, :3] * 2 - 1, faces[:, 3:] * MASK_GAIN], 1) if self.shape.compact else faces * 2 - 1
        maps = self.content(faces)[::-1]
        shortcuts: list[Tensor | None] = [None] * 3
        for level, (layer, seen) in enumerate(zip(self.shortcuts, maps, strict=False)):
            # The encoder's norms take out the photo's colours, which the background and the clothes keep.
            shortcuts[level] = layer(torch.cat([seen, F.avg_pool2d(faces, SIZE // seen.shape[-1]).to(seen.dtype)], 1))
        return self.draw(maps[0] if shortcuts[0] is None else shortcuts[0], codes, shortcuts[1:])

    def content_map(self, faces: Tensor) -> Tensor:
        """All that a generator without shortcuts draws from."""
        return self.content(faces * 2 - 1)[-1]

    def draw(self, z: Tensor, codes: Tensor, shortcuts: Sequence[Tensor | None] = (None, None)) -> Tensor:
        styles = self._styles(codes)
        last_style = styles.pop() if self.shape.compact else None
        for block in self.asc:
            z = block(z, styles.pop(0))
        for block, shortcut in zip(self.fst, shortcuts, strict=True):
            z = block(z, styles.pop(0) if styles else None, shortcut)
        return self.to_rgb(self.last(z, last_style, None)).float().tanh() / 2 + 0.5

    def _styles(self, codes: Tensor) -> list[Style]:
        values, start, styles = self.mlp(codes).float(), 0, []
        for width in self.styled_widths:
            gamma, beta = values[:, start : start + width], values[:, start + width : start + 2 * width]
            styles.append((1 + gamma if self.shape.compact else gamma, beta))
            start += 2 * width
        return styles

    def forward(self, faces: Tensor, references: Tensor) -> Tensor:
        return self.decode(faces, self.encode(references))

    def reduced(self, pictures: Tensor) -> Tensor:
        """From SIZE to the size that it draws at."""
        return pictures if self.shape.size == SIZE else F.avg_pool2d(pictures, SIZE // self.shape.size)

    def enlarged(self, pictures: Tensor) -> Tensor:
        return pictures if self.shape.size == SIZE else F.interpolate(pictures, (SIZE, SIZE), mode="bilinear")


class ExportedGenerator(Generator):
    """Both halves side by side, so that one file can encode references, or draw from stored codes."""

    def forward(self, faces: Tensor, codes: Tensor, references: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        return self.enlarged(self.decode(self.reduced(faces), codes)), self.encode(self.reduced(references))
