"""The synthesizer as a guest in other programs."""

import importlib.util
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numba
import pytest

import portrait_style
from portrait_style.patchsynth import load_kernels
from portrait_style.patchsynth.jit import kernel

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


@pytest.fixture
def fresh_kernel(tmp_path):
    """Makes one small kernel anew, as another process would, with its cache in `tmp_path`."""
    (tmp_path / "small.py").write_text("def double(value):\n    return 2 * value\n")
    spec = importlib.util.spec_from_file_location("small", tmp_path / "small.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "small", module)
        patch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
        yield lambda: kernel(module.double)


@pytest.mark.parametrize("content", [b"", b"nonsense"])
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_mended(fresh_kernel, tmp_path, pattern, content):
    fresh_kernel()(1)
    [file] = tmp_path.rglob(pattern)
    file.write_bytes(content)
    assert fresh_kernel()(2) == 4
    mended = fresh_kernel()
    assert (mended(3), sum(mended.stats.cache_hits.values())) == (6, 1)


def test_a_full_disk_costs_only_the_cache(fresh_kernel, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        assert fresh_kernel()(2) == 4
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.rglob("*.nb*"))


def test_the_cache_does_not_call_tempfile_which_can_hang_on_windows(fresh_kernel, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("tempfile was called"))
    fresh_kernel()(1)
    assert list(tmp_path.rglob("*.nbc"))
