"""Writes each list of faces again as LIST-traits.csv, with its faces' traits, model-labelled.

    python scripts/labelling/traits.py LIST.csv ...

They are learned from the faces in traits.csv, which must be among those listed.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from regression import Lists, predicted
from torch import Tensor

from portrait_style.parsing.traits import Traits

LABELS = Path(__file__).with_name("traits.csv")
SIDE, MARGIN = 168, 2.1
# Rows and columns of the 12×12 patches, and the zones that each trait is told by.
ZONES = {
    "head": np.s_[:, 1:11],
    "crown": np.s_[0:3, 3:9],
    "brow": np.s_[2:5, 3:9],
    "face": np.s_[4:9, 4:8],
    "lip": np.s_[7:8, 5:7],
    "chin": np.s_[8:10, 5:7],
    "jaw": np.s_[7:10, [3, 4, 7, 8]],
}
TOLD_BY = Traits(
    age=("face", "brow", "head"),
    coils=("crown", "brow", "head"),
    cropped=("crown", "brow"),
    moustache=("lip", "face"),
    chin=("chin", "jaw"),
    cheeks=("jaw", "chin"),
)


def in_zones(patches: Tensor) -> Tensor:
    return torch.stack([patches[zone].mean((0, 1)) for zone in ZONES.values()])


def label(lists: Lists, features: Tensor) -> None:
    columns = [
        predicted(features[:, [list(ZONES).index(zone) for zone in zones]].flatten(1), *lists.known(LABELS, name), name)
        for name, zones in TOLD_BY._asdict().items()
    ]
    lists.write("traits", "traits", np.column_stack(columns).clip(0, 1))


if __name__ == "__main__":
    lists = Lists([Path(argument) for argument in sys.argv[1:]])
    label(lists, lists.described(SIDE, MARGIN, in_zones))
