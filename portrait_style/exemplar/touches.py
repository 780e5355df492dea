"""Where a brush may touch the picture: layers of scattered places, from the broadest brush to the finest."""

from dataclasses import dataclass, replace

import numpy as np

from portrait_style.motion import Motion

WIDTHS = (0.18, 0.095, 0.048, 0.022)  # In face sides.
LEAST_WIDTH = 2.0  # In pixels.
SPACING = 1.2  # In widths.
QUIRKS = 6
TURNING = 0.05  # Of the way to its new angle, at each key frame of a video.
# In a video, a square that held four touches is renewed once it holds fewer or more than this.
CROWDS = (1, 8)


@dataclass(frozen=True, eq=False)
class Layer:
    width: float
    places: np.ndarray  # float32 (n, 2), in the order of painting.
    quirks: np.ndarray  # float32 (n, QUIRKS) in ±1: what makes each touch unlike the others.
    angles: np.ndarray  # float32: the way that each was last painted, or NaN.

    @classmethod
    def scattered(cls, width: float, size: tuple[int, ...], random: np.random.Generator) -> "Layer":
        step = SPACING * width
        grid = np.mgrid[0 : size[0] : step, 0 : size[1] : step].reshape(2, -1).T.astype(np.float32)
        places = grid[random.permutation(len(grid))] + np.float32(step) * random.random(grid.shape, np.float32)
        quirks = 2 * random.random((len(places), QUIRKS), np.float32) - 1
        return cls(width, places, quirks, np.full(len(places), np.nan, np.float32))

    def turn_towards(self, wanted: np.ndarray) -> None:
        """A new touch takes its angle at once, and one from an earlier frame slowly, or it would quiver."""
        turns = (wanted - self.angles + np.pi / 2) % np.pi - np.pi / 2
        self.angles[:] = np.where(np.isnan(turns), wanted, self.angles + TURNING * turns)

    def carried(self, motion: Motion, size: tuple[int, ...]) -> "Layer":
        """Moved with what they were painted on."""
        rows = np.array_split(self.places, len(self.places) // 30_000 + 1)  # OpenCV's maps are no longer.
        return replace(self, places=np.concatenate([motion.carry_points(row, size) for row in rows]))

    def evened(self, size: tuple[int, ...], random: np.random.Generator) -> "Layer":
        """Renewed where being carried has left a gap or a heap."""
        places = self.places
        fresh, side = Layer.scattered(self.width, size, random), 2 * SPACING * self.width
        shape = tuple(int(length / side) + 2 for length in size)
        old, new = (
            np.ravel_multi_index(tuple((one // side).astype(int).T), shape, "clip") for one in (places, fresh.places)
        )
        inside = ((places >= 0) & (places < np.add(size, side / 2))).all(1)
        counts, usual = (np.bincount(cells, minlength=shape[0] * shape[1]) for cells in (old[inside], new))
        renewed = ((counts < CROWDS[0]) & (usual > 1)) | (counts > CROWDS[1])
        kept, added = inside & ~renewed[old], renewed[new]
        return Layer(
            self.width,
            np.concatenate([fresh.places[added], places[kept]]),
            np.concatenate([fresh.quirks[added], self.quirks[kept]]),
            np.concatenate([fresh.angles[added], self.angles[kept]]),
        )


def scatter(size: tuple[int, ...], face_side: float, brush: float, seed: int) -> list[Layer]:
    """Around a small face, touches keep in proportion to the picture."""
    unit, random = max(face_side, (size[0] * size[1]) ** 0.5 / 4.5) * brush, np.random.default_rng(seed)
    return [Layer.scattered(max(width * unit, LEAST_WIDTH), size, random) for width in WIDTHS]
