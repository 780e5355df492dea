"""DINOv2-small: its authors' published weights, in timm's Vision Transformer."""

from typing import Any

import timm
import torch
from timm.layers import resample_abs_pos_embed
from torch import Tensor, nn

from portrait_style.networks.backbones import ImageNetInput, read_tensors
from portrait_style.networks.pretrained import hub_weights

DINO = "facebook/dinov2-small"
PATCH, WIDTH = 14, 384
# Parts of a tensor's name in timm, and in the published file.
_RENAMED = {
    "cls_token": "embeddings.cls_token",
    "pos_embed": "embeddings.position_embeddings",
    "patch_embed.proj": "embeddings.patch_embeddings.projection",
    "blocks.": "encoder.layer.",
    "attn.proj": "attention.output.dense",
    "ls1.gamma": "layer_scale1.lambda1",
    "ls2.gamma": "layer_scale2.lambda1",
    "norm.": "layernorm.",
}


class Dino(nn.Module):
    """Frozen. RGB (N, 3, size, size) in 0–1 to the last layer's patch features, (N, rows, columns, WIDTH)."""

    def __init__(self, size: int = 224) -> None:
        super().__init__()
        self.grid, self.input = size // PATCH, ImageNetInput()
        with torch.device("meta"):
            self.transformer: Any = timm.create_model("vit_small_patch14_dinov2", img_size=size)
        published = read_tensors(hub_weights(DINO))
        tensors = {name: _published_tensor(published, name) for name in self.transformer.state_dict()}
        tensors["pos_embed"] = resample_abs_pos_embed(tensors["pos_embed"], [self.grid] * 2, antialias=False)
        self.transformer.load_state_dict(tensors, assign=True)
        self.eval().requires_grad_(False)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.transformer.forward_features(self.input(pictures))[:, 1:].unflatten(1, (self.grid, self.grid))


def _published_tensor(published: dict[str, Tensor], name: str) -> Tensor:
    for ours, theirs in _RENAMED.items():
        name = name.replace(ours, theirs)
    if "attn.qkv" not in name:
        return published[name]
    parts = (name.replace("attn.qkv", f"attention.attention.{part}") for part in ("query", "key", "value"))
    return torch.cat([published[part] for part in parts])
