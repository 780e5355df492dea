"""How much one photo's outputs differ between references, by LPIPS."""

from itertools import combinations
from typing import TYPE_CHECKING

import cv2
import numpy as np

from portrait_style.errors import InputError
from portrait_style.metrics.inputs import Pictures, check_pictures

if TYPE_CHECKING:
    from torch import Tensor

_LAYERS = ("relu1_2", "relu2_2", "relu3_3", "relu4_3", "relu5_3")
_SMALLEST_SIDE = 16  # Four poolings come before the last layer.
_PROTOCOL_SIZE = 256


class Lpips:
    """LPIPS 0.1 on VGG-16. Its figures are not comparable with those on AlexNet, the `lpips` package's default."""

    def __init__(self, device: str = "cpu") -> None:
        from portrait_style.networks import pretrained

        self.label = f"LPIPS 0.1 on {pretrained.VGG16}"
        self._network = pretrained.Vgg16(_LAYERS, device)
        self._scales = [weights.sqrt()[:, None, None] for weights in pretrained.lpips_channel_weights(device)]

    def __call__(self, a: np.ndarray, b: np.ndarray) -> float:
        return float(self.pairwise([a, b])[0])

    def pairwise(self, pictures: Pictures) -> np.ndarray:
        """The distance of every pair, in the order of itertools.combinations. Each picture is encoded once."""
        check_pictures(pictures, "pictures", at_least=2)
        sizes = sorted({picture.shape[1::-1] for picture in pictures})
        if len(sizes) > 1 or min(sizes[0]) < _SMALLEST_SIDE:
            found = ", ".join(f"{width}×{height}" for width, height in sizes)
            raise InputError(f"LPIPS needs pictures of one size, at least {_SMALLEST_SIDE} pixels a side, not {found}")
        codes = [self._encode(picture) for picture in pictures]
        return np.array([_distance(a, b) for a, b in combinations(codes, 2)])

    def _encode(self, picture: np.ndarray) -> list["Tensor"]:
        layers = zip(self._network(picture), self._scales, strict=True)
        return [layer * scale / (layer.square().sum(0).sqrt() + 1e-10) for layer, scale in layers]


def diversity(outputs: Pictures, lpips: Lpips) -> float:
    """Mean LPIPS of all pairs of one photo's outputs, at 256². AniGAN takes 10 references and averages over photos."""
    check_pictures(outputs, "outputs", at_least=2)
    return float(lpips.pairwise([_at_protocol_size(output) for output in outputs]).mean())


def _distance(a: list["Tensor"], b: list["Tensor"]) -> float:
    return float(sum((one - other).square().sum(0).mean() for one, other in zip(a, b, strict=True)))


def _at_protocol_size(picture: np.ndarray) -> np.ndarray:
    interpolation = cv2.INTER_AREA if min(picture.shape[:2]) > _PROTOCOL_SIZE else cv2.INTER_LINEAR
    return cv2.resize(picture, (_PROTOCOL_SIZE, _PROTOCOL_SIZE), interpolation=interpolation)
