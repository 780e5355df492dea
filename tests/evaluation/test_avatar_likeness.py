import cv2
import numpy as np
import pytest
from skimage import data

from portrait_style.errors import InputError
from portrait_style.evaluation.avatar_likeness import HeadDescriptor, nearest_own_photo


def test_a_filter_keeps_each_picture_its_own_and_a_mix_up_does_not():
    describe = HeadDescriptor()
    pictures = [cv2.resize(one(), (128, 128), interpolation=cv2.INTER_AREA) for one in (data.astronaut, data.chelsea)]
    pictures.append(pictures[0][::-1])
    photos = np.array([describe(picture) for picture in pictures])
    posterised = np.array([describe(picture[..., ::-1] // 48 * 48) for picture in pictures])
    assert nearest_own_photo(posterised, photos).all()
    assert nearest_own_photo(posterised[[1, 0, 2]], photos).tolist() == [False, False, True]


def test_what_all_avatars_share_earns_nothing():
    photos = np.random.default_rng(0).normal(size=(64, 384))
    assert nearest_own_photo(photos + 100 * photos[0], photos).all()
    assert not nearest_own_photo(np.ones_like(photos), photos).any()
    with pytest.raises(InputError, match="3 avatars for 64"):
        nearest_own_photo(photos[:3], photos)
