"""Trouble with the machine gets one line."""

import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from portrait_style.runtime import Network
from portrait_style.styles import DEMO_PHOTO


def run(*arguments, environment=(), **options):
    call = [sys.executable, "-m", "portrait_style", *map(str, arguments)]
    done = subprocess.run(call, stderr=subprocess.PIPE, text=True, env=os.environ | dict(environment), **options)
    return done.returncode, done.stderr.splitlines()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", ["styles", "--help", "stylize gone.png --style oil --json"])
def test_a_full_standard_output(arguments, tmp_path):
    with Path("/dev/full").open("w") as full:
        status, said = run(*arguments.split(), stdout=full, cwd=tmp_path, environment={"PYTHONUNBUFFERED": ""})
    assert (status, said[-1]) == (1, "portrait-style: standard output: cannot be written: No space left on device")
    assert all(line.startswith("portrait-style: ") for line in said)


@pytest.mark.parametrize(
    "exhaust",
    [lambda: np.empty(2**60, np.uint8), lambda: cv2.resize(np.zeros((1, 1, 4)), (2**26, 2**26))],
    ids=["NumPy", "OpenCV"],
)
@pytest.mark.parametrize("words", [("parse",), ("stylize", "--style", "oil")], ids=["parse", "stylize"])
def test_running_out_of_memory(command, monkeypatch, tmp_path, exhaust, words):
    monkeypatch.setattr(Network, "__call__", lambda *_: exhaust())
    status, _, said = command(*words, DEMO_PHOTO, "-o", tmp_path / "out.png")
    assert (status, said.count("\n"), "out of memory" in said) == (1, 1, True)


def test_numba_switched_off(tmp_path):
    status, [said] = run("demo", cwd=tmp_path, environment={"NUMBA_DISABLE_JIT": "1"})
    assert (status, "NUMBA_DISABLE_JIT" in said) == (2, True)
