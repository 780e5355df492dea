"""The photo in the artwork's medium, before any stroke. Pictures are uint8 Y, Cr and Cb."""

import dataclasses
from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.exemplar.brushwork import interior
from portrait_style.exemplar.colouring import colour_map, own_shares
from portrait_style.exemplar.materials import BACKGROUND, GROUPS, MATERIALS, SKIN, Materials
from portrait_style.exemplar.palette import Palette
from portrait_style.filters import blend, flattened, look_up, smooth, square
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region
from portrait_style.settings import Settings

# The scene that is depicted by default, for a face's side over the picture's, and at least for a group.
FACE_SHARES, SCENES, GROUP_SCENE = (0.08, 0.17), (0.95, 0.3), 0.8
FLAT_FACE_SIDE = 48  # The sitter is simplified at this size.
# The share of the lines that is drawn within the eyes, which the photo itself shows better.
EYE_INK = 0.3


@dataclass(frozen=True, eq=False)
class Underpainting:
    full: np.ndarray  # With all of the sitter's detail.
    flat: np.ndarray  # Without what the strokes are to add.
    materials: Materials
    palette: Palette


def underpaint(photo: Portrait, materials: Materials, palette: Palette, settings: Settings) -> Underpainting:
    colours, unit = cv2.cvtColor(photo.rgb, cv2.COLOR_RGB2YCrCb), materials.unit
    scene = _usual_scene(photo) if settings.scene is None else settings.scene
    shares = own_shares(settings.colours, scene)
    if shares[SKIN] == 1:
        palette = dataclasses.replace(palette, colourfulness=1.0)
    inner = Materials(materials.labels, unit, interior(materials.labels, unit))  # As the artwork was measured.
    maps = {
        material: colour_map(material, mean, spread[0], shares[material], scene, palette)
        for material, (mean, spread) in (materials.statistics(colours) | inner.statistics(colours)).items()
    }
    matte = photo.matte / np.float32(255)
    # At the outline a pixel mixes sitter and background, and neither may bring a rim of the other's colour.
    seen = blend(materials.extended(colours, MATERIALS[1:]), colours, matte * matte)
    near = cv2.dilate(photo.matte, square(0.01 * unit + 1)) / np.float32(64)
    ground = blend(colours, materials.extended(colours, (BACKGROUND,)), near.clip(max=1))

    groups = materials.nearest_of_sitter()
    sitter = cv2.transform(seen, maps.get(SKIN, np.eye(3, 4)))  # Also for a speck too small to be measured.
    for material in maps.keys() - {BACKGROUND, SKIN}:
        cv2.copyTo(cv2.transform(seen, maps[material]), (groups == material).view(np.uint8), sitter)
    sitter = _shaded(sitter, palette)
    ground = _shaded(cv2.transform(_in_shapes(ground, 1.3 * unit), maps.get(BACKGROUND, np.eye(3, 4))), palette)
    backdrop = (
        (palette.backdrop - palette.colours[BACKGROUND]) * (1 - shares[BACKGROUND]) * (1 - 0.8 * palette.bareness)
    )
    backdrop = smooth(cv2.resize(backdrop.astype(np.float32), ground.shape[1::-1]), 0.04 * max(ground.shape))
    size = colours.shape[1::-1]
    ground = cv2.resize(cv2.add(ground, backdrop, dtype=cv2.CV_8U), size, interpolation=cv2.INTER_CUBIC)

    shapes = cv2.resize(_in_shapes(sitter, unit), size, interpolation=cv2.INTER_CUBIC)
    # On skin only the broad light is kept, since the artwork's own strokes model a face.
    shapes = blend(shapes, materials.extended(sitter, (SKIN,), 0.08), materials.spread_out({SKIN: 0.7}))
    under = Underpainting(blend(ground, sitter, matte), blend(ground, shapes, matte), materials, palette)
    return _inked(under, photo, max(scene, shares[BACKGROUND])) if palette.drawn else under


def _usual_scene(photo: Portrait) -> float:
    """The smaller the face, the more the picture is of a place; and a group is somewhere, perhaps with others."""
    by_size = np.interp(photo.face_side / max(photo.rgb.shape[:2]), FACE_SHARES, SCENES)
    return float(max(by_size, GROUP_SCENE * (len(photo.faces) > 1)))


def _shaded(colours: np.ndarray, palette: Palette) -> np.ndarray:
    """Within the lightness that the medium can show, and with the chroma that comes with each."""
    levels = palette.levels
    table = np.column_stack([levels - np.arange(256), palette.shading[levels]]).round().astype(np.int16)
    shifts = cv2.LUT(cv2.cvtColor(cv2.extractChannel(colours, 0), cv2.COLOR_GRAY2RGB), table[:, None])
    return cv2.add(colours, shifts, dtype=cv2.CV_8U)


def _in_shapes(colours: np.ndarray, unit: float) -> np.ndarray:
    """A small copy that is flat, with firm edges."""
    scale = min(FLAT_FACE_SIDE / unit, 0.5)
    return flattened(shrink(colours, *(max(round(side * scale), 1) for side in colours.shape[1::-1])))


def _inked(under: Underpainting, photo: Portrait, scene: float) -> Underpainting:
    """With an artist's lines, the dark of the irises and the whites beside them."""
    materials, palette = under.materials, under.palette
    weights = np.where(GROUPS == BACKGROUND, min(1.5 * scene, 1), 1).astype(np.float32)
    weights[[Region.EYE, Region.IRIS]] = EYE_INK
    reach = cv2.dilate((materials.labels != BACKGROUND).view(np.uint8), square(0.02 * materials.unit))
    labels = np.where(materials.labels == BACKGROUND, reach, materials.labels)  # The outline is the sitter's.
    ink = photo.lines * smooth(look_up(labels, weights * palette.drawn), 0.8)
    pen = np.empty_like(under.flat)
    pen[:] = palette.darkest, *palette.tint[round(palette.darkest)]
    np.minimum(pen[..., 0], under.flat[..., 0], out=pen[..., 0])
    darkness = cv2.LUT(cv2.cvtColor(photo.rgb, cv2.COLOR_RGB2GRAY), (1.3 - np.arange(256, dtype="f") / 140).clip(0, 1))
    irises = smooth((materials.labels == Region.IRIS) * darkness, 0.8) * np.float32(0.8 * palette.bareness)
    full, flat = blend(under.full, pen, np.maximum(ink, irises)), blend(under.flat, pen, 0.7 * ink)
    pen[:] = palette.paper, *palette.tint[round(palette.paper)]
    whites = smooth((materials.labels == Region.EYE) * (1 - darkness**2), 0.8) * np.float32(0.7 * palette.bareness)
    full = blend(full, pen, whites)
    return dataclasses.replace(under, full=full, flat=flat)
