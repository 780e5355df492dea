"""The photo in the artwork's medium, before any stroke. Pictures are uint8 Y, Cr and Cb."""

import dataclasses
from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.exemplar.brushwork import interior
from portrait_style.exemplar.colouring import colour_maps, own_shares
from portrait_style.exemplar.complexions import complexion_shifts
from portrait_style.exemplar.features import clear_eyes, clear_mouths, crisp, shade_under_chins
from portrait_style.exemplar.limbs import with_limbs
from portrait_style.exemplar.materials import BACKGROUND, BEARD, GROUPS, HAIR, MATERIALS, SKIN, Materials, among
from portrait_style.exemplar.palette import Palette
from portrait_style.filters import blend, flattened, look_up, smooth, square, to_bytes
from portrait_style.motion import ramp
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region
from portrait_style.parsing.remembering import once_per_portrait

# The scene that is depicted by default, for a face's side over the picture's, and at least for a group.
FACE_SHARES, SCENES, GROUP_SCENE = (0.08, 0.17), (0.95, 0.4), 0.8
FLAT_FACE_SIDE = 37  # The background is simplified at this size of face.
# The share of the lines that is drawn within eyes and mouths, which the photo itself shows better.
EYE_INK = 0.3
OUTLINE_INK = 0.8
MOST_MODELLING, DEEPEST_MODELLING = 1.6, 12  # A gain on the shadows of a face, and in grey levels.
EVENING = 0.5  # How much of the differences of hue on skin is taken out.


@dataclass(frozen=True, eq=False)
class Underpainting:
    colours: np.ndarray
    ink: np.ndarray | None  # float32: a drawing's lines, which go on after the colours are painted over.
    materials: Materials
    palette: Palette
    faces: tuple[Face, ...]
    scene: float

    def inked(self, colours: np.ndarray, window: tuple[slice, slice] = np.s_[:, :]) -> np.ndarray:
        colours = colours[window]
        if self.ink is None:
            return colours
        pen = np.empty_like(colours)
        pen[:] = self.palette.darkest, *self.palette.tint[round(self.palette.darkest)]
        np.minimum(pen[..., 0], colours[..., 0], out=pen[..., 0])
        return blend(colours, pen, self.ink[window])


