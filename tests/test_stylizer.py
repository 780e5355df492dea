import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from skimage import data

import portrait_style as ps
from portrait_style.engine import square_frame
from portrait_style.settings import Settings

STYLES = {"exemplar": "oil", "gan": "azure"}


@pytest.fixture(scope="module", params=STYLES)
def stylizer(request):
    return ps.Stylizer(STYLES[request.param], request.param)


def test_the_result_is_of_the_kind_that_was_given(stylizer, photo, tmp_path):
    Image.fromarray(photo).save(tmp_path / "me.png", dpi=(300, 300))
    array, from_image, from_path = stylizer(photo), stylizer(Image.fromarray(photo)), stylizer(tmp_path / "me.png")
    assert array.shape == ((375, 300, 3) if stylizer.settings.engine == "exemplar" else (512, 512, 3))
    assert array.dtype == np.uint8
    assert np.array_equal(array, from_image)
    assert np.array_equal(array, from_path)
    assert from_path.info["dpi"] == pytest.approx((300, 300), abs=0.1)


@pytest.mark.parametrize(
    ("frame", "size", "shape"), [("photo", 200, (200, 160)), ("face", 96, (96, 96)), ("photo", 16, (16, 13))]
)
def test_frame_and_size(stylizer, photo, frame, size, shape):
    assert stylizer(photo, frame=frame, size=size).shape == (*shape, 3)


def test_an_avatar_has_its_eyes_in_place(stylizer, photo):
    tilted = np.array(Image.fromarray(photo).rotate(20))
    (face,) = ps.parse(stylizer(tilted, frame="face", size=256)).faces
    assert face.anchors[:2] / 256 == pytest.approx(np.array([(0.37, 0.5), (0.63, 0.5)]), abs=0.03)


def test_a_seed_repeats_at_any_thread_count_and_another_differs(portrait):
    oil = ps.Stylizer("oil")
    one, two, other = (oil(portrait, seed=seed, threads=threads) for seed, threads in ((1, 1), (1, 2), (2, 2)))
    assert one == two != other


def test_eight_threads_share_one_stylizer(stylizer, photo):
    photos = [photo[: 375 - 9 * index] for index in range(8)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda one: stylizer(one, size=128), photos))
    assert all(np.array_equal(made, stylizer(one, size=128)) for made, one in zip(together, photos, strict=True))


def test_alpha_survives_and_hidden_colours_do_not_leak(stylizer, photo):
    alpha = np.full((375, 300), 255, np.uint8)
    alpha[:, :60], alpha[:, 60:64] = 0, 90
    other = photo.copy()
    other[:, :60] = (255, 0, 255)
    first, second = (stylizer(np.dstack([rgb, alpha]), frame="photo") for rgb in (photo, other))
    assert np.array_equal(first, second)
    assert np.array_equal(first[..., 3], alpha)


def test_the_background_can_be_kept_or_cleared(stylizer, photo):
    kept, cleared = (stylizer(photo, frame="photo", background=choice) for choice in ("keep", "clear"))
    backdrop, face = np.s_[60:140, 245:290], np.s_[90:150, 125:175]
    assert np.array_equal(kept[backdrop], photo[backdrop])
    assert not cleared[backdrop].any()
    assert np.all(cleared[face][..., 3] == 255)
    assert np.abs(kept[face] - photo[face].astype(int)).mean() > 8


def test_only_the_chosen_people_are_painted(stylizer, pair):
    left, right = np.s_[90:150, 125:175], np.s_[150:195, 400:440]
    picture = stylizer(pair, frame="photo", faces=[1])
    assert np.array_equal(picture[left], pair[left])
    assert np.abs(picture[right] - pair[right].astype(int)).mean() > 8
    assert not np.array_equal(*(stylizer(pair, frame="face", faces=[index], size=64) for index in (0, 1)))
    with pytest.raises(ps.InputError, match="has no face 2"):
        stylizer(pair, faces=[2])


def test_progress_only_rises_and_ends_at_one(stylizer, portrait):
    shares = []
    stylizer(portrait, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_errors_name_the_true_cause(stylizer, tmp_path):
    Image.fromarray(data.brick()).save(tmp_path / "wall.png")
    with pytest.raises(ps.NoFaceError, match=r"wall\.png"):
        stylizer(tmp_path / "wall.png")
    with pytest.raises(ps.InputError, match=r"wal\.png") as raised:
        stylizer(tmp_path / "wal.png")
    assert not isinstance(raised.value, ps.NoFaceError)


@pytest.mark.parametrize(
    ("style", "settings", "message"),
    [
        ("oill", {}, "did you mean oil"),
        ("azure", {}, "--engine gan"),
        ("oil", {"strength": math.nan}, "strength must be a number from 0 to 1, not nan"),
        ("oil", {"seed": -1}, "seed"),
        ("oil", {"seed": None}, "seed"),
        ("oil", {"size": 10**6}, "size"),
        ("oil", {"brush": "big"}, "brush"),
        ("oil", {"strenght": 1}, "did you mean strength"),
        ("oil", {"engine": "gann"}, "did you mean gan"),
        ("oil", {"guide_weights": {"tone": -1}}, "tone guide's weight"),
        ("oil", {"region_styles": {"hari": "oil"}}, "did you mean hair"),
        ("oil", {"skin": "reference"}, "setting of the gan engine"),
        ("azure", {"engine": "gan", "preset": "paper"}, "needs --weights"),
    ],
)
def test_bad_settings_are_refused(style, settings, message):
    with pytest.raises(ps.PortraitStyleError, match=message):
        ps.Stylizer(style, **settings)


HOST_PROGRAM = """
import logging, multiprocessing, os, random, sys
import cv2, numpy as np

def state():
    logs = logging.root.level, list(logging.root.handlers)
    return cv2.getNumThreads(), random.getstate(), np.random.get_state()[1].tolist(), logs

def paint(_=None):
    return [stylizer(DEMO_PHOTO, size=96).tobytes() for stylizer in stylizers]

before = state()
import portrait_style as ps
from portrait_style.styles import DEMO_PHOTO
stylizers = [ps.Stylizer("oil", threads=2), ps.Stylizer("azure", "gan", threads=2)]

if __name__ == "__main__":
    expected = paint()
    assert state() == before
    assert "torch" not in sys.modules
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    for method in set(multiprocessing.get_all_start_methods()) - {"forkserver"}:
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.apply_async(paint).get(100) == expected, method
    import torch
    torch.rand(300, 300) @ torch.rand(300, 300)
    assert paint() == expected
"""


def test_it_behaves_inside_another_program(tmp_path):
    (tmp_path / "host.py").write_text(HOST_PROGRAM)
    subprocess.run([sys.executable, tmp_path / "host.py"], check=True, env=os.environ | {"ORT_DISABLE_TELEMETRY": "0"})


@pytest.mark.parametrize(("style", "engine"), [("oil", "exemplar"), ("azure", "gan")])
def test_a_bust_shows_more_than_a_face(portrait, style, engine):
    face, bust = (
        np.array(ps.stylize(portrait, style, engine, frame=frame, size=128, background="clear"))[..., 3] > 127
        for frame in ("face", "bust")
    )
    assert bust[:64].sum() < 0.75 * face[:64].sum()


def test_a_painted_bust_stays_within_its_photo(portrait):
    tight = ps.parse(portrait.rgb[55:250, 60:240])
    frame = square_frame(tight, Settings(frame="bust"))
    assert (frame.side, frame.x, frame.angle) == (180, 89.5, 0) and 89.5 <= frame.y <= 104.5
