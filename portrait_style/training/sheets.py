"""Sample sheets of a run."""

from pathlib import Path

from PIL import Image
from torch import Tensor
from torchvision.utils import make_grid

from portrait_style.images import write_picture


def write_sheet(path: Path, pictures: Tensor, columns: int) -> None:
    grid = make_grid(pictures.float().clamp(0, 1), nrow=columns)
    write_picture(path, Image.fromarray((grid * 255).round().byte().permute(1, 2, 0).cpu().numpy()))
