"""Writes the built-in anime styles from the numbers below. Run it whenever the generator or the drafts change.

A style's picture is the astronaut as drawn in it, so no style holds a piece of anyone's drawing.
"""

import dataclasses
import tempfile
from pathlib import Path

import numpy as np
from PIL import ImageColor

import portrait_style as ps
from portrait_style.gan.engine import open_generator
from portrait_style.gan.inking import Inking
from portrait_style.gan.look import Look, hair_tones, iris_tones
from portrait_style.images import Picture
from portrait_style.models import Models
from portrait_style.networks.architecture import DRAFT_SIZE
from portrait_style.networks.eye_shape import PLAIN_EYES
from portrait_style.styles.files import Style, write_style

SKIN = "#fbe0cc"
ROUND = PLAIN_EYES._replace(
    width=0.6,
    upper=0.46,
    lower=0.44,
    upper_roundness=2.0,
    lower_roundness=2.2,
    lash=0.12,
    wing=0.14,
    iris=0.37,
    glint=0.3,
    second_glint=0.22,
)
GENTLE = ROUND._replace(upper=0.36, lower=0.32, tilt=-0.02, iris=0.35, wing=0.2)
BOLD = GENTLE._replace(upper=0.3, lower=0.28, tilt=0.2, upper_roundness=1.6, lash=0.14, wing=0.26, wing_lift=0.25)
FRANK = PLAIN_EYES._replace(
    width=0.52, upper=0.26, lower=0.22, upper_roundness=1.9, lower_roundness=1.8, iris=0.27, wing=0.05
)
KEEN = FRANK._replace(upper=0.18, lower=0.17, tilt=0.18, upper_skew=0.2, iris=0.24, lash=0.095)

# Eyes, iris, hair and the depth of shade.
STYLES = {
    "azure": (ROUND, "#2f7fd6", "#5b9be0", 0.15),
    "blonde": (GENTLE, "#3a9ad0", "#f2d078", 0.14),
    "chestnut": (GENTLE, "#a8602c", "#80503a", 0.17),
    "crimson": (BOLD, "#d89a28", "#c23a3c", 0.2),
    "mint": (ROUND, "#2aa878", "#7fd4ae", 0.14),
    "raven": (BOLD, "#7a4a40", "#2e2d3c", 0.2),
    "sakura": (ROUND, "#c84a86", "#f4a6c0", 0.13),
    "silver": (GENTLE, "#6a86c8", "#cfd2e0", 0.16),
    "violet": (BOLD, "#9a4ad0", "#9a7ad2", 0.17),
    "ash": (KEEN, "#5a86a8", "#8d929c", 0.22),
    "ink": (KEEN, "#5a4034", "#26262e", 0.25),
    "navy": (FRANK, "#3f6fb0", "#303f68", 0.21),
    "umber": (FRANK, "#7c5028", "#54392a", 0.2),
}


def colour(name: str) -> np.ndarray:
    return np.array(ImageColor.getrgb(name)) / 255


if __name__ == "__main__":
    generator = open_generator(None, Models())
    assert isinstance(generator, Inking)
    for name, (eyes, iris, hair, shade) in STYLES.items():
        irises = iris_tones(0.5 * colour(iris), colour(iris))
        look = Look(np.array(eyes), irises, hair_tones(colour(hair)), colour(SKIN), np.array([shade]))
        prepared = {"code": generator.plain_code, "look": look.packed()}
        style = Style(Picture(np.zeros((8, 8, 3), np.uint8)), "gan", prepared, generator.file.fingerprint)
        with tempfile.TemporaryDirectory() as folder:
            write_style(blank := Path(folder, "blank.style"), style)
            stylizer = ps.Stylizer(blank, "gan", skin="reference", size=DRAFT_SIZE)
        drawn = stylizer.render(Path(__file__).with_name("astronaut.webp")).picture
        write_style(ps.builtin_styles()[name].path, dataclasses.replace(style, picture=drawn))
