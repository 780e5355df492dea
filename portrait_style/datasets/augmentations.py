"""Makes photos look like paintings, drawings and bad photos, so that networks trained on them read all three."""

import math
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from portrait_style.datasets.bank import PictureBank, view_points
from portrait_style.datasets.filters import blur, channels_last, grey, resample, standardize
from portrait_style.datasets.listing import training_pictures
from portrait_style.datasets.sampler import Sampler, on_some, smooth_noise
from portrait_style.networks.whitening import WhiteningPair, covariance_roots


class Augmentations:
    """Random looks for RGB in 0–1. Given artworks and the full-size VGG pair, style transfer is one of them."""

    def __init__(self, artworks: Sequence[Path], vgg: Path | None, device: torch.device) -> None:
        files = training_pictures(*artworks)
        self._artworks = PictureBank(files, 256, device) if files else None
        self._vgg = WhiteningPair.published(vgg).to(device).requires_grad_(False) if vgg and files else None

    @torch.no_grad()
    def __call__(self, pictures: Tensor) -> Tensor:
        media = [(0.07, flat_colours), (0.16, drawing), (0.12, brush_strokes)]
        pictures = on_some(pictures, *media, *([] if self._vgg is None else [(0.2, self._transfer_style)]))
        pictures = on_some(pictures, (0.15, wild_colours))
        pictures = on_some(pictures, (0.1, out_of_focus), (0.2, grain))
        return channels_last(on_some(pictures, (0.8, lighting)))

    def _transfer_style(self, pictures: Tensor) -> Tensor:
        """The whitening and colouring transform of Li et al. 2017, at a random strength."""
        assert self._vgg is not None and self._artworks is not None
        artworks = self._artworks.random_crops(len(pictures), 160, (0.7, 2.0))
        with torch.autocast(pictures.device.type, torch.bfloat16, enabled=pictures.is_cuda, cache_enabled=False):
            content, style = self._vgg.encoder(pictures), self._vgg.encoder(artworks)
        style = style.float().flatten(2)
        coloured = covariance_roots(style)[0] @ self._vgg.whiten(content).flatten(2) + style.mean(2, keepdim=True)
        mixed = content.float().lerp(coloured.view(content.shape), Sampler.per_picture(pictures).uniform(0.5, 1))
        with torch.autocast(pictures.device.type, torch.bfloat16, enabled=pictures.is_cuda, cache_enabled=False):
            return self._vgg.decoder(mixed).float()


def lighting(pictures: Tensor) -> Tensor:
    sampler = Sampler.per_picture(pictures)
    saturation = sampler.uniform(0.6, 1.4) * sampler.happens(0.87)
    pictures = grey(pictures).lerp(pictures, saturation).clamp(1e-4, 1) ** sampler.normal(0.3).exp()
    light = smooth_noise(pictures, 1, 3) * sampler.uniform(0, 0.25) + Sampler.per_picture(pictures, 3).normal(0.06)
    return pictures * (light + sampler.uniform(-0.3, 0.15)).exp() + sampler.normal(0.04)


def wild_colours(pictures: Tensor) -> Tensor:
    """Any hue, and blotches of other hues."""
    mixing = Sampler(len(pictures), pictures.device, (3, 3)).normal(0.9)
    lightness = grey(pictures)
    chroma = torch.einsum("nij,njhw->nihw", mixing, pictures - lightness)
    chroma = chroma + smooth_noise(pictures, 3, 10) * Sampler.per_picture(pictures).uniform(0, 0.14)
    return lightness + chroma - grey(chroma) + Sampler.per_picture(pictures, 3).normal(0.1)


def out_of_focus(pictures: Tensor) -> Tensor:
    return pictures.lerp(blur(pictures, 1.8), Sampler.per_picture(pictures).uniform(0.5, 1))


