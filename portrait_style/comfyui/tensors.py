"""ComfyUI's batches: an IMAGE is (B, H, W, C) and a MASK (B, H, W), both floats from 0 to 1."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from portrait_style.errors import InputError
from portrait_style.images import Picture, read_picture


class Batches:
    """A node's pictures and masks by input. A batch of one goes with every picture of the others."""

    def __init__(self, inputs: Mapping[str, object]) -> None:
        tensors = {name: value for name, value in inputs.items() if isinstance(value, torch.Tensor)}
        self._tensors = {name: batch[None] if batch.ndim == 2 else batch for name, batch in tensors.items()}
        self.count = max(map(len, self._tensors.values()))
        for name, batch in self._tensors.items():
            if len(batch) not in (1, self.count) or not len(batch):
                raise InputError(f"{name}: a batch of {len(batch)} does not go with one of {self.count}")

    def varying(self) -> set[str]:
        return {name for name, batch in self._tensors.items() if len(batch) > 1}

    def picture(self, name: str, number: int) -> Picture | None:
        """None for an input that is not connected."""
        if name not in self._tensors:
            return None
        batch = self._tensors[name]
        # Decoders and filters overshoot, and ComfyUI's own nodes clip that.
        pixels = batch[number % len(batch)].detach().float().clamp(0, 1).cpu().numpy()
        return read_picture(pixels, name if len(batch) == 1 else f"{name} {number + 1} of {len(batch)}")


def to_batch(arrays: Sequence[np.ndarray]) -> torch.Tensor:
    """From uint8 levels, or floats from 0 to 1."""
    batch = torch.from_numpy(np.stack(arrays))
    return batch / 255 if batch.dtype == torch.uint8 else batch
