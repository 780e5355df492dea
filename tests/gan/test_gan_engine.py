import json

import cv2
import numpy as np
import onnx
import pytest

import portrait_style as ps
from portrait_style import Region
from portrait_style.gan import translate
from portrait_style.gan.alignment import CHEEK_ZONE, HAIR_ZONE, aligned_crop
from portrait_style.images import Picture
from portrait_style.parsing.geometry import avatar_frame
from portrait_style.runtime import METADATA_KEY, shipped_weights

PIGMENTED = (Region.SKIN, Region.NOSE, Region.BROW, Region.UPPER_LIP, Region.LOWER_LIP)


def avatar(photo, style, **settings):
    return np.array(ps.stylize(photo, style, "gan", **{"size": 128} | settings))


def hair(picture):
    return np.median(picture[HAIR_ZONE], (0, 1))


def test_hair_takes_the_references_colour(portrait):
    assert [hair(avatar(portrait, name)).argmax() for name in ("crimson", "mint", "azure")] == [0, 1, 2]


def test_a_blend_lies_between_its_styles(portrait):
    first, half, second = (avatar(portrait, "crimson", blend_with="azure", blend=share) for share in (0, 0.5, 1))
    assert np.array_equal(first, avatar(portrait, "crimson"))
    assert hair(first)[2] < hair(half)[2] < hair(second)[2]


@pytest.mark.parametrize("settings", [{"strength": 0}, {"hair": "photo"}])
def test_the_sitter_can_keep_their_hair_colour(portrait, settings):
    own = np.median(portrait.rgb[portrait.labels == Region.HAIR], 0)
    weak, full = (np.abs(hair(avatar(portrait, "azure", **one)) - own).sum() for one in (settings, {}))
    assert weak < full / 2


def test_skin_follows_the_sitter_unless_told_otherwise(portrait):
    darker = (portrait.rgb * (1 - portrait.mask(*PIGMENTED)[..., None] * (0.5, 0.6, 0.65))).astype(np.uint8)

    def drop(**settings):
        light, dark = (avatar(one, "azure", **settings)[CHEEK_ZONE].mean() for one in (portrait, darker))
        return light - dark

    assert drop() > 70
    assert abs(drop(skin="reference")) < 15


def test_glasses_stay(portrait):
    labels = portrait.labels.copy()
    for x, y in portrait.faces[0].anchors[:2].round().astype(int).tolist():
        cv2.ellipse(labels, (x, y), (19, 13), 0, 0, 360, int(Region.GLASSES), -1)
    lower_rims = np.s_[290:312, 160:350]
    bare, worn = (
        avatar(portrait, "azure", labels=given, size=512)[lower_rims].mean(2) for given in (portrait.labels, labels)
    )
    assert (worn < bare - 60).any(0).mean() > 0.5


def test_a_reference_may_be_a_whole_illustration(portrait):
    tight = avatar(portrait, "mint", skin="reference", size=256)
    whole = np.full((900, 700, 3), (200, 40, 40), np.uint8)
    whole[100:356, 380:636] = tight
    assert np.abs(hair(avatar(portrait, whole)) - hair(avatar(portrait, tight))).max() < 20


def test_a_reference_without_a_face_gets_a_note(portrait):
    notes = ps.Stylizer(np.full((80, 90, 3), 120, np.uint8), "gan").render(portrait, size=32).trace.notes
    assert len(notes) == 1 and "no face found" in notes[0]
    assert not ps.Stylizer(avatar(portrait, "mint", size=256), "gan").render(portrait, size=32).trace.notes


def test_512_px_is_sharper_than_256_px_enlarged(portrait):
    small, large = avatar(portrait, "raven", size=256), avatar(portrait, "raven", size=512)
    stretched = cv2.resize(small, (512, 512), interpolation=cv2.INTER_CUBIC)
    assert cv2.Laplacian(large, cv2.CV_32F).std() > 1.4 * cv2.Laplacian(stretched, cv2.CV_32F).std()


def test_a_whole_photo_has_the_avatars_hair_in_the_photos_scene(portrait):
    picture = np.array(ps.stylize(portrait, "azure", "gan", frame="photo"))
    assert np.median(picture[portrait.labels == Region.HAIR], 0).argmax() == 2
    assert np.abs(picture[330:].mean((0, 1)) - portrait.rgb[330:].mean((0, 1))).max() < 20


