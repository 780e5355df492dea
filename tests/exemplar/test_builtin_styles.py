import pytest

import portrait_style as ps
from portrait_style.exemplar.artwork import Artwork
from portrait_style.exemplar.materials import BACKGROUND, CLOTH, HAIR, SKIN

EXEMPLARS = {name: style.path for name, style in ps.builtin_styles().items() if style.engine == "exemplar"}
OF_ONE_HUE = {"charcoal", "sketch"}
WITH_LINES = {"charcoal", "crayon", "sketch", "watercolour"}


@pytest.mark.parametrize("name", EXEMPLARS)
def test_each_is_read_as_its_medium(name):
    portrait = ps.parse(EXEMPLARS[name])
    assert len(portrait.faces) == 1
    assert min((portrait.labels == region).mean() for region in (BACKGROUND, SKIN, HAIR, CLOTH)) > 0.1
    palette = Artwork(portrait).palette
    assert palette.colourfulness == pytest.approx(0 if name in OF_ONE_HUE else 1, abs=0.1)
    assert (palette.drawn > 0.4) == (name in WITH_LINES)
    # Bare paper would lighten a sitter's skin.
    assert palette.bareness < 0.1 or name in OF_ONE_HUE
