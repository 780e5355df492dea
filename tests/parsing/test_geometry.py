import numpy as np
import pytest

from portrait_style.parsing.geometry import MIRRORED_LANDMARKS, Frame, avatar_frame, crop, transform
from portrait_style.parsing.refine import cubic


@pytest.mark.parametrize("side", [40, 130, 700])
def test_a_crop_shows_a_point_where_its_matrix_says(side):
    ys, xs = np.mgrid[:900, :900]
    spot = (255 * np.exp(-((xs - 455) ** 2 + (ys - 443) ** 2) / (side / 14) ** 2)).astype(np.uint8)
    frame = Frame(450, 448, side, 0.6)
    seen = crop(np.dstack([spot] * 3), frame, 64)[8:-8, 8:-8, 0].astype(float)
    centre = [(seen * along).sum() / seen.sum() + 8 for along in np.mgrid[:48, :48][::-1]]
    assert centre == pytest.approx(transform(np.array([455, 443]), frame.to_crop(64)), abs=0.1)


def test_an_avatars_eyes_are_level_and_in_place():
    anchors = np.array([(100, 120), (160, 140), (112, 184)])
    eyes = (transform(anchors[:2], avatar_frame(anchors).to_crop(100)) + 0.5) / 100
    assert eyes == pytest.approx(np.array([(0.37, 0.5), (0.63, 0.5)]), abs=1e-4)


def test_mirroring_twice_restores_the_order():
    assert np.array_equal(MIRRORED_LANDMARKS[MIRRORED_LANDMARKS], np.arange(68))
    assert list(MIRRORED_LANDMARKS[[0, 8, 17, 31, 36, 40, 48, 59, 60, 67]]) == [16, 8, 26, 35, 45, 47, 54, 55, 64, 65]


def test_a_cubic_passes_through_four_points():
    points = np.array([(0, 0), (3, -2), (7, -2.5), (10, 1)])
    assert np.linalg.norm(cubic(points, 2000)[:, None] - points, axis=2).min(0).max() < 0.01
