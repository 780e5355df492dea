"""Folders of photos with drawings traced over them: `NAME-sketch.*` beside `NAME.*`, as in FS2K.

`styles.csv`, if there is one, gives each photo's `file` and the `style` of its drawing, counted from 0.
"""

import csv
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch

from portrait_style.datasets.bank import PictureBank, load_all
from portrait_style.errors import InputError
from portrait_style.images import list_pictures, read_picture
from portrait_style.parsing.sizes import LINE_MANNERS

DRAWING_MARK = "-sketch"
STORED_SIDE = 352


def traced_photos(folder: Path) -> dict[Path, Path]:
    """Each photo that has a drawing, with that drawing."""
    files = {file.with_suffix(""): file for file in list_pictures(folder)}
    drawings = {file: files.get(name.with_name(name.name + DRAWING_MARK)) for name, file in files.items()}
    return {photo: drawing for photo, drawing in drawings.items() if drawing is not None}


class DrawingBank:
    def __init__(self, folders: Sequence[Path], device: torch.device) -> None:
        pairs: dict[Path, Path] = {}
        manners: dict[Path, int] = {}
        for folder in folders:
            if not (found := traced_photos(folder)):
                raise InputError(f"{folder}: holds no photo with a drawing beside it as NAME{DRAWING_MARK}")
            pairs |= found
            manners |= _read_manners(folder / "styles.csv")
        self.photos = PictureBank(list(pairs), STORED_SIDE, device)
        self.inks = PictureBank(load_all(_ink, list(pairs.values())), STORED_SIDE, device)
        self.manners = torch.tensor([manners.get(photo, 0) for photo in pairs], device=device)


def _read_manners(path: Path) -> dict[Path, int]:
    if not path.exists():
        return {}
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            return {path.parent / row["file"]: range(LINE_MANNERS)[int(row["style"])] for row in csv.DictReader(file)}
    except (OSError, LookupError, TypeError, ValueError, csv.Error):
        raise InputError(f"{path}: not a list of each file with its style, 0 to {LINE_MANNERS - 1}") from None


def _ink(drawing: Path) -> np.ndarray:
    """0 on the paper and 255 on a firm line, whatever the paper's tint and the pencil's weight."""
    grey = cv2.cvtColor(read_picture(drawing).rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    darkest, paper = np.percentile(grey, (2.5, 70))
    ink = (paper - grey) / max(paper - darkest, 30) * 1.25 - 0.12
    return (ink.clip(0, 1) * 255).astype(np.uint8)
