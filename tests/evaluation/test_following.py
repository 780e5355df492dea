import numpy as np
import pytest

from portrait_style.errors import InputError
from portrait_style.evaluation.following import content_following, reference_following, skin_following


def heads(seed, side=128):
    blocks = np.random.default_rng(seed).integers(0, 256, (40, 4, 1, 3), np.uint8)
    return blocks.repeat(side // 4, 1).repeat(side, 2)


def test_each_measure_looks_at_its_own_input():
    photos, references = heads(0, 256), heads(1)
    avatars = heads(0)
    avatars[:, :32] = references[:, :32]
    assert reference_following(avatars, references) == 1
    assert reference_following(avatars, photos) == pytest.approx(0.5, abs=0.15)
    assert content_following(heads(0) // 2 + 60, photos) == 1
    assert content_following(references, photos) == pytest.approx(0.5, abs=0.15)
    assert skin_following(avatars, photos) == pytest.approx(1)
    assert skin_following(255 - avatars, photos) < -0.8


def test_one_avatar_for_every_input_scores_chance():
    avatars = heads(0)[[0] * 40]
    assert reference_following(avatars, heads(1)) == content_following(avatars, heads(1)) == 0.5
    assert skin_following(avatars, heads(1)) == 0


def test_a_repeated_reference_is_not_another():
    references = heads(0)[[0, 0, 1, 1]]
    assert reference_following(references, references) == 1


@pytest.mark.parametrize("measure", [reference_following, content_following, skin_following])
def test_unusable_sets_are_refused(measure):
    with pytest.raises(InputError, match="40 avatars for 3"):
        measure(heads(0), heads(1)[:3])
    with pytest.raises(InputError, match="nothing to follow"):
        measure(heads(0), heads(1)[[0] * 40])
