"""Quick filters on NumPy pictures."""

import cv2
import numpy as np

STRIP_PIXELS = 250_000


def smooth(pixels: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur whose cost does not grow with σ: wide ones are done on a smaller copy."""
    if sigma < 0.35:
        return pixels
    height, width = pixels.shape[:2]
    if sigma < 3 or min(height, width) < 8:
        return cv2.GaussianBlur(pixels, (2 * round(2.5 * sigma) + 1,) * 2, sigma)
    half = cv2.resize(pixels, (width // 2, height // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(smooth(half, sigma / 2), (width, height), interpolation=cv2.INTER_LINEAR)


def blurred_within(pixels: np.ndarray, mask: np.ndarray, sigma: float) -> np.ndarray:
    """One or three float32 channels, from under a float32 mask alone. Far from the mask it is their mean."""
    weights = mask if pixels.ndim == 2 else cv2.merge([mask] * 3)
    weighted, channels = pixels * weights, 1 if pixels.ndim == 2 else 3
    mean = np.array(cv2.mean(weighted)[:channels], np.float32) / np.float32(cv2.mean(mask)[0] + 1e-9)
    # A whole row of it, since NumPy is slow to broadcast over three channels.
    row = np.tile(1e-3 * mean, pixels.shape[1]).reshape(pixels.shape[1:])
    return (smooth(weighted, sigma) + row) / (smooth(weights, sigma) + 1e-3)


def look_up(labels: np.ndarray, table: np.ndarray) -> np.ndarray:
    """`table[labels]` for uint8 labels and a short table of single values, many times faster."""
    return cv2.LUT(labels, np.resize(table, 256))


def to_bytes(values: np.ndarray, scale: float, middle: float = 128) -> np.ndarray:
    return cv2.addWeighted(values, scale, values, 0, middle, dtype=cv2.CV_8U)


def blend(under: np.ndarray, over: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """`over` where the float32 mask is 1."""
    return cv2.blendLinear(under, over, 1 - mask, mask)


def strips(picture: np.ndarray) -> list[slice]:
    """Runs of rows that start on even ones. Work on a print goes strip by strip, so that it is never held twice."""
    height, width = picture.shape[:2]
    rows = 2 * (STRIP_PIXELS // width // 2 + 1)
    return [slice(top, min(top + rows, height)) for top in range(0, height, rows)]


def sample(pixels: np.ndarray, places: np.ndarray, method: int = cv2.INTER_LINEAR) -> np.ndarray:
    return cv2.remap(pixels, places, None, method, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


def filled_from_nearest(values: np.ndarray, known: np.ndarray, default: int) -> np.ndarray:
    """Each pixel takes the value of the nearest under a bool mask, or `default` if the mask is empty."""
    _, nearest = cv2.distanceTransformWithLabels(
        (~known).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    table = np.full(nearest.max() + 1, default, values.dtype)
    table[nearest[known]] = values[known]
    return table[nearest.astype(np.intp)]


def disc(radius: float) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * max(round(radius), 1) + 1,) * 2)


def flattened(rgb: np.ndarray) -> np.ndarray:
    """Without its fine texture, and with its edges."""
    for _ in range(3):
        rgb = cv2.bilateralFilter(rgb, 7, 38, 3)
    return rgb


def square(radius: float) -> np.ndarray:
    """Many times faster to dilate with than a disc."""
    return np.ones((2 * round(radius) + 1,) * 2, np.uint8)


def large_parts(mask: np.ndarray, least_area: float) -> np.ndarray:
    parts = cv2.connectedComponents(mask.view(np.uint8))[1][mask].astype(np.intp)
    large = mask.copy()
    large[mask] = (np.bincount(parts) >= least_area)[parts]
    return large


def joined_to(mask: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """The parts of a bool mask that reach the roots."""
    count, parts = cv2.connectedComponents(mask.view(np.uint8))
    return (np.bincount(parts[roots & mask], minlength=count) > 0)[parts.astype(np.intp)]
