import tracemalloc

import cv2
import numpy as np
import pytest

import portrait_style as ps
from portrait_style import compositing
from portrait_style.images import write_picture

SIZE = (2400, 3000)


@pytest.fixture
def painting():
    return np.full((*SIZE[::-1], 3), 200, np.uint8)


@pytest.mark.parametrize("background", ["keep", "clear"])
def test_a_print_is_finished_and_written_without_a_second_copy(portrait, painting, background, tmp_path):
    _ = portrait.matte
    tracemalloc.start()
    picture = compositing.finish(painting, portrait, ps.Settings(background=background), in_place=True)
    write_picture(tmp_path / "print.png", picture, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.8 * painting.nbytes


def test_strips_give_the_whole_blend_and_spare_the_painting(portrait, painting):
    kept = compositing.finish(painting, portrait, ps.Settings(background="keep")).rgb
    people = cv2.resize(portrait.matte, SIZE) / np.float32(255)
    whole = cv2.blendLinear(cv2.resize(portrait.rgb, SIZE, interpolation=cv2.INTER_CUBIC), painting, 1 - people, people)
    assert cv2.absdiff(kept, whole).mean() < 0.3 and (painting == 200).all()
