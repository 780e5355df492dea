"""Brings a painting up to print size by painting it again, with the artwork's own finer detail."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from portrait_style.exemplar.artwork import Artwork, Source, corners
from portrait_style.filters import smooth
from portrait_style.parsing.geometry import view
from portrait_style.patchsynth import Effort, Guide, InitialField, Schedule, Synthesis, synthesize
from portrait_style.settings import Settings

# The artwork is enlarged no further than this. A larger print gets smaller strokes, which is grain and not blur.
MOST_ENLARGEMENT = 1.6
MOST_SOURCE_PIXELS = 16e6
SCHEDULE = Schedule((Effort(1, 1, 4, 0.2), Effort(1, 1, 8, 0.6), Effort(2, 1, 16, 1.0)))


def enlarge(
    small: Synthesis,
    source: Source,
    artwork: Artwork,
    size: tuple[int, int],
    settings: Settings,
    progress: Callable[[float], None] | None,
) -> np.ndarray:
    growth = size[0] / small.picture.shape[1]
    enlargement = 1 / math.sqrt(abs(np.linalg.det(source.pieces[0].matrix[:, :2])))
    zoom = max(min(growth, MOST_ENLARGEMENT / enlargement, math.sqrt(MOST_SOURCE_PIXELS / source.usable.size)), 1)
    style = _source_at(source, artwork, zoom)
    # Both sides of the guide hold just the detail that the small painting has.
    guide = Guide(smooth(style, 0.45 * growth), cv2.resize(small.picture, size, interpolation=cv2.INTER_CUBIC), 2.5)
    return synthesize(
        style,
        [guide],
        uniformity=0,
        seed=settings.seed,
        threads=settings.threads,
        vote="contrast" if settings.preset == "default" else "average",
        source_mask=cv2.resize(source.usable, style.shape[1::-1], interpolation=cv2.INTER_NEAREST),
        schedule=SCHEDULE,
        initial=InitialField(small.field, max(math.ceil(math.log2(growth)) - 1, 0), source.usable.shape[:2]),
        progress=progress,
    )


def _source_at(source: Source, artwork: Artwork, zoom: float) -> np.ndarray:
    """The same layout of copies, drawn again from the artwork's full resolution."""
    places, extent = corners([piece.size for piece in source.pieces])
    sheet = np.zeros((round(extent[1] * zoom), round(extent[0] * zoom), 3), np.uint8)
    for piece, place in zip(source.pieces, places, strict=True):
        (x0, y0), (x1, y1) = np.round(np.array([place, np.add(place, piece.size)]) * zoom).astype(int).tolist()
        start = (np.array([x0, y0]) + 0.5) / zoom - 0.5 - place
        matrix = piece.matrix @ [[1 / zoom, 0, start[0]], [0, 1 / zoom, start[1]], [0, 0, 1]]
        sheet[y0:y1, x0:x1] = view(artwork.portrait.rgb, matrix, (x1 - x0, y1 - y0), cv2.INTER_CUBIC)
    return sheet
