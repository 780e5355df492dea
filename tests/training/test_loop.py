import json
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import portrait_style as ps
from portrait_style.training.gan_paper import PaperGanTask
from portrait_style.training.loop import train
from portrait_style.training.options import Budget, GanOptions


@pytest.fixture
def options(data, monkeypatch):
    monkeypatch.setattr(PaperGanTask, "export", lambda *_, **__: None)  # Exporting is slow, and tested elsewhere.

    def make(**changes):
        values = {"preset": "paper", "width": 1 / 16, "batch": 1, "kid_samples": 0} | changes
        return GanOptions(photos=(data / "photos",), anime=(data / "anime",), aligned=data / "aligned", **values)

    return make


def gan_command(data, folder):
    return [
        *("-m", "portrait_style", "train", "gan", "--photos", data / "photos", "--anime", data / "anime"),
        *("--preset", "paper", "--width", "0.0625", "--batch", "1", "--kid-samples", "0", "--device", "cpu"),
        *("-o", folder),
    ]


def statistics(folder):
    return [json.loads(line) for line in (folder / "stats.jsonl").read_text().splitlines()]


def test_a_resumed_run_ends_where_an_unbroken_one_does(options, tmp_path):
    for folder, steps in (("whole", 4), ("parts", 2), ("parts", 4)):
        train(options(), Budget(steps=steps, device="cpu"), tmp_path / folder, print)
    whole, parts = (load_file(tmp_path / folder / "checkpoint.safetensors") for folder in ("whole", "parts"))
    torch.testing.assert_close(whole, parts, rtol=0, atol=0)


def test_a_killed_run_resumes_from_its_checkpoint(data, options, tmp_path):
    arguments = [*gan_command(data, tmp_path), "--aligned", data / "aligned", "--save-minutes", "0"]
    with subprocess.Popen([sys.executable, *arguments]) as process:
        while process.poll() is None and not (tmp_path / "samples-0000003.png").exists():
            time.sleep(0.02)
        process.kill()
    with (tmp_path / "stats.jsonl").open("a") as file:
        file.write('{"step": 9')
    said = []
    train(options(), Budget(steps=8, save_minutes=0, device="cpu"), tmp_path, said.append)
    assert "from step 0" not in said[0]
    assert [line["step"] for line in statistics(tmp_path)] == list(range(1, 9))


def test_two_processes_train_one_generator_that_stylizes(data, options, photo, tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    subprocess.run([*torchrun, "--nproc-per-node=2", *gan_command(data, tmp_path / "two"), "--steps", "2"], check=True)
    train(options(), Budget(steps=2, device="cpu"), tmp_path / "one", print)
    two, one = (
        load_file(tmp_path / name / "checkpoint.safetensors")["generator.to_rgb.weight"] for name in ("two", "one")
    )
    assert [line["step"] for line in statistics(tmp_path / "two")] == [2]
    assert 1e-5 < (two - one).abs().max() < 0.01, "the same start, and the second process's gradients on top"

    reference = next((data / "anime").iterdir())
    trained = ps.stylize(photo, reference, "gan", "paper", weights=tmp_path / "two" / "gan.onnx")
    assert trained.shape == (512, 512, 3)
    assert not np.array_equal(trained, ps.stylize(photo, reference, "gan"))


def test_the_time_limit_stops_a_run_and_kid_is_logged(options, tmp_path):
    train(options(kid_samples=2), Budget(minutes=1e-9, device="cpu"), tmp_path, print)
    (line,) = statistics(tmp_path)
    assert line["step"] == 1
    assert line["kid"] != line["kid_of_photos"]


def test_other_options_and_damaged_files_are_refused(options, tmp_path):
    budget = Budget(steps=1, device="cpu")
    train(options(), budget, tmp_path / "run", print)
    with pytest.raises(ps.SettingError, match="seed 0, not 1"):
        train(options(seed=1), budget, tmp_path / "run", print)
    checkpoint = tmp_path / "run" / "checkpoint.safetensors"
    checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    with pytest.raises(ps.InputError, match=r"checkpoint\.safetensors"):
        train(options(), budget, tmp_path / "run", print)
    with pytest.raises(ps.InputError, match="does not fit"):
        train(options(init="shipped"), budget, tmp_path / "other", print)


def test_a_folder_with_someone_elses_weights_is_left_alone(options, tmp_path):
    (tmp_path / "gan.onnx").write_text("mine")
    with pytest.raises(ps.OutputError, match="not from this run"):
        train(options(), Budget(steps=1), tmp_path, print)
