"""How each material's colours in a photo are restated in an artwork's medium. Colours are Y, Cr and Cb."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from portrait_style.exemplar.materials import BACKGROUND, BEARD, CLOTH, HAIR, HAT, MATERIALS, SKIN
from portrait_style.exemplar.palette import Palette
from portrait_style.parsing.faces import Face
from portrait_style.parsing.regions import Region

# For each choice of colours, how much of each material's lightness is the photo's.
OWN_SHARES = {
    "artwork": dict.fromkeys(MATERIALS, 0.0),
    "sitter": {BACKGROUND: 0.0, SKIN: 0.85, HAIR: 0.95, CLOTH: 0.8, HAT: 0.85, BEARD: 0.95},
    "photo": dict.fromkeys(MATERIALS, 1.0),
}
# Complexions, and the share of the paper's lightness that a drawing leaves of each.
COMPLEXIONS, DRAWN_SKINS = (60, 125, 178), (0.52, 0.7, 1.0)
# Hair and beards stay darker than the skin, by at least this power of their ratio in the photo.
DEPTHS = {HAIR: 0.6, BEARD: 0.9}
# How much of each material's darkness a drawing shows.
DRAWN_SHADES = {BACKGROUND: 0.25, SKIN: 0.65, HAIR: 0.9, CLOTH: 0.55, HAT: 0.55, BEARD: 1.0}
THIN_BEARDS = (0.35, 0.7, 0.85, 1.0)  # A beard's lightness over the skin's. A lighter one is grey or white.
MOST_CAST = 8.0  # In levels of chroma.
APART = 48.0  # In grey levels.
LEAST_SPREAD = 20.0  # Of lightness, within hair or cloth.
DRAWN_SPREAD = 32.0  # Of skin that a drawing shades all over, which would else be one flat grey.
# This share is made good of a face's dimness, up to so many grey levels, and of its light's colour.
RELIGHTING, MOST_DIMNESS = 0.5, 32.0
# Against a light ground, and paper above all, dim fair skin would pass for brown, so it is given more.
FAIR_DIMNESS, FAIR_TONES = 16.0, (135, 175)
GLARE = 25.0  # Dark skin that is lighter than its tone by more than this is overexposed.
# Healthy skin: its least saturation, its hues as angles from Cr to Cb, and how far an artwork may turn it.
PALEST_SKIN, SKIN_HUES, MOST_TURN = 25.0, (-0.8, -0.42), 0.17


def own_shares(colours: str, scene: float) -> dict[Region, float]:
    """A scene that is depicted takes on its own colours too."""
    shares = OWN_SHARES[colours]
    return shares | {BACKGROUND: max(shares[BACKGROUND], shares[CLOTH] * scene**2)}


def colour_maps(
    found: Mapping[Region, tuple[np.ndarray, np.ndarray]],
    faces: Sequence[Face],
    shares: Mapping[Region, float],
    scene: float,
    palette: Palette,
) -> dict[Region, np.ndarray]:
    """A (3, 4) affine map for each material, from its mean and spread. The palette's shading is still to be added."""
    own = {material: mean.copy() for material, (mean, _) in found.items()}
    complexion = own[SKIN][0] if SKIN in own else 0
    if SKIN in own and faces and 0 < shares[SKIN] < 1:
        tones = np.array([[face.skin_colour for face in faces]], np.uint8)
        tone = cv2.cvtColor(tones, cv2.COLOR_RGB2YCrCb)[0].mean(0)
        own[SKIN] = _in_good_light(own[SKIN], found[SKIN][1][0], tone, palette.drawn)
        for material in own.keys() & {HAIR, BEARD}:  # Or stubble would stay blue on a face that was warmed.
            lit = min(own[material][0] / (found[SKIN][0][0] + 1), 1)
            own[material][1:] += (own[SKIN] - found[SKIN][0])[1:] * lit
        complexion = 0.3 * own[SKIN][0] + 0.7 * tone[0]
    for material, colour in own.items():
        colour[0] = _lightness(material, colour[0], complexion, shares[material], palette)
    for material in DEPTHS.keys() & own if SKIN in own and shares[SKIN] else ():
        ratio = (found[material][0][0] + 8) / (found[SKIN][0][0] + 8)
        if ratio < 1:
            own[material][0] = min(own[material][0], own[SKIN][0] * ratio ** DEPTHS[material])
    maps = {
        material: _colour_map(material, mean, own[material], spread[0], shares[material], scene, palette)
        for material, (mean, spread) in found.items()
    }
    if SKIN in maps and BEARD in maps and shares[SKIN]:
        # A beard that is nearly as light as the skin is mostly skin.
        thinness = np.interp(found[BEARD][0][0] / (found[SKIN][0][0] + 1), THIN_BEARDS, (0, 1, 1, 0))
        maps[BEARD][1:] += (maps[SKIN] - maps[BEARD])[1:] * thinness
    if SKIN in maps and BACKGROUND in maps:
        behind, face = (maps[one] @ (*found[one][0], 1) for one in (BACKGROUND, SKIN))
        maps[BACKGROUND][:, 3] += _set_apart(behind, face, palette) * (1 - shares[BACKGROUND])
    return maps


