"""The frames that are not painted in full."""

import dataclasses
import threading

import cv2
import numpy as np
import pytest

import portrait_style as ps
from portrait_style.images import Picture
from portrait_style.motion import Motion
from portrait_style.parsing.faces import Face
from portrait_style.result import Trace
from portrait_style.video.canvas import Canvas
from portrait_style.video.drift import LONGEST_GAP
from portrait_style.video.live import LiveStylizer


@pytest.fixture(scope="module")
def oil():
    return ps.Stylizer("oil", threads=1)


def keys_among(stylizer, frames):
    video = ps.VideoStylizer(stylizer, frames[0])
    return [index for index, frame in enumerate(frames) if video.track(frame).is_key]


def test_a_still_scene_needs_few_keys_and_a_broad_change_one_at_once(oil, shot):
    assert keys_among(oil, shot[:1] * (LONGEST_GAP + 2)) == [0, LONGEST_GAP]
    changed = cv2.rectangle(shot[0].copy(), (0, 150), (100, 200), (20, 220, 20), -1)
    assert keys_among(oil, [shot[0], shot[0], changed, changed]) == [0, 2]


def test_a_blink_between_keys_shows_at_once_and_leaves_no_trace(oil, photo):
    face, shut = ps.parse(photo).faces[0], photo.copy()
    eye = np.zeros(photo.shape[:2], np.uint8)
    cv2.fillConvexPoly(eye, face.landmarks[36:42].round().astype(np.int32), 1)
    shut[cv2.dilate(eye, np.ones((3, 3))) > 0] = photo[tuple(face.landmarks[29, ::-1].astype(int))]
    frames = [photo, shut, photo, photo]
    assert keys_among(oil, frames) == [0]
    before, during, _, after = (one.rgb[eye > 0].astype(int) for one in map(ps.VideoStylizer(oil, photo), frames))
    assert np.percentile(during, 15) > np.percentile(before, 15) + 50
    assert np.abs(after - before).mean() < np.abs(during - before).mean() / 3


def test_a_drawing_takes_no_colour_from_what_is_new_between_keys(photo):
    lips, smudged = ps.parse(photo).faces[0].landmarks[48:60].round().astype(np.int32), photo.copy()
    cv2.fillConvexPoly(smudged, lips[:7], (40, 90, 200))
    video = ps.VideoStylizer(ps.Stylizer("charcoal", threads=1), photo)
    before, step = video(photo).rgb, video.track(smudged)
    where = (smudged != photo).any(2)
    after = video.show(step, None).rgb
    assert cv2.absdiff(after, before)[where].mean() > 10
    assert np.ptp(after[where], axis=1).mean() < 30


def test_a_canvas_keeps_its_grain_at_half_a_pixel_and_fades_except_where_worn():
    grain = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8), (0, 0), 0.8)
    worn = np.zeros((40, 40), np.float32)
    assert np.array_equal(Canvas(grain).next_frame(Motion(np.dstack([worn, worn]), worn)), grain)
    assert Canvas(grain).next_frame(Motion(np.dstack([worn, worn]) + 0.5, worn)).std() > 0.97 * grain.std()
    worn[:20] = 1
    canvas = Canvas(np.full_like(grain, 90), np.zeros_like(grain), worn, 3)
    assert [canvas.next_frame(None)[[0, -1], 0, 0].tolist() for _ in range(4)] == [[90, 30], [90, 60], *[[90, 90]] * 2]


@pytest.mark.parametrize("frame", ["face", "photo"])
def test_shut_eyes_and_an_open_mouth_are_drawn_once_and_used_again(photo, frame):
    stylizer, plain = ps.Stylizer("sakura", "gan", frame=frame, size=256, threads=1), ps.parse(photo)
    points = plain.faces[0].landmarks.copy()
    upper, lower = [37, 38, 43, 44], [41, 40, 47, 46]
    points[upper] = points[lower] = (points[upper] + points[lower]) / 2
    points[[56, 57, 58, 65, 66, 67], 1] += 0.06 * plain.face_side
    yawning = dataclasses.replace(plain, faces=(Face(points),), known_probabilities=plain.probabilities)
    shot, settings, keys = stylizer.engine.start_shot(plain), stylizer.settings, []
    for one in (yawning, plain):
        framed = shot.framed(one, settings)
        assert not shot.can_touch_up(framed)
        shot.expect_key(framed)
        keys.append(shot.paint_key(one, framed, None, settings, Trace()))
    framed, again = shot.framed(yawning, settings), keys[1].rgb.copy()
    assert shot.can_touch_up(framed)
    keys[1].touch_up(again, framed, None)
    unlike = [(cv2.absdiff(rgb, keys[0].rgb).max(2) > 60).sum() for rgb in (again, keys[1].rgb)]
    assert unlike[0] < unlike[1] / 3


def test_a_sitters_skin_holds_when_one_key_frame_reads_it_otherwise(photo):
    stylizer, plain = ps.Stylizer("sakura", "gan", size=128, threads=1), ps.parse(photo)
    misread = dataclasses.replace(plain.faces[0].sample)
    vars(misread)["skin_colour"] = 0.5 * plain.faces[0].skin_colour
    darker = dataclasses.replace(plain, faces=(dataclasses.replace(plain.faces[0], sample=misread),))

    def cheeks(*frames):
        shot, settings = stylizer.engine.start_shot(plain), stylizer.settings
        keys = [shot.paint_key(one, shot.framed(one, settings), None, settings, Trace()) for one in frames]
        return [key.rgb[76:84, 44:54].mean() for key in keys]

    (first, second), (alone,) = cheeks(plain, darker), cheeks(darker)
    assert 0 < first - second < (first - alone) / 5


def test_a_clip_is_the_same_on_one_thread_and_on_several(tmp_path, write_clip, shot):
    changed = [cv2.rectangle(frame.copy(), (0, 150), (100, 200), (20, 220, 20), -1) for frame in shot[3:6]]
    clip = write_clip(tmp_path / "in.mp4", [*shot[:3], *changed])
    for threads in (1, 2):
        ps.stylize_video(clip, "oil", tmp_path / str(threads), threads=threads)
    one, two = ([file.read_bytes() for file in sorted((tmp_path / name).iterdir())] for name in "12")
    assert len(one) == 6 and one == two


def test_a_live_view_goes_on_while_a_key_is_painted_and_then_takes_it(oil, shot, scenery, monkeypatch):
    live = LiveStylizer(oil)
    assert live(Picture(scenery)) == (None, 0)
    assert np.array_equal(live(Picture(shot[0])).picture.rgb, oil(shot[0]))

    may_finish, painted, paint_key = threading.Event(), [], ps.VideoStylizer.paint_key

    def held(self, step):
        may_finish.wait(60)
        painted.append(paint_key(self, step))
        return painted[-1]

    monkeypatch.setattr(ps.VideoStylizer, "paint_key", held)
    changed = Picture(cv2.rectangle(shot[0].copy(), (0, 150), (100, 200), (20, 220, 20), -1))
    before = set(threading.enumerate())
    meanwhile = [live(changed) for _ in range(3)]
    assert not painted and meanwhile[-1].faces == 1
    [painter] = set(threading.enumerate()) - before
    may_finish.set()
    painter.join()
    later, [key] = [live(changed) for _ in range(7)][-1], painted
    assert cv2.absdiff(later.picture.rgb, key.rgb).mean() < cv2.absdiff(meanwhile[-1].picture.rgb, key.rgb).mean() / 4
