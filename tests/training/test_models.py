"""Each model's command, its export, and going on from the shipped file."""

import dataclasses
import json
import pkgutil

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from portrait_style.cli.train import MODELS
from portrait_style.datasets.avatars import align_folders
from portrait_style.datasets.regions import RegionBank
from portrait_style.errors import SettingError
from portrait_style.parsing.geometry import shrink
from portrait_style.runtime import load_network, shipped_weights, to_batch
from portrait_style.training.detector import detector_targets
from portrait_style.training.lines import registered
from portrait_style.training.loop import train
from portrait_style.training.options import Budget, GanOptions
from portrait_style.training.parser import region_losses
from portrait_style.training.run import Position, Run
from portrait_style.training.task import Task

cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def inputs(model, data):
    if model == "eyes":
        align_folders((), (data / "anime",), data / "aligned-anime")
    return {
        "eyes": {"aligned": data / "aligned-anime"},
        "detector": {"faces": (data / "faces.csv",)},
        "landmarks": {
            "faces": (data / "faces.csv",),
            "false_faces": (data / "faces.csv",),
            "artworks": (data / "anime",),
            "vgg": data / "networks",
        },
        "parser": {"regions": (data / "photos",)},
        "lines": {"drawings": (data / "traced",)},
        "skin": {"faces": (data / "faces.csv",)},
        "traits": {"faces": (data / "faces.csv",)},
        "appearance": {"pictures": (data / "photos",), "vgg": data / "networks"},
        "upscaler": {"anime": (data / "anime",)},
        "gan": {"photos": (data / "photos",), "anime": (data / "anime",), "kid_samples": 0},
    }[model] | {"backbones": data / "networks", "batch": 2}


def flags(values):
    pairs = ((name, one) for name, value in values.items() for one in (value if isinstance(value, tuple) else [value]))
    return [word for name, one in pairs for word in (f"--{name.replace('_', '-')}", one)]


def restored(options, folder):
    kind = pkgutil.resolve_name(f"portrait_style.training.{options.task}")
    task = kind(kind.prepare(options, folder), torch.device("cpu"))
    Run(folder).restore(task)
    return task


@pytest.mark.parametrize("model", MODELS)
def test_training_goes_on_from_the_shipped_file_and_both_forms_agree(model, data, photo, command, tmp_path):
    values = inputs(model, data) | {"init": "shipped", "rate": 1e-4}
    status, printed, said = command("train", model, *flags(values), "--steps", 2, "--device", "cpu", "-o", tmp_path)
    assert status == 0, said
    assert printed.strip() == str(tmp_path / f"{model}.onnx")
    assert json.loads((tmp_path / "stats.jsonl").read_text().splitlines()[-1])["step"] == 2
    assert (tmp_path / "samples-0000002.png").exists()

    side = {"detector": 192, "landmarks": 160, "parser": 256, "appearance": 96, "skin": 112, "eyes": 48, "traits": 144}
    side = side.get(model, 128)
    picture = to_batch(shrink(photo[20:240, 40:260], side, side)[None])
    picture = np.stack([picture] * 2, 1) if model == "eyes" else picture
    draft, reference = picture[:, [0, 1, 2, 0]] if model == "gan" else None, np.concatenate([picture, picture / 9], 1)
    average = restored(MODELS[model](**values), tmp_path).average

    def run(weights):
        network = load_network(model, weights)
        if model != "gan":
            return network(picture)[0]
        code = network(draft[:0], np.zeros((0, 16), np.float32), reference)[1]
        return network(draft, code, reference[:0])[0]

    if model == "gan":
        expected = average.enlarger(average(torch.from_numpy(draft), torch.from_numpy(reference)).clamp(0, 1))
    else:
        expected = average(torch.from_numpy(picture))
    expected = (expected[0] if model in ("landmarks", "eyes") else expected).numpy()
    exported, shipped = run(tmp_path / f"{model}.onnx"), run(shipped_weights(model))
    assert np.abs(exported - expected).mean() < 0.01 * expected.std()
    assert 0 < np.abs(exported - shipped).mean() < 0.3 * shipped.std()
    assert str(tmp_path.parent).encode() not in (tmp_path / f"{model}.onnx").read_bytes()


@pytest.mark.parametrize("ablation", [None, "one-branch"])
def test_the_published_recipe_trains_every_layer_and_averages_the_generator(ablation, data, tmp_path):
    options = GanOptions(**inputs("gan", data), preset="paper", ablation=ablation, width=1 / 16, rate=1e-3)
    torch.manual_seed(0)
    task = restored(options, tmp_path)
    task.updates += 10_000  # The average of a younger run moves faster.
    before = {name: value.clone() for name, value in task.named_parameters()}
    losses = task.step()
    assert list(task.discriminator.branches) == (["anime"] if ablation else ["photo", "anime"])
    assert all(losses[name] > 0 for name in ("penalty", "reconstruction", "feature_matching", "domain_matching"))
    moves = {name: value - before[name] for name, value in task.named_parameters() if name.endswith("weight")}
    assert all(move.abs().max() > 1e-3 for name, move in moves.items() if not name.startswith("average"))
    assert (moves["average.to_rgb.weight"] / moves["generator.to_rgb.weight"]).median().item() == pytest.approx(
        0.001, rel=0.02
    )


