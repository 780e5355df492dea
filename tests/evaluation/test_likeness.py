from importlib.metadata import distribution
from itertools import combinations

import cv2
import dlib
import numpy as np
import pytest

from portrait_style.errors import InputError
from portrait_style.evaluation.likeness import FaceDescriptor, likeness


@pytest.fixture(scope="module")
def describe():
    return FaceDescriptor()


def test_the_descriptor_is_dlibs(describe, astronaut, face):
    models = distribution("face-recognition-models").locate_file("face_recognition_models/models")
    network = dlib.face_recognition_model_v1(f"{models}/{describe.label}.dat")
    np.testing.assert_allclose(describe(*face), network.compute_face_descriptor(*astronaut), atol=1e-6)


def test_the_distance_grows_as_the_face_is_lost(describe, face):
    picture, landmarks = face
    outputs = [cv2.GaussianBlur(picture, (0, 0), 1), cv2.GaussianBlur(picture, (0, 0), 3), picture[::-1]]
    result = likeness(np.array([describe(output, landmarks) for output in outputs]), describe(*face)[None], [0, 0, 0])
    assert 0 < result.distances[0] < result.distances[1] < 0.6 < result.distances[2]


def test_rank1_counts_only_strict_wins():
    photos = np.array([[0, 0], [10, 0]])
    result = likeness(np.array([[3, 4], [10, 1], [8, 0], [5, 0]]), photos, [0, 1, 0, 0])
    assert result.recognised.tolist() == [True, True, False, False]
    assert (result.rank1, result.distance) == (0.5, (5 + 1 + 8 + 5) / 4)
    assert likeness(photos, photos).rank1 == 1


@pytest.mark.parametrize("sitters", [None, [0, 1], [0, 1, 2], [0, 1, -1], [0.0, 1.0, 1.0]])
def test_each_output_needs_its_photo(sitters):
    with pytest.raises(InputError, match="sitters"):
        likeness(np.ones((3, 4)), np.ones((2, 4)), sitters)


def test_unusable_landmarks_are_refused(describe, face):
    picture, landmarks = face
    for bad, cause in [(landmarks[:5], "68"), (landmarks * np.nan, "NaN"), (landmarks / 512, "in pixels")]:
        with pytest.raises(InputError, match=cause):
            describe(picture, bad)


def test_rank1_among_a_smaller_gallery_is_the_mean_over_all_such_galleries():
    random = np.random.default_rng(0)
    photos = random.normal(size=(7, 3))
    outputs = photos + random.normal(size=photos.shape)
    expected = [
        np.mean(
            [likeness(output[None], photos[[own, *rest]], [0]).rank1 for rest in combinations({*range(7)} - {own}, 3)]
        )
        for own, output in enumerate(outputs)
    ]
    found = likeness(outputs, photos)
    assert any(0 < share < 1 for share in expected)
    np.testing.assert_allclose(found.recognised_among(4), expected)
    np.testing.assert_array_equal(found.recognised_among(18), found.recognised)
