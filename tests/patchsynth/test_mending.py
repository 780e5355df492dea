import numpy as np

from portrait_style.motion import pixel_grid
from portrait_style.patchsynth import Effort, Mender
from portrait_style.threads import Workers


def test_a_lost_part_of_a_field_is_found_again_and_the_rest_is_left_alone():
    true = pixel_grid(64, 48).astype(np.int16)
    ramps = (true * 4).astype(np.uint8)
    wrong = true[::-1, ::-1].copy()
    lost = np.zeros((48, 64), bool)
    lost[8:32, 16:48] = True
    with Workers(1) as workers:
        mender = Mender(ramps, [ramps], [50], [Effort(2, 2, None, 4, 0.5)] * 3, 0, workers)
        field = mender.mend([ramps], wrong, lost, lost).field
    assert np.array_equal(field[~lost], wrong[~lost])
    assert np.abs(field - true)[12:28, 20:44].max() <= 1
