import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

import portrait_style as ps
from portrait_style import Region
from portrait_style.images import Picture
from portrait_style.parsing import faces
from portrait_style.parsing.geometry import shrink, transform
from portrait_style.parsing.regions import PALETTE

ANCHORS = np.array([(128, 101), (172, 104), (149, 141)])


def test_the_face_and_its_regions(portrait):
    (face,) = portrait.faces
    assert face.landmarks.shape == (68, 2)
    assert np.abs(face.anchors - ANCHORS).max() < 4
    x0, y0, x1, y1 = face.box
    assert x0 < 115 and x1 > 185 and y0 < 95 and y1 > 165
    places = {(125, 125): 1, (150, 30): 2, (150, 330): 3, (260, 100): 0}
    assert {place: portrait.coarse[place[::-1]] for place in places} == places
    assert portrait.labels.shape == portrait.coarse.shape == (375, 300)
    assert portrait.labels.dtype == portrait.coarse.dtype == np.uint8


def test_each_part_is_drawn_at_its_place(portrait):
    def middle(region):
        return np.argwhere(portrait.labels == region).mean(0)[0]

    heights = [
        middle(region)
        for region in (Region.BROW, Region.IRIS, Region.NOSE, Region.UPPER_LIP, Region.MOUTH, Region.LOWER_LIP)
    ]
    assert heights == sorted(heights)
    assert portrait.rgb[portrait.labels == Region.IRIS].mean() < portrait.rgb[portrait.labels == Region.EYE].mean()
    assert np.all(portrait.coarse[portrait.labels >= Region.GLASSES] == 1)


def test_masks_have_soft_edges(portrait):
    hair = portrait.mask(Region.HAIR)
    assert hair.sum() == pytest.approx((portrait.labels == Region.HAIR).sum(), rel=0.02)
    assert ((hair > 0.1) & (hair < 0.9)).sum() > 200


def test_faces_come_largest_first(pair):
    assert [face.frame.x < 300 for face in ps.parse(pair).faces] == [True, False]


@pytest.mark.parametrize(("degrees", "scale", "side"), [(35, 1, 500), (-25, 3.2, 340), (0, 0.4, 1500), (0, 6, 2400)])
def test_tilted_tight_small_and_large_faces(photo, degrees, scale, side):
    matrix = cv2.getRotationMatrix2D((150, 120), degrees, scale) + np.array(
        [[0, 0, side / 2 - 150], [0, 0, side / 2 - 120]]
    )
    (face,) = ps.parse(cv2.warpAffine(photo, matrix, (side, side), borderValue=(200, 200, 190))).faces
    assert np.abs(face.anchors - transform(ANCHORS, matrix)).max() < 6 * scale


@pytest.mark.parametrize("name", ["oil", "pointillist", "sketch", "watercolour"])
def test_artworks_are_parsed(name):
    parsed = ps.parse(ps.builtin_styles()[name].path)
    assert len(parsed.faces) == 1
    assert [parsed.coarse[y, x] for x, y in ((730, 200), (400, 290), (400, 130), (400, 900))] == [0, 1, 2, 3]


@pytest.mark.parametrize("picture", [data.coffee, data.brick, data.rocket, lambda: np.zeros((1, 1), np.uint8)])
def test_pictures_without_a_face(picture):
    parsed = ps.parse(picture())
    assert parsed.faces == ()
    assert parsed.labels.shape == picture().shape[:2]


def test_too_many_faces_are_refused(pair, monkeypatch):
    monkeypatch.setattr(faces, "MOST_FACES", 1)
    with pytest.raises(ps.InputError, match="more than 1 faces"):
        ps.parse(pair)


def test_a_mirrored_view_keeps_landmarks_and_regions_with_the_pixels(portrait):
    mirrored = portrait.viewed(np.array([[-1.0, 0, 299], [0, 1, 0]]), (300, 375))
    assert np.array_equal(mirrored.rgb, portrait.rgb[:, ::-1])
    assert np.allclose(mirrored.faces[0].landmarks[36], (299, 0) + portrait.faces[0].landmarks[45] * (-1, 1), atol=0.01)
    assert (mirrored.coarse == portrait.coarse[:, ::-1]).mean() > 0.99


def test_edges_follow_colour_more_finely_than_the_networks_grid():
    rgb = np.full((64, 64, 3), 230, np.uint8)
    edge = 32 + np.where(np.arange(64) % 4 < 2, 2, -2)
    hair = np.arange(64) < edge[:, None]
    rgb[hair] = 40
    probabilities = np.zeros((16, 16, 7), np.float32)
    probabilities[..., Region.HAIR] = np.clip((10 - np.arange(16) - 0.5) / 4, 0, 1)
    probabilities[..., Region.BACKGROUND] = 1 - probabilities[..., Region.HAIR]
    parsed = ps.Portrait(Picture(rgb), (), known_probabilities=probabilities)
    assert np.array_equal(parsed.labels == Region.HAIR, hair)


def test_the_parse_command_writes_labels_that_come_back_from_an_editor(photo, portrait, command, tmp_path):
    Image.fromarray(photo).save(tmp_path / "me.png")
    assert command("parse", tmp_path / "me.png", "-o", tmp_path / "labels.png")[0] == 0
    written = Image.open(tmp_path / "labels.png")
    assert written.mode == "P"
    assert np.array_equal(written, portrait.labels)
    edited = np.array(written.convert("RGB"))
    edited[:40, :40] = PALETTE[Region.HAT]
    Image.fromarray(edited).save(tmp_path / "edited.png")
    corrected = portrait.with_labels(tmp_path / "edited.png")
    assert np.all(corrected.coarse[:40, :40] == 3)
    assert np.array_equal(corrected.labels[45:], portrait.labels[45:])
    with pytest.raises(ps.InputError, match=r"200×375.*300×375"):
        portrait.with_labels(shrink(portrait.labels, 200, 375))
