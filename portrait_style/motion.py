"""Optical flow from one frame to the next, and what it can carry along."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.filters import sample
from portrait_style.parsing.geometry import shrink

# Grey levels by which a place may differ from its past: up to the first it is the same, from the second it is new.
CHANGE_LEVELS = (4.0, 14.0)
# A frame in which this share is new begins another shot.
CUT_SHARE = 0.45
LEAST_FLOW_SIDE = 32
MOST_SHARPENING = 1.25
# A background pixel moves by itself where that explains the video better than the camera does, by these grey levels.
OWN_MOTION_LEVELS = (0.4, 1.2)
LEAST_CORNERNESS = 2e-5  # Well above a camera's noise.


@dataclass(frozen=True, eq=False)
class Motion:
    """Both maps are float32, at a size of their own, and serve pictures of any size."""

    flow: np.ndarray  # (h, w, 2): from each pixel to where it was in the last frame.
    novelty: np.ndarray  # (h, w): 0 where the last frame explains this one, up to 1 where it does not.

    @property
    def is_cut(self) -> bool:
        return float(self.novelty.mean()) > CUT_SHARE

    def origins(self, size: tuple[int, ...]) -> np.ndarray:
        """For each pixel of a picture of `size`, its x and y in the last frame."""
        flow = cv2.multiply(self.flow, (*np.divide(size, self.flow.shape[1::-1]).tolist(), 0, 0))
        return cv2.resize(flow, size) + pixel_grid(*size)

    def carry(self, past: np.ndarray, method: int = cv2.INTER_LINEAR) -> np.ndarray:
        """A picture of the last frame, moved to this one."""
        return sample(past, self.origins(past.shape[1::-1]), method)

    def carry_field(self, field: np.ndarray) -> np.ndarray:
        """Places in an artwork cannot be interpolated. Each takes its nearest, plus the fraction left over."""
        origins = self.origins(field.shape[1::-1])
        nearest = np.rint(origins)
        return sample(field, nearest, cv2.INTER_NEAREST) + (origins - nearest)

    def strain(self) -> np.ndarray:
        """(h, w, 3): how much this step stretches each place along x and along y, and shears it."""
        along_x, along_y = (cv2.Sobel(self.flow, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
        size = self.flow.shape[1::-1]
        origins = self.origins(size)
        # What enters the frame is the old edge, drawn out.
        beyond = np.abs(origins - origins.clip(0, np.array(size, np.float32) - 1)).clip(max=1)
        return np.dstack(
            [
                along_x[..., 0] - beyond[..., 0],
                along_y[..., 1] - beyond[..., 1],
                (along_x[..., 1] + along_y[..., 0]) / 2,
            ]
        )

    def carry_points(self, points: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
        scale = np.divide(size, self.flow.shape[1::-1]).astype(np.float32)
        places = ((points + 0.5) / scale - 0.5)[None]
        arrivals = places - sample(self.flow, places)  # The flow is known where a point arrives, not where it left.
        return points - sample(self.flow, arrivals)[0] * scale


class Watcher:
    """Remembers one frame, to tell how the next has moved. It looks at copies whose longer side is at most `side`."""

    def __init__(self, side: int) -> None:
        self._side = side
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._flow.setFinestScale(1)
        self._last: np.ndarray | None = None
        self._shape: tuple[int, ...] = ()

    def see(self, rgb: np.ndarray, background: np.ndarray | None = None) -> Motion | None:
        """None for the first frame, and for one of a new size. `background` is its probability, at any size."""
        scale = min(self._side / max(rgb.shape[:2]), 1)
        size = (max(round(side * scale), LEAST_FLOW_SIDE) for side in rgb.shape[1::-1])
        last, now = self._last, shrink(rgb, *size)
        last_shape, self._shape, self._last = self._shape, rgb.shape, now
        if last is None or last_shape != rgb.shape:
            return None
        grey, last_grey = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in (now, last))
        flow = self._flow.calc(grey, last_grey, None)  # type: ignore[call-overload]
        if background is not None:
            flow = _anchored(flow, grey, last_grey, cv2.resize(background, grey.shape[::-1]))
        moved = sample(last, flow + pixel_grid(*now.shape[1::-1]))
        change = largest_channel(cv2.absdiff(moved, now)).astype(np.float32)
        return Motion(flow, ramp(cv2.GaussianBlur(change, (7, 7), 1.5), *CHANGE_LEVELS))


def _anchored(flow: np.ndarray, now: np.ndarray, last: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Flow on a bare wall is noise, in which strokes would swim. There, they follow the camera."""
    grid = pixel_grid(*now.shape[::-1])
    camera = camera_flow(flow, now, background)
    last, now = last.astype(np.float32), now.astype(np.float32)
    with_camera, by_itself = (cv2.absdiff(sample(last, grid + guess), now) for guess in (camera, flow))
    own = np.maximum(ramp(cv2.blur(with_camera - by_itself, (9, 9)), *OWN_MOTION_LEVELS), 1 - background)
    return cv2.blendLinear(camera, flow, 1 - own, own)


def camera_flow(flow: np.ndarray, grey: np.ndarray, background: np.ndarray, tolerance: float = 0.3) -> np.ndarray:
    """The shift, turn and zoom on which the background's corners agree, to `tolerance`. Without corners, none."""
    clear = cv2.erode((background > 0.5).view(np.uint8), np.ones((15, 15), np.uint8))[::2, ::2]
    cornerness = cv2.cornerMinEigenVal(shrink(grey, *clear.shape[::-1]), 3)
    ys, xs = (2 * along for along in np.nonzero((clear > 0) & (cornerness > LEAST_CORNERNESS)))
    if len(xs) < 12:
        return np.zeros_like(flow)
    grid = pixel_grid(*grey.shape[::-1])
    ys, xs = (along[:: len(along) // 400 + 1] for along in (ys, xs))
    matrix, _ = cv2.estimateAffinePartial2D(grid[ys, xs], grid[ys, xs] + flow[ys, xs], ransacReprojThreshold=tolerance)
    return np.zeros_like(flow) if matrix is None else cv2.transform(grid, matrix - np.eye(2, 3))


def beyond_edge(flow: np.ndarray) -> np.ndarray:
    """By how many pixels each place is led out of the picture; negative for those that stay in it."""
    height, width = flow.shape[:2]
    x, y = cv2.split(flow + pixel_grid(width, height))
    return np.maximum(np.maximum(-x, x - (width - 1)), np.maximum(-y, y - (height - 1)))


def largest_channel(pixels: np.ndarray) -> np.ndarray:
    return functools.reduce(cv2.max, cv2.split(pixels))


def ramp(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return ((values - low) / (high - low)).clip(0, 1)


@functools.lru_cache(8)
def pixel_grid(width: int, height: int) -> np.ndarray:
    return np.dstack(np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)))


def as_sharp_as(original: np.ndarray, moved: np.ndarray) -> np.ndarray:
    """Moving a picture by a fraction of a pixel dulls its finest grain. This gives that back."""
    soft = cv2.GaussianBlur(moved, (3, 3), 0)
    wanted = cv2.norm(original, cv2.GaussianBlur(original, (3, 3), 0), cv2.NORM_L1)
    present = cv2.norm(moved, soft, cv2.NORM_L1)
    gain = min(max(wanted / (present + 1), 1), MOST_SHARPENING)
    return cv2.addWeighted(moved, gain, soft, 1 - gain, 0)
