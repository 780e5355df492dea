"""Lays out an artwork as a source for a photo of a given size and pose."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2

from portrait_style.exemplar.brushwork import grain_of, swatches
from portrait_style.exemplar.materials import BACKGROUND, CLOTH, FEATURES, MATERIALS, Materials, among
from portrait_style.exemplar.source import Source, side_by_side
from portrait_style.filters import square
from portrait_style.parsing.portrait import Portrait

# Beyond this, enlarging an artwork only blurs it.
MOST_ENLARGEMENT = 2.5


@dataclass(frozen=True)
class Placement:
    """What a source depends on. Its sizes are rounded, so that similar photos share one source."""

    unit: float
    pixels: float
    mirrored: bool
    guides: tuple[str, ...]
    published: bool
    part_share: float
    brush: float
    # The settings that matter, since a Settings cannot be hashed.
    settings: tuple[tuple[str, object], ...]


def lay_out(artwork: Portrait, placement: Placement, copy_at: Callable[[float, bool], Source]) -> Source:
    """`copy_at` gives the artwork at a scale, mirrored or not."""
    brush = placement.brush
    filling = math.sqrt(placement.pixels / (artwork.rgb.shape[0] * artwork.rgb.shape[1]))
    if placement.published or not artwork.faces:
        whole = copy_at(min(filling * brush, MOST_ENLARGEMENT * max(brush, 1)), False)
        return (
            whole
            if placement.published
            else _joined([whole, *swatches(whole, placement.unit, MATERIALS[1:])], placement.unit)
        )

    matching = min(placement.unit / artwork.face_side, MOST_ENLARGEMENT)
    main = copy_at(matching, placement.mirrored)
    face = artwork.faces[0].moved(cv2.invertAffineTransform(main.pieces[0].matrix))
    # Around a small face, the surroundings still want strokes in proportion to the picture.
    surrounding = min(max(matching, 0.62 * filling), max(matching, 1.5)) * brush
    if abs(math.log(surrounding / matching)) < 0.2:
        return _joined([main, *swatches(main, face.frame.side, MATERIALS)], placement.unit)

    # The first copy keeps the head, or under another brush its features alone, and a second gives the rest.
    other = copy_at(surrounding, placement.mirrored)
    handed_over = (BACKGROUND, CLOTH) if brush == 1 else MATERIALS
    kept = tuple(material for material in MATERIALS if material not in handed_over)
    extras = [*swatches(other, artwork.face_side * surrounding, handed_over), *swatches(main, face.frame.side, kept)]
    near_features = cv2.dilate(among(main.labels, FEATURES), square(0.05 * face.frame.side))
    main = dataclasses.replace(main, usable=main.usable & (among(main.labels, kept) | near_features))
    other = dataclasses.replace(other, usable=other.usable & among(other.labels, handed_over))
    return _joined([main.trimmed(), other.trimmed(), *extras], placement.unit)


def _joined(parts: list[Source], unit: float) -> Source:
    sheet = side_by_side(parts)
    materials = Materials(sheet.labels, unit, sheet.usable)
    return dataclasses.replace(
        sheet, boldness=materials.spreads(sheet.paint), grain=grain_of(sheet.paint, materials)[1]
    )
