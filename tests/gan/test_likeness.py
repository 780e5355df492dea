"""What an avatar takes from its sitter, and what from its reference."""

import dataclasses

import cv2
import numpy as np
import pytest

import portrait_style as ps
from portrait_style import Region
from portrait_style.gan.draft.clothes import in_pieces
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.locks import grain_of, usual_flow
from portrait_style.gan.look import Look
from portrait_style.images import Picture
from portrait_style.networks.eye_shape import Manner
from portrait_style.parsing.faces import Face
from portrait_style.parsing.traits import Traits
from portrait_style.styles import DEMO_PHOTO

EYE = np.s_[108:150, 72:118]


def avatar(photo, style="azure", size=256, **settings):
    return np.array(ps.stylize(photo, style, "gan", size=size, **settings)).astype(int)


def blue(picture):
    return picture[..., 2] > picture[..., 0] + 60


def relabelled(portrait, old, new):
    return np.where(portrait.labels == old, new, portrait.labels).astype(np.uint8)


def with_traits(portrait, **traits):
    face = portrait.faces[0]
    sample = dataclasses.replace(face.sample)
    vars(sample)["traits"] = Traits(**traits)
    return dataclasses.replace(portrait, faces=(dataclasses.replace(face, sample=sample),))


def test_shut_eyes_stay_shut(portrait):
    points = portrait.faces[0].landmarks.copy()
    points[[37, 38, 43, 44]] = points[[41, 40, 47, 46]]
    assert blue(avatar(portrait, hair="photo")[EYE]).sum() > 60
    assert blue(avatar(portrait, hair="photo", points=points[None])[EYE]).sum() == 0


def test_the_eyes_look_where_the_sitters_do(portrait):
    def iris_x(share):
        rgb = portrait.rgb.copy()
        for eye in (portrait.faces[0].landmarks[36:42], portrait.faces[0].landmarks[42:48]):
            cv2.fillPoly(rgb, [eye.round().astype(np.int32)], (230, 230, 230))
            cv2.circle(rgb, (eye.mean(0) + share * (eye[3] - eye[0])).round().astype(int).tolist(), 4, (0, 0, 0), -1)
        return np.nonzero(blue(avatar(rgb, hair="photo", points=portrait.faces[0].landmarks[None])[EYE]))[1].mean()

    assert iris_x(0.25) > iris_x(-0.25) + 5


@pytest.mark.parametrize("strength", [0, 0.25, 1])
def test_every_strength_gives_an_eye_with_a_white_and_a_pupil(portrait, strength):
    eye = avatar(portrait, strength=strength)[120:138, 78:112]
    assert eye.min(2).max() > 215 and eye.max(2).min() < 70


def test_the_size_of_a_references_eyes_is_read_from_its_picture(portrait):
    def height(name):
        reference = avatar(portrait, name, skin="reference").astype(np.uint8)
        eyes = Manner(*Look.unpacked(ps.Stylizer(reference, "gan").engine.prepared_style().prepared["look"]).eyes)
        return eyes.upper + eyes.lower

    assert height("azure") > 1.3 * height("ash")


def test_a_head_covering_is_not_dyed_and_a_mask_stays_on(portrait):
    assert blue(avatar(portrait)[:100]).mean() > 0.15
    assert blue(avatar(portrait, labels=relabelled(portrait, Region.HAIR, Region.HAT))[:100]).mean() < 0.01
    rgb, labels, points = portrait.rgb.copy(), portrait.labels.copy(), portrait.faces[0].landmarks
    for picture, value in ((rgb, (40, 200, 90)), (labels, int(Region.CLOTH))):
        cv2.fillPoly(picture, [points[[*range(2, 15), 29]].round().astype(np.int32)], value)
    mouth = avatar(ps.Portrait(ps.parse(rgb).picture, portrait.faces, known_labels=labels))[178:205, 108:148]
    assert (mouth[..., 1] > mouth[..., 0] + 60).all()


def test_a_raised_hand_is_left_out_of_an_avatar(portrait):
    labels, face = portrait.labels.copy(), portrait.faces[0]
    cheek = face.landmarks[3] - (0.3 * face.frame.side, 0)
    cv2.circle(labels, cheek.round().astype(int).tolist(), round(0.35 * face.frame.side), int(Region.SKIN), -1)
    plain, raised = (
        avatar(portrait, labels=one, background="clear")[..., 3] > 128 for one in (portrait.labels, labels)
    )
    assert (raised & ~plain).mean() < 0.025  # The hand would fill a tenth.


