"""Writes each list of faces again as LIST-tones.csv, with its faces' skin tones, model-labelled.

    python scripts/labelling/skin_tones.py LIST.csv ...

A photo's cheeks say as much of its light as of its skin. So the tones are learned from the few hundred faces in
skin_tones.csv, which must be among those listed.
"""

import sys
from pathlib import Path

import torch
from regression import Lists, predicted

TONES = Path(__file__).with_name("skin_tones.csv")

if __name__ == "__main__":
    lists = Lists([Path(argument) for argument in sys.argv[1:]])
    features = lists.described(112, 1.6, lambda seen: torch.cat([seen[2:6, 2:6].mean((0, 1)), seen.mean((0, 1))]))
    lists.write("tone", "tones", predicted(features, *lists.known(TONES, "tone"), "tone").clip(1, 6).tolist())
