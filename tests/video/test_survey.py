import numpy as np
import pytest

from portrait_style.video.fades import Levels, find_fades
from portrait_style.video.opening import open_clip
from portrait_style.video.survey import survey


@pytest.mark.parametrize(
    ("gains", "shares"),
    [
        ([0, 0.2, 0.4, 0.4, 0.6, 0.8, 1, 1, 1, 1], None),
        ([1, 1, 1, 1, 0.75, 0.5, 0.25], None),
        ([1, 1, 0.5, 0, 0.5, 1], None),
        ([0, 0, 0.4, 0.4, 0.4, 0.4, 1], [0, 0, 1, 1, 1, 1, 1]),
        ([1, 0.9, 0.8, 0.8, 0.5, 0.5, 0.5, 0.5], [1] * 8),
    ],
    ids=[
        "in, with a repeated frame",
        "out, unfinished",
        "through black",
        "a dim shot after black",
        "light that changes",
    ],
)
def test_fades_are_told_from_dim_light(shot, gains, shares):
    fades = find_fades([Levels.of((shot[0] * float(gain)).astype(np.uint8)) for gain in gains])
    found = [fades[index].share if index in fades else 1 for index in range(len(gains))]
    assert found == pytest.approx(shares or gains, abs=0.02)


def test_cuts_and_black_frames_end_shots_and_a_change_of_exposure_does_not(tmp_path, write_clip, shot, scenery):
    darker = [(frame * 0.7).astype(np.uint8) for frame in shot[3:6]]
    frames = [*shot[:3], *darker, *[scenery] * 4, scenery * 0, *shot[:3], *(frame[:, ::-1] for frame in shot[3:6])]
    shots = survey(open_clip(write_clip(tmp_path / "in.mp4", frames))).shots
    assert shots == [range(6), range(6, 10), range(11, 14), range(14, 17)]
