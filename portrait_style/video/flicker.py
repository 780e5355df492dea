"""How much a stylized video changes beyond what moved in the original."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from portrait_style.filters import sample
from portrait_style.motion import pixel_grid

# Grey levels within which the original counts as explained by the flow.
EXPLAINED = 10


# Farnebäck's flow stands still on bare skin, and DIS wanders on bare walls. The painter's own is a cousin of DIS.
JUDGES: dict[str, Callable[[], cv2.DenseOpticalFlow]] = {
    "farneback": lambda: cv2.FarnebackOpticalFlow.create(numLevels=4, winSize=21, numIters=3),
    "dis": lambda: cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM),
}


def flicker(originals: Sequence[np.ndarray], stylized: Sequence[np.ndarray], judge: str = "farneback") -> float:
    """The mean difference, in levels of 255, between a stylized frame and the last one moved along the original's flow.

    Uncovered places are left out.
    """
    greys = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in originals]
    differences = []
    for index in range(1, len(greys)):
        flow = JUDGES[judge]().calc(greys[index], greys[index - 1], None)  # type: ignore[call-overload]
        origins = flow + pixel_grid(*flow.shape[1::-1])
        grey, painted = (sample(frames[index - 1], origins) for frames in (greys, stylized))
        differences.append(cv2.absdiff(painted, stylized[index])[cv2.absdiff(grey, greys[index]) < EXPLAINED].mean())
    return float(np.mean(differences))
