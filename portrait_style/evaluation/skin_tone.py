"""Groups faces by the lightness of their skin as pictured, which lighting shifts as well as complexion."""

import cv2

from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.skin import cheek_colour

# CIE L* bounds between the groups.
TONES = {"dark": 48, "medium": 63, "light": 101}


def skin_lightness(portrait: Portrait) -> float:
    """CIE L* of the largest face's cheeks."""
    return float(
        cv2.cvtColor(
            cheek_colour(portrait.rgb, portrait.largest_face().landmarks)[None, None] / 255, cv2.COLOR_RGB2Lab
        )[0, 0, 0]
    )


def skin_tone(portrait: Portrait) -> str:
    lightness = skin_lightness(portrait)
    return next(name for name, bound in TONES.items() if lightness < bound)
