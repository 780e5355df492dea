import cv2
import numpy as np
import pytest

import portrait_style as ps
from portrait_style.exemplar import enlarging, painting
from portrait_style.filters import smooth, strips
from portrait_style.parsing.geometry import shrink
from portrait_style.patchsynth import Synthesis


def test_grain_copied_along_an_identity_field_restores_the_style(monkeypatch):
    monkeypatch.setattr("portrait_style.filters.STRIP_PIXELS", 300)
    style = np.random.default_rng(0).integers(80, 176, (63, 50, 3), np.uint8)
    half, grain = enlarging._halved(style)
    synthesis, wanted = Synthesis(half, np.dstack(np.meshgrid(range(25), range(31)))), style[:61, :49]
    doubled = np.vstack([enlarging._doubled(synthesis, grain, rows, 49) for rows in strips(wanted)])
    assert np.abs(doubled + 128 - wanted).max() <= 1


@pytest.mark.parametrize("size", [701, 1401])
def test_a_print_from_half_size_strokes_is_the_same_painting_with_as_much_grain(portrait, size, monkeypatch):
    monkeypatch.setattr(painting, "WORKING_PIXELS", (160 * 200, 160 * 200))
    stylizer = ps.Stylizer("oil", size=size)
    halved = np.array(stylizer(portrait))
    monkeypatch.setattr(enlarging, "FINE_GROWTH", 100)
    whole = np.array(stylizer(portrait))
    small = np.float32(stylizer(portrait, size=200))
    ours, theirs = (np.abs(smooth(shrink(one, 160, 200) - small, 1)).mean() for one in (halved, whole))
    assert ours < theirs + 1
    ours, theirs = (np.abs(cv2.Laplacian(one, cv2.CV_32F)).mean() for one in (halved, whole))
    assert ours == pytest.approx(theirs, rel=0.25) and not np.array_equal(halved, whole)
