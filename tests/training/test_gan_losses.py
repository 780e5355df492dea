import pytest
import torch

from portrait_style.training import gan_losses as losses


def test_hinge():
    real, fake = torch.tensor([2.0, 0.5, -1.0]), torch.tensor([-3.0, 0.0, 1.0])
    assert losses.discriminator_hinge(real, fake).item() == pytest.approx((0 + 0.5 + 2) / 3 + (0 + 1 + 2) / 3)
    assert losses.generator_hinge(fake).item() == pytest.approx(2 / 3)


def test_the_penalty_of_a_linear_judge_is_its_squared_weights():
    weights, real = torch.randn(3, 4, 4), torch.rand(5, 3, 4, 4, requires_grad=True)
    scores = ((real * 2 - 1) * weights).sum((1, 2, 3)).view(5, 1, 1, 1).expand(5, 1, 2, 2)
    torch.testing.assert_close(losses.gradient_penalty(scores, real), weights.square().sum())


def test_reconstruction_is_l1_between_minus_one_and_one():
    a, b = torch.rand(2, 2, 3, 4, 4)
    torch.testing.assert_close(losses.reconstruction(a, b), ((a * 2 - 1) - (b * 2 - 1)).abs().mean())


def test_feature_matching_compares_global_averages_at_each_scale():
    features = [torch.randn(2, 3, 4, 4), torch.randn(2, 5, 2, 2)]
    rearranged = [features[0].flip(2) + 0.25, features[1].flip(3) - 0.5]
    assert losses.feature_matching(rearranged, features).item() == pytest.approx(0.75, abs=1e-5)
