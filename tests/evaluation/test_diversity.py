import lpips as reference
import numpy as np
import pytest
import timm
import torch
from skimage import data

from portrait_style.errors import InputError
from portrait_style.evaluation.diversity import Lpips, diversity


@pytest.fixture(scope="module")
def lpips():
    return Lpips()


def test_distances_agree_with_the_lpips_package(lpips, monkeypatch):
    backbone = timm.create_model("vgg16.tv_in1k", pretrained=True)
    monkeypatch.setattr(reference.pretrained_networks.tv, "vgg16", lambda pretrained: backbone)
    model = reference.LPIPS(net="vgg", verbose=False).requires_grad_(False)
    pictures = np.stack([picture[100:164, 180:260] for picture in (data.astronaut(), data.chelsea(), data.coffee())])
    tensors = torch.tensor(pictures).permute(0, 3, 1, 2) / 127.5 - 1
    expected = model(tensors[[0, 0, 1]], tensors[[1, 2, 2]]).flatten()
    np.testing.assert_allclose(lpips.pairwise(pictures), expected, rtol=1e-4)


def test_diversity_is_the_mean_over_pairs(lpips):
    a, b = data.astronaut()[:256, :256], data.chelsea()[:256, :256]
    doubled = a.repeat(2, 0).repeat(2, 1)
    assert diversity([a, doubled, b], lpips) == pytest.approx(lpips(a, b) * 2 / 3)


@pytest.mark.parametrize(("sides", "cause"), [([32], "at least 2"), ([32, 40], "32×32, 40×40"), ([8, 8], "8×8")])
def test_unusable_sets_are_refused(lpips, sides, cause):
    with pytest.raises(InputError, match=cause):
        lpips.pairwise([np.zeros((side, side, 3), np.uint8) for side in sides])
