"""Pictures with labelled faces on the device, and face-free backdrops cut from them."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from portrait_style.datasets.bank import Mixture, PictureBank, Views, view_points
from portrait_style.datasets.faces import LabelledFace, by_picture, read_faces
from portrait_style.datasets.sampler import Sampler
from portrait_style.parsing.geometry import face_frame

MOST_FACES = 4
MOST_BACKDROPS = 3000
STORED_SIDE = 288


class FaceBank:
    """Per picture, up to MOST_FACES faces, surest first; the spare places have score 0."""

    def __init__(self, lists: Sequence[Path], device: torch.device, weights: Sequence[float] | None = None) -> None:
        sets = [by_picture(read_faces(path)) for path in lists]
        faces = [found[:MOST_FACES] for pictures in sets for found in pictures.values()]
        self.pictures = PictureBank([found[0].file for found in faces], STORED_SIDE, device)
        self.mixture = Mixture([len(pictures) for pictures in sets], device, weights)

        def tensor(values: list) -> Tensor:
            return torch.tensor(np.array(values), dtype=torch.float32, device=device)

        padded = [found + [dataclasses.replace(found[0], score=0)] * (MOST_FACES - len(found)) for found in faces]
        self.scores = tensor([[face.score for face in found] for found in padded])
        self.anchors = tensor([[face.anchors for face in found] for found in padded])
        self.tones = tensor([found[0].tone for found in faces])  # NaN where it is not known.
        self.traits = tensor([found[0].traits for found in faces])  # Likewise.
        # x, y, side, angle
        self.frames = tensor([[dataclasses.astuple(face_frame(face.anchors)) for face in found] for found in padded])
        surest = [found[0].landmarks for found in faces]
        # NaN where a landmark is not known.
        self.landmarks = tensor([np.full((68, 2), np.nan) if points is None else points for points in surest])
        self.backdrops = PictureBank(self._cut_backdrops(faces), STORED_SIDE, device)

    def crops(self, index: Tensor, side: int, margin: float) -> Tensor:
        """Of each picture's surest face, `margin` face sides wide, and about as ill-placed as a detector's."""
        sampler, frames = Sampler(len(index), index.device), self.frames[index, 0]
        sides = frames[:, 2] * margin * sampler.normal(0.06).exp()
        centres = frames[:, :2] + sides[:, None] * Sampler(len(index), index.device, (2,)).normal(0.015)
        views = Views.of(centres, sides, frames[:, 3] + sampler.normal(0.08))
        return self.pictures.sample(index, self.pictures.grid(index, views, view_points(side, index.device)), "border")

    def _cut_backdrops(self, faces: list[list[LabelledFace]]) -> list[np.ndarray]:
        """From each picture, the widest strip beside its faces; the roomier half of those strips."""
        stored = self.pictures.pixels.permute(0, 2, 3, 1).cpu().numpy()
        strips = []
        for rgb, size, found in zip(stored, self.pictures.sizes.cpu().numpy(), faces, strict=True):
            frames = np.array([dataclasses.astuple(face_frame(face.anchors)) for face in found])
            centres, reach = frames[:, :2], 0.55 * frames[:, 2:3]
            bounds = np.array([(centres - reach).min(0), (centres + reach).max(0)]) / size * STORED_SIDE
            (x0, y0), (x1, y1) = bounds.clip(1, STORED_SIDE - 1).astype(int)
            strips.append(max((rgb[:y0], rgb[y1:], rgb[:, :x0], rgb[:, x1:]), key=np.size))
        roomy = sorted(strips, key=np.size)[len(strips) // 2 :]
        roomy = roomy[:: len(roomy) // MOST_BACKDROPS + 1]
        return [cv2.copyMakeBorder(strip, *_padding_to_square(strip), cv2.BORDER_WRAP) for strip in roomy]


def _padding_to_square(strip: np.ndarray) -> tuple[int, int, int, int]:
    return 0, STORED_SIDE - strip.shape[0], 0, STORED_SIDE - strip.shape[1]
