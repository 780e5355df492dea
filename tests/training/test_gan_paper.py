import contextlib

import cv2
import numpy as np
import pytest
import torch

from portrait_style.datasets.avatars import align_folders, read_aligned
from portrait_style.errors import SettingError
from portrait_style.gan import translate
from portrait_style.runtime import to_pictures
from portrait_style.training import gan_losses as losses
from portrait_style.training.gan_paper import PaperGanTask
from portrait_style.training.options import GanOptions
from portrait_style.training.retired import EarlierGanOptions


@pytest.fixture(scope="module")
def small(data, tmp_path_factory):
    aligned = tmp_path_factory.mktemp("aligned")
    align_folders([data / "photos"], [data / "anime"], aligned)

    def make(**changes):
        torch.manual_seed(0)
        options = GanOptions(aligned=aligned, preset="paper", width=1 / 16, size=32, batch=2, **changes)
        task = PaperGanTask(options, torch.device("cpu"))
        task.mixed_precision = contextlib.nullcontext
        return task

    return make


def term_by_term(task, real):
    """The paper's equations, with a pass of its own for each picture that they name."""

    def judged(pictures, domain):
        return task.discriminator({domain: pictures})[domain]

    yield "reconstruction", losses.reconstruction(task.generator(real["photo"], real["photo"]), real["photo"])
    for domain, other in (("photo", "anime"), ("anime", "photo")):
        own = real[domain].clone().requires_grad_()
        wanted, rebuilt = judged(own, domain), judged(task.generator(own, own), domain)
        yield "feature_matching", losses.feature_matching(rebuilt.features[:2], wanted.features[:2])
        if domain in task.judged:
            fake = judged(task.generator(real[other], own), domain).scores
            yield "domain_matching", losses.feature_matching(rebuilt.features[2:], wanted.features[2:])
            yield "adversarial", losses.generator_hinge(fake)
            yield "discriminator", losses.discriminator_hinge(wanted.scores, fake)
            yield "penalty", losses.gradient_penalty(wanted.scores, own)


@pytest.mark.parametrize("ablation", [None, "one-branch"])
def test_joined_passes_give_the_papers_losses(small, ablation):
    task, expected = small(ablation=ablation), {}
    real = {"photo": torch.rand(2, 3, 32, 32) ** 2, "anime": torch.rand(2, 3, 32, 32)}
    for name, term in term_by_term(task, real):
        expected[name] = expected.get(name, 0) + term
    drawn = task.drawn(real)
    found = task.discriminator_losses(real, drawn) | task.generator_losses(real, drawn)
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-4)


def test_a_short_runs_average_forgets_its_start(small):
    task = small()
    task.step()
    torch.testing.assert_close(task.average.state_dict(), task.generator.state_dict())


def test_a_small_generators_file_takes_and_gives_the_full_size(small, tmp_path):
    task = small()
    task.export(tmp_path / "gan.onnx")
    files = task.files.photos[:1], task.files.anime[:1]
    photos, references = ([read_aligned(file, 32).repeat(4, 0).repeat(4, 1)] for (file,) in files)
    exported = translate(photos, references, weights=tmp_path / "gan.onnx")
    assert exported.shape == (1, 128, 128, 3)
    assert np.abs(exported.astype(int) - to_pictures(task.translated(*files).numpy())).mean() < 0.02 * exported.std()
    blurred = cv2.resize(read_aligned(files[0][0], 32), (128, 128))
    assert np.abs(to_pictures(task.shown(files[0]).numpy())[0].astype(int) - blurred).max() <= 1


@pytest.mark.parametrize(
    ("kind", "preset", "size", "cause"),
    [
        (GanOptions, "default", 64, "only the paper preset"),
        (GanOptions, "paper", 48, "one of 32, 64, 128"),
        (EarlierGanOptions, "paper", 64, "has size 128"),
    ],
)
def test_a_size_that_cannot_be_learned_is_refused(kind, preset, size, cause, tmp_path):
    with pytest.raises(SettingError, match=cause):
        kind(aligned=tmp_path, preset=preset, size=size)
