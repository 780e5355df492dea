"""The compiled loop that lays touches of a brush."""

import numpy as np

from portrait_style.filters import smooth
from portrait_style.patchsynth.jit import kernel


def lay_touches(
    canvas: np.ndarray, wanted: np.ndarray, tolerance: np.ndarray, touches: np.ndarray, daring: float, comb: float
) -> None:
    """In place, on a uint8 canvas of three colours and a shade about 128. `touches` has the row that `_lay` unpacks.

    A touch has the colour of `wanted` at its middle, and stops where that differs by `daring` times `tolerance`.
    """
    _lay(canvas, wanted, tolerance, touches.astype(np.float32), _BRISTLES, np.float32(daring), np.float32(comb))


def _bristles() -> np.ndarray:
    """Noise across a brush, with a spread of 1."""
    noise = np.random.default_rng(0).standard_normal((1, 1024), np.float32)
    band = (smooth(noise, 0.8) - 0.7 * smooth(noise, 2.5))[0]
    return band / band.std()


_BRISTLES = _bristles()


@kernel
def _lay(
    canvas: np.ndarray,
    wanted: np.ndarray,
    tolerance: np.ndarray,
    touches: np.ndarray,
    bristles: np.ndarray,
    daring: np.float32,
    comb: np.float32,
) -> None:
    """`comb` is in bristles to a pixel. Each touch is tapered, a little bent, and frayed at its ends."""
    height, width = tolerance.shape
    f = np.float32
    for index in range(len(touches)):
        x0, y0, cos, sin, long, half, bend, shade, warmth, streak, need = touches[index]
        row, column = int(y0), int(x0)
        light, red, blue = f(wanted[row, column, 0]), f(wanted[row, column, 1]), f(wanted[row, column, 2])
        now = canvas[row, column]
        error = abs(light - f(now[0])) + f(0.5) * (abs(red - f(now[1])) + abs(blue - f(now[2])))
        # It fades in, or in a video it would blink as the error wavers.
        opacity = min((error - need) * f(0.25) + f(1), f(1))
        if opacity <= 0:
            continue
        tall, broad = int(long * abs(sin) + half * abs(cos)) + 1, f(1.2) * half + f(0.5)
        per_cos, per_sin = f(1) / (cos + f(1e-6)), f(1) / (sin + f(1e-6))
        per_long, first = f(1) / long, f(512) + f(400) * bend
        for y in range(max(row - tall, 0), min(row + tall + 1, height)):
            down = f(y) - y0
            lengthwise, crosswise = x0 - down * sin * per_cos, x0 + down * cos * per_sin
            left = max(lengthwise - long * abs(per_cos), crosswise - broad * abs(per_sin), f(0))
            right = min(lengthwise + long * abs(per_cos), crosswise + broad * abs(per_sin), f(width - 1))
            for x in range(int(min(left, f(width))), int(max(right, f(-1))) + 1):
                along = ((f(x) - x0) * cos + down * sin) * per_long
                across = down * cos - (f(x) - x0) * sin + f(0.6) * bend * half * along * along
                cover = half * (f(1) - f(0.45) * along * along) - abs(across) + f(0.5)
                if cover <= 0:
                    continue
                at = abs(first + across * comb)
                whole = int(at)
                before, after = bristles[np.uint64(whole & 1023)], bristles[np.uint64(whole + 1 & 1023)]
                bristle = before + (after - before) * (at - f(whole))
                here = np.uint64(y), np.uint64(x)
                true, pixel = wanted[here], canvas[here]
                off = abs(light - f(true[0])) + abs(red - f(true[1])) + abs(blue - f(true[2]))
                room = f(tolerance[here]) * daring * (f(1) + f(0.15) * bristle) - off
                end = (f(0.85) + f(0.08) * bristle - abs(along)) * f(12)
                share = min(cover, room * f(0.2), end, opacity)
                if share > 0:
                    paint = light, red + warmth, blue - f(0.7) * warmth, f(128) + shade + streak * bristle
                    for channel in range(4):
                        mixed = f(pixel[channel]) + (paint[channel] - f(pixel[channel])) * share + f(0.5)
                        pixel[channel] = min(max(np.int32(mixed), 0), 255)
