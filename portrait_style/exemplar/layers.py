"""Frames a photo, paints it once in each artwork, and joins those layers by region."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from portrait_style.engine import Painting, chosen_face, result_size
from portrait_style.exemplar.artwork import Artwork, face_unit
from portrait_style.filters import blend, smooth
from portrait_style.parsing.geometry import avatar_frame
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import COARSE, Region
from portrait_style.result import Trace
from portrait_style.settings import STYLED_REGIONS, Settings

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
        photo = photo.led_by(face).viewed(avatar_frame(face.anchors).to_picture(size[0]), size)
    main, by_region = choose(photo)
    trace.style = main.name
    for artwork in (main, *by_region.values()):
        if not artwork.portrait.faces:
            trace.notes.append(f"{artwork.name}: no face found, so it is used as a texture")
    parts = len(by_region) + 1
    painting = paint(photo, main, size, settings, trace, (0, 1 / parts))
    full = photo.resized(*size) if by_region or settings.colours == "photo" else photo
    for index, (name, artwork) in enumerate(by_region.items(), 1):
        layer = paint(photo, artwork, size, settings, Trace(trace.progress), (index / parts, (index + 1) / parts))
        regions = [region for region in Region if COARSE[region] == STYLED_REGIONS.index(name)]
        painting = blend(painting, layer, full.mask(*regions))
    return Painting(in_photo_colours(painting, full) if settings.colours == "photo" else painting, photo)


def in_photo_colours(painting: np.ndarray, photo: Portrait) -> np.ndarray:
    """The painting's strokes over the photo's broad light and its hues."""
    unit = face_unit(photo)
    painted, seen = (cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)) for rgb in (painting, photo.rgb))
    planes = []
    for ours, theirs, (sigma, strokes) in zip(painted, seen, ((0.03, 0.85), (0.012, 0.4), (0.012, 0.4)), strict=True):
        detail = cv2.subtract(ours, smooth(ours, sigma * unit), dtype=cv2.CV_16S)
        planes.append(cv2.addWeighted(smooth(theirs, sigma * unit), 1, detail, strokes, 0, dtype=cv2.CV_8U))
    return cv2.cvtColor(cv2.merge(planes), cv2.COLOR_YCrCb2RGB)
