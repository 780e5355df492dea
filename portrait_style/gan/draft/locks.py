"""Hair as anime has it: pointed locks, traced along the photo's own strands, or tight curls where it has none."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from portrait_style.filters import blurred_within, large_parts, sample, smooth
from portrait_style.gan.draft.sheet import Window, spread, step, stroke
from portrait_style.parsing.refine import SUBPIXEL_BITS, fixed_point

FINE = 2  # Locks are drawn at this many times the draft's size.
STEPS, POINTS = 14, 17  # Each way from a lock's middle, and along one side of the finished lock.
# By a sitter's `coils`: how well strands must agree to be drawn as locks. Dark, straight hair shows none either.
COILS, LEAST_AGREEMENTS = (0.2, 0.45, 0.75, 0.9), (0, 0.28, 0.3, 0.42)
WHORL_REACH, DROOP = 1.3, 0.3  # In eye distances, and how strands bend down over that length.
WHORL_PULL = 0.9  # The clearest strands in a photo pull with about 1.5.


class Grain(NamedTuple):
    """float32 pictures of how hair lies."""

    flow: np.ndarray  # Two channels: the direction across the strands, at twice its angle.
    curly: np.ndarray  # 1 where the strands agree on no direction.
    relief: np.ndarray  # Lighter locks lie on top.


class Locks(NamedTuple):
    """float32 pictures."""

    mask: np.ndarray
    lean: np.ndarray  # About −1–1: how much lighter than its neighbours each lock is.
    lines: np.ndarray
    spines: np.ndarray  # 1 along the middle of each lock, where it can catch the light.


class Scatter:
    """Jittered grids over a picture of `shape`. Points keep their places whatever window of it they are drawn in."""

    def __init__(self, seed: int, shape: tuple[int, ...], window: Window = np.s_[0:, 0:]) -> None:
        self._random, self._shape = np.random.default_rng(seed), shape
        self._corner = np.array([window[1].start, window[0].start], np.float32)

    def under(self, mask: np.ndarray, spacing: float) -> np.ndarray:
        """(N, 5): x and y under a mask of the window, and three numbers in −1–1 for each point."""
        height, width = self._shape
        grid = np.dstack(np.meshgrid(np.arange(0, width, spacing), np.arange(0, height, spacing))).reshape(-1, 2)
        seeds = self._random.uniform(-1, 1, (len(grid), 5)).astype(np.float32)
        seeds[:, :2] = (grid + 0.43 * spacing * seeds[:, :2]).clip(0, (width - 1, height - 1)) - self._corner
        seeds = seeds[((seeds[:, :2] >= 0) & (seeds[:, :2] < mask.shape[::-1])).all(1)]
        return seeds[mask[seeds[:, 1].astype(int), seeds[:, 0].astype(int)] > 0.6]


def grain_of(light: np.ndarray, usual: np.ndarray, seen: np.ndarray, coils: np.ndarray, unit: float) -> Grain:
    """Where the photo shows no strands, they take the `usual` flow."""
    fine, near, middling = (blurred_within(light, seen, sigma) for sigma in (2.0, 0.03 * unit, 0.09 * unit))
    tensors = smooth(_structure((light - fine) * seen) / np.float32(0.015**2), 4.0)
    x, y, energy = cv2.split(smooth(tensors, 4.5))
    agreement = cv2.magnitude(x, y) / (energy + 1e-4)
    far = smooth(tensors, 9.0)
    strands = (0.6 * tensors + far) / cv2.merge([far[..., 2] + 0.3] * 3)
    curly = np.zeros_like(light)
    for own in np.unique(coils):  # Sitter by sitter, or curls would turn into locks halfway down.
        theirs = np.broadcast_to(coils == own, light.shape)
        curly[theirs] = np.average(agreement, weights=seen * theirs + 1e-9) < np.interp(own, COILS, LEAST_AGREEMENTS)
    return Grain(strands[..., :2] + usual, curly, spread(near - middling, seen))


def usual_flow(mask: np.ndarray, whorls: Sequence[np.ndarray], unit: float) -> np.ndarray:
    """Hair spreads from each whorl, and further off runs with its outline. Across a crown that would be a hairband."""
    flow = 100 * smooth(_structure(smooth(mask, 4)), 10)[..., :2] + np.array([0.02, 0], np.float32)
    for whorl in whorls:
        window = tuple(slice(max(round(at - 2 * unit), 0), max(round(at + 2 * unit), 1)) for at in whorl[::-1])
        near = flow[window]
        y, x = np.indices(near.shape[:2], np.float32)
        y, x = (
            (along + part.start - at) / unit
            for along, part, at in zip((y, x), window, whorl[::-1].tolist(), strict=True)
        )
        share = step(-np.sqrt(x * x + y * y), -WHORL_REACH, 0.7)
        y += DROOP * x * x
        spreading = np.dstack([y * y - x * x, -2 * x * y]) * (WHORL_PULL / (x * x + y * y + 1e-4))[..., None]
        near += (spreading - near) * share[..., None]
    return flow


def ends_of(mask: np.ndarray, grain: Grain) -> np.ndarray:
    """1 where strands run out through the nearest outline, and 0 where they run along it."""
    x, y, energy = cv2.split(smooth(_structure(smooth(mask, 5)), 5))
    across, down = cv2.split(grain.flow)
    along = (x * across + y * down) / (energy * cv2.magnitude(across, down) + 1e-7)
    return step(-along, -0.15, 0.8) * (1 - grain.curly)


def _structure(values: np.ndarray) -> np.ndarray:
    """The gradient at twice its angle, and its energy."""
    x, y = (cv2.Scharr(values, -1, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    return cv2.merge([x * x - y * y, 2 * x * y, x * x + y * y])


def in_locks(
    mask: np.ndarray, core: np.ndarray, room: np.ndarray, grain: Grain, width: float, scatter: Scatter
) -> Locks:
    """Locks of about `width` that grow in `mask`, leave no gap in `core`, and end where `room` does."""
    within = smooth(mask, 1.5)
    depth = cv2.distanceTransform((room > 0.5).view(np.uint8), cv2.DIST_L2, 3).clip(max=width)
    shapes = [
        *_locks(scatter.under(within * (1 - grain.curly), 0.9 * width), grain, room, depth, width),
        *_curls(scatter.under(within * grain.curly, 0.36 * width), grain, depth, 0.26 * width),
    ]
    core = cv2.erode(cv2.resize(core, None, fx=FINE, fy=FINE), np.ones((3, 3), np.uint8)) > 0.5
    none = np.zeros(core.shape, np.uint8)
    paper = cv2.merge([core * np.uint8(255), none + 128, none, none])
    for lean, edge, inked in sorted(shapes, key=lambda shape: shape[0]):
        cv2.fillPoly(paper, [edge], (255, 128 + 127 * lean, 0, 0), shift=SUBPIXEL_BITS)
        cv2.fillPoly(paper, [(2 * edge + edge[::-1]) // 3], (255, 128 + 127 * lean, 0, 255), shift=SUBPIXEL_BITS)
        cv2.polylines(paper, inked, False, (255, 128 + 90 * lean, 255, 0), 1, cv2.LINE_AA, SUBPIXEL_BITS)
    covered, leans, lines, spines = cv2.split(
        cv2.resize(paper, mask.shape[::-1], interpolation=cv2.INTER_AREA) / np.float32(255)
    )
    covered[(covered < 0.6) & ~large_parts(covered < 0.6, width**2)] = 1  # No pinholes.
    return Locks(step(smooth(covered, 0.8), 0.46, 0.45), 2 * leans - 1, (1.5 * lines).clip(max=1), spines)


# A lock's lean, its outline, and the parts of that to ink.
Outlined = tuple[float, np.ndarray, list[np.ndarray]]


def _locks(seeds: np.ndarray, grain: Grain, room: np.ndarray, depth: np.ndarray, width: float) -> list[Outlined]:
    if not len(seeds):
        return []
    paths, lengths = _traced(seeds[:, :2], grain.flow, room, 0.27 * width)
    sizes, leans, sides = seeds[:, 2:].T
    leans = 0.45 * leans + 0.55 * np.tanh(sample(grain.relief, paths).mean(1))
    # No lock is wider than the hair that it lies in.
    widest = np.min([width * (1 + 0.35 * sizes), 0.24 * lengths, 2 * sample(depth, paths).mean(1) + 1], 0)
    edges = _on_paper(stroke(paths, np.outer(widest, np.sin(np.linspace(0, np.pi, POINTS)) ** 1.1)))
    return [
        (float(lean), edge, [edge[:POINTS] if side > 0 else edge[POINTS:]])
        for lean, edge, side, length in zip(leans, edges, sides, lengths, strict=True)
        if length > 1.5 * width
    ]


def _curls(seeds: np.ndarray, grain: Grain, depth: np.ndarray, radius: float) -> list[Outlined]:
    sizes, leans, turns = seeds[:, 2:].T
    at = seeds[:, 1].astype(int), seeds[:, 0].astype(int)
    angles = 2 * turns[:, None] + np.linspace(0, 2 * np.pi, 14)
    radii = np.minimum(radius * (1 + 0.3 * sizes), depth[at])
    edges = _on_paper(seeds[:, None, :2] + radii[:, None, None] * np.dstack([np.cos(angles), np.sin(angles)]))
    leans = 0.2 * leans + 0.12 * np.tanh(grain.relief[at])
    return [
        (float(lean), edge, [edge[:7]] * int(size > 0.45)) for lean, edge, size in zip(leans, edges, sizes, strict=True)
    ]


def _on_paper(points: np.ndarray) -> np.ndarray:
    return fixed_point((points + 0.5) * FINE - 0.5)


def _traced(middles: np.ndarray, flow: np.ndarray, room: np.ndarray, stride: float) -> tuple[np.ndarray, np.ndarray]:
    """(N, POINTS, 2) paths through the middles, and their lengths."""
    field = cv2.merge([flow, room])
    places = np.stack([middles, middles])
    heading, going = None, np.ones((2, len(middles), 1), np.float32)
    path = [places]
    for _ in range(STEPS):
        seen = sample(field, places)
        angle = np.arctan2(seen[..., 1], seen[..., 0]) / 2
        along = np.stack([-np.sin(angle), np.cos(angle)], 2)
        if heading is None:
            heading = np.stack([along[0], -along[1]])
        agreement = (along * heading).sum(2, keepdims=True)
        going *= (seen[..., 2:] > 0.5) & (np.abs(agreement) > 0.7)  # A parting turns the strands sharply.
        heading = heading + np.sign(agreement) * along
        heading /= np.linalg.norm(heading, axis=2, keepdims=True) + 1e-6
        places = places + np.float32(stride) * heading * going
        path.append(places)
    forth, back = np.stack(path, 2)
    whole = np.concatenate([back[:, :0:-1], forth], 1)
    ahead, behind = ((np.abs(np.diff(half, axis=1)).sum(2) > 0).sum(1) for half in (forth, back))
    at = np.linspace(STEPS - behind, STEPS + ahead, POINTS, axis=1)
    rows = np.broadcast_to(np.arange(len(whole))[:, None], at.shape)
    return sample(whole, np.dstack([at, rows]).astype(np.float32)), stride * (ahead + behind)
