import json
import tracemalloc

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

import portrait_style as ps
from portrait_style.parsing.geometry import shrink
from portrait_style.video.opening import open_clip

GREEN = (0, 255, 0)


@pytest.fixture
def spread(tmp_path):
    def run(frames, keys, **options):
        source = tmp_path / f"in-{len(list(tmp_path.iterdir()))}"
        source.mkdir()
        for number, rgb in enumerate(frames):
            Image.fromarray(rgb).save(source / f"{number}.png", compress_level=0)
        run.outcome = ps.propagate(source, keys, f"{source}-out", **{"threads": 1} | options)
        return np.array([frame.picture.rgb for frame in open_clip(run.outcome.output).frames()])

    return run


def turning(rgb, count):
    """The frames of a picture that turns, grows and drifts, and the map to each."""
    size = rgb.shape[1::-1]
    maps = [
        cv2.getRotationMatrix2D((size[0] / 2, size[1] / 3), 1.5 * n, 1 + n / 100) + np.eye(2, 3, 2) * n
        for n in range(count)
    ]
    return [cv2.warpAffine(rgb, matrix, size, flags=2, borderMode=cv2.BORDER_REFLECT) for matrix in maps], maps


def marked(rgb, place):
    return cv2.circle(rgb.copy(), np.rint(place).astype(int).tolist(), 4, (*GREEN, 255), -1)


def mark_in(rgb):
    return np.argwhere(np.abs(rgb.astype(int) - GREEN).max(2) < 70)[:, ::-1]


@pytest.mark.parametrize("has_face", [True, False])
def test_a_mark_stays_on_its_spot_both_ways_from_a_key_that_comes_out_as_painted(spread, photo, has_face):
    frames, maps = turning(photo[:240, 40:260] if has_face else shrink(data.coffee(), 240, 160), 11)
    spots = [matrix @ (82, 122, 1) for matrix in maps]
    key = marked(frames[6] // 2 + np.uint8([120, 0, 60]), spots[6])
    result = spread(frames, {6: key})
    assert np.array_equal(result[6], key)
    assert spread.outcome.faces == has_face
    for frame, painted, spot in zip(frames, result, spots, strict=True):
        assert mark_in(painted).mean(0) == pytest.approx(spot, abs=1.2)
        assert 30 < len(mark_in(painted)) < 70
        assert np.abs(painted - (frame / 2 + (120, 0, 60))).mean() < 4


def test_an_eye_shuts_and_a_mouth_shows_what_the_key_lacks_in_the_keys_colours(spread, photo):
    before = photo[:240, 40:260].copy()
    before[126:144, 88:130] = before[118:124, 78:84].mean((0, 1))
    after = photo[:240, 40:260].copy()
    after[94:108, 76:100] = before[130, 100]
    result = spread([before, before, after, after, before, before], {0: 255 - before}).astype(int)
    for part in (np.s_[96:106, 78:98], np.s_[128:142, 90:128]):
        change = np.abs(after.astype(int) - before)[part].mean()
        assert np.abs(result[2] - (255 - after))[part].mean() < change / 3
        assert np.abs(result[5] - (255 - before))[part].mean() < change / 3


def test_a_mark_comes_back_after_something_has_passed_over_it(spread, photo):
    head = photo[:240, 40:260]
    frames = [cv2.circle(head.copy(), (x, 125), 26, (20, 40, 160), -1) for x in range(-30, 250, 20)]
    result = spread(frames, {0: marked(head, (82, 122))})
    assert len(mark_in(result[6])) == 0
    assert mark_in(result[-1]).mean(0) == pytest.approx((82, 122), abs=1.5)


def test_between_two_keys_colours_pass_evenly_and_strokes_keep_their_contrast(spread, shot):
    def strokes(rgb):
        return (rgb - cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), 4)).std()

    grains = [cv2.GaussianBlur(np.random.default_rng(n).normal(0, 90, (200, 160)), (0, 0), 1.2) for n in (1, 2)]
    early, late = (
        (shot[0] * 0.3 + grain[..., None] + tint).clip(0, 255).astype(np.uint8)
        for grain, tint in zip(grains, [(130, 80, 50), (50, 80, 130)], strict=True)
    )
    result = spread([shot[0]] * 9, {0: early, 8: late})
    assert np.array_equal(result[[0, 8]], [early, late])
    assert result.mean((1, 2)) == pytest.approx(np.linspace(early.mean((0, 1)), late.mean((0, 1)), 9), abs=3)
    assert min(map(strokes, result)) > 0.92 * strokes(early)  # An average would have 0.72.


