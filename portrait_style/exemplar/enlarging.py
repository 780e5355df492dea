"""Brings a painting up to print size by painting it again, with the artwork's own finer detail."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from portrait_style.exemplar.brushwork import STROKE_GAIN
from portrait_style.exemplar.features import crisp
from portrait_style.exemplar.joining import added
from portrait_style.exemplar.source import Composition, Source, corners
from portrait_style.filters import smooth
from portrait_style.parsing.geometry import view
from portrait_style.patchsynth import Effort, Guide, InitialField, Schedule, synthesize
from portrait_style.settings import Settings

# The artwork is enlarged no further than this. A larger print gets smaller strokes, which is grain and not blur.
MOST_ENLARGEMENT = 1.6
MOST_SOURCE_PIXELS = 16e6
EDGE_GROWTH = 3.0
STRIP_ROWS = 256
SCHEDULE = Schedule((Effort(1, 1, 4, 0.2), Effort(1, 1, 8, 0.6), Effort(2, 1, 16, 1.0)))


def enlarge(
    small: Composition,
    artwork: np.ndarray,
    size: tuple[int, int],
    settings: Settings,
    progress: Callable[[float], None] | None,
) -> np.ndarray:
    source, growth = small.source, size[0] / small.picture.shape[1]
    enlargement = 1 / math.sqrt(abs(np.linalg.det(source.pieces[0].matrix[:, :2])))
    zoom = max(min(growth, MOST_ENLARGEMENT / enlargement, math.sqrt(MOST_SOURCE_PIXELS / source.usable.size)), 1)
    style = _source_at(source, artwork, zoom)
    if small.gains is not None:
        style = _with_finer_strokes(source.paint, style, zoom)
    # Both sides of the guide hold just the detail that the small painting has.
    coarse = cv2.resize(small.synthesis.picture, size, interpolation=cv2.INTER_CUBIC)
    large = synthesize(
        style,
        [Guide(smooth(style, 0.45 * growth), coarse, 2.5)],
        uniformity=0,
        seed=settings.seed,
        threads=settings.threads,
        vote="average" if small.gains is None else "contrast",
        source_mask=cv2.resize(source.usable, style.shape[1::-1], interpolation=cv2.INTER_NEAREST),
        schedule=SCHEDULE,
        initial=InitialField(small.synthesis.field, max(math.ceil(math.log2(growth)) - 1, 0), source.usable.shape[:2]),
        progress=progress,
    )
    if small.gains is None:
        return large
    painting = _without_steps(cv2.cvtColor(small.picture, cv2.COLOR_RGB2YCrCb), size)
    gains = cv2.resize(small.gains, size)
    for top in range(0, size[1], STRIP_ROWS):
        rows = slice(top, top + STRIP_ROWS)
        finer = cv2.subtract(large[rows], coarse[rows], dtype=cv2.CV_16S)
        painting[rows] = cv2.cvtColor(added(painting[rows], finer, gains[rows]), cv2.COLOR_YCrCb2RGB)
    return painting


def _without_steps(colours: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Enlarged to `size`. The pixels' steps along each edge are blurred away, and the edge is made firm again."""
    growth = min(size[0] / colours.shape[1], EDGE_GROWTH)
    if growth > 2:
        larger = cv2.resize(colours, None, fx=growth, fy=growth, interpolation=cv2.INTER_CUBIC)
        colours = crisp(smooth(larger, 0.5 * growth), growth)
    return cv2.resize(colours, size, interpolation=cv2.INTER_CUBIC)


def _with_finer_strokes(strokes: np.ndarray, rgb: np.ndarray, zoom: float) -> np.ndarray:
    """Strokes enlarged to the size of `rgb`, with the detail of it that they were too small to hold."""
    colours = cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)
    finer = cv2.addWeighted(colours, STROKE_GAIN, smooth(colours, 0.5 * zoom), -STROKE_GAIN, 128)
    return cv2.addWeighted(cv2.resize(strokes, rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC), 1, finer, 1, -128)


def _source_at(source: Source, artwork: np.ndarray, zoom: float) -> np.ndarray:
    """The same layout of copies, drawn again from the artwork's full resolution."""
    places, extent = corners([piece.size for piece in source.pieces])
    sheet = np.zeros((round(extent[1] * zoom), round(extent[0] * zoom), 3), np.uint8)
    for piece, place in zip(source.pieces, places, strict=True):
        (x0, y0), (x1, y1) = np.round(np.array([place, np.add(place, piece.size)]) * zoom).astype(int).tolist()
        start = (np.array([x0, y0]) + 0.5) / zoom - 0.5 - place
        matrix = piece.matrix @ [[1 / zoom, 0, start[0]], [0, 1 / zoom, start[1]], [0, 0, 1]]
        sheet[y0:y1, x0:x1] = view(artwork, matrix, (x1 - x0, y1 - y0), cv2.INTER_CUBIC)
    return sheet