def test_noisy_cloth_is_flat_and_has_a_seam_only_between_two_dyes():
    cloth = np.random.default_rng(0).normal(0.3, 0.03, (64, 64, 3)).astype(np.float32)
    cloth[:, 32:, 0] += 0.5
    flat, seams = in_pieces(cloth, np.ones((64, 64), bool), (128, 128), 5)
    assert flat[:, :56].std() < 0.005 and flat[:, 72:, 0].min() > 0.75
    assert seams[:, 60:68].max(1).min() > 0.5 and seams[:, :56].max() == seams[:, 72:].max() == 0


@pytest.mark.parametrize(("top", "drawn"), [(8, True), (30, False)])
def test_a_shadow_on_cloth_is_drawn_only_where_it_falls_from_an_edge(top, drawn):
    cloth, known = np.full((64, 64, 3), 0.7, np.float32), np.indices((64, 64))[0] >= 8
    cloth[top : top + 14, 24:40] = 0.56
    flat = in_pieces(cloth, known, (64, 64), 1)[0]
    assert (flat[top + 7, 32, 0] < 0.85 * flat[56, 8, 0]) == drawn


def test_a_bust_shows_a_whole_head_even_from_a_tight_crop(portrait):
    for photo in (portrait.rgb, portrait.rgb[55:]):
        alpha = avatar(photo, frame="bust", background="clear")[..., 3]
        assert alpha[:2].max() < 30 and alpha[:100, [0, -1]].max() < 30
        assert (alpha[-1] > 200).mean() > 0.6


@pytest.mark.parametrize(("coils", "without_direction", "with_one"), [(0, 0, 0), (0.5, 1, 0)])
def test_hair_without_a_direction_curls_only_on_a_curly_sitter(coils, without_direction, with_one):
    noise, everywhere = (
        np.random.default_rng(0).standard_normal((128, 128), np.float32),
        np.ones((128, 128), np.float32),
    )
    curly = [
        grain_of(
            cv2.blur(noise, box), np.zeros((128, 128, 2), np.float32), everywhere, np.array([coils]), 66
        ).curly.mean()
        for box in ((2, 2), (2, 25))
    ]
    assert curly == pytest.approx([without_direction, with_one], abs=0.1)


def test_each_sitters_hair_is_curly_all_over_or_nowhere():
    noise, seen = np.random.default_rng(0).standard_normal((512, 128), np.float32), np.ones((512, 128), np.float32)
    light = np.vstack([cv2.blur(noise[:400], (2, 2)), cv2.blur(noise[400:], (2, 25))])
    coils = np.where(np.indices(light.shape)[1] < 64, 0.9, 0)
    curly = grain_of(light, np.zeros((512, 128, 2), np.float32), seen, coils, 20).curly
    assert curly[:, :64].all() and not curly[:, 64:].any()


def test_hair_falls_from_a_whorl_and_not_across_the_crown():
    crown = np.zeros((128, 256), np.float32)
    crown[40:80] = 1
    # At twice the angle across the strands, upright ones are positive and level ones negative.
    assert usual_flow(crown, [], 66)[70, 128, 0] < -0.1
    flow = usual_flow(crown, [np.array([128.0, 45.0])], 66)
    assert flow[70, 128, 0] > 0.5 and flow[70, 100, 1] > 0.5 > -0.5 > flow[70, 156, 1]


def with_crown_alone(portrait, depth, colour):
    """Her face on a bare skull, with a cap of hair that is `depth` pixels deep at the top."""
    rgb, labels = portrait.rgb.copy(), relabelled(portrait, Region.HAIR, Region.BACKGROUND)
    skull, skin = np.zeros_like(labels), np.median(rgb[labels == Region.SKIN], 0)
    labels[:95] = Region.BACKGROUND
    cv2.ellipse(skull, (150, 100), (46, 66), 0, 0, 360, 1, -1)
    added = (skull > 0) & (labels == Region.BACKGROUND)
    cap = added & (np.indices(labels.shape)[0] < 34 + depth)
    rgb[added], labels[added] = skin, Region.SKIN
    rgb[cap], labels[cap] = colour * skin, Region.HAIR
    return ps.Portrait(Picture(rgb), portrait.faces, known_labels=labels)


