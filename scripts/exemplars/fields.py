"""Pictures of the exemplars' size: shapes, noise and colours. Points are complex numbers, x + iy."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.interpolate import CubicSpline

from portrait_style.filters import smooth
from portrait_style.parsing.refine import SUBPIXEL_BITS, fixed_point

WIDTH, HEIGHT = 800, 1000
SHAPE = (HEIGHT, WIDTH)
Y, X = np.indices(SHAPE, np.float32)


def curve(*knots: complex, steps: int = 120) -> np.ndarray:
    return CubicSpline(np.linspace(0, 1, len(knots)), knots, bc_type="natural")(np.linspace(0, 1, steps))


def filled(*edges: np.ndarray) -> np.ndarray:
    """A mask of the shape that these curves enclose, end to end."""
    mask = np.zeros(SHAPE, np.uint8)
    cv2.fillPoly(mask, [_fixed(np.concatenate(edges))], 255, cv2.LINE_AA, SUBPIXEL_BITS)
    return mask / np.float32(255)


def tapered(line: np.ndarray, width: float) -> np.ndarray:
    """A mask of a line that swells in its middle."""
    along = np.gradient(line)
    across = 0.5j * along / np.abs(along) * width * np.sin(np.linspace(0, np.pi, len(line))).clip(0) ** 0.7
    return filled(line + across, (line - across)[::-1])


def _fixed(line: np.ndarray) -> np.ndarray:
    return fixed_point(np.column_stack([line.real, line.imag]))


def spot(middle: complex, across: float, down: float) -> np.ndarray:
    return np.exp(-(((X - middle.real) / across) ** 2 + ((Y - middle.imag) / down) ** 2))


def noise(random: np.random.Generator, sigma: float) -> np.ndarray:
    field = smooth(random.standard_normal(SHAPE, np.float32), sigma)
    return (field - field.mean()) / field.std()


def spread(values: np.ndarray, known: np.ndarray, sigma: float) -> np.ndarray:
    """Blurred from where they are known, and carried on beyond."""
    near, far = (smooth(values * known, one) for one in (sigma, 5 * sigma))
    return (near + 0.01 * far) / (smooth(known, sigma) + 0.01 * smooth(known, 5 * sigma) + 1e-9)


def mixed(under: np.ndarray, over: np.ndarray | float, share: np.ndarray) -> np.ndarray:
    return under + (over - under) * (share[..., None] if under.ndim == 3 else share)


def rgb(code: str) -> np.ndarray:
    return np.array(list(bytes.fromhex(code)), np.float32)


def through(ramp: Sequence[str], values: np.ndarray) -> np.ndarray:
    """Values in 0–1 as colours along a ramp."""
    stops = np.array([rgb(code) for code in ramp])
    table = np.column_stack([np.interp(range(256), np.linspace(0, 255, len(ramp)), part) for part in stops.T])
    return table.astype(np.float32)[(values * 255).clip(0, 255).astype(int)]
