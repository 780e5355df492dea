import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import portrait_style as ps
from portrait_style.parsing.geometry import shrink
from portrait_style.runtime import Network


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch, photo):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(shrink(photo, 120, 150)).save("me.png")
    Image.fromarray(shrink(photo, 120, 150)[:, ::-1, ::-1]).save("art.png")
    Image.new("RGB", (64, 64), "grey").save("blank.png")


def pixels(path):
    return np.asarray(Image.open(path))


def test_a_photo_gets_a_name_and_the_pixels_of_the_api(command):
    assert command("stylize", "me.png", "--style", "oil", "--seed", "4")[:2] == (0, "me-oil.png\n")
    assert np.array_equal(pixels("me-oil.png"), ps.stylize("me.png", "oil", seed=4))


def test_a_folder_for_one_photo_holds_it_under_its_own_name(command):
    assert command("stylize", "me.png", "--style", "oil", "-o", "new/")[:2] == (0, f"{Path('new/me.png')}\n")


def test_an_existing_file_is_refused_before_the_photo_is_read(command):
    Path("out.jpg").write_bytes(b"mine")
    status, _, err = command("stylize", "gone.png", "--style", "oil", "-o", "out.jpg")
    assert (status, "--overwrite" in err, Path("out.jpg").read_bytes()) == (1, True, b"mine")
    assert command("stylize", "me.png", "--style", "oil", "-o", "out.jpg", "--overwrite")[0] == 0
    assert pixels("out.jpg").shape == (150, 120, 3)


@pytest.mark.parametrize(
    "arguments",
    [
        "art.png --style oil",
        "me.png --style art.png",
        "me.png --style .",
        "me.png --style oil --labels art.png",
        "me.png --style oil --points art.png",
        "me.png --style oil --retake blank.png --retake art.png",
        "me.png --style oil --style-points art.png",
        "me.png --style oil --style-labels art.png",
        "me.png --style oil --region-styles hair=art.png",
        "me.png --style me.png --engine gan --blend-with art.png",
        "me.png --style me.png --engine gan --weights art.png",
    ],
)
def test_no_input_is_overwritten(command, arguments):
    before = Path("art.png").read_bytes()
    status, _, err = command("stylize", *arguments.split(), "-o", "art.png", "--overwrite")
    assert (status, "is an input" in err, Path("art.png").read_bytes()) == (1, True, before)


@pytest.mark.parametrize(("name", "cause"), [("gone.png", "no such"), ("text.png", "not a"), ("blank.png", "no face")])
def test_a_bad_photo_gets_one_line_and_no_file(command, name, cause):
    Path("text.png").write_text("words")
    status, out, err = command("stylize", name, "--style", "oil", "-o", "out.png", "--json")
    assert (status, Path("out.png").exists()) == (1, False)
    assert err.splitlines()[-1] == f"portrait-style: {json.loads(out)['error']}"
    assert f"{name}: {cause}" in err


@pytest.mark.parametrize(
    "arguments",
    [
        "me.png art.png --style oil -o out.png",
        "me.png art.png --style oil --labels blank.png",
        "me.png --style oil --style sketch --style-labels blank.png",
        "me.png art.png --style oil --retake blank.png",
        "me.png art.png --style oil --points blank.png",
        "clip.mp4 --style oil --save-guides guides",
        "me.png --style oil --strength 2",
    ],
)
def test_a_wrong_call_ends_with_status_2_and_makes_nothing(command, arguments):
    status, out, err = command("stylize", *arguments.split())
    assert (status, out, err.count("\n"), len(list(Path().iterdir()))) == (2, "", 1, 3)


def test_a_folder_s_choice_and_notes_go_to_stderr(command):
    Path("artworks").mkdir()
    Path("art.png").rename("artworks/art.png")
    _, out, err = command("stylize", "me.png", "--style", "artworks", "--region-styles", "cloth=blank.png")
    assert out == "me-artworks.png\n"
    assert f"painted after {Path('artworks/art.png')}" in err
    assert "blank.png: no face found, so it is used as a texture" in err


def test_labels_are_obeyed_and_guides_are_saved(command):
    Image.new("L", (120, 150)).save("all-background.png")
    flags = ("--labels", "all-background.png", "--background", "keep", "--save-guides", "guides")
    assert command("stylize", "me.png", "--style", "oil", *flags)[0] == 0
    assert np.array_equal(pixels("me-oil.png"), pixels("me.png"))
    assert pixels("guides/field.png").shape == (150, 120, 3)


def test_one_photo_loads_nothing_that_it_does_not_need():
    call = [sys.executable, "-X", "importtime", "-m", "portrait_style", "stylize", "me.png", "--style", "oil"]
    log = subprocess.run(call, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "onnxruntime" in loaded
    assert not loaded & {"torch", "av", "distributed", "portrait_style.pipelines.batch"}


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("stylize me.png --style oil", "out.png"),
        ("demo", "out.png"),
        ("parse me.png", "out.png"),
        ("save-style art.png", "out.style"),
    ],
)
def test_a_file_that_appears_during_the_work_is_kept(command, monkeypatch, arguments, name):
    def run_network(network, *inputs, original=Network.__call__):
        Path(name).write_bytes(b"first")
        return original(network, *inputs)

    monkeypatch.setattr(Network, "__call__", run_network)
    monkeypatch.setattr("portrait_style.cli.tools.DEMO_PHOTO", Path("me.png"))
    status, out, err = command(*arguments.split(), "-o", name)
    assert (status, out, "--overwrite" in err, Path(name).read_bytes()) == (1, "", True, b"first")


def test_saved_points_can_be_corrected_and_masks_give_retakes(command):
    assert command("parse", "me.png", "-o", "labels.png", "--save-points", "me.json")[:2] == (
        0,
        "labels.png\nme.json\n",
    )
    saved = json.loads(Path("me.json").read_text())
    assert np.allclose(saved["faces"], [ps.parse("me.png").faces[0].landmarks])
    moved = np.add(saved["faces"], 3)
    Path("me.json").write_text(json.dumps(saved | {"faces": moved.tolist()}))
    masks = np.zeros((2, 150, 120), np.uint8)
    masks[0, :30], masks[1, -30:] = 255, 255
    for number, mask in enumerate(masks):
        Image.fromarray(mask).save(f"{number}.png")
    flags = ["--points", "me.json", "--retake", "0.png", "--retake", "1.png"]
    assert command("stylize", "me.png", "--style", "oil", *flags)[0] == 0
    assert np.array_equal(pixels("me-oil.png"), ps.stylize("me.png", "oil", points=moved, retakes=list(masks)))


@pytest.mark.parametrize(("points", "status"), [("labels.png", 2), ("me.png", 1)])
def test_saved_points_replace_neither_the_labels_nor_the_photo(command, points, status):
    assert command("parse", "me.png", "-o", "labels.png", "--save-points", points, "--overwrite")[0] == status
    assert not Path("labels.png").exists()


def test_a_name_that_is_given_twice_is_refused(command):
    status, _, said = command("stylize", "me.png", "--style", "oil", *["--guide-weights", "tone=1"] * 2)
    assert status == 2 and "--guide-weights names tone twice" in said
