"""How much searching each level of the pyramid gets."""

from dataclasses import dataclass

from portrait_style.patchsynth.checks import check_number, check_whole

MAX_REPEATS = 10_000
SMALL_PICTURE = 300_000  # Pixels. Below this, much of the detail exists only at the finest level.


@dataclass(frozen=True)
class Effort:
    """The work at one level: `votes` rounds, each of `sweeps` passes over the field and then a vote.

    In a pass each pixel tries its neighbours' matches and, on average, `probes` random ones up to `radius` pixels from
    its own. A radius of None is the whole style; probes of None is one at each halving of the radius. `lookups` is the
    share of probes drawn from an index of the guides instead, from anywhere in the style.

    `guide_boost` multiplies the guide weights. The last vote's colours hold the field where it is, so a search of few
    rounds needs stronger guides to end where a long one would.
    """

    votes: int
    sweeps: int
    radius: int | None = None
    probes: float | None = None
    lookups: float = 0
    guide_boost: float = 1

    def __post_init__(self) -> None:
        check_whole("votes", self.votes, 0, MAX_REPEATS)
        check_whole("sweeps", self.sweeps, 0, MAX_REPEATS)
        check_number("lookups", self.lookups, 1)
        check_number("guide_boost", self.guide_boost, 1e6)
        if self.radius is not None:
            check_whole("radius", self.radius, 1)
        if self.probes is not None:
            check_number("probes", self.probes, MAX_REPEATS)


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
        if patch_size == 3:  # Small patches settle in fewer rounds.
            rounds = [(1, 4, 0.3), (2, 8, 0.3), (2, 32, 0.6), (3, None, 1), (3, None, 3)]
        else:
            finest = (2, 4, 0.3) if shape[0] * shape[1] < SMALL_PICTURE else (1, 4, 0.6)
            rounds = [finest, (2, 8, 0.6), (4, 32, 0.75), (5, None, 1.5), (6, None, 3)]
        return cls(tuple(Effort(votes, 1, radius, probes, 0.5, 2) for votes, radius, probes in rounds))
