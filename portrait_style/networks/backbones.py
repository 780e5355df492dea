"""ImageNet networks from timm, which the trained models start from or are judged by."""

import logging
from pathlib import Path
from typing import Any

import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn

from portrait_style.errors import InputError, is_out_of_memory, one_line
from portrait_style.logs import silenced
from portrait_style.networks.hub import download_weights

MOBILENET = "mobilenetv3_large_100.ra_in1k"
VGG = "vgg16.tv_in1k"


class ImageNetInput(nn.Module):
    """RGB in 0–1 -> the range that the backbones were trained on."""

    mean: Tensor
    std: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(IMAGENET_DEFAULT_MEAN).view(3, 1, 1), persistent=False)
        self.register_buffer("std", torch.tensor(IMAGENET_DEFAULT_STD).view(3, 1, 1), persistent=False)

    def forward(self, pictures: Tensor) -> Tensor:
        return (pictures - self.mean) / self.std


def mobilenet_features(levels: tuple[int, ...]) -> Any:
    """Untrained; level n has stride 2ⁿ⁺¹. The blocks past the last level are left out."""
    network: Any = timm.create_model(MOBILENET, features_only=True, out_indices=levels)
    network.blocks = network.blocks[: network.feature_info.get("stage", levels[-1])]
    return network


def read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: not a readable safetensors file ({error})") from None


def read_torch_file(path: Path) -> dict[str, Any]:
    """Someone else's checkpoint, read so that it cannot run code."""
    try:
        return dict(torch.load(path, "cpu", weights_only=True))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except Exception as error:  # Unpickling a damaged file can raise nearly anything.
        if is_out_of_memory(error):
            raise
        raise InputError(f"{path}: damaged, or holds more than named tensors") from error


def load_tensors(network: nn.Module, tensors: dict[str, Tensor], source: Path | str) -> None:
    """Fill all of `network`, or raise. Batch counters may be absent, and spare tensors are ignored."""
    wanted = {name: value for name, value in network.state_dict().items() if "num_batches_tracked" not in name}
    for name, value in wanted.items():
        if name not in tensors or tensors[name].shape != value.shape:
            raise InputError(f"{source}: does not fit this network: no {name} of shape {tuple(value.shape)}")
        if not tensors[name].isfinite().all():
            raise InputError(f"{source}: {name} holds values that are not numbers")
    network.load_state_dict({name: tensors[name] for name in wanted}, strict=False)


def load_pretrained(network: nn.Module, name: str, folder: Path | None) -> None:
    """From `folder`/`name`.safetensors, for machines without a network, or else from the model hub."""
    if folder is None:
        load_tensors(network, _download(name), name)
    else:
        path = folder / f"{name}.safetensors"
        load_tensors(network, read_tensors(path), path)


def _download(name: str) -> dict[str, Tensor]:
    try:
        with silenced(logging.WARNING):  # Two lines for each retry.
            path = download_weights(f"timm/{name}")
    except Exception as error:  # Each layer down to the socket has errors of its own.
        raise InputError(
            f"timm/{name} is not cached and cannot be downloaded ({one_line(error.__cause__ or error)}); without a "
            f"network, copy its model.safetensors to FOLDER/{name}.safetensors and pass --backbones FOLDER"
        ) from error
    return read_tensors(path)
