import numpy as np
import pytest
from PIL import Image

from portrait_style.parsing.geometry import shrink


@pytest.fixture(scope="session")
def heads(photo):
    """Small, and all different."""
    return [shrink(photo[:220, 50 + step : 240 + step], 95, 110) for step in range(16)]


@pytest.fixture
def album(tmp_path, heads):
    def make(*names):
        for name, head in zip(names, heads, strict=False):
            (tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(head).save(tmp_path / "photos" / name)
        return tmp_path / "photos"

    return make


@pytest.fixture(scope="session")
def pixels():
    return lambda path: np.asarray(Image.open(path))
