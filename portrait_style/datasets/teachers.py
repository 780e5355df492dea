"""Labels faces with other people's models, for training ours. The result is model-labelled."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from portrait_style.datasets.faces import SURE_SCORE, LabelledFace
from portrait_style.errors import InputError
from portrait_style.images import read_picture
from portrait_style.parsing.geometry import ANCHOR_WEIGHTS, Frame, crop, face_frame, transform

YUNET_INPUT = 320
DLIB_CROP = 256
# Landmarks are kept where both teachers put the anchors within this share of the face's side.
AGREEMENT = 0.06


class Teachers:
    """YuNet finds the faces; dlib's shape predictor, if given, adds 68 landmarks."""

    def __init__(self, yunet: Path, shape_predictor: Path | None = None) -> None:
        try:
            self._yunet = cv2.FaceDetectorYN.create(str(yunet), "", (YUNET_INPUT, YUNET_INPUT), 0.3)
        except cv2.error:
            raise InputError(f"{yunet}: not a readable YuNet model") from None
        self._predictor = None
        if shape_predictor is not None:
            import dlib

            try:
                self._predictor = dlib.shape_predictor(str(shape_predictor))
            except RuntimeError:
                raise InputError(f"{shape_predictor}: not a readable dlib shape predictor") from None

    def label(self, files: Iterable[Path]) -> Iterator[LabelledFace]:
        for file in files:
            rgb = read_picture(file).rgb
            height, width = rgb.shape[:2]
            # The margin lets YuNet find a face that fills the picture.
            view = Frame((width - 1) / 2, (height - 1) / 2, 1.4 * max(width, height))
            found = self._yunet.detect(cv2.cvtColor(crop(rgb, view, YUNET_INPUT), cv2.COLOR_RGB2BGR))[1]
            for row in [] if found is None else found:
                left, right, _, *corners = transform(row[4:14].reshape(5, 2), view.to_picture(YUNET_INPUT))
                anchors, score = np.array([left, right, np.mean(corners, 0)]), float(row[14])
                yield LabelledFace(file, anchors, self._landmarks(rgb, anchors) if score >= SURE_SCORE else None, score)

    def _landmarks(self, rgb: np.ndarray, anchors: np.ndarray) -> np.ndarray | None:
        frame = face_frame(anchors)
        if self._predictor is None or frame.side < 48:
            return None
        import dlib

        view = frame.scaled(2)
        upright = crop(rgb, view, DLIB_CROP, cv2.BORDER_REPLICATE)
        # The predictor is sensitive to its starting box, so take the median over a few.
        guesses = [
            [(point.x, point.y) for point in self._predictor(upright, dlib.rectangle(x, y, x + 140, y + 140)).parts()]
            for x, y in ((58, 60), (50, 56), (66, 56), (52, 66), (64, 66))
        ]
        landmarks = transform(np.median(guesses, 0), view.to_picture(DLIB_CROP))
        disagreement = np.linalg.norm(ANCHOR_WEIGHTS @ landmarks - anchors, axis=1).max()
        unsteadiness = np.std(guesses, 0).mean() / (DLIB_CROP / 2)
        return landmarks if disagreement < AGREEMENT * frame.side and unsteadiness < AGREEMENT / 5 else None


def label_aligned(files: Sequence[Path], anchors: np.ndarray) -> Iterator[LabelledFace]:
    """For a roughly aligned set that the teachers misread, as they do anime.

    `anchors` are those of the set's mean picture, as shares of its side. Each picture is registered to that mean.
    """
    size = 64
    pictures = [read_picture(file).rgb for file in files]
    sizes = [np.array(rgb.shape[1::-1]) for rgb in pictures]
    likenesses = [
        _likeness_to_cheeks(cv2.resize(rgb, (size, size), interpolation=cv2.INTER_AREA), anchors) for rgb in pictures
    ]
    frame = face_frame(anchors * size).scaled(1.05)
    x0, y0, side = round(frame.x - frame.side / 2), round(frame.y - frame.side / 2), round(frame.side)
    start = np.array([[1, 0, x0], [0, 1, y0]], np.float32)
    inside = anchors * size - 0.5 - (x0, y0)
    mean = np.mean(likenesses, 0)[y0 : y0 + side, x0 : x0 + side]
    for file, likeness, extent in zip(files, likenesses, sizes, strict=True):
        try:
            fit, matrix = cv2.findTransformECC(mean, likeness, start.copy(), cv2.MOTION_AFFINE)
        except cv2.error:
            continue
        if fit > 0.6 and np.abs(matrix[:, :2] - np.eye(2)).max() < 0.3:
            yield LabelledFace(file, (transform(inside, matrix) + 0.5) * extent / size - 0.5)


def _likeness_to_cheeks(rgb: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """Near 1 on skin and near 0 on hair and eyes, whatever their colours."""
    x, y = (anchors[:2].mean(0) * 0.3 + anchors[2] * 0.7) * len(rgb)
    cheeks = np.median(rgb[int(y) - 3 : int(y) + 2, int(x) - 5 : int(x) + 6], (0, 1))
    return np.exp(-np.linalg.norm(rgb - cheeks, axis=2) / 70).astype(np.float32)
