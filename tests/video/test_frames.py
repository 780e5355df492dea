import cv2
import numpy as np
import pytest

import portrait_style as ps
from portrait_style.images import Picture
from portrait_style.motion import Watcher, pixel_grid
from portrait_style.parsing.geometry import shrink
from portrait_style.video.flicker import flicker
from portrait_style.video.tracking import PATIENCE, Tracker


@pytest.fixture(scope="module")
def oil():
    return ps.Stylizer("oil", threads=1)


def painted(stylizer, frames, sitter=None):
    video = ps.VideoStylizer(stylizer, frames[0] if sitter is None else sitter)
    return [video(frame).rgb for frame in frames]


def sharpness(rgb):
    return np.abs(cv2.Laplacian(rgb, cv2.CV_32F)).mean()


def test_points_and_fields_move_with_the_picture(shot):
    watcher = Watcher(256)
    assert watcher.see(shot[0]) is None
    motion = watcher.see(shot[2])
    assert not motion.is_cut
    assert motion.carry_points(np.float32([[150, 120]]), (320, 400))[0] == pytest.approx((155.2, 122.4), abs=0.5)
    field = motion.carry_field(pixel_grid(160, 200))
    assert np.median(field - pixel_grid(160, 200), (0, 1)) == pytest.approx((-2.6, -1.2), abs=0.15)


def test_flow_on_a_bare_noisy_wall_is_anchored():
    walls = np.random.default_rng(0).normal(128, 2, (2, 128, 128, 3)).astype(np.uint8)

    def wandering(background):
        watcher = Watcher(128)
        return np.abs([watcher.see(wall, background) for wall in walls][1].flow).mean()

    assert wandering(np.ones((8, 8), np.float32)) < wandering(None) / 10


def test_tracked_landmarks_are_steadier_than_detected_ones_and_keep_up(shot):
    tracker = Tracker(ps.Settings(threads=1))
    tracked = np.array([tracker.see(Picture(frame)).portrait.faces[0].landmarks for frame in shot])
    detected = np.array([ps.parse(frame, threads=1).faces[0].landmarks for frame in shot])
    assert np.abs(np.diff(tracked, 2, axis=0)).mean() < 0.6 * np.abs(np.diff(detected, 2, axis=0)).mean()
    assert tracked[-1].mean(0) == pytest.approx(detected[-1].mean(0), abs=1)


def test_a_hidden_face_is_carried_on_then_dropped_then_found_again(shot):
    hidden = cv2.rectangle(shot[0].copy(), (40, 20), (115, 105), (90, 90, 90), -1)
    tracker = Tracker(ps.Settings(threads=1))
    sightings = [tracker.see(Picture(frame)) for frame in (shot[0], *[hidden] * (PATIENCE + 1), shot[0])]
    assert [len(sighting.portrait.faces) for sighting in sightings] == [1] * (PATIENCE + 1) + [0, 1]
    assert all(sighting.motion for sighting in sightings[1:])


def test_flicker_is_under_a_third_of_that_of_stills_and_the_last_frame_is_sharp(oil, photo):
    # By whole pixels: at fractions, the measure's own interpolation would be most of what it finds.
    noise = np.random.default_rng(0).normal(0, 1.5, (10, 200, 160, 3))
    views = [shrink(photo, 180, 225)[step : step + 200, step : step + 160] for step in range(10)]
    shot = list((views + noise).clip(0, 255).astype(np.uint8))
    video, stills = painted(oil, shot), [oil(frame) for frame in shot[-4:]]
    assert flicker(shot[-4:], video[-4:]) < flicker(shot[-4:], stills) / 3
    assert sharpness(video[-1]) > 0.7 * sharpness(stills[-1])


def test_what_changes_is_repainted_at_once_and_the_rest_is_left(oil, shot):
    blotted = shot[0].copy()
    blotted[50:66, 60:95] = 0  # Across the eyes.
    before, after = (frame.astype(int) for frame in painted(oil, [shot[0], blotted]))
    assert after[53:63, 63:92].mean() < before[53:63, 63:92].mean() - 20
    assert np.abs(after - before)[150:].mean() < np.abs(after - before)[50:66, 60:95].mean() / 5


def test_nothing_crosses_a_cut_and_frames_without_a_face_are_painted(oil, shot, scenery):
    frames = painted(oil, [shot[0], shot[1], scenery, scenery, shot[5]])
    assert np.array_equal(frames[2], painted(oil, [scenery], shot[0])[0])
    assert np.abs(frames[3].astype(int) - scenery).mean() > 10
    assert np.array_equal(frames[4], oil(shot[5]))


@pytest.mark.parametrize(
    "settings",
    [
        {"background": "clear", "colours": "photo", "size": 151},
        {"region_styles": {"hair": "sketch"}, "background": "keep"},
        {"frame": "face", "size": 96, "preset": "paper"},
    ],
)
def test_a_video_follows_the_settings_as_a_still_does(shot, settings):
    stylizer = ps.Stylizer("oil", threads=1, **settings)
    video, still = ps.VideoStylizer(stylizer, shot[0]), stylizer.render(shot[0]).picture
    first, *_, last = (video(frame) for frame in shot[:4])
    assert np.array_equal(first.rgb, still.rgb)
    assert np.array_equal(first.alpha, still.alpha)
    assert last.rgb.shape == still.rgb.shape
    assert last.rgb.mean((0, 1)) == pytest.approx(still.rgb.mean((0, 1)), abs=8)


def test_an_anime_avatar_is_steady_and_holds_while_the_face_is_away(shot, scenery):
    stylizer = ps.Stylizer(shot[0], engine="gan", size=128, threads=1)
    frames = painted(stylizer, [scenery, *shot, scenery], shot[0])
    stills = [stylizer(frame) for frame in shot]
    assert np.array_equal(frames[0], stills[0])
    assert np.array_equal(frames[-1], frames[-2])
    steps = [np.abs(np.diff(np.array(clip, int), axis=0)).mean() for clip in (frames[1:-1], stills)]
    assert steps[0] < 0.7 * steps[1]


@pytest.mark.parametrize(("style", "settings"), [("sketch", {}), ("sakura", {"engine": "gan", "frame": "photo"})])
def test_a_person_who_was_not_chosen_is_left_as_filmed_when_alone(shot, pair, style, settings):
    [frame] = painted(ps.Stylizer(style, faces=[1], threads=1, **settings), shot[:1], pair)
    assert np.array_equal(frame[50:75, 65:90], shot[0][50:75, 65:90])


def test_a_face_keeps_its_number_when_another_leaves(pair):
    both = shrink(pair, 360, 250)
    alone = cv2.rectangle(both.copy(), (50, 20), (150, 125), (90, 90, 90), -1)
    tracker = Tracker(ps.Settings(threads=1))
    numbers = [tracker.see(Picture(frame)).numbers for frame in (both, *[alone] * (PATIENCE + 1))]
    assert (numbers[0], numbers[-1]) == ((0, 1), (1,))


def test_a_black_frame_stays_black(oil, shot):
    assert not painted(oil, [shot[0], np.zeros_like(shot[0])])[1].any()
