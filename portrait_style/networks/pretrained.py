"""The frozen, pretrained networks behind the measures."""

from collections.abc import Callable, Collection, Iterable
from importlib.metadata import PackageNotFoundError, distribution
from io import BytesIO
from pathlib import Path

import numpy as np

from portrait_style.errors import InputError, MissingExtraError, PortraitStyleError, SettingError

try:
    import timm
    import torch
    from safetensors import safe_open
    from torch import Tensor, nn

    from portrait_style.networks.hub import download_weights
except ImportError as error:
    raise MissingExtraError("Measuring with a network", "evaluate") from error

INCEPTION = "timm/inception_v3.tv_in1k"
VGG16 = "timm/vgg16.tv_in1k"

# Places in VGG-16's stack of layers.
_VGG_LAYERS = {
    "relu1_1": 1,
    "relu1_2": 3,
    "relu2_1": 6,
    "relu2_2": 8,
    "relu3_1": 11,
    "relu3_3": 15,
    "relu4_1": 18,
    "relu4_3": 22,
    "relu5_3": 29,
}
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_STD = (0.229, 0.224, 0.225)

Extractor = Callable[[Iterable[np.ndarray]], Tensor]


def torch_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.empty(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0].split(". ")[0]
        raise SettingError(f"device {name!r} cannot be used by torch: {cause}") from error
    return device


class Vgg16:
    """Activations of named layers, each (C, H, W), for one picture."""

    def __init__(self, layers: Collection[str], device: str) -> None:
        self._device = torch_device(device)
        self._taps = [_VGG_LAYERS[layer] for layer in layers]
        with torch.device("meta"):
            stack = timm.create_model("vgg16").get_submodule("features")
        # Only the convolutions are read: the classifier is nine tenths of the file.
        self._stack = list(_load(stack, VGG16, "features.").to(self._device).children())[: max(self._taps) + 1]
        self._mean = torch.tensor(_IMAGENET_MEAN, device=self._device)[:, None, None]
        self._std = torch.tensor(_IMAGENET_STD, device=self._device)[:, None, None]

    def __call__(self, picture: np.ndarray) -> list[Tensor]:
        x = (as_batch(picture, self._device) / 255 - self._mean) / self._std
        tapped = {}
        for index, layer in enumerate(self._stack):
            x = layer(x)
            if index in self._taps:
                tapped[index] = x[0]
        return [tapped[index] for index in self._taps]


def timm_inception(device: str) -> Extractor:
    """Pooled features under torchvision's weights, which expect pixels from -1 to 1."""
    place = torch_device(device)
    with torch.device("meta"):
        network = timm.create_model("inception_v3", num_classes=0)
    _load(network, INCEPTION).to(place)

    def resized(picture: np.ndarray) -> Tensor:
        pixels = as_batch(picture, place) / 127.5 - 1
        return nn.functional.interpolate(pixels, (299, 299), mode="bilinear", antialias=True)

    return lambda pictures: network(torch.cat([*map(resized, pictures)]).to(memory_format=torch.channels_last))


def tensorflow_inception(weights: Path, device: str) -> Extractor:
    """Pooled features of the 2015 TensorFlow graph, whose pooling and resizing differ from torchvision's."""
    try:
        from torch_fidelity.feature_extractor_inceptionv3 import FeatureExtractorInceptionV3
    except ImportError as error:
        raise MissingExtraError("TensorFlow's Inception", "evaluate") from error
    place = torch_device(device)
    try:
        # torch-fidelity unpickles without limits, so it gets a copy that holds only tensors.
        tensors = BytesIO()
        torch.save(torch.load(weights, map_location="cpu", weights_only=True), tensors)
        tensors.seek(0)
        with torch.random.fork_rng(devices=[]):
            network = FeatureExtractorInceptionV3("inception-v3-compat", ["2048"], tensors).to(place)
    except Exception as error:  # Unpickling fails in many ways.
        raise InputError(
            f"{weights}: not TensorFlow's Inception weights as a plain torch state dict "
            "(torch-fidelity's weights-inception-2015-12-05-6726825d.pth)"
        ) from error
    return lambda pictures: torch.cat([network(as_batch(picture, place))[0] for picture in pictures])


def lpips_channel_weights(device: str) -> list[Tensor]:
    """The learned weight of each channel in each of LPIPS 0.1's five VGG layers."""
    try:
        path = distribution("lpips").locate_file("lpips/weights/v0.1/vgg.pth")
    except PackageNotFoundError as error:
        raise MissingExtraError("LPIPS", "evaluate") from error
    state = torch.load(str(path), map_location=torch_device(device), weights_only=True)
    return [state[f"lin{layer}.model.1.weight"].flatten() for layer in range(5)]


def as_batch(picture: np.ndarray, device: torch.device) -> Tensor:
    return torch.from_numpy(picture.copy()).to(device).permute(2, 0, 1)[None]


def hub_weights(repository: str) -> Path:
    try:
        return download_weights(repository)
    except OSError as error:
        raise PortraitStyleError(
            f"{repository}: the weights are not cached and cannot be downloaded: {str(error).splitlines()[0]}"
        ) from error


def _load(network: nn.Module, repository: str, prefix: str = "") -> nn.Module:
    """Fill a network built on the meta device, where building draws nothing from torch's random numbers."""
    with safe_open(hub_weights(repository), "pt") as file:
        network.load_state_dict({key: file.get_tensor(prefix + key) for key in network.state_dict()}, assign=True)
    return network.eval().requires_grad_(False)
