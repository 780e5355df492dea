"""The synthesizer as a guest in other programs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import portrait_style
from portrait_style.patchsynth import load_kernels

LOAD = "from portrait_style.patchsynth import *; load_kernels(lambda: print('compiling'))"
FORK = """
import multiprocessing
import numpy as np
from portrait_style.patchsynth import Guide, synthesize

style, target = np.random.default_rng(0).integers(0, 256, (2, 300, 400, 3), np.uint8)

def job():
    return synthesize(style, [Guide(style, target)], vote="contrast", threads=2)

before = job()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(np.array_equal(before, pool.apply_async(job).get(60)))
"""


def run(code, **options):
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stderr
    return process.stdout.split()


def test_a_second_process_does_not_compile():
    load_kernels()
    assert run(LOAD) == []


def test_it_works_where_no_cache_can_be_written(tmp_path):
    package = tmp_path / "portrait_style"
    shutil.copytree(
        Path(portrait_style.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__", "*.onnx")
    )
    # A file where a folder is wanted stops root too, which permissions do not.
    blocked = package / "patchsynth" / "__pycache__"
    blocked.touch()
    environment = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert run(LOAD, cwd=tmp_path, env=environment) == ["compiling"]
    assert not list(tmp_path.rglob("*.nbi"))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_gets_the_same_pixels():
    assert run(FORK) == ["True"]