def test_a_parser_run_without_beards_resumes(data, tmp_path):
    options = MODELS["parser"](**inputs("parser", data))
    task = restored(options, tmp_path)
    task.step()
    Run(tmp_path).save(task, Position(1))
    with safe_open(Run(tmp_path).checkpoint, "pt") as file:
        tensors, metadata = load_file(Run(tmp_path).checkpoint), file.metadata()
    old = {name: (tensor[:6] if tensor.shape[:1] == (7,) else tensor).clone() for name, tensor in tensors.items()}
    Run(tmp_path).checkpoint.unlink()
    save_file(old, Run(tmp_path).checkpoint, metadata)
    resumed, picture = restored(options, tmp_path), torch.rand(1, 3, 64, 64)
    logits = resumed.average(picture)
    torch.testing.assert_close(logits[:, :6], task.average(picture)[:, :6])
    assert (logits[:, 6] < logits[:, 1]).all()
    assert resumed.step()["likelihood"].isfinite()


def test_a_run_that_began_before_an_option_existed_has_its_default(data, tmp_path):
    options, run = MODELS["parser"](**inputs("parser", data)), Run(tmp_path)
    run.begin("parser", options)
    run.checkpoint.touch()
    run.options.write_text(json.dumps({name: one for name, one in run.saved_options().items() if name != "frozen"}))
    run.begin("parser", options)
    with pytest.raises(SettingError, match="frozen 0, not 2"):
        run.begin("parser", dataclasses.replace(options, frozen=2))


def test_a_borrowed_background_shows_nothing_of_its_sitter(tmp_path):
    labels = np.pad(np.ones((200, 160), np.uint8), ((120, 0), (80, 80)))
    Image.fromarray(labels).save(tmp_path / "a.png")
    Image.fromarray(np.uint8([(0, 0, 200), (255, 0, 0)])[labels]).save(tmp_path / "a.webp", lossless=True)
    torch.manual_seed(0)
    red, _, blue = RegionBank([("regions", tmp_path)], torch.device("cpu")).backgrounds(16, 128).unbind(1)
    assert red.mean() < 0.005 and blue.mean() > 0.75


def test_a_tracing_that_lies_off_is_moved_onto_the_guess():
    guess = torch.zeros(1, 1, 64, 64)
    guess[..., 30:32] = 1
    moved = registered(guess.roll(3, 3), guess, torch.tensor(1.0))
    assert (moved[0, 0, 32] * torch.arange(64)).sum() / moved[0, 0, 32].sum() == pytest.approx(30.5, abs=1)


def test_a_label_scores_the_whole_set_that_it_allows():
    person = torch.tensor([False, True, True, True, True, True]).view(1, 6, 1, 1)
    as_region = [region_losses(20 * torch.eye(6)[index].view(1, 6, 1, 1), person)["likelihood"] for index in range(6)]
    assert as_region[0] > 5
    assert max(as_region[1:]) < 1e-3


def test_detector_targets_point_at_sure_faces_and_leave_out_doubtful_ones():
    centres = torch.tensor([[[-28.0, -28], [36, 36]]])
    anchors = centres[:, :, None] + torch.tensor([[-8.0, -6], [8, -6], [0, 11]])
    targets = detector_targets(centres, torch.tensor([[32.0, 32]]), anchors, torch.tensor([[0.9, 0.4]]), 128)[0]
    heat, counted, shape = targets[0], targets[1], targets[2:]
    assert (heat[4, 4], counted[4, 4], counted[12, 12], counted[4, 12]) == (1, 1, 0, 1)
    assert heat[12, 12] < 1e-6
    torch.testing.assert_close(shape[1:, 4, 4] * 64 * shape[0, 4, 4].exp(), torch.tensor([-8.0, -6, 8, -6, 0, 11]))


@pytest.mark.parametrize("model", ["gan", "eyes", "lines", "skin"])  # Emulated, the others are slow.
def test_a_step_runs_in_bf16_whatever_this_machine_has(model, data, tmp_path, monkeypatch):
    monkeypatch.setattr(Task, "mixed_precision", lambda _: torch.autocast("cpu", torch.bfloat16, cache_enabled=False))
    losses = restored(MODELS[model](**inputs(model, data)), tmp_path).step()
    assert torch.stack(list(losses.values())).isfinite().all()


@cuda
@pytest.mark.parametrize("model", [*MODELS, "paper"])
def test_cuda_replays_steps_and_resumes(model, data, tmp_path, monkeypatch):
    recipe = {"paper": {"preset": "paper", "width": 1 / 8}}.get(model, {})
    options = MODELS.get(model, GanOptions)(**inputs("gan" if recipe else model, data), **recipe)
    monkeypatch.setattr(
        pkgutil.resolve_name(f"portrait_style.training.{options.task}"), "export", lambda *_, **__: None
    )
    averages = []
    for steps in (6, 12):
        train(options, Budget(steps=steps, device="cuda", compile=steps > 6), tmp_path, print)
        averages.append(torch.cat([tensor.flatten() for tensor in restored(options, tmp_path).average.parameters()]))
    assert averages[1].isfinite().all()
    assert not torch.equal(*averages)
