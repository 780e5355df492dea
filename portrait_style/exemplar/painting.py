"""Paints one photo in the style of one artwork."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np

from portrait_style.exemplar.artwork import Artwork
from portrait_style.exemplar.demand import fair_shares
from portrait_style.exemplar.enlarging import enlarge
from portrait_style.exemplar.guides import Subject
from portrait_style.exemplar.joining import with_strokes
from portrait_style.exemplar.layout import Placement
from portrait_style.exemplar.materials import Materials, as_published
from portrait_style.exemplar.presets import PAPER_STYLE_WEIGHT, choose_recipe
from portrait_style.exemplar.source import Composition, Source
from portrait_style.exemplar.touches import Layer, scatter
from portrait_style.exemplar.underpainting import Underpainting, underpaint
from portrait_style.parsing.portrait import Portrait
from portrait_style.patchsynth import Guide, Synthesis, synthesize_with_field
from portrait_style.result import Trace
from portrait_style.settings import Settings
from portrait_style.threads import Workers

# A painting is composed on about this many pixels, or on more, up to a limit, to give a small face room.
WORKING_PIXELS = (500_000, 2_000_000)
LEAST_FACE_SIDE = 150
STROKE_WEIGHT, BOLD_STROKES = 9.0, 12.0  # The style's weight for strokes of that many grey levels or more.


def working_scale(photo: Portrait, size: tuple[int, int], pixels: tuple[int, int], least_face_side: float) -> float:
    """Takes `size` to the usual number of `pixels`, or towards the most, to give a small face room."""
    usual, most = (math.sqrt(limit / math.prod(size)) for limit in pixels)
    return min(max(usual, least_face_side / (photo.face_side * size[0] / photo.rgb.shape[1])), most)


def working_size(photo: Portrait, size: tuple[int, int]) -> tuple[int, int]:
    """The size to compose at, for a result of `size`."""
    scale = working_scale(photo, size, WORKING_PIXELS, LEAST_FACE_SIDE)
    return size if scale > 0.8 else (max(round(size[0] * scale), 1), max(round(size[1] * scale), 1))


def paint(
    photo: Portrait,
    artwork: Artwork,
    size: tuple[int, int],
    settings: Settings,
    trace: Trace,
    span: tuple[float, float],
) -> np.ndarray:
    """`span` is the part of the job's progress that this painting covers."""
    working = working_size(photo, size)
    share = working[0] * working[1] / (working[0] * working[1] + 0.4 * size[0] * size[1] * (working != size))
    middle = span[0] + share * (span[1] - span[0])
    small = compose(photo.resized(*working), artwork, settings, trace, span=(span[0], middle), still=True)
    if working == size:
        return small.picture
    with trace.stage("enlarging"):
        return enlarge(small, artwork.portrait.rgb, size, settings, trace.report(middle, span[1]))


def place(photo: Portrait, artwork: Artwork, settings: Settings) -> Placement:
    return artwork.place(photo, choose_recipe(settings, photo.face_side), settings)


def compose(
    photo: Portrait,
    artwork: Artwork,
    settings: Settings,
    trace: Trace,
    *,
    placement: Placement | None = None,
    layers: Sequence[Layer] = (),
    synthesizer: Callable[..., Synthesis] = synthesize_with_field,
    span: tuple[float, float] = (0, 1),
    still: bool = False,
) -> Composition:
    """Paint at the photo's own size. A video holds `placement`, carries `layers`, and its synthesizer remembers.

    Only a `still` has its heads repainted: their marks follow the photo too closely to stay put from frame to frame.
    """
    placement = placement or place(photo, artwork, settings)
    recipe = choose_recipe(settings, placement.unit)
    repaints = still and recipe.repainting > 0 and not artwork.palette.is_cast
    tasks: list[Callable[[], Any]] = [
        lambda: (artwork.source(placement), artwork.head(placement.unit, placement.mirrored) if repaints else None),
        lambda: _read(photo, artwork, placement, settings),
        # With a prepared artwork, a thread is free to work out what the underpainting will ask for next.
        lambda: None if placement.published else photo.matte,
    ]
    with trace.stage("artwork and refinement"), Workers(settings.threads) as workers:
        (source, head), (subject, under), _ = workers.map(lambda task: task(), tasks)
    with trace.stage("guides"):
        trace.guides = {name: (source.guides[name], guide) for name, guide in subject.guides(placement.guides).items()}
    with trace.stage("synthesis"):
        synthesis = synthesizer(
            source.paint,
            [Guide(*pair, recipe.weights[name], name) for name, pair in trace.guides.items()],
            style_weight=PAPER_STYLE_WEIGHT if under is None else _stroke_weight(source),
            squared=not recipe.published,
            uniformity=recipe.uniformity,
            seed=settings.seed,
            threads=settings.threads,
            vote=recipe.vote,
            fine_guidance=recipe.fine_guidance,
            schedule=recipe.schedule,
            source_mask=source.usable,
            fair_shares=None if under is None else fair_shares(subject.labels, source),
            progress=trace.report(*span),
            memo=source.memo,
        )
    trace.source, trace.assembled, trace.field = source.paint, synthesis.picture, synthesis.field
    if under is None:
        return Composition(synthesis.picture, synthesis, source, None)
    with trace.stage("joining"):
        layers = layers or scatter(photo.rgb.shape[1::-1], placement.unit, settings.brush, settings.seed)
        picture, gains, insets = with_strokes(under, synthesis.picture, source, head, layers, recipe, settings)
    return Composition(picture, synthesis, source, gains, insets)


def _read(
    photo: Portrait, artwork: Artwork, placement: Placement, settings: Settings
) -> tuple[Subject, Underpainting | None]:
    """The photo as the guides see it. The published method has no underpainting."""
    if placement.published:
        materials, shade = (
            Materials(as_published(photo), placement.unit),
            cv2.cvtColor(photo.rgb, cv2.COLOR_RGB2GRAY),
        )
        return Subject(photo, materials, settings, True, placement.face_to_face, shade), None
    under = underpaint(photo, placement.unit, artwork.palette, settings.colours, settings.scene)
    shade = cv2.extractChannel(under.inked(under.colours), 0)
    return Subject(photo, under.materials, settings, False, placement.face_to_face, shade), under


def _stroke_weight(source: Source) -> float:
    """Strokes alone differ far less than colours do, and faint ones must still hold together against the guides."""
    usual = np.median(list(source.boldness.values()) or [0]) + 0.1
    return float(np.clip(STROKE_WEIGHT * (BOLD_STROKES / usual) ** 2, STROKE_WEIGHT, 3 * STROKE_WEIGHT))
