import sys

import numpy as np
import pytest

import portrait_style as ps
from portrait_style.cli.app import main
from portrait_style.images import read_picture
from portrait_style.parsing.geometry import shrink
from portrait_style.styles import DEMO_PHOTO


@pytest.fixture(scope="session")
def photo():
    """The demo photo at 300×375. Her eyes are near (128, 101) and (172, 104), and her smile ends at row 141."""
    rgb = shrink(read_picture(DEMO_PHOTO).rgb, 300, 375)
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