def test_a_haircut_comes_down_to_the_ears_and_a_shaved_head_gets_no_locks(portrait):
    temples = np.s_[85:110]
    cut = blue(avatar(with_crown_alone(portrait, 24, 0.2)))
    assert cut[temples, :128].sum() > 60 and cut[temples, 128:].sum() > 60
    dark, shaved = (avatar(with_traits(with_crown_alone(portrait, 14, 0.2), cropped=one)) for one in (0, 1))
    assert blue(dark[:100]).sum() > 1000 and not blue(shaved[:100]).any()
    assert not blue(avatar(with_crown_alone(portrait, 0, 1))[:100]).any()


def test_a_lump_on_a_shaved_head_is_rounded_off(portrait):
    def outline(lump):
        shaved = with_traits(with_crown_alone(portrait, 14, 0.8), cropped=1)
        cv2.circle(shaved.known_labels, (125, 43), lump, int(Region.SKIN), -1)
        return avatar(shaved, background="clear")[..., 3] > 128

    lumpy, plain = outline(7), outline(0)
    assert 0 < cv2.distanceTransform((~plain).view(np.uint8), cv2.DIST_L2, 3)[lumpy].max() < 5


def darkened(before, after):
    return ((before - after).mean(2) > 15).sum()


def test_each_part_of_a_beard_grows_by_itself(portrait):
    bare = avatar(with_traits(portrait))
    lip, chin = np.s_[160:178, 112:144], np.s_[204:216, 116:140]
    for traits, grown, shaven in (({"moustache": 0.8}, lip, chin), ({"chin": 0.8}, chin, lip)):
        drawn = avatar(with_traits(portrait, **traits))
        assert darkened(bare[grown], drawn[grown]) > 60 and darkened(bare[shaven], drawn[shaven]) < 10


@pytest.mark.parametrize("way", [1, -1])
def test_an_old_womans_wrinkles_are_not_drawn_as_stubble(other_photo, way):
    sitter = ps.parse(np.array(other_photo)[:, ::way])
    shaven = with_traits(sitter, **sitter.faces[0].sample.traits._asdict() | {"moustache": 0, "chin": 0, "cheeks": 0})
    assert np.array_equal(avatar(sitter), avatar(shaven))


def test_a_users_labels_overrule_the_beard_that_was_read(portrait):
    labels, jaw = portrait.labels.copy(), portrait.faces[0].landmarks[[*range(4, 13), 57]]
    cv2.fillPoly(labels, [jaw.round().astype(np.int32)], int(Region.BEARD))

    def chin(labels, **traits):
        return avatar(with_traits(dataclasses.replace(portrait, known_labels=labels), **traits))[200:216, 110:146]

    assert darkened(chin(portrait.labels), chin(labels)) > 200
    assert np.array_equal(chin(portrait.labels), chin(portrait.labels, chin=1))


def test_age_brings_smaller_eyes_and_lines(portrait):
    young, old = (avatar(with_traits(portrait, age=age), hair="photo") for age in (0, 1))
    assert 20 < blue(old[EYE]).sum() < 0.7 * blue(young[EYE]).sum()
    assert darkened(young[152:212], old[152:212]) > 60


def test_the_traits_of_two_real_people(portrait):
    younger, older = portrait.faces[0].sample.traits, ps.parse(DEMO_PHOTO).faces[0].sample.traits
    assert older.age > 0.6 and younger.age < 0.5
    assert max(younger.cropped, younger.coils, younger.moustache, younger.chin, older.moustache, older.chin) < 0.3


def test_a_laugh_is_a_smile_even_where_its_corners_do_not_lift(portrait):
    points = portrait.faces[0].landmarks.copy()
    points[[48, 54], 1] = points[[62, 66], 1].mean()
    laughing = Head.of(Face(points.copy()))
    points[[65, 66, 67]] = points[[63, 62, 61]]
    points[[48, 54], 1] = points[62, 1]
    assert laughing.smile > 0.7 and Head.of(Face(points)).smile < 0.1


@pytest.mark.parametrize("frame", ["face", "photo"])
def test_a_doubtful_hat_that_misses_the_crown_is_hair(portrait, frame):
    def with_hat_at_the_side(odds):
        shares = portrait.probabilities.copy()
        hair = shares[..., Region.HAIR] + shares[..., Region.HAT]
        shares[..., Region.HAT] = hair * odds * (np.linspace(0, 1, shares.shape[1]) > 0.64)
        shares[..., Region.HAIR] = hair - shares[..., Region.HAT]
        return blue(avatar(ps.Portrait(portrait.picture, portrait.faces, known_probabilities=shares), frame=frame))

    none, doubtful, sure = (with_hat_at_the_side(odds).sum() for odds in (0, 0.7, 1))
    assert doubtful > 0.97 * none and sure < 0.93 * none
