"""Lays out an artwork as a source for a photo of a given size and pose."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass

from portrait_style.exemplar.brushwork import swatches
from portrait_style.exemplar.materials import BACKGROUND, CLOTH, MATERIALS, Materials, among
from portrait_style.exemplar.source import Source, side_by_side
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
    face_to_face: bool
    brush: float
    # The settings that matter, since a Settings cannot be hashed.
    settings: tuple[tuple[str, object], ...]


def lay_out(artwork: Portrait, placement: Placement, copy_at: Callable[[float, bool], Source]) -> Source:
    """`copy_at` gives the artwork at a scale, mirrored or not."""
    brush = placement.brush
    filling = math.sqrt(placement.pixels / (artwork.rgb.shape[0] * artwork.rgb.shape[1]))
    if not artwork.faces:
        whole = copy_at(min(filling * brush, MOST_ENLARGEMENT * max(brush, 1)), False)
        if placement.published:
            return whole
        return _joined([whole, *swatches(whole, placement.unit, MATERIALS[1:])], placement.unit)

    matching = min(placement.unit / artwork.face_side, MOST_ENLARGEMENT)
    if placement.published:
        return copy_at(matching * brush, placement.mirrored)
    # Around a small face, the surroundings still want strokes in proportion to the picture.
    surrounding = min(max(matching, 0.62 * filling), max(matching, 1.5)) * brush
    alike = abs(math.log(surrounding / matching)) < 0.2
    scale = matching if alike or brush == 1 else surrounding
    main, side = copy_at(scale, placement.mirrored), artwork.face_side * scale
    if alike or brush != 1:
        return _joined([main, *swatches(main, side, MATERIALS)], placement.unit)

    other, around = copy_at(surrounding, placement.mirrored), (BACKGROUND, CLOTH)
    head = tuple(material for material in MATERIALS if material not in around)
    extras = [*swatches(other, artwork.face_side * surrounding, around), *swatches(main, side, head)]
    main = dataclasses.replace(main, usable=main.usable & among(main.labels, head))
    other = dataclasses.replace(other, usable=other.usable & among(other.labels, around))
    return _joined([main.trimmed(), other.trimmed(), *extras], placement.unit)


def _joined(parts: list[Source], unit: float) -> Source:
    sheet = side_by_side(parts)
    return dataclasses.replace(sheet, boldness=Materials(sheet.labels, unit, sheet.usable).spreads(sheet.paint))
