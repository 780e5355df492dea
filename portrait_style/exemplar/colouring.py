"""How each material's colours in a photo are restated in an artwork's medium. Colours are Y, Cr and Cb."""

import numpy as np

from portrait_style.exemplar.materials import BACKGROUND, BEARD, CLOTH, HAIR, HAT, MATERIALS, SKIN
from portrait_style.exemplar.palette import Palette
from portrait_style.parsing.regions import Region

# For each choice of colours, how much of each material's lightness is the photo's.
OWN_SHARES = {
    "artwork": dict.fromkeys(MATERIALS, 0.0),
    "sitter": {BACKGROUND: 0.0, SKIN: 0.85, HAIR: 0.95, CLOTH: 0.8, HAT: 0.85, BEARD: 0.95},
    "photo": dict.fromkeys(MATERIALS, 1.0),
}
FAIR_SKIN = 180.0  # In a drawing, this is the bare paper.
# How much of each material's darkness a drawing shows.
DRAWN_SHADES = {BACKGROUND: 0.15, SKIN: 0.55, HAIR: 0.8, CLOTH: 0.4, HAT: 0.45, BEARD: 0.8}
MOST_CAST = 8.0  # In levels of chroma.


def own_shares(colours: str, scene: float) -> dict[Region, float]:
    """A scene that is depicted takes on its own colours too."""
    shares = OWN_SHARES[colours]
    return shares | {BACKGROUND: max(shares[BACKGROUND], shares[CLOTH] * scene**2)}


def colour_map(
    material: Region, mean: np.ndarray, spread: float, share: float, scene: float, palette: Palette
) -> np.ndarray:
    """The (3, 4) affine map for a material of that mean colour and spread of lightness.

    The palette's shading is to be added to its result.
    """
    lightness = _lightness(material, mean[0], spread, share, palette)
    chroma = _chroma(material, mean[1:], lightness, share, palette) - palette.shading[round(lightness)]
    contrast, saturation = _gains(material, spread, share, scene, palette)
    if material == SKIN:  # Or the eyes would run together in black, and the lit cheek in white.
        contrast = min(contrast, (lightness + 8) / (mean[0] + 1), max((248 - lightness) / (1.6 * spread + 1), 0.6))
    gains = np.diag([contrast, saturation, saturation])
    if material == SKIN and share < 1:  # Its lights and shadows are mixed as the artist's are.
        gains[1:, 0] = palette.warmth * contrast * palette.colourfulness * (1 - 0.85 * share)
    return np.column_stack([gains, np.array([lightness, *chroma]) - gains @ mean])


def _lightness(material: Region, own: float, spread: float, share: float, palette: Palette) -> float:
    theirs = palette.colours[material][0]
    if material == SKIN:
        painted = own
        drawn = (theirs + palette.paper) / 2 - DRAWN_SHADES[SKIN] * max(FAIR_SKIN - own - 0.5 * spread, 0)
    else:
        in_range = palette.darkest_mass + (palette.lightest - palette.darkest_mass) * own / 255
        painted = own + (in_range - own) * (0.15 if material in (HAIR, BEARD) else 0.3)
        depth = max(palette.paper - palette.darkest_mass, 120)
        drawn = palette.paper - DRAWN_SHADES[material] * depth * max(1 - own / 220, 0)
    if material == BACKGROUND:
        theirs += (palette.paper - theirs) * 0.6 * palette.bareness
    return float(np.clip(theirs + (painted + (drawn - painted) * palette.bareness - theirs) * share, 0, 255))


def _chroma(material: Region, own: np.ndarray, lightness: float, share: float, palette: Palette) -> np.ndarray:
    theirs, medium = palette.colours[material][1:], palette.tint[round(lightness)]
    if share in (0, 1):
        return own if share else theirs
    if material == SKIN:
        # Its own hue, at nearly the artist's saturation: any other reads as sickly.
        saturation = np.linalg.norm(own - 128) + 1e-3
        wanted = np.clip((saturation + np.linalg.norm(theirs - 128)) / 2, 0.9 * saturation, saturation + MOST_CAST / 2)
        own, most = 128 + (own - 128) * wanted / saturation, MOST_CAST / 3
    else:
        theirs, most = medium + (theirs - medium) * (1 - share), MOST_CAST + 60 * (1 - share) ** 3
    # The artwork lends its cast, but not so much that a colour becomes another.
    cast = theirs - own
    tinted = own + cast * min(1 - 0.5 * share, most / (float(np.linalg.norm(cast)) + 1e-3))
    return medium + (tinted - medium) * palette.colourfulness


def _gains(material: Region, spread: float, share: float, scene: float, palette: Palette) -> tuple[float, float]:
    """How much of the photo's differences of lightness, and of hue, show within a material."""
    drawn = 1 + (DRAWN_SHADES[material] - 1) * palette.bareness
    if material == BACKGROUND:
        contrast = scene * min((palette.lightest - palette.darkest) / 255, 55 / (spread + 1))
        saturation = (0.6 * scene + (1 - 0.6 * scene) * share) * palette.colourfulness
        return (contrast + (0.9 - contrast) * share) * drawn, saturation
    contrast = float(np.clip(1.1 * palette.spreads[material] / (spread + 3), 0.5 + 0.4 * share, 1.2))
    if material == SKIN:
        drawn = min(drawn, 1 - 0.25 * palette.inkiness)
    return contrast * drawn, (1 if share == 1 else 0.25 + 0.7 * share) * palette.colourfulness
