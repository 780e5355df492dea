import cv2
import numpy as np
import pytest

from portrait_style.errors import InputError
from portrait_style.evaluation.style_gain import GramMatrices, face_crop, style_gain


@pytest.mark.parametrize(("angle", "scale"), [(30, 1), (-100, 4)])
def test_the_crop_is_the_same_however_the_face_lies(face, angle, scale):
    picture, landmarks = face
    matrix = cv2.getRotationMatrix2D(landmarks.mean(0), angle, scale)
    matrix[:, 2] += 400
    moved = cv2.warpAffine(picture, matrix, (1100, 1100), flags=cv2.INTER_CUBIC)
    crop = face_crop(moved, landmarks @ matrix[:, :2].T + matrix[:, 2])
    assert crop.shape == (224, 224, 3)
    assert np.abs(crop.astype(int) - face_crop(*face)).mean() < 1.5


def test_grain_finer_than_the_crop_is_averaged_out(face):
    grain = np.random.default_rng(0).integers(0, 256, (2000, 2000, 3), np.uint8)
    assert face_crop(grain, face[1] * 6).std() < grain.std() / 2


def test_the_gain_is_a_mean_over_layers():
    photo, exemplar = [np.eye(2), 100 * np.eye(3)], [np.zeros((2, 2)), np.zeros((3, 3))]
    assert style_gain([np.eye(2) / 2, 100 * np.eye(3)], photo, exemplar) == pytest.approx(0.25)
    with pytest.raises(InputError, match="same picture"):
        style_gain(photo, photo, photo)


def test_the_exemplars_texture_gains_and_another_does_not(face):
    picture, landmarks = face
    grams = GramMatrices()
    y, x = np.indices(picture.shape[:2])

    def hatched(lines):
        return grams(np.where((lines % 6 < 2)[..., None], picture // 3, picture), landmarks)

    photo, exemplar = grams(*face), hatched(x + y)
    assert [len(gram) for gram in photo] == [64, 128, 256, 512]
    assert (style_gain(photo, photo, exemplar), style_gain(exemplar, photo, exemplar)) == (0, 1)
    assert style_gain(hatched(x + y + 3), photo, exemplar) > 0.8
    assert style_gain(hatched(x - y), photo, exemplar) < 0.3
