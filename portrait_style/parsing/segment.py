"""Runs the parser over a picture, and decides each pixel's region at any resolution."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from portrait_style.filters import look_up, sample
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import Frame, by_triples, crop, scaling, shrink
from portrait_style.parsing.regions import CHANNELS, NETWORK_REGIONS, Region
from portrait_style.parsing.sizes import PARSER_CROP
from portrait_style.runtime import Network, to_batch

# Crops that follow a face: their side, and how far below the face their middle lies, in face sides.
BODY_VIEW = (8.0, 1.5)
HEAD_VIEW = (2.9, 0.0)
LONG_HAIR_VIEW, LEAST_CUT = (2.9, 1.3), 0.1  # Taken where the head's view cuts hair along that share of its width.
CLOSER_SHARE, FEATHER = 0.8, 0.15  # How far such a crop overrules a wider one, fading out over that share of its side.
# Hair and hats fade out between these distances from a face, in its sides, and may fall this many times as far.
HEAD_REACH, HAIR_FALL = (1.9, 2.5), 2.2
# Below this share for its best region, a pixel's colour gets a say.
SURE_PROBABILITY = 0.88
COLOUR_SPREAD = 28.0
MOST_COLOUR_SAY = 2.5  # In log probability.
PIXELS_PER_STRIP = 1 << 20


class Seen(NamedTuple):
    """One look by the parser, on the picture's grid."""

    window: tuple[slice, slice]
    logits: np.ndarray
    depth: np.ndarray  # Of each cell in the view, from 0 to 0.5.


def region_probabilities(rgb: np.ndarray, faces: Sequence[Face], parser: Network) -> np.ndarray:
    """float32 (h, w, 7): each network region's probability, on a grid fine enough for the largest face."""
    height, width = rgb.shape[:2]
    longer = max(height, width)
    side = min(np.clip(36 * longer / faces[0].frame.side, 160, 768) if faces else 160, longer)
    size = max(round(width * side / longer), 1), max(round(height * side / longer), 1)
    scale = np.divide(size, (width, height))

    def seen(view: Frame) -> Seen:
        upright = Frame(view.x, view.y, view.side)
        output = parser(to_batch(crop(rgb, upright, PARSER_CROP)[None]))[0][0].transpose(1, 2, 0)
        return _placed(output - output.mean(2, keepdims=True), upright, scale, size)

    logits = seen(Frame((width - 1) / 2, (height - 1) / 2, longer)).logits
    for factor, down in (BODY_VIEW, HEAD_VIEW):
        closer = {
            face: seen(face.frame.scaled(factor, down)) for face in faces if factor * face.frame.side < 0.8 * longer
        }
        _overrule(logits, closer.values())
    probabilities = with_every_region(_softmax(logits))
    for face, head in closer.items():
        if _cuts_hair(head, probabilities):
            for view in (head, seen(face.frame.scaled(*LONG_HAIR_VIEW))):
                _take_hair_from_cloth(probabilities, view)
    if faces:
        _keep_to_heads(probabilities, [face.moved(scaling((width, height), size)).frame for face in faces])
    return probabilities


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits.clip(-60, 60))
    return odds / odds.sum(-1, keepdims=True)


def _overrule(logits: np.ndarray, views: Iterable[Seen]) -> None:
    """In place. Where views overlap, the one that has a place nearest its middle knows it best."""
    changes, weights, cover = np.zeros_like(logits), *np.zeros((2, *logits.shape[:2], 1), np.float32)
    for window, closer, depth in views:
        changes[window] += (closer - logits[window]) * depth**4
        weights[window] += depth**4
        np.maximum(cover[window], (depth / FEATHER).clip(max=1), out=cover[window])
    if cover.any():
        logits += changes * (CLOSER_SHARE * cover / (weights + 1e-20))


def _cuts_hair(view: Seen, probabilities: np.ndarray) -> bool:
    """Whether hair runs out through the view's foot, and goes on as cloth: from afar, braids look knitted."""
    hair = _softmax(view.logits[-2:])[..., Region.HAIR]
    return bool((hair * probabilities[view.window][-2:, :, Region.CLOTH]).mean() > LEAST_CUT)


def _take_hair_from_cloth(probabilities: np.ndarray, view: Seen) -> None:
    shares = probabilities[view.window]
    taken = shares[..., Region.CLOTH] * _softmax(view.logits)[..., Region.HAIR]
    taken *= (2 * view.depth[..., 0] / FEATHER).clip(max=1)
    shares[..., Region.HAIR] += taken
    shares[..., Region.CLOTH] -= taken


def _keep_to_heads(probabilities: np.ndarray, faces: Sequence[Frame]) -> None:
    """In place. A view that is wide enough for a small face has lost its scale, and takes a bush for a wig."""
    ys, xs = np.arange(len(probabilities))[:, None], np.arange(probabilities.shape[1])
    distance = np.full(probabilities.shape[:2], np.inf, np.float32)
    for face in faces:
        down = ys - face.y
        distance = np.minimum(distance, np.hypot(xs - face.x, np.maximum(-down, down / HAIR_FALL)) / face.side)
    beyond = np.interp(distance, HEAD_REACH, (0, 1)).astype(np.float32)
    for channel in CHANNELS[[Region.HAIR, Region.HAT, Region.GLASSES, Region.BEARD]]:
        stray = probabilities[..., channel] * beyond
        probabilities[..., channel] -= stray
        probabilities[..., Region.BACKGROUND] += stray
    # What has neither a face nor clothes is nobody.
    count, islands = cv2.connectedComponents((probabilities[..., Region.BACKGROUND] < 0.5).view(np.uint8))
    signs = (distance < 0.7) | (probabilities[..., Region.CLOTH] > 0.5)
    nobody = np.bincount(islands[signs], minlength=count) == 0
    nobody[0] = False
    probabilities[nobody[islands.astype(np.intp)]] = np.eye(probabilities.shape[2])[Region.BACKGROUND]


