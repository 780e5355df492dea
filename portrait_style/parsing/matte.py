"""How much of each pixel is a person: a soft outline that keeps wisps of hair."""

import cv2
import numpy as np

from portrait_style.filters import disc, smooth
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.segment import doubtful_pixels

# In cells of the parser's grid: how far within its outline, and beyond it, a pixel's colour has a say.
INSIDE, OUTSIDE, OUTSIDE_HAIR = 1, 1, 4
LEAST_CONTRAST = 22.0  # Between person and background, in grey levels, for colour to count as much as the parser.


def person_matte(rgb: np.ndarray, person: np.ndarray, hair: np.ndarray) -> np.ndarray:
    """uint8 at the size of `rgb`, from two small maps of probability.

    Near the outline, a pixel is taken for a mix of the nearby colours of person and background.
    """
    inside = (person > 0.5).view(np.uint8)
    reach = cv2.max(cv2.dilate(inside, disc(OUTSIDE)), cv2.dilate((hair > 0.3).view(np.uint8), disc(OUTSIDE_HAIR)))
    sure = cv2.erode(inside, disc(INSIDE)), 1 - reach
    small = shrink(rgb, *person.shape[::-1]).astype(np.float32)
    front, back = (_nearby(small, mask) for mask in sure)
    # Against a busy background, a speck of it could pass for hair.
    clutter = _nearby(np.square(small - back).sum(2, keepdims=True), sure[1])[..., 0]
    tables = [np.dstack([front, smooth(person, 0.5)]), np.dstack([back, clutter])]
    size = rgb.shape[1::-1]
    matte = cv2.resize(inside * np.uint8(255), size, interpolation=cv2.INTER_NEAREST_EXACT)
    for ys, xs, (ahead, behind) in doubtful_pixels(cv2.dilate(reach - sure[0], disc(1)), size, tables):
        line, prior = ahead[:, :3] - behind[:, :3], ((ahead[:, 3] - 0.5) * 4 + 0.5).clip(0, 1)
        length = np.einsum("pc,pc->p", line, line) + 1
        mixed = np.einsum("pc,pc->p", rgb[ys, xs] - behind[:, :3], line) / length
        noise = (behind[:, 3] / length) ** 0.5
        low = np.minimum(0.04 + 1.5 * noise, 0.45)
        # Hair has highlights as light as what is behind it, so within the outline far less is needed to count whole.
        mixed = ((mixed - low) / (0.95 - 0.3 * prior - low)).clip(0, 1)
        trust = length**2 / (length**2 + (3 * LEAST_CONTRAST**2 + 9 * behind[:, 3]) ** 2)
        matte[ys, xs] = (prior + (mixed - prior) * trust) * 255 + 0.5
    return matte


def _nearby(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    weighted = cv2.copyTo(np.dstack([values, np.ones(mask.shape, np.float32)]), mask)
    sums = smooth(weighted, 1.5) + 0.02 * smooth(weighted, 6)
    return sums[..., :-1] / (sums[..., -1:] + 1e-9)
