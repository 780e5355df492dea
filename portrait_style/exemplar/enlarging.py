"""Brings a painting up to print size by painting it again, with the artwork's own finer detail."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from portrait_style.exemplar.brushwork import STROKE_GAIN
from portrait_style.exemplar.features import crisp
from portrait_style.exemplar.joining import added
from portrait_style.exemplar.source import Composition, Source, corners
from portrait_style.filters import blend, smooth
from portrait_style.parsing.geometry import view
from portrait_style.patchsynth import Effort, Guide, InitialField, Schedule, synthesize
from portrait_style.settings import Settings

# The artwork is enlarged no further than this. A larger print gets smaller strokes, which is grain and not blur.
MOST_ENLARGEMENT = 1.6
MOST_SOURCE_PIXELS = 16e6
MOST_PIXELS = 32e6  # A larger result is scaled up from this, since finer grain takes ten times its memory.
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
    scale = math.sqrt(MOST_PIXELS / (size[0] * size[1]))
    if scale < 1:
        grained = enlarge(small, artwork, (int(size[0] * scale), int(size[1] * scale)), settings, progress)
        return cv2.resize(grained, size, interpolation=cv2.INTER_CUBIC)
    sources = [small.source, *(inset.source for inset in small.insets[:1])]
    usable, growth = _in_a_row([source.usable for source in sources]), size[0] / small.picture.shape[1]
    enlargement = 1 / math.sqrt(abs(np.linalg.det(small.source.pieces[0].matrix[:, :2])))
    zoom = max(min(growth, MOST_ENLARGEMENT / enlargement, math.sqrt(MOST_SOURCE_PIXELS / usable.size)), 1)
    style = _in_a_row([_source_at(source, artwork, zoom) for source in sources])
    if small.gains is not None:
        style = _with_finer_strokes(_in_a_row([source.paint for source in sources]), style, zoom)
    assembled, field, seams = _with_insets(small)
    # Both sides of the guide hold just the detail that the small painting has.
    coarse = cv2.resize(assembled, size, interpolation=cv2.INTER_CUBIC)
    large = synthesize(
        style,
        [Guide(smooth(style, 0.45 * growth), coarse, 2.5)],
        uniformity=0,
        seed=settings.seed,
        threads=settings.threads,
        vote="average" if small.gains is None else "contrast",
        source_mask=cv2.resize(usable, style.shape[1::-1], interpolation=cv2.INTER_NEAREST),
        schedule=SCHEDULE,
        initial=InitialField(field, max(math.ceil(math.log2(growth)) - 1, 0), usable.shape[:2]),
        progress=progress,
    )
    if small.gains is None:
        return large
    painting = _without_steps(cv2.cvtColor(small.picture, cv2.COLOR_RGB2YCrCb), size)
    gains = cv2.resize(blend(small.gains, np.zeros_like(small.gains), seams), size)
    for top in range(0, size[1], STRIP_ROWS):
        rows = slice(top, top + STRIP_ROWS)
        finer = cv2.subtract(large[rows], coarse[rows], dtype=cv2.CV_16S)
        painting[rows] = cv2.cvtColor(added(painting[rows], finer, gains[rows]), cv2.COLOR_YCrCb2RGB)
    return painting


def _with_insets(small: Composition) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The strokes that show most at each place, their field into both sources in a row, and in 0–1 their seams."""
    assembled, field = small.synthesis.picture.copy(), small.synthesis.field.copy()
    taken = np.zeros(field.shape[:2], np.float32)
    for inset in small.insets:
        shown = smooth(inset.amounts, 2) > 0.5
        assembled[inset.window][shown] = inset.synthesis.picture[shown]
        field[inset.window][shown] = inset.synthesis.field[shown] + (small.source.usable.shape[1], 0)
        taken[inset.window][shown] = 1
    return assembled, field, (2 - 4 * np.abs(smooth(taken, 1) - 0.5)).clip(0, 1)


def _in_a_row(pictures: list[np.ndarray]) -> np.ndarray:
    height = max(map(len, pictures))
    return np.hstack([cv2.copyMakeBorder(one, 0, height - len(one), 0, 0, cv2.BORDER_CONSTANT) for one in pictures])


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
