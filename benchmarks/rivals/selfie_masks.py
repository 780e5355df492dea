"""Writes MediaPipe Selfie Segmentation's person masks, for `parsing.py --masks`.

python benchmarks/rivals/selfie_masks.py FOLDER PICTURE...

Run it in an environment of its own with mediapipe 0.10.21, which holds the model and needs NumPy 1.
"""

import argparse
from pathlib import Path

import numpy as np
from mediapipe.python.solutions.selfie_segmentation import SelfieSegmentation
from PIL import Image

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("pictures", type=Path, nargs="+")
    given = parser.parse_args()
    given.folder.mkdir(parents=True)
    for file in given.pictures:
        with SelfieSegmentation(model_selection=0) as network:  # Anew, since it takes its pictures for a video.
            mask = network.process(np.asarray(Image.open(file).convert("RGB"))).segmentation_mask
        Image.fromarray(mask > 0.5).save(given.folder / f"{file.stem}.png")
