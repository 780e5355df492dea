"""How each preset's generator is trained. Its shape is a separate choice, in `networks.architecture`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GanRecipe:
    task: str
    batch: int
    rate: float
    unpaired: bool  # Whether it learns from photos too, with a discriminator branch for each domain.


RECIPES = {
    "default": GanRecipe("gan_inking.InkingTask", batch=8, rate=1e-3, unpaired=False),
    "paper": GanRecipe("gan_paper.PaperGanTask", batch=4, rate=1e-4, unpaired=True),
}
