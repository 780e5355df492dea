"""Landmarks from the face-alignment package's 2D FAN (Bulat and Tzimiropoulos 2017), for faces already found."""

import functools
import threading
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from portrait_style.errors import PortraitStyleError, SettingError, needs_extra
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import view

# FAN takes about two face sides at 256 px. It gets them upright and without aliasing, which its own crop does not give.
VIEW_SIDES = 3.0
VIEW_SIZE = 512

_loading = threading.Lock()


def measured_by_fan(rgb: np.ndarray, face: Face, device: str) -> Face:
    matrix = face.frame.scaled(VIEW_SIDES).to_picture(VIEW_SIZE)
    seen = view(rgb, matrix, (VIEW_SIZE, VIEW_SIZE), border=cv2.BORDER_CONSTANT)
    box = face.moved(cv2.invertAffineTransform(matrix)).box
    with _loading:
        aligner = _aligner(device)
    (points,) = aligner.get_landmarks_from_image(seen, detected_faces=[box])
    return Face(points, face.score).moved(matrix)


@functools.cache
def _aligner(device: str) -> Any:
    with needs_extra("that choice of landmarks", "face-alignment"):
        import face_alignment
        import torch
    if device == "cuda" and not torch.cuda.is_available():
        raise SettingError("device 'cuda' is not available to torch, which runs face-alignment: use cpu")
    benchmark = torch.backends.cudnn.benchmark
    try:
        with torch.random.fork_rng(devices=[]):
            # The folder detector has no weights to fetch, and is never asked, since we give the boxes.
            return face_alignment.FaceAlignment(
                face_alignment.LandmarksType.TWO_D, device=device, face_detector="folder", compile=False
            )
    except Exception as error:  # Downloading and unpickling fail in many ways.
        cause = str(error).partition("\n")[0].split(". ")[0] or type(error).__name__
        raise PortraitStyleError(
            f"face-alignment's weights cannot be loaded ({cause}): put {face_alignment.api.models_urls['2DFAN-4']} "
            f"into {Path(torch.hub.get_dir(), 'checkpoints')}"
        ) from error
    finally:
        torch.backends.cudnn.benchmark = benchmark  # The package turns it on for the whole process.
