import importlib
import json
import subprocess
import sys
from pathlib import Path
from subprocess import CompletedProcess

import numpy as np
import pytest
from PIL import Image

from portrait_style.errors import PortraitStyleError
from portrait_style.patchsynth import Guide

# Takes ebsynth's flags, and paints the target grey.
GREY_PROGRAM = """
import sys
from PIL import Image
words = sys.argv
Image.new("L", Image.open(words[words.index("-guide") + 2]).size, 90).save(words[words.index("-output") + 1])
"""


@pytest.fixture
def peers(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("peers")


@pytest.mark.parametrize("channels", [1, 2, 3, 7])
def test_a_guide_costs_the_same_once_it_is_cut_into_pictures(channels, peers):
    def cost(guide):
        return guide.weight * np.square(guide.source - guide.target.astype(float)).mean()

    guide = Guide(*np.random.default_rng(0).integers(256, size=(2, 4, 4, channels), dtype=np.uint8), 5)
    parts = list(peers.ebsynth.as_pictures(guide))
    assert sum(map(cost, parts)) == pytest.approx(cost(guide))
    assert {Image.fromarray(part.source).mode for part in parts} <= {"L", "RGB"}


@pytest.mark.parametrize(("squared", "uniformity"), [(True, "30"), (False, "3500")])
def test_ebsynth_gets_our_uniformity_only_on_its_own_scale(squared, uniformity, peers, monkeypatch):
    called = []
    monkeypatch.setattr(
        subprocess, "run", lambda words, **_: called.extend(words) or CompletedProcess(words, 1, "", "")
    )
    rgb = np.zeros((8, 8, 3), np.uint8)
    with pytest.raises(PortraitStyleError, match="made no picture"):
        peers.ebsynth.synthesize(Path("peer"), rgb, [Guide(rgb, rgb)], style_weight=3, uniformity=30, squared=squared)
    assert called[called.index("-uniformity") + 1] == uniformity


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a script")
def test_a_peers_own_pictures_reach_the_table_and_the_sheets(peers, photo, command, tmp_path, capsys):
    (tmp_path / "in").mkdir()
    Image.fromarray(photo).save(tmp_path / "in/me.png")
    (program := tmp_path / "program").write_text(f"#!{sys.executable}{GREY_PROGRAM}")
    program.chmod(0o755)
    run, made = tmp_path / "run", tmp_path / "made"
    given = ["--photos", tmp_path / "in", "--exemplars", tmp_path / "in", "--max-size", 160, "--measure", "skin"]
    command("evaluate", *given, "-o", run)
    for count in (1, 0):
        peers.main([*map(str, ["ebsynth", run, program, "--preset", "paper", "-o", made])])
        assert f"made {count} of 1" in capsys.readouterr().out
    assert command("evaluate", *given, "-o", run, "--compare", f"grey={made}")[0] == 0
    assert np.unique(Image.open(run / "outputs/exemplar/grey/me__me.png")).tolist() == [90]
    peers.main(["sheets", str(run), "-o", str(tmp_path / "trial")])
    items = json.loads((tmp_path / "trial/key.json").read_text())["items"]
    assert sorted(item["version"] for item in items.values()) == ["default", "grey"]
