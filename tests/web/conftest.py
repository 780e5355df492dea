import os
import shlex
from contextlib import closing

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image

from portrait_style.web.server import build_app

from .driver import chromium, firefox
from .driver.line import Line
from .driver.server import running_studio

BROWSERS = {"chromium": chromium, "firefox": firefox}


@pytest.fixture
def photo_file(photo, tmp_path):
    """Stored on its side, as a phone would."""
    path, exif = tmp_path / "phone.jpg", Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(photo)).save(path, exif=exif, quality=95)
    return path


@pytest.fixture
def pair_file(pair, tmp_path):
    Image.fromarray(pair).save(tmp_path / "pair.png")
    return tmp_path / "pair.png"


@pytest.fixture
def client():
    """Of a server in this process, whose upload limit is 1 MB."""
    with TestClient(build_app(1_000_000), "http://127.0.0.1") as client:
        yield client


@pytest.fixture
def run_line(command, tmp_path, monkeypatch):
    """Runs a shown command line in a folder, and gives the pixels that it wrote."""

    def run(line, folder=tmp_path):
        monkeypatch.chdir(folder)
        program, *arguments = shlex.split(line)
        status, _, complaint = command(*arguments)
        assert (program, status) == ("portrait-style", 0), complaint
        return np.array(Image.open(arguments[arguments.index("-o") + 1]))

    return run


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="package")
def address(scratch):
    # ONNX Runtime's telemetry leaves a file in TMPDIR, which shows whether the command has turned it off.
    with running_studio(TMPDIR=str(scratch), ORT_DISABLE_TELEMETRY="0") as address:
        yield address


@pytest.fixture(scope="module")
def launched(request):
    """Chromium, unless a test names the browsers."""
    name = getattr(request, "param", "chromium")
    if BROWSERS[name].PROGRAM is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"the browser tests need {name} on PATH")
    with BROWSERS[name].launch() as launched:
        yield launched


@pytest.fixture
def line(address):
    with closing(Line(address)) as line:
        yield line


@pytest.fixture
def open_studio(launched, line, scratch):
    """Every test also checks that the page asked only its own server, never crashed, and left no file behind."""
    studios = []

    def opened(**options):
        studios.append(launched(line.address, **options))
        return studios[-1]

    yield opened
    for studio in studios:
        with closing(studio):
            assert studio.complaints() == []
    assert [path for path in scratch.rglob("*") if path.is_file()] == []


@pytest.fixture
def studio(open_studio):
    return open_studio()
