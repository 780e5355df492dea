"""How much searching each level of the pyramid gets."""

from dataclasses import dataclass

from portrait_style.patchsynth.checks import check_number, check_whole

MAX_REPEATS = 10_000
SMALL_PICTURE = 300_000  # Pixels. Below this, much of the detail exists only at the finest level.
TINY_PICTURE = 60_000  # Below this a stride saves little, and its coarser edges would be much of the picture.


@dataclass(frozen=True)
class Effort:
    """The work at one level: `votes` rounds, each of `sweeps` passes over the field and then a vote.

    In a pass each pixel tries its neighbours' matches and, on average, `probes` random ones up to `radius` pixels from
    its own. A radius of None is the whole style; probes of None is one at each halving of the radius. `lookups` is the
    share of probes drawn from an index of the guides instead, from anywhere in the style.

    `guide_boost` multiplies the guide weights. The last vote's colours hold the field where it is, so a search of few
    rounds needs stronger guides to end where a long one would.

    With a `stride` of 2, only every second pixel of every second row has a patch, for a quarter of the work. It is cut
    to what leaves no gap: half the patch size, rounded up.
    """

    votes: int
    sweeps: int
    radius: int | None = None
    probes: float | None = None
    lookups: float = 0
    guide_boost: float = 1
    stride: int = 1

    def __post_init__(self) -> None:
        check_whole("votes", self.votes, 0, MAX_REPEATS)
        check_whole("sweeps", self.sweeps, 0, MAX_REPEATS)
        check_whole("stride", self.stride, 1)
        check_number("lookups", self.lookups, 1)
        check_number("guide_boost", self.guide_boost, 1e6)
        if self.radius is not None:
            check_whole("radius", self.radius, 1)
        if self.probes is not None:
            check_number("probes", self.probes, MAX_REPEATS)

    def lookups_for(self, shape: tuple[int, ...]) -> float:
        """About how often a target of this height and width asks the index."""
        probes = max(shape).bit_length() if self.probes is None else self.probes
        return shape[0] * shape[1] / self.stride**2 * self.votes * self.sweeps * probes * self.lookups


@dataclass(frozen=True)
class Schedule:
    """`efforts` runs from the finest level up; the last serves every coarser level, and any that starts at random.

    `levels` caps the pyramid's depth. After a level's first round, pixels are left alone where the last vote changed no
    channel nearby by `stop_threshold` or more.
    """

    efforts: tuple[Effort, ...]
    levels: int | None = None
    stop_threshold: int = 0

    def __post_init__(self) -> None:
        check_whole("the number of efforts", len(self.efforts), 1)
        check_whole("stop_threshold", self.stop_threshold, 0)
        if self.levels is not None:
            check_whole("levels", self.levels, 1)

    def by_level(self, levels: int, random_start: bool) -> list[Effort]:
        efforts = [self.efforts[min(level, len(self.efforts) - 1)] for level in range(levels)]
        return [*efforts[:-1], self.efforts[-1]] if random_start else efforts

    @classmethod
    def tuned(cls, patch_size: int = 5, shape: tuple[int, ...] = (800, 600)) -> "Schedule":
        """The default for a target's (height, width). Effort goes to the coarse levels, where it is cheap."""
        pixels = shape[0] * shape[1]
        finest = (2, 4, 0.3) if pixels < TINY_PICTURE else (1, 4, 1 if pixels < SMALL_PICTURE else 0.8)
        rounds, sparse_levels = [finest, (2, 8, 1), (4, 32, 1), (5, None, 1.5), (6, None, 3)], 4
        if patch_size == 3:  # Small patches settle in fewer rounds.
            rounds, sparse_levels = [(1, 4, 0.3), (2, 8, 0.3), (3, 32, 0.6), (3, None, 1), (4, None, 3)], 3
        boost, stride = (2, 1) if pixels < TINY_PICTURE else (3.5, 2)
        return cls(
            tuple(
                Effort(votes, 1, radius, probes, 0.5, boost, stride if level < sparse_levels else 1)
                for level, (votes, radius, probes) in enumerate(rounds)
            )
        )
