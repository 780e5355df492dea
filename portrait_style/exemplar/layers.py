"""Frames a photo, paints it once in each artwork, and joins those layers by region."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from portrait_style.engine import Painting, chosen_face, result_size, square_frame
from portrait_style.exemplar.artwork import Artwork
from portrait_style.filters import blend
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import COARSE, Region
from portrait_style.result import Trace
from portrait_style.settings import STYLED_REGIONS, Settings

LEAST_VIEW = 2048  # A crop is enlarged no further than this before it is painted.

# Takes the arguments of `painting.paint`.
LayerPainter = Callable[[Portrait, Artwork, tuple[int, int], Settings, Trace, tuple[float, float]], np.ndarray]


class Layers(NamedTuple):
    main: Artwork
    by_region: dict[str, Artwork]


def paint_layers(
    photo: Portrait, choose: Callable[[Portrait], Layers], paint: LayerPainter, settings: Settings, trace: Trace
) -> Painting:
    size = result_size(photo, settings)
    with trace.stage("segmentation"):
        _ = photo.probabilities
    if settings.avatar:
        face = chosen_face(photo, settings)
        frame = square_frame(photo, settings)
        side = min(size[0], max(round(frame.side), LEAST_VIEW))
        photo = photo.led_by(face).viewed(frame.to_picture(side), (side, side))
    main, by_region = choose(photo)
    trace.style = main.name
    for artwork in (main, *by_region.values()):
        if not artwork.portrait.faces:
            trace.notes.append(f"{artwork.name}: no face found, so it is used as a texture")
    parts = len(by_region) + 1
    painting = paint(photo, main, size, settings, trace, (0, 1 / parts))
    full = photo.resized(*size) if by_region else photo
    for index, (name, artwork) in enumerate(by_region.items(), 1):
        layer = paint(photo, artwork, size, settings, Trace(trace.progress), (index / parts, (index + 1) / parts))
        regions = [region for region in Region if COARSE[region] == STYLED_REGIONS.index(name)]
        painting = blend(painting, layer, full.mask(*regions))
    return Painting(painting, photo)
