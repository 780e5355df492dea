"""How much searching each level of the pyramid gets."""

from dataclasses import dataclass

from portrait_style.patchsynth.checks import check_number, check_whole

MAX_REPEATS = 10_000


@dataclass(frozen=True)
class Effort:
    """The work at one level: `votes` rounds, each of `sweeps` passes over the field and then a vote.

    In a pass each pixel tries its neighbours' matches and, on average, `probes` random ones up to `radius` pixels from
    its own. A radius of None is the whole style; probes of None is one at each halving of the radius.
    """

    votes: int
    sweeps: int
    radius: int | None = None
    probes: float | None = None

    def __post_init__(self) -> None:
        check_whole("votes", self.votes, 0, MAX_REPEATS)
        check_whole("sweeps", self.sweeps, 0, MAX_REPEATS)
        if self.radius is not None:
            check_whole("radius", self.radius, 1)
        if self.probes is not None:
            check_number("probes", self.probes, MAX_REPEATS)


@dataclass(frozen=True)
class Schedule:
    """`efforts` runs from the finest level up; the last serves every coarser level.

    `levels` caps the pyramid's depth. After a level's first round, pixels are left alone where the last vote changed no
    channel nearby by `stop_threshold` or more.
    """

    efforts: tuple[Effort, ...] = (
        Effort(1, 1, 4, 0.5),
        Effort(2, 1, 16, 1),
        Effort(3, 2, 64, 2),
        Effort(6, 2, None, 4),
        Effort(6, 4),
    )
    levels: int | None = None
    stop_threshold: int = 0

    def __post_init__(self) -> None:
        check_whole("the number of efforts", len(self.efforts), 1)
        check_whole("stop_threshold", self.stop_threshold, 0)
        if self.levels is not None:
            check_whole("levels", self.levels, 1)

    def effort(self, level: int) -> Effort:
        return self.efforts[min(level, len(self.efforts) - 1)]
