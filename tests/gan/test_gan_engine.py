import json

import cv2
import numpy as np
import onnx
import pytest

import portrait_style as ps
from portrait_style import Region
from portrait_style.gan import translate
from portrait_style.gan.alignment import CHEEK_ZONE, HAIR_ZONE, aligned_crop, avatar_position, photo_position
from portrait_style.gan.layout import without_second_mouth
from portrait_style.parsing.geometry import avatar_frame
from portrait_style.runtime import METADATA_KEY, shipped_weights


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


def test_low_strength_keeps_the_sitters_hair_colour(portrait):
    own = np.median(portrait.rgb[portrait.labels == Region.HAIR], 0)
    weak, full = (np.abs(hair(avatar(portrait, "azure", strength=one)) - own).sum() for one in (0, 1))
    assert weak < full / 2


def test_skin_follows_the_sitter_unless_told_otherwise(portrait):
    darker = (portrait.rgb * (1 - 0.55 * portrait.mask(*(set(Region) - {0, 2, 3}))[..., None])).astype(np.uint8)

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


def test_the_upscaler_is_sharper_than_bicubic(portrait):
    small, large = avatar(portrait, "raven"), avatar(portrait, "raven", size=512)
    stretched = cv2.resize(small, (512, 512), interpolation=cv2.INTER_CUBIC)
    assert np.abs(large - stretched.astype(int)).mean() < 8
    assert cv2.Laplacian(large, cv2.CV_32F).std() > 1.5 * cv2.Laplacian(stretched, cv2.CV_32F).std()


def test_the_hybrid_has_the_avatars_hair_in_the_photos_scene(portrait):
    picture = np.array(ps.stylize(portrait, "azure", "gan", frame="photo"))
    assert np.median(picture[portrait.labels == Region.HAIR], 0).argmax() == 2
    assert np.abs(picture[330:].mean((0, 1)) - portrait.rgb[330:].mean((0, 1))).max() < 20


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


def test_the_warp_and_its_inverse_agree_on_the_face():
    x, y = np.meshgrid(np.linspace(0.36, 0.64, 9), np.linspace(0.2, 0.9, 9))
    assert np.allclose(avatar_position(*photo_position(x, y)), (x, y), atol=1e-6)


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


def test_a_mark_on_the_chin_goes_but_the_mouth_and_the_jaw_stay():
    face, mouth = np.full((128, 128, 3), 230, np.uint8), np.zeros((128, 128), np.uint8)
    mouth[88:96, 58:70] = 255
    face[mouth > 0] = face[105, 40:90] = 60
    marked = face.copy()
    marked[100, 60:68] = 90
    assert np.array_equal(without_second_mouth(marked, mouth), face)
