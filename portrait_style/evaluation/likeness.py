"""Whether an output still shows the sitter, by dlib's face descriptor."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import distribution

import numpy as np
from scipy.spatial.distance import cdist

from portrait_style.errors import InputError, MissingExtraError
from portrait_style.metrics.inputs import as_feature_sets, as_landmarks, check_rgb

GALLERY = 18
_MODEL = "dlib_face_recognition_resnet_model_v1"


class FaceDescriptor:
    """A picture and 68 landmarks to 128 numbers. Describe an output at its photo's landmarks.

    `device` is taken so that all measures are built alike; dlib's wheels compute on the CPU whatever it is.
    """

    label = _MODEL

    def __init__(self, device: str = "cpu") -> None:
        try:
            import dlib

            # The package itself cannot be imported: it needs pkg_resources, which setuptools has dropped.
            path = distribution("face-recognition-models").locate_file(f"face_recognition_models/models/{_MODEL}.dat")
        except ImportError as error:
            raise MissingExtraError("Measuring likeness", "evaluate") from error
        self._network = dlib.face_recognition_model_v1(str(path))
        self._lock = threading.Lock()  # A dlib network keeps its activations in itself.

    def __call__(self, picture: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
        import dlib

        check_rgb(picture, "picture")
        points = np.rint(as_landmarks(landmarks)).astype(int)
        box = dlib.rectangle(*points.min(0).tolist(), *points.max(0).tolist())
        face = dlib.full_object_detection(box, [dlib.point(x, y) for x, y in points.tolist()])
        with self._lock:
            return np.array(self._network.compute_face_descriptor(np.ascontiguousarray(picture), face))


@dataclass(frozen=True, eq=False)
class Likeness:
    """One entry for each output, so that a caller can resample them."""

    rivals: np.ndarray
    """How many other people's photos are at least as near as its own."""
    distances: np.ndarray
    """To its own photo. dlib takes two faces under 0.6 for the same person."""
    people: int

    @property
    def recognised(self) -> np.ndarray:
        return self.rivals == 0

    def recognised_among(self, gallery: int = GALLERY) -> np.ndarray:
        """The exact share of all galleries of that size, its own photo included, that hold no rival.

        With fewer people than `gallery`, the one gallery is all of them.
        """
        others, drawn = self.people - 1, min(gallery, self.people) - 1
        return np.array([math.comb(others - count, drawn) / math.comb(others, drawn) for count in self.rivals.tolist()])

    @property
    def rank1(self) -> float:
        return float(self.recognised.mean())

    @property
    def distance(self) -> float:
        return float(self.distances.mean())


def likeness(outputs: np.ndarray, photos: np.ndarray, sitters: Sequence[int] | np.ndarray | None = None) -> Likeness:
    """Compare (N, 128) descriptors of outputs with (M, 128) of photos, one photo for each person.

    Output i was made from photo `sitters[i]`, or from photo i by default. Rank-1 gets harder as M grows.
    """
    outputs, photos = as_feature_sets(outputs, photos)
    if sitters is None and len(outputs) != len(photos):
        raise InputError(f"{len(outputs)} outputs for {len(photos)} photos: say which belongs to which with `sitters`")
    own = np.arange(len(outputs)) if sitters is None else np.asarray(sitters)
    if own.shape != (len(outputs),) or own.dtype.kind not in "iu" or own.min() < 0 or own.max() >= len(photos):
        raise InputError(f"sitters: expected {len(outputs)} whole numbers from 0 to {len(photos) - 1}")
    distances = cdist(outputs, photos)
    to_own = distances[np.arange(len(outputs)), own]
    return Likeness(rivals=(distances <= to_own[:, None]).sum(1) - 1, distances=to_own, people=len(photos))
