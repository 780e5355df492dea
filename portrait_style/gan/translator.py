"""Runs an exported generator on aligned faces."""

from collections.abc import Sequence

import numpy as np

from portrait_style.errors import InputError
from portrait_style.files import PathLike
from portrait_style.gan.alignment import aligned_head
from portrait_style.gan.layout import LAYOUT_VERSION, head_layout, layout_masks
from portrait_style.images import Picture
from portrait_style.models import Models
from portrait_style.networks.architecture import OWN_REFERENCE_GAMMA, SIZE, Architecture
from portrait_style.parsing.faces import landmarks_in
from portrait_style.parsing.geometry import Frame, shrink
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.sizes import LANDMARK_CROP
from portrait_style.runtime import to_batch, to_pictures

BATCH = 8


class Translator:
    """Takes and gives uint8 (N, SIZE, SIZE, 3)."""

    def __init__(self, weights: PathLike | None = None, models: Models | None = None) -> None:
        models = models or Models()
        self._network = models.load("gan", weights)
        try:
            architecture = Architecture(**self._network.description["architecture"])
            self.fingerprint = str(self._network.description["fingerprint"])
            self.code_length = int(architecture.code)
            self._takes_layout = architecture.takes_layout
            # How it was trained. In files that do not say, the recipe went with the shape.
            trained = {
                "reshaped": architecture.compact,
                "own_reference_gamma": OWN_REFERENCE_GAMMA if architecture.compact else 1,
            } | self._network.description
            self.reshaped = bool(trained["reshaped"])  # Whether it takes photos in anime proportions.
            self._own_reference_gamma = float(trained["own_reference_gamma"])
            self._layout_version = int(self._network.description.get("layout", 1))
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"{self._network.path}: damaged weights file: it does not describe its generator"
            ) from None
        if self._layout_version > LAYOUT_VERSION:
            raise InputError(f"{self._network.path}: its layout needs a newer portrait-style")
        # Whether its avatars follow a sketch of the whole face.
        self.sketched = self._takes_layout and self._layout_version > 1
        self._models = models
        # The file holds both halves side by side, and an empty batch leaves one of them idle.
        idle = 0 if models.device == "cpu" else 1  # cuDNN takes no empty batch.
        self._no_references = np.zeros((idle, 3, SIZE, SIZE), np.float32)
        self._no_faces = np.zeros((idle, architecture.inputs, SIZE, SIZE), np.float32)
        self._no_codes = np.zeros((idle, self.code_length), np.float32)

    def encode(self, references: np.ndarray) -> np.ndarray:
        return self._network(self._no_faces, self._no_codes, to_batch(references))[1]

    def encode_photos(self, photos: np.ndarray) -> np.ndarray:
        """The codes that keep photos' own colours. Each is lightened as it was when it was its own reference."""
        return self.encode((255 * (photos / 255) ** self._own_reference_gamma + 0.5).astype(np.uint8))

    def decode(self, contents: np.ndarray, codes: np.ndarray) -> np.ndarray:
        return to_pictures(self._network(to_batch(contents), codes.astype(np.float32), self._no_references)[0])

    def content(self, head: Portrait) -> np.ndarray:
        """What `decode` takes of an aligned head."""
        rgb = shrink(head.rgb, SIZE, SIZE)
        if not self._takes_layout:
            return rgb
        return np.dstack([rgb, layout_masks(head_layout(head, self._layout_version), self._layout_version)])

    def content_of_crop(self, aligned: np.ndarray) -> np.ndarray:
        """The same for a SIZE² crop in an avatar's frame."""
        if not self._takes_layout:
            return aligned
        frame = Frame((SIZE - 1) / 2, (SIZE - 1) / 2, SIZE)
        landmarker = self._models.load("landmarks")
        face = landmarks_in(aligned, frame.scaled(1, 0.1).to_picture(LANDMARK_CROP), landmarker)
        portrait = Portrait(Picture(aligned), (face,), self._models.threads, self._models.device)
        return self.content(aligned_head(portrait, face, self.reshaped, frame))


def translate(
    faces: np.ndarray | Sequence[np.ndarray],
    references: np.ndarray | Sequence[np.ndarray],
    *,
    weights: PathLike | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> np.ndarray:
    """Draw each aligned face after its reference, or all after a single one.

    Both are uint8 (N, H, W, 3), and the result is uint8 (N, 128, 128, 3): the generator's own output, with the
    reference's skin tone and no glasses.
    """
    faces, references = _at_model_size(faces, "faces"), _at_model_size(references, "references")
    if len(references) not in (1, len(faces)):
        raise InputError(f"{len(references)} references for {len(faces)} faces: give one for each, or one for all")
    translator = Translator(weights, Models(None, threads, device))
    references = np.broadcast_to(references, faces.shape)
    avatars = np.empty_like(faces)
    for start in range(0, len(faces), BATCH):
        part = slice(start, start + BATCH)
        content = np.array([translator.content_of_crop(face) for face in faces[part]])
        avatars[part] = translator.decode(content, translator.encode(references[part]))
    return avatars


def _at_model_size(crops: np.ndarray | Sequence[np.ndarray], name: str) -> np.ndarray:
    if not isinstance(crops, np.ndarray | Sequence) or not all(
        isinstance(crop, np.ndarray) and crop.dtype == np.uint8 and crop.shape[2:] == (3,) and crop.size
        for crop in crops
    ):
        given = f"{crops.dtype} {crops.shape}" if isinstance(crops, np.ndarray) else type(crops).__name__
        raise InputError(f"{name}: expected uint8 (N, H, W, 3), not {given}")
    return np.array([shrink(np.ascontiguousarray(crop), SIZE, SIZE) for crop in crops], np.uint8).reshape(
        -1, SIZE, SIZE, 3
    )