def grain(pictures: Tensor) -> Tensor:
    sampler, side = Sampler.per_picture(pictures), pictures.shape[-1]
    fine, coarse = torch.randn_like(pictures[:, :1]), smooth_noise(pictures, 1, side // 4)
    return pictures + fine * sampler.uniform(0, 0.06) + coarse * sampler.uniform(0, 0.07)


def _stroke_axes(pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each pixel's wobbly position, and unit vectors along and across strokes that turn from patch to patch."""
    side = pictures.shape[-1]
    points = view_points(side, pictures.device).permute(0, 3, 1, 2) * side / 2 + smooth_noise(pictures, 2, side // 10)
    angle = Sampler.per_picture(pictures).uniform(0, math.pi) + smooth_noise(pictures, 1, 5).round() * 0.8
    return points, torch.cat([angle.cos(), angle.sin()], 1), torch.cat([-angle.sin(), angle.cos()], 1)


def brush_strokes(pictures: Tensor) -> Tensor:
    """Oblong dabs, each of the colour under its middle, slightly off."""
    sampler = Sampler.per_picture(pictures)
    points, along, across = _stroke_axes(pictures)
    width = sampler.uniform(1.5, 4)
    length = width * sampler.uniform(1, 3)
    row = ((points * across).sum(1, keepdim=True) / width).round()
    stagger = (row * 12.9898).sin()
    column = ((points * along).sum(1, keepdim=True) / length + stagger).round() - stagger
    middles = (row * width * across + column * length * along).permute(0, 2, 3, 1) * 2 / pictures.shape[-1]
    error = torch.randn_like(pictures) * sampler.uniform(0, 0.08) + torch.randn_like(row) * sampler.uniform(0, 0.1)
    return pictures.lerp(resample(pictures + error, middles), sampler.uniform(0.6, 1))


def _lines(pictures: Tensor) -> Tensor:
    """Ink in 0–1 on the dark side of edges."""
    sampler = Sampler.per_picture(pictures)
    tone = standardize((grey(pictures) + 0.05).sqrt())
    fine, middle, coarse = blur(tone, 0.6), blur(tone, 1.1), blur(tone, 2.2)
    ridges = (middle - fine).lerp((coarse - middle) * 0.6, sampler.uniform())
    return ((ridges - sampler.uniform(0.01, 0.06)) * sampler.log_uniform(6, 40)).clamp(0, 1)


def drawing(pictures: Tensor) -> Tensor:
    """Lines on tinted paper, with anything from no shading to dense hatching."""
    sampler, tint = Sampler.per_picture(pictures), Sampler.per_picture(pictures, 3)
    points, _, across = _stroke_axes(pictures)
    hatch = ((points * across).sum(1, keepdim=True) * sampler.uniform(1.0, 2.4)).sin() * sampler.uniform(0, 1)
    shade = (-standardize(grey(pictures)) * 0.4 + sampler.uniform(-0.1, 0.4)).clamp(0, 1)
    # Artists leave out much of the shading, so it must not be a cue.
    shade = shade * (smooth_noise(pictures, 1, 4) * 0.35 + sampler.uniform(-0.4, 1)).clamp(0, 1)
    marks = torch.maximum(_lines(pictures), shade * (1 + hatch)) * (
        1 + torch.randn_like(shade) * sampler.uniform(0, 0.3)
    )
    paper = sampler.uniform(0.7, 1.05) + tint.normal(0.04)
    ink = sampler.uniform(0, 0.45) + tint.normal(0.06)
    return paper + (ink - paper) * marks.clamp(0, 1)


def flat_colours(pictures: Tensor) -> Tensor:
    """Cel shading: a few bands of lightness, and outlines."""
    sampler = Sampler.per_picture(pictures)
    smooth = blur(pictures, 1.5).clamp(1e-4, 1) ** sampler.uniform(0.5, 1)
    bands = sampler.uniform(2.5, 6)
    flat = (smooth - grey(smooth)) * sampler.uniform(0.8, 1.8) + (grey(smooth) * bands).round() / bands
    return flat * (1 - _lines(pictures) * sampler.uniform(0.5, 1))
