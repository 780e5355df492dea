"""What a painting must keep of its sitter, and what it must not take from the artwork."""

import cv2
import numpy as np
import pytest

import portrait_style as ps
from portrait_style import Region
from portrait_style.exemplar.artwork import Artwork
from portrait_style.exemplar.features import shade_under_chins
from portrait_style.exemplar.painting import compose
from portrait_style.filters import blend, smooth
from portrait_style.images import Picture
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import hull_mask
from portrait_style.parsing.regions import CHANNELS
from portrait_style.result import Trace


@pytest.fixture(scope="module")
def artwork():
    return ps.parse(ps.builtin_styles()["oil"].path).fitted(500)


def altered(portrait, rgb, labels=None):
    return ps.Portrait(Picture(rgb), portrait.faces, known_labels=portrait.labels if labels is None else labels)


def dimmed(portrait, mask, gains):
    return blend(portrait.rgb, (portrait.rgb * np.array(gains)).astype(np.uint8), mask.astype(np.float32))


def lab(picture, where):
    return cv2.cvtColor(np.float32(picture) / 255, cv2.COLOR_RGB2Lab)[where].mean(0)


def chin_of(portrait):
    chin = hull_mask(portrait.faces[0].landmarks[[4, 6, 8, 10, 12]], portrait.labels.shape)
    return chin & (portrait.labels == Region.SKIN)


def grain(picture, where):
    grey = cv2.cvtColor(np.array(picture), cv2.COLOR_RGB2GRAY).astype(np.float32)
    return [np.abs(cv2.Sobel(grey, -1, *order))[where].mean() for order in ((1, 0), (0, 1))]


def inner(portrait, region):
    return cv2.erode((portrait.labels == region).view(np.uint8), np.ones((11, 11), np.uint8)) > 0


@pytest.mark.parametrize("style", ["oil", "watercolour"])
def test_dark_skin_and_dark_hair_stay_dark(portrait, style, monkeypatch):
    # Darkened, with her eyes and teeth, she is rightly read as a fair woman in shadow.
    monkeypatch.setattr(Face, "skin_colour", np.float32((110, 75, 55)))
    sitter = altered(portrait, dimmed(portrait, np.isin(portrait.coarse, (1, 2)), (0.5, 0.4, 0.33)))
    painted = ps.stylize(sitter, style)
    for region in (Region.SKIN, Region.HAIR):
        where = portrait.labels == region
        assert abs(lab(painted, where)[0] - lab(sitter.rgb, where)[0]) < 12
    skin = portrait.labels == Region.SKIN
    assert lab(ps.stylize(sitter, style, colours="artwork"), skin)[0] > lab(sitter.rgb, skin)[0] + 20


def test_a_grey_artwork_gives_a_grey_picture(portrait, artwork):
    grey = cv2.cvtColor(artwork.rgb, cv2.COLOR_RGB2GRAY)[..., None].repeat(3, 2)
    assert np.ptp(ps.stylize(portrait, altered(artwork, grey)), axis=2).max() <= 4


def test_the_sitters_beard_stays_and_the_artworks_stays_off(portrait, artwork):
    def bearded(one):
        return altered(
            one, dimmed(one, chin_of(one), 0.25), np.where(chin_of(one), Region.BEARD, one.labels).astype("B")
        )

    def chin_over_cheek(picture):
        return lab(picture, chin_of(portrait))[0] / lab(picture, portrait.labels == Region.NOSE)[0]

    assert chin_over_cheek(ps.stylize(bearded(portrait), artwork)) < 0.55
    assert chin_over_cheek(ps.stylize(portrait, bearded(artwork))) > 0.8


def test_the_artworks_teeth_and_lipstick_stay_off_closed_lips(portrait, artwork):
    mouth = np.isin(portrait.labels, (Region.UPPER_LIP, Region.MOUTH, Region.LOWER_LIP))
    closed = np.where(mouth[..., None], np.uint8([150, 85, 80]), portrait.rgb)
    blue = np.where(np.isin(artwork.labels, (Region.UPPER_LIP, Region.LOWER_LIP))[..., None], (0, 0, 255), artwork.rgb)
    painted = np.array(ps.stylize(altered(portrait, closed), altered(artwork, blue.astype(np.uint8))))
    assert np.percentile(painted[mouth][:, 1], 98) < np.median(painted[portrait.labels == Region.NOSE][:, 1])
    assert lab(painted, mouth)[2] > 0