@pytest.mark.parametrize("last_too", [False, True])
def test_a_key_with_alpha_paints_only_there(spread, shot, last_too):
    clear = np.zeros((200, 160, 4), np.uint8)
    keys = {0: marked(clear, (60, 66))} | ({5: marked(clear, (66.5, 69))} if last_too else {})
    result = spread(shot[:6], keys)
    for number, (frame, painted) in enumerate(zip(shot, result, strict=False)):
        changed = np.argwhere((frame != painted).any(2))[:, ::-1]
        assert len(mark_in(painted)) > 30
        assert np.abs(changed - (60 + 1.3 * number, 66 + 0.6 * number)).max() < 8


def test_a_key_is_scaled_to_the_frames(spread, shot):
    result = spread(shot[:2], {0: cv2.resize(255 - shot[0], (480, 600))})
    assert np.abs(result - (255.0 - np.array(shot[:2]))).mean() < 5


def test_a_fade_fades_the_painting(spread, shot):
    shares = np.array([0, 0.25, 0.5, 0.75, 1, 1])
    result = spread([(shot[0] * share).astype(np.uint8) for share in shares], {5: 255 - shot[0]})
    assert result.mean((1, 2, 3)) == pytest.approx(shares * result[5].mean(), abs=3)
    assert spread.outcome.notes == ()


def test_the_result_does_not_depend_on_the_threads(spread, shot):
    keys = {1: 255 - shot[1], 4: shot[4] // 2}
    assert np.array_equal(spread(shot[:6], keys), spread(shot[:6], keys, threads=3))


def test_memory_does_not_grow_with_the_frames_before_a_key(tmp_path, write_clip, scenery):
    def peak(count):
        clip = write_clip(tmp_path / f"{count}.mp4", [scenery] * count)
        tracemalloc.start()
        ps.propagate(clip, {count - 1: scenery}, tmp_path / f"{count}-out.mp4", threads=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    short = min(peak(4), peak(5))  # The first run loads things.
    assert peak(35) < short + 10 * scenery.nbytes


def test_the_command_stops_at_a_cut_names_the_shot_without_a_key_and_keeps_the_sound(
    tmp_path, command, write_clip, shot, scenery
):
    clip = write_clip(tmp_path / "in.mp4", [*shot[:4], *[scenery] * 4], sound="aac")
    Image.fromarray(255 - shot[1]).save(key := tmp_path / "a=b.png")
    status, out, err = command("propagate", clip, "--key", f"1={key}", "-o", tmp_path / "out.mp4", "--json")
    assert (status, json.loads(out)["frames"]) == (0, 8)
    assert f"{clip}: the shot of frames 4 to 7 has no key" in err
    result = open_clip(tmp_path / "out.mp4")
    frames = np.array([frame.picture.rgb for frame in result.frames()], int)
    assert np.abs(frames - [*(255 - rgb for rgb in shot[:4]), *[scenery] * 4]).mean((1, 2, 3)).max() < 8
    with result.opened() as container:
        assert len(container.streams.audio) == 1


@pytest.mark.parametrize(
    ("keys", "status", "cause"),
    [
        (["key.png"], 2, "FRAME=PICTURE"),
        (["-1=key.png"], 2, "FRAME=PICTURE"),
        (["0=key.png", "00=key.png"], 2, "two keys"),
        (["2=key.png"], 1, "has no frame 2; its last is 1"),
        (["0=square.png"], 1, "square.png: 160×160 is not the shape of frame 0"),
        (["0=gone.png"], 1, "gone.png: no such file"),
    ],
)
def test_a_wrong_key_is_named_and_leaves_no_file(tmp_path, monkeypatch, command, write_clip, shot, keys, status, cause):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(shot[0]).save("key.png")
    Image.fromarray(shot[0][:160]).save("square.png")
    flags = (f"--key={key}" for key in keys)
    found, _, err = command("propagate", write_clip(tmp_path / "in.mp4", shot[:2]), *flags, "-o", "out.mp4")
    assert found == status
    assert cause in err
    assert len(list(tmp_path.iterdir())) == 3
