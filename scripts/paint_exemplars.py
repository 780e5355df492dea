"""Paints the built-in exemplars, stroke by stroke: those that are named, or else all.

python scripts/paint_exemplars.py [NAME ...]
"""

import sys

import numpy as np
from exemplars.drawings import charcoal, crayon, pastel, sketch
from exemplars.paints import impasto, oil, pointillist
from exemplars.washes import watercolour
from PIL import Image

from portrait_style.styles import builtin_styles

PAINTERS = {one.__name__: one for one in (charcoal, crayon, impasto, oil, pastel, pointillist, sketch, watercolour)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PAINTERS:
        picture = PAINTERS[name]().round().clip(0, 255).astype(np.uint8)
        Image.fromarray(picture).save(builtin_styles()[name].path, quality=90)
