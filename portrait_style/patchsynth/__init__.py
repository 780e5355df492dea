"""Guided patch synthesis. Nothing at this level knows of faces."""

from portrait_style.patchsynth.mending import Mender
from portrait_style.patchsynth.schedule import Effort, Schedule
from portrait_style.patchsynth.synthesizer import (
    Guide,
    InitialField,
    Synthesis,
    load_kernels,
    synthesize,
    synthesize_with_field,
    vote,
)

__all__ = [
    "Effort",
    "Guide",
    "InitialField",
    "Mender",
    "Schedule",
    "Synthesis",
    "load_kernels",
    "synthesize",
    "synthesize_with_field",
    "vote",
]
