"""Brings a painting up to print size by painting it again, with the artwork's own finer detail."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from portrait_style.exemplar.brushwork import STROKE_GAIN
from portrait_style.exemplar.features import crisp
from portrait_style.exemplar.joining import added
from portrait_style.exemplar.source import Composition, Source, corners
from portrait_style.filters import blend, sample, smooth, strips
from portrait_style.parsing.geometry import view
from portrait_style.patchsynth import Effort, Guide, InitialField, Schedule, Synthesis, synthesize_with_field
from portrait_style.settings import Settings
from portrait_style.threads import Workers

# The artwork is enlarged no further than this. A larger print gets smaller strokes, which is grain and not blur.
MOST_ENLARGEMENT = 1.6
MOST_SOURCE_PIXELS = 16e6
MOST_PIXELS = 32e6  # A larger result is scaled up from this, since finer grain takes several times its memory.
EDGE_GROWTH = 3.0
FINE_GROWTH = 3.0  # Enlarged further than this, the small painting has nothing to tell a search of single pixels.
CUBIC_REACH = 2
NO_SEARCH, FINE_SEARCH, COARSE_SEARCH = Effort(0, 0), Effort(1, 1, 8, 0.6, stride=2), Effort(2, 1, 16, 1.5, stride=2)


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
    # A large print's strokes are synthesized at half size. Their finest grain is copied from where the patches lie.
    step = 2 if growth > FINE_GROWTH and small.gains is not None else 1
    searched, grain = _halved(style) if step > 1 else (style, None)
    growth /= step
    # Both sides of the guide hold just the detail that the small painting has.
    coarse = cv2.resize(assembled, [-(-side // step) for side in size], interpolation=cv2.INTER_CUBIC)
    large = synthesize_with_field(
        searched,
        [Guide(smooth(searched, 0.45 * growth), coarse, 2.5)],
        uniformity=0,
        seed=settings.seed,
        threads=settings.threads,
        vote="average" if small.gains is None else "contrast",
        source_mask=cv2.resize(usable, searched.shape[1::-1], interpolation=cv2.INTER_NEAREST),
        schedule=Schedule((NO_SEARCH if step > 1 and growth > FINE_GROWTH else FINE_SEARCH, COARSE_SEARCH)),
        initial=InitialField(field, max(math.ceil(math.log2(growth)) - 1, 0), usable.shape[:2]),
        progress=progress,
    )
    if small.gains is None:
        return large.picture
    cv2.addWeighted(large.picture, 1, coarse, -1, 128, large.picture)
    painting = _without_steps(cv2.cvtColor(small.picture, cv2.COLOR_RGB2YCrCb), size)
    gains = cv2.resize(blend(small.gains, np.zeros_like(small.gains), seams), coarse.shape[1::-1])

    def lay_on(rows: slice) -> None:
        if grain is None:
            finer = np.subtract(large.picture[rows], 128, dtype=np.int16)
        else:
            finer = _doubled(large, grain, rows, size[0])
        amounts = cv2.resize(gains[rows.start // step : -(-rows.stop // step)], finer.shape[1::-1])
        cv2.cvtColor(added(painting[rows], finer, amounts), cv2.COLOR_YCrCb2RGB, painting[rows])

    with Workers(settings.threads) as workers:
        workers.map(lay_on, strips(painting))
    return painting


def _halved(style: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At half size, and 128 less the grain that this loses."""
    even = style[: len(style) // 2 * 2, : style.shape[1] // 2 * 2]
    half = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return half, cv2.addWeighted(_twice(half), 1, even, -1, 128)


def _doubled(half: Synthesis, grain: np.ndarray, rows: slice, width: int) -> np.ndarray:
    """A strip at full size, as int16 less 128. Each pixel of `half` gets the 2×2 of grain at its patch's centre."""
    start, stop, height = rows.start // 2, (rows.stop + 1) // 2, rows.stop - rows.start
    margin = min(start, CUBIC_REACH)
    soft = _twice(half.picture[start - margin : stop + CUBIC_REACH])[2 * margin :]
    corners = 2 * half.field[start:stop].astype(np.int16).view(np.int32)[..., 0]  # An x and a y in each.
    places = np.empty((stop - start, 2, corners.shape[1], 2), np.int32)
    for down, across in np.ndindex(2, 2):
        np.add(corners, down << 16 | across, out=places[:, down, :, across])
    found = sample(grain, places.view(np.int16).reshape(2 * len(places), -1, 2), cv2.INTER_NEAREST)
    return cv2.subtract(soft[:height, :width], found[:height, :width], dtype=cv2.CV_16S)


def _twice(pixels: np.ndarray) -> np.ndarray:
    return cv2.resize(pixels, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)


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