def _in_good_light(mean: np.ndarray, spread: float, tone: np.ndarray, drawn: float) -> np.ndarray:
    """The skin's mean colour, part of the way to the `tone` that it would have in an even, white light."""
    change = tone - mean
    fairness = np.interp(tone[0], FAIR_TONES, (0, 1))
    most = MOST_DIMNESS + FAIR_DIMNESS * fairness
    change[0] = np.clip(change[0] - 0.5 * spread, 0, most) * (1 + 0.7 * drawn * fairness)
    change[0] -= np.clip(mean[0] - tone[0] - GLARE, 0, MOST_DIMNESS + FAIR_DIMNESS) * (1 - fairness)
    return mean + change * RELIGHTING


def _colour_map(
    material: Region, mean: np.ndarray, own: np.ndarray, spread: float, share: float, scene: float, palette: Palette
) -> np.ndarray:
    """`own` is the mean that it is to have, before the artwork's cast."""
    lightness = float(own[0])
    chroma = _chroma(material, own[1:], lightness, share, palette) - palette.shading[round(lightness)]
    contrast, saturation = _gains(material, spread, share, scene, palette)
    if material == SKIN:  # Dark skin has little contrast to spare.
        contrast = max(contrast, np.interp(lightness, (100, 160), (1, 0)) * (share > 0))
        shaded = np.interp(palette.paper - lightness, (30, 80), (0, 1)) * palette.bareness
        contrast = max(contrast, shaded * min(DRAWN_SPREAD / (spread + 3), 1.4))
        # Or the eyes would run together in black, and the lit cheek in white.
        contrast = min(contrast, (lightness + 8) / (mean[0] + 1), max((248 - lightness) / (1.6 * spread + 1), 0.6))
        lightness += 0.5 * share * max(1 - contrast, 0) * spread  # Flatter light lifts the shadows.
    gains = np.diag([contrast, saturation, saturation])
    if (material == SKIN and share < 1) or not share:  # Its lights and shadows are mixed as the artist's are.
        gains[1:, 0] = palette.warmths[material] * contrast * palette.colourfulness * (1 - 0.5 * share)
    return np.column_stack([gains, np.array([lightness, *chroma]) - gains @ mean])


def _set_apart(ground: np.ndarray, skin: np.ndarray, palette: Palette) -> np.ndarray:
    """The change that keeps a face from melting into a background of its own colour."""
    likeness = np.interp(np.linalg.norm((ground - skin) * (1, 2, 2)), (20, 50), (1, 0))
    greying = (128 - ground[1:]) * 0.55 * palette.colourfulness
    wanted = skin[0] + np.interp(skin[0], (100, 108), (APART, -APART))
    return likeness * (1 - palette.drawn) * np.array([wanted - ground[0], *greying])


