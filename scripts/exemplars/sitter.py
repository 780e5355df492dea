"""The sitter: the eyes and nose of a photo, with drawn lips, long hair and a plain top.

Whatever she shows may turn up on anyone, so she has no collar, no folds and no lines in her face.
"""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from exemplars.fields import HEIGHT, SHAPE, WIDTH, X, Y, curve, filled, mixed, rgb, spot, spread, tapered, through
from PIL import Image
from scipy.ndimage import gaussian_filter

from portrait_style.filters import smooth

PHOTO = Path(__file__).parents[1] / "astronaut.webp"
TO_PHOTO = np.array([[0.585, 0, 63.8], [0, 0.585, 0]])
BACKGROUND, SKIN, HAIR, CLOTH = range(4)

EYES, NOSE, MOUTH = (332 + 347j, 476 + 355j), 402 + 440j, 399 + 502j
JAW = curve(240 + 330j, 252 + 430j, 280 + 520j, 335 + 583j, 394 + 607j, 456 + 587j, 518 + 528j, 552 + 440j, 568 + 340j)
BROWS = curve(375 + 316j, 345 + 305j, 308 + 300j, 274 + 316j), curve(438 + 320j, 470 + 313j, 506 + 312j, 539 + 330j)
# Each half of the hair lies between an inner and an outer strand, from the parting down.
HAIR_EDGES = (
    (
        curve(372 + 196j, 305 + 226j, 258 + 305j, 250 + 410j, 276 + 520j, 296 + 625j, 270 + 720j, 262 + 830j),
        curve(388 + 92j, 278 + 112j, 200 + 215j, 172 + 350j, 166 + 480j, 156 + 600j, 160 + 710j, 236 + 835j),
    ),
    (
        curve(370 + 196j, 462 + 226j, 540 + 300j, 555 + 410j, 524 + 525j, 500 + 625j, 528 + 715j, 540 + 810j),
        curve(384 + 92j, 505 + 108j, 596 + 210j, 630 + 350j, 632 + 480j, 644 + 595j, 638 + 705j, 566 + 820j),
    ),
)


@dataclass(frozen=True)
class Colours:
    """Ramps run from dark to pale."""

    background: str
    skin: str
    hair: str
    cloth: str
    lips: str = "c8585a"
    iris: str = "4a4030"


