"""The vector kernels against plain NumPy and exact search."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter

from portrait_style.patchsynth import Effort, Guide, InitialField, Schedule, synthesize_with_field, vote, voting
from portrait_style.patchsynth.index import build_index
from portrait_style.patchsynth.planes import Plane
from portrait_style.threads import Workers


def noise(seed, *shape):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def identity(height, width):
    return np.dstack(np.meshgrid(np.arange(width), np.arange(height)))


def patches(picture, size):
    """(H, W, C, size, size), with the edge repeated."""
    half = size // 2
    padded = np.pad(picture.astype(float), ((half, half), (half, half), (0, 0)), "edge")
    return sliding_window_view(padded, (size, size), axis=(0, 1))


def plain_vote(style, field, size, stride=1):
    height, width, half = *field.shape[:2], size // 2
    total = np.zeros((height + 2 * half, width + 2 * half, style.shape[2]))
    count = np.zeros_like(total)
    chosen = patches(style, size)[field[..., 1], field[..., 0]]
    for dy, dx in np.ndindex(size, size):
        total[dy : dy + height : stride, dx : dx + width : stride] += chosen[::stride, ::stride, :, dy, dx]
        count[dy : dy + height : stride, dx : dx + width : stride] += 1
    return total[half:-half, half:-half] / count[half:-half, half:-half]


def all_distances(target, source, size, squared):
    """(target pixel, source pixel): squared and per channel, or Euclidean."""
    ours, theirs = (patches(picture, size).reshape(-1, picture.shape[2] * size**2) for picture in (target, source))
    squares = np.square(ours[:, None] - theirs).sum(axis=2)
    return squares / target.shape[2] if squared else np.sqrt(squares)


@pytest.mark.parametrize("size", [3, 5, 7, 19])
@pytest.mark.parametrize("channels", [1, 2, 3, 4, 8])
def test_vote_is_the_mean_of_the_overlapping_patches(size, channels):
    style = noise(0, 23, 17, channels)
    field = np.random.default_rng(1).integers((17, 23), size=(50, 45, 2))
    assert np.abs(vote(style, field, size) - plain_vote(style, field, size)).max() <= 0.501


@pytest.mark.parametrize(("size", "stride"), [(3, 2), (5, 1), (5, 2), (5, 3), (7, 2), (19, 4)])
@pytest.mark.parametrize("shape", [(1, 1, 3), (50, 45, 1), (49, 46, 4)])
def test_a_vote_with_a_stride_is_the_mean_of_fewer_patches_and_fills_its_border(size, stride, shape, monkeypatch):
    monkeypatch.setattr(voting, "LEAST_SHARED_PATCHES", 10)
    style, field = noise(0, 23, 17, shape[2]), np.random.default_rng(1).integers((17, 23), size=(*shape[:2], 2))
    voter = voting.Voter(Plane.stack([style], size), shape[:2], "average", Workers(1))
    voter.paint((field[..., 1] << 16 | field[..., 0])[::stride, ::stride].astype(np.int32), stride)
    expected = np.pad(plain_vote(style, field, size, stride), ((size // 2,) * 2,) * 2 + ((0, 0),), "edge")
    assert np.abs(voter.canvas.padded[:, : expected.shape[1]] - expected).max() <= 0.501


def test_vote_of_the_largest_patch_does_not_overflow():
    assert (vote(np.full((2, 2), 255, np.uint8), np.zeros((260, 3, 2)), 255) == 255).all()


@pytest.mark.parametrize(("size", "channels"), [(3, (1, 1)), (5, (3, 4)), (5, (13, 19)), (7, (2, 3))])
@pytest.mark.parametrize("weights", [(1, 2, 0.5), (0, 1, 1), (1e30, 3e30, 1e30)])
@pytest.mark.parametrize("squared", [True, False])
def test_a_long_search_finds_the_exact_nearest_patches(size, channels, weights, squared):
    style = noise(0, 6, 7, 3)
    pairs = [(noise(n, 6, 7, count), noise(9 + n, 9, 8, count)) for n, count in enumerate(channels, 1)]
    guides = [Guide(*pair, weight) for pair, weight in zip(pairs, weights[1:], strict=True)]
    start = np.random.default_rng(5).integers((7, 6), size=(9, 8, 2))
    guidance = np.random.default_rng(6).uniform(0, 3, (9, 8))
    options = {"initial": InitialField(start), "guidance": guidance, "fine_guidance": [0.5], "squared": squared}
    schedule = Schedule((Effort(1, 8, probes=400),))
    field = synthesize_with_field(style, guides, weights[0], size, 0, schedule=schedule, **options).field

    cost = sum(guide.weight * all_distances(guide.target, guide.source, size, squared) for guide in guides)
    colours = all_distances(vote(style, start, size), style, size, squared)
    cost = 0.5 * guidance.reshape(-1, 1) * cost + weights[0] * colours
    found = cost[np.arange(72), (field[..., 1] * 7 + field[..., 0]).ravel()]
    np.testing.assert_allclose(found, cost.min(axis=1), rtol=1e-5)


def test_the_index_files_each_usable_patch_where_its_own_tests_lead():
    guides = Plane.stack([noise(0, 60, 50, 3)], 5)
    usable = (noise(1, 60, 50) > 100).view(np.uint8)
    tests, starts, matches = build_index(guides, np.ones(3), usable, np.random.default_rng(0))
    assert np.diff(starts).max() < len(matches) / 10
    for place, match in enumerate(matches):
        y, x, node = match >> 16, match & 0xFFFF, 1
        while node < len(tests):
            dy, dx, channel, threshold = tests[node]
            node = 2 * node + int(guides.padded[y + dy, x + dx, channel] > threshold)
        assert usable[y, x]
        assert starts[node - len(tests)] <= place < starts[node - len(tests) + 1]


def test_look_ups_alone_find_patches_that_are_in_the_index():
    source, start = noise(0, 40, 40, 1), InitialField(np.zeros((1, 1, 2)))
    for stride, sweeps in ((1, 1), (2, 2)):
        schedule = Schedule((Effort(1, sweeps, 1, 8, lookups=1, stride=stride),))
        guides = [Guide(source, source[5:, 9:])]
        field = synthesize_with_field(source, guides, 0, 5, 0, schedule=schedule, initial=start).field
        assert (field == identity(35, 31) + np.array([9, 5])).all(axis=2).mean() > 0.6


def test_contrast_vote_follows_its_full_size_definition():
    def blur(picture, sigma):
        return gaussian_filter(picture.astype(float), (sigma, sigma, 0), mode="mirror")

    def split(picture):
        return picture - blur(picture, 1), blur(picture, 1) - blur(picture, 2)

    def energy(band):
        return np.square(band).mean(axis=2, keepdims=True)

    style = (128 + (blur(noise(0, 65, 71, 3), 0.7) - 128) * np.linspace(0.2, 1, 71)[:, None]).astype(np.uint8)
    field = (identity(65, 71) + np.random.default_rng(1).integers(-1, 2, (65, 71, 2))).clip(0, (70, 64))
    average = vote(style, field)
    expected = blur(average, 2)
    for ours, theirs in zip(split(average), split(style), strict=True):
        gain = np.sqrt(blur(plain_vote(energy(theirs), field, 5), 3) / blur(energy(ours), 3))
        expected += ours * gain.clip(1, 2.5)
    assert np.abs(vote(style, field, vote="contrast") - expected).mean() < 0.25 * np.abs(average - expected).mean()


def test_an_identity_field_gives_back_the_style():
    style = noise(0, 41, 37, 3)
    assert np.array_equal(vote(style, identity(41, 37)), style)
    assert np.abs(vote(style, identity(41, 37), vote="contrast") - style.astype(int)).mean() < 1
