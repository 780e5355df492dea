"""Paints headscarves, hoods and face masks onto labelled heads, since the training sets hold hardly any."""

import cv2
import numpy as np

import portrait_style as ps
from portrait_style.datasets.regions import BACKGROUND, CLOTH, GLASSES, HAIR, HAT
from portrait_style.filters import blend, disc, smooth
from portrait_style.parsing.geometry import hull_mask, transform

MASK_COLOURS = ((150, 195, 225), (235, 238, 240), (28, 28, 32), (130, 200, 200))


def _noise(shape: tuple[int, ...], cells: int, random: np.random.Generator) -> np.ndarray:
    coarse = random.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, shape[1::-1], interpolation=cv2.INTER_CUBIC)


def _fabric(along: np.ndarray, cloth: np.ndarray, colour: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Plain or patterned like `cloth`, in folds that keep to the level lines of `along`, which is in face sides."""
    shape = along.shape
    phase = along * random.uniform(8, 22) + _noise(shape, 4, random) * random.uniform(0.3, 1.2)
    folds = np.interp(phase % 16, np.arange(17), np.resize(random.standard_normal(16), 17))
    light = np.exp(folds * random.uniform(0.05, 0.3) * (1 + _noise(shape, 5, random)).clip(0.1, 2))
    light *= np.exp(0.18 * _noise(shape, 3, random))
    cloth = cv2.resize(cloth, None, fx=(zoom := random.uniform(0.8, 2)), fy=zoom)
    pattern = cv2.copyMakeBorder(cloth, 0, shape[0], 0, shape[1], cv2.BORDER_REFLECT)[: shape[0], : shape[1]]
    dyed = pattern if random.random() < 0.4 else colour + 0.15 * (pattern - pattern.mean((0, 1)))
    return (dyed + 6) * light[..., None]


def _laid_over(rgb: np.ndarray, fabric: np.ndarray, cover: np.ndarray, side: float) -> np.ndarray:
    """With the shadow that it casts, and darker where it turns away."""
    soft = smooth(cover.astype(np.float32), 0.04 * side)[..., None]
    under, over = rgb * (1 - 0.55 * soft), fabric * (0.6 + 0.4 * soft)
    edge = smooth(cover.astype(np.float32), 0.7)
    return blend(under.astype(np.float32), over.astype(np.float32), edge).clip(0, 255).astype(np.uint8)


def with_headscarf(
    rgb: np.ndarray, bits: np.ndarray, face: ps.Face, cloth: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Mostly one that frames the face and falls to the shoulders; otherwise a wrap over the hair alone."""
    points, frame = face.landmarks, face.frame
    to_picture = frame.to_picture(1)
    circle = np.column_stack([turn(np.linspace(0, 2 * np.pi, 40)) for turn in (np.cos, np.sin)])
    skull = hull_mask(transform(circle * (0.56, 0.68) * random.uniform(1, 1.15) - (0, 0.2), to_picture), bits.shape)
    cover = skull | (cv2.dilate((bits & (HAIR | HAT) == bits).view(np.uint8), disc(0.03 * frame.side)) > 0)
    brow = transform(circle * (0.4, random.uniform(0.4, 0.62)) - (0, 0.12), to_picture)
    opening = hull_mask(np.vstack([points[1:16], brow]), bits.shape)
    if random.random() < 0.75:
        drape = np.array([(-0.55, 0), (0.55, 0), (0.8, 1.1), (0, 1.6), (-0.8, 1.1)]) * random.uniform(0.85, 1.2, (5, 2))
        cover |= hull_mask(transform(drape, to_picture), bits.shape)
    else:
        opening |= hull_mask(transform(np.array([(-3, -0.1), (3, -0.1), (3, 4), (-3, 4)]), to_picture), bits.shape)
    cover = smooth(cover.astype(np.float32), 0.07 * frame.side) > 0.42
    opening = smooth((opening & ((bits != HAIR) | ~skull)).astype(np.float32), 0.05 * frame.side) > 0.55
    cover &= ~opening & (bits != GLASSES)
    along = cv2.distanceTransform((~opening).view(np.uint8), cv2.DIST_L2, 3) / frame.side
    colour = random.uniform(0, 1) ** 1.3 * 235 * (1 - random.uniform(0, 0.9) * random.random(3))
    return _laid_over(rgb, _fabric(along, cloth, colour, random), cover, frame.side), np.where(cover, HAT, bits)


def with_hood(
    rgb: np.ndarray, bits: np.ndarray, face: ps.Face, cloth: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """It hangs loose, so the front of the hair shows within it, and it goes on into the clothes."""
    side, to_picture = face.frame.side, face.frame.to_picture(1)
    circle = np.column_stack([turn(np.linspace(0, 2 * np.pi, 40)) for turn in (np.cos, np.sin)])
    inner = circle * (random.uniform(0.48, 0.62), random.uniform(0.66, 0.8)) - (0, random.uniform(0.03, 0.15))
    shoulders = np.array([(-1.6, 1.1), (-0.6, 0.55), (0.6, 0.55), (1.6, 1.1), (1.6, 3), (-1.6, 3)])
    opening = hull_mask(np.vstack([transform(inner, to_picture), face.landmarks[:17]]), bits.shape)
    cover = hull_mask(transform(inner * random.uniform(1.2, 1.5, 2), to_picture), bits.shape)
    cover |= hull_mask(transform(shoulders, to_picture), bits.shape) | (bits == HAIR)
    cover = (smooth(cover.astype(np.float32), 0.07 * side) + 0.1 * _noise(bits.shape, 7, random) > 0.45) & ~opening
    along = cv2.distanceTransform((~opening).view(np.uint8), cv2.DIST_L2, 3) / side
    colour = random.uniform(0, 1) ** 1.3 * 235 * (1 - random.uniform(0, 0.9) * random.random(3))
    lining = opening & (bits == BACKGROUND)
    rgb = blend(rgb, np.full_like(rgb, (0.3 * colour).astype(np.uint8)), smooth(lining.astype(np.float32), 1.0))
    hooded = _laid_over(rgb, _fabric(0.6 * along, cloth, colour, random), cover, side)
    return hooded, np.where(cover | lining, HAT | CLOTH, bits)


def with_face_mask(
    rgb: np.ndarray, bits: np.ndarray, face: ps.Face, cloth: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    points, side = face.landmarks, face.frame.side
    jaw = points[2:15] + (points[2:15] - points[30]) * random.uniform(-0.03, 0.08)
    bridge = points[28] + (points[29] - points[28]) * random.uniform(-0.3, 0.8)
    cover = smooth(hull_mask(np.vstack([jaw, bridge]), bits.shape).astype(np.float32), 0.03 * side) > 0.5
    cover &= bits != GLASSES
    ys, xs = np.indices(bits.shape)
    along = np.hypot(0.45 * (xs - bridge[0]), ys - bridge[1] + 0.3 * side) / side
    colour = np.array(MASK_COLOURS[random.integers(4)]) if random.random() < 0.7 else random.uniform(20, 240, 3)
    masked = _laid_over(rgb, _fabric(along, cloth, colour * 0.95, random), cover, 0.5 * side)
    for corner, ear in ((2, 0), (14, 16)):
        strap = np.array([points[corner], points[ear] + 0.15 * (points[ear] - points[27])]).round().astype(np.int32)
        cv2.polylines(masked, [strap], False, colour.tolist(), 1, cv2.LINE_AA)
    return masked, np.where(cover, CLOTH, bits)
