"""The guides by which a frame's patches are matched with the key's."""

import cv2
import numpy as np

from portrait_style.filters import smooth, to_bytes
from portrait_style.video.propagation.scene import WHOLE, Scene, Window

# Each is relative to the painting's own colours. The first four are the guides of Jamriška et al.
WEIGHTS = {"colour": 6.0, "edge": 0.5, "position": 0.5, "last frame": 0.5, "regions": 0.3}
EDGE_SIGMA = 0.006  # Of a frame's side.


def guides(scene: Scene, places: np.ndarray, last: np.ndarray, window: Window = WHOLE) -> dict[str, np.ndarray]:
    """Of a window on the frame. `places` is the x and y in the key, and `last` the last painting, moved here."""
    height, width = scene.rgb.shape[:2]
    grey = cv2.cvtColor(scene.rgb[window], cv2.COLOR_RGB2GRAY)
    edges = cv2.subtract(grey, smooth(grey, EDGE_SIGMA * (height * width) ** 0.5), dtype=cv2.CV_16S)
    found = {
        "colour": scene.rgb[window],
        "edge": to_bytes(edges, 3)[..., None],
        "position": to_bytes(places[window], 255 / max(height, width), 0),
        "last frame": last[window],
    }
    if scene.regions is not None:
        found["regions"] = cv2.resize(scene.regions, (width, height))[window]
    return {name: np.ascontiguousarray(guide) for name, guide in found.items()}