class Sitter:
    """What a painter sees: for each region its mask, its light in 0–1 and the direction of its forms."""

    def __init__(self, smiling: bool = False) -> None:
        face = filled(JAW, curve(568 + 340j, 530 + 200j, 400 + 150j, 280 + 200j, 240 + 330j))
        neck = filled(
            curve(296 + 520j, 304 + 640j, 270 + 715j),
            curve(270 + 715j, 325 + 775j, 400 + 796j, 475 + 772j, 526 + 712j),
            curve(526 + 712j, 492 + 640j, 502 + 520j),
        )
        top = filled(
            curve(-30 + 900j, 50 + 765j, 190 + 700j, 400 + 640j, 610 + 700j, 750 + 765j, 830 + 900j),
            np.array([830 + 1010j, -30 + 1010j]),
        )
        locks, hair_light, hair_direction = _hair()
        skin = np.maximum(face, neck) * (1 - locks)
        behind = filled(np.array([240 + 400j, 560 + 400j, 560 + 730j, 240 + 730j]))
        hair = np.maximum(locks, behind * (1 - skin))
        cloth = top * (1 - skin - hair).clip(0)
        self.masks = [(1 - skin - hair - cloth).clip(0), skin, hair, cloth]

        skin_light, self.features = _face(face, locks)
        skin_light, self.lips, self.teeth = _with_mouth(skin_light, smiling)
        self.irises = sum(spot(eye, 12, 11) for eye in EYES).clip(0, 0.5) * 2
        self.whites = sum(spot(eye + 1j, 26, 8) for eye in EYES).clip(0, 0.6) / 0.6
        self.features = np.maximum(self.features, smooth(self.lips + self.teeth, 2).clip(0, 0.5) / 0.5)
        glow = 0.2 + 0.62 * spot(330 + 330j, 460, 520) + 0.12 * (1 - X / WIDTH)
        cloth_light = 0.38 + 0.3 * spot(170 + 850j, 300, 220) - 0.2 * smooth(locks, 25)
        self.lights = [glow, skin_light, hair_light * (0.3 + 0.7 * locks), cloth_light]
        self.light = sum(mask * light for mask, light in zip(self.masks, self.lights, strict=True))

        drape = np.angle((X - 400) * 0.5 + 1j * (Y - 560)) + 0.25
        self.directions = [np.full(SHAPE, -0.9, np.float32), _along_forms(skin_light), hair_direction, drape]
        self.outlines = np.maximum(
            np.max([4 * one * (1 - one) for one in (smooth(mask, 1.6) for mask in self.masks)], 0) ** 2,
            tapered(JAW[22:-22], 3),
        )

    def coloured(self, colours: Colours) -> np.ndarray:
        ramps = (colours.background, colours.skin, colours.hair, colours.cloth)
        layers = [through(ramp.split(), light) for ramp, light in zip(ramps, self.lights, strict=True)]
        skin, light = layers[SKIN], self.lights[SKIN][..., None]
        blush = spot(305 + 440j, 48, 42) + spot(500 + 448j, 45, 42) + 0.6 * spot(NOSE - 12j, 26, 24)
        skin = mixed(skin, skin * (1, 0.87, 0.88), blush * 0.7)
        skin = mixed(skin, rgb(colours.lips) * (0.2 + 1.45 * light), self.lips * 0.6)
        skin = mixed(skin, rgb("fff8f0") * (0.08 + 1.08 * light), np.maximum(self.whites * 0.7, self.teeth))
        layers[SKIN] = mixed(skin, rgb(colours.iris) * (0.3 + 3 * light), self.irises * 0.5).clip(0, 255)
        return sum(layer * mask[..., None] for layer, mask in zip(layers, self.masks, strict=True))

    def blank_faced(self, picture: np.ndarray) -> np.ndarray:
        """What a broad brush takes its colours from, so that it does not drag an eye across a cheek."""
        plain = ((self.masks[SKIN] > 0.99) & (self.features < 0.05)).astype(np.float32)
        skin = np.dstack([spread(plane, plain, 2) for plane in cv2.split(picture)])
        return mixed(picture, skin, self.masks[SKIN] > 0.02).astype(np.float32)


