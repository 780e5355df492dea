"""Writes each list of faces again as LIST-tones.csv, with its faces' skin tones, model-labelled.

    python scripts/labelling/skin_tones.py LIST.csv ...

A photo's cheeks say as much of its light as of its skin. So a kernel regression on DINOv2 features learns from the few
hundred faces in skin_tones.csv, which must be among those listed, and labels the rest.
"""

import csv
import dataclasses
import sys
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from portrait_style.datasets.faces import LabelledFace, by_picture, read_faces, write_faces
from portrait_style.images import read_picture
from portrait_style.networks.dino import Dino
from portrait_style.parsing.geometry import crop, face_frame
from portrait_style.runtime import to_batch

TONES = Path(__file__).with_name("skin_tones.csv")
SIDE, RIDGE = 112, 0.1


@torch.no_grad()
def described(faces: list[LabelledFace]) -> Tensor:
    dino, rows = Dino(SIDE), []
    for face in faces:
        seen = crop(read_picture(face.file).rgb, face_frame(face.anchors).scaled(1.6), SIDE, cv2.BORDER_REPLICATE)
        patches = dino(torch.from_numpy(to_batch(seen[None])))[0]
        rows.append(torch.cat([patches[2:6, 2:6].mean((0, 1)), patches.mean((0, 1))]))
    return torch.stack(rows)


def predicted(features: Tensor, known: list[int], tones: Tensor) -> np.ndarray:
    features = (features - features.mean(0)) / features.std(0)
    kernel = (-(torch.cdist(features, features[known]) ** 2) / (2 * features.shape[1])).exp()
    inverse = torch.linalg.inv(kernel[known] + RIDGE * torch.eye(len(known)))
    weights = inverse @ (tones - tones.mean())
    left_out = tones - weights / inverse.diag()
    print(f"Left out, a known tone is missed by {(left_out - tones).abs().mean():.2f} on average.")
    # A regression pulls towards the middle, so its answers are spread as widely as the known tones.
    answers = tones.mean() + kernel @ weights * tones.std() / left_out.std()
    answers[known] = (answers[known] + tones) / 2
    return answers.clamp(1, 6).numpy()


def main(lists: list[Path]) -> None:
    pictures = {path: by_picture(read_faces(path)) for path in lists}
    faces = [found[0] for listed in pictures.values() for file, found in listed.items() if "-sketch" not in file.name]
    with TONES.open() as file:
        given = {row["file"]: float(row["tone"]) for row in csv.DictReader(file)}
    names = ["/".join(face.file.parts[-3:]) for face in faces]
    known = [index for index, name in enumerate(names) if name in given]
    answers = predicted(described(faces), known, torch.tensor([given[names[index]] for index in known]))
    tones = dict(zip((face.file for face in faces), answers.tolist(), strict=True))
    for path, listed in pictures.items():
        toned = [dataclasses.replace(found[0], tone=tones[file]) for file, found in listed.items() if file in tones]
        write_faces(path.with_stem(f"{path.stem}-tones"), toned, overwrite=True)


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
