import pytest
import torch
from torch.nn import functional as F

from portrait_style.networks.norms import make_norm


def normalized(z, axes):
    return (z - z.mean(axes, keepdim=True)) / (z.var(axes, keepdim=True) + 1e-5).sqrt()


@pytest.fixture(params=[torch.contiguous_format, torch.channels_last], ids=["channels first", "channels last"])
def z(request):
    torch.manual_seed(0)
    return (torch.randn(3, 6, 4, 5) * torch.rand(3, 6, 1, 1) * 3 + torch.randn(3, 6, 1, 1)).contiguous(
        memory_format=request.param
    )


@pytest.fixture
def style():
    return torch.randn(3, 6), torch.randn(3, 6)


def styled(z, style):
    return z * style[0][..., None, None] + style[1][..., None, None]


def both(z):
    return torch.cat([normalized(z, (2, 3)), normalized(z, (1, 2, 3))], 1)


def test_polin_is_a_convolution_of_both_norms(z):
    norm = make_norm("polin", 6, adaptive=False)
    torch.testing.assert_close(norm(z), F.conv2d(both(z), norm.mix.weight, norm.mix.bias))


def test_adapolin_scales_and_shifts_a_convolution_without_bias(z, style):
    norm = make_norm("polin", 6, adaptive=True)
    assert norm.mix.bias is None
    torch.testing.assert_close(norm(z, style), styled(F.conv2d(both(z), norm.mix.weight), style))


def test_the_folded_form_has_the_formulas_gradient(z, style):
    norm, weights = make_norm("polin", 6, adaptive=True), torch.randn(z.shape)
    z.requires_grad_()
    outputs = norm(z, style), styled(F.conv2d(both(z), norm.mix.weight), style)
    ours, plain = (torch.autograd.grad((output * weights).sum(), (z, norm.mix.weight)) for output in outputs)
    torch.testing.assert_close(ours, plain, atol=1e-3, rtol=1e-4)


def test_in_and_adain(z, style):
    torch.testing.assert_close(make_norm("in", 6, adaptive=False)(z), normalized(z, (2, 3)))
    torch.testing.assert_close(make_norm("in", 6, adaptive=True)(z, style), styled(normalized(z, (2, 3)), style))


@pytest.mark.parametrize("adaptive", [False, True])
def test_lin_and_adalin_blend_by_channel(z, style, adaptive):
    norm = make_norm("lin", 6, adaptive)
    norm.rho.data = torch.tensor([0, 0.2, 0.5, 0.9, 1, 1.5])
    rho = torch.tensor([0, 0.2, 0.5, 0.9, 1, 1]).view(6, 1, 1)
    blend = rho * normalized(z, (2, 3)) + (1 - rho) * normalized(z, (1, 2, 3))
    torch.testing.assert_close(norm(z, style if adaptive else None), styled(blend, style) if adaptive else blend)