def _lightness(material: Region, own: float, complexion: float, share: float, palette: Palette) -> float:
    """`complexion` is the skin's lightness, whatever the light and the exposure."""
    theirs = palette.colours[material][0]
    if material == SKIN:
        # Fair skin takes the artwork's key. Dark skin would become another's.
        fairness = np.interp(min(own, complexion), (105, 150), (0, share < 1))
        darkening = 0.22 - 0.15 * palette.colourfulness  # In colour, it soon reads as a tan.
        painted = own + fairness * np.clip(0.4 * (theirs - own), -darkening * own, 0.12 * own)
        share = float(share > 0)
        drawn = (0.35 * theirs + 0.65 * palette.paper) * np.interp(complexion, COMPLEXIONS, DRAWN_SKINS)
    else:
        in_range = palette.darkest_mass + (palette.lightest - palette.darkest_mass) * own / 255
        painted = own + (in_range - own) * (0.15 if material in (HAIR, BEARD) else 0.3 + 0.4 * palette.drawn)
        depth = max(palette.paper - palette.darkest_mass, 0.75 * palette.paper)
        drawn = palette.paper - DRAWN_SHADES[material] * depth * max(1 - own / 220, 0)
    if material == BACKGROUND:
        theirs += (palette.paper - theirs) * 0.6 * palette.bareness
    return float(np.clip(theirs + (painted + (drawn - painted) * palette.bareness - theirs) * share, 0, 255))


def _chroma(material: Region, own: np.ndarray, lightness: float, share: float, palette: Palette) -> np.ndarray:
    theirs, medium = palette.colours[material][1:], palette.tint[round(lightness)]
    if share in (0, 1):
        return own if share else theirs
    if material == SKIN:
        return medium + (_flesh(own, theirs, lightness) - medium) * palette.colourfulness
    theirs, most = medium + (theirs - medium) * (1 - share), MOST_CAST + 60 * (1 - share) ** 3
    # A cast shows more in the dark. It would grey fair hair, and stain the skin within a beard.
    most *= 0.3 if material == BEARD else np.clip(lightness / 120, 0.5, 0.6 if material == HAIR else 1)
    # The artwork lends its cast, but not so much that a colour becomes another.
    cast = theirs - own
    tinted = own + cast * min(1 - 0.5 * share, most / (float(np.linalg.norm(cast)) + 1e-3))
    return medium + (tinted - medium) * palette.colourfulness


def _flesh(own: np.ndarray, theirs: np.ndarray, lightness: float) -> np.ndarray:
    """The sitter's chroma, as near the artist's as still reads as healthy skin."""
    ours, artists = complex(*(own - 128)), complex(*(theirs - 128))
    saturation = np.clip(0.4 * abs(ours) + 0.6 * abs(artists), 0.85 * abs(ours), 1.35 * abs(ours))
    saturation = max(saturation, min(PALEST_SKIN, 1.5 * abs(ours)))
    hue = np.angle(ours)
    turn = np.clip(0.7 * np.angle(artists * ours.conjugate()), -MOST_TURN, MOST_TURN)
    turn *= np.interp(lightness, (130, 175), (0.25, 1))  # The gold of a lit face is brown in a dim one.
    hue = np.clip(hue + turn, min(hue, SKIN_HUES[0]), max(hue, SKIN_HUES[1]))
    return 128 + saturation * np.array([np.cos(hue), np.sin(hue)])


def _gains(material: Region, spread: float, share: float, scene: float, palette: Palette) -> tuple[float, float]:
    """How much of the photo's differences of lightness, and of hue, show within a material."""
    drawn = 1 + (DRAWN_SHADES[material] - 1) * palette.bareness
    if material == BACKGROUND:
        contrast = scene * min((palette.lightest - palette.darkest) / 255, 55 / (spread + 1))
        saturation = (0.6 * scene + (1 - 0.6 * scene) * share) * palette.colourfulness
        return (contrast + (0.9 - contrast) * share) * drawn, saturation
    least = 0.5 + (0.25 if material == SKIN and share < 1 else 0.4) * share
    contrast = float(np.clip(1.1 * palette.spreads[material] / (spread + 3), least, 1.15))
    if material == SKIN:
        drawn = min(drawn, 1 - 0.25 * palette.inkiness)
    else:  # The folds of a black suit are still painted.
        contrast = max(contrast, min(LEAST_SPREAD / (spread + 3), 1.8))
    return contrast * drawn, (1 if share == 1 else 0.25 + 0.7 * share) * palette.colourfulness
