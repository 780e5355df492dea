"""Sets an avatar into a larger drawing."""

import cv2
import numpy as np

from portrait_style.engine import Painting
from portrait_style.filters import blend, smooth
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import avatar_frame, view
from portrait_style.parsing.regions import Region


def paste_avatar(drawing: np.ndarray, face: Face, avatar: Painting) -> None:
    """In place: the avatar's person over `face`, fading out before the frame's edge."""
    along = np.linspace(0, 1, SIZE)
    fade = np.outer(*(np.interp(along, ends, (0, 1, 1, 0)) for ends in ((0, 0.14, 0.9, 0.99), (0, 0.16, 0.84, 1))))
    person = 1 - cv2.resize(avatar.shown.probability(Region.BACKGROUND), (SIZE, SIZE))
    weight = (fade * (smooth(person, 2.0) * 2.5).clip(max=1)).astype(np.float32)
    frame = avatar_frame(face.anchors)
    over, mask = (view(part, frame.to_crop(len(part)), drawing.shape[1::-1]) for part in (avatar.rgb, weight))
    drawing[:] = blend(drawing, over, mask)