def _hair() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Its mask, light and direction."""
    random = np.random.default_rng(1)
    mask, painted = np.zeros(SHAPE, np.float32), np.zeros((*SHAPE, 3), np.float32)
    across, down = np.linspace(0, 1, 260)[:, None], np.linspace(0, 1, 120)
    for side, (inner, outer) in enumerate(HAIR_EDGES):
        strands = inner + (outer - inner) * across + 13 * down * np.sin(down * 15 + across * 3 + side * 2)
        locks = gaussian_filter(random.standard_normal(strands.shape), (7, 16))
        sheen = np.cos(down * 17 - 2.8 + across * 2 + locks / locks.std() * 0.5)
        light = 0.5 - 0.08 * side + 0.08 * locks / locks.std() + 0.12 * sheen - 0.15 * np.exp(-across * 7)
        light = mixed(light, 0.2, np.exp(-down * 30))  # The parting.
        turns = np.exp(2j * np.angle(np.gradient(strands, axis=1)))
        fine = (
            cv2.resize(one, (1400, 400)).ravel() for one in (strands.real, strands.imag, light, turns.real, turns.imag)
        )
        xs, ys, *values = fine
        painted[ys.astype(int), xs.astype(int)] = np.column_stack(values)
        mask[ys.astype(int), xs.astype(int)] = 1
    light, cos, sin = (spread(plane, mask, sigma) for plane, sigma in zip(cv2.split(painted), (2, 6, 6), strict=True))
    return (smooth(mask, 1.5) * 3 - 1).clip(0, 1), light, np.arctan2(sin, cos) / 2


def _face(face: np.ndarray, hair: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The light on the skin, and a mask of the features."""
    photo = np.array(Image.open(PHOTO).convert("L"), np.float32) / 255
    grey = cv2.warpAffine(photo, TO_PHOTO, (WIDTH, HEIGHT), flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
    grey = cv2.bilateralFilter(grey + 0.7 * (grey - smooth(grey, 2.5)), 7, 0.06, 3)
    eyes = (sum(spot(eye - 3j, 42, 21) for eye in EYES) * 2.4 - 0.4).clip(0, 1)
    nose = ((spot(NOSE, 42, 24) + 0.6 * spot(403 + 385j, 36, 50)) * 2.2 - 0.4).clip(0, 1)
    kept = np.maximum(eyes, nose)
    detail = (grey - np.median(grey[(kept > 0.1) & (kept < 0.4)])) * kept

    # She is lit from the upper left.
    roundness = np.sqrt((1 - ((X - 385) / 190) ** 2 - ((Y - 380) / 300) ** 2).clip(0.02))
    on_face = 0.36 + 0.42 * roundness - 0.1 * np.tanh((X - 490 + 0.25 * (Y - 420).clip(0)) / 28) - 0.06
    for middle, across, down, change in (
        (365 + 265j, 70, 35, 0.07),
        (315 + 410j, 42, 28, 0.08),
        (478 + 415j, 34, 24, 0.07),
        (388 + 570j, 34, 18, 0.07),
        (398 + 395j, 9, 42, 0.08),
        (426 + 400j, 12, 44, -0.1),
        (400 + 541j, 34, 9, -0.12),
        (412 + 465j, 26, 8, -0.08),
        *((eye - 8j, 48, 26, -0.08) for eye in EYES),
    ):
        on_face += change * spot(middle, across, down)
    on_neck = 0.66 - 0.36 * smooth(np.roll(face, (30, 14), (0, 1)), 12) - 0.1 * np.tanh((X - 430) / 50)
    brows = smooth(sum(tapered(brow, 11) for brow in BROWS), 1.8)
    light = mixed(on_neck, on_face + 1.05 * detail, smooth(face, 1.5)) * (1 - 0.58 * brows) - 0.16 * smooth(hair, 12)
    return light.clip(0, 1), np.max([eyes**2, (spot(NOSE + 6j, 42, 14) * 2 - 0.6).clip(0, 1), brows], 0)


def _with_mouth(light: np.ndarray, smiling: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The light, and masks of the lips and the teeth."""

    def edge(*heights: float) -> np.ndarray:
        offsets = np.array([-62, -38, -14, 0, 14, 38, 62]) + 1j * np.array([*heights, *heights[-2::-1]])
        return curve(*(MOUTH + offsets * np.exp(0.04j)))

    gap = 13 * smiling
    top, upper = edge(-7, -11, -18, -15), edge(-7, -2, -1, 1)
    lower, bottom = edge(-7, -2 + 0.7 * gap, -1 + gap, 1 + gap), edge(-7, 12 + 0.7 * gap, 22 + gap, 23 + gap)
    upper_lip, lower_lip = smooth(filled(top, upper[::-1]), 1.3), smooth(filled(lower, bottom[::-1]), 1.8)
    teeth = smooth(filled(upper, lower[::-1]), 0.8) * smiling
    light = mixed(light, 0.4, upper_lip)
    light = mixed(light, 0.5 + 0.22 * spot(MOUTH - 8 + (10 + gap) * 1j, 22, 5), lower_lip)
    light = mixed(light, 0.15 + 0.8 * spot(MOUTH, 48, 60), teeth)
    parting = smooth(np.maximum(tapered(upper, 3 - smiling), tapered(lower, 2)), 0.9)
    corners = spot(upper[0], 7, 5) + spot(upper[-1], 7, 5)
    return light * (1 - 0.75 * parting) * (1 - 0.4 * corners), (upper_lip + lower_lip).clip(0, 1), teeth


def _along_forms(light: np.ndarray) -> np.ndarray:
    """Where the light is even it slants, since level strokes on a brow would read as wrinkles."""
    down, right = np.gradient(smooth(light, 3))
    tensor = (right + 1j * down) ** 2
    tensor = tensor / (np.abs(tensor) ** 0.5 + 1e-4) + 0.006 * np.exp(1.1j)
    return np.arctan2(smooth(tensor.imag, 14), smooth(tensor.real, 14)) / 2 + np.pi / 2
