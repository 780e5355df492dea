"""A whole photo as anime: the GAN draws the faces, and the synthesizer carries their look over the rest."""

from portrait_style.hybrid.painting import paint_hybrid

__all__ = ["paint_hybrid"]
