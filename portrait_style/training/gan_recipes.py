"""How each preset's generator is trained. Its shape is a separate choice, in `networks.architecture`."""

from dataclasses import dataclass

from portrait_style.networks.architecture import OWN_REFERENCE_GAMMA


@dataclass(frozen=True)
class GanRecipe:
    task: str
    batch: int
    rate: float
    reshaped: bool  # Whether photos are first warped to anime proportions.
    own_reference_gamma: float  # Lightens a photo that serves as its own reference.
    two_branches: bool  # Whether its discriminator has a branch for each domain.
    tidy_task: str | None = None  # Its second stage.


RECIPES = {
    "default": GanRecipe(
        "gan_compact.CompactGanTask",
        batch=32,
        rate=1e-3,
        reshaped=True,
        own_reference_gamma=OWN_REFERENCE_GAMMA,
        two_branches=False,
        tidy_task="gan_tidy.TidyGanTask",
    ),
    "paper": GanRecipe(
        "gan_paper.PaperGanTask", batch=4, rate=1e-4, reshaped=False, own_reference_gamma=1.0, two_branches=True
    ),
}
