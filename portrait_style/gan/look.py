"""What an avatar takes from its reference, as numbers that can be blended."""

from typing import NamedTuple

import cv2
import numpy as np

from portrait_style.gan.alignment import CHEEK_ZONE, HAIR_ZONE, eye_patches
from portrait_style.gan.tracing import traced
from portrait_style.images import Picture
from portrait_style.models import Models
from portrait_style.networks.architecture import SIZE
from portrait_style.networks.eye_shape import LEAST, MOST, PATCH, Manner
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region
from portrait_style.runtime import to_batch


class Look(NamedTuple):
    """Colours are sRGB in 0–1."""

    eyes: np.ndarray  # The fields of Manner.
    iris: np.ndarray  # Its top and its bottom.
    hair: np.ndarray  # Its shadow, its own colour and its sheen.
    skin: np.ndarray
    shade: np.ndarray  # One number: how much of the light a shadow on skin takes.

    @property
    def reshaping(self) -> float:
        """Large eyes go with a short jaw."""
        eyes = Manner(*self.eyes)
        return float(np.interp(eyes.upper + eyes.lower, (0.3, 0.75), (0.7, 1.2)))

    def packed(self) -> np.ndarray:
        return np.concatenate([np.ravel(part) for part in self], dtype=np.float32)

    @classmethod
    def unpacked(cls, numbers: np.ndarray) -> "Look":
        eyes, colours = numbers[: len(LEAST)].clip(LEAST, MOST), numbers[len(LEAST) :].clip(0, 1)
        return cls(
            eyes.astype(np.float32),
            colours[:6].reshape(2, 3),
            colours[6:15].reshape(3, 3),
            colours[15:18],
            colours[18:],
        )


LOOK_LENGTH = len(LEAST) + 19


def read_look(aligned: np.ndarray, models: Models) -> Look:
    """Of a drawing in an avatar's frame."""
    patches = eye_patches(aligned)
    shares, eye_colours = (part[0] for part in models.load("eyes")(to_batch(patches)[None]))
    colours = shrink(traced(aligned)[0], SIZE, SIZE) / np.float32(255)
    reference = Portrait(Picture(aligned), (), models.threads, models.device, networks=models.folder)
    hair, skin = (cv2.resize(reference.probability(one), (SIZE, SIZE)) > 0.7 for one in (Region.HAIR, Region.SKIN))
    # Around the crown, hair is what it seems even where the parser calls it a hat.
    crown = np.zeros_like(hair)
    crown[HAIR_ZONE] = True
    top = hair & crown if (hair & crown).sum() > 0.3 * crown.sum() else hair if hair.mean() > 0.05 else crown
    own = np.median(colours[top], 0)
    shadow, sheen = np.percentile(colours[hair | top].mean(1), (12, 98)) / (own.mean() + 0.01)
    cheeks = np.median(colours[CHEEK_ZONE], (0, 1))
    darkest = np.percentile(colours[skin].mean(1), 12) if skin.any() else cheeks.mean()
    shade = np.clip(1 - darkest / (cheeks.mean() + 0.01), 0.1, 0.26)
    eyes = LEAST + shares * np.subtract(MOST, LEAST)
    return Look(
        eyes,
        iris_tones(*_with_vivid_hue(eye_colours[:2], patches, cheeks, own)),
        hair_tones(own, shadow, sheen),
        cheeks,
        np.array([shade]),
    )


def _with_vivid_hue(iris: np.ndarray, patches: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """The reader greys a narrow iris. Any colour in the eyes that is no shade of the skin or the hair is the iris's."""
    middle = np.s_[:, PATCH * 3 // 10 : PATCH * 7 // 10, PATCH * 3 // 10 : PATCH * 7 // 10]
    pixels = patches[middle].reshape(-1, 3) / np.float32(255)
    hues = pixels - pixels.mean(1, keepdims=True)
    foreign = np.linalg.norm(hues, axis=1)
    for other in others:
        way = (other - other.mean()) / (np.linalg.norm(other - other.mean()) + 1e-3)
        foreign = np.minimum(foreign, np.linalg.norm(hues - np.outer((hues @ way).clip(0), way), axis=1))
    vivid = np.argsort(foreign)[-len(pixels) // 12 :]
    colour = pixels[vivid].mean(0)
    dyed = colour / (colour.max() + 1e-3) * iris.max(1, keepdims=True)
    return iris + (dyed - iris) * np.interp(foreign[vivid].mean(), (0.04, 0.09), (0, 1))


def iris_tones(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Dark under the lid and glowing below, however small and muddy the reference's eyes were."""
    hue = (top + bottom + 0.02) / (top + bottom + 0.02).max()
    return np.array(
        [
            hue**1.6 * np.clip(0.8 * top.max(), 0.18, 0.45),
            hue**1.4 * np.clip(1.3 * bottom.max(), 0.5, 0.58 + 0.34 * (1 - hue.min())),
        ],
        np.float32,
    )


def hair_tones(colour: np.ndarray, shadow: float = 0.7, sheen: float = 1.4) -> np.ndarray:
    """`shadow` and `sheen` are their lightness over the colour's. Both are kept clear enough to show the hairstyle."""
    colour = colour + max(0.21 - colour.max(), 0)
    # A shadow is more vivid than its colour, never greyer.
    shaded = (
        colour * (colour / colour.max()) ** 0.45 * np.clip(shadow, 0.62 + 0.24 * colour.mean(), 0.88) * (1, 0.96, 1)
    )
    lift = np.clip((sheen - 1) * colour.mean(), 0.14, 0.26)
    return np.array([shaded, colour, colour + lift * (0.55 + 0.45 * colour / colour.max())], np.float32).clip(0, 1)
