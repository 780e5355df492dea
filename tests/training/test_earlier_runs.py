"""Runs, aligned folders and generators that releases 0.1 and 0.2 stored."""

import dataclasses
import json

import numpy as np
import onnx
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

import portrait_style as ps
from portrait_style.gan import translate
from portrait_style.gan.engine import open_generator
from portrait_style.gan.translation.proportions import aligned_head
from portrait_style.models import Models
from portrait_style.networks.architecture import varied_architecture
from portrait_style.networks.export import read_export
from portrait_style.networks.generator import Generator
from portrait_style.runtime import METADATA_KEY
from portrait_style.training.gan_inking import InkingTask
from portrait_style.training.gan_paper import PaperGanTask
from portrait_style.training.loop import train
from portrait_style.training.options import Budget, GanOptions
from portrait_style.training.retired import COMPACT, EarlierGanOptions
from portrait_style.training.run import Position, Run


def aligned_folder(folder, photo, reshaped):
    for domain in ("photos", "anime"):
        (folder / domain).mkdir(parents=True)
        Image.fromarray(photo).resize((128, 128)).save(folder / domain / "000000.webp")
    (folder / "aligned.json").write_text(json.dumps({"format": 2, "reshaped": reshaped}))
    (folder / "complete").touch()
    return folder


@pytest.fixture(scope="module")
def exported(tmp_path_factory, photo):
    """A tidied run of the default recipe, taken up again."""
    run = tmp_path_factory.mktemp("run")
    aligned_folder(run / "aligned", photo, reshaped=True)
    saved = {"format": 1, "model": "gan", "preset": "default", "ablation": None, "width": 0.25, "aligned": None}
    (run / "options.json").write_text(json.dumps(saved | {"tidy": True, "batch": 32}))
    torch.manual_seed(0)
    tensors = Generator(varied_architecture(COMPACT, None, 0.25)).state_dict()
    position = {"format": "1", "position": json.dumps({"step": 7, "seconds": 1})}
    save_file({f"average.{name}": value for name, value in tensors.items()}, run / "checkpoint.safetensors", position)
    return train(GanOptions(aligned=run / "aligned"), Budget(device="cpu"), run, print)


def described(weights, target, **facts):
    model = onnx.load(weights)
    description = json.loads({entry.key: entry.value for entry in model.metadata_props}[METADATA_KEY])
    del description["layout"]
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(description | facts)})
    onnx.save(model, target)
    return target


def test_a_default_run_exports_its_average(exported):
    tensors, description = read_export(exported, "gan")
    stored = load_file(exported.with_name("checkpoint.safetensors"))["average.to_rgb.weight"]
    assert torch.equal(tensors["to_rgb.weight"], stored.half())
    assert (description["layout"], description["steps"]) == (2, 7)


@pytest.mark.parametrize("frame", ["face", "bust", "photo"])
def test_its_generator_draws_every_frame(exported, portrait, frame):
    theirs, ours = (
        ps.stylize(portrait, "azure", "gan", weights=one, frame=frame, size=128) for one in (exported, None)
    )
    assert theirs.size == ours.size
    assert np.abs(np.array(theirs, int) - np.array(ours))[40:70, 50:80].mean() > 10


def test_the_paper_preset_gives_the_generators_own_picture(exported, portrait):
    def drawn(preset, **settings):
        return np.array(ps.stylize(portrait, "azure", "gan", preset, weights=exported, size=128, **settings))

    generator = open_generator(exported, Models())
    code = ps.Stylizer("azure", "gan", weights=exported).engine.prepared_style().prepared["code"]
    own = generator.file.decode(generator.content(aligned_head(portrait, portrait.faces[0], True)), code)
    assert np.array_equal(drawn("paper"), own)
    assert not np.array_equal(drawn("paper", skin="photo"), own)
    assert np.array_equal(drawn("paper", skin="photo"), drawn("default"))
    assert translate([own], [own], weights=exported).shape == (1, 128, 128, 3)


def test_a_file_says_how_it_was_trained_and_an_older_one_keeps_its_own(exported, portrait, tmp_path):
    def drawn(**facts):
        weights = described(exported, tmp_path / f"{len([*tmp_path.iterdir()])}.onnx", **facts)
        return np.array(ps.stylize(portrait, "raven", "gan", weights=weights, size=128, strength=0.5))

    older = drawn()
    assert np.array_equal(drawn(reshaped=True, own_reference_gamma=0.8, layout=1), older)
    for facts in ({"reshaped": False}, {"own_reference_gamma": 1}, {"layout": 2}):
        assert not np.array_equal(drawn(**facts), older)
    with pytest.raises(ps.InputError, match=r"\.onnx.*needs a newer"):
        drawn(layout=3)


def test_a_generator_of_the_first_layout_is_told_of_the_mouth_alone(exported, portrait, tmp_path):
    head = aligned_head(portrait, portrait.faces[0], True)
    files = described(exported, tmp_path / "first.onnx"), exported
    first, second = (open_generator(weights, Models()).content(head)[..., 5] for weights in files)
    assert first[84:98].any() and second[:84].any() and not first[:84].any()


def test_an_aligned_folder_of_format_2_trains_the_default_recipe(photo, tmp_path):
    aligned = aligned_folder(tmp_path, photo, reshaped=True)
    assert InkingTask(GanOptions(aligned=aligned, width=0.25, batch=2), torch.device("cpu")).step()["pixels"] > 0
    with pytest.raises(ps.InputError, match="align into a new folder"):
        PaperGanTask(GanOptions(aligned=aligned, preset="paper", width=1 / 16), torch.device("cpu"))


def test_a_paper_run_resumes_with_the_networks_that_it_began_with(photo, tmp_path, monkeypatch):
    monkeypatch.setattr(PaperGanTask, "export", lambda *_, **__: None)
    aligned = aligned_folder(tmp_path / "aligned", photo, reshaped=False)
    options = GanOptions(aligned=aligned, preset="paper", ablation="no-fst", width=1 / 16, batch=1, kid_samples=0)
    run, task = Run(tmp_path), PaperGanTask(EarlierGanOptions(**vars(options)), torch.device("cpu"))
    task.step()
    run.save(task, Position(1))
    run.options.write_text(json.dumps({"format": 1, "model": "gan", **dataclasses.asdict(options)}, default=str))
    train(options, Budget(steps=2, device="cpu"), tmp_path, print)
    earlier = {"discriminator.scores.anime.1.bias", "generator.last.first_norm.mix.weight"}
    assert run.position().step == 2 and earlier <= load_file(run.checkpoint).keys()
    published = PaperGanTask(options, torch.device("cpu"))
    assert not earlier & published.state_dict().keys()
    assert published.discriminator.scores["anime"][1].padding_mode == "zeros"
    assert isinstance(published.generator.fst[0].first_norm, torch.nn.InstanceNorm2d)
