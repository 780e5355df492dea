import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import portrait_style as ps
from portrait_style.cli.startup import tune_process


@pytest.mark.parametrize(("engine", "style"), [("exemplar", "oil"), ("gan", "mint")])
def test_a_fresh_command_paints_the_apis_pixels_and_loads_only_its_engine(engine, style, photo, tmp_path):
    Image.fromarray(photo).save(tmp_path / "me.png")
    words = ["stylize", "me.png", "--style", style, "--engine", engine, "--threads", "2", "-o", "out.png"]
    python = [sys.executable, "-X", "importtime", "-m", "portrait_style"]
    run = subprocess.run([*python, *words], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-2000:]
    assert np.array_equal(Image.open(tmp_path / "out.png"), ps.stylize(photo, style, engine, threads=2))
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert imported & {"numba", "torch"} == ({"numba"} if engine == "exemplar" else set())
    assert not imported & {"portrait_style.training.options", "portrait_style.evaluation.plan"}


@pytest.mark.parametrize(("given", "wanted"), [({}, "PASSIVE"), ({"OMP_WAIT_POLICY": "ACTIVE"}, "ACTIVE")])
def test_idle_threads_sleep_unless_the_user_says_otherwise(given, wanted, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(given))
    tune_process()
    assert os.environ["OMP_WAIT_POLICY"] == wanted
