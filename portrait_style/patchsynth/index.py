"""A k-d tree over a sample of the style's guide patches: a quick first guess at where a target patch belongs.

Random search alone needs hundreds of tries to find a patch with the right fine detail.
"""

import numpy as np

from portrait_style.patchsynth.jit import kernel
from portrait_style.patchsynth.planes import Plane

MAX_SAMPLES = 1 << 15
PIXELS_PER_SAMPLE = 8
LOOKUPS_PER_SAMPLE = 1  # A tree that is seldom asked is kept small.
SAMPLES_PER_LEAF = 4
TRIALS = 8  # Tests tried at each node,
WITNESSES = 8  # on about this many of its patches.
Index = tuple[np.ndarray, np.ndarray, np.ndarray]
EMPTY_INDEX = (np.zeros((1, 4), np.uint8), np.zeros(2, np.int64), np.zeros(0, np.int32))


@kernel
def _grow(
    tests: np.ndarray,
    starts: np.ndarray,
    matches: np.ndarray,
    guides: np.ndarray,
    trials: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Split each node at the mean of whichever tried byte varies most, and sort `matches` into leaves."""
    leaves = len(tests)
    span, trial = leaves, 0
    while span > 1:
        first = 0
        while first < leaves:
            low, high = starts[first], starts[first + span]
            stride = (high - low) // WITNESSES + 1
            widest, chosen, threshold = -1.0, 0, np.int64(0)
            for _ in range(TRIALS):
                trial = trial + 1 if trial + 1 < len(trials) else 0
                dy, dx, channel = trials[trial, 0], trials[trial, 1], trials[trial, 2]
                count, total, squares, at = 1e-9, np.int64(0), np.int64(0), low
                while at < high:
                    y, x = (matches[at] >> 16) + dy, (matches[at] & 0xFFFF) + dx
                    value = np.int64(guides[np.uint64(y), np.uint64(x), channel])
                    count, total, squares, at = count + 1, total + value, squares + value * value, at + stride
                spread = weights[channel] * (squares - total * total / count)
                if spread > widest:
                    widest, chosen, threshold = spread, trial, np.int64(total / count)
            dy, dx, channel = trials[chosen, 0], trials[chosen, 1], trials[chosen, 2]
            node = (leaves + first) // span
            tests[node, 0], tests[node, 1], tests[node, 2], tests[node, 3] = dy, dx, channel, threshold
            middle = low
            for at in range(low, high):
                match = matches[at]
                matches[at], matches[middle] = matches[middle], match
                y, x = (match >> 16) + dy, (match & 0xFFFF) + dx
                middle += guides[np.uint64(y), np.uint64(x), channel] <= threshold
            starts[first + (span >> 1)] = middle
            first += span
        span >>= 1


def build_index(
    guides: Plane, weights: np.ndarray, usable: np.ndarray, random: np.random.Generator, lookups: float = np.inf
) -> Index:
    """(tests, starts, matches) of a complete binary tree whose root is node 1.

    Node n sends a patch to 2n + 1 if its byte at tests[n, :3] (row, column, channel) is above tests[n, 3], else to 2n.
    Leaf i, which is node len(tests) + i, holds matches[starts[i] : starts[i + 1]]. Some leaves are empty.
    """
    count = int(min(usable.size / PIXELS_PER_SAMPLE, lookups / LOOKUPS_PER_SAMPLE, MAX_SAMPLES - 1)) + 1
    places = np.sort(random.integers(usable.size, size=count))
    y, x = np.divmod(places[usable.ravel()[places] > 0], usable.shape[1])
    matches = (y << 16 | x).astype(np.int32)
    leaves = 1 << (len(matches) // SAMPLES_PER_LEAF // 2).bit_length()
    tests, starts = np.zeros((leaves, 4), np.uint8), np.zeros(leaves + 1, np.int64)
    starts[-1] = len(matches)
    trials = (random.random((1021, 3)) * (guides.patch_size, guides.patch_size, len(weights))).astype(np.uint8)
    _grow(tests, starts, matches, guides.padded, trials, weights)
    return tests, starts, matches
