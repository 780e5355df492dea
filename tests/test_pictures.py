"""Whether the pictures are as good as they were, on a sitter who is not the artworks'.

After a change that is meant to show, look at the new pictures and commit them:

    pytest tests/test_pictures.py --rewrite-references
"""

from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import portrait_style as ps
from portrait_style.evaluation.likeness import FaceDescriptor
from portrait_style.filters import smooth
from portrait_style.styles import DEMO_PHOTO

REFERENCES = Path(__file__).parent / "references"
ARTWORKS = ("oil", "sketch", "watercolour")
FACE, AVATAR_FACE = np.s_[79:166, 86:178], np.s_[100:210, 70:186]
# About one and a half times what another seed changes. The first three are ΔE after a blur, which hides where each
# stroke fell; the last is the log ratio of the local amounts of fine detail.
TOLERANCES = {"colour": 8, "face": 3.3, "worst spot of the face": 35, "texture": 0.25}


def faults(picture, reference, face=FACE):
    ours, theirs = (cv2.cvtColor(np.float32(rgb) / 255, cv2.COLOR_RGB2Lab) for rgb in (picture, reference))
    broad, fine = (np.linalg.norm(smooth(ours - theirs, sigma), axis=2) for sigma in (4, 2.5))
    texture = np.abs(np.log(fine_detail(ours) / fine_detail(theirs)))
    found = dict(zip(TOLERANCES, (broad.mean(), broad[face].mean(), fine[face].max(), texture.mean()), strict=True))
    return {name: round(float(value), 2) for name, value in found.items() if value > TOLERANCES[name]}


def fine_detail(lab):
    light = np.ascontiguousarray(lab[..., 0])
    return smooth(np.abs(light - smooth(light, 1)), 10) + 0.3


@pytest.fixture(scope="module")
def sitter(other_photo):
    return ps.parse(other_photo)


@pytest.fixture(scope="module")
def paintings(sitter):
    return {name: np.array(ps.stylize(sitter, name)) for name in ARTWORKS}


@pytest.fixture
def check(request, tmp_path):
    def against_reference(name, picture, face=FACE):
        file, kept = REFERENCES / f"{name}.webp", tmp_path / f"{name}.png"
        if request.config.getoption("--rewrite-references"):
            Image.fromarray(picture).save(file, quality=95)
        Image.fromarray(picture).save(kept)
        assert not faults(picture, Image.open(file), face), f"compare {kept} with {file}"

    return against_reference


@pytest.mark.parametrize("name", ARTWORKS)
def test_a_painting_looks_like_its_reference(name, paintings, check):
    check(name, paintings[name])


@pytest.mark.parametrize(("who", "name"), [("sitter", "raven"), ("portrait", "sakura")])
def test_an_avatar_looks_like_its_reference(who, name, request, check):
    check(name, np.array(ps.stylize(request.getfixturevalue(who), name, "gan", size=256)), AVATAR_FACE)


@pytest.mark.parametrize("name", ARTWORKS)
def test_another_seed_and_another_machines_rounding_are_no_fault(name, other_photo, paintings):
    rounded = (other_photo + np.random.default_rng(0).integers(-1, 2, other_photo.shape)).clip(0, 255)
    take = ps.stylize(rounded.astype(np.uint8), name, seed=1)
    assert not np.array_equal(take, paintings[name]) and not faults(take, paintings[name])


def test_an_uglier_picture_is_a_fault(sitter, paintings):
    good, eye = paintings["oil"], sitter.faces[0].anchors[0].astype(int).tolist()
    skin = sitter.mask(ps.Region.SKIN, ps.Region.NOSE)[..., None]
    uglier = {
        "blurred": cv2.GaussianBlur(good, (0, 0), 0.7),
        "one eye": cv2.circle(good.copy(), eye, 9, np.percentile(good[FACE], 75, (0, 1)).tolist(), -1),
        "another skin tone": good * (1 - 0.15 * skin),
        "tinted photo": sitter.rgb * 0.7 + good.mean((0, 1)) * 0.3,
        "paint of the wrong region": ps.stylize(sitter, "oil", labels=np.where(sitter.coarse == 3, 0, sitter.labels)),
    }
    assert [name for name, picture in uglier.items() if not faults(picture, good)] == []


@pytest.mark.parametrize("name", ARTWORKS)
def test_a_painting_shows_its_sitter_and_not_the_artworks(name, sitter, paintings):
    describe, landmarks = FaceDescriptor(), sitter.faces[0].landmarks
    artwork = ps.parse(ps.builtin_styles()[name].path)
    own, theirs = describe(sitter.rgb, landmarks), describe(artwork.rgb, artwork.faces[0].landmarks)

    def is_the_sitter(face):
        return np.linalg.norm(face - own) < min(0.55, np.linalg.norm(face - theirs))

    assert is_the_sitter(describe(paintings[name], landmarks))
    onto_sitter = cv2.estimateAffinePartial2D(artwork.faces[0].landmarks, landmarks, method=cv2.LMEDS)[0]
    copied = cv2.warpAffine(smooth(artwork.rgb, 1), onto_sitter, sitter.rgb.shape[1::-1])
    assert not is_the_sitter(describe(copied, landmarks))


def test_the_demo_shows_someone_other_than_the_artworks_sitter():
    describe = FaceDescriptor()
    demo, *artworks = (
        describe(one.rgb, one.faces[0].landmarks)
        for one in map(ps.parse, [DEMO_PHOTO, *(ps.builtin_styles()[name].path for name in ARTWORKS)])
    )
    assert np.linalg.norm(artworks - demo, axis=1).min() > 0.6
