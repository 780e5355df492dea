"""Spreads a few hundred model-labelled faces to whole lists, by a kernel regression on DINOv2 features."""

import csv
import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from portrait_style.datasets.faces import by_picture, read_faces, write_faces
from portrait_style.images import read_picture
from portrait_style.networks.dino import Dino
from portrait_style.parsing.geometry import crop, face_frame
from portrait_style.runtime import to_batch

RIDGE = 0.1


class Lists:
    """The surest face of each photo in them."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._faces = {
            path: [found[0] for file, found in by_picture(read_faces(path)).items() if "-sketch" not in file.name]
            for path in paths
        }
        self.faces = [face for faces in self._faces.values() for face in faces]

    def known(self, labels: Path, column: str) -> tuple[list[int], Tensor]:
        """The faces for which a file of labels fills that column, and their values."""
        with labels.open() as file:
            given = {row["file"]: float(row[column]) for row in csv.DictReader(file) if row[column]}
        names = ["/".join(face.file.parts[-3:]) for face in self.faces]
        known = [index for index, name in enumerate(names) if name in given]
        return known, torch.tensor([given[names[index]] for index in known])

    @torch.no_grad()
    def described(self, side: int, margin: float, pool: Callable[[Tensor], Tensor]) -> Tensor:
        """`pool` takes the patches of a crop that is `margin` face sides wide."""
        dino, rows = Dino(side), []
        for face in self.faces:
            frame = face_frame(face.anchors).scaled(margin)
            seen = crop(read_picture(face.file).rgb, frame, side, cv2.BORDER_REPLICATE)
            rows.append(pool(dino(torch.from_numpy(to_batch(seen[None])))[0]))
        return torch.stack(rows)

    def write(self, field: str, suffix: str, values: Sequence) -> None:
        """Each list again, as LIST-suffix.csv, with a value of that field for each face."""
        left = iter(values)
        for path, faces in self._faces.items():
            labelled = [dataclasses.replace(face, **{field: next(left)}) for face in faces]
            write_faces(path.with_stem(f"{path.stem}-{suffix}"), labelled, overwrite=True)


def predicted(features: Tensor, known: list[int], values: Tensor, name: str) -> np.ndarray:
    features = (features - features.mean(0)) / features.std(0)
    kernel = (-(torch.cdist(features, features[known]) ** 2) / (2 * features.shape[1])).exp()
    inverse = torch.linalg.inv(kernel[known] + RIDGE * torch.eye(len(known)))
    weights = inverse @ (values - values.mean())
    left_out = values - weights / inverse.diag()
    print(f"Left out, a known {name} is missed by {(left_out - values).abs().mean():.2f} on average.")
    # A regression pulls towards the middle, so its answers are spread as widely as the known values.
    answers = values.mean() + kernel @ weights * values.std() / left_out.std()
    answers[known] = (answers[known] + values) / 2
    return answers.numpy()
