"""How the underpainting is painted over: touches, washes and the artwork's contrast."""

import cv2
import numpy as np
import pytest

from portrait_style import Region
from portrait_style.exemplar.accents import accented, head_contrasts
from portrait_style.exemplar.facets import Handling, faceted
from portrait_style.exemplar.materials import Materials
from portrait_style.exemplar.touches import Layer, scatter
from portrait_style.exemplar.washes import washed
from portrait_style.filters import smooth
from portrait_style.motion import Motion

SIZE = (200, 160)
CLOTH = Materials(np.full(SIZE[::-1], Region.CLOTH, np.uint8), 150)
NOTHING = np.zeros(SIZE[::-1], np.float32)


def grey(lightness):
    return np.dstack([lightness + NOTHING, NOTHING + 128, NOTHING + 128]).astype(np.uint8)


def brushed(colours, spared=NOTHING, brush=1):
    return faceted(colours, CLOTH, spared, scatter(SIZE, 150, brush, 0), Handling(1))


def in_washes(colours):
    return washed(colours, CLOTH, NOTHING, {Region.CLOTH: 1}, 1)


def steps(colours):
    return np.abs(np.diff(colours[..., 0].astype(int)))


@pytest.mark.parametrize("repaint", [brushed, in_washes])
def test_a_gradation_becomes_flat_tones_of_the_same_lightness(repaint):
    ramp = grey(np.arange(200) + 30)
    painted = repaint(ramp)
    assert (steps(painted) == 0).mean() > 0.5 and (steps(painted) > 3).mean() > 0.02
    assert np.abs(smooth(painted[..., 0] - ramp[..., 0].astype(np.float32), 15)).mean() < 3


@pytest.mark.parametrize("breadth", [120, 900])
def test_matt_washes_leave_no_pale_spot_on_skin(breadth):
    skin = Materials(np.full(SIZE[::-1], Region.SKIN, np.uint8), 150)
    sheen = grey(150 + 26 * np.exp(-np.square(np.indices(SIZE[::-1]) - 80).sum(0) / breadth))
    glossy, matt = (steps(washed(sheen, skin, NOTHING, {Region.SKIN: 1}, 1, matt)).max() for matt in (False, True))
    assert matt <= 3 and glossy > 10


def test_a_larger_brush_leaves_fewer_edges():
    fine, broad = ((steps(brushed(grey(np.arange(200) + 30), brush=brush)) > 0).mean() for brush in (0.6, 2))
    assert fine > 1.3 * broad


def test_touches_stop_at_a_strong_edge_and_at_what_is_spared():
    halves = grey(np.where(np.arange(200) < 100, 20, 230))
    assert np.array_equal((brushed(halves) > 125)[:, np.r_[:97, 103:200]], (halves > 125)[:, np.r_[:97, 103:200]])
    ramp = grey(np.arange(200) + 30)
    assert np.array_equal(brushed(ramp, NOTHING + 1), ramp)


def test_touches_move_with_a_video_and_fill_what_enters_it():
    layer = Layer.scattered(5, SIZE, np.random.default_rng(0))
    pan = Motion(np.dstack([NOTHING - 50, NOTHING]), NOTHING)
    moved = layer.carried(pan, SIZE).evened(SIZE, np.random.default_rng(1))
    places = {tuple(quirks): place for quirks, place in zip(moved.quirks, moved.places, strict=True)}
    staying = layer.places[:, 0] < 140
    followed = [places.get(tuple(quirks), (0, 0)) for quirks in layer.quirks[staying]]
    assert np.isclose(followed, np.add(layer.places[staying], (50, 0)), atol=0.01).mean() > 0.95
    assert (moved.places[:, 0] < 48).sum() == pytest.approx((layer.places[:, 0] < 48).sum(), rel=0.2)


@pytest.mark.parametrize("gain", [0.87, 1.18])
def test_a_head_takes_the_contrast_that_is_wanted(portrait, gain):
    face, side = portrait.faces[0], portrait.face_side
    own, colours = head_contrasts(portrait.rgb, face, side), cv2.cvtColor(portrait.rgb, cv2.COLOR_RGB2YCrCb)
    skin = Materials(np.ones_like(portrait.labels), side)
    nowhere = np.zeros(portrait.labels.shape, np.float32)
    result = accented(colours, skin, nowhere, nowhere, face, gain * own)
    reached = head_contrasts(cv2.cvtColor(result, cv2.COLOR_YCrCb2RGB), face, side)
    assert reached[:, 0] / own[:, 0] == pytest.approx([gain] * 4, abs=0.07)
