"""Paints one photo in the style of one artwork."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from portrait_style.exemplar.artwork import Artwork, Placement, Source, face_unit
from portrait_style.exemplar.demand import fair_shares
from portrait_style.exemplar.enlarging import enlarge
from portrait_style.exemplar.guides import Subject, guidance, with_strength_of
from portrait_style.exemplar.materials import materials
from portrait_style.exemplar.presets import choose_recipe
from portrait_style.parsing.portrait import Portrait
from portrait_style.patchsynth import Guide, Synthesis, synthesize_with_field
from portrait_style.result import Trace
from portrait_style.settings import Settings
from portrait_style.threads import Workers

# A painting is composed on about this many pixels, or on more, up to a limit, to give a small face room.
WORKING_PIXELS = (500_000, 2_000_000)
LEAST_FACE_SIDE = 150


def working_size(photo: Portrait, size: tuple[int, int]) -> tuple[int, int]:
    """The size to compose at, for a result of `size`."""
    pixels, face_side = size[0] * size[1], face_unit(photo) * size[0] / photo.rgb.shape[1]
    usual, most = (math.sqrt(limit / pixels) for limit in WORKING_PIXELS)
    scale = min(max(usual, LEAST_FACE_SIDE / face_side), most)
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
    small, source = compose(photo.resized(*working), artwork, settings, trace, span=(span[0], middle))
    if working == size:
        return small.picture
    with trace.stage("enlarging"):
        return enlarge(small, source, artwork, size, settings, trace.report(middle, span[1]))


def place(photo: Portrait, artwork: Artwork, settings: Settings) -> Placement:
    weights = choose_recipe(settings, face_unit(photo)).weights
    return artwork.place(photo, tuple(name for name, weight in weights.items() if weight) or ("semantic",), settings)


def compose(
    photo: Portrait,
    artwork: Artwork,
    settings: Settings,
    trace: Trace,
    *,
    placement: Placement | None = None,
    synthesizer: Callable[..., Synthesis] = synthesize_with_field,
    span: tuple[float, float] = (0, 1),
) -> tuple[Synthesis, Source]:
    """Paint at the photo's own size. A video holds `placement` still, and its synthesizer has a memory."""
    placement = placement or place(photo, artwork, settings)
    recipe = choose_recipe(settings, placement.unit)
    tasks: list[Callable[[], Any]] = [
        lambda: artwork.source(placement),
        lambda: photo.labels if recipe.published else materials(photo, in_artwork=False),
    ]
    with trace.stage("artwork and refinement"), Workers(settings.threads) as workers:
        source, labels = workers.map(lambda task: task(), tasks)
    with trace.stage("guides"):
        assert source.donors is not None
        subject = Subject(photo, labels, placement.unit, settings, source.donors, None, bool(artwork.portrait.faces))
        trace.guides = {name: (source.guides[name], guide) for name, guide in subject.guides(placement.guides).items()}
        pull = None if recipe.published else guidance(subject)
    with trace.stage("synthesis"):
        synthesis = synthesizer(
            source.rgb,
            [Guide(*pair, recipe.weights[name], name) for name, pair in trace.guides.items()],
            uniformity=recipe.uniformity,
            seed=settings.seed,
            threads=settings.threads,
            vote=recipe.vote,
            fine_guidance=recipe.fine_guidance,
            guidance=pull,
            source_mask=source.usable,
            fair_shares=None if recipe.published else fair_shares(labels, source),
            progress=trace.report(*span),
        )
        if not recipe.published:
            synthesis = Synthesis(with_strength_of(synthesis.picture, subject, source.boldness), synthesis.field)
    trace.source, trace.field = source.rgb, synthesis.field
    return synthesis, source
