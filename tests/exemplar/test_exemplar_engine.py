import shutil
import weakref

import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from scipy.spatial import KDTree
from skimage import data

import portrait_style as ps
from portrait_style import Region
from portrait_style.engine import square_frame
from portrait_style.evaluation.likeness import FaceDescriptor
from portrait_style.exemplar import painting
from portrait_style.exemplar.artwork import Artwork
from portrait_style.exemplar.guides import POSITION_RANGE
from portrait_style.filters import smooth
from portrait_style.images import Picture
from portrait_style.networks.whitening import FULL_WIDTHS, WhiteningPair
from portrait_style.parsing.geometry import shrink
from portrait_style.patchsynth import synthesize_with_field
from portrait_style.result import Trace

# A primary colour for each coarse region, so that a result tells where its patches came from.
DYES = np.array([(0, 0, 1), (1, 0, 0), (0, 1, 0), (1, 1, 0)])


@pytest.fixture(scope="module")
def artwork():
    return ps.parse(ps.builtin_styles()["oil"].path).fitted(500)


@pytest.fixture(scope="module")
def oil(artwork):
    return ps.Stylizer(artwork)


def repainted(portrait, rgb):
    return ps.Portrait(Picture(rgb), portrait.faces, known_labels=portrait.labels)


def dyed(artwork):
    grey = cv2.cvtColor(artwork.rgb, cv2.COLOR_RGB2GRAY)
    return repainted(artwork, (DYES[artwork.coarse] * (130 + grey // 2)[..., None]).astype(np.uint8))


def dye_of(picture):
    return np.abs(np.array(picture)[:, :, None, :3] / 190 - DYES).sum(3).argmin(2)


def detail(picture):
    grey = cv2.cvtColor(np.array(picture), cv2.COLOR_RGB2GRAY).astype(np.float32)
    return (smooth(grey, 1) - smooth(grey, 5))[70:180, 105:195].ravel()


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_each_region_is_painted_from_its_own(portrait, artwork, preset):
    dyes = dye_of(ps.stylize(portrait, dyed(artwork), preset=preset, colours="artwork"))
    for region in range(4):
        assert (dyes[portrait.coarse == region] == region).mean() > 0.85


def test_the_sitter_is_recognised_in_the_artworks_colours(oil, portrait, artwork):
    picture, describe = np.array(oil(portrait, colours="artwork")), FaceDescriptor()
    landmarks = portrait.faces[0].landmarks
    assert np.linalg.norm(describe(picture, landmarks) - describe(portrait.rgb, landmarks)) < 0.55
    palette = KDTree(artwork.rgb[::2, ::2].reshape(-1, 3))
    ours, photos = (palette.query(rgb[::9, ::9].reshape(-1, 3))[0].mean() for rgb in (picture, portrait.rgb))
    assert ours < photos / 2


def test_the_paper_preset_asks_for_the_published_cost(portrait, artwork):
    asked = {}

    def synthesizer(style, guides, **options):
        asked.update(options, weights={guide.name: guide.weight for guide in guides})
        return synthesize_with_field(style, guides, **options)

    painting.compose(portrait, Artwork(artwork), ps.Settings(preset="paper"), Trace(), synthesizer=synthesizer)
    assert asked["weights"] == {"semantic": 5, "position": 5, "appearance": 1}
    assert not asked["squared"] and not asked["fine_guidance"] and asked["vote"] == "average"
    assert {effort.guide_boost for effort in asked["schedule"].efforts} == {1}


def test_the_paper_preset_takes_each_feature_from_the_artworks_own(portrait, artwork):
    prepared, settings = Artwork(artwork), ps.Settings(preset="paper")
    painted = painting.compose(portrait, prepared, settings, Trace())
    taken = painted.source.labels[painted.synthesis.field[..., 1], painted.synthesis.field[..., 0]]
    for part in (Region.BROW, Region.IRIS, Region.NOSE, Region.LOWER_LIP):
        assert (taken[portrait.labels == part] == part).mean() > 0.6
    assert (taken[portrait.labels == Region.SKIN] == Region.SKIN).mean() > 0.9


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_strength_moves_away_from_the_photo(portrait, preset):
    stylizer = ps.Stylizer(data.gravel(), preset=preset)
    near, far = (np.corrcoef(detail(stylizer(portrait, strength=one)), detail(portrait.rgb))[0, 1] for one in (0, 1))
    assert near > far + 0.05


def test_the_paper_preset_has_the_three_published_guides_and_weights_switch_them(artwork, portrait):
    stylizer = ps.Stylizer(artwork, preset="paper")
    trace = stylizer.render(portrait).trace
    assert list(trace.guides) == ["semantic", "position", "appearance"]
    assert trace.field.shape == (375, 300, 2)
    assert {picture.shape[2] for picture in trace.pictures().values()} == {3}
    distance = trace.guides["position"][1]
    assert [distance[portrait.coarse == region].max() for region in range(4)] == [POSITION_RANGE] * 4
    changed = stylizer.render(portrait, guide_weights={"position": 0, "tone": 1}).trace
    assert list(changed.guides) == ["semantic", "appearance", "tone"]


def test_the_artworks_hat_frame_and_signature_stay_out(artwork, portrait):
    rgb, labels, magenta = artwork.rgb.copy(), artwork.labels.copy(), (255, 0, 255)
    rgb[artwork.coarse == 0] = (40, 110, 120)
    labels[:70][labels[:70] == Region.HAIR] = Region.HAT
    rgb[labels == Region.HAT] = rgb[:14] = rgb[:, :14] = rgb[:, -14:] = rgb[-14:] = (255, 190, 255)
    cv2.putText(rgb, "AB", (335, 130), 0, 0.7, magenta, 2)
    picture = np.array(ps.stylize(portrait, repainted(artwork, rgb).with_labels(labels))).astype(int)
    assert ((picture[..., 2] > picture[..., 1] + 45) & (picture[..., 0] > 200)).mean() < 0.001


def test_a_collar_that_was_taken_for_skin_stays_off_the_sitter(artwork, portrait):
    rgb, labels = artwork.rgb.copy(), artwork.labels.copy()
    x, y = artwork.faces[0].landmarks[8].round().astype(int)
    collar = np.s_[y + 12 : y + 60, x - 50 : x + 50]
    rgb[collar], labels[collar] = (255, 90, 255), Region.SKIN
    probabilities = np.eye(7, dtype=np.float32)[np.where(labels < 6, labels, Region.SKIN)]
    picture = np.array(
        ps.stylize(portrait, ps.Portrait(Picture(rgb), artwork.faces, known_probabilities=probabilities))
    ).astype(int)
    assert (picture[..., 2] > picture[..., 1] + 60)[portrait.coarse == 1].mean() < 0.002


def test_an_artworks_face_that_was_taken_for_cloth_is_still_a_face(artwork):
    probabilities = np.eye(7, dtype=np.float32)[np.where(artwork.coarse == 1, Region.CLOTH, artwork.coarse)]
    misread = ps.Portrait(dyed(artwork).picture, artwork.faces, known_probabilities=probabilities)
    assert (dye_of(ps.stylize(artwork, misread, colours="artwork"))[artwork.coarse == 1] == Region.SKIN).mean() > 0.8


def test_a_dropped_stylizer_frees_its_artwork_at_once(artwork, portrait):
    stylizer = ps.Stylizer(artwork)
    stylizer(portrait, size=96)
    held = weakref.ref(stylizer.engine._style)
    del stylizer
    assert held() is None


def test_an_artwork_without_a_face_is_a_texture(portrait):
    result = ps.Stylizer(data.gravel()).render(portrait)
    assert "no face found" in result.trace.notes[0]
    assert np.corrcoef(detail(result.picture.rgb), detail(portrait.rgb))[0, 1] > 0.5


def test_the_photos_colours_can_be_kept(oil, portrait):
    def difference(**settings):
        return np.abs(smooth(np.array(oil(portrait, **settings), np.float32) - portrait.rgb, 6)).mean()

    assert difference(colours="photo") < difference(colours="artwork") / 3


def test_a_larger_brush_gives_larger_strokes(portrait):
    stripes = np.tile(np.repeat(np.uint8([40, 220]), 5), (400, 40))
    stylizer = ps.Stylizer(stripes)
    fine, broad = (stylizer.render(portrait, brush=brush).trace.assembled[..., 0] > 128 for brush in (0.7, 2))
    assert np.diff(fine).sum() > 1.5 * np.diff(broad).sum()


def test_a_region_can_have_its_own_exemplar(oil, artwork, portrait):
    mixed = np.array(ps.stylize(portrait, artwork, region_styles={"hair": dyed(artwork)}, colours="artwork"))
    assert (dye_of(mixed)[portrait.coarse == 2] == Region.HAIR).mean() > 0.85
    assert np.array_equal(mixed[250:], np.array(oil(portrait, colours="artwork"))[250:])


def test_corrected_labels_steer_the_paint(artwork, portrait):
    labels = portrait.labels.copy()
    labels[20:100, 230:] = Region.HAIR
    corrected = ps.stylize(portrait, dyed(artwork), labels=labels, colours="artwork")
    assert (dye_of(corrected)[30:90, 240:] == Region.HAIR).mean() > 0.9
    swapped = np.array([3, 1, 2, 0, *range(4, len(Region))])[artwork.labels]
    assert (dye_of(ps.stylize(portrait, dyed(artwork), style_labels=swapped))[portrait.coarse == 0] == 3).mean() > 0.85


def test_a_folder_gives_the_artwork_that_has_what_the_photo_needs(artwork, portrait, tmp_path):
    Image.fromarray(artwork.rgb[110:270, 125:275]).save(tmp_path / "a face alone.png")
    Image.fromarray(data.brick()).save(tmp_path / "bricks.png")
    shutil.copy(ps.builtin_styles()["oil"].path, tmp_path / "whole.webp")
    assert ps.Stylizer(tmp_path).render(portrait).trace.style == str(tmp_path / "whole.webp")


def test_a_large_result_is_the_same_painting_with_finer_detail(portrait, monkeypatch):
    monkeypatch.setattr(painting, "WORKING_PIXELS", (300 * 375, 300 * 375))
    stylizer = ps.Stylizer("oil")
    small, large = np.array(stylizer(portrait)), np.array(stylizer(portrait, size=1125))
    assert large.shape == (1125, 900, 3)
    assert np.abs(smooth(shrink(large, 300, 375).astype(np.float32) - small, 2)).mean() < 4
    stretched = cv2.resize(small, (900, 1125), interpolation=cv2.INTER_CUBIC)
    assert np.abs(cv2.Laplacian(large, cv2.CV_32F)).mean() > 1.3 * np.abs(cv2.Laplacian(stretched, cv2.CV_32F)).mean()


def test_whitening_matches_the_eigenvalue_form():
    features = torch.randn(1, 12, 12, generator=torch.Generator().manual_seed(0)) @ torch.rand(1, 12, 900)
    features[:, 3] = 0  # A dead channel's eigenvalue is dropped.
    centred = features[0].double() - features[0].double().mean(1, keepdim=True)
    values, vectors = torch.linalg.eigh(centred @ centred.T / 900)
    kept = values > 1e-5
    expected = vectors[:, kept] / values[kept].sqrt() @ vectors[:, kept].T @ centred
    whitened = WhiteningPair().whiten(features.view(1, 12, 30, 30)).view(12, 900)
    assert (whitened - expected).abs().mean() < 0.01


@pytest.mark.parametrize(("layer", "last_encoding", "last_decoding"), [(1, 2, 1), (3, 16, 15), (5, 42, 41)])
def test_published_vgg_files_of_any_layer_give_the_appearance_guide(
    oil, portrait, tmp_path, layer, last_encoding, last_decoding
):
    pair = WhiteningPair(FULL_WIDTHS[:layer])
    assert list(pair.encoder.state_dict())[-1] == f"{last_encoding}.bias"
    assert list(pair.decoder.state_dict())[-1] == f"{last_decoding}.bias"
    torch.save(pair.encoder.state_dict(), tmp_path / f"vgg_normalised_conv{layer}_1.pth")
    with pytest.raises(ps.InputError, match=f"feature_invertor_conv{layer}_1.pth"):
        oil(portrait, vgg=tmp_path, appearance_layer=layer)
    torch.save(pair.decoder.state_dict(), tmp_path / f"feature_invertor_conv{layer}_1.pth")
    student, full = (
        oil.render(portrait, size=96, **given).trace.guides["appearance"][1]
        for given in ({"guide_weights": {"appearance": 1}}, {"vgg": tmp_path, "appearance_layer": layer})
    )
    assert student.shape == full.shape
    assert not np.array_equal(student, full)


def test_a_bust_of_a_narrow_photo_keeps_its_chin(portrait):
    face = portrait.faces[0].frame
    narrow = portrait.viewed(np.array([[1.0, 0, face.x - 0.65 * face.side], [0, 1, 0]]), (round(1.3 * face.side), 375))
    frame, (_, brows, _, chin) = square_frame(narrow, ps.Settings(frame="bust")), narrow.faces[0].box
    assert frame.y - frame.side / 2 < brows and chin < frame.y + frame.side / 2


def test_a_huge_result_is_scaled_up_with_its_outline(portrait, monkeypatch):
    oil = ps.Stylizer("oil", frame="face", background="clear", size=1200)
    whole = np.array(oil(portrait))
    for name, limit in (("exemplar.enlarging.MOST_PIXELS", 8e5), ("exemplar.layers.LEAST_VIEW", 800)):
        monkeypatch.setattr(f"portrait_style.{name}", limit)
    monkeypatch.setattr("portrait_style.compositing.MATTE_SIDE", 800)
    scaled = np.array(oil(portrait))
    assert scaled.shape == whole.shape and 0 < np.abs(scaled[..., 3] - whole[..., 3].astype(int)).mean() < 3
