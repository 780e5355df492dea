import json
import pickle
import shutil
from io import BytesIO
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

import portrait_style as ps
from portrait_style import Region, runtime
from portrait_style.parsing.points import encode_points


@pytest.fixture(scope="module")
def oil():
    return ps.Stylizer("oil")


@pytest.mark.parametrize(("style", "engine", "frame"), [("oil", "exemplar", "photo"), ("sakura", "gan", "photo")])
def test_a_correction_changes_the_picture_only_near_itself(portrait, style, engine, frame):
    stylizer, labels = ps.Stylizer(style, engine, frame=frame), portrait.labels.copy()
    plain = np.array(stylizer(portrait))
    assert np.array_equal(stylizer(portrait, labels=labels), plain)
    labels[300:, :120] = Region.HAIR
    changed = (np.array(stylizer(portrait, labels=labels)) != plain).any(2)
    assert changed[300:, :120].mean() > 0.9
    assert not changed[:285].any() and not changed[:, 135:].any()


def test_a_dot_in_a_far_corner_leaves_an_avatar_as_it_was(portrait):
    stylizer, labels = ps.Stylizer("sakura", "gan"), portrait.labels.copy()
    labels[-12:, :12] = Region.HAT
    assert stylizer(portrait, labels=labels) == stylizer(portrait)


def test_each_retake_changes_its_area_alone(oil, portrait):
    mask = np.zeros((375, 300), np.uint8)
    mask[250:330, 40:140] = 255
    takes = [np.array(oil(portrait, retakes=[mask] * count)) for count in range(3)]
    for before, after in pairwise(takes):
        changed = (before != after).any(2)
        assert changed[mask > 0].mean() > 0.5
        assert not changed[:240].any() and not changed[:, 150:].any()
    with pytest.raises(ps.InputError, match=r"100×375.*300×375"):
        oil(portrait, retakes=[mask[:, :100]])


def test_own_points_and_labels_run_no_network(photo, portrait, tmp_path, monkeypatch):
    artwork = ps.parse(ps.builtin_styles()["oil"].path).fitted(400)
    given = {"labels": portrait.labels, "style_labels": artwork.labels, "style_points": artwork.faces[0].landmarks}
    (tmp_path / "me.json").write_bytes(encode_points(portrait.faces))
    monkeypatch.setattr(runtime.Network, "__call__", None)
    assert ps.stylize(photo, artwork.rgb, points=tmp_path / "me.json", networks="none", **given).shape == photo.shape
    with pytest.raises(ps.SettingError, match="needs the detector"):
        ps.stylize(photo, artwork.rgb, networks="none", **given)


def test_a_folder_of_networks_is_never_topped_up_with_shipped_ones(photo, portrait, tmp_path):
    for model in ("detector", "landmarks"):
        shutil.copy(runtime.shipped_weights(model), tmp_path)
    parsed = ps.parse(photo, networks=tmp_path)
    assert np.array_equal(parsed.faces[0].landmarks, portrait.faces[0].landmarks)
    with pytest.raises(ps.InputError, match=r"parser\.onnx"):
        _ = parsed.labels


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ([], "not a JSON file of points"),
        ({"format": 2, "faces": []}, "newer"),
        ({"format": 1, "faces": [[[1, 2]] * 67]}, "68 pairs"),
        ({"format": 1, "faces": [[[0.5, 0.4]] * 68]}, "in its pixels"),
    ],
)
def test_bad_points_are_refused_with_their_cause(photo, tmp_path, stored, cause):
    (tmp_path / "me.json").write_text(json.dumps(stored))
    with pytest.raises(ps.InputError, match=cause):
        ps.parse(photo, points=tmp_path / "me.json")


@pytest.mark.parametrize("kind", ["artwork", "folder", "gan"])
def test_a_pickled_stylizer_paints_the_same(portrait, tmp_path, kind):
    shutil.copy(ps.builtin_styles()["oil"].path, tmp_path)
    style, engine = {"artwork": ("oil", "exemplar"), "folder": (tmp_path, "exemplar"), "gan": ("mint", "gan")}[kind]
    stylizer = ps.Stylizer(style, engine, size=96)
    first = stylizer(portrait)
    assert pickle.loads(pickle.dumps(stylizer))(portrait) == first


def test_a_result_shows_itself_and_saves_without_replacing(oil, portrait, tmp_path):
    result = pickle.loads(pickle.dumps(oil.render(portrait, size=96, dpi=300, progress=lambda share: None)))
    assert np.array_equal(Image.open(BytesIO(result._repr_png_())), result.picture.rgb)
    result.save(tmp_path / "a.png")
    assert Image.open(tmp_path / "a.png").info["dpi"] == pytest.approx((300, 300), abs=0.1)
    with pytest.raises(ps.OutputError):
        result.save(tmp_path / "a.png")