def test_a_cut_out_photo_shows_no_background_beside_the_jaw(portrait):
    rgb = np.where(portrait.coarse[..., None] > 0, portrait.rgb, np.uint8((0, 255, 0)))
    photo = ps.Portrait(Picture(rgb), portrait.faces, known_labels=portrait.labels)
    picture = np.array(ps.stylize(photo, "crimson", "gan", frame="photo", background="clear")).astype(int)
    solid = cv2.erode(picture[..., 3].astype(np.uint8), np.ones((5, 5), np.uint8)) > 250
    assert (picture[..., 1] > picture[..., 0] + 100)[solid].sum() < 10


def test_hair_that_the_photo_cuts_off_goes_on_to_the_top(portrait):
    assert hair(avatar(portrait.rgb[55:], "azure")[:20]).argmax() == 2


def test_translate_takes_batches_of_any_size(portrait):
    face = aligned_crop(portrait.rgb, avatar_frame(portrait.faces[0].anchors), 200)
    references = np.array([avatar(portrait, name, skin="reference") for name in ("crimson", "mint", "azure")] * 3)
    avatars = translate(np.array([face] * 9), references)
    assert (avatars.shape, avatars.dtype) == ((9, 128, 128, 3), np.uint8)
    assert [hair(one).argmax() for one in avatars] == [0, 1, 2] * 3
    assert np.abs(translate([face], references[2:3]) - avatars[8].astype(int)).max() <= 1
    assert translate(avatars[:0], avatars[:0]).shape == (0, 128, 128, 3)
    with pytest.raises(ps.InputError, match="2 references for 9 faces"):
        translate(avatars, references[:2])
    with pytest.raises(ps.InputError, match="float64"):
        translate(avatars / 255, references)


def test_corrupt_and_mismatched_weights_are_errors(tmp_path):
    (tmp_path / "cut.onnx").write_bytes(shipped_weights("gan").read_bytes()[:100_000])
    newer = onnx.load(shipped_weights("upscaler"))
    onnx.helper.set_model_props(newer, {METADATA_KEY: json.dumps({"format": 2, "model": "gan"})})
    onnx.save(newer, tmp_path / "newer.onnx")
    for weights, message in (
        (tmp_path / "cut.onnx", "damaged"),
        (tmp_path / "newer.onnx", "needs a newer"),
        (tmp_path / "none.onnx", "No such file"),
        (shipped_weights("parser"), "holds parser weights"),
    ):
        with pytest.raises(ps.InputError, match=f"{weights.name}.*{message}"):
            ps.Stylizer("azure", "gan", weights=weights)


def test_a_beard_stays_and_a_shadow_is_none(portrait):
    points = portrait.faces[0].landmarks.round().astype(np.int32)

    def chin(region):
        mask = cv2.fillPoly(np.zeros(portrait.labels.shape, np.uint8), [points[[*range(3, 14), 35, 31]]], 1) > 0
        mask &= portrait.labels == Region.SKIN
        rgb = np.where(mask[..., None], portrait.rgb // 5, portrait.rgb)
        photo = ps.Portrait(
            Picture(rgb), portrait.faces, known_labels=np.where(mask, np.uint8(region), portrait.labels)
        )
        return avatar(photo, "azure", skin="reference")[98:106, 58:70].mean()

    assert chin(Region.BEARD) < chin(Region.SKIN) - 50


def test_dark_skin_leaves_the_whites_of_the_eyes_white(portrait):
    darker = (portrait.rgb * (1 - portrait.mask(*PIGMENTED)[..., None] * (0.6, 0.68, 0.72))).astype(np.uint8)
    picture = avatar(darker, "raven")
    assert picture[57:70, 39:55].min(2).max() > 200 > 100 > np.median(picture[CHEEK_ZONE].min(2))


@pytest.mark.parametrize("style", ["raven", "chestnut", "blonde"])
def test_a_bald_head_gets_no_stray_lines(portrait, style):
    labels = np.where(portrait.labels == Region.HAIR, Region.SKIN, portrait.labels).astype(np.uint8)
    forehead = avatar(portrait, style, labels=labels, skin="reference")[26:44, 46:82].astype(int)
    assert max(np.abs(np.diff(forehead, 2, axis)).max() for axis in (0, 1)) < 20  # Soft shading may show.
