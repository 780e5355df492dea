import pytest
import torch

from portrait_style.training import gan_losses as losses
from portrait_style.training.gan_draft import LayoutMasks, draft_losses, draw_draft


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


def test_the_draft_losses_tell_the_right_hair_and_mouth_from_the_wrong():
    hair, skin, line, opening = torch.zeros(4, 1, 1, 128, 128)
    hair[..., :40, :], skin[..., 40:110, 30:98], opening[..., 88:93, 56:72] = 1, 1, 1
    layout, photo = LayoutMasks(hair, skin, line, opening), torch.full((1, 3, 128, 128), 0.5)
    blue, peach = torch.tensor([[0.1, 0.2, 0.9], [1.0, 0.85, 0.75]]).view(2, 1, 3, 1, 1)
    reference = blue * hair + peach * (1 - hair)

    def judge(avatar):
        return draft_losses(avatar, photo, layout, reference, torch.ones(1, 1, 1, 1, dtype=torch.bool))

    right = judge(draw_draft(photo, layout, blue, peach))
    assert right["layout"] == right["sketch"] == 0
    assert judge(draw_draft(photo, layout, peach, peach))["hair"] > 10 * right["hair"]
    assert judge(draw_draft(photo, layout._replace(mouth_opening=line), blue, peach))["sketch"] > 0.02
