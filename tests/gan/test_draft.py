"""The draft's tools, and the work that it spares itself."""

import dataclasses
import gc
import weakref

import cv2
import numpy as np
import pytest

import portrait_style as ps
from portrait_style.gan.cels import features_of
from portrait_style.gan.draft import compose, hair, masks, scene
from portrait_style.gan.draft.masks import Least, outline, without_specks
from portrait_style.gan.draft.sheet import window_around
from portrait_style.parsing import portrait as parsing


def test_an_outline_lies_on_the_edge_and_is_as_heavy_at_every_angle():
    y, x = np.indices((128, 128), np.float32) - 63.5
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    line = outline((40.5 - radius).clip(0, 1))
    assert not line[np.abs(radius - 40) > 1.5].any()
    weights = np.histogram(angle, 16, weights=line)[0] / (2 * np.pi * 40 / 16)
    assert weights == pytest.approx(1.2, abs=0.15)
    assert not outline(0 * line).any() and not outline(0 * line + 1).any()


@pytest.mark.parametrize(
    ("least", "kept"), [(Least(20), (0, 1, 1)), (Least(20, width=4), (0, 0, 1)), (Least(20, in_all=900), (0, 0, 0))]
)
def test_specks_slivers_and_scant_regions_go(least, kept):
    regions = np.zeros((64, 64), np.uint8)
    regions[4:7, 4:7] = regions[20:22, 10:50] = regions[40:60, 40:60] = 1
    assert tuple(without_specks(regions, [Least(20), least])[[5, 20, 50], [5, 30, 50]]) == kept


def test_a_window_holds_its_mask_and_is_never_empty():
    mask = np.zeros((72, 200), np.float32)
    assert mask[window_around(mask, 0)].size
    mask[60:, 100:110] = 0.01
    assert window_around(mask, 5) == np.s_[48:72, 80:128]


def test_windows_do_not_show_in_the_picture(portrait, monkeypatch):
    stylizer = ps.Stylizer("azure", "gan", frame="bust", size=256)
    windowed = stylizer.render(portrait).picture.rgb
    for module in (compose, hair, masks, scene):
        monkeypatch.setattr(module, "window_around", lambda mask, margin: np.s_[0 : len(mask), 0 : mask.shape[1]])
    difference = cv2.absdiff(windowed, stylizer.render(portrait).picture.rgb)
    assert 0 < difference.mean() < 2 and cv2.blur(difference, (9, 9)).max() < 60


def test_an_avatar_parses_its_own_face_alone_and_once(portrait, monkeypatch):
    pair, parse_regions, parsed = ps.parse(np.hstack([portrait.rgb] * 2)), parsing.region_probabilities, []

    def noting(rgb, faces, parser):
        parsed.append(faces)
        return parse_regions(rgb, faces, parser)

    monkeypatch.setattr(parsing, "region_probabilities", noting)
    for frame in ("face", "bust"):
        ps.stylize(pair, "azure", "gan", faces=(1,), frame=frame, size=64)
    assert parsed == [(pair.faces[1],)]


def test_a_frames_features_are_measured_once_and_go_with_it(portrait):
    frame = dataclasses.replace(portrait)
    assert features_of(frame) is features_of(frame) is not features_of(portrait)
    light = weakref.ref(features_of(frame)[0].light)
    del frame
    gc.collect()
    assert light() is None


def test_a_vivid_wall_stays_within_what_can_be_mixed():
    wall = np.full((32, 32, 3), (0, 255, 255), np.uint8)
    wall[:, 16:] = (255, 0, 120)
    colours = scene._in_tones(wall, np.ones((32, 32), bool), (64, 64))
    assert colours.min() == 0 and colours.max() == 1
