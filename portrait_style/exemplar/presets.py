"""The two presets, and what strength does to each."""

import math
from dataclasses import dataclass

import numpy as np

from portrait_style.patchsynth import Effort, Schedule
from portrait_style.patchsynth.voting import Vote
from portrait_style.settings import Settings

DEFAULT_STRENGTH = 0.5

# The underpainting has the form, so the guides are loose enough for strokes to come whole.
WEIGHTS = {"semantic": 0.9, "position": 0.0, "tone": 0.2, "contrast": 0.15, "alignment": 0.0, "orientation": 0.7}
UNIFORMITY = 3200.0
# Strokes are a texture, which needs a shorter search than a picture does.
STROKES_SCHEDULE = Schedule(
    (
        Effort(0, 0),
        Effort(2, 1, 4, 0.5, 0, 2, stride=2),
        Effort(3, 1, 32, 1, 0.5, 2, stride=2),
        Effort(4, 1, None, 1.5, 0.5, 2),
        Effort(6, 1, None, 3, 0.5, 2),
    )
)
# How hard the guides pull on detail of a given size, at the default strength: a pixel's size in face sides, and pull.
DETAIL_SIZES = (1 / 880, 1 / 440, 1 / 220, 1 / 110, 1 / 55, 1 / 28)
DETAIL_PULLS = (0.04, 0.08, 0.15, 0.3, 0.6, 1.0)


# The weights are published, and the rest is not.
PAPER_WEIGHTS = {"semantic": 5.0, "position": 5.0, "appearance": 1.0}
PAPER_STYLE_WEIGHT, PAPER_UNIFORMITY = 1.5, 20.0
PAPER_SCHEDULE = Schedule(
    (Effort(2, 1, 4, 0.6, 0.5), Effort(3, 1, 8, 1, 0.5), Effort(5, 1, 32, 2, 0.5), Effort(6, 2, None, 3, 0.5))
)


@dataclass(frozen=True)
class Recipe:
    weights: dict[str, float]
    uniformity: float
    vote: Vote = "average"
    fine_guidance: tuple[float, ...] = ()  # From the finest level up.
    schedule: Schedule | None = None
    published: bool = False
    hold: float = 0.0  # How far the features are spared.
    looseness: float = 1.0  # Of the brush that paints the underpainting over.
    repainting: float = 0.0  # How far heads are repainted from the artwork's.
    gaudiness: float = 1.0  # A multiplier of how far strokes may stray in hue.
    accenting: float = 1.0  # A power of the limits within which contrast is brought to the artwork's.


def choose_recipe(settings: Settings, face_side: float) -> Recipe:
    """`face_side` is in working pixels."""
    # From 1 at strength 0 to −1 at strength 1.
    nearness = 1 - 2 * (DEFAULT_STRENGTH if settings.strength is None else settings.strength)
    if settings.preset == "paper":
        weights = PAPER_WEIGHTS | {"appearance": PAPER_WEIGHTS["appearance"] * 8.0**nearness}
        # No weight of the published guides brings the sitter back, so below the published strength two more join in.
        weights |= {"tone": 5 * max(nearness, 0), "contrast": 8 * max(nearness, 0)}
        return Recipe(weights | dict(settings.guide_weights), PAPER_UNIFORMITY, schedule=PAPER_SCHEDULE, published=True)
    sizes = 2.0 ** (np.arange(5) + 1.5 * nearness) / face_side
    pulls = np.exp(np.interp(np.log(sizes), np.log(DETAIL_SIZES), np.log(DETAIL_PULLS)))
    # The appearance guide adds nothing beside tone and contrast, so it joins in only when a network is named for it.
    weights = WEIGHTS | {"appearance": 0.0 if settings.vgg is None else 0.1}
    weights |= {name: weights[name] * 3.0**nearness for name in ("appearance", "tone", "contrast")}
    fine_guidance = tuple(pulls.tolist())
    theirs = settings.colours == "artwork"  # With none of the sitter's colours to keep, more can be the artist's.
    return Recipe(
        weights | dict(settings.guide_weights),
        UNIFORMITY * 2.0**-nearness,
        "contrast",
        fine_guidance,
        STROKES_SCHEDULE,
        hold=1 + 0.3 * nearness,
        looseness=1.5**-nearness,
        # Features cannot be painted with another brush than the artist's.
        repainting=(1 - 0.7 * nearness + 0.6 * theirs) * max(1 - abs(math.log2(settings.brush)), 0),
        gaudiness=1.0 + theirs,
        accenting=1 + 0.5 * theirs,
    )
