"""A whole photo as anime: the GAN draws the faces, and the synthesizer carries their look over the rest."""

from portrait_style.gan.whole_photo.painting import paint_whole_photo

__all__ = ["paint_whole_photo"]
