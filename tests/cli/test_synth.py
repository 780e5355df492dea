from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import typer
from PIL import ExifTags, Image
from typer.testing import CliRunner

from portrait_style.cli.synth import CONTEXT_SETTINGS, synth
from portrait_style.errors import InputError, OutputError, SettingError
from portrait_style.patchsynth import Effort, Guide, InitialField, Schedule, synthesize, synthesize_with_field

STYLE, SOURCE, TARGET = np.random.default_rng(0).integers(0, 256, (3, 48, 44, 3), np.uint8)
GUIDES = [Guide(SOURCE, TARGET)]
BASE = "-style style.png -guide source.png target.png"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, pixels in {"style": STYLE, "source": SOURCE, "target": TARGET}.items():
        Image.fromarray(pixels).save(f"{name}.png")


def run(flags, output="output.png"):
    app = typer.Typer()
    app.command(context_settings=CONTEXT_SETTINGS)(synth)
    result = CliRunner().invoke(app, flags.split(), catch_exceptions=False)
    assert result.stdout == f"result was written to {output}\n"
    return np.array(Image.open(output))


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("-backend cpu -threads 1", {}),
        ("-patchsize 3 -uniformity 1000 -seed 4", {"patch_size": 3, "uniformity": 1000, "seed": 4}),
        ("-searchvoteiters 1", {"schedule": Schedule((Effort(1, 4),))}),
        ("-patchmatchiters 1 -stopthreshold 40", {"schedule": Schedule((Effort(6, 1),), stop_threshold=40)}),
        ("-pyramidlevels 1", {"schedule": replace(Schedule.tuned(5, TARGET.shape), levels=1)}),
    ],
)
def test_flags_reach_the_synthesizer(flags, options):
    assert np.array_equal(run(f"{BASE} {flags}"), synthesize(STYLE, GUIDES, **options))


def test_a_weight_belongs_to_what_precedes_it_and_guides_share_one():
    picture = run("-guide source.png target.png -style style.png -weight 2 -guide target.png source.png -weight 3")
    assert np.array_equal(picture, synthesize(STYLE, [Guide(SOURCE, TARGET, 0.5), Guide(TARGET, SOURCE, 3)], 2))


def test_the_extra_pass_refines_with_small_patches():
    initial = InitialField(synthesize_with_field(STYLE, GUIDES).field)
    expected = synthesize(STYLE, GUIDES, 1, 3, 0, initial=initial, schedule=Schedule.tuned(5, TARGET.shape))
    assert np.array_equal(run(f"{BASE} -extrapass3x3"), expected)


@pytest.mark.parametrize(
    ("stored", "used"), [([0, 0, 0], 0), ([0, 0, 0, 1], [0, 1]), ([0, 1, 2, 3], [0, 1, 2]), ([0, 1, 2, 1],) * 2]
)
def test_content_decides_the_channels(stored, used):
    channels = np.dstack([STYLE, np.full(STYLE.shape[:2], 255, np.uint8)])
    Image.fromarray(channels[..., stored]).save("style.png")
    assert np.array_equal(run(BASE), synthesize(channels[..., used], GUIDES))


def test_a_grey_guide_is_widened_to_match_its_partner():
    Image.fromarray(SOURCE[..., 0]).save("source.png")
    assert np.array_equal(run(BASE), synthesize(STYLE, [Guide(SOURCE[..., [0, 0, 0]], TARGET)]))


def test_pixels_are_taken_as_stored_and_the_output_is_replaced():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(STYLE).save("style.png", exif=exif)
    Path("old.png").write_text("old")
    assert np.array_equal(run(f"{BASE} -output old.png", "old.png"), synthesize(STYLE, GUIDES))


@pytest.mark.parametrize(
    ("flags", "kind", "message"),
    [
        ("", SettingError, "needs -style"),
        (f"-weight 1 {BASE}", SettingError, "must follow"),
        (f"{BASE} -weight -1", SettingError, "-weight needs a number"),
        (f"{BASE} -uniformity nan", SettingError, "-uniformity needs a number"),
        (f"{BASE} -patchsize 4", SettingError, "odd"),
        (f"{BASE} -guide source.png -weight 1", SettingError, "-guide is missing a value"),
        (f"{BASE} -backend cuda", SettingError, "cuda back end is not available"),
        (f"{BASE} -fast", SettingError, "no flag '-fast'"),
        (f"{BASE} -guide source.png lost.png", InputError, "lost.png: no such file"),
        (f"{BASE} -guide source.png small.png", InputError, r"small.png\) is 5×4 but .* is 44×48"),
        (f"{BASE} -output style.png", OutputError, "is an input"),
    ],
)
def test_mistakes_are_named_and_write_nothing(flags, kind, message):
    Image.new("L", (5, 4)).save("small.png")
    with pytest.raises(kind, match=message):
        run(flags)
    assert not Path("output.png").exists()
