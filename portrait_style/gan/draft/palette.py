"""Each sitter's look: their own, moved towards the reference's."""

import dataclasses

import cv2
import numpy as np

from portrait_style.gan.draft.eyes import iris_colours
from portrait_style.gan.draft.sitting import Sitting
from portrait_style.gan.draft.skin import drawn_skin_colour
from portrait_style.gan.look import Look, hair_tones
from portrait_style.networks.eye_shape import PLAIN_EYES
from portrait_style.parsing.people import owners
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import likeliest
from portrait_style.settings import Settings

PLAIN_SHADE = 0.16


class Palette:
    def __init__(
        self, posed: Portrait, sitting: Sitting, hair: np.ndarray, reference: Look, settings: Settings
    ) -> None:
        rgb, self._size = sitting.rgb, hair.shape[::-1]
        self._owners = _owners(posed) if len(sitting.heads) > 1 else np.zeros((1, 1), np.int32)
        in_hair = np.flatnonzero(hair * sitting.pictured > 0.99)[::7]
        whose = cv2.resize(self._owners, self._size, interpolation=cv2.INTER_NEAREST).ravel()[in_hair]
        strands = rgb.reshape(-1, 3)[in_hair]
        shares = np.multiply(
            settings.anime_strength, (1, 1, settings.hair == "reference", settings.chosen_skin == "reference", 1)
        )
        self.looks: list[Look] = []
        self.brows: list[np.ndarray] = []
        for number, head in enumerate(sitting.heads):
            theirs = strands[whose == number]
            tones = hair_tones(np.percentile(theirs, 60, 0) ** 0.85 if len(theirs) else np.full(3, 0.25))
            own = Look(
                np.array(PLAIN_EYES),
                iris_colours(head, rgb),
                tones,
                drawn_skin_colour(head.face),
                np.array([PLAIN_SHADE]),
            )
            look = Look(*(a + (b - a) * share for a, b, share in zip(own, reference, shares, strict=True)))
            self.looks.append(look)
            # With no hair in sight, dyed brows would look like paint.
            brows = 0.45 * (look.hair if len(theirs) else tones)[0] + 0.3 * tones[0]
            self.brows.append(brows * min(0.6 * look.skin.mean() / (brows.mean() + 1e-3), 1))
        # The same share of dark skin's light would hardly show.
        self.shade = float(self.looks[0].shade[0] * np.interp(self.looks[0].skin.mean(), (0.35, 0.7), (1.25, 1)))

    def skin(self) -> np.ndarray:
        return self._by_owner([look.skin for look in self.looks])

    def hair(self) -> list[np.ndarray]:
        """Pictures of its shadow, its colour and its sheen."""
        return [self._by_owner([look.hair[tone] for look in self.looks]) for tone in range(3)]

    def _by_owner(self, colours: list[np.ndarray]) -> np.ndarray:
        return cv2.resize(np.array(colours, np.float32).take(self._owners, 0), self._size)


def _owners(portrait: Portrait) -> np.ndarray:
    """From coarse regions, which are quicker and do as well."""
    return owners(dataclasses.replace(portrait, known_labels=likeliest(portrait.probabilities)))
