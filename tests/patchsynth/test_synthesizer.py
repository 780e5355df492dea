from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from portrait_style.errors import InputError, SettingError
from portrait_style.patchsynth import Effort, Guide, InitialField, Schedule, synthesize, synthesize_with_field, vote


def texture(seed, height=96, width=80, channels=3):
    values = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(height, width, channels)), (0, 0), 1.5)
    return (128 + 40 * values / values.std()).clip(0, 255).astype(np.uint8)


def identity(height, width):
    return np.dstack(np.meshgrid(np.arange(width), np.arange(height)))


def error(first, second):
    return np.abs(first.astype(int) - second).mean()


STYLE, OTHER = texture(0), texture(1)
FLAT = Guide(np.zeros((96, 80), np.uint8), np.zeros((96, 80), np.uint8))
LIKENESS = Guide(STYLE, OTHER)
NO_SEARCH = Schedule((Effort(0, 0),))


@pytest.mark.parametrize("shape", [(96, 80), (290, 250)], ids=["every pixel searched", "with a stride"])
def test_a_shifted_guide_gives_the_shifted_style(shape):
    style, source = texture(0, *shape), texture(1, *shape)
    result = synthesize_with_field(style, [Guide(source, source[11:, 7:], 4)])
    assert (result.field == identity(*shape)[11:, 7:]).all(axis=2).mean() > 0.95
    assert error(result.picture, style[11:, 7:]) < 1


@pytest.mark.parametrize("kind", ["average", "contrast"])
def test_pixels_depend_on_the_seed_and_not_on_threads(kind):
    guides = [Guide(STYLE, texture(2, 330, 310))]
    one, *others = (synthesize_with_field(STYLE, guides, vote=kind, threads=threads) for threads in (1, 2, 7))
    assert all(np.array_equal(one.picture, other.picture) for other in others)
    assert np.array_equal(one.picture, vote(STYLE, one.field, vote=kind))
    assert not np.array_equal(one.picture, synthesize(STYLE, guides, vote=kind, seed=1))


def test_a_memo_changes_no_pixel_whatever_it_was_filled_with():
    memo = {}
    for style, source in ((STYLE, OTHER), (STYLE, OTHER), (OTHER, STYLE), (STYLE, STYLE)):
        guides = [Guide(source, texture(2))]
        alone = synthesize(style, guides, vote="contrast")
        assert np.array_equal(synthesize(style, guides, vote="contrast", memo=memo), alone)
    assert len(memo) == 3


def test_eight_callers_get_what_each_would_alone():
    def job(seed):
        return synthesize(STYLE, [LIKENESS], seed=seed, vote="contrast", threads=2)

    with ThreadPoolExecutor(8) as pool:
        assert np.array_equal(list(pool.map(job, range(8))), [job(seed) for seed in range(8)])


