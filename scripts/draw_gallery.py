"""Draws the pictures in the README and the docs.

python scripts/draw_gallery.py
"""

from pathlib import Path

import numpy as np
from PIL import Image

import portrait_style as ps
from portrait_style.parsing.geometry import shrink
from portrait_style.styles import DEMO_PHOTO

IMAGES = Path(__file__).parents[1] / "docs" / "images"
# The demo's sitter wears a hat, which would hide what an anime style gives: the hair.
BAREHEADED = Path(__file__).with_name("astronaut.webp")


def save(name: str, rows: list[list[Image.Image]], width: int) -> None:
    cells = [[shrink(np.array(one), width, width * one.height // one.width) for one in row] for row in rows]
    Image.fromarray(np.vstack([np.hstack(row) for row in cells])).save(IMAGES / f"{name}.webp", quality=82)


if __name__ == "__main__":
    photo = ps.parse(DEMO_PHOTO)
    painted = {
        name: ps.stylize(photo, name) for name, style in ps.builtin_styles().items() if style.engine == "exemplar"
    }
    controls = [{"colours": "artwork"}, {"colours": "photo"}, {"brush": 2}, {"strength": 1}]
    cells = [*painted.values(), *(ps.stylize(photo, "oil", **settings) for settings in controls)]
    save("gallery", [cells[start : start + 4] for start in range(0, len(cells), 4)], 300)
    save("readme", [[Image.fromarray(photo.rgb), *(painted[name] for name in ("oil", "sketch", "pointillist"))]], 360)
    save(
        "avatars",
        [
            [ps.stylize(BAREHEADED, name, "gan") for name in ("chestnut", "azure", "sakura", "umber")],
            [ps.stylize(BAREHEADED, name, "gan", frame="bust") for name in ("silver", "raven", "navy", "violet")],
        ],
        300,
    )
