import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from PIL import Image
from skimage import data

import portrait_style as ps
from portrait_style.parsing.regions import PALETTE


def test_the_demo_paints_a_face_and_keeps_an_earlier_result(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("demo")[:2] == (0, "demo.png\n")
    assert len(ps.parse("demo.png").faces) == 1
    assert command("demo")[0] == 1


def test_styles_lists_files_that_ship(command):
    names = [line.split()[0] for line in command("styles")[1].splitlines()]
    assert len(names) >= 11
    assert all(ps.builtin_styles()[name].path.exists() for name in names)


def test_parse_without_a_face_says_so_and_writes_nothing(command, tmp_path):
    Image.fromarray(data.brick()).save(tmp_path / "wall.png")
    status, printed, said = command("parse", tmp_path / "wall.png", "-o", tmp_path / "labels.png")
    assert (status, printed, said) == (1, "", f"portrait-style: {tmp_path / 'wall.png'}: no face found\n")
    assert not (tmp_path / "labels.png").exists()


def test_version_names_the_installed_release(command):
    assert command("--version") == (0, f"portrait-style {version('portrait-style')}\n", "")


def test_help_imports_no_heavy_library():
    call = [sys.executable, "-X", "importtime", "-m", "portrait_style", "--help"]
    lines = subprocess.run(call, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert imported & {"typer", "numpy", "torch", "cv2", "PIL"} == {"typer"}


def test_the_help_and_the_manual_give_each_region_s_colour(command):
    shown = " ".join(command("parse", "--help")[1].split())
    manual = (Path(__file__).parents[2] / "docs/files.md").read_text(encoding="utf-8")
    for region in ps.Region:
        name, colour = region.name.lower(), "#{:02x}{:02x}{:02x}".format(*PALETTE[region])
        assert f" {name} {colour}" in shown
        assert f"| {region.value} | {name} | `{colour}` |" in manual
