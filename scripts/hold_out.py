"""Splits a set that has no parts: every tenth picture in sorted order goes to OUT/test, and the rest to OUT/train.

python scripts/hold_out.py SET OUT

A picture's labels and its drawing go with it. The new files are symbolic links.
"""

import sys
from pathlib import Path

from portrait_style.datasets.drawings import DRAWING_MARK
from portrait_style.datasets.listing import training_pictures


def hold_out(source: Path, output: Path) -> None:
    stems = [file.stem for file in sorted(training_pictures(source)) if not file.stem.endswith(DRAWING_MARK)]
    held = set(stems[::10])
    for file in source.iterdir():
        part = "test" if file.stem.removesuffix(DRAWING_MARK) in held else "train"
        (output / part).mkdir(parents=True, exist_ok=True)
        (output / part / file.name).symlink_to(file.resolve())


if __name__ == "__main__":
    hold_out(*map(Path, sys.argv[1:]))
