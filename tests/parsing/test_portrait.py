import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

import portrait_style as ps
from portrait_style import Region
from portrait_style.filters import smooth
from portrait_style.images import Picture
from portrait_style.parsing import faces
from portrait_style.parsing.geometry import shrink, transform
from portrait_style.parsing.people import owners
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


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_photo_is_read_any_way_up(photo, portrait, turns):
    parsed = ps.parse(np.ascontiguousarray(np.rot90(photo, turns)))
    upright = parsed.turned(parsed.turns)
    assert np.abs(upright.faces[0].landmarks - portrait.faces[0].landmarks).max() < 0.01
    assert (np.rot90(parsed.labels, -turns) == portrait.labels).mean() > 0.99


@pytest.mark.parametrize(("style", "engine", "kept"), [("oil", "exemplar", 1), ("sakura", "gan", 0)])
def test_a_painting_keeps_the_photos_orientation_and_an_avatar_is_upright(photo, style, engine, kept):
    upright, sideways = (ps.stylize(np.ascontiguousarray(np.rot90(photo, turns)), style, engine) for turns in (0, 1))
    assert np.abs(smooth(np.rot90(upright, kept).astype(np.float32) - sideways, 3)).mean() < 4


def test_skin_colour_is_the_persons_and_not_the_lights(portrait):
    def lightness(rgb):
        face = ps.parse(rgb.clip(0, 255).astype(np.uint8), points=portrait.faces[0].landmarks).faces[0]
        return cv2.cvtColor(face.skin_colour[None, None] / 255, cv2.COLOR_RGB2Lab)[0, 0, 0]

    fair = lightness(portrait.rgb)
    for gains in (0.25, 0.53, (1.08, 0.95, 0.72), (0.8, 0.95, 1.1)):
        assert lightness(portrait.rgb * np.array(gains)) == pytest.approx(fair, abs=5)
    assert (
        lightness(portrait.rgb * (1 - portrait.mask(Region.SKIN, Region.NOSE)[..., None] * (0.5, 0.6, 0.65)))
        < fair - 12
    )


def test_lines_are_thin_lie_on_the_features_and_wait_until_asked_for(photo):
    parsed = ps.parse(photo)
    assert parsed.labels.any() and "lines" not in vars(parsed)
    lines = parsed.lines
    assert lines.shape == (375, 300) and lines.min() == 0 and 0.8 < lines.max() <= 1
    features = np.isin(parsed.labels, (Region.BROW, Region.EYE, Region.IRIS, Region.UPPER_LIP))
    assert lines[features].mean() > 8 * lines[112:130, 120:132].mean() + 0.1
    inked = (lines > 0.4).view(np.uint8)
    assert cv2.erode(inked, np.ones((4, 4), np.uint8)).sum() < 0.05 * inked.sum()


def test_the_matte_keeps_a_wisp_that_the_parser_is_too_coarse_for():
    rgb, probabilities = np.full((128, 128, 3), 230, np.uint8), np.zeros((32, 32, 7), np.float32)
    rgb[:, :64], rgb[60, 64:74], rgb[90, 64:74] = 40, 40, 135
    probabilities[:, :16, Region.HAIR] = probabilities[:, 16:, Region.BACKGROUND] = 1
    matte = ps.Portrait(Picture(rgb), (), known_probabilities=probabilities).matte
    assert matte[60, 70] > 220 and 80 < matte[90, 70] < 170 and matte[20, 70] == 0 and matte[20, 60] == 255


def test_a_person_in_a_group_owns_their_whole_arm(portrait):
    rgb, labels = np.full((400, 600, 3), 200, np.uint8), np.full((400, 600), Region.CLOTH, np.uint8)
    rgb[:, :300] = rgb[280:320, :390] = (150, 40, 40)
    face = portrait.faces[0]
    faces = tuple(face.moved(np.array([[1.0, 0, shift], [0, 1, 0]])) for shift in (0, 320))
    owned = owners(ps.Portrait(Picture(rgb), faces, known_labels=labels))
    assert (owned[300, 380], owned[260, 380]) == (0, 1)


def test_a_small_face_in_a_wide_picture_has_lines_as_fine_as_its_own_crop(portrait):
    wide = cv2.copyMakeBorder(portrait.rgb, 0, 1200, 0, 1700, cv2.BORDER_REPLICATE)
    face = np.isin(portrait.labels, (Region.SKIN, Region.NOSE, Region.EYE, Region.BROW))
    lines = ps.Portrait(Picture(wide), portrait.faces).lines[:375, :300]
    assert np.corrcoef(lines[face], portrait.lines[face])[0, 1] > 0.8


def test_a_beard_does_not_swallow_the_mouth(portrait):
    shares = portrait.probabilities.copy()
    below = round(portrait.faces[0].landmarks[33, 1] * len(shares) / len(portrait.rgb))
    shares[below:, :, -1], shares[below:, :, Region.SKIN] = shares[below:, :, Region.SKIN], 0
    labels = ps.Portrait(portrait.picture, portrait.faces, known_probabilities=shares).labels
    mouth = np.isin(portrait.labels, (Region.UPPER_LIP, Region.MOUTH, Region.LOWER_LIP))
    assert (labels == Region.BEARD).sum() > mouth.sum() and np.array_equal(labels[mouth], portrait.labels[mouth])


def test_a_photo_on_its_side_is_spared_the_finest_search(photo, monkeypatch):
    sides = []

    def propose(rgb, detector, side, least, original=faces.propose):
        sides.append(side)
        return original(rgb, detector, side, least)

    monkeypatch.setattr(faces, "propose", propose)
    assert ps.parse(cv2.resize(np.rot90(photo), None, fx=3, fy=3)).turns == -1
    assert max(sides) < faces.PASS_SIDES[-1]