def with_every_region(probabilities: np.ndarray) -> np.ndarray:
    """A parser of release 0.2 or earlier has no channel for beards."""
    return np.pad(probabilities, ((0, 0), (0, 0), (0, len(NETWORK_REGIONS) - probabilities.shape[2])))


def _placed(seen: np.ndarray, view: Frame, scale: np.ndarray, size: tuple[int, int]) -> Seen:
    corner = (np.array([view.x, view.y]) + 0.5 - view.side / 2) * scale
    extent = view.side * scale
    start = np.floor(corner).clip(0, np.subtract(size, 1)).astype(int)
    (x0, y0), (x1, y1) = start, np.ceil(corner + extent).clip(start + 1, size).astype(int)
    xs, ys = (np.arange(x0, x1) + 0.5 - corner[0]) / extent[0], (np.arange(y0, y1) + 0.5 - corner[1]) / extent[1]
    across, down = (np.minimum(along, 1 - along).clip(0).astype(np.float32) for along in (xs, ys))
    values = _lookup(seen, *np.meshgrid(xs * len(seen) - 0.5, ys * len(seen) - 0.5))
    return Seen(np.s_[y0:y1, x0:x1], values, np.minimum.outer(down, across)[..., None])


def _lookup(table: np.ndarray, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """Bilinear samples of a table, at 2-D arrays of positions."""
    xs, ys = xs.astype(np.float32), ys.astype(np.float32)
    return by_triples(lambda part: cv2.remap(part, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), table)


def decide_regions(rgb: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """uint8 regions at the size of `rgb`.

    Where the network is unsure, a pixel leans to the region whose nearby colour is most like its own. So edges follow
    strands of hair that are finer than the network's grid.
    """
    height, width = rgb.shape[:2]
    best = probabilities.argmax(2).astype(np.uint8)
    on_edge = cv2.morphologyEx(best, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0
    doubtful = (on_edge | (probabilities.max(2) < SURE_PROBABILITY)).astype(np.uint8)
    labels = cv2.resize(best, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    present = np.flatnonzero(probabilities.reshape(-1, probabilities.shape[2]).max(0) > 0.1).astype(np.uint8)
    small = np.dstack([shrink(rgb, *best.shape[::-1]), np.ones_like(best)]).astype(np.float32)
    tables = [_colour_and_prior(small, np.ascontiguousarray(probabilities[..., region])) for region in present]
    for ys, xs, found in doubtful_pixels(doubtful, (width, height), tables):
        colours, scores = rgb[ys, xs].astype(np.float32), []
        for entries in found:
            difference = entries[:, :3] - colours
            mismatch = np.einsum("pc,pc->p", difference, difference) / (2 * COLOUR_SPREAD**2)
            scores.append(entries[:, 3] - MOST_COLOUR_SAY * mismatch / (mismatch + MOST_COLOUR_SAY))
        labels[ys, xs] = present[np.argmax(scores, 0)] if scores else 0
    return look_up(labels, np.array(NETWORK_REGIONS, np.uint8))


def doubtful_pixels(
    cells: np.ndarray, size: tuple[int, ...], tables: Sequence[np.ndarray]
) -> Iterator[tuple[np.ndarray, np.ndarray, list[np.ndarray]]]:
    """Strip by strip, the rows and columns of a picture's pixels under a small mask, and each table's values there."""
    width, height = size
    doubtful = cv2.resize(cells, size, interpolation=cv2.INTER_NEAREST_EXACT)
    rows = max(PIXELS_PER_STRIP // width, 1)
    for top in range(0, height, rows):
        ys, xs = np.nonzero(doubtful[top : top + rows])
        if len(ys):
            ys += top
            # remap takes at most 32,767 rows and columns, so the list of pixels is folded.
            places = np.column_stack([xs + 0.5, ys + 0.5]) * np.divide(cells.shape[::-1], size) - 0.5
            folded = np.resize(places.astype(np.float32), (len(ys) // 1024 + 1, 1024, 2))
            yield ys, xs, [sample(table, folded).reshape(-1, table.shape[2])[: len(ys)] for table in tables]


def _colour_and_prior(small: np.ndarray, share: np.ndarray) -> np.ndarray:
    """(h, w, 4): the mean colour of the nearby cells that surely belong to a region, and its log probability.

    `small` is RGB with a fourth channel of ones.
    """
    table = cv2.blur(small * (np.square(np.square(share)) + 1e-5)[..., None], (9, 9))
    table[..., :3] /= table[..., 3:]
    table[..., 3] = np.log(share.clip(0) + 1e-4)
    return table
