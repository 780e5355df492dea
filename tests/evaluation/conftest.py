from importlib.metadata import distribution

import dlib
import numpy as np
import pytest
from skimage import data


@pytest.fixture(scope="session")
def astronaut():
    """scikit-image's portrait, and dlib's own finding of the face in it."""
    picture = data.astronaut()
    models = distribution("face-recognition-models").locate_file("face_recognition_models/models")
    predictor = dlib.shape_predictor(f"{models}/shape_predictor_68_face_landmarks.dat")
    return picture, predictor(picture, dlib.get_frontal_face_detector()(picture)[0])


@pytest.fixture
def face(astronaut):
    picture, found = astronaut
    return picture, np.array([[point.x, point.y] for point in found.parts()], float)
