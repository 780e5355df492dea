"""Links the darker-skinned tenth of CelebAMask-HQ into a folder, so that the parser can draw from them more often.

python scripts/labelling/darker_sitters.py DATA/celebamask-hq/train darker
"""

import sys
from pathlib import Path

import cv2

from portrait_style.datasets.regions import labelled_pictures
from portrait_style.images import read_picture
from portrait_style.parsing.geometry import Frame, crop
from portrait_style.parsing.sizes import SKIN_CROP, SKIN_MARGIN
from portrait_style.runtime import load_network, to_batch

FACE = Frame(127.5, 144, 122)  # The set is aligned.


def lightness(file: Path) -> float:
    seen = crop(read_picture(file).rgb, FACE.scaled(SKIN_MARGIN), SKIN_CROP, cv2.BORDER_REPLICATE)
    return float(load_network("skin", threads=1)(to_batch(seen[None]))[0].mean())


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    files = sorted(labelled_pictures(source), key=lightness)
    target.mkdir()
    for file in files[: len(files) // 10]:
        for one in (file, file.with_suffix(".png")):
            (target / one.name).symlink_to(one.resolve())