def test_uniformity_spreads_the_use_of_the_style():
    def cells_used(uniformity):
        field = synthesize_with_field(STYLE, [FLAT], uniformity=uniformity).field
        return len(np.unique(field.reshape(-1, 2) // 4, axis=0)) / (24 * 20)

    assert cells_used(0) < 0.8
    assert cells_used(20_000) > 0.95


def test_a_weak_guide_still_counts_beside_a_huge_one():
    halves = np.zeros((96, 80), np.uint8)
    halves[48:] = 255
    result = synthesize_with_field(STYLE, [Guide(halves, halves, 1e12), Guide(OTHER, OTHER, 4)])
    assert error(result.picture, STYLE) < 2


def test_guidance_acts_where_it_is_strong():
    guidance = np.full((96, 80), 0.01)
    guidance[:, :40] = 10
    picture = synthesize(STYLE, [LIKENESS], guidance=guidance)
    assert error(picture[:, :40], OTHER[:, :40]) < 0.6 * error(picture[:, 40:], OTHER[:, 40:])


def test_a_larger_fair_share_is_used_more():
    def used_on_the_left(fair_shares):
        field = synthesize_with_field(STYLE, [FLAT], uniformity=50_000, fair_shares=np.array([fair_shares])).field
        return (field[..., 0] < 40).mean()

    assert used_on_the_left([5, 5, 1, 1]) > 0.7 > 0.3 > used_on_the_left([1, 1, 5, 5])


def test_weak_fine_guidance_follows_the_target_less():
    weak = synthesize(STYLE, [LIKENESS], fine_guidance=(0.01, 0.1))
    assert error(weak, OTHER) > 1.2 * error(synthesize(STYLE, [LIKENESS]), OTHER)


@pytest.mark.parametrize("options", [{}, {"initial": InitialField(identity(96, 80)), "schedule": NO_SEARCH}])
def test_no_masked_pixel_is_copied(options):
    mask = np.ones((96, 80), bool)
    mask[20:70, 11:50] = False
    style = np.where(mask, 0, 255).astype(np.uint8)
    assert not synthesize(style, [Guide(OTHER, OTHER)], source_mask=mask, **options).any()


def test_uniformity_is_measured_against_the_usable_area():
    def spread(copies, uniformity):
        atlas = np.tile(STYLE, (1, copies, 1))
        guides, mask = [Guide(0 * atlas[..., 0], FLAT.target)], np.indices(atlas.shape[:2])[1] < 80
        runs = [synthesize_with_field(atlas, guides, 1, 5, uniformity, seed, source_mask=mask) for seed in range(4)]
        return np.mean([len(np.unique(run.field.reshape(-1, 2) // 4, axis=0)) for run in runs])

    assert spread(10, 3500) == pytest.approx(spread(2, 3500), rel=0.08)
    assert spread(2, 5 * 3500) > 1.2 * spread(2, 3500)


@pytest.mark.parametrize("level", [0, 1, 2])
@pytest.mark.parametrize("small", [(96, 80), (48, 40), (29, 23)])
@pytest.mark.parametrize("stride", [1, 2, 3])
def test_an_initial_field_keeps_its_meaning_at_any_size(level, small, stride):
    initial = InitialField(identity(*small), level, style_shape=small)
    field = synthesize_with_field(
        STYLE, [FLAT], initial=initial, schedule=Schedule((Effort(0, 0, stride=stride),))
    ).field
    assert np.array_equal(field, identity(96, 80))


def test_a_stop_threshold_ends_the_search_once_colours_settle():
    def run(votes, threshold):
        return synthesize(STYLE, [LIKENESS], schedule=Schedule((Effort(votes, 1),), 1, threshold))

    assert np.array_equal(run(3, 256), run(1, 0))
    assert not np.array_equal(run(3, 5), run(1, 0))


def test_progress_rises_to_one():
    shares = []
    synthesize(STYLE, [LIKENESS], progress=shares.append)
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] == 1


def test_read_only_and_strided_arrays_give_the_same_picture():
    awkward = np.asfortranarray(STYLE)
    awkward.flags.writeable = False
    frozen = OTHER.copy()
    frozen.flags.writeable = False
    expected = synthesize(STYLE, [LIKENESS, LIKENESS])
    assert np.array_equal(synthesize(awkward, [Guide(awkward, frozen)] * 2), expected)


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"guides": []}, InputError, "at least one guide"),
        ({"guides": [FLAT, Guide(STYLE[1:], OTHER, name="a")]}, InputError, r"2 \(a\) is 80×95 but the style is 80×96"),
        ({"guides": [FLAT, Guide(STYLE, OTHER[:, 2:])]}, InputError, "guide 2 is 78×96 but that of guide 1 is 80×96"),
        ({"guides": [Guide(STYLE, FLAT.target)]}, InputError, "3 channels in its source but 1"),
        ({"guides": [LIKENESS] * 43}, InputError, "129 channels"),
        ({"guides": [Guide(STYLE, OTHER, np.nan)]}, SettingError, "weight of guide 1 .* nan"),
        ({"guides": [Guide(STYLE, np.zeros((1, 32_001, 3), np.uint8))]}, InputError, "32,000"),
        ({"style": STYLE / 255}, InputError, "uint8 .* not float64"),
        ({"style": STYLE[:0]}, InputError, "80×0"),
        ({"style_weight": -1}, SettingError, "style weight"),
        ({"uniformity": np.inf}, SettingError, "uniformity"),
        ({"patch_size": 4}, SettingError, "odd"),
        ({"seed": -1}, SettingError, "seed"),
        ({"threads": 0}, SettingError, "threads"),
        ({"vote": "median"}, SettingError, "median"),
        ({"fine_guidance": [np.nan]}, SettingError, "fine_guidance"),
        ({"guidance": np.full((96, 80), np.nan)}, InputError, "guidance map .* NaN"),
        ({"fair_shares": -np.ones((9, 8))}, InputError, "fair shares .* negative"),
        ({"guidance": np.ones((9, 8))}, InputError, "8×9 but the target is 80×96"),
        ({"source_mask": np.zeros((96, 80))}, InputError, "no part"),
        ({"initial": InitialField(np.full((9, 8, 2), np.nan))}, InputError, "initial field .* NaN"),
    ],
)
def test_bad_input_is_named(options, kind, message):
    with pytest.raises(kind, match=message):
        synthesize(**{"style": STYLE, "guides": [LIKENESS], **options})
