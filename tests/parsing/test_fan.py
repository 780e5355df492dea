"""face-alignment brings its own OpenCV, so `dev` leaves it out. To run all of these: pip install --no-deps it."""

import json
import sys
from urllib.error import URLError

import cv2
import numpy as np
import pytest
from PIL import Image

import portrait_style as ps
from portrait_style.parsing import fan, portrait
from portrait_style.parsing.faces import Face
from portrait_style.video.tracking import Tracker

CHOICE = {"landmarks": "face-alignment"}


@pytest.fixture(autouse=True)
def nothing_loaded():
    yield
    fan._aligner.cache_clear()


@pytest.fixture
def lowered(monkeypatch):
    """Stands in for the package, and puts every landmark 5 px lower."""
    monkeypatch.setattr(
        portrait, "measured_by_fan", lambda rgb, face, device: Face(face.landmarks + np.float32([0, 5]))
    )


@pytest.fixture
def weights(tmp_path, monkeypatch):
    """Where the real package looks for its weights. Its download always fails."""
    package = pytest.importorskip("face_alignment")

    def offline(*given, **named):
        raise URLError("no network")

    monkeypatch.setattr(package.utils, "download_url_to_file", offline)
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    (tmp_path / "hub/checkpoints").mkdir(parents=True)
    return tmp_path / "hub/checkpoints" / package.api.models_urls["2DFAN-4"].rpartition("/")[2]


def test_the_choice_reaches_the_photo_the_artwork_and_videos(photo, lowered):
    small = cv2.resize(photo, (160, 200), interpolation=cv2.INTER_AREA)
    wanted = ps.parse(small).faces[0].landmarks + np.float32([0, 5])
    stylizer = ps.Stylizer(small, **CHOICE)
    parsed = stylizer.render(small, size=64).portrait
    tracker = Tracker(stylizer.settings)
    followed = [tracker.see(parsed.picture) for _ in range(3)][-1].portrait
    for one in (parsed, stylizer.engine.style_portrait(parsed), followed):
        assert np.abs(one.faces[0].landmarks - wanted).mean() < 0.5


def test_the_choice_is_a_variant_to_evaluate(photo, lowered, command, tmp_path):
    (tmp_path / "in").mkdir()
    Image.fromarray(photo).save(tmp_path / "in/me.png")
    given = ["--photos", tmp_path / "in", "--exemplars", tmp_path / "in", "--max-size", 160, "--measure", "skin"]
    variant = ["--variant", "by landmarks=shipped,face-alignment"]
    assert command("evaluate", *given, *variant, "-o", tmp_path / "run")[0] == 0
    methods = json.loads((tmp_path / "run/results.json").read_text())["engines"]["exemplar"]["methods"]
    ours, theirs = (Image.open(tmp_path / "run" / method["rows"][0]["output"]) for method in methods.values())
    assert not np.array_equal(ours, theirs)


@pytest.mark.parametrize("words", [["parse"], ["stylize", "--style", "oil"]])
def test_a_missing_extra_is_named(words, photo, command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "face_alignment", None)
    Image.fromarray(photo).save(tmp_path / "me.png")
    status, _, complaint = command(
        *words, tmp_path / "me.png", "--landmarks", "face-alignment", "-o", tmp_path / "o.png"
    )
    assert status == 1 and "portrait-style[face-alignment]" in complaint


def test_an_unknown_choice_is_refused(photo):
    with pytest.raises(ps.SettingError, match="did you mean face-alignment"):
        ps.parse(photo, landmarks="face_alignment")


@pytest.mark.parametrize("content", [None, b"cut short"])
def test_missing_or_damaged_weights_say_what_goes_where(content, weights, photo):
    if content:
        weights.write_bytes(content)
    with pytest.raises(ps.PortraitStyleError, match="weights cannot be loaded") as refusal:
        ps.parse(photo, **CHOICE)
    assert weights.name in str(refusal.value) and str(weights.parent) in str(refusal.value)


def test_the_real_package_runs_and_its_points_come_back_to_the_picture(weights, photo, monkeypatch):
    import torch
    from face_alignment.models import FAN

    torch.save(FAN(4).state_dict(), weights)
    state = torch.get_rng_state()
    (face,) = ps.parse(photo, **CHOICE).faces
    assert face.landmarks.shape == (68, 2) and face.landmarks.dtype == np.float32
    assert torch.equal(state, torch.get_rng_state())

    # Untrained, it finds nothing. So let every heat map be the crop's brightness, and show it one spot.
    monkeypatch.setattr(
        FAN, "forward", lambda _, crop: torch.nn.functional.avg_pool2d(crop[:, :1], 4).repeat(1, 68, 1, 1)
    )
    tilted = ps.parse(photo).faces[0].moved(cv2.getRotationMatrix2D((150, 120), 30, 1))
    for spot in tilted.landmarks[[0, 8, 24, 45]]:
        glow = 255 * np.exp(-np.square(np.indices((375, 300))[::-1] - spot[:, None, None]).sum(0) / 72)
        found = fan.measured_by_fan(np.dstack([glow.astype(np.uint8)] * 3), tilted, "cpu")
        assert np.abs(found.landmarks - spot).max() < 1.5