@pytest.mark.parametrize("axis", [0, 1])
def test_strokes_run_as_the_sitters_hair_does(portrait, artwork, axis):
    def combed(one, along, depth):
        strands = np.random.default_rng(0).normal(0, depth, 600)[np.indices(one.labels.shape)[1 - along]]
        rgb = np.where((one.labels == Region.HAIR)[..., None], (130 + strands[..., None]).clip(0, 255), one.rgb)
        return altered(one, rgb.astype(np.uint8))

    strokes = ps.Stylizer(combed(artwork, 0, 30)).render(combed(portrait, axis, 8)).trace.assembled
    across = grain(strokes, inner(portrait, Region.HAIR))
    assert across[axis] > 1.5 * across[1 - axis]


def test_clothes_keep_their_pattern_under_an_artwork_that_has_none(portrait, artwork):
    head = artwork.viewed(np.array([[1.0, 0, 0], [0, 1, 0]]), (400, 235))
    bands = np.where(np.arange(375) // 30 % 2, 200, 60)[:, None].repeat(300, 1).astype(np.uint8)
    sitter = altered(portrait, np.where((portrait.labels == Region.CLOTH)[..., None], bands[..., None], portrait.rgb))
    painted, cloth = np.array(ps.stylize(sitter, head)), inner(portrait, Region.CLOTH)
    assert np.corrcoef(painted[cloth][:, 1], bands[cloth])[0, 1] > 0.85


def test_scene_says_how_much_of_the_background_is_depicted(portrait, artwork):
    bands = np.where(np.arange(375) // 40 % 2, 200, 90)[:, None].repeat(300, 1).astype(np.uint8)
    sitter = altered(portrait, np.where((portrait.labels == 0)[..., None], bands[..., None], portrait.rgb))
    wall = inner(portrait, Region.BACKGROUND)
    none, whole = (np.array(ps.stylize(sitter, artwork, scene=scene))[wall][:, 1] for scene in (0, 1))
    assert abs(np.corrcoef(none, bands[wall])[0, 1]) < 0.3 < 0.75 < np.corrcoef(whole, bands[wall])[0, 1]


def test_a_line_drawing_gives_lines_on_bare_paper(portrait, artwork):
    drawing = (245 - 220 * artwork.lines).astype(np.uint8)[..., None].repeat(3, 2)
    drawn = np.array(ps.stylize(portrait, altered(artwork, drawing)))[..., 1].astype(np.float32)
    assert np.median(drawn) > 205
    assert np.corrcoef((smooth(drawn, 3) - drawn).ravel(), portrait.lines.ravel())[0, 1] > 0.6


def test_a_drawing_keeps_a_dark_beard_dark_and_hatches_dark_cloth(portrait):
    dark = chin_of(portrait) | (portrait.labels == Region.CLOTH)
    labels = np.where(chin_of(portrait), Region.BEARD, portrait.labels).astype("B")
    sitter = altered(portrait, np.where(dark[..., None], np.uint8(30), portrait.rgb), labels)
    drawing = altered(portrait, (245 - 200 * portrait.lines).astype(np.uint8)[..., None].repeat(3, 2))
    drawn = ps.stylize(sitter, drawing)
    assert lab(drawn, chin_of(portrait))[0] < 0.6 * lab(drawn, portrait.labels == Region.NOSE)[0]
    assert sum(grain(drawn, inner(sitter, Region.CLOTH))) > 3 * sum(grain(drawn, inner(sitter, Region.BACKGROUND)))


def test_dull_eyes_are_painted_clear(portrait, artwork):
    eyes = np.isin(portrait.labels, (Region.EYE, Region.IRIS))
    dull = np.where(eyes[..., None], portrait.rgb // 3 + 60, portrait.rgb)
    painted = np.array(ps.stylize(altered(portrait, dull), artwork))
    assert painted[eyes][:, 1].std() > 1.6 * dull[eyes][:, 1].std()


def test_no_stroke_comes_from_the_artworks_features(portrait, artwork):
    eyes = np.isin(artwork.labels, (Region.EYE, Region.IRIS))
    marked = np.where(eyes[..., None], np.uint8([0, 0, 255]), artwork.rgb)
    trace = ps.Stylizer(altered(artwork, marked)).render(portrait).trace
    assert trace.assembled[portrait.coarse == 1][:, 2].max() < 160 < trace.source[..., 2].max()


@pytest.mark.parametrize("wall", ["grey", "of the skin's colour"])
def test_a_hand_that_the_parser_doubted_is_painted_as_skin(portrait, artwork, wall):
    skin, ground = np.median(portrait.rgb[portrait.labels == Region.NOSE], 0), portrait.labels == Region.BACKGROUND
    hand = np.zeros_like(ground)
    hand[150:190, 190:260] = ground[150:190, 190:260]
    rgb, shares = portrait.rgb.copy(), np.eye(7, dtype=np.float32)[CHANNELS[portrait.labels]]
    rgb[ground] = 110 if wall == "grey" else skin
    rgb[hand], shares[hand, :2] = skin, (0.8, 0.2)
    photo = ps.Portrait(Picture(rgb), portrait.faces, known_probabilities=shares)
    assert (lab(ps.stylize(photo, artwork), hand)[2] > 10) == (wall == "grey")
    assert lab(ps.stylize(altered(photo, rgb), artwork), hand)[2] < 10  # A user's labels are obeyed.


def test_a_face_stands_out_from_a_background_of_its_own_colour(portrait, artwork):
    skin = np.median(artwork.rgb[artwork.labels == Region.SKIN], 0).astype(np.uint8)
    rgb = artwork.rgb.copy()
    rgb[artwork.labels == Region.BACKGROUND] = skin
    rgb[artwork.labels == Region.CLOTH] = 250  # Or both would be taken for bare paper.
    painted = ps.stylize(portrait, altered(artwork, rgb))
    face, ground = (lab(painted, portrait.labels == region)[0] for region in (Region.SKIN, Region.BACKGROUND))
    assert abs(face - ground) > 8


@pytest.mark.parametrize("style", ["sketch", "charcoal"])
def test_a_drawing_shades_dark_skin_and_a_beard_darker_still(portrait, style):
    rgb = dimmed(portrait, portrait.coarse == 1, (0.5, 0.36, 0.28))
    rgb[chin_of(portrait)] //= 2
    faces = tuple(Face(face.landmarks) for face in portrait.faces)  # So that their skin is read again.
    labels = np.where(chin_of(portrait), Region.BEARD, portrait.labels).astype("B")
    drawing = ps.Stylizer(style)
    fair, dark = drawing(portrait), drawing(ps.Portrait(Picture(rgb), faces, known_labels=labels))
    skin = labels == Region.SKIN
    assert lab(dark, skin)[0] < 0.75 * lab(fair, skin)[0]
    assert lab(dark, chin_of(portrait))[0] < 0.7 * lab(dark, skin)[0]


def test_a_drawing_models_the_skin_that_it_shades_all_over(portrait, monkeypatch):
    monkeypatch.setattr(Face, "skin_colour", np.float32((110, 75, 55)))
    sitter = altered(portrait, dimmed(portrait, portrait.coarse == 1, (0.5, 0.4, 0.33)))
    photo, drawn = (smooth(np.array(one)[..., 1], 2) for one in (sitter.rgb, ps.stylize(sitter, "sketch")))
    skin = inner(portrait, Region.SKIN)
    assert drawn[skin].std() > 2.1 * photo[skin].std()


def test_scarce_cloth_lends_no_stains(portrait, artwork):
    rgb, labels, cloth = artwork.rgb.copy(), artwork.labels.copy(), artwork.labels == Region.CLOTH
    blots = smooth(np.random.default_rng(0).normal(size=labels.shape).astype(np.float32), 2) > 0
    rgb[cloth] = np.where(blots[cloth, None], (190, 90, 90), (70, 150, 150))
    labels[cloth & (np.cumsum(cloth).reshape(cloth.shape) > 0.25 * artwork.face_side**2)] = Region.BACKGROUND
    grey = np.where((portrait.labels == Region.CLOTH)[..., None], np.uint8(120), portrait.rgb)
    painted = np.array(ps.stylize(altered(portrait, grey), altered(artwork, rgb, labels)), np.float32)
    assert (painted[..., 0] - painted[..., 1])[inner(portrait, Region.CLOTH)].std() < 12


def test_a_chin_in_flat_light_casts_a_shadow(portrait):
    flat, face = np.full_like(portrait.rgb, 180), portrait.faces[0]
    shade_under_chins(flat, np.full_like(portrait.labels, Region.SKIN), [face])
    (x, y), step = face.landmarks[8].round().astype(int), round(0.04 * portrait.face_side)
    assert flat[y - step, x, 0] == 180 and flat[y + step, x, 0] < 160


def test_the_artworks_colours_include_its_lips(portrait, artwork):
    lips = (Region.UPPER_LIP, Region.LOWER_LIP)
    blue = np.where(np.isin(artwork.labels, lips)[..., None], np.uint8([60, 60, 220]), artwork.rgb)
    assert lab(ps.stylize(portrait, altered(artwork, blue), colours="artwork"), np.isin(portrait.labels, lips))[2] < 0


def test_a_repainted_face_takes_no_scars_from_the_artworks_outlines(portrait, artwork):
    def outline(one):
        return cv2.morphologyEx((one.coarse == 1).view(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0

    style = Artwork(altered(artwork, np.where(outline(artwork)[..., None], np.uint8(0), artwork.rgb)))
    sitter = portrait.resized(450, 562)
    pictures = (compose(sitter, style, ps.Settings(), Trace(), still=still).picture[..., 1] for still in (False, True))
    plain, repainted = (smooth(one, 4) - one.astype(np.float32) for one in pictures)
    face = hull_mask(sitter.faces[0].landmarks, sitter.labels.shape) & inner(sitter, Region.SKIN)
    assert np.abs(repainted - plain)[face].mean() > 3
    assert repainted[face].max() < 100  # A black line would be about 150.


def test_a_dark_sitter_is_not_paled_by_fair_company(portrait, monkeypatch):
    dark = dimmed(portrait, portrait.coarse == 1, (0.5, 0.4, 0.33))
    width, skin = dark.shape[1], inner(portrait, Region.SKIN)
    tones = np.float32([(110, 75, 55), (225, 180, 155)])
    monkeypatch.setattr(Face, "skin_colour", property(lambda face: tones[int(face.frame.x > width)]))

    def first_of(*people):
        faces = [Face(portrait.faces[0].landmarks + np.float32((place * width, 0))) for place in range(len(people))]
        labels = np.hstack([portrait.labels] * len(people))
        group = ps.Portrait(Picture(np.hstack(people)), tuple(faces), known_labels=labels)
        return lab(np.array(ps.stylize(group, "sketch"))[:, :width], skin)[0]

    assert abs(first_of(dark, portrait.rgb, portrait.rgb) - first_of(dark)) < 5


def in_one_hue(artwork, curve):
    """Its skin's lightness, from darkest to lightest, is spread along `curve`."""
    grey = cv2.cvtColor(artwork.rgb, cv2.COLOR_RGB2GRAY)
    ranks = np.percentile(grey[artwork.labels == Region.SKIN], np.linspace(1, 99, len(curve)))
    return altered(artwork, (np.interp(grey, ranks, curve)[..., None] * (1, 0.8, 0.55)).astype(np.uint8))


def test_a_bronze_gives_a_sitter_who_gleams_all_over(portrait, artwork):
    bronze, chalk = (in_one_hue(artwork, curve) for curve in ((30, 70, 95, 130, 250), (110, 140, 150, 160, 175)))
    plain = altered(portrait, np.where((portrait.coarse == 3)[..., None], np.uint8(40), portrait.rgb))
    cast, drawn = (np.array(ps.stylize(plain, one))[..., 0] for one in (bronze, chalk))
    skin, cloth = inner(portrait, Region.SKIN), inner(portrait, Region.CLOTH)
    assert np.percentile(cast[skin], 98) > 1.5 * np.median(cast[skin])
    assert np.percentile(drawn[skin], 98) < 1.3 * np.median(drawn[skin])
    assert np.median(cast[cloth]) > 0.5 * np.median(cast[skin])
    assert not Artwork(chalk).palette.is_brushed


def test_a_pale_iris_is_not_left_blank(portrait):
    eyes = np.isin(portrait.labels, (Region.EYE, Region.IRIS))
    under_lashes = eyes & np.roll(eyes, 2, 0)
    pale = np.where(eyes[..., None], np.where(under_lashes[..., None], np.uint8(170), np.uint8(20)), portrait.rgb)
    drawn = ps.stylize(altered(portrait, pale), "sketch")
    iris = under_lashes & (portrait.labels == Region.IRIS)
    assert lab(drawn, iris)[0] < 0.6 * lab(drawn, inner(portrait, Region.SKIN))[0]


def test_stubble_is_warmed_with_the_skin_around_it(portrait, artwork):
    chin, cold = chin_of(portrait), altered(portrait, (portrait.rgb * (0.8, 0.95, 1)).astype(np.uint8))
    labels = np.where(chin, Region.BEARD, portrait.labels).astype(np.uint8)
    painted = ps.stylize(altered(cold, dimmed(cold, chin, 0.85), labels), artwork)
    assert lab(painted, chin)[1:].sum() > 0.65 * lab(painted, labels == Region.SKIN)[1:].sum()


def test_a_parsed_photo_that_was_painted_before_gives_the_same_picture(portrait, artwork):
    stylizer, used = ps.Stylizer(artwork), altered(portrait, portrait.rgb)
    for settings in ({}, {"strength": 0.9}, {"scene": 1}, {"colours": "photo"}, {}):
        assert np.array_equal(stylizer(used, **settings), stylizer(altered(portrait, portrait.rgb), **settings))


def test_the_paper_preset_paints_eyes_behind_dark_glasses(portrait, artwork):
    eyes = np.isin(portrait.labels, (Region.EYE, Region.IRIS))
    lenses = cv2.dilate(eyes.view(np.uint8), np.ones((9, 9), np.uint8)) > 0
    sitter = altered(portrait, portrait.rgb, np.where(lenses, Region.GLASSES, portrait.labels).astype("B"))
    blue = np.where(np.isin(artwork.labels, (Region.EYE, Region.IRIS))[..., None], np.uint8([0, 0, 255]), artwork.rgb)
    assert lab(ps.stylize(sitter, altered(artwork, blue), preset="paper"), eyes)[2] < -30
