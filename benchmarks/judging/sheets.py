"""Shuffled sheets for a judge, and the key that alone tells which version made what."""

import random
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from portrait_style.evaluation.workspace import write_document

RESULT, INPUT, GAP = 500, 250, 16
PER_SHEET = 3  # A model that judges sees about 1.2 megapixels at most, and would shrink a larger sheet.
KEY_KIND = "keepable key"
QUESTION = """\
# Each result has its photo and its style below it. Would this sitter pay for it, or use it as their own picture?
# One plain fault spoils it: another skin tone, a lost beard or head covering, invented teeth, paint of the wrong
# region, wallpaper, a broken eye, or a mere tinted photo.
# After each number write yes, or no and the fault.
"""


class Item(NamedTuple):
    about: dict[str, str]  # Its version, photo and style.
    photo: np.ndarray
    style: np.ndarray
    result: np.ndarray | None  # None where the version refused the pair.


def write_sheets(items: list[Item], folder: Path, facts: dict[str, Any]) -> None:
    """`folder`/sheets is for the judge, and `folder`/key.json is not."""
    shown = [item for item in items if item.result is not None]
    random.shuffle(shown)  # Unseeded, so that an earlier key tells nothing of these sheets.
    numbered = list(enumerate(shown, 1))
    (folder / "sheets").mkdir(parents=True)
    for page, start in enumerate(range(0, len(numbered), PER_SHEET), 1):
        _sheet(numbered[start : start + PER_SHEET]).save(folder / f"sheets/{page:02}.png", compress_level=3)
    (folder / "sheets/answers.txt").write_text(QUESTION + "".join(f"{number}\n" for number, _ in numbered))
    refused = [item.about for item in items if item.result is None]
    key = {"items": {str(number): item.about for number, item in numbered}, "refused": refused}
    write_document(folder / "key.json", KEY_KIND, facts | key)


def _sheet(numbered: list[tuple[int, Item]]) -> Image.Image:
    sheet = Image.new("RGB", (PER_SHEET * (RESULT + GAP) - GAP, RESULT + GAP + INPUT), "white")
    for place, (number, item) in enumerate(numbered):
        x = place * (RESULT + GAP)
        sheet.paste(_cell(item.result, RESULT), (x, 0))
        sheet.paste(_cell(item.photo, INPUT), (x, RESULT + GAP))
        sheet.paste(_cell(item.style, INPUT), (x + INPUT, RESULT + GAP))
        ImageDraw.Draw(sheet).text((x + 4, 0), str(number), "white", font_size=32, stroke_width=3, stroke_fill="black")
    return sheet


def _cell(rgb: np.ndarray, side: int) -> Image.Image:
    return ImageOps.pad(Image.fromarray(rgb), (side, side), Image.Resampling.LANCZOS, (228, 228, 228))