@once_per_portrait
def underpaint(photo: Portrait, unit: float, palette: Palette, whose: str, scene: float | None) -> Underpainting:
    """`whose` and `scene` are the settings `colours` and `scene`. No other setting needs it done again."""
    labels, outline = with_limbs(photo)
    colours, materials = cv2.cvtColor(photo.rgb, cv2.COLOR_RGB2YCrCb), Materials(labels, unit)
    scene = _usual_scene(photo) if scene is None else scene
    shares = own_shares(whose, scene)
    if shares[SKIN] == 1:
        palette = dataclasses.replace(palette, colourfulness=1.0, gamut=np.array([[0, 0], [255, 255]]))
    inner = Materials(materials.labels, unit, interior(materials.labels, unit))  # As the artwork was measured.
    found = materials.statistics(colours) | inner.statistics(colours)
    maps = colour_maps(found, photo.faces, shares, scene, palette)
    matte = outline / np.float32(255)
    # At the outline a pixel mixes sitter and background, and neither may bring a rim of the other's colour.
    seen = blend(materials.extended(colours, MATERIALS[1:]), colours, matte * matte)
    near = cv2.dilate(outline, square(0.01 * unit + 1)) / np.float32(64)
    ground = blend(colours, materials.extended(colours, (BACKGROUND,)), near.clip(max=1))

    groups = materials.nearest_of_sitter()
    sitter = cv2.transform(seen, maps.get(SKIN, np.eye(3, 4)))  # Also for a speck too small to be measured.
    for material in maps.keys() - {BACKGROUND, SKIN}:
        restated = cv2.transform(seen, maps[material])
        if material == BEARD and SKIN in found:
            restated = blend(restated, sitter, _showing_through(seen, found[SKIN][0]))
        cv2.copyTo(restated, (groups == material).view(np.uint8), sitter)
    if SKIN in maps and SKIN in materials.masks:
        cv2.copyTo(_as_flesh(sitter, materials, maps[SKIN][0, 0], palette), (groups == SKIN).view(np.uint8), sitter)
        if len(photo.faces) > 1 and 0 < shares[SKIN] < 1:

            def alone(face: Face, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
                return colour_maps({SKIN: (mean, spread)}, [face], shares, scene, palette)[SKIN]

            shifts = complexion_shifts(colours, labels == SKIN, photo.faces, maps[SKIN], alone)
            cv2.add(sitter, shifts, sitter, (groups == SKIN).view(np.uint8), cv2.CV_8U)
    sitter = _shaded(sitter, palette)
    ground = _shaded(cv2.transform(_in_shapes(ground, unit), maps.get(BACKGROUND, np.eye(3, 4))), palette)
    backdrop = (
        (palette.backdrop - palette.colours[BACKGROUND]) * (1 - shares[BACKGROUND]) * (1 - 0.8 * palette.bareness)
    )
    backdrop = smooth(cv2.resize(backdrop.astype(np.float32), ground.shape[1::-1]), 0.04 * max(ground.shape))
    size = colours.shape[1::-1]
    ground = cv2.resize(cv2.add(ground, backdrop, dtype=cv2.CV_8U), size, interpolation=cv2.INTER_CUBIC)

    shade_under_chins(sitter, labels, photo.faces)
    clear_eyes(sitter, colours, labels, photo.faces, palette)
    clear_mouths(sitter, colours, materials, palette, shares[SKIN])
    ink = _ink(photo, materials, palette, max(scene, shares[BACKGROUND])) if palette.drawn else None
    return Underpainting(crisp(blend(ground, sitter, matte), 0.007 * unit), ink, materials, palette, photo.faces, scene)


def _showing_through(colours: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """In 0–1: where a thin beard shows the skin, which must not turn another colour than the cheeks."""
    lightness, red, _ = cv2.split(colours)
    levels = np.arange(256, dtype=np.float32)
    light, warm = ramp(levels / (skin[0] + 1), 0.5, 0.85), ramp((levels - 128) / max(skin[1] - 128, 4), 0.3, 0.7)
    return look_up(lightness, light.astype(np.float32)) * look_up(red, warm.astype(np.float32))


def _as_flesh(colours: np.ndarray, materials: Materials, contrast: float, palette: Palette) -> np.ndarray:
    """A painter evens out the light on a face but keeps its modelling, and mixes no grey for a sheen or a shadow."""
    modelling = np.clip((1 - 0.4 * palette.drawn) / contrast, 1, MOST_MODELLING)
    firm = cv2.addWeighted(colours, modelling, materials.extended(colours, (SKIN,), 0.1), 1 - modelling, 0)
    _, red, blue = materials.statistics(colours)[SKIN][0]
    lightness, *chroma = cv2.split(colours)
    plain = smooth(
        among(materials.labels, (SKIN, Region.NOSE, Region.BROW)) * np.float32(EVENING), 0.008 * materials.unit
    )
    even = (blend(one, np.full_like(one, round(mean)), plain) for one, mean in zip(chroma, (red, blue), strict=True))
    return cv2.merge([np.clip(firm[..., 0], to_bytes(lightness, 1, -DEEPEST_MODELLING), lightness), *even])


def _usual_scene(photo: Portrait) -> float:
    """The smaller the face, the more the picture is of a place; and a group is somewhere, perhaps with others."""
    by_size = np.interp(photo.face_side / max(photo.rgb.shape[:2]), FACE_SHARES, SCENES)
    return float(max(by_size, GROUP_SCENE * (len(photo.faces) > 1)))


def _shaded(colours: np.ndarray, palette: Palette) -> np.ndarray:
    """Within the lightness that the medium can show, and with the chroma that comes with each."""
    levels = palette.levels
    table = np.column_stack([levels - np.arange(256), palette.shading[levels]]).round().astype(np.int16)
    shifts = cv2.LUT(cv2.cvtColor(cv2.extractChannel(colours, 0), cv2.COLOR_GRAY2RGB), table[:, None])
    muted = cv2.LUT(colours, np.column_stack([np.arange(256), palette.chromas]).round().astype(np.uint8)[:, None])
    return cv2.add(muted, shifts, dtype=cv2.CV_8U)


def _in_shapes(colours: np.ndarray, unit: float) -> np.ndarray:
    """A small copy that is flat, with firm edges."""
    scale = min(FLAT_FACE_SIDE / unit, 0.5)
    return flattened(shrink(colours, *(max(round(side * scale), 1) for side in colours.shape[1::-1])))


def _ink(photo: Portrait, materials: Materials, palette: Palette, scene: float) -> np.ndarray:
    weights = np.where(GROUPS == BACKGROUND, min(1.5 * scene, 1), 1).astype(np.float32)
    weights[[Region.EYE, Region.IRIS, Region.MOUTH]] = EYE_INK
    reach = cv2.dilate((materials.labels != BACKGROUND).view(np.uint8), square(0.02 * materials.unit))
    labels = np.where(materials.labels == BACKGROUND, reach, materials.labels)  # The outline is the sitter's.
    lines = np.maximum(photo.lines, _missing_outline(photo.lines, materials))
    return lines * smooth(look_up(labels, weights * np.float32(palette.drawn)), 0.8)


def _missing_outline(lines: np.ndarray, materials: Materials) -> np.ndarray:
    """Where the photo's light loses the edge of a cheek or a scalp, bare paper would too."""
    unit, width = materials.unit, max(0.005 * materials.unit, 0.6)
    inside = smooth((materials.labels != BACKGROUND).astype(np.float32), 0.018 * unit)
    # Near its middle, that blurred edge rises by 0.4 for each of its σ.
    outline = (1.4 - np.abs(inside - 0.5) * np.float32(0.018 * unit / 0.4 / width)).clip(0, 1)
    on_skin = materials.spread_out({SKIN: 3}).clip(max=1) * (1 - materials.spread_out({HAIR: 3, BEARD: 3})).clip(0)
    drawn = smooth(lines, 0.02 * unit) * np.float32(0.02 * unit / width)
    return OUTLINE_INK * outline * on_skin * (1 - drawn).clip(0)
