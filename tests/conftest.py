import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.cbook import get_sample_data

import portrait_style as ps
from portrait_style.cli.app import main
from portrait_style.images import read_picture
from portrait_style.parsing.geometry import shrink

ASTRONAUT = Path(__file__).parents[1] / "scripts" / "astronaut.webp"


def pytest_addoption(parser):
    parser.addoption("--rewrite-references", action="store_true", help="save today's pictures in tests/references")


@pytest.fixture(scope="session")
def photo():
    """The artworks' sitter at 300×375. Her eyes are near (128, 101) and (172, 104), and her smile ends at row 141."""
    rgb = shrink(read_picture(ASTRONAUT).rgb, 300, 375)
    rgb.flags.writeable = False
    return rgb


@pytest.fixture(scope="session")
def other_photo():
    """Grace Hopper at 256×300, with a hat, glasses and a closed mouth."""
    rgb = shrink(read_picture(get_sample_data("grace_hopper.jpg", asfileobj=False)).rgb, 256, 300)
    rgb.flags.writeable = False
    return rgb


@pytest.fixture(scope="session")
def portrait(photo):
    return ps.parse(photo)


@pytest.fixture(scope="session")
def pair(photo):
    """Two people: the photo, and to its right a smaller mirror image."""
    both = np.full((375, 540, 3), 170, np.uint8)
    both[:, :300], both[75:, 300:] = photo, shrink(photo, 240, 300)[:, ::-1]
    return both


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs the command in this process, and gives its exit status, stdout and stderr."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["portrait-style", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code or 0, *capsys.readouterr()

    return run
