"""The network behind the appearance guide, in torch: a VGG encoder, whitening, and the matching decoder.

After Li et al. 2017, "Universal Style Transfer via Feature Transforms". Stylizing runs an exported student of it.
"""

from pathlib import Path

import torch
from torch import Tensor, nn

from portrait_style.errors import SettingError
from portrait_style.networks.backbones import load_tensors, read_tensors, read_torch_file

FULL_WIDTHS = (64, 128, 256, 512, 512)
STUDENT_WIDTHS = (8, 32, 64)
CONVOLUTIONS_PER_STAGE = (2, 2, 4, 4)
SMALLEST_EIGENVALUE = 1e-5


def _convolution(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.ReflectionPad2d(1), nn.Conv2d(inputs, outputs, 3), nn.ReLU()]


def covariance_roots(features: Tensor) -> tuple[Tensor, Tensor]:
    """C^½ and C^−½ for the covariance of (N, C, pixels) features.

    Newton–Schulz iteration needs only matrix products, so it can be trained through and exported.
    """
    centred = features - features.mean(2, keepdim=True)
    identity = torch.eye(features.shape[1], device=features.device)
    covariance = centred @ centred.mT / features.shape[2]
    trace = (covariance * identity).sum((1, 2), keepdim=True)
    # Rounding can leave an eigenvalue slightly negative, on which the iteration diverges.
    ridge = SMALLEST_EIGENVALUE + 1e-6 * trace
    scale = trace + ridge
    root, inverse = (covariance + ridge * identity) / scale, identity
    for _ in range(20):
        correction = 1.5 * identity - 0.5 * inverse @ root
        root, inverse = root @ correction, correction @ inverse
    return root * scale.sqrt(), inverse / scale.sqrt()


class WhiteningPair(nn.Module):
    """RGB in 0–1 -> RGB with the style taken out. Layers are numbered as in the published files."""

    def __init__(self, widths: tuple[int, ...] = STUDENT_WIDTHS) -> None:
        super().__init__()
        encoder = [nn.Conv2d(3, 3, 1), *_convolution(3, widths[0])]
        decoder = _convolution(widths[0], 3)[:-1]
        for width, wider, depth in zip(widths, widths[1:], CONVOLUTIONS_PER_STAGE, strict=False):
            down, up = ([layer for _ in range(depth - 1) for layer in _convolution(width, width)] for _ in range(2))
            encoder += [*down, nn.MaxPool2d(2, ceil_mode=True), *_convolution(width, wider)]
            decoder = [*_convolution(wider, width), nn.Upsample(scale_factor=2), *up, *decoder]
        self.encoder, self.decoder = nn.Sequential(*encoder), nn.Sequential(*decoder)

    @classmethod
    def published(cls, folder: Path, layer: int = 3) -> "WhiteningPair":
        """The full-size pair at relu`layer`_1, from the two published .pth files or one wct_reluN_1.safetensors."""
        if not 1 <= layer <= len(FULL_WIDTHS):
            raise SettingError(f"the appearance layer must be 1 to {len(FULL_WIDTHS)}, not {layer}")
        pair = cls(FULL_WIDTHS[:layer])
        joined = folder / f"wct_relu{layer}_1.safetensors"
        if joined.exists():
            load_tensors(pair, read_tensors(joined), joined)
            return pair.eval()
        for half, prefix in ((pair.encoder, "vgg_normalised"), (pair.decoder, "feature_invertor")):
            path = folder / f"{prefix}_conv{layer}_1.pth"
            load_tensors(half, read_torch_file(path), path)
        return pair.eval()

    def whiten(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            flat = features.float().flatten(2)
            return (covariance_roots(flat)[1] @ (flat - flat.mean(2, keepdim=True))).view(features.shape)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.decoder(self.whiten(self.encoder(pictures)))
