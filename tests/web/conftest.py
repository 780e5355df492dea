import shlex

import numpy as np
import pytest
from PIL import Image

from portrait_style.web.visit import Visit


@pytest.fixture
def photo_file(photo, tmp_path):
    """Stored on its side, as a phone would."""
    path, exif = tmp_path / "phone.jpg", Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(photo)).save(path, exif=exif, quality=95)
    return path


@pytest.fixture
def visit(photo_file):
    visit = Visit()
    visit.load_photo(photo_file, photo_file.name)
    return visit


@pytest.fixture
def run_line(command, tmp_path, monkeypatch):
    """Runs a shown command line in tmp_path, and gives the pixels that it wrote."""

    def run(line):
        monkeypatch.chdir(tmp_path)
        program, *arguments = shlex.split(line)
        status, _, complaint = command(*arguments)
        assert (program, status) == ("portrait-style", 0), complaint
        return np.array(Image.open(arguments[-1]))

    return run
